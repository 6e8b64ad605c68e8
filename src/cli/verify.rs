//! `outflank verify`

use std::{
    fs::File,
    hash::{BuildHasher, RandomState},
    io::{self, Read},
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};

use super::{
    judge::Judge,
    output::{self, OutputArgs},
    peer::PeerArgs,
    progress,
    resources::{self, SolverArgs},
    signals::Interrupt,
    status::{Status, UsageError},
    verdict::Verdict,
};
use crate::{
    certificate::{
        Collection, DigestingReader, ProgressError, ProgressFile, Root, Selection, Shard, Task,
        Verifier, VerifyError,
    },
    game::Size,
    terminal::printable,
    writing::require_outside_database,
};

/// Check a certificate, with rules of its own and no database
///
/// It always checks that the roots' bounds follow from the leaves. They are proven only once every
/// leaf is solved again: a sample can miss the one that is false.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank verify proof.cert --resolve all
  outflank verify proof.cert --shard 3/8 --peer edax/bin/lEdax-x86-64-v3
  outflank verify proof.cert --shard 3/8 --progress 3.progress --json >3.json
  outflank verify proof.cert --collect *.json")]
pub(super) struct Args {
    /// The certificate, or - for standard input
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,

    /// The leaves to solve again; N draws a sample [default: none, or all with --shard, --peer or --progress]
    #[arg(long, value_name = "none|all|N", value_parser = parse_amount)]
    resolve: Option<u64>,

    /// Solve only leaves of the Ith of N shards, counted from 1 or from 0
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// Draw the sample with this seed [default: a new one each time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Note in this file how far it has come, and go on from there when run again
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    progress: Option<PathBuf>,

    /// Solve nothing, but check that these outputs of `verify --json` cover every leaf
    #[arg(long, value_name = "VERDICT", num_args = 1.., conflicts_with_all = ["resolve", "shard", "seed", "progress", "peer"], value_hint = clap::ValueHint::FilePath)]
    collect: Vec<PathBuf>,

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
    /// The leaves to solve. A sample that was begun with `earlier_seed` goes on with it.
    fn selection(&self, earlier_seed: Option<u64>) -> Selection {
        let is_implied = self.shard.is_some() || self.peer.is_given() || self.progress.is_some();
        let most = self.resolve.unwrap_or(if is_implied { u64::MAX } else { 0 });
        // It stays below 2^53, so that any reader of JSON gets it back whole.
        let new_seed = || RandomState::new().hash_one(()) >> 11;
        let seed = self.seed.or(earlier_seed).unwrap_or_else(new_seed);
        Selection { shard: self.shard.unwrap_or(Shard::WHOLE), most, seed }
    }

    fn require_solvable(&self, roots: &[Root]) -> Result<()> {
        if self.peer.is_given() && roots.iter().any(|root| root.position.size() != Size::Eight) {
            bail!(UsageError("Edax solves only 8x8 boards; leave out --peer".to_owned()));
        }
        Ok(())
    }

    fn judge(&self) -> Result<Judge> {
        let options = self.solver.options(NonZeroUsize::MIN)?;
        Ok(match self.peer.peer(&options)? {
            Some(peer) => Judge::Peer(peer),
            None => Judge::Solver(Box::new(resources::solver(&options)?)),
        })
    }
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let mut verdict = Verdict::new(args.shard.unwrap_or(Shard::WHOLE));
    if let Err(error) = verify(args, &interrupt, &mut verdict) {
        match (error.downcast_ref(), error.downcast_ref()) {
            (_, Some(ProgressError::Io(..))) => return Err(error),
            _ if interrupt.control().is_cancelled() => return Ok(Status::Interrupted),
            (Some(VerifyError::Invalid { .. }), _) => verdict.fault = Some(error.to_string()),
            (Some(VerifyError::Newer(_)), _) | (_, Some(_)) => bail!(UsageError(error.to_string())),
            _ => return Err(error),
        }
    }
    // A reader that has left must not turn a rejection into status 0.
    let (printed, name) = (verdict.print(args.output), args.file.display());
    match (&verdict.fault, verdict.assumed()) {
        (Some(fault), _) => bail!("{name} does not verify: {fault}"),
        (None, assumed @ 1..) if !args.collect.is_empty() => {
            bail!("these verdicts leave {} leaves of {name} unchecked", output::count(assumed))
        }
        _ => printed.map(|()| Status::Done),
    }
}

/// Fills in `verdict` as far as it gets.
fn verify(args: &Args, interrupt: &Interrupt, verdict: &mut Verdict) -> Result<()> {
    args.progress.as_deref().map(require_outside_database).transpose()?;
    let mut saved = args.progress.as_deref().map(ProgressFile::open).transpose()?;
    let selection = args.selection(saved.as_ref().and_then(ProgressFile::seed));
    let mut file = DigestingReader::new(open(&args.file)?);
    let mut verifier = Verifier::open(&mut file)?;
    args.require_solvable(verifier.roots())?;
    let judge = (selection.most > 0).then(|| args.judge()).transpose()?;
    let spinner = progress::spinner(|_| String::new()).with_message("checking the structure");
    let checked = verifier.check(selection);
    (verdict.counts, verdict.roots) = (verifier.counts(), verifier.into_roots());
    let (leaves, digest) = (checked?, file.finish());
    drop(spinner);
    args.require_solvable(&verdict.roots)?;
    verdict.digest = Some(digest.clone());
    if !args.collect.is_empty() {
        return collect(&args.collect, Collection::new(&digest, verdict.counts.leaves), verdict);
    }
    let Some(judge) = judge else { return Ok(()) };

    verdict.solver = Some(judge.name().to_owned());
    verdict.seed = (selection.most < u64::MAX).then_some(selection.seed);
    if let Some(saved) = &mut saved {
        verdict.tally = saved.begin(Task::new(&digest, selection, judge.name(), judge.batch()))?;
    }
    interrupt.defer(|| {
        let outcome =
            judge.resolve(leaves, &mut verdict.tally, saved.as_mut(), interrupt.control());
        let kept = saved.map_or(Ok(()), |mut saved| saved.save(verdict.tally));
        // A false leaf matters more than lost progress, and that more than a stop.
        match outcome {
            Err(error) if error.is::<VerifyError>() => Err(error),
            _ => kept.map_err(Into::into).and(outcome),
        }
    })
}

fn collect(files: &[PathBuf], mut collection: Collection, verdict: &mut Verdict) -> Result<()> {
    for path in files {
        let name = path.display();
        let remarks = collection.read(open(path)?).map_err(|cause| {
            let cause = printable(&cause.to_string());
            UsageError(format!("{name} is not the output of `verify --json`: {cause:.200}"))
        })?;
        remarks.iter().for_each(|remark| progress::note(format_args!("warning: {name}: {remark}")));
    }
    (verdict.tally, verdict.solver) = (collection.tally(), collection.solver());
    (verdict.missing, verdict.fault) = (Some(collection.missing()), collection.fault);
    Ok(())
}

fn open(path: &Path) -> Result<Box<dyn Read>> {
    let unusable = |cause: &str| UsageError(format!("{}: {cause}", path.display()));
    match File::open(path) {
        _ if path.as_os_str() == "-" => Ok(Box::new(io::stdin())),
        _ if path.is_dir() => bail!(unusable(
            "it is a folder; `outflank certificate` makes a file to verify, and `verify --json` \
             one to collect"
        )),
        Ok(file) => Ok(Box::new(file)),
        Err(error) => bail!(unusable(&error.to_string())),
    }
}
