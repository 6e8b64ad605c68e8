//! Workers' calls that are held back until there is something to say, or their time is up.
//!
//! A round looks only at the calls that it may answer, however many others wait.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Bound,
    time::Duration,
};

use super::{Ticket, dispatch::Dispatcher};
use crate::{
    schedule::{Orders, SessionId},
    store::{StoreError, Transaction},
};

pub(super) struct LongPolls<T> {
    /// Each with the time at which it is answered even if there is nothing to say.
    calls: BTreeMap<SessionId, (T, Duration)>,
    by_deadline: BTreeSet<(Duration, SessionId)>,
    /// Those of workers that hold nothing.
    idle: BTreeSet<(Duration, SessionId)>,
    /// Those that have come since the last round.
    arrivals: Vec<(Duration, SessionId)>,
}

impl<T: Ticket> LongPolls<T> {
    pub fn new() -> Self {
        let (calls, by_deadline, idle, arrivals) = Default::default();
        Self { calls, by_deadline, idle, arrivals }
    }

    pub fn next_deadline(&self) -> Option<Duration> {
        self.by_deadline.first().map(|&(deadline, _)| deadline)
    }

    /// Lets a call in, and returns the worker's earlier one if that is still here.
    pub fn enter(
        &mut self,
        session: SessionId,
        ticket: T,
        deadline: Duration,
        is_idle: bool,
    ) -> Option<T> {
        let earlier = self.leave(session);
        self.calls.insert(session, (ticket, deadline));
        self.by_deadline.insert((deadline, session));
        self.idle.extend(is_idle.then_some((deadline, session)));
        self.arrivals.push((deadline, session));
        earlier
    }

    fn leave(&mut self, session: SessionId) -> Option<T> {
        let (ticket, deadline) = self.calls.remove(&session)?;
        self.by_deadline.remove(&(deadline, session));
        self.idle.remove(&(deadline, session));
        Some(ticket)
    }

    /// The replies to send once `txn` is committed. Workers that have just reported get work
    /// first: their tables are warm for what comes next.
    pub fn serve(
        &mut self,
        work: &mut Dispatcher,
        txn: &mut Transaction,
        now: Duration,
    ) -> Result<Vec<(T, Orders)>, StoreError> {
        self.arrivals.sort_unstable();
        let due = self.by_deadline.range(..=(now, SessionId::MAX)).copied();
        let called = self.arrivals.drain(..).chain(due).map(|(_, session)| session);
        let mut called = Vec::from_iter(called.chain(work.scheduler.take_alerts())).into_iter();
        // An audit is not for every worker, so some idle ones may be passed over.
        let (mut replies, mut passed_over) = (Vec::new(), None);
        while let Some(session) = called.next().or_else(|| {
            let after = passed_over.map_or(Bound::Unbounded, Bound::Excluded);
            let next =
                self.idle.range((after, Bound::Unbounded)).next().filter(|_| work.has_work());
            passed_over = next.copied().or(passed_over);
            next.map(|&(_, session)| session)
        }) {
            let Some((ticket, deadline)) = self.calls.get(&session) else { continue };
            if ticket.is_abandoned() {
                self.leave(session);
                continue;
            }
            let orders = work.orders(txn, session, now)?;
            if !orders.units.is_empty() || !orders.cancel.is_empty() || now >= *deadline {
                replies.extend(self.leave(session).map(|ticket| (ticket, orders)));
            }
        }
        Ok(replies)
    }
}
