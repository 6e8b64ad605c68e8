//! The commands that need the database or the network.

mod access;
mod batch;
mod book;
mod certificate;
mod coordinator;
mod database;
mod db;
mod explore;
mod follow;
mod http;
mod identity;
mod invite;
mod jobs;
mod plan;
mod plan_report;
mod prove;
mod query;
mod runtime;
mod simulate;
mod status;
mod submit;
mod tree;
mod worker;

use anyhow::Result;

use super::status::{Status, UsageError};
use crate::rpc::{AccessError, Address, Client, RpcError};
pub(super) use database::SolveDatabaseArgs;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Prove(prove::Args),
    Plan(plan::Args),
    Query(query::Args),
    Tree(tree::Args),
    Explore(explore::Args),
    Coordinator(coordinator::Args),
    Worker(worker::Args),
    Submit(submit::Args),
    Jobs(jobs::Args),
    Status(status::Args),
    Invite(invite::Args),
    Identity(identity::Args),
    Certificate(certificate::Args),
    Book(book::Args),
    Db(db::Args),
    Simulate(simulate::Args),
}

impl Command {
    pub fn run(self) -> Result<Status> {
        let result = match self {
            Self::Prove(args) => prove::run(&args),
            Self::Plan(args) => plan::run(&args),
            Self::Query(args) => query::run(&args),
            Self::Tree(args) => tree::run(&args),
            Self::Explore(args) => explore::run(&args),
            Self::Coordinator(args) => coordinator::run(&args),
            Self::Worker(args) => worker::run(&args),
            Self::Submit(args) => submit::run(&args),
            Self::Jobs(args) => jobs::run(&args),
            Self::Status(args) => status::run(&args),
            Self::Invite(args) => invite::run(&args),
            Self::Identity(args) => identity::run(&args),
            Self::Certificate(args) => certificate::run(&args),
            Self::Book(args) => book::run(&args),
            Self::Db(args) => db::run(&args),
            Self::Simulate(args) => simulate::run(&args),
        };
        result.map_err(|error| match (error.downcast_ref(), error.downcast_ref()) {
            (Some(RpcError::BadJob(problem)), _) | (_, Some(AccessError::Setting(problem))) => {
                UsageError(problem.clone()).into()
            }
            _ => error,
        })
    }
}

/// The `--coordinator` flag, and those of access to it.
#[derive(clap::Args)]
struct CoordinatorArgs {
    /// The coordinator, as host:port or a URL [default: OUTFLANK_COORDINATOR, or else 127.0.0.1:7464]
    #[arg(long, value_name = "ADDR")]
    coordinator: Option<Address>,

    #[command(flatten)]
    access: access::ClientArgs,
}

impl CoordinatorArgs {
    fn client(&self) -> Result<Client> {
        let usual = || Address::DEFAULT.parse().expect("it is an address");
        self.access
            .client(&self.access.coordinator(self.coordinator.as_ref())?.unwrap_or_else(usual))
    }
}
