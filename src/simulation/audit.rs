//! What must hold of every run, whatever has gone wrong in it.

use super::world::World;
use crate::{
    analysis::Analysis,
    certificate::{self, Selection, Shard, Verifier, VerifyError},
    game::{Bounds, Position, Score},
    store::{JobState, Problem, Proof, StoreError, Submission, Transaction},
};

/// A promise that the cluster has broken.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("the acknowledged bounds {1} of {0} are not on disk")]
    Lost(Position, Bounds),
    #[error("the answer for {0} is wrong or incomplete")]
    Wrong(Position),
    #[error("a job ended as {0}: {1}")]
    Ended(JobState, String),
    #[error("the work stalled")]
    Stalled,
    #[error("the proof of {0} gives no valid certificate: {1}")]
    Uncertified(Position, Box<dyn std::error::Error + Send + Sync>),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Checks that `txn` holds all that `proofs` say.
pub(super) fn stored(txn: &Transaction, proofs: &[Proof]) -> Result<(), Failure> {
    for proof in proofs {
        let known = txn.fact(proof.position())?.bounds;
        if known.intersect(proof.bounds()) != Some(known) {
            return Err(Failure::Lost(*proof.position(), proof.bounds()));
        }
    }
    Ok(())
}

/// Whether all `jobs` are done. One that has ended otherwise is a failure.
pub(super) fn have_ended(txn: &Transaction, jobs: &[Submission]) -> Result<bool, Failure> {
    let mut done = 0;
    for id in 1..=txn.last_job()? {
        match txn.job(id)?.map(|job| (job.state(), job.failure)) {
            Some((JobState::Done, _)) => done += 1,
            Some((state, cause)) if state.is_final() => return Err(Failure::Ended(state, cause)),
            _ => {}
        }
    }
    Ok(done == jobs.len())
}

/// Checks the bounds, the move, the moves and the line of every answer against the true values.
pub(super) fn answers(
    txn: &Transaction,
    jobs: &[Submission],
    world: &mut World,
) -> Result<(), Failure> {
    for problem @ Problem { position, question } in problems(jobs) {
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
            let next = reached.play(turn).map_err(|_| Failure::Wrong(*position))?;
            is_right &= world.value(&next) == -world.value(&reached);
            reached = next;
        }
        if !is_right {
            return Err(Failure::Wrong(*position));
        }
    }
    Ok(())
}

/// Checks that every answer has a certificate, all of whose leaves are true.
pub(super) fn certificates(
    txn: &Transaction,
    jobs: &[Submission],
    world: &mut World,
) -> Result<(), Failure> {
    for problem in problems(jobs) {
        let mut certify = || -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
            let text = certificate::text(txn, problem)?;
            let all = Selection { shard: Shard::WHOLE, most: u64::MAX, seed: 0 };
            let solve = |leaves: &[Position], _| {
                let exact = |leaf| Score::new(world.value(leaf)).map(Bounds::exact);
                Ok::<_, VerifyError>(leaves.iter().filter_map(exact).collect())
            };
            Ok(Verifier::open(text.as_bytes())?.check(all)?.resolve(1, 0, solve, |_| Ok(()))?)
        };
        certify().map_err(|cause| Failure::Uncertified(problem.position, cause))?;
    }
    Ok(())
}

fn problems(jobs: &[Submission]) -> impl Iterator<Item = &Problem> {
    jobs.iter().flat_map(|job| &job.problems).map(|(_, problem)| problem)
}

fn contains(bounds: Bounds, discs: i32) -> bool {
    (bounds.lower().discs()..=bounds.upper().discs()).contains(&discs)
}
