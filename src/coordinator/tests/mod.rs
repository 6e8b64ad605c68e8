//! The coordinator among workers that the test plays. Worker N has the session N.

mod accounts;
mod audits;
mod checkpoints;
mod disputes;
mod loans;
mod long_units;
mod merges;
mod revoking;

use std::time::Duration;

use super::*;
use crate::{
    game::{Bounds, Goal, Move, Position, Score, Size, naive},
    schedule::{Call, Report, SessionId, Status, Unit, rig::*},
    store::{Claim, JobState, Proof, Source},
};

fn rig(share: f64, unit_nodes: f64) -> Rig {
    let mut rig = Rig::new(unit_nodes);
    rig.config.audit = AuditRate::required(share);
    rig.restart();
    rig
}

/// Positions of 8x8 with a choice of moves, and a value far from both ends of the scale.
fn games(seed: u64, empties: u32) -> impl Iterator<Item = Position> {
    let is_plain = |it: &Position| {
        it.size() == Size::Eight && it.children().count() > 1 && value(it).abs() < 50
    };
    naive::positions(seed, empties..=empties).filter(is_plain)
}

impl Rig {
    /// A call of a worker that holds nothing. Gives its new units.
    fn work(&mut self, session: SessionId, reports: Vec<Report>) -> Vec<Unit> {
        self.exchange(session, &[], reports).units
    }

    /// A worker's last call.
    fn leave_with(&mut self, session: SessionId, reports: Vec<Report>) {
        let call = Call { is_leaving: true, ..self.call(session, &[], reports) };
        self.deliver(&call);
    }

    fn leave(&mut self, session: SessionId) {
        self.leave_with(session, Vec::new());
    }

    /// Has honest `workers` take turns until none of them is given anything.
    fn finish(&mut self, workers: &[SessionId]) {
        let mut held = vec![Vec::new(); workers.len()];
        loop {
            let was_idle = held.iter().all(Vec::is_empty) && !self.core.is_busy();
            for (&session, held) in workers.iter().zip(&mut held) {
                *held = self.work(session, all_truly(std::mem::take(held)));
            }
            if was_idle && held.iter().all(Vec::is_empty) {
                return;
            }
        }
    }

    fn is_known(&self, position: &Position) -> bool {
        self.transaction().fact(position).unwrap().bounds.value().is_some()
    }

    fn is_banned(&self, session: SessionId) -> bool {
        let source = Source::worker(&format!("worker-{session}"), "test");
        self.transaction().ban(&source).unwrap().is_some()
    }

    fn status(&self) -> Status {
        self.core.status(&self.transaction()).unwrap()
    }

    fn state(&self, job: u64) -> JobState {
        self.job(job).job.state()
    }

    /// Has `job` done, move by move for two plies, from the `report`s of worker 1.
    fn prove_in_parts(&mut self, root: Position, mut report: impl FnMut(Unit) -> Report) -> u64 {
        let mut rng = <rand_pcg::Pcg64 as rand::SeedableRng>::seed_from_u64(0);
        let (job, mut reports) = (self.submit(0, [exact(root)]), Vec::new());
        while self.state(job) != JobState::Done {
            let search = |unit: Unit| match unit.claim.position.empties() + 2 > root.empties() {
                true => overrun(unit, 0, &mut rng),
                false => report(unit),
            };
            reports = self.work(1, reports).into_iter().map(search).collect();
        }
        self.leave(1);
        job
    }
}

/// A unit that the coordinator never issued.
fn unsolicited(id: u64, position: Position) -> Unit {
    Unit { id, claim: Claim { position, goal: Goal::EXACT }, proof_nodes: 1, scout_nodes: 0 }
}

fn stating(unit: Unit, value: i32, best: Option<Move>) -> Report {
    let bounds = Bounds::exact(Score::new(value).unwrap());
    let proofs = vec![Proof::new(unit.claim.position, bounds, best).unwrap()];
    Report { unit, nodes: 1, time: Duration::ZERO, proofs, opinions: Vec::new() }
}

/// A report with the best move, and a value that is `error` discs too high.
fn erring(unit: Unit, error: i32) -> Report {
    let position = unit.claim.position;
    let best = position.children().min_by_key(|(_, child)| value(child));
    stating(unit, value(&position) + error, best.map(|best| best.0))
}

fn truly(unit: Unit) -> Report {
    erring(unit, 0)
}

fn falsely(unit: Unit) -> Report {
    erring(unit, -4)
}

fn all_truly(units: Vec<Unit>) -> Vec<Report> {
    units.into_iter().map(truly).collect()
}
