//! Drives a worker's real [`Session`] with searches that take virtual time.

use std::{collections::VecDeque, time::Duration};

use super::network::{CallId, Happening, VirtualNetwork};
use crate::{
    schedule::{Orders, Report, Unit, WorkerInfo},
    worker::{Instructions, Session},
};

/// A call has failed if its reply is this much later than a heartbeat.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct VirtualWorker {
    session: Session,
    /// The call whose reply it waits for.
    pub last_call: CallId,
    /// Nodes a second.
    speed: f64,
    heartbeat: Duration,
    /// What each unit will come to, in the order of searching.
    searches: VecDeque<Report>,
    /// When the first of them began.
    began: Duration,
    /// It hears nothing, and so falls silent, until this time.
    pub frozen_until: Duration,
    /// The time that its finished and stopped searches took.
    pub busy: Duration,
}

impl VirtualWorker {
    pub fn new(worker: WorkerInfo, speed: f64, heartbeat: Duration) -> Self {
        Self { session: Session::new(worker), speed, heartbeat, ..Self::default() }
    }

    /// Makes its next call, with any `extra` reports that are no part of the protocol.
    pub fn call(&mut self, network: &mut VirtualNetwork, extra: Vec<Report>) {
        let now = network.now;
        self.catch_up(now, &[]);
        let (first, nodes) = (self.searches.front().map(|it| it.unit.id), self.nodes_by(now));
        let mut call = self.session.call(|unit| if Some(unit.id) == first { nodes } else { 0 });
        call.reports.extend(extra);
        self.last_call = (call.worker.session, call.sequence);
        network.send(Happening::Call(Box::new(call)));
        let mut wait = self.heartbeat + GRACE;
        if self.session.is_heartbeat() {
            wait = wait
                .min(self.began + self.searches.iter().map(|it| it.time).sum::<Duration>() - now);
        }
        network.after(wait, Happening::Wake(self.last_call));
    }

    /// Takes the reply to its last call. `search` gives what a unit will come to at some speed.
    /// Returns the reports that the reply acknowledges.
    pub fn obey(
        &mut self,
        orders: Orders,
        now: Duration,
        mut search: impl FnMut(Unit, f64) -> Report,
    ) -> Vec<Report> {
        self.catch_up(now, &[]);
        let Instructions { stop, start, acknowledged } = self.session.obey(orders);
        self.catch_up(now, &stop);
        if self.searches.is_empty() {
            self.began = now;
        }
        self.searches.extend(start.into_iter().map(|unit| search(unit, self.speed)));
        acknowledged
    }

    /// Stops all its searches, so that its next call is its last.
    pub fn leave(&mut self, now: Duration) {
        let held = self.session.leave();
        self.catch_up(now, &held);
    }

    /// Reports the searches that have ended by `now`, and stops those that are to `stop`.
    fn catch_up(&mut self, now: Duration, stop: &[u64]) {
        while let Some(mut report) = self.searches.pop_front() {
            if self.began + report.time > now {
                if !stop.contains(&report.unit.id) {
                    self.searches.push_front(report);
                    break;
                }
                let (nodes, time) = (self.nodes_by(now), now - self.began);
                report = Report { nodes, time, proofs: Vec::new(), opinions: Vec::new(), ..report };
            }
            self.began += report.time;
            self.busy += report.time;
            self.session.finish(report);
        }
        self.searches.retain(|report| !stop.contains(&report.unit.id));
    }

    fn nodes_by(&self, now: Duration) -> u64 {
        ((now - self.began).as_secs_f64() * self.speed) as u64
    }
}
