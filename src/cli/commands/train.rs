//! `outflank train`

use std::{ffi::OsString, fs, num::NonZeroUsize, path::PathBuf};

use anyhow::{Context, Result};
use indicatif::ProgressBar;

use crate::{
    cli::{
        flags::{input::ReadArgs, resources::parse_threads},
        process::{
            progress,
            signals::Interrupt,
            status::{Status, UsageError},
        },
        render::output::{self, OutputArgs},
    },
    eval::{CostModel, Model},
    formats::{self, BadEntry, Source},
    game::Size,
    search::SolverOptions,
    train::{Corpus, Fit, Observer, Recipe, Stage, Target, TrainError, train},
};

/// Make the weights that order the search, from a seed
///
/// The same options give the same file. A stopped run resumes from FILE.partial. Weights change
/// only the speed of the solver; it uses those that were in `weights/` when it was built.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  outflank train --size 6 --samples 100000 --out 6x6.bin")]
#[command(mut_arg("empties", |arg| arg.help("With --skip-short, take only the games that reach N empty squares")))]
pub struct Args {
    /// Files of games to start from, such as WTHOR's; without any, self-play alone
    #[arg(value_name = "GAMES", value_hint = clap::ValueHint::FilePath)]
    games: Vec<OsString>,

    /// Where to write the weights
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// What to learn: the values of positions, or in one round what they cost to prove
    #[arg(long, value_enum, default_value_t = ModelName::Values)]
    model: ModelName,

    /// The cost model of the round before, to improve on
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,

    /// Leave out the games that reach a position of this file, such as a benchmark; repeatable
    #[arg(long, value_name = "FILE")]
    exclude: Vec<OsString>,

    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    /// Positions for each of the main phases; time and memory grow with it
    #[arg(long, value_name = "N", default_value_t = 4_000_000, value_parser = clap::value_parser!(u32).range(1000..))]
    samples: u32,

    /// Threads that label positions [default: all cores]
    #[arg(long, value_name = "N", env = "OUTFLANK_THREADS", value_parser = parse_threads)]
    threads: Option<NonZeroUsize>,

    #[command(flatten)]
    read: ReadArgs,

    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ModelName {
    Values,
    Costs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let size = args.read.options().size;
    if size == Size::Four {
        return Err(UsageError("4x4 is solved without weights".to_owned()).into());
    }
    crate::system::writing::require_outside_database(&args.out)?;
    let (target, samples) = (target(args)?, args.samples as usize);
    let recipe = Recipe { size, seed: args.seed, samples, corpus: corpus(args)?, target };
    let threads = args.threads.unwrap_or(SolverOptions::default().threads);
    let printer = Printer { spinner: progress::spinner(|_| String::new()), json: args.output.json };
    match interrupt.defer(|| train(&recipe, &args.out, threads, interrupt.control(), &printer)) {
        Ok(()) => Ok(Status::Done),
        Err(error @ TrainError::Stopped) => {
            progress::note(error);
            Ok(Status::Interrupted)
        }
        Err(error @ TrainError::OtherRecipe(_)) => Err(UsageError(error.to_string()).into()),
        Err(error) => Err(error.into()),
    }
}

fn target(args: &Args) -> Result<Target> {
    let read = |path: &PathBuf| {
        let file = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let model = CostModel::read(&file, args.read.options().size);
        anyhow::Ok(model.map_err(|error| UsageError(format!("{}: {error}", path.display())))?)
    };
    match (args.model, &args.from) {
        (ModelName::Costs, from) => {
            Ok(Target::Costs { from: from.as_ref().map(read).transpose()? })
        }
        (ModelName::Values, None) => Ok(Target::Values),
        (ModelName::Values, Some(_)) => {
            Err(UsageError("--from needs --model costs".to_owned()).into())
        }
    }
}

/// Reads the games. A bad entry ends the command, since it would change the weights unseen.
fn corpus(args: &Args) -> Result<Corpus> {
    let size = args.read.options().size;
    let fatal = |bad: BadEntry| -> anyhow::Error {
        if bad.is_io() { bad.into() } else { UsageError(bad.to_string()).into() }
    };
    let excluded =
        formats::entries(Source::from_arguments(&args.exclude, size), args.read.options());
    let excluded: Result<Vec<_>> =
        excluded.map(|entry| Ok(entry.map_err(fatal)?.position)).collect();
    let mut corpus = Corpus::excluding(excluded?);
    let (mut taken, mut left_out) = (0, 0);
    for game in args.read.reader(&args.games, false).games() {
        let game = game.map_err(fatal)?;
        if game.last().size() != size {
            return Err(UsageError(format!(
                "a game is on {}, but --size is {size}",
                game.last().size()
            ))
            .into());
        }
        *(if corpus.add(game.positions()) { &mut taken } else { &mut left_out }) += 1;
    }
    tracing::info!("training on self-play and {taken} recorded games; {left_out} were excluded");
    Ok(corpus)
}

struct Printer {
    spinner: ProgressBar,
    json: bool,
}

impl Observer for Printer {
    fn progress(&self, stage: Stage, share: f64) {
        self.spinner.set_message(format!("{stage}: {:.0}%", 100.0 * share));
    }

    fn finished(&self, stage: Stage, Fit { samples, measure, before, after }: Fit) {
        // The weights are the result, so a report that cannot be printed does not stop the run.
        let _ = if self.json {
            let stage = stage.to_string();
            output::json(&serde_json::json!({
                "stage": stage, "samples": samples, "measure": measure, "before": before, "after": after,
            }))
        } else {
            let samples = output::count(samples as u64);
            output::line(format_args!(
                "{stage}: {samples} samples; {measure}: {before:.2} before, {after:.2} after"
            ))
        };
    }
}
