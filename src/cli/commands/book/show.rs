//! `outflank book show`

use std::time::Instant;

use anyhow::Result;
use serde::Serialize;

use super::{ExistingArgs, list};
use crate::{
    analysis::Survey,
    api::open,
    book::{self, ListedGame, Visit},
    cli::{
        commands::analyze,
        flags::input::InputArgs,
        process::status::Status,
        render::{output::RecordArgs, report::Report},
    },
    game::Position,
    store::{BookInfo, Problem, StoreError, Transaction},
    system::terminal::printable,
};

/// Show each move's proven bounds, estimate and games, without a search
///
/// It is safe beside a running coordinator or `book grow`.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank book show f5d6c3 --db proofs.db
  outflank book show f5d6c3 --name tastet --games --db proofs.db")]
pub(super) struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// Take only this book, as `book list` names it
    #[arg(long, value_name = "BOOK")]
    name: Option<String>,

    /// Also list the games that reach the position, the latest first
    #[arg(long)]
    games: bool,

    #[command(flatten)]
    database: ExistingArgs,

    #[command(flatten)]
    output: RecordArgs,
}

#[derive(Serialize)]
struct Listing {
    #[serde(skip_serializing_if = "Option::is_none")]
    game_list: Option<Vec<ListedGame>>,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let store = open::to_read(&args.database.db)?;
    let only = args.name.as_ref().map(|name| list::named(&store, name)).transpose()?;
    let mut report = Report::open(&args.input, &args.output)?;
    for entry in args.input.entries() {
        let Some(entry) = report.good(entry)? else { continue };
        let started = Instant::now();
        match look_up(&store.transaction(), &entry.position, only.as_ref(), args.games) {
            Ok((survey, listing)) => {
                let rows = listing.game_list.iter().flatten().map(row);
                let more = (&listing, rows.collect());
                analyze::print_with(&mut report, &entry, &survey, started, more)?;
            }
            Err(error) => report.error(entry.id, error, Status::Failed)?,
        }
    }
    report.finish()
}

fn look_up(
    txn: &Transaction,
    position: &Position,
    only: Option<&BookInfo>,
    lists_games: bool,
) -> Result<(Survey, Listing), StoreError> {
    let proven = txn.answer(&Problem::lookup(*position, false))?;
    let survey = Survey::without_search(position, proven, &book::opening(txn, position, only)?)?;
    let list =
        || Visit::all(txn.games(only)?, position)?.iter().map(|it| it.listed(position)).collect();
    Ok((survey, Listing { game_list: lists_games.then(list).transpose()? }))
}

fn row(game: &ListedGame) -> String {
    let ListedGame { black, white, event, date, score, played, moves, .. } = game;
    let [black, white] = [black, white].map(|name| printable(name.as_deref().unwrap_or("?")));
    let occasion =
        String::from_iter(event.iter().chain(date).map(|it| format!(", {}", printable(it))));
    let (played, moves) = (played.as_deref().unwrap_or_default(), moves.replace("pass", ""));
    format!("\n{played:<4} {black} against {white}, {score:+} for Black{occasion}\n     {moves}")
}
