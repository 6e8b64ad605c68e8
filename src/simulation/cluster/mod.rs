//! One run: workers, a coordinator and a disk, from the submission of some jobs to their end.

mod mishaps;

use std::{cell::RefCell, rc::Rc, time::Duration};

use rand::Rng;

use super::{
    audit::{self, Failure},
    disk::Disk,
    event_loop::EventLoop,
    network::{Event, Faults, HEARTBEAT, LEASE, Network, Ticket},
    worker::Worker,
    world::World,
};
use crate::{
    game::Position,
    schedule::{Orders, Scheduler, Settings, UnitSizes},
    store::{Proof, Submission},
};

/// A run has stalled if, with no fault in force, no report is acknowledged for this long.
const STALL: Duration = Duration::from_secs(24 * 3600);

pub(super) struct Setup {
    pub jobs: Vec<Submission>,
    /// Each worker's nodes a second.
    pub speeds: Vec<f64>,
    pub sizes: UnitSizes,
    pub faults: Faults,
    pub seed: u64,
}

/// What happened in a run, or in several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    /// Virtual time from the submission to the last result on disk.
    pub elapsed: Duration,
    /// Virtual time that all workers together spent searching.
    pub busy: Duration,
    /// Acknowledged reports, and the proofs in them.
    pub units: u64,
    pub proofs: u64,
    pub disturbed_messages: u64,
    pub worker_faults: u64,
    pub coordinator_crashes: u64,
    /// The crashes that lost writes.
    pub lost_rounds: u64,
}

pub(super) struct Cluster<'a> {
    setup: &'a Setup,
    world: &'a Rc<RefCell<World>>,
    network: Network,
    disk: Disk,
    event_loop: Option<EventLoop>,
    /// By slot. A worker's session is its slot plus a multiple of the number of slots.
    workers: Vec<Option<Worker>>,
    joins: u64,
    acknowledged: Vec<Proof>,
    last_progress: Duration,
    is_over: bool,
    tally: Tally,
}

impl<'a> Cluster<'a> {
    /// Runs `setup` until its jobs have ended, and audits the result.
    pub fn run(setup: &'a Setup, world: &'a Rc<RefCell<World>>) -> Result<(Tally, Disk), Failure> {
        let mut network = Network::new(setup.faults, setup.seed);
        let joins = (0..setup.speeds.len()).map(Event::Join);
        for event in [Event::Restart, Event::Tick].into_iter().chain(joins).chain([Event::Mishap]) {
            network.after(Duration::ZERO, event);
        }
        let mut this = Self {
            setup,
            world,
            network,
            disk: Disk::default(),
            event_loop: None,
            workers: setup.speeds.iter().map(|_| None).collect(),
            joins: 0,
            acknowledged: Vec::new(),
            last_progress: setup.faults.until,
            is_over: false,
            tally: Tally::default(),
        };
        while !this.is_over {
            let event = this.network.advance().expect("the clock always ticks");
            this.handle(event)?;
            this.begin_round()?;
        }
        (0..this.workers.len()).for_each(|slot| this.retire(slot));
        audit::stored(&this.disk.transaction(), &this.acknowledged)?;
        audit::answers(&this.disk.transaction(), &setup.jobs, &mut world.borrow_mut())?;
        let (elapsed, disturbed_messages) = (this.network.now, this.network.disturbed);
        Ok((Tally { elapsed, disturbed_messages, ..this.tally }, this.disk))
    }

    fn handle(&mut self, event: Event) -> Result<(), Failure> {
        match event {
            Event::Call(call) => {
                self.event_loop.as_mut().map_or((), |event_loop| event_loop.receive(*call))
            }
            Event::Due(ticket) => {
                self.event_loop.as_mut().map_or((), |event_loop| event_loop.fall_due(ticket))
            }
            Event::Reply(ticket, orders) => self.resume(ticket, Some(orders))?,
            Event::Wake(ticket) => self.resume(ticket, None)?,
            Event::Tick if self.network.now > self.last_progress + STALL => {
                return Err(Failure::Stalled);
            }
            Event::Tick => {
                self.event_loop.iter_mut().for_each(EventLoop::tick);
                self.network.after(HEARTBEAT, Event::Tick);
            }
            Event::Synced(run) if run == self.tally.coordinator_crashes => self.end_round()?,
            Event::Synced(_) => {}
            Event::Join(slot) => {
                self.joins += 1;
                let session = self.joins * self.workers.len() as u64 + slot as u64;
                let worker = Worker::new(session, self.setup.speeds[slot]);
                self.workers[slot].insert(worker).call(&mut self.network, false);
            }
            Event::Restart => self.restart()?,
            Event::Mishap => self.mishap(),
        }
        Ok(())
    }

    /// Ends a worker's wait for the call with `ticket`, with the reply or without it.
    fn resume(&mut self, ticket: Ticket, reply: Option<Orders>) -> Result<(), Failure> {
        let (slot, now) = (ticket.0 as usize % self.workers.len(), self.network.now);
        let Some(worker) = self.workers[slot].as_mut().filter(|it| it.ticket() == ticket) else {
            return Ok(());
        };
        if now < worker.frozen_until {
            let event = reply.map_or(Event::Wake(ticket), |orders| Event::Reply(ticket, orders));
            self.network.after(worker.frozen_until - now, event);
            return Ok(());
        }
        let reports = reply.map(|orders| worker.obey(orders, &mut self.world.borrow_mut(), now));
        for report in reports.into_iter().flatten() {
            audit::stored(&self.disk.transaction(), &report.proofs)?;
            self.last_progress = self.last_progress.max(now);
            self.tally.units += 1;
            self.tally.proofs += report.proofs.len() as u64;
            self.acknowledged.extend(report.proofs);
        }
        worker.call(&mut self.network, false);
        Ok(())
    }

    fn begin_round(&mut self) -> Result<(), Failure> {
        if let Some(event_loop) =
            self.event_loop.as_mut().filter(|event_loop| event_loop.is_ready() && !self.is_over)
        {
            let round = event_loop.round(&self.disk, &mut self.network)?;
            let round = event_loop.unsynced.insert(round);
            self.network.after(round.duration, Event::Synced(self.tally.coordinator_crashes));
            let chance = self.network.faults().torn_round;
            if !round.writes.is_empty() && self.network.rng.random_bool(chance) {
                self.crash_coordinator();
            }
        }
        Ok(())
    }

    fn end_round(&mut self) -> Result<(), Failure> {
        let round = self.event_loop.as_mut().and_then(|event_loop| event_loop.unsynced.take());
        let round = round.expect("a round was begun");
        let chance = self.network.faults().false_sync;
        if !self.network.rng.random_bool(chance) {
            self.disk.sync(round.writes);
        }
        for (ticket, orders) in round.replies {
            self.network.send(Event::Reply(ticket, orders));
        }
        self.is_over =
            round.has_ended_a_job && audit::have_ended(&self.disk.transaction(), &self.setup.jobs)?;
        Ok(())
    }

    fn restart(&mut self) -> Result<(), Failure> {
        let first_unit = self.tally.coordinator_crashes << 40;
        let settings =
            Settings { lease: LEASE, sizes: self.setup.sizes, first_unit, resumes_jobs: true };
        let (world, txn) = (Rc::clone(self.world), self.disk.transaction());
        let shallow_eval = move |position: &Position| world.borrow_mut().estimate(position, 0);
        let scheduler = Scheduler::new(settings, shallow_eval, &txn)?;
        self.event_loop = Some(EventLoop::new(scheduler, self.setup.jobs.clone()));
        self.is_over = audit::have_ended(&txn, &self.setup.jobs)?;
        Ok(())
    }
}
