//! The worker's side of the protocol, as a state machine with no socket, thread or clock.
//!
//! A driver makes a [`call`](Session::call), passes the reply to [`obey`](Session::obey), and calls
//! again. Meanwhile it searches the units in order and hands each report to
//! [`finish`](Session::finish). After a failed call it simply makes the next: a report is sent
//! again and again until a reply acknowledges it.

use std::{collections::VecDeque, time::Duration};

use crate::work::{Call, Orders, Report, Unit, WorkerInfo};

/// No unit is searched for much longer than this, unless the coordinator allows it.
const LONGEST_UNIT: Duration = Duration::from_secs(120);
/// The speed assumed before any is measured: these nodes in one second.
const FIRST_SECOND_NODES: u64 = 10_000_000;

/// What a reply asks of the driver.
pub(crate) struct Instructions {
    /// The ids of the units to stop searching.
    pub stop: Vec<u64>,
    /// The units to search, after those that it has.
    pub start: Vec<Unit>,
    /// The reports that the coordinator now has on disk.
    pub acknowledged: Vec<Report>,
}

/// One run of one worker.
#[derive(Default)]
pub(crate) struct Session {
    worker: WorkerInfo,
    sequence: u64,
    /// The units that are not finished, in the order of searching.
    held: VecDeque<Unit>,
    /// How many of them, from the first, have been stopped and are yet to be reported.
    stopping: usize,
    /// The reports that are not acknowledged. The first `sent` were in the last call.
    reports: Vec<Report>,
    sent: usize,
    is_leaving: bool,
    /// The nodes and the time of all searches so far.
    spent: (u64, Duration),
    longest_unit: Duration,
}

impl Session {
    pub fn new(worker: WorkerInfo) -> Self {
        let spent = (FIRST_SECOND_NODES, Duration::from_secs(1));
        Self { worker, spent, longest_unit: LONGEST_UNIT, ..Self::default() }
    }

    /// The next call, given the nodes that each held unit has taken so far. Replies to earlier
    /// calls must be ignored from now on.
    pub fn call(&mut self, progress: impl Fn(&Unit) -> u64) -> Call {
        (self.sequence, self.sent) = (self.sequence + 1, self.reports.len());
        Call {
            worker: self.worker.clone(),
            sequence: self.sequence,
            held: self.held.iter().map(|unit| (*unit, progress(unit))).collect(),
            reports: self.reports.clone(),
            checkpoint: None,
            is_leaving: self.is_leaving,
        }
    }

    /// Whether the last call was a mere heartbeat. The coordinator may hold that back, so once the
    /// worker [is idle](Self::is_idle) it makes the next call without waiting for the reply.
    pub fn is_heartbeat(&self) -> bool {
        self.sent == 0 && !self.is_idle()
    }

    /// Whether it has finished all its units.
    pub fn is_idle(&self) -> bool {
        self.held.is_empty()
    }

    /// Whether the next call should wait for the report of a stopped search, which comes soon and
    /// may hold proofs.
    pub fn is_stopping(&self) -> bool {
        self.stopping > 0
    }

    /// Takes the reply to the last call.
    pub fn obey(&mut self, Orders { units, cancel, longest_unit }: Orders) -> Instructions {
        self.longest_unit = longest_unit.map_or(self.longest_unit, |it| it.max(LONGEST_UNIT));
        self.stopping = self.held.iter().take_while(|unit| cancel.contains(&unit.id)).count();
        // Those that wait behind a wanted unit are given up now, or the order to cancel them would
        // be repeated until their turn.
        let behind = self.held.split_off(self.stopping);
        self.held.extend(behind.into_iter().filter(|unit| !cancel.contains(&unit.id)));
        self.held.extend(&units);
        let acknowledged = self.reports.drain(..std::mem::take(&mut self.sent)).collect();
        Instructions { stop: cancel, start: units, acknowledged }
    }

    /// Takes the report of a search that has ended. That of a unit that was given up is dropped.
    pub fn finish(&mut self, report: Report) {
        self.spent = (self.spent.0.saturating_add(report.nodes), self.spent.1 + report.time);
        if self.held.front().is_some_and(|unit| unit.id == report.unit.id) {
            self.held.pop_front();
            self.stopping = self.stopping.saturating_sub(1);
            self.reports.push(report);
        }
    }

    /// Makes its further calls ask for no work. Returns the ids of the units to stop.
    pub fn leave(&mut self) -> Vec<u64> {
        (self.is_leaving, self.stopping) = (true, self.held.len());
        self.held.iter().map(|unit| unit.id).collect()
    }

    /// Whether a proof would be lost if it ended now.
    pub fn has_unacknowledged_proofs(&self) -> bool {
        self.reports.iter().any(|report| !report.proofs.is_empty())
    }

    /// The most nodes that one unit should get at this worker's speed, whatever the unit allows.
    pub fn most_nodes(&self) -> u64 {
        (self.spent.0 as f64 * self.longest_unit.div_duration_f64(self.spent.1)) as u64
    }
}

#[test]
fn a_report_is_repeated_until_acknowledged_and_a_stopped_unit_is_reported_unless_it_never_began() {
    use crate::{
        game::{Goal, Position, Size},
        work::Claim,
    };
    let claim = Claim { position: Position::start(Size::Four), goal: Goal::EXACT };
    let units = [1, 2, 3, 4].map(|id| Unit { id, claim, proof_nodes: 1, scout_nodes: 0 });
    let report =
        |unit| Report { unit, nodes: 1, time: Duration::ZERO, proofs: vec![], opinions: vec![] };
    let (name, build) = ("name".to_owned(), "build".to_owned());
    let mut session = Session::new(WorkerInfo { session: 1, name, build, threads: 1 });
    let summary = |call: Call| {
        let held = Vec::from_iter(call.held.iter().map(|(unit, _)| unit.id));
        (held, Vec::from_iter(call.reports.iter().map(|report| report.unit.id)))
    };
    session.call(|_| 0);
    session.obey(Orders { units: units.to_vec(), ..Orders::default() });
    session.finish(report(units[0]));
    for _lost in 0..2 {
        assert_eq!(summary(session.call(|_| 0)), (vec![2, 3, 4], vec![1]));
    }
    let instructions = session.obey(Orders { cancel: vec![2, 4], ..Orders::default() });
    assert!(instructions.acknowledged == [report(units[0])] && session.is_stopping());
    units[1..].iter().for_each(|&unit| session.finish(report(unit)));
    assert_eq!(summary(session.call(|_| 0)), (vec![], vec![2, 3]));
}
