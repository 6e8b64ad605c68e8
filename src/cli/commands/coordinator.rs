//! `outflank coordinator`

use std::{io::Write, path::PathBuf, time::Duration};

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use crate::{
    cli::{
        flags::{
            access::ServerArgs,
            database::DatabaseArgs,
            http::{self, HttpArgs},
        },
        process::{runtime, signals::Interrupt, status::Status},
    },
    coordinator::AuditRate,
    rpc::Address,
    server::{GrpcListener, Role, Server},
    store::Store,
    system::writing::replace_file,
};

/// Serve a database to workers and clients
///
/// It takes up the database's unfinished jobs, and runs until a signal stops it. Beyond loopback
/// it needs a token, or --insecure.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank coordinator --db proofs.db
  outflank coordinator --db proofs.db --listen 0.0.0.0:7464 --token-file tokens")]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    database: DatabaseArgs,

    /// Where to listen; port 0 takes any free one
    #[arg(long, value_name = "ADDR", env = "OUTFLANK_LISTEN", default_value = Address::DEFAULT)]
    listen: Address,

    /// Write the address that it listens on to this file, once the database is its own
    #[arg(long, value_name = "FILE", env = "OUTFLANK_ADDRESS_FILE", value_hint = clap::ValueHint::FilePath)]
    address_file: Option<PathBuf>,

    /// How long a silent worker keeps its units
    #[arg(long, value_name = "DURATION", env = "OUTFLANK_LEASE", value_parser = parse_lease)]
    #[arg(default_value = "30s")]
    lease: Duration,

    #[command(flatten)]
    units: UnitArgs,

    #[command(flatten)]
    http: HttpArgs,

    #[command(flatten)]
    access: ServerArgs,
}

/// The flags of each command that gives units to workers.
#[derive(clap::Args)]
pub(super) struct UnitArgs {
    /// How long a full-sized unit should take its worker, at that worker's own speed
    #[arg(long, value_name = "DURATION", env = "OUTFLANK_UNIT_TIME", value_parser = parse_unit_time)]
    #[arg(default_value = "30s")]
    unit_time: Duration,

    /// The share of results, from 0 to 1, that a worker of another name must confirm
    /// [default: 0.02, whenever a second name is connected]
    ///
    /// Above 0, a result is always audited unless its worker has passed audits of ten times its
    /// size. A disagreement goes to a third worker, and the one that is outvoted is barred and
    /// revoked. Only 1 catches a rare lie. If a share is given, jobs wait for a second name.
    #[arg(long, value_name = "FRACTION", env = "OUTFLANK_AUDIT", value_parser = parse_share)]
    audit: Option<f64>,
}

impl UnitArgs {
    pub fn audit(&self) -> AuditRate {
        self.audit.map_or(AuditRate::DEFAULT, AuditRate::required)
    }

    pub fn apply(&self, coordinator: &mut Server) {
        coordinator.config.audit = self.audit();
        coordinator.config.scheduler.unit_time = Some(self.unit_time);
    }
}

fn parse_lease(text: &str) -> Result<Duration, &'static str> {
    let lease = humantime::parse_duration(text).ok().filter(|lease| lease.as_secs() >= 1);
    lease.ok_or("give at least a second, with its unit, such as 90s or 5m")
}

pub(super) fn parse_unit_time(text: &str) -> Result<Duration, &'static str> {
    let range = Duration::from_millis(1)..=Duration::from_secs(24 * 3600);
    let time = humantime::parse_duration(text).ok().filter(|time| range.contains(time));
    time.ok_or("give from 1ms to 24h, with its unit, such as 30s or 5m")
}

fn parse_share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or("give a number from 0 to 1, such as 0.05")
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let access = args.access.load()?;
    let listener = GrpcListener::open(&args.listen, access.clone())?;
    let site = args.http.bind(&access)?;
    let mut coordinator = Server::new(Store::open(&args.database.db)?, Role::Service, args.lease);
    access.keep_invitations_in(&args.database.db)?;
    args.units.apply(&mut coordinator);
    if let Some(path) = &args.address_file {
        replace_file(path, |mut file| writeln!(file, "{}", listener.socket()))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    runtime::run_gracefully(&interrupt, async |signal| {
        tracing::info!("listening on {}", listener.socket());
        let (page, stop) = (http::start(site, coordinator.api()), CancellationToken::new());
        // The page goes first, so that it can cancel the jobs that it has started.
        let (served, shown) = tokio::join!(
            async {
                let _ended = signal.drop_guard_ref();
                coordinator.serve(vec![listener], stop.clone()).await
            },
            async {
                signal.cancelled().await;
                let _ended = stop.drop_guard_ref();
                page.await
            },
        );
        served?;
        shown.map(|()| Status::Done)
    })
}
