//! Drives the real [`Core`] in rounds that take virtual time, and end with a sync and the replies.

use std::{rc::Rc, time::Duration};

use rand::Rng;

use super::Cluster;
use crate::{
    coordinator::{AuditRate, Config, Core, Event, Reply, Round, Ticket, Time},
    game::Position,
    schedule::Call,
    simulation::{
        invariants::{self, Violation},
        network::{Happening, LEASE},
    },
    store::{Revocation, Suspect},
};

/// What a round is taken to last: a sync if it writes, and some work for each call and report.
const SYNC: Duration = Duration::from_millis(5);
const PER_CALL: Duration = Duration::from_micros(20);
const PER_REPORT: Duration = Duration::from_micros(300);
/// So little that a sweep of a small database takes many rounds, with other events between them.
const SWEEP_EFFORT: usize = 48;

/// What an operator asks for. It is asked of each run of the coordinator until one has replied.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Request {
    Revoke(Revocation),
    Readmit(Suspect),
}

pub(super) enum Caller {
    Worker(Box<Call>),
    Operator(Request),
}

impl Ticket for Caller {}

/// One run of the coordinator. A crash drops all of it.
pub(super) struct Process {
    core: Core<Caller>,
    audit: f64,
    pub inbox: Vec<Event<Caller>>,
    pub has_ticked: bool,
    /// The round whose writes are not yet on disk, and when it began.
    pub unsynced: Option<(Round<Caller>, Time)>,
    /// When it is next woken to answer a call.
    alarm: Option<Duration>,
}

impl Process {
    pub fn receive(&mut self, request: Request) {
        let ticket = Caller::Operator(request.clone());
        self.inbox.push(match request {
            Request::Revoke(revocation) => Event::Revoke(revocation, ticket),
            Request::Readmit(suspect) => Event::Readmit(suspect, ticket),
        });
    }
}

impl Cluster<'_> {
    pub(super) fn restart(&mut self) -> Result<(), Violation> {
        let run = self.totals.coordinator_crashes;
        let heartbeat = self.setup.heartbeat();
        let mut config = Config::new(4 * heartbeat, self.network.rng.random());
        (config.long_poll, config.sweep_effort) = (heartbeat, SWEEP_EFFORT);
        (config.scheduler.sizes, config.scheduler.first_unit) = (self.setup.sizes, run << 40);
        config.scheduler.unit_time = self.setup.unit_time;
        config.is_quiet = true;
        let audit = self.setup.audit[run as usize % 2];
        config.audit = AuditRate::required(audit);
        let world = Rc::clone(self.world);
        let shallow_eval = move |position: &Position| world.borrow_mut().estimate(position, 0);
        let core = Core::new(config, shallow_eval, &self.disk)?;
        let (inbox, has_ticked, unsynced, alarm) = Default::default();
        let mut process = Process { core, audit, inbox, has_ticked, unsynced, alarm };
        self.requests.iter().for_each(|request| process.receive(request.clone()));
        self.coordinator = Some(process);
        Ok(())
    }

    /// Steps the coordinator, if it is free and has something to do.
    pub(super) fn begin_round(&mut self) -> Result<(), Violation> {
        let now = self.network.now;
        let Some(process) = self.coordinator.as_mut().filter(|it| it.unsynced.is_none()) else {
            return Ok(());
        };
        let is_due = process.core.next_reply_due().is_some_and(|due| due <= now);
        let has_news = std::mem::take(&mut process.has_ticked) || !process.inbox.is_empty();
        if self.is_over || !(has_news || is_due || process.core.is_busy()) {
            return Ok(());
        }
        let (events, time) =
            (process.inbox.len() as u32, Time { now, date: now.as_millis() as u64 });
        let borrowed = process.core.scheduler().borrowed_steps();
        let round = process.core.step(&self.disk, process.inbox.drain(..), time)?;
        self.totals.borrowed_steps += process.core.scheduler().borrowed_steps() - borrowed;
        let has_writes = !round.writes.is_empty();
        let work = PER_CALL * (1 + events) + PER_REPORT * round.counts.reports as u32;
        let duration = if has_writes { work + SYNC } else { work };
        self.network.after(duration, Happening::Synced(self.totals.coordinator_crashes));
        let due = process.core.next_reply_due();
        if let Some(due) = due.filter(|_| due != process.alarm) {
            self.network.after(due.saturating_sub(now), Happening::Due);
        }
        (process.alarm, process.unsynced) = (due, Some((round, time)));
        let chance = self.network.faults().torn_round;
        if has_writes && self.network.rng.random_bool(chance) {
            self.crash_coordinator()?;
        }
        Ok(())
    }

    /// Syncs the round's writes, and sends its replies.
    pub(super) fn end_round(&mut self) -> Result<(), Violation> {
        let process = self.coordinator.as_mut().expect("a round was begun");
        let (mut round, time) = process.unsynced.take().expect("a round was begun");
        let (audit, chance) = (process.audit, self.network.faults().false_sync);
        if self.network.rng.random_bool(chance) {
            round.writes.clear();
        }
        let has_changed = round.has_changed;
        for (caller, reply) in self.commit(round, time, audit)? {
            match caller {
                Caller::Worker(call) => {
                    if let Reply::Orders(orders) = &reply {
                        self.observer.note_issued(&call.worker.name, &orders.units);
                    }
                    self.network
                        .send(Happening::Reply((call.worker.session, call.sequence), reply));
                }
                Caller::Operator(request) => self.requests.retain(|open| *open != request),
            }
        }
        if has_changed && self.is_at_rest()? {
            self.is_over = self.is_cleaned_up;
            self.clean_up();
        }
        Ok(())
    }

    /// Puts the writes of `round` on disk under the observer's eye, and returns its replies.
    fn commit(
        &mut self,
        round: Round<Caller>,
        time: Time,
        audit: f64,
    ) -> Result<Vec<(Caller, Reply)>, Violation> {
        let Round { writes, replies, counts, .. } = round;
        self.totals.disputes += counts.disputes;
        self.totals.revocations += counts.revocations;
        // These are over in moments, so a crash at a random time would seldom fall within one.
        let chance = (4.0 * self.network.faults().torn_round).min(1.0);
        if counts.disputes + counts.revocations > 0 && self.network.rng.random_bool(chance) {
            let delay = self.network.within(4 * SYNC);
            self.network.after(delay, Happening::Crash);
        }
        if !writes.is_empty() || counts.reports > 0 {
            self.disk.commit(writes);
            let calls = replies.iter().filter_map(|(caller, reply)| match (caller, reply) {
                (Caller::Worker(call), Reply::Orders(_)) => Some(&**call),
                _ => None,
            });
            let calls = Vec::from_iter(calls);
            self.clean_up_after(&calls);
            self.observer.watch(&self.disk, calls, counts, audit, &mut self.world.borrow_mut())?;
        }
        if self.setup.jobs.iter().any(|job| job.budget != Default::default()) {
            invariants::budgets(&self.disk.transaction(), &self.setup.jobs, time.date)?;
        }
        Ok(replies)
    }

    /// A round in progress sends no replies, and its writes mostly never reach the disk.
    pub(super) fn crash_coordinator(&mut self) -> Result<(), Violation> {
        let Some(process) = self.coordinator.take() else { return Ok(()) };
        match process.unsynced.filter(|(round, _)| !round.writes.is_empty()) {
            Some((round, time)) if self.network.rng.random_ratio(1, 4) => {
                self.commit(round, time, process.audit)?;
            }
            Some(_) => self.totals.lost_rounds += 1,
            None => {}
        }
        let (txn, totals) = (self.disk.transaction(), &mut self.totals);
        totals.coordinator_crashes += 1;
        totals.crashes_in_audits += u64::from(!txn.pending_results()?.is_empty());
        totals.crashes_in_disputes += u64::from(!txn.disputed()?.is_empty());
        totals.crashes_in_revocations += u64::from(txn.is_revoking()?);
        let absence = self.network.within(2 * LEASE);
        self.network.after(absence, Happening::Restart);
        Ok(())
    }
}
