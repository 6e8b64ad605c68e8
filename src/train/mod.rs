//! Making the weights from a seed, by self-play and, if given, from recorded games.
//!
//! The same recipe gives the same weights with any number of threads, stopped and resumed or not.
//! Values are fitted from the end of the game backwards, since each phase is labelled by searching
//! into the one before. Then the search's error models and the ordering tier are fitted to them.
//! The cost model is a file of its own, which is fitted to the built-in values.

mod balance;
mod batch;
mod checkpoint;
mod corpus;
mod costs;
mod errors;
mod folding;
mod least_squares;
mod ordering;
mod ordering_samples;
mod proofs;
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
    eval::{COSTS_MIN, CostModel, Model, PHASE_SPAN, Weights, phase_of},
    game::Size,
    kernel::Pages,
    search::{Control, SolverError},
};

/// Everything that decides the weights.
pub(crate) struct Recipe {
    pub size: Size,
    pub seed: u64,
    /// Positions for each of the phases that matter most. The other stages take shares of it.
    pub samples: usize,
    pub corpus: Corpus,
    pub target: Target,
}

/// Which file a run makes.
pub(crate) enum Target {
    /// The pattern values, their errors and the ordering near the end.
    Values,
    /// One round of the cost model, which improves on the model of the round before, if any.
    Costs { from: Option<Pages<CostModel>> },
}

/// A part of the training that is saved when it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Values { phase: usize },
    Balance,
    Errors,
    Ordering,
    Costs { phase: usize },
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
            Self::Costs { phase } => {
                let first = COSTS_MIN + phase as u32 * PHASE_SPAN;
                write!(f, "costs at {first}-{} empties", first + PHASE_SPAN - 1)
            }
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
    let run = Run { recipe, checkpoint: Checkpoint::beside(out, recipe), control, observer };
    let most_empties = u32::from(recipe.size.squares()) - 4;
    pool.install(|| match &recipe.target {
        Target::Values => {
            let phases = (0..=phase_of(most_empties)).map(|phase| Stage::Values { phase });
            let stages = phases.chain([Stage::Balance, Stage::Errors, Stage::Ordering]);
            run.stages(stages, Weights::untrained()?, copy_of, |batch, stage, next| match stage {
                Stage::Values { phase } => values::fit(batch, phase, next),
                Stage::Balance => balance::fit(batch, next),
                Stage::Errors => errors::fit(batch, next),
                _ => ordering::fit(batch, next),
            })
        }
        Target::Costs { from } => {
            let stages =
                (0..=CostModel::phase_of(most_empties)).map(|phase| Stage::Costs { phase });
            let stages = stages.chain([Stage::Ordering]);
            let first =
                from.as_ref().map_or_else(CostModel::untrained, |model| copy_of(&model[0]))?;
            let values = |_: &CostModel| copy_of(Weights::built_in(recipe.size));
            run.stages(stages, first, values, |batch, stage, next| match stage {
                Stage::Costs { phase } => costs::fit(batch, phase, next),
                _ => costs::tier::fit(batch, next),
            })
        }
    })
}

/// A training run in progress.
struct Run<'a> {
    recipe: &'a Recipe,
    checkpoint: Checkpoint,
    control: &'a Control,
    observer: &'a dyn Observer,
}

impl Run<'_> {
    /// Has `fit` improve a model, `first` or else the checkpoint's, in each of the `stages` left.
    /// `values` gives the pattern weights that a stage works with.
    fn stages<M: Model>(
        self,
        stages: impl Iterator<Item = Stage>,
        first: Pages<M>,
        values: impl Fn(&M) -> io::Result<Pages<Weights>>,
        fit: impl Fn(&Batch, Stage, &mut M) -> Result<Fit, TrainError>,
    ) -> Result<(), TrainError> {
        let Self { recipe, checkpoint, control, observer } = self;
        let (done, mut model) = checkpoint.load()?.unwrap_or((0, first));
        // Finds out now, not after the first stage, whether the folder can be written.
        checkpoint.save(done, &model[0])?;
        for (number, stage) in stages.enumerate().skip(done) {
            let weights = &Arc::new(values(&model[0])?);
            let progress = |share| observer.progress(stage, share);
            let batch = Batch { recipe, stage: number, weights, control, progress: &progress };
            let fit = fit(&batch, stage, &mut model[0])?;
            checkpoint.save(number + 1, &model[0])?;
            observer.finished(stage, fit);
        }
        checkpoint.finish(&model[0])
    }
}

/// A copy of `model`, which is too large to pass through the stack.
fn copy_of<M: Model>(model: &M) -> io::Result<Pages<M>> {
    let mut copy = Pages::<M>::new(1)?;
    bytemuck::bytes_of_mut(&mut copy[0]).copy_from_slice(bytemuck::bytes_of(model));
    Ok(copy)
}
