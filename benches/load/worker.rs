//! A worker that costs almost nothing, and speaks the protocol as a real one does.

use std::{
    collections::VecDeque,
    num::NonZeroUsize,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use backon::{ExponentialBuilder, Retryable};
use outflank::{Control, Goal, Solver, SolverOptions};
use tonic::{Code, Status};

use crate::{coordinator::Stub, puzzles, wire};

/// What the workers share.
pub struct Crew {
    solver: Mutex<Solver>,
    /// The reports with a proof that the coordinator has acknowledged.
    pub acknowledged: AtomicU64,
}

impl Crew {
    pub fn new() -> Result<Self> {
        let mut options = SolverOptions::default();
        (options.threads, options.hash_bytes) = (NonZeroUsize::MIN, 1 << 20);
        Ok(Self { solver: Mutex::new(Solver::new(&options)?), acknowledged: AtomicU64::new(0) })
    }

    /// A true proof that settles `goal`, and the nodes that it took.
    pub fn solve(&self, at: Option<wire::Position>, goal: Goal) -> Result<(wire::Proof, u64)> {
        let position = puzzles::position(at)?;
        let mut solver = self.solver.lock().expect("no search has crashed");
        let found = solver.solve(&position, goal, &Control::default());
        let [lower, upper] = [found.bounds.lower(), found.bounds.upper()].map(|s| Some(s.discs()));
        let r#move = found.best.map(|turn| turn.name(position.size())).unwrap_or_default();
        let bounds = Some(wire::Bounds { lower, upper });
        Ok((wire::Proof { position: at, bounds, r#move }, found.nodes))
    }

    fn report(&self, unit: wire::Unit) -> Result<wire::Report> {
        let goal = unit.goal.and_then(|goal| Goal::window(goal.alpha?, goal.beta?));
        let started = Instant::now();
        let (proof, nodes) = self.solve(unit.position, goal.context("a unit has no goal")?)?;
        let (proofs, microseconds) = (vec![proof], started.elapsed().as_micros() as u64);
        Ok(wire::Report { unit: Some(unit), nodes, proofs, opinions: Vec::new(), microseconds })
    }
}

/// Works until it is dropped or refused.
pub async fn work(stub: Stub, session: u64, crew: Arc<Crew>) -> Result<()> {
    let delays = ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(50))
        .with_max_delay(Duration::from_secs(5))
        .with_jitter()
        .without_max_times();
    let is_transient = |status: &Status| {
        matches!(
            status.code(),
            Code::Unavailable | Code::Unknown | Code::Internal | Code::Cancelled
        )
    };
    let worker = wire::Worker { session, name: "load".into(), build: "load".into(), threads: 1 };
    let mut held = VecDeque::new();
    for sequence in 1.. {
        let reports = Vec::from_iter(held.pop_front().map(|unit| crew.report(unit)).transpose()?);
        let call = wire::ExchangeRequest {
            worker: Some(worker.clone()),
            sequence,
            checkpoint: None,
            held: held.iter().map(|&unit| wire::HeldUnit { unit: Some(unit), nodes: 0 }).collect(),
            reports,
            leaving: false,
        };
        let attempt = || async { stub.clone().exchange(call.clone()).await };
        let orders = attempt.retry(delays).when(is_transient).await?.into_inner();
        crew.acknowledged.fetch_add(call.reports.len() as u64, Relaxed);
        held.retain(|unit| !orders.cancel.contains(&unit.id));
        held.extend(orders.units);
    }
    Ok(())
}
