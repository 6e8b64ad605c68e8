//! A virtual worker. It talks as a real one does, and its searches take virtual time.

use std::{collections::VecDeque, time::Duration};

use super::{
    network::{Event, HEARTBEAT, Network, Ticket},
    world::World,
};
use crate::schedule::{Call, Orders, Report, SessionId, WorkerInfo};

/// A call with no reply by now has failed.
const PATIENCE: Duration = HEARTBEAT.saturating_add(Duration::from_secs(2));

pub(super) struct Worker {
    info: WorkerInfo,
    /// Nodes a second.
    speed: f64,
    sequence: u64,
    /// What each unit will come to, in the order of searching.
    held: VecDeque<Report>,
    /// When the search of the first of them began.
    began: Duration,
    /// Not yet acknowledged. The first `sent` are in the last call.
    reports: Vec<Report>,
    sent: usize,
    /// It hears nothing, and so falls silent, until this time.
    pub frozen_until: Duration,
    /// The time that its finished and cancelled searches took.
    pub busy: Duration,
}

impl Worker {
    pub fn new(session: SessionId, speed: f64) -> Self {
        Self {
            info: WorkerInfo {
                session,
                name: "virtual".to_owned(),
                build: String::new(),
                threads: 1,
            },
            speed,
            sequence: 0,
            held: VecDeque::new(),
            began: Duration::ZERO,
            reports: Vec::new(),
            sent: 0,
            frozen_until: Duration::ZERO,
            busy: Duration::ZERO,
        }
    }

    /// The call whose reply it waits for.
    pub fn ticket(&self) -> Ticket {
        (self.info.session, self.sequence)
    }

    /// Makes its next call. One that is leaving stops its searches first.
    pub fn call(&mut self, network: &mut Network, is_leaving: bool) {
        let now = network.now;
        self.catch_up(now, |_| is_leaving);
        (self.sequence, self.sent) = (self.sequence + 1, self.reports.len());
        let progress = |(place, task): (usize, &Report)| {
            (task.unit, if place == 0 { self.nodes_by(now) } else { 0 })
        };
        network.send(Event::Call(Box::new(Call {
            worker: self.info.clone(),
            sequence: self.sequence,
            held: self.held.iter().enumerate().map(progress).collect(),
            reports: self.reports.clone(),
            is_leaving,
        })));
        // A mere heartbeat is not waited for once there are results.
        let mut wait = PATIENCE;
        if self.reports.is_empty() && !self.held.is_empty() {
            let end = self.began + self.held.iter().map(|task| task.time).sum::<Duration>();
            wait = wait.min(end - now);
        }
        network.after(wait, Event::Wake(self.ticket()));
    }

    /// Takes the reply to its last call, and returns the reports that this acknowledges.
    pub fn obey(&mut self, orders: Orders, world: &mut World, now: Duration) -> Vec<Report> {
        self.catch_up(now, |id| orders.cancel.contains(&id));
        if self.held.is_empty() {
            self.began = now;
        }
        self.held.extend(orders.units.into_iter().map(|unit| world.search(unit, self.speed)));
        self.reports.drain(..std::mem::take(&mut self.sent)).collect()
    }

    /// Files the searches that have ended by `now`, and stops those that are cancelled.
    pub fn catch_up(&mut self, now: Duration, is_cancelled: impl Fn(u64) -> bool) {
        while let Some(mut task) = self.held.pop_front() {
            if self.began + task.time > now {
                if !is_cancelled(task.unit.id) {
                    self.held.push_front(task);
                    break;
                }
                let (nodes, time) = (self.nodes_by(now), now - self.began);
                task = Report { nodes, time, proofs: Vec::new(), opinions: Vec::new(), ..task };
            }
            self.began += task.time;
            self.busy += task.time;
            self.reports.push(task);
        }
        self.held.retain(|task| !is_cancelled(task.unit.id));
    }

    fn nodes_by(&self, now: Duration) -> u64 {
        ((now - self.began).as_secs_f64() * self.speed) as u64
    }
}
