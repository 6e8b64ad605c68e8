//! `outflank verify`

use std::{
    fs::File,
    hash::{BuildHasher, RandomState},
    io::{self, Read},
    num::NonZeroUsize,
    path::PathBuf,
    time::Instant,
};

use anyhow::{Result, bail};

use super::{
    output::OutputArgs,
    peer::PeerArgs,
    progress,
    resources::{self, SolverArgs},
    signals::Interrupt,
    status::{Status, UsageError},
    verdict::Verdict,
};
use crate::{
    bench::{Cost, Peer},
    certificate::{Selection, Shard, Verifier, VerifyError},
    game::{Bounds, Goal, Position, Size},
    search::{Control, Solver},
};

/// The leaves for one run of the peer, which takes a while to start.
const PEER_BATCH: usize = 256;

/// Check a certificate, with rules of its own and no database
///
/// It always checks that the root's bounds follow from the leaves. They are proven only once every
/// leaf is solved again: a sample can miss the one that is false.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank verify proof.cert --resolve all
  outflank verify proof.cert --shard 3/8 --peer edax/bin/lEdax-x86-64-v3")]
pub(super) struct Args {
    /// The certificate, or - for standard input
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,

    /// The leaves to solve again; N draws a sample [default: none, or all with --shard or --peer]
    #[arg(long, value_name = "none|all|N", value_parser = parse_amount)]
    resolve: Option<u64>,

    /// Solve only leaves of the Ith of N shards, counted from 1 or from 0
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// Draw the sample with this seed [default: a new one each time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    #[command(flatten)]
    peer: PeerArgs,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    solver: SolverArgs,
}

fn parse_amount(text: &str) -> Result<u64, &'static str> {
    match text {
        "none" => Ok(0),
        "all" => Ok(u64::MAX),
        _ => text.parse().map_err(|_| "give none, all or a number of leaves"),
    }
}

impl Args {
    fn open(&self) -> Result<Box<dyn Read>> {
        let unusable = |cause: &str| UsageError(format!("{}: {cause}", self.file.display()));
        match File::open(&self.file) {
            _ if self.file.as_os_str() == "-" => Ok(Box::new(io::stdin())),
            _ if self.file.is_dir() => {
                bail!(unusable("it is a folder; `outflank certificate` makes the file to verify"))
            }
            Ok(file) => Ok(Box::new(file)),
            Err(error) => bail!(unusable(&error.to_string())),
        }
    }

    fn selection(&self) -> Selection {
        let default = if self.shard.is_some() || self.peer.is_given() { u64::MAX } else { 0 };
        // It stays below 2^53, so that any reader of JSON gets it back whole.
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 11);
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        Selection { shard, most: self.resolve.unwrap_or(default), seed }
    }

    fn judge(&self) -> Result<Judge> {
        let options = self.solver.options(NonZeroUsize::MIN)?;
        Ok(match self.peer.peer(&options)? {
            Some(peer) => Judge::Peer(peer),
            None => Judge::Solver(Box::new(resources::solver(&options)?)),
        })
    }
}

/// Who solves the leaves.
enum Judge {
    Solver(Box<Solver>),
    Peer(Peer),
}

impl Judge {
    fn solve(
        &mut self,
        positions: &[Position],
        goal: Goal,
        control: &Control,
    ) -> Result<Vec<(Bounds, Cost)>> {
        let answers = match self {
            Self::Peer(peer) => {
                let timings = peer.solve(positions, goal, control)?.unwrap_or_default();
                timings.iter().map(|timing| (timing.bounds, timing.cost)).collect()
            }
            Self::Solver(solver) => Vec::from_iter(positions.iter().map(|position| {
                let started = Instant::now();
                let found = solver.solve(position, goal, control);
                (
                    found.bounds,
                    Cost { nodes: found.nodes, seconds: started.elapsed().as_secs_f64() },
                )
            })),
        };
        anyhow::ensure!(!control.is_cancelled(), "stopped");
        Ok(answers)
    }
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let mut verdict = Verdict::default();
    if let Err(error) = verify(args, &interrupt, &mut verdict) {
        match error.downcast_ref() {
            _ if interrupt.control().is_cancelled() => return Ok(Status::Interrupted),
            Some(VerifyError::Invalid { .. }) => verdict.fault = Some(error.to_string()),
            Some(VerifyError::Newer(_)) => bail!(UsageError(error.to_string())),
            _ => return Err(error),
        }
    }
    let printed = verdict.print(args.output);
    // A reader that has left must not turn a rejection into status 0.
    let Some(fault) = verdict.fault else { return printed.map(|()| Status::Done) };
    bail!("{} does not verify: {fault}", args.file.display())
}

/// Fills in `verdict` as far as it gets.
fn verify(args: &Args, interrupt: &Interrupt, verdict: &mut Verdict) -> Result<()> {
    let selection = args.selection();
    let mut verifier = Verifier::open(args.open()?)?;
    if args.peer.is_given() && verifier.root().position.size() != Size::Eight {
        bail!(UsageError("Edax solves only 8x8 boards; leave out --peer".to_owned()));
    }
    let judge = (selection.most > 0).then(|| args.judge()).transpose()?;
    let spinner = progress::spinner(|_| String::new()).with_message("checking the structure");
    let checked = verifier.check(selection);
    (verdict.root, verdict.counts) = (Some(verifier.root().clone()), verifier.counts());
    drop(verifier);
    let leaves = checked?;
    let Some(mut judge) = judge else { return Ok(()) };

    let (batch, name) = if args.peer.is_given() { (PEER_BATCH, "peer") } else { (1, "outflank") };
    let (total, mut asked) = (leaves.count(), 0);
    verdict.solver = Some(name);
    verdict.seed = (selection.most < u64::MAX).then_some(selection.seed);
    leaves.resolve(batch, &mut verdict.resolved, |positions, goal| {
        spinner.set_message(format!("{asked} of {total} leaves solved again"));
        asked += positions.len();
        let answers = interrupt.defer(|| judge.solve(positions, goal, interrupt.control()))?;
        for (_, cost) in &answers {
            verdict.cost += *cost;
            verdict.slowest = verdict.slowest.max(cost.seconds);
        }
        Ok(answers.into_iter().map(|(bounds, _)| bounds).collect())
    })
}
