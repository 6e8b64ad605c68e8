//! `outflank book mistakes`

use std::{num::NonZeroUsize, time::Duration};

use anyhow::Result;
use serde_json::json;

use super::{ExistingArgs, list};
use crate::{
    analysis::{Advisor, BadHabit, Limits},
    api::open,
    book,
    cli::{
        flags::{
            advisor::parse_time,
            input::InputArgs,
            resources::{self, SolverArgs},
        },
        process::{progress, signals::Interrupt, status::Status},
        render::{
            output::{OutputArgs, count},
            report::Report,
        },
    },
    system::terminal::printable,
};

/// Find where the usual moves of a book's games lose discs, from a position on
///
/// If one player took part in all the games, only that player's moves count.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  outflank book import WTH_2023.wtb --player Tastet --side white --name tastet --db club.db
  outflank book mistakes start --name tastet --db club.db")]
pub(super) struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// The book, as `book list` names it [default: all books]
    #[arg(long, value_name = "BOOK")]
    name: Option<String>,

    /// The search of each move; one whose verdict is in doubt gets twice this
    #[arg(long, value_name = "DURATION", default_value = "250ms", value_parser = parse_time)]
    time: Duration,

    #[command(flatten)]
    database: ExistingArgs,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    solver: SolverArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let control = interrupt.control();
    let is_stopped = || control.is_cancelled();
    let store = open::to_read(&args.database.db)?;
    let only = args.name.as_ref().map(|name| list::named(&store, name)).transpose()?;
    let solver = &mut resources::solver(&args.solver.options(NonZeroUsize::MIN)?)?;
    let mut advisor = Advisor { solver, book: &mut store.transaction() };
    let mut report = Report::new(&args.input, args.output);
    for entry in args.input.entries() {
        let Some(entry) = report.good(entry)? else { continue };
        let games = store.transaction().games(only.as_ref())?;
        let (player, habits) = book::habits(games, &entry.position)?;
        let (spinner, mut mistakes) = (progress::spinner(|_| String::new()), Vec::new());
        for (number, habit) in (1..).zip(&habits) {
            spinner.set_message(format!("move {number} of {}", habits.len()));
            mistakes.extend(advisor.judge(habit, Limits::new(args.time, &is_stopped))?);
            if is_stopped() {
                return Ok(Status::Interrupted);
            }
        }
        drop(spinner);
        BadHabit::sort(&mut mistakes);
        let (id, position, judged) = (entry.id, entry.position.to_string(), habits.len());
        let record = json!({
            "id": id, "position": position, "player": player, "judged": judged, "mistakes": mistakes
        });
        report.other(&record, || page(player.as_deref(), judged, &mistakes))?;
    }
    report.finish()
}

fn page(player: Option<&str>, judged: usize, mistakes: &[BadHabit]) -> String {
    let whose = player.map_or("both sides".to_owned(), printable);
    let rows = mistakes.iter().map(|it| {
        let BadHabit { number, played, loss, .. } = it;
        let (about, line) = (if it.proven { "" } else { "about " }, it.line.concat());
        let better = it.better.as_ref().map_or(String::new(), |it| format!(" against {it}"));
        let (games, reached) = (count(it.games), count(it.reached));
        let after = if line.is_empty() { line } else { format!(", after {line}") };
        format!("\n  move {number}, {played}, loses {about}{loss}{better}: {games} of {reached} games{after}")
    });
    let found = mistakes.len();
    format!("Of {judged} usual moves of {whose}, {found} lose discs.{}", String::from_iter(rows))
}
