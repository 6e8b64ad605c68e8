//! Workers' calls that are held back until there is something to say, or their time is up.
//!
//! A round looks only at the calls that it may answer, however many others wait.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Bound,
    time::Duration,
};

use tokio::sync::oneshot;

use super::{ServiceError, trust::Auditor};
use crate::{
    schedule::{Orders, SessionId},
    store::{StoreError, Transaction},
};

pub(super) type Reply = oneshot::Sender<Result<Orders, ServiceError>>;

#[derive(Default)]
pub(super) struct LongPolls {
    /// Each with the time at which it is answered even if there is nothing to say.
    calls: BTreeMap<SessionId, (Reply, Duration)>,
    by_deadline: BTreeSet<(Duration, SessionId)>,
    /// Those of workers that hold nothing.
    idle: BTreeSet<(Duration, SessionId)>,
    /// Those that have come since the last round.
    arrivals: Vec<(Duration, SessionId)>,
}

impl LongPolls {
    /// Lets a call in, and returns the worker's earlier one if that is still here.
    pub fn enter(
        &mut self,
        session: SessionId,
        reply: Reply,
        deadline: Duration,
        is_idle: bool,
    ) -> Option<Reply> {
        let earlier = self.leave(session);
        self.calls.insert(session, (reply, deadline));
        self.by_deadline.insert((deadline, session));
        self.idle.extend(is_idle.then_some((deadline, session)));
        self.arrivals.push((deadline, session));
        earlier
    }

    fn leave(&mut self, session: SessionId) -> Option<Reply> {
        let (reply, deadline) = self.calls.remove(&session)?;
        self.by_deadline.remove(&(deadline, session));
        self.idle.remove(&(deadline, session));
        Some(reply)
    }

    /// The replies to send once `txn` is committed. Workers that have just reported get work
    /// first: their tables are warm for what comes next.
    pub fn serve(
        &mut self,
        auditor: &mut Auditor,
        txn: &mut Transaction,
        now: Duration,
    ) -> Result<Vec<(Reply, Orders)>, StoreError> {
        self.arrivals.sort_unstable();
        let due = self.by_deadline.range(..=(now, SessionId::MAX)).copied();
        let called = self.arrivals.drain(..).chain(due).map(|(_, session)| session);
        let mut called = Vec::from_iter(called.chain(auditor.scheduler.take_alerts())).into_iter();
        // An audit is not for every worker, so some idle ones may be passed over.
        let (mut replies, mut passed_over) = (Vec::new(), None);
        while let Some(session) = called.next().or_else(|| {
            let after = passed_over.map_or(Bound::Unbounded, Bound::Excluded);
            let next =
                self.idle.range((after, Bound::Unbounded)).next().filter(|_| auditor.has_work());
            passed_over = next.copied().or(passed_over);
            next.map(|&(_, session)| session)
        }) {
            let Some((reply, deadline)) = self.calls.get(&session) else { continue };
            if reply.is_closed() {
                self.leave(session);
                continue;
            }
            let orders = auditor.orders(txn, session, now)?;
            if orders != Orders::default() || now >= *deadline {
                replies.extend(self.leave(session).map(|reply| (reply, orders)));
            }
        }
        Ok(replies)
    }
}
