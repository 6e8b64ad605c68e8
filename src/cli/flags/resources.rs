//! `--threads`, `--hash` and `--kernel`: what a solver may use.

use std::num::NonZeroUsize;

use anyhow::Result;
use bytesize::ByteSize;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::{
    cli::process::{memory, status::UsageError},
    kernel::KernelChoice,
    search::{Solver, SolverError, SolverOptions},
};

const MOST_THREADS: usize = 1024;

/// The resources of one solver or worker.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct SolverArgs {
    /// Threads that cooperate on each position [default: all cores]
    #[arg(long, value_name = "N", env = "OUTFLANK_THREADS", value_parser = parse_threads)]
    pub threads: Option<NonZeroUsize>,

    /// Memory for the table that the threads share [default: 512MiB, less on a small machine]
    #[arg(long, value_name = "SIZE", env = "OUTFLANK_HASH", value_parser = parse_bytes)]
    pub hash: Option<u64>,

    /// The instructions to use; every kernel gives the same answers
    #[arg(long, env = "OUTFLANK_KERNEL", default_value_t, ignore_case = true, value_parser = kernels())]
    pub kernel: KernelChoice,
}

impl SolverArgs {
    /// The options of each of `solvers` solvers that run on this machine at once. By default they
    /// share its cores, and their tables take at most a quarter of its memory.
    pub fn options(&self, solvers: NonZeroUsize) -> Result<SolverOptions> {
        let mut options = SolverOptions::default();
        let cores = NonZeroUsize::new(options.threads.get() / solvers).unwrap_or(NonZeroUsize::MIN);
        let memory = memory::limit().map_or(u64::MAX, |bytes| bytes / solvers.get() as u64);
        options.threads = self.threads.unwrap_or(cores);
        options.hash_bytes = self.hash.unwrap_or(options.hash_bytes.min(memory / 4));
        options.kernel = self.kernel;
        if options.hash_bytes > memory {
            let (asked, memory) = (ByteSize(options.hash_bytes), ByteSize(memory));
            let problem = format!("--hash {asked} is more than the {memory} of memory at hand");
            return Err(UsageError(problem).into());
        }
        Ok(options)
    }
}

/// A solver with `options`.
pub fn solver(options: &SolverOptions) -> Result<Solver> {
    Solver::new(options).map_err(solver_error)
}

/// Asking for a kernel that this CPU lacks is bad usage.
pub fn solver_error(error: SolverError) -> anyhow::Error {
    match matches!(error, SolverError::UnsupportedKernel(_)) {
        true => UsageError(error.to_string()).into(),
        false => error.into(),
    }
}

fn kernels() -> impl TypedValueParser<Value = KernelChoice> {
    PossibleValuesParser::new(KernelChoice::ALL.map(KernelChoice::name))
        .try_map(|name| name.parse::<KernelChoice>())
}

pub fn parse_threads(text: &str) -> Result<NonZeroUsize, String> {
    let threads = text.parse().ok().filter(|threads: &NonZeroUsize| threads.get() <= MOST_THREADS);
    threads.ok_or_else(|| format!("give a number from 1 to {MOST_THREADS}"))
}

/// Reads a size such as `512MiB`. A small bare number is more likely Edax's bits than bytes.
fn parse_bytes(text: &str) -> Result<u64, &'static str> {
    match text.parse::<ByteSize>() {
        Ok(ByteSize(bytes)) if bytes >= 1000 => Ok(bytes),
        _ => Err("give a size of at least 1KiB with its unit, such as 512MiB or 4GiB"),
    }
}
