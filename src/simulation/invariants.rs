//! What must hold of every run, whatever has gone wrong in it.

use super::world::World;
use crate::{
    analysis::Analysis,
    certificate::{self, Selection, Shard, Verifier, VerifyError},
    game::{Bounds, Position, Score},
    store::{JobId, JobState, MemoryTables, Problem, Proof, StoreError, Submission, Transaction},
};

/// The milliseconds by which a job may outlast its deadline.
const OVERTIME: u64 = 2000;

/// A promise that the cluster has broken.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Violation {
    #[error("the acknowledged bounds {1} of {0} are not on disk")]
    Lost(Position, Bounds),
    #[error("the answer for {0} is wrong or incomplete")]
    Wrong(Position),
    #[error("a false bound of {0} has become a fact")]
    Fooled(Position),
    #[error("a derived bound of {0} rests on one that is disputed or gone")]
    Unsupported(Position),
    #[error("job {0} counts {1} as answered, but its answer is withdrawn")]
    Stale(JobId, Position),
    #[error("the open audit of {0} has vanished")]
    Dropped(Position),
    #[error("false proofs of {0} are believed without facing the audit rate")]
    Unaudited(String),
    #[error("{0} was believed on {1} before it had earned that trust")]
    Unearned(String, Position),
    #[error("job {0} has outlasted its deadline, or lost its budget")]
    Overdue(JobId),
    #[error("the honest worker {0} was convicted")]
    Slandered(String),
    #[error("the work stalled")]
    Stalled,
    #[error("the proof of {0} gives no valid certificate: {1}")]
    Uncertified(Position, Box<dyn std::error::Error + Send + Sync>),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Whether the stored bounds say all that `proof` does.
pub(super) fn is_fact(txn: &Transaction, proof: &Proof) -> Result<bool, StoreError> {
    let known = undisputed(txn, proof.position())?;
    Ok(known.intersect(proof.bounds()) == Some(known))
}

/// The stored bounds of `position`, or none if it is disputed.
pub(super) fn undisputed(txn: &Transaction, position: &Position) -> Result<Bounds, StoreError> {
    match txn.fact(position) {
        Err(error) if error.is_contradiction() => Ok(Bounds::unknown(position.size())),
        fact => Ok(fact?.bounds),
    }
}

/// Whether all `jobs` are done or out of budget, and nothing is left to change that.
pub(super) fn have_ended(txn: &Transaction, jobs: &[Submission]) -> Result<bool, StoreError> {
    for id in 1..=jobs.len() as JobId {
        if !txn.job(id)?.is_some_and(|job| job.state() == JobState::Done || job.is_out_of_budget) {
            return Ok(false);
        }
    }
    Ok(!txn.needs_sweep()? && txn.disputed()?.is_empty())
}

/// Checks that each job has the budget that it came with, and has ended if that is over at `date`.
pub(super) fn budgets(txn: &Transaction, jobs: &[Submission], date: u64) -> Result<(), Violation> {
    for (id, Submission { budget, .. }) in (1..).zip(jobs) {
        let is_over = budget.deadline.is_some_and(|deadline| date >= deadline + OVERTIME);
        if txn
            .job(id)?
            .is_none_or(|job| job.budget != *budget || is_over && !job.state().is_final())
        {
            return Err(Violation::Overdue(id));
        }
    }
    Ok(())
}

/// Checks that every derived bound follows from children that are not disputed.
pub(super) fn support(disk: &MemoryTables) -> Result<(), Violation> {
    for (position, fact) in disk.facts()?.into_iter().filter(|(_, fact)| fact.is_derived()) {
        let (mut reaches, mut is_capped) = (fact.best.is_none(), true);
        for (turn, child) in position.children() {
            let bounds = -disk.recorded(&child)?;
            reaches |= fact.best == Some(turn) && bounds.lower() >= fact.bounds.lower();
            is_capped &= bounds.upper() <= fact.bounds.upper();
        }
        if fact.lower_source.is_derived() && !reaches
            || fact.upper_source.is_derived() && !is_capped
        {
            return Err(Violation::Unsupported(position));
        }
    }
    Ok(())
}

/// Checks that every stored bound is true.
pub(super) fn facts(disk: &MemoryTables, world: &mut World) -> Result<(), Violation> {
    let false_one =
        disk.facts()?.into_iter().find(|(at, it)| !contains(it.bounds, world.value(at)));
    false_one.map_or(Ok(()), |(position, _)| Err(Violation::Fooled(position)))
}

/// The problems that their jobs count as answered. It is a violation if the facts leave one open.
pub(super) fn answered(txn: &Transaction) -> Result<Vec<Problem>, Violation> {
    let mut problems = Vec::new();
    for id in 1..=txn.last_job()? {
        let job = txn.job(id)?.unwrap_or_default();
        for index in 0..job.entries {
            let entry = txn.entry(id, index)?;
            if entry.effort.is_none() && job.state() != JobState::Done {
                continue;
            }
            match txn.answer(&entry.problem) {
                Ok(answer) if answer.answers(entry.problem.question) => {
                    problems.push(entry.problem)
                }
                // A contradiction that only this read has met is no answer, and so no wrong one.
                Err(error) if error.is_contradiction() => {}
                Err(error) => return Err(error.into()),
                Ok(_) => return Err(Violation::Stale(id, entry.problem.position)),
            }
        }
    }
    Ok(problems)
}

/// Checks the bounds, the move, the moves and the line of every answer against the true values.
pub(super) fn answers(txn: &Transaction, world: &mut World) -> Result<(), Violation> {
    for problem @ Problem { position, question } in &answered(txn)? {
        let answer = txn.answer(problem)?;
        let Analysis { bounds, best, line, moves, .. } = &answer;
        let value = world.value(position);
        let mut after = |turn| position.play(turn).map_or(i32::MIN, |next| -world.value(&next));
        let mut is_right = answer.answers(*question)
            && contains(*bounds, value)
            && best.is_none_or(|best| after(best) >= bounds.lower().discs())
            && moves.iter().flatten().all(|&(turn, bounds)| contains(bounds, after(turn)));
        let mut reached = *position;
        for &turn in line.iter().flatten() {
            let next = reached.play(turn).map_err(|_| Violation::Wrong(*position))?;
            is_right &= world.value(&next) == -world.value(&reached);
            reached = next;
        }
        if !is_right {
            return Err(Violation::Wrong(*position));
        }
    }
    Ok(())
}

/// Checks that every answer has a certificate, all of whose leaves are true.
pub(super) fn certificates(txn: &Transaction, world: &mut World) -> Result<(), Violation> {
    for problem in &answered(txn)? {
        let mut certify = || -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
            let text = certificate::text(txn, problem)?;
            let all = Selection { shard: Shard::WHOLE, most: u64::MAX, seed: 0 };
            let solve = |leaves: &[Position], _| {
                let exact = |leaf| Score::new(world.value(leaf)).map(Bounds::exact);
                Ok::<_, VerifyError>(leaves.iter().filter_map(exact).collect())
            };
            Ok(Verifier::open(text.as_bytes())?
                .check(all, drop)?
                .resolve(1, 0, solve, |_| Ok(()))?)
        };
        certify().map_err(|cause| Violation::Uncertified(problem.position, cause))?;
    }
    Ok(())
}

pub(super) fn contains(bounds: Bounds, discs: i32) -> bool {
    (bounds.lower().discs()..=bounds.upper().discs()).contains(&discs)
}
