//! A job of tiny positions, all different, and the check of its answers.

use anyhow::{Context, Result, ensure};
use outflank::{Color, Goal, Position};
use rand::{RngCore, SeedableRng};
use rand_pcg::Pcg64;

use crate::{coordinator::Stub, wire, worker::Crew};

const EMPTIES: u32 = 6;
const PER_MESSAGE: u64 = 10_000;

/// The messages that ask for the exact values of `count` random boards.
pub fn job(count: u64) -> impl Iterator<Item = wire::SubmitRequest> {
    (0..count).step_by(PER_MESSAGE as usize).map(move |first| wire::SubmitRequest {
        questions: (first..count.min(first + PER_MESSAGE)).map(question).collect(),
        total: count,
        ..Default::default()
    })
}

fn question(id: u64) -> wire::Question {
    let mut random = Pcg64::seed_from_u64(id);
    let (colours, mut empty) = (random.next_u64(), 0_u64);
    while empty.count_ones() < EMPTIES {
        empty |= 1 << (random.next_u32() % 64);
    }
    let (mover, opponent) = (colours & !empty, !colours & !empty);
    wire::Question {
        id,
        position: Some(wire::Position { width: 8, mover, opponent, white_to_move: false }),
        goal: Some(wire::Goal { alpha: Some(Goal::EXACT.alpha()), beta: Some(Goal::EXACT.beta()) }),
        ..Default::default()
    }
}

/// The position with Black to move, which has the same value and moves.
pub fn position(wire: Option<wire::Position>) -> Result<Position> {
    let wire::Position { mover, opponent, .. } = wire.context("a position is missing")?;
    let cell = |bit: usize| match (mover >> bit & 1, opponent >> bit & 1) {
        (0, 0) => None,
        (1, _) => Some(Color::Black),
        _ => Some(Color::White),
    };
    let cells: [_; 64] = std::array::from_fn(cell);
    Position::from_cells(&cells, Color::Black).context("a position is not 8x8")
}

/// Solves again the positions that `job` has answered, up to its first open one, and counts them.
pub async fn check(admin: &mut Stub, job: u64, crew: &Crew) -> Result<u64> {
    let mut start = 0;
    loop {
        let page = admin.get_results(wire::GetResultsRequest { job, start, wait: true }).await?;
        let results = page.into_inner().results;
        if results.is_empty() {
            ensure!(start > 0, "nothing was answered");
            return Ok(start);
        }
        for result in results {
            let (truth, _) = crew.solve(question(start).position, Goal::EXACT)?;
            let bounds = result.answer.and_then(|answer| answer.bounds);
            ensure!(bounds == truth.bounds, "position {start} has a wrong answer");
            start += 1;
        }
    }
}
