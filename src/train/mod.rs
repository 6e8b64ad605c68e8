//! Making the weights from a seed, by self-play and, if given, from recorded games.
//!
//! The same recipe gives the same weights with any number of threads, stopped and resumed or not.
//! Values are fitted from the end of the game backwards, since each phase is labelled by searching
//! into the one before. Then the search's error models and the ordering tier are fitted to them.

mod balance;
mod batch;
mod checkpoint;
mod corpus;
mod errors;
mod folding;
mod least_squares;
mod ordering;
mod ordering_samples;
#[cfg(test)]
mod tests;
mod values;
mod walk;

use std::{
    fmt, io,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
};

use batch::Batch;
use checkpoint::Checkpoint;
pub(crate) use corpus::Corpus;
pub(crate) use least_squares::least_squares;

use crate::{
    eval::{PHASE_SPAN, Weights, phase_of},
    game::Size,
    search::{Control, SolverError},
};

/// Everything that decides the weights.
pub(crate) struct Recipe {
    pub size: Size,
    pub seed: u64,
    /// Positions for each of the phases that matter most. The other stages take shares of it.
    pub samples: usize,
    pub corpus: Corpus,
}

/// A part of the training that is saved when it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Values { phase: usize },
    Balance,
    Errors,
    Ordering,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Values { phase } => {
                let last = (phase as u32 + 1) * PHASE_SPAN;
                write!(f, "values at {}-{last} empties", last + 1 - PHASE_SPAN)
            }
            Self::Balance => write!(f, "bias of the side to move"),
            Self::Errors => write!(f, "errors of shallow searches"),
            Self::Ordering => write!(f, "ordering near the end"),
        }
    }
}

/// How well a stage did on games that it was not fitted to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fit {
    pub samples: usize,
    /// What `before` and `after` measure. Lower is better.
    pub measure: &'static str,
    pub before: f64,
    pub after: f64,
}

/// What a training run tells its caller.
pub(crate) trait Observer: Sync {
    /// `share` of `stage`'s current batch of positions has been labelled.
    fn progress(&self, stage: Stage, share: f64);
    /// `stage` is done and saved.
    fn finished(&self, stage: Stage, fit: Fit);
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum TrainError {
    #[error("stopped; run the same command again to resume")]
    Stopped,
    #[error(
        "{0} is from a run with other games or options; repeat those, or delete it to start afresh"
    )]
    OtherRecipe(PathBuf),
    #[error("cannot use {0}")]
    File(PathBuf, #[source] io::Error),
    #[error("cannot allocate the weights")]
    Memory(#[from] io::Error),
    #[error(transparent)]
    Solver(#[from] SolverError),
    #[error("cannot start the threads")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

/// Trains by `recipe` and writes the weights to `out`, resuming from the checkpoint beside it.
pub(crate) fn train(
    recipe: &Recipe,
    out: &Path,
    threads: NonZeroUsize,
    control: &Control,
    observer: &dyn Observer,
) -> Result<(), TrainError> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build()?;
    let checkpoint = Checkpoint::beside(out, recipe);
    let (done, mut weights) = match checkpoint.load()? {
        Some(saved) => saved,
        None => (0, Weights::untrained()?),
    };
    // Finds out now, not after the first stage, whether the folder can be written.
    checkpoint.save(done, &weights[0])?;

    let phases = 0..=phase_of(u32::from(recipe.size.squares()) - 4);
    let stages = phases.map(|phase| Stage::Values { phase }).chain([
        Stage::Balance,
        Stage::Errors,
        Stage::Ordering,
    ]);
    for (number, stage) in stages.enumerate().skip(done) {
        let so_far = Arc::new(weights);
        weights = Weights::untrained()?;
        bytemuck::bytes_of_mut(&mut weights[0]).copy_from_slice(bytemuck::bytes_of(&so_far[0]));
        let progress = |share| observer.progress(stage, share);
        let batch = Batch { recipe, stage: number, weights: &so_far, control, progress: &progress };
        let next = &mut weights[0];
        let fit = pool.install(|| match stage {
            Stage::Values { phase } => values::fit(&batch, phase, next),
            Stage::Balance => balance::fit(&batch, next),
            Stage::Errors => errors::fit(&batch, next),
            Stage::Ordering => ordering::fit(&batch, next),
        })?;
        checkpoint.save(number + 1, &weights[0])?;
        observer.finished(stage, fit);
    }
    checkpoint.finish(&weights[0])
}
