//! `--http`, and what the page may spend on searching.

use std::{num::NonZeroUsize, time::Duration};

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use crate::{
    cli::{advisor::parse_time, resources},
    rpc::{Address, ServerAccess},
    search::{Solver, SolverOptions},
    server::Api,
    web::{Backend, Budget, Site},
};

/// The table for the reviews of a coordinator's page.
const REVIEW_HASH: u64 = 64 << 20;

/// The explorer beside a coordinator.
#[derive(clap::Args)]
pub(super) struct HttpArgs {
    /// Also serve the explorer, the HTTP API and metrics here
    #[arg(long, value_name = "ADDR", env = "OUTFLANK_HTTP", help_heading = "Explorer")]
    http: Option<Address>,

    #[command(flatten)]
    budget: BudgetArgs,
}

impl HttpArgs {
    /// The server, if one is asked for. It searches on one thread, and only to review games.
    pub fn bind(&self, access: &ServerAccess) -> Result<Option<Site>> {
        let Some(address) = &self.http else { return Ok(None) };
        let options = SolverOptions {
            threads: NonZeroUsize::MIN,
            hash_bytes: REVIEW_HASH,
            ..Default::default()
        };
        self.budget.site(address, access, resources::solver(&options)?).map(Some)
    }
}

/// Starts to serve `site`, if there is one. Awaiting the result stops it.
pub(super) fn start(site: Option<Site>, api: Api) -> impl Future<Output = Result<()>> {
    let stop = CancellationToken::new();
    let task = site.map(|site| tokio::spawn(site.serve(Backend::Cluster(api), stop.clone())));
    async move {
        stop.cancel();
        let Some(task) = task else { return Ok(()) };
        task.await?.context("the HTTP server failed")
    }
}

#[derive(clap::Args)]
pub(super) struct BudgetArgs {
    /// The longest search that the page or the API may start
    #[arg(long, value_name = "DURATION", env = "OUTFLANK_SOLVE_TIME", default_value = "10s")]
    #[arg(value_parser = parse_time, help_heading = "Explorer")]
    solve_time: Duration,

    /// The most such searches that run or wait; 0 allows none
    #[arg(long, value_name = "N", env = "OUTFLANK_SOLVE_QUEUE", default_value_t = 4)]
    #[arg(help_heading = "Explorer")]
    solve_queue: u16,
}

impl BudgetArgs {
    pub fn site(&self, address: &Address, access: &ServerAccess, solver: Solver) -> Result<Site> {
        let budget = Budget { time: self.solve_time, queue: self.solve_queue };
        Ok(Site {
            listener: access.bind(address, "--http")?,
            access: access.clone(),
            budget,
            solver,
            lingers: false,
        })
    }
}
