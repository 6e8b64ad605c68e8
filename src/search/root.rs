//! Driving a search from the root: guess the value as cheaply as is worthwhile, then prove it.
//!
//! The guess comes from iterative deepening and then a ladder of selective searches to the end of
//! the game. The proof is null-window probes on either side of it: two, if the guess is right.

use super::{
    limits::PRINCIPAL_MAX,
    searcher::{Searcher, Stopped},
    tables::{Draft, Proof},
    wipe_out::{Hunt, WipeOut},
};
use crate::{
    eval::Eval,
    game::{Board, Bounds, Goal, Move, Score},
    kernel::Kernel,
    plan::{is_likely, is_unlikely},
};

// Costs are base-2 logarithms of the nodes that a proof is expected to take.

/// The sixteenths by which the cost falls for each disc between the guess and the question.
const EASE_PER_DISC: i32 = 4;

/// Iterative deepening ends this many plies short of the end, or when its nodes come within
/// `MIDGAME_SHARE` of the cost.
const MIDGAME_SHORTFALL: u32 = 12;
const MIDGAME_SHARE: i32 = 10;

/// Up to this many empties, a narrow question goes without deepening. Its hints name the best moves,
/// which the ordering would pass over for cheaper ones that suffice.
const UNDEEPENED_MAX: u32 = 32;

/// From this many empties, a question whose answer is clear is proved unguessed.
const UNGUESSED_MIN: u32 = 18;

/// The cost from which each rung of the ladder pays for itself.
const RUNG_COSTS: [i32; 4] = [20, 20, 26, 34];

/// Probes in a row that point one way before the steps grow. A proof that overshoots the value
/// costs nearly as much as the one that it must be followed by.
const PROOF_PATIENCE: i32 = 4;
const GUESS_PATIENCE: i32 = 2;

/// What a search proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// Proven bounds. They settle the goal unless the search was stopped.
    pub bounds: Bounds,
    /// A move proven to reach the lower bound. It is there whenever the game is not over and the
    /// lower bound is above the lowest score or is the exact value.
    pub best: Option<Move>,
    /// The nodes that this search spent.
    pub nodes: u64,
    /// Whether it rests on a value that a database imported rather than proved. A solver's own
    /// result never does.
    pub is_imported: bool,
}

impl Solution {
    /// One that rests on no import.
    pub(crate) fn proven(bounds: Bounds, best: Option<Move>, nodes: u64) -> Self {
        Self { bounds, best, nodes, is_imported: false }
    }

    /// Adds that the value is at least `discs`, by `turn`.
    pub(super) fn raise(&mut self, discs: i32, turn: Option<Move>) {
        if discs > self.bounds.lower().discs() {
            self.bounds = proven(discs, self.bounds.upper().discs());
            self.best = turn;
        }
    }

    /// Adds that the value is at most `discs`.
    pub(super) fn cap(&mut self, discs: i32) {
        self.bounds = proven(self.bounds.lower().discs(), discs.min(self.bounds.upper().discs()));
    }
}

/// # Panics
/// If two proofs contradict each other. That is a fault of the solver or of the machine, and no
/// answer is better than a wrong one.
fn proven(lower: i32, upper: i32) -> Bounds {
    let bounds = Score::new(lower).zip(Score::new(upper)).and_then(|(l, u)| Bounds::new(l, u));
    bounds.unwrap_or_else(|| panic!("the search proved both at least {lower} and at most {upper}"))
}

/// An opinion of a position. It proves nothing, and nothing turns it into [`Bounds`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Estimate {
    /// The likely score in discs.
    pub discs: i32,
    /// The move that looks best, unless the game is over.
    pub best: Option<Move>,
}

/// The next threshold to test when closing in on a value: near the guess, in steps that grow while
/// the answers keep pointing one way, and by halves once the value is bracketed.
struct Aim {
    guess: i32,
    /// Answers in a row that pointed up, or down if negative.
    run: i32,
    /// Answers in a row after which the steps grow.
    patience: i32,
}

impl Aim {
    fn at(guess: i32, patience: i32) -> Self {
        Self { guess, run: 0, patience }
    }

    /// An even threshold within `lowest..=highest`, which are even.
    fn threshold(&self, lowest: i32, highest: i32) -> i32 {
        ((self.guess + 1) & !1).clamp(lowest, highest)
    }

    /// Takes in a `bound`, a lower one if `is_lower`, after which `lowest..=highest` are open.
    fn update(&mut self, bound: i32, is_lower: bool, lowest: i32, highest: i32) {
        let direction = if is_lower { 1 } else { -1 };
        self.run = direction + if self.run * direction > 0 { self.run } else { 0 };
        let doublings = (self.run.abs() - self.patience).clamp(0, 4);
        let stride = ((2 << doublings) - 2).min((highest - lowest).max(0) / 2);
        self.guess = if is_lower { bound + 2 + stride } else { bound - stride };
    }
}

impl<K: Kernel, const WIDTH: u8> Searcher<'_, K, WIDTH> {
    /// Narrows `solution` until it settles `goal`. The mover has at least one legal move.
    pub fn solve(
        &mut self,
        board: Board,
        goal: Goal,
        solution: &mut Solution,
    ) -> Result<(), Stopped> {
        self.check_stop()?;
        if Self::empties(board) <= PRINCIPAL_MAX {
            let open = goal.open_thresholds(solution.bounds);
            let (alpha, beta) = (open.start() - 1, open.end() - 1);
            let (value, turn) = self.principal(board, alpha, beta);
            if value > alpha {
                solution.raise(value, turn);
            }
            if value < beta {
                solution.cap(value);
            }
            return Ok(());
        }

        if self.settle_wipe_out(board, solution) {
            return Ok(());
        }
        let mut aim = Aim::at(self.prepare(board, goal, solution.bounds)?, PROOF_PATIENCE);
        let mut open = goal.open_thresholds(solution.bounds);
        while !open.is_empty() {
            let pivot = aim.threshold(*open.start(), *open.end()) - 1;
            let known = self.tables.proofs.get(&Self::key(board)).unwrap_or(Proof::NOTHING);
            let outcome = self.prove_moves(board, pivot, board.moves(Self::SIZE), known.square)?;
            match outcome.cutoff {
                Some(_) => solution.raise(outcome.best, Move::placing(outcome.cutoff)),
                None => solution.cap(outcome.best),
            }
            open = goal.open_thresholds(solution.bounds);
            aim.update(outcome.best, outcome.best > pivot, *open.start(), *open.end());
            tracing::trace!(pivot, bounds = %solution.bounds, nodes = self.nodes, "proved");
        }
        Ok(())
    }

    /// Makes `solution` exact, and says so, if a forced wipe-out is in sight.
    fn settle_wipe_out(&mut self, board: Board, solution: &mut Solution) -> bool {
        let mut hunt = Hunt::new(Self::SIZE, Self::empties(board));
        let found = hunt.find(board);
        self.nodes += hunt.nodes;
        match found {
            Some(WipeOut::Mover(square)) => {
                solution.raise(Self::SQUARES, Move::placing(Some(square)))
            }
            Some(WipeOut::Opponent) => solution.cap(-Self::SQUARES),
            None => {}
        }
        found.is_some()
    }

    /// Guesses the value and fills the hint table, for a small share of what the proof will cost.
    fn prepare(&mut self, board: Board, goal: Goal, bounds: Bounds) -> Result<i32, Stopped> {
        let open = goal.open_thresholds(bounds);
        let (lowest, highest) = (*open.start(), *open.end());
        let empties = Self::empties(board);
        let node = self.shallow.node(board, board.moves(Self::SIZE));
        let mut guess = self
            .shallow
            .search(&node, 2, -Eval::INFINITY + Eval(1), Eval::INFINITY - Eval(1))
            .discs();

        // Where the answer is all but sure, the plan chooses cheaper moves than a guess would.
        if empties >= UNGUESSED_MIN {
            let mut chance_at = |threshold: i32| self.chance(board, threshold - 1);
            if guess >= highest && is_likely(chance_at(highest))
                || guess < lowest && is_unlikely(chance_at(lowest))
            {
                return Ok(guess);
            }
        }

        // The logarithm of the proof's nodes: one for each empty, less where the answer is clear.
        let cost = |guess: i32| {
            empties as i32 + 2
                - (lowest - 1 - guess).max(guess - highest + 1).max(0) * EASE_PER_DISC / 16
        };
        let start = self.spent();
        let mut depth = 4;
        while (highest - lowest > 2 || empties > UNDEEPENED_MAX)
            && depth + MIDGAME_SHORTFALL <= empties
            && guess.abs() < Self::SQUARES
            && (self.spent() - start + 1).ilog2() as i32 + MIDGAME_SHARE < cost(guess)
        {
            guess = self
                .close_in(
                    board,
                    guess,
                    (2 - Self::SQUARES, Self::SQUARES),
                    Draft { depth, rung: 0 },
                )?
                .0;
            depth += 2;
        }
        if guess.abs() == Self::SQUARES {
            return Ok(guess);
        }
        for (rung, worthwhile) in (0..).zip(RUNG_COSTS) {
            if cost(guess) >= worthwhile && empties < 64 {
                let clamped = self
                    .close_in(board, guess, (lowest, highest), Draft { depth: empties, rung })?
                    .0;
                if (lowest..highest).contains(&clamped)
                    || (clamped >= highest) != (guess >= highest)
                {
                    guess = clamped;
                }
            }
        }
        Ok(guess)
    }

    /// The team's nodes so far.
    pub fn spent(&mut self) -> u64 {
        self.report_nodes();
        self.team.nodes()
    }

    /// The even value by selective searches of `draft`, or the bound that it crosses if it is
    /// outside the thresholds `lowest..=highest`; and the last move that passed a threshold.
    pub fn close_in(
        &mut self,
        board: Board,
        guess: i32,
        (mut lowest, mut highest): (i32, i32),
        draft: Draft,
    ) -> Result<(i32, Option<u32>), Stopped> {
        let node = self.shallow.node(board, board.moves(Self::SIZE));
        let (mut aim, mut value, mut best) = (Aim::at(guess, GUESS_PATIENCE), guess, None);
        while lowest <= highest {
            let pivot = Eval::pivot_at(aim.threshold(lowest, highest) - 1);
            let favourite = self.tables.hints.get(&Self::key(board)).and_then(|hint| hint.square);
            let outcome = self.guess_moves(&node, pivot, draft, favourite)?;
            value = outcome.best.even_discs().clamp(-Self::SQUARES, Self::SQUARES);
            if outcome.cutoff.is_some() {
                (lowest, best) = (value + 2, outcome.cutoff);
            } else {
                highest = value;
            }
            aim.update(value, outcome.cutoff.is_some(), lowest, highest);
        }
        tracing::trace!(draft.depth, draft.rung, value, nodes = self.nodes, "guessed");
        Ok((value, best))
    }

    /// Improves `estimate` by ever deeper searches, until the next would go past `nodes` or the
    /// search is stopped. The mover has at least one legal move.
    pub fn estimate(
        &mut self,
        board: Board,
        nodes: u64,
        estimate: &mut Estimate,
    ) -> Result<(), Stopped> {
        let empties = Self::empties(board).min(63);
        let midgame =
            (2..empties.saturating_sub(9)).step_by(2).map(|depth| Draft { depth, rung: 0 });
        let start = self.spent();
        for draft in midgame.chain((0..4).map(|rung| Draft { depth: empties, rung })) {
            let (discs, best) =
                self.close_in(board, estimate.discs, (2 - Self::SQUARES, Self::SQUARES), draft)?;
            *estimate = Estimate { discs, best: Move::placing(best).or(estimate.best) };
            if self.spent() - start > nodes / 2 {
                break;
            }
        }
        Ok(())
    }
}
