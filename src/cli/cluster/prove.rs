//! `outflank prove`

use std::num::NonZeroUsize;

use anyhow::{Result, bail};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::{
    access::ServerArgs,
    batch::{self, Batch, JobBudgetArgs},
    coordinator::AuditArgs,
    database::DatabaseArgs,
    http::{self, HttpArgs},
    runtime,
};
use crate::{
    cli::{
        goal::GoalArgs,
        input::InputArgs,
        output::{self, RecordArgs},
        progress,
        report::Report,
        resources::{self, SolverArgs},
        signals::Interrupt,
        status::{Status, UsageError},
    },
    rpc::{Address, Client, ClientAccess, ServerAccess, Tls, Tokens, Upload},
    server::{self, GrpcListener, Role, Server},
    store::{Budget, Job, JobId, JobState, Store},
    web::Site,
    worker,
};

/// Prove positions with a coordinator and workers on this machine, into a database
///
/// Everything proved is saved as it comes, so the same command resumes after any interruption.
/// Each run has its own budget, or none.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank prove f5d6c3d3c4f4f6f3e6e7d7c5b6d8c6c7d2b5a5a6a7g5e3b4c8g6g4c2e8d1f7e2g3h4f1e1 --line
  outflank prove problems.obf --check --workers 4 --threads 2
  outflank prove claims.csv --order cheapest --max-nodes 2e10
  outflank prove start --size 6 --db six.db --listen 0.0.0.0:7464 --token-file tokens")]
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

    /// Let other workers and clients connect here; beyond loopback it needs a token
    #[arg(long, value_name = "ADDR")]
    listen: Option<Address>,

    #[command(flatten)]
    audit: AuditArgs,

    #[command(flatten)]
    output: RecordArgs,

    #[command(flatten)]
    goal: GoalArgs,

    #[command(flatten)]
    budget: JobBudgetArgs,

    #[command(flatten)]
    solver: SolverArgs,

    #[command(flatten)]
    http: HttpArgs,

    #[command(flatten)]
    access: ServerArgs,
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
    let (workers, budget) = (args.workers(), args.budget.start());
    if workers == 0 && args.listen.is_none() {
        bail!(UsageError("--workers 0 needs --listen, so that other workers can join".to_owned()));
    }
    let is_audited = args.audit.share > 0.0;
    if is_audited && workers < 2 && args.listen.is_none() {
        bail!(UsageError("--audit needs a second worker: give --workers 2 or --listen".to_owned()));
    }
    let options = args.solver.options(NonZeroUsize::new(workers).unwrap_or(NonZeroUsize::MIN))?;
    let access = args.access.load()?;
    let public =
        args.listen.as_ref().map(|at| GrpcListener::open(at, access.clone())).transpose()?;
    let site = args.http.bind(&access)?.map(|site| Site { lingers: true, ..site });
    let mut report = Report::open(&args.input, &args.output)?;
    let (mut batch, job) = Batch::read(&args.input, &args.goal, args.line)?;
    let Some(job) = job else {
        batch.finish(&mut report)?;
        return report.finish();
    };
    let solvers = (0..workers).map(|_| resources::solver(&options)).collect::<Result<Vec<_>>>()?;
    let (private, pass) = private_listener()?;
    let store = Store::open(&args.database.db)?;
    let job = in_place_of_earlier_runs(&job, budget, &store)?;
    let coordinator =
        Server::new(store, Role::Embedded, Server::LEASE).with_audit(args.audit.share);
    if let Some(listener) = &public {
        tracing::info!("listening on {}", listener.socket());
    }

    runtime::run_gracefully(&interrupt, async |signal| {
        let address = Address::of_listener(private.socket());
        let connect = || Client::with_access(&address, &pass);
        let (stop_serving, stop_working) = (CancellationToken::new(), signal.child_token());
        let listeners = public.into_iter().chain([private]).collect();
        let page = http::start(site, coordinator.api());
        let serve = coordinator.serve(listeners, stop_serving.clone());
        let (mut server, mut crew) = (JoinSet::new(), JoinSet::new());
        server.spawn(serve);
        for (number, solver) in (1..).zip(solvers) {
            // Only workers of different names check each other.
            let (host, threads) = (worker::default_name(), options.threads.get());
            let name = if is_audited { format!("{host}-{number}") } else { host };
            crew.spawn(server::work(connect()?, name, threads, solver, stop_working.clone()));
        }

        let client = connect()?;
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
        let shown = page.await;
        stop_serving.cancel();
        server.join_all().await.into_iter().collect::<Result<(), _>>()?;
        worked.into_iter().collect::<Result<(), _>>()?;
        shown?;
        match proved.filter(|_| !signal.is_cancelled()) {
            Some(proved) => proved.and_then(|()| report.finish_within_budget()),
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

/// The way in for the command's own workers, and the token that only they have.
fn private_listener() -> Result<(GrpcListener, ClientAccess)> {
    let token = Tokens::random();
    let pass = ClientAccess::new(Some(&token), Tls::default())?;
    let any_port = Address::of_listener(([127, 0, 0, 1], 0).into());
    Ok((
        GrpcListener::open(&any_port, ServerAccess::new(Some(token), Tls::default(), false))?,
        pass,
    ))
}

/// Names `job` after its contents, and stores it in place of the job of any earlier run with that
/// name. Facts and hints are all that resuming needs; an unfinished job hands on only its counters.
fn in_place_of_earlier_runs(job: &Upload, budget: Budget, store: &Store) -> Result<JobId> {
    let request = format!("prove-{:016x}", batch::digest(job, "")?.digest());
    let is_unfinished = |earlier: &Job| !earlier.state().is_final() || earlier.is_out_of_budget;
    let earlier = store.forget_job(&request)?.filter(is_unfinished);
    let problems = job.problems().map(|problem| anyhow::Ok(problem?));
    let (id, mut txn) =
        (store.add_job(&request, job.priority, budget, problems)?, store.transaction());
    if let Some((Job { units, proved, nodes, .. }, fresh)) = earlier.zip(txn.job(id)?) {
        let so_far = output::count(nodes);
        tracing::info!("resuming after {} units and {so_far} nodes", output::count(units));
        let max_nodes = budget.max_nodes.map(|more| nodes.saturating_add(more));
        let budget = Budget { max_nodes, ..budget };
        txn.set_job(id, &Job { units, proved, nodes, budget, ..fresh });
    }
    store.commit(txn)?;
    Ok(id)
}
