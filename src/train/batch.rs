//! Making samples on many threads, with results that do not depend on how many.

use std::{
    num::NonZeroUsize,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use rand::SeedableRng;
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::{Recipe, TrainError};
use crate::{
    eval::{Eval, Weights},
    game::{Board, Color, Goal, Position},
    kernel::Pages,
    search::{Control, ShallowEval, Solver, SolverOptions},
};

/// What a stage works from.
pub(super) struct Batch<'a> {
    pub recipe: &'a Recipe,
    pub stage: usize,
    /// As the stages before left them.
    pub weights: &'a Arc<Pages<Weights>>,
    pub control: &'a Control,
    pub progress: &'a (dyn Fn(f64) + Sync),
}

impl Batch<'_> {
    pub fn shallow_eval(&self) -> ShallowEval<'_> {
        ShallowEval::new(&self.weights[0], self.recipe.size)
    }

    pub fn position(&self, board: Board) -> Position {
        Position::from_board(board, self.recipe.size, Color::Black)
            .expect("play stays on the board")
    }

    /// A one-thread solver with the weights so far.
    pub fn solver(&self, hash_bytes: u64) -> Result<Solver, TrainError> {
        Ok(Self::built_in_solver(hash_bytes)?.with_weights(Arc::clone(self.weights)))
    }

    /// A one-thread solver with the built-in weights.
    pub fn built_in_solver(hash_bytes: u64) -> Result<Solver, TrainError> {
        let threads = NonZeroUsize::MIN;
        Ok(Solver::new(&SolverOptions { threads, hash_bytes, ..Default::default() })?)
    }

    /// The value of `board`, as `solver` proves it.
    pub fn exact(&self, solver: &mut Solver, board: Board) -> Eval {
        let solution = solver.solve(&self.position(board), Goal::EXACT, &Control::default());
        Eval::from_discs(solution.bounds.lower().discs())
    }

    /// The random numbers for one `piece` of one `purpose` of this stage.
    pub fn rng(&self, purpose: &str, piece: usize) -> Pcg64 {
        let name = format!("{} {} {purpose} {piece}", self.recipe.seed, self.stage);
        Pcg64::seed_from_u64(xxhash_rust::xxh3::xxh3_64(name.as_bytes()))
    }

    /// Calls `make` on shares of `count`, of at most `piece` each, and joins the results in order.
    pub fn make<T: Send>(
        &self,
        purpose: &str,
        count: usize,
        piece: usize,
        make: impl Fn(&mut Pcg64, usize) -> Result<Vec<T>, TrainError> + Sync,
    ) -> Result<Vec<T>, TrainError> {
        let (pieces, done) = (count.div_ceil(piece), AtomicUsize::new(0));
        let made = (0..pieces).into_par_iter().with_max_len(1).map(|number| {
            self.check_stop()?;
            let items = make(&mut self.rng(purpose, number), piece.min(count - number * piece))?;
            (self.progress)((done.fetch_add(1, Relaxed) + 1) as f64 / pieces as f64);
            Ok(items)
        });
        Ok(made.collect::<Result<Vec<_>, TrainError>>()?.into_iter().flatten().collect())
    }

    pub fn check_stop(&self) -> Result<(), TrainError> {
        if self.control.is_cancelled() { Err(TrainError::Stopped) } else { Ok(()) }
    }
}
