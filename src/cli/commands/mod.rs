//! A file for each command.

mod analyze;
mod bench;
#[cfg(feature = "cluster")]
mod book;
#[cfg(feature = "cluster")]
mod certificate;
mod completions;
#[cfg(feature = "cluster")]
mod coordinator;
#[cfg(feature = "cluster")]
mod db;
mod engine;
#[cfg(feature = "cluster")]
mod explore;
#[cfg(feature = "cluster")]
mod identity;
#[cfg(feature = "cluster")]
mod invite;
#[cfg(feature = "cluster")]
mod jobs;
#[cfg(feature = "cluster")]
mod loans;
mod perft;
#[cfg(feature = "cluster")]
mod plan;
#[cfg(feature = "cluster")]
mod prove;
mod puzzles;
#[cfg(feature = "cluster")]
mod query;
mod review;
#[cfg(feature = "cluster")]
mod simulate;
mod solve;
#[cfg(feature = "cluster")]
mod status;
#[cfg(feature = "cluster")]
mod submit;
mod train;
#[cfg(feature = "cluster")]
mod tree;
mod verify;
#[cfg(feature = "worker")]
mod worker;

use anyhow::Result;

use super::process::status::Status;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Solve(solve::Args),
    Analyze(analyze::Args),
    Review(review::Args),
    Puzzles(puzzles::Args),
    Engine(engine::Args),
    Bench(bench::Args),
    #[cfg(feature = "cluster")]
    Prove(prove::Args),
    #[cfg(feature = "cluster")]
    Plan(plan::Args),
    #[cfg(feature = "cluster")]
    Query(query::Args),
    #[cfg(feature = "cluster")]
    Tree(tree::Args),
    #[cfg(feature = "cluster")]
    Explore(explore::Args),
    #[cfg(feature = "cluster")]
    Coordinator(coordinator::Args),
    #[cfg(feature = "worker")]
    Worker(worker::Args),
    #[cfg(feature = "cluster")]
    Submit(submit::Args),
    #[cfg(feature = "cluster")]
    Jobs(jobs::Args),
    #[cfg(feature = "cluster")]
    Status(status::Args),
    #[cfg(feature = "cluster")]
    Invite(invite::Args),
    #[cfg(feature = "cluster")]
    Identity(identity::Args),
    #[cfg(feature = "cluster")]
    Certificate(certificate::Args),
    #[cfg(feature = "cluster")]
    Book(book::Args),
    #[cfg(feature = "cluster")]
    Db(db::Args),
    #[cfg(feature = "cluster")]
    Simulate(simulate::Args),
    Verify(verify::Args),
    Perft(perft::Args),
    Train(train::Args),
    Completions(completions::Args),
}

impl Command {
    /// Runs the command. `whole` describes every command, for completions.
    pub fn run(self, whole: fn() -> clap::Command) -> Result<Status> {
        match self {
            Self::Solve(args) => solve::run(&args),
            Self::Analyze(args) => analyze::run(&args),
            Self::Review(args) => review::run(&args),
            Self::Puzzles(args) => puzzles::run(&args),
            Self::Engine(args) => engine::run(&args),
            Self::Bench(args) => bench::run(&args),
            #[cfg(feature = "cluster")]
            Self::Prove(args) => prove::run(&args),
            #[cfg(feature = "cluster")]
            Self::Plan(args) => plan::run(&args),
            #[cfg(feature = "cluster")]
            Self::Query(args) => query::run(&args),
            #[cfg(feature = "cluster")]
            Self::Tree(args) => tree::run(&args),
            #[cfg(feature = "cluster")]
            Self::Explore(args) => explore::run(&args),
            #[cfg(feature = "cluster")]
            Self::Coordinator(args) => coordinator::run(&args),
            #[cfg(feature = "worker")]
            Self::Worker(args) => worker::run(&args),
            #[cfg(feature = "cluster")]
            Self::Submit(args) => submit::run(&args),
            #[cfg(feature = "cluster")]
            Self::Jobs(args) => jobs::run(&args),
            #[cfg(feature = "cluster")]
            Self::Status(args) => status::run(&args),
            #[cfg(feature = "cluster")]
            Self::Invite(args) => invite::run(&args),
            #[cfg(feature = "cluster")]
            Self::Identity(args) => identity::run(&args),
            #[cfg(feature = "cluster")]
            Self::Certificate(args) => certificate::run(&args),
            #[cfg(feature = "cluster")]
            Self::Book(args) => book::run(&args),
            #[cfg(feature = "cluster")]
            Self::Db(args) => db::run(&args),
            #[cfg(feature = "cluster")]
            Self::Simulate(args) => simulate::run(&args),
            Self::Verify(args) => verify::run(&args),
            Self::Perft(args) => perft::run(&args),
            Self::Train(args) => train::run(&args),
            Self::Completions(args) => completions::run(&args, whole()),
        }
    }
}
