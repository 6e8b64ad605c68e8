//! `outflank invite`

use anyhow::{Result, anyhow};
use serde_json::json;

use crate::{
    cli::{
        flags::coordinator::CoordinatorArgs,
        process::{progress, runtime, status::Status},
        render::output::{self, OutputArgs},
    },
    rpc::{self, Address, Invitation, TokenRole},
    system::terminal::printable,
};

/// Print one string with which somebody can join a coordinator, or withdraw it
///
/// It holds the address and a token of their own, by which they also recognise the coordinator. It
/// works at once and after a restart. Keep it as secret as a password.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank invite desk1 --address node1.example.org:7464
  outflank worker --join outflank://…@node1.example.org:7464
  outflank invite desk1 --withdraw")]
pub(in crate::cli) struct Args {
    /// The name under which their results are stored
    #[arg(value_parser = rpc::check_name)]
    name: String,

    /// What they may do: worker, submitter, reader or admin
    #[arg(long, default_value = "worker", value_parser = parse_role)]
    role: TokenRole,

    /// Where they reach the coordinator [default: where this command does]
    #[arg(long, value_name = "ADDR")]
    address: Option<Address>,

    /// Refuse their next call and all later ones; their results stay
    #[arg(long, conflicts_with_all = ["role", "address"])]
    withdraw: bool,

    #[command(flatten)]
    remote: CoordinatorArgs,

    #[command(flatten)]
    output: OutputArgs,
}

fn parse_role(text: &str) -> Result<TokenRole, &'static str> {
    TokenRole::named(text).ok_or("give worker, submitter, reader or admin")
}

pub(super) fn run(args: &Args) -> Result<Status> {
    runtime::run(async {
        let (client, name) = (args.remote.client()?, &args.name);
        let (record, text) = if args.withdraw {
            client.withdraw(name).await?;
            let text = format!("the invitation of {} is withdrawn", printable(name));
            (json!({ "name": name, "withdrawn": true }), text)
        } else {
            let address = args.address.as_ref().unwrap_or(client.address());
            let invitation = Invitation::new(address, &client.invite(name, args.role).await?);
            let text = invitation.map_err(|_| anyhow!("the reply holds no token"))?.to_string();
            if args.address.is_none() && address.is_loopback() {
                progress::note(
                    "warning: it works only on this machine; for others, give --address",
                );
            }
            (json!({ "name": name, "role": args.role.name(), "invitation": text }), text)
        };
        if args.output.json { output::json(&record) } else { output::line(text) }?;
        Ok(Status::Done)
    })
}
