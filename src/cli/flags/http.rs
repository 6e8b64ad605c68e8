//! `--http`, and what the page may spend on searching.

use std::{num::NonZeroUsize, time::Duration};

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use super::{advisor::parse_time, resources};
use crate::{
    rpc::{Address, ServerAccess},
    search::SolverOptions,
    server::Api,
    store::Source,
    web::{Backend, Budget, Site},
    work,
};

/// One thread and a small table: for estimates, and for all that a coordinator searches by itself.
fn modest() -> SolverOptions {
    SolverOptions { threads: NonZeroUsize::MIN, hash_bytes: 64 << 20, ..Default::default() }
}

/// The explorer beside a coordinator.
#[derive(clap::Args)]
pub struct HttpArgs {
    /// Also serve the explorer, the HTTP API and metrics here
    #[arg(long, value_name = "ADDR", env = "OUTFLANK_HTTP", help_heading = "Explorer")]
    http: Option<Address>,

    #[command(flatten)]
    budget: BudgetArgs,
}

impl HttpArgs {
    /// The server, if one is asked for.
    pub fn bind(&self, access: &ServerAccess) -> Result<Option<Site>> {
        let Some(address) = &self.http else { return Ok(None) };
        self.budget.site(address, access, &modest()).map(Some)
    }
}

/// The name under which `site` stores what it proves.
pub fn source(site: &Site) -> Source {
    Source::worker(&work::default_name(), &work::build(&site.solver))
}

/// Starts to serve `site`, if there is one. Awaiting the result stops it.
pub fn start(site: Option<Site>, api: Api) -> impl Future<Output = Result<()>> {
    let stop = CancellationToken::new();
    let task = site.map(|site| {
        let backend = Backend::Cluster(api, source(&site));
        tokio::spawn(site.serve(backend, stop.clone()))
    });
    async move {
        stop.cancel();
        let Some(task) = task else { return Ok(()) };
        task.await?.context("the HTTP server failed")
    }
}

#[derive(clap::Args)]
pub struct BudgetArgs {
    /// The longest search that the page or the API may start
    #[arg(long, value_name = "DURATION", env = "OUTFLANK_SOLVE_TIME", default_value = "10s")]
    #[arg(value_parser = parse_time, help_heading = "Explorer")]
    solve_time: Duration,

    /// The most solves and reviews that run or wait; 0 allows no search at all
    #[arg(long, value_name = "N", env = "OUTFLANK_SOLVE_QUEUE", default_value_t = 4)]
    #[arg(help_heading = "Explorer")]
    solve_queue: u16,
}

impl BudgetArgs {
    pub fn site(
        &self,
        address: &Address,
        access: &ServerAccess,
        solver: &SolverOptions,
    ) -> Result<Site> {
        let budget = Budget { time: self.solve_time, queue: self.solve_queue };
        Ok(Site {
            listener: access.bind(address, "--http")?,
            access: access.clone(),
            budget,
            solver: resources::solver(solver)?,
            threads: solver.threads,
            estimator: resources::solver(&SolverOptions { kernel: solver.kernel, ..modest() })?,
            lingers: false,
        })
    }
}
