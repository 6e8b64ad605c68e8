//! `outflank prove`

use std::{hash::Hash, num::NonZeroUsize};

use anyhow::{Result, bail};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use xxhash_rust::xxh3::Xxh3;

use super::{database::DatabaseArgs, follow::Batch, runtime};
use crate::{
    cli::{
        goal::GoalArgs,
        input::InputArgs,
        output::{self, OutputArgs},
        progress,
        report::Report,
        resources::{self, SolverArgs},
        signals::Interrupt,
        status::{Status, UsageError},
    },
    coordinator::{Coordinator, Role},
    rpc::{Address, Client},
    store::{Job, JobId, JobState, Problem, Store, Submission},
    worker,
};

/// Prove positions with a coordinator and workers on this machine, into a database
///
/// Everything proved is saved as it comes, so the same command resumes after any interruption.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank prove f5d6c3d3c4f4f6f3e6e7d7c5b6d8c6c7d2b5a5a6a7g5e3b4c8g6g4c2e8d1f7e2g3h4f1e1 --line
  outflank prove problems.obf --check --workers 4 --threads 2
  outflank prove start --size 6 --db six.db --listen 0.0.0.0:7464")]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// Also prove a line of perfect play to the end of the game, and so the exact value
    #[arg(long)]
    line: bool,

    #[command(flatten)]
    database: DatabaseArgs,

    /// Local workers, which share the cores [default: 2, or as many of --threads as fit]
    #[arg(long, value_name = "N", env = "OUTFLANK_WORKERS")]
    #[arg(value_parser = clap::value_parser!(u16).range(..=1024))]
    workers: Option<u16>,

    /// Let other workers and clients connect here; there is no authentication
    #[arg(long, value_name = "ADDR")]
    listen: Option<Address>,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    goal: GoalArgs,

    #[command(flatten)]
    solver: SolverArgs,
}

impl Args {
    fn workers(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let fitting = self.solver.threads.map_or(cores.min(2), |threads| (cores / threads).max(1));
        self.workers.map_or(fitting, usize::from)
    }
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let workers = args.workers();
    if workers == 0 && args.listen.is_none() {
        bail!(UsageError("--workers 0 needs --listen, so that other workers can join".to_owned()));
    }
    let options = args.solver.options(NonZeroUsize::new(workers).unwrap_or(NonZeroUsize::MIN))?;
    let mut report = Report::new(&args.input, args.output);
    let (mut batch, job) = Batch::read(&args.input, &args.goal, args.line)?;
    let Some(job) = job else {
        batch.finish(&mut report)?;
        return report.finish();
    };
    let solvers = (0..workers).map(|_| resources::solver(&options)).collect::<Result<Vec<_>>>()?;
    let any_port = Address::of_listener(([127, 0, 0, 1], 0).into());
    let coordinator = Coordinator::bind(args.listen.as_ref().unwrap_or(&any_port))?;
    let store = Store::open(&args.database.db)?;
    let job = in_place_of_earlier_runs(job, &store)?;
    if args.listen.is_some() {
        tracing::info!("listening on {}", coordinator.socket());
    }

    runtime::run_gracefully(&interrupt, async |signal| {
        let address = Address::of_listener(coordinator.socket());
        let (stop_serving, stop_working) = (CancellationToken::new(), signal.child_token());
        let serve =
            coordinator.serve(store, Role::Embedded, Coordinator::LEASE, stop_serving.clone());
        let (mut server, mut crew) = (JoinSet::new(), JoinSet::new());
        server.spawn(serve);
        for solver in solvers {
            let (name, threads) = (worker::default_name(), options.threads.get());
            crew.spawn(worker::work(address.clone(), name, threads, solver, stop_working.clone()));
        }

        let client = Client::new(&address);
        let prove = async {
            client.set_state(job, JobState::Running).await?;
            batch.follow(&client, job, &mut report).await
        };
        // A server or a worker ends by itself only when it fails.
        let proved = tokio::select! {
            biased;
            () = signal.cancelled() => None,
            Some(ended) = server.join_next() => Some(ended?.map_err(Into::into)),
            Some(ended) = crew.join_next() => Some(ended?.map_err(Into::into)),
            proved = prove => Some(proved),
        };

        // The workers go first, so that what they have proved reaches the database.
        stop_working.cancel();
        let worked = crew.join_all().await;
        stop_serving.cancel();
        server.join_all().await.into_iter().collect::<Result<(), _>>()?;
        worked.into_iter().collect::<Result<(), _>>()?;
        match proved.filter(|_| !signal.is_cancelled()) {
            Some(proved) => proved.and_then(|()| report.finish()),
            None => {
                let path = args.database.db.display();
                progress::note(format_args!(
                    "stopped: {path} has the progress; run this again to resume"
                ));
                Ok(Status::Interrupted)
            }
        }
    })
}

/// Names `job` after its contents, and stores it in place of the job of any earlier run with that
/// name. Facts and hints are all that resuming needs; an unfinished job hands on only its counters.
fn in_place_of_earlier_runs(job: Submission, store: &Store) -> Result<JobId> {
    let mut digest = Xxh3::new();
    for (id, Problem { position, question }) in &job.problems {
        (id, position, question.goal, question.all_moves, question.line).hash(&mut digest);
    }
    let request = format!("prove-{:016x}", digest.digest());
    let mut ledger = store.ledger();
    let earlier = ledger.forget_job(&request)?.filter(|earlier| !earlier.state().is_final());
    let id = ledger.add_job(&Submission { request, ..job })?;
    if let Some((Job { units, proved, nodes, .. }, fresh)) = earlier.zip(ledger.job(id)?) {
        let so_far = output::count(nodes);
        tracing::info!("resuming after {} units and {so_far} nodes", output::count(units));
        ledger.set_job(id, &Job { units, proved, nodes, ..fresh });
    }
    store.commit(ledger)?;
    Ok(id)
}
