//! Real searches at random places in the proofs of real positions, for the model to be fitted to.
//!
//! A descent starts with the claim that a root is worth its estimate. The prover plays what a
//! scout would choose. The defender does so too for a share of its moves that is drawn for each
//! descent, and otherwise plays at random, so claims range from close to hopeless.

use rand::{
    Rng, SeedableRng,
    seq::{IndexedRandom, IteratorRandom},
};
use rand_pcg::Pcg64;

use crate::{
    game::{Goal, Position},
    search::{self, Control, Estimate, Solver},
};

/// The nodes for choosing a move on the way down, and for finding a claim's margin.
const STEP_NODES: u64 = 20_000;
const MARGIN_NODES: u64 = 1_000_000;
/// A claim is taken to get one empty easier for this many discs of margin. It only picks samples.
const DISCS_PER_EMPTY: u32 = 5;
/// Samples span this many empties below the hardest.
const CLAIM_SPAN: u32 = 10;
const FAMILY_SPAN: u32 = 3;
/// All the moves of a position cost as much as one claim with this many more empties.
const FAMILY_DISCOUNT: u32 = 4;

/// A yes-or-no question that was proved from an empty table.
pub(super) struct Proved {
    pub position: Position,
    /// The estimated value less the odd number between "yes" and "no". Its sign is the true one.
    pub margin: i32,
    pub nodes: u64,
}

/// A position, all of whose moves were solved exactly.
pub(super) struct Family {
    pub position: Position,
    pub value: i32,
    pub children: Vec<(Position, i32)>,
    /// The nodes of some estimates, and the discs that each gave.
    pub estimates: Vec<(u64, i32)>,
}

/// The samples so far. With one thread they are a function of the seed and the solver.
pub(crate) struct Survey {
    solver: Solver,
    roots: Vec<Position>,
    /// The empties of the hardest close claim.
    hardest: u32,
    rng: Pcg64,
    pub(super) claims: Vec<Proved>,
    pub(super) families: Vec<Family>,
}

impl Survey {
    /// There must be a root.
    pub fn new(solver: Solver, roots: Vec<Position>, hardest: u32, seed: u64) -> Self {
        let rng = Pcg64::seed_from_u64(seed);
        Self { solver, roots, hardest, rng, claims: Vec::new(), families: Vec::new() }
    }

    /// Times a claim, unless the descent reaches the end of the game.
    pub fn add_claim(&mut self) {
        let limit = self.hardest.saturating_sub(self.rng.random_range(0..CLAIM_SPAN));
        let is_easy = |position: &Position, margin: i32| {
            position.empties() <= limit + margin.unsigned_abs() / DISCS_PER_EMPTY
        };
        let Some((position, pivot)) = self.descend(is_easy) else { return };
        let margin = self.estimate(&position, MARGIN_NODES).discs - pivot;
        self.solver.clear();
        let found = self.solver.solve(&position, Goal::at_least(pivot + 1), &Control::default());
        let margin =
            if found.bounds.lower().discs() > pivot { margin.max(1) } else { margin.min(-1) };
        self.claims.push(Proved { position, margin, nodes: found.nodes });
    }

    /// Estimates a position and solves its moves, unless the descent reaches the end of the game.
    pub fn add_family(&mut self) {
        let fewer = FAMILY_DISCOUNT + self.rng.random_range(0..FAMILY_SPAN);
        let empties = self.hardest.saturating_sub(fewer);
        let Some((position, _)) = self.descend(|position, _| position.empties() <= empties) else {
            return;
        };
        self.solver.clear();
        let mut estimates = vec![(0, search::shallow_eval(&position))];
        for effort in (4..empties).step_by(4).map(|bits| 1 << bits) {
            estimates.push((effort, self.estimate(&position, effort).discs));
        }
        let mut solve = |next| self.solver.solve(&next, Goal::EXACT, &Control::default());
        let children = Vec::from_iter(
            position.children().map(|(_, next)| (next, solve(next).bounds.lower().discs())),
        );
        let value = children.iter().map(|(_, value)| -value).max().expect("the game is not over");
        self.families.push(Family { position, value, children, estimates });
    }

    /// The first position on a random way down that `stops` accepts for its margin, and its pivot.
    fn descend(&mut self, stops: impl Fn(&Position, i32) -> bool) -> Option<(Position, i32)> {
        let mut position = *self.roots.choose(&mut self.rng).expect("there is a root");
        let (mut is_proving, skill) = (self.rng.random::<bool>(), self.rng.random());
        let guess = self.estimate(&position, MARGIN_NODES).discs.clamp(-62, 62) & !1;
        let mut pivot = if is_proving { guess - 1 } else { guess + 1 };
        loop {
            let Estimate { discs, best } = self.estimate(&position, STEP_NODES);
            let (best, (any, _)) = best.zip(position.children().choose(&mut self.rng))?;
            if stops(&position, discs - pivot) {
                return Some((position, pivot));
            }
            let turn = if is_proving || self.rng.random_bool(skill) { best } else { any };
            (position, pivot, is_proving) = (position.play(turn).ok()?, -pivot, !is_proving);
        }
    }

    fn estimate(&mut self, position: &Position, nodes: u64) -> Estimate {
        self.solver.estimate(position, nodes, &Control::default())
    }
}
