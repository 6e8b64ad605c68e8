//! One run: workers, a coordinator and a disk, from the submission of some jobs to their end.

mod coordinator;
mod mishaps;
mod observer;

use std::{cell::RefCell, rc::Rc, time::Duration};

use rand::{Rng, seq::IndexedRandom};
use serde::Serialize;

use super::{
    conduct::{self, Conduct},
    invariants::{self, Violation},
    network::{CallId, Faults, HEARTBEAT, Happening, LEASE, VirtualNetwork},
    worker::VirtualWorker,
    world::World,
};
use crate::{
    coordinator::{Event, Reply},
    game::{Position, Size},
    schedule::{UnitSizes, WorkerInfo},
    store::{MemoryTables, Submission},
};
use coordinator::{Process, Request};
use observer::Observer;

/// A run has stalled if, with no fault in force, no report is acknowledged for this long.
const STALL: Duration = Duration::from_secs(24 * 3600);
/// When the operator steps in if workers collude, since they can have the honest ones banned.
const COLLUSION_ENDS: Duration = Duration::from_secs(600);
/// The trivial reports of a worker that [pads](Conduct::Pads).
const PADDING: usize = 12;

/// A place for one worker at a time. Whoever takes it has the same name, speed and conduct.
#[derive(Clone)]
pub(super) struct Slot {
    pub name: String,
    /// Nodes a second.
    pub speed: f64,
    pub conduct: Conduct,
}

pub(super) struct Setup {
    pub jobs: Vec<Submission>,
    pub slots: Vec<Slot>,
    pub sizes: UnitSizes,
    pub unit_time: Option<Duration>,
    /// The share that the coordinator audits in its first run, its third and so on, and in the rest.
    pub audit: [f64; 2],
    pub faults: Faults,
    pub seed: u64,
}

impl Setup {
    /// The time between a worker's heartbeats, which is a quarter of its lease.
    fn heartbeat(&self) -> Duration {
        self.unit_time.unwrap_or_default().max(HEARTBEAT)
    }

    /// The names of the workers that are not honest.
    pub fn faulty(&self) -> Vec<&str> {
        let faulty = self.slots.iter().filter(|slot| slot.conduct != Conduct::Honest);
        let mut names = Vec::from_iter(faulty.map(|slot| &*slot.name));
        names.dedup();
        names
    }

    /// Whether no false bound may ever become a fact.
    fn is_foolproof(&self) -> bool {
        self.faulty().len() <= usize::from(self.audit == [1.0; 2])
    }
}

/// What happened in a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct RunTotals {
    /// Virtual time from the submission to the last result on disk.
    #[serde(skip)]
    pub elapsed: Duration,
    /// Virtual time that all workers together spent searching.
    #[serde(skip)]
    pub busy: Duration,
    /// Acknowledged reports, the proofs in them, and the false ones among those.
    pub units: u64,
    pub proofs: u64,
    pub lies: u64,
    pub disputes: u64,
    pub revocations: u64,
    pub jobs_out_of_budget: u64,
    pub disturbed_messages: u64,
    pub worker_faults: u64,
    pub coordinator_crashes: u64,
    /// The crashes that lost writes, and those during an audit, a dispute and a revocation.
    pub lost_rounds: u64,
    pub crashes_in_audits: u64,
    pub crashes_in_disputes: u64,
    pub crashes_in_revocations: u64,
    /// Rare events: a claim that takes up a step of another on the same position, a faulty worker's
    /// first report after the clean-up, a clean-up with nobody to revoke, and
    /// a lie in a vote that has outlived the run that asked for it.
    pub borrowed_steps: u64,
    pub late_first_reports: u64,
    pub empty_clean_ups: u64,
    pub stray_lies: u64,
}

pub(super) struct Cluster<'a> {
    setup: &'a Setup,
    world: &'a Rc<RefCell<World>>,
    network: VirtualNetwork,
    disk: MemoryTables,
    coordinator: Option<Process>,
    /// By slot. A worker's session is its slot plus a multiple of the number of slots.
    workers: Vec<Option<VirtualWorker>>,
    conducts: Vec<Conduct>,
    joins: u64,
    observer: Observer<'a>,
    /// The operator's requests that have had no reply, and whether those are the last.
    requests: Vec<Request>,
    is_cleaned_up: bool,
    last_progress: Duration,
    is_over: bool,
    totals: RunTotals,
}

impl<'a> Cluster<'a> {
    /// Runs `setup` until its jobs have ended, and checks the result. If a false bound may have
    /// been believed, an operator then revokes the faulty workers, and the jobs must end again.
    pub fn run(
        setup: &'a Setup,
        world: &'a Rc<RefCell<World>>,
    ) -> Result<(RunTotals, MemoryTables), Violation> {
        let mut network = VirtualNetwork::new(setup.faults, setup.seed);
        let joins = (0..setup.slots.len()).map(Happening::Join);
        let first = [Happening::Restart, Happening::Tick].into_iter().chain(joins);
        first.chain([Happening::Mishap]).for_each(|it| network.after(Duration::ZERO, it));
        if setup.faulty().len() > 1 {
            network.after(COLLUSION_ENDS, Happening::CleanUp);
        }
        let mut disk = MemoryTables::default();
        disk.update(|txn| setup.jobs.iter().try_for_each(|job| txn.add_job(job).map(drop)))?;
        let mut this = Self {
            setup,
            world,
            network,
            disk,
            coordinator: None,
            workers: setup.slots.iter().map(|_| None).collect(),
            conducts: setup.slots.iter().map(|slot| slot.conduct).collect(),
            joins: 0,
            observer: Observer::new(setup),
            requests: Vec::new(),
            is_cleaned_up: setup.is_foolproof(),
            last_progress: setup.faults.until,
            is_over: false,
            totals: RunTotals::default(),
        };
        while !this.is_over {
            let happening = this.network.advance().expect("the clock always ticks");
            this.handle(happening)?;
            this.begin_round()?;
        }
        (0..this.workers.len()).for_each(|slot| this.retire(slot));
        this.observer.finish(&this.disk, &mut world.borrow_mut())?;
        let txn = this.disk.transaction();
        invariants::answers(&txn, &mut world.borrow_mut())?;
        for id in 1..=txn.last_job()? {
            this.totals.jobs_out_of_budget +=
                u64::from(txn.job(id)?.is_some_and(|it| it.is_out_of_budget));
        }
        let totals = RunTotals {
            elapsed: this.network.now,
            disturbed_messages: this.network.disturbed,
            lies: this.observer.lies.len() as u64,
            stray_lies: this.observer.stray_lies,
            ..this.totals
        };
        Ok((totals, this.disk))
    }

    fn handle(&mut self, happening: Happening) -> Result<(), Violation> {
        match happening {
            Happening::Call(call) => {
                let ticket = coordinator::Caller::Worker(call.clone());
                let event = Event::Call { call: *call, is_confined: false, ticket };
                if let Some(process) = &mut self.coordinator {
                    process.inbox.push(event);
                }
            }
            Happening::Reply(id, reply) => self.resume(id, Some(reply)),
            Happening::Wake(id) => self.resume(id, None),
            Happening::Tick if self.network.now > self.last_progress + STALL => {
                // A clean-up that finds nobody to revoke brings no round that would end the run.
                self.is_over = self.is_cleaned_up && self.is_at_rest()?;
                if !self.is_over {
                    return Err(Violation::Stalled);
                }
                self.totals.empty_clean_ups += 1;
            }
            Happening::Tick => {
                self.coordinator.iter_mut().for_each(|process| process.has_ticked = true);
                self.network.after(self.setup.heartbeat(), Happening::Tick);
            }
            Happening::Synced(run) if run == self.totals.coordinator_crashes => self.end_round()?,
            Happening::Synced(_) | Happening::Due => {}
            Happening::Join(slot) => self.join(slot),
            Happening::Restart => self.restart()?,
            Happening::CleanUp => self.clean_up(),
            Happening::Crash => self.crash_coordinator()?,
            Happening::Mishap => self.mishap()?,
        }
        Ok(())
    }

    /// Whether the jobs have ended, and the operator waits for nothing.
    fn is_at_rest(&self) -> Result<bool, Violation> {
        Ok(self.requests.is_empty()
            && invariants::have_ended(&self.disk.transaction(), &self.setup.jobs)?)
    }

    fn join(&mut self, slot: usize) {
        let Slot { name, speed, .. } = self.setup.slots[slot].clone();
        self.joins += 1;
        let session = self.joins * self.workers.len() as u64 + slot as u64;
        let info = WorkerInfo { session, name, build: "virtual".to_owned(), threads: 1 };
        let mut worker = VirtualWorker::new(info, speed, self.setup.heartbeat());
        if self.conducts[slot] == Conduct::Pads {
            // It takes no unit until its padding has had time to be confirmed.
            let (rng, world) = (&mut self.network.rng, &mut self.world.borrow_mut());
            let trivial = |_| {
                let position = conduct::play_to(rng, Position::start(Size::Eight), 2);
                conduct::unsolicited(position, world, rng)
            };
            let padding = (0..PADDING).map(trivial).collect();
            worker.leave(self.network.now);
            worker.call(&mut self.network, padding);
            self.conducts[slot] = Conduct::Lies;
            self.network.after(2 * LEASE, Happening::Join(slot));
        } else {
            self.workers[slot].insert(worker).call(&mut self.network, Vec::new());
        }
    }

    /// Ends a worker's wait for the call `id`, with the reply or without it.
    fn resume(&mut self, id: CallId, reply: Option<Reply>) {
        let (slot, now) = (id.0 as usize % self.workers.len(), self.network.now);
        let Some(worker) = self.workers[slot].as_mut().filter(|it| it.last_call == id) else {
            return;
        };
        if now < worker.frozen_until {
            let later = reply.map_or(Happening::Wake(id), |reply| Happening::Reply(id, reply));
            return self.network.after(worker.frozen_until - now, later);
        }
        let (rng, mut world) = (&mut self.network.rng, self.world.borrow_mut());
        let mut second_opinions = Vec::new();
        match reply {
            Some(Reply::Orders(orders)) => {
                let search = |unit, speed| {
                    let mut report = world.search(unit, speed);
                    self.conducts[slot].distort(&mut report, &mut world, rng);
                    report
                };
                for report in worker.obey(orders, now, search) {
                    self.last_progress = self.last_progress.max(now);
                    self.totals.units += 1;
                    self.totals.proofs += report.proofs.len() as u64;
                    // Late results and transpositions bring lies to light. This does it sooner.
                    if self.setup.slots[slot].conduct == Conduct::Honest
                        && let Some(&position) = self.observer.lies.choose(rng)
                        && rng.random_ratio(1, 20)
                    {
                        second_opinions.push(conduct::unsolicited(position, &mut world, rng));
                    }
                }
            }
            // It is banned, so it exits, and its supervisor starts it again.
            Some(_) => {
                self.retire(slot);
                return self.network.after(2 * LEASE, Happening::Join(slot));
            }
            None => {}
        }
        worker.call(&mut self.network, second_opinions);
    }
}
