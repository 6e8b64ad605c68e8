//! A virtual coordinator: the real scheduler, in rounds that end with a sync and then the replies.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use super::{
    disk::Disk,
    network::{Event, HEARTBEAT, Network, Ticket},
};
use crate::{
    schedule::{Call, Orders, Scheduler, SessionId},
    store::{StoreError, Submission, Transaction, Writes},
};

/// What a round is taken to last: a sync if it writes, and some work for each call and report.
const SYNC: Duration = Duration::from_millis(5);
const PER_CALL: Duration = Duration::from_micros(20);
const PER_REPORT: Duration = Duration::from_micros(300);

/// A round whose writes are not yet on disk.
pub(super) struct Round {
    pub writes: Writes,
    pub replies: Vec<(Ticket, Orders)>,
    pub has_ended_a_job: bool,
    pub duration: Duration,
}

/// One run of the coordinator. A crash drops all of it.
pub(super) struct EventLoop {
    scheduler: Scheduler,
    /// Clients repeat their submissions to each run, as they do when they have had no reply.
    submissions: Vec<Submission>,
    calls: Vec<Call>,
    due: Vec<Ticket>,
    has_ticked: bool,
    /// The calls that are held back, and those among them of workers that hold nothing.
    waiting: BTreeMap<SessionId, u64>,
    idle: BTreeSet<SessionId>,
    pub unsynced: Option<Round>,
}

impl EventLoop {
    pub fn new(scheduler: Scheduler, submissions: Vec<Submission>) -> Self {
        let (calls, due, waiting, idle) = Default::default();
        Self { scheduler, submissions, calls, due, has_ticked: true, waiting, idle, unsynced: None }
    }

    pub fn receive(&mut self, call: Call) {
        self.calls.push(call);
    }

    pub fn fall_due(&mut self, ticket: Ticket) {
        self.due.extend(self.is_waiting(ticket).then_some(ticket));
    }

    pub fn tick(&mut self) {
        self.has_ticked = true;
    }

    /// Whether it is free, and has something to do.
    pub fn is_ready(&self) -> bool {
        let has_news = self.has_ticked || !self.calls.is_empty() || !self.due.is_empty();
        self.unsynced.is_none() && (has_news || self.scheduler.is_stale())
    }

    /// Takes in all that has arrived, and plans.
    pub fn round(&mut self, disk: &Disk, network: &mut Network) -> Result<Round, StoreError> {
        let (mut txn, now) = (disk.transaction(), network.now);
        let (mut replies, mut duration, mut arrivals) = (Vec::new(), PER_CALL, Vec::new());
        self.has_ticked = false;
        for submission in self.submissions.drain(..) {
            self.scheduler.submit(&mut txn, &submission)?;
        }
        for call in std::mem::take(&mut self.calls) {
            let ticket @ (session, sequence) = (call.worker.session, call.sequence);
            duration += PER_CALL + PER_REPORT * call.reports.len() as u32;
            if !self.scheduler.hear(&mut txn, &call, now)? {
                replies.push((ticket, Orders::default()));
                continue;
            }
            let earlier = self.waiting.insert(session, sequence);
            replies.extend(earlier.map(|earlier| ((session, earlier), Orders::default())));
            self.idle.extend(call.held.is_empty().then_some(session));
            if call.reports.is_empty() && !call.is_leaving {
                arrivals.push(session);
                network.after(HEARTBEAT, Event::Due(ticket));
            } else {
                self.due.push(ticket);
            }
        }
        self.scheduler.expire(now);
        let has_ended_a_job = !self.scheduler.replan(&mut txn, now)?.is_empty();

        for ticket in std::mem::take(&mut self.due) {
            if self.is_waiting(ticket) {
                replies.extend(self.answer(&mut txn, ticket.0, now, true)?);
            }
        }
        for session in arrivals.into_iter().chain(self.scheduler.take_alerts()) {
            replies.extend(self.answer(&mut txn, session, now, false)?);
        }
        while let Some(session) = self.scheduler.has_work().then(|| self.idle.pop_first()).flatten()
        {
            replies.extend(self.answer(&mut txn, session, now, false)?);
        }
        let writes = txn.into_writes();
        duration += if writes.is_empty() { Duration::ZERO } else { SYNC };
        Ok(Round { writes, replies, has_ended_a_job, duration })
    }

    fn is_waiting(&self, (session, sequence): Ticket) -> bool {
        self.waiting.get(&session) == Some(&sequence)
    }

    /// The reply to a waiting worker, if there is something to say or its time is up.
    fn answer(
        &mut self,
        txn: &mut Transaction,
        session: SessionId,
        now: Duration,
        is_due: bool,
    ) -> Result<Option<(Ticket, Orders)>, StoreError> {
        let Some(&sequence) = self.waiting.get(&session) else { return Ok(None) };
        let orders = self.scheduler.orders(txn, session, now)?;
        if !is_due && orders == Orders::default() {
            return Ok(None);
        }
        self.waiting.remove(&session);
        self.idle.remove(&session);
        Ok(Some(((session, sequence), orders)))
    }
}
