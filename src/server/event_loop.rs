//! The thread that drives the coordinator: it gathers requests, steps, syncs, and only then replies.

use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::{Server, clock::LoopClock, handle::Request};
use crate::{
    coordinator::{Core, Round, Time},
    schedule::shallow_eval,
    store::{Budget, StoreError},
};

/// The longest that the thread sleeps, and so the precision of its timeouts.
const TICK: Duration = Duration::from_millis(50);
/// The most requests behind one commit.
const BATCH: usize = 1024;
/// The most requests that wait. Further callers are told to try again.
pub(super) const QUEUE: usize = 8 * BATCH;

impl Server {
    /// Serves requests until `stop`. After an error, no reply that was owed is sent.
    pub(super) fn run_event_loop(self, stop: &CancellationToken) -> Result<(), StoreError> {
        let store = &*self.api.store;
        let mut clock = LoopClock::new(self.config.scheduler.lease, Instant::now());
        let mut core = Core::new(self.config, shallow_eval, store)?;
        while !stop.is_cancelled() {
            let first =
                self.requests.recv_timeout(if core.is_busy() { Duration::ZERO } else { TICK });
            let (mut events, mut reads) = (Vec::new(), Vec::new());
            for request in first.into_iter().chain(self.requests.try_iter()).take(BATCH) {
                match request {
                    Request::Event(event) => events.push(event),
                    Request::Read(read) => reads.push(read),
                    Request::Fail(error) => return Err(error),
                }
            }
            let time = Time { now: clock.read(Instant::now()), date: Budget::now() };
            let Round { writes, replies, counts, has_changed } = core.step(store, events, time)?;
            let committing = Instant::now();
            store.write(writes)?;
            self.api.metrics.count(counts, committing.elapsed());

            // If orders are lost, the worker's next call shows that it does not hold the units.
            replies.into_iter().for_each(|(ticket, reply)| drop(ticket.send(reply)));
            reads.into_iter().for_each(|read| read(&core, &store.transaction()));
            if has_changed {
                self.changes.send_replace(());
            }
        }
        Ok(())
    }
}
