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
/// A worker keeps its table from unit to unit, and each of its threads fills it.
#[cfg(feature = "worker")]
const HASH_PER_THREAD: u64 = 256 << 20;
/// The most threads that `prove` gives one worker. More find too little to share in a unit.
#[cfg(feature = "cluster")]
const THREADS_PER_WORKER: usize = 8;

/// The most of the memory that a table may have. A full lookahead graph takes a quarter as much
/// again, which leaves a sixteenth for everything else.
const LARGEST_SHARE: f64 = 0.75;
/// The same for a pilot, which has two graphs.
#[cfg(feature = "cluster")]
const LARGEST_PILOT_SHARE: f64 = 0.625;

/// The cores and the bytes of memory that this process may use.
#[derive(Clone, Copy)]
pub struct Machine {
    cores: usize,
    memory: Option<u64>,
}

impl Machine {
    pub fn this() -> Self {
        let cores = SolverOptions::default().threads.get();
        Self { cores, memory: memory::limit() }
    }
}

/// The resources of one solver or worker.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct SolverArgs {
    /// Threads that cooperate on each position [default: all cores]
    #[arg(long, value_name = "N", env = "OUTFLANK_THREADS", value_parser = parse_threads)]
    pub threads: Option<NonZeroUsize>,

    /// Memory for the table that the threads share; lookahead takes up to a quarter more [default: 512MiB, or 256MiB for each thread of a larger worker; less on a small machine]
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
        self.options_on(Machine::this(), solvers, 0, LARGEST_SHARE)
    }

    /// As [`options`](Self::options), for the sampler and the prover of a pilot together.
    #[cfg(feature = "cluster")]
    pub fn pilot_options(&self) -> Result<SolverOptions> {
        self.options_on(Machine::this(), NonZeroUsize::MIN, 0, LARGEST_PILOT_SHARE)
    }

    /// As [`options`](Self::options), for workers, whose tables grow with their threads.
    #[cfg(feature = "worker")]
    pub fn worker_options(&self, workers: NonZeroUsize) -> Result<SolverOptions> {
        self.options_on(Machine::this(), workers, HASH_PER_THREAD, LARGEST_SHARE)
    }

    /// The workers that fill `machine`. Unless their threads are given there are two at least, so
    /// that one searches while the other waits for the disk.
    #[cfg(feature = "cluster")]
    pub fn workers_on(&self, Machine { cores, .. }: Machine) -> usize {
        if let Some(threads) = self.threads {
            return (cores / threads).max(1);
        }
        let fewest = cores.div_ceil(THREADS_PER_WORKER).max(2).min(cores);
        (fewest..=cores.min(2 * fewest)).min_by_key(|workers| cores % workers).unwrap_or(fewest)
    }

    fn options_on(
        &self,
        Machine { cores, memory }: Machine,
        solvers: NonZeroUsize,
        hash_per_thread: u64,
        largest_share: f64,
    ) -> Result<SolverOptions> {
        let mut options = SolverOptions::default();
        let cores = NonZeroUsize::new(cores / solvers).unwrap_or(NonZeroUsize::MIN);
        // Where the system does not say how much memory there is, a large table may not fit.
        let hash_per_thread = memory.map_or(0, |_| hash_per_thread);
        let memory = memory.map_or(u64::MAX, |bytes| bytes / solvers.get() as u64);
        options.threads = self.threads.unwrap_or(cores);
        let usual = options.hash_bytes.max(hash_per_thread * options.threads.get() as u64);
        options.hash_bytes = self.hash.unwrap_or(usual.min(memory / 4));
        options.kernel = self.kernel;
        let largest = ByteSize((memory as f64 * largest_share) as u64);
        let (asked, memory) = (ByteSize(options.hash_bytes), ByteSize(memory));
        if asked > memory {
            let problem = format!("--hash {asked} is more than the {memory} of memory at hand");
            return Err(UsageError(problem).into());
        }
        if asked > largest {
            tracing::warn!(
                "--hash {asked} leaves no room for lookahead in {memory} of memory, so the table gets {largest}"
            );
            options.hash_bytes = largest.0;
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

/// A pool of so many `threads`, or of one for each core.
#[cfg(feature = "cluster")]
pub fn thread_pool(threads: Option<NonZeroUsize>) -> Result<rayon::ThreadPool> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, NonZeroUsize::get)).build()?)
}

#[cfg(feature = "cluster")]
#[test]
fn local_workers_fill_the_machine() {
    let args = SolverArgs { threads: None, hash: None, kernel: KernelChoice::default() };
    let shape = |(cores, gibibytes): (usize, u64)| {
        let machine = Machine { cores, memory: Some(gibibytes << 30) };
        let workers = args.workers_on(machine).try_into().unwrap();
        let options = args.options_on(machine, workers, HASH_PER_THREAD, LARGEST_SHARE).unwrap();
        (workers.get(), options.threads.get(), options.hash_bytes >> 20)
    };
    assert_eq!(
        [(1, 1), (2, 24), (3, 24), (20, 64), (128, 32), (128, 512)].map(shape),
        [(1, 1, 256), (2, 1, 512), (3, 1, 512), (4, 5, 1280), (16, 8, 512), (16, 8, 2048)]
    );
}

#[test]
fn a_table_leaves_room_for_lookahead_and_one_beyond_the_memory_is_refused() {
    let granted = |gibibytes: u64| {
        let (hash, kernel) = (Some(gibibytes << 30), KernelChoice::default());
        let (machine, two) = (Machine { cores: 2, memory: Some(32 << 30) }, 2.try_into().unwrap());
        let options =
            SolverArgs { threads: None, hash, kernel }.options_on(machine, two, 0, LARGEST_SHARE);
        options.ok().map(|options| options.hash_bytes >> 30)
    };
    assert_eq!([11, 13, 16, 17].map(granted), [Some(11), Some(12), Some(12), None]);
}
