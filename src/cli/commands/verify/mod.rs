//! `outflank verify`

mod judge;
mod leaf_list;

use std::{
    fs::File,
    hash::{BuildHasher, RandomState},
    io::{self, Read},
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow, bail};

use self::{
    judge::Judge,
    leaf_list::{LeafList, seconds_to_solve},
};
use crate::{
    certificate::{
        Collection, DigestingReader, Leaf, Leaves, ProgressError, ProgressFile, Root, Selection,
        Shard, Task, Verifier, VerifyError,
    },
    cli::{
        flags::{
            peer::PeerArgs,
            resources::{self, SolverArgs},
        },
        process::{
            progress,
            signals::Interrupt,
            status::{Status, UsageError},
        },
        render::{
            output::{self, OutputArgs},
            rough,
            verdict::Verdict,
        },
    },
    game::Size,
    system::{
        terminal::printable,
        writing::{replace_file, require_outside_database},
    },
};

/// Check a certificate, with rules of its own and no database
///
/// It checks that the roots' bounds follow from the leaves, and solves every leaf again. The status
/// is 0 only if all of them, or all of a shard, have held. A check that leaves some out and finds
/// nothing wrong has status 3.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank verify proof.cert
  outflank verify proof.cert --leaves leaves.csv
  outflank verify proof.cert --shard 3/8 --peer edax/bin/lEdax-x86-64-v3
  outflank verify proof.cert --shard 3/8 --progress 3.progress --json >3.json
  outflank verify proof.cert --collect *.json")]
pub struct Args {
    /// The certificate, or - for standard input
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,

    /// The leaves to solve again; N draws a sample [default: all, or none with --leaves]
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

    /// Write the leaves, or those of --shard, to this file as a CSV of claims for any solver
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    leaves: Option<PathBuf>,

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
        let is_asked = self.peer.is_given() || self.progress.is_some();
        let solves = self.collect.is_empty() && (self.leaves.is_none() || is_asked);
        let most = self.resolve.unwrap_or(if solves { u64::MAX } else { 0 });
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

    /// Who solves the leaves, and with how many threads.
    fn judge(&self) -> Result<(Judge, usize)> {
        let options = self.solver.options(NonZeroUsize::MIN)?;
        let threads = options.threads.get();
        Ok(match self.peer.peer(&options)? {
            Some(peer) => (Judge::Peer(peer, options), threads),
            None => (Judge::Solver(Box::new(resources::solver(&options)?)), threads),
        })
    }

    /// Checks the structure. The file of `--leaves` is replaced only if that is right.
    fn check(
        &self,
        verifier: &mut Verifier,
        selection: Selection,
        mut visit: impl FnMut(&Leaf),
    ) -> Result<Leaves> {
        let Some(path) = &self.leaves else {
            return Ok(verifier.check(selection, |leaf| visit(&leaf))?);
        };
        let written: Result<_> = replace_file(path, |file| {
            let mut list = LeafList::new(file);
            let leaves = verifier.check(selection, |leaf| {
                visit(&leaf);
                list.push(&leaf);
            })?;
            Ok(list.finish().map(|()| leaves)?)
        });
        written.map_err(|error| match error.is::<io::Error>() {
            true => anyhow!("cannot write {}: {error}", path.display()),
            false => error,
        })
    }
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let mut verdict = Verdict::new(args.shard.unwrap_or(Shard::WHOLE));
    if let Err(error) = verify(args, &interrupt, &mut verdict) {
        match (error.downcast_ref(), error.downcast_ref()) {
            (_, Some(ProgressError::Io(..))) => return Err(error),
            (Some(VerifyError::Invalid { leaf: Some(_), .. }), _) => {
                verdict.fault = Some(error.to_string())
            }
            _ if interrupt.control().is_cancelled() => return Ok(Status::Interrupted),
            (Some(VerifyError::Invalid { .. }), _) => verdict.fault = Some(error.to_string()),
            (Some(VerifyError::Newer(_)), _) | (_, Some(_)) => bail!(UsageError(error.to_string())),
            _ => return Err(error),
        }
    }
    // A reader that has left must not turn a rejection or a partial check into status 0.
    let (printed, name) = (verdict.print(args.output), args.file.display());
    match (&verdict.fault, verdict.unchecked()) {
        (Some(fault), _) => bail!("{name} does not verify: {fault}"),
        (None, 0) => printed.map(|()| Status::Done),
        (None, unchecked) => {
            let unchecked = output::count(unchecked);
            progress::note(format_args!("{name} is not proven; leaves unchecked: {unchecked}"));
            Ok(printed
                .map_or_else(|error| Status::of_error(&error), |()| Status::Done)
                .max(Status::Unsettled))
        }
    }
}

/// Fills in `verdict` as far as it gets.
fn verify(args: &Args, interrupt: &Interrupt, verdict: &mut Verdict) -> Result<()> {
    args.progress.iter().chain(&args.leaves).try_for_each(|it| require_outside_database(it))?;
    let place = |path: &Path| path.canonicalize().ok();
    if args.leaves.as_deref().and_then(place).is_some_and(|it| Some(it) == place(&args.file)) {
        bail!(UsageError("--leaves names the certificate itself; name another file".to_owned()));
    }
    let mut saved = args.progress.as_deref().map(ProgressFile::open).transpose()?;
    let selection = args.selection(saved.as_ref().and_then(ProgressFile::seed));
    let mut file = DigestingReader::new(open(&args.file)?);
    let mut verifier = Verifier::open(&mut file)?;
    args.require_solvable(verifier.roots())?;
    let judge = (selection.most > 0).then(|| args.judge()).transpose()?;
    let spinner = progress::spinner(|_| String::new()).with_message("checking the structure");
    let mut seconds = 0.0;
    let checked = args.check(&mut verifier, selection, |leaf| {
        seconds += judge.as_ref().map_or(0.0, |&(_, threads)| seconds_to_solve(leaf, threads));
    });
    (verdict.counts, verdict.roots) = (verifier.counts(), verifier.into_roots());
    let (leaves, digest) = (checked?, file.finish());
    drop(spinner);
    args.require_solvable(&verdict.roots)?;
    verdict.digest = Some(digest.clone());
    if !args.collect.is_empty() {
        return collect(&args.collect, Collection::new(&digest, verdict.counts.leaves), verdict);
    }
    let Some((judge, _)) = judge else { return Ok(()) };

    verdict.solver = Some(judge.name().to_owned());
    verdict.seed = (selection.most < u64::MAX).then_some(selection.seed);
    if let Some(saved) = &mut saved {
        verdict.tally = saved.begin(Task::new(&digest, selection, judge.name(), judge.batch()))?;
    }
    let left = leaves.count().saturating_sub(verdict.tally.resolved);
    if left > 0 {
        let share = left as f64 / selection.shard.share_of(verdict.counts.leaves) as f64;
        let (left, time) = (output::count(left), rough::time((share * seconds).max(0.1)));
        let by = if args.peer.is_given() { " at Outflank's own speed" } else { "" };
        progress::note(format_args!("leaves to solve: {left}, which will take roughly {time}{by}"));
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
