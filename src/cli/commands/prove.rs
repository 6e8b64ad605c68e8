//! `outflank prove`

use std::num::NonZeroUsize;

use anyhow::{Result, bail};

use super::coordinator::UnitArgs;
use crate::{
    cli::{
        flags::{
            access::ServerArgs,
            database::DatabaseArgs,
            goal::GoalArgs,
            http::{self, HttpArgs},
            input::InputArgs,
            resources::{self, Machine, SolverArgs},
        },
        process::{
            progress, runtime,
            signals::Interrupt,
            status::{Status, UsageError},
        },
        render::{
            batch::{Batch, JobBudgetArgs},
            output::{self, RecordArgs},
            report::Report,
        },
    },
    rpc::{Address, Client},
    search::Solver,
    server::{self, GrpcListener, LocalCluster, Role, Server},
    store::{Job, JobState, Store},
    web::Site,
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

    /// Local workers, which share the cores [default: one for about 8 cores and 2 at least, or as many of --threads as fit]
    #[arg(long, value_name = "N", env = "OUTFLANK_WORKERS")]
    #[arg(value_parser = clap::value_parser!(u16).range(..=1024))]
    workers: Option<u16>,

    /// Let other workers and clients connect here; beyond loopback it needs a token
    #[arg(long, value_name = "ADDR")]
    listen: Option<Address>,

    #[command(flatten)]
    units: UnitArgs,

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

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let workers = args.workers.map_or_else(|| args.solver.workers_on(Machine::this()), usize::from);
    let budget = args.budget.start();
    if workers == 0 && args.listen.is_none() {
        bail!(UsageError("--workers 0 needs --listen, so that other workers can join".to_owned()));
    }
    if args.units.audit().needs_two_names() && workers < 2 && args.listen.is_none() {
        bail!(UsageError("--audit needs a second worker: give --workers 2 or --listen".to_owned()));
    }
    let options =
        args.solver.worker_options(NonZeroUsize::new(workers).unwrap_or(NonZeroUsize::MIN))?;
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
    // A worker that audits another must not find that one's proof in its table.
    let solvers = match args.units.audit().needs_two_names() {
        true => (0..workers).map(|_| Solver::new(&options)).collect(),
        false => Solver::sharing(&options, workers),
    };
    let solvers = solvers.map_err(resources::solver_error)?;

    let store = Store::open(&args.database.db)?;
    access.keep_invitations_in(&args.database.db)?;
    let (job, earlier) = server::start_or_resume(&store, &job, budget)?;
    if let Some(Job { units, nodes, .. }) = earlier {
        let so_far = output::count(nodes);
        tracing::info!(
            "resuming job {job} after {} units and {so_far} nodes",
            output::count(units)
        );
    }
    let mut coordinator = Server::new(store, Role::Embedded, Server::LEASE);
    args.units.apply(&mut coordinator);
    if let Some(listener) = &public {
        tracing::info!("listening on {}", listener.socket());
    }

    let api = coordinator.api();
    let cluster = LocalCluster::new(coordinator, public, solvers, options.threads.get())?;

    runtime::run_gracefully(&interrupt, async |signal| {
        let page = http::start(site, api);
        let prove = async |client: Client| {
            client.set_state(job, JobState::Running).await?;
            batch.follow(&client, job, &mut report).await
        };
        let proved = cluster.run(&signal, prove, page).await?;
        match proved {
            Some(()) => report.finish_within_budget(),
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
