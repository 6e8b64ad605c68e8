//! `outflank puzzles`

use std::time::Instant;

use anyhow::Result;

use super::review::players;
use crate::{
    analysis::{Puzzle, PuzzleRules, result_name},
    cli::{
        flags::{
            advisor::{Access, AdvisorArgs},
            input::InputArgs,
        },
        process::{progress, signals::Interrupt, status::Status},
        render::{output::RecordArgs, record::Record, report::Report, review_table::heading},
    },
    formats::{Empties, Game},
    game::Position,
};

/// Find the proven positions in which a player threw the result away, and few moves keep it
///
/// With --player, only that player's moves count. In the table, all but the boards are comments, so
/// other commands can read it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank puzzles club.pgn --player Tastet
  outflank puzzles WTH_2023.wtb --empties 10-16 --solutions 1 --out puzzles.csv")]
#[command(mut_arg("empties", |arg| {
    arg.value_name("A-B").help(format!("The empty squares of a puzzle [default: {}]", PuzzleRules::EMPTIES))
}))]
#[command(mut_arg("check", |arg| arg.hide(true)))]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// The most moves that may keep the result; at least as many must fail to
    #[arg(long, value_name = "N", default_value_t = PuzzleRules::SOLUTIONS as u8)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..))]
    solutions: u8,

    #[command(flatten)]
    output: RecordArgs,

    #[command(flatten)]
    advisor: AdvisorArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let usual: Empties = PuzzleRules::EMPTIES.parse().expect("it is a range");
    let empties = args.input.empties().unwrap_or(&usual).numbers();
    let mut report = Report::open(&args.input, &args.output)?;
    args.advisor.with(Access::Write, |mut advisor| {
        let (spinner, mut count) = (progress::spinner(|_| String::new()), 0);
        for game in args.input.games() {
            let game = match game {
                Ok(game) if game.positions().len() > 1 => game,
                Ok(Game { id, .. }) => {
                    let cause =
                        format_args!("game {id}: it has no moves, and puzzles come from games");
                    report.error(id, cause, Status::BadInput)?;
                    continue;
                }
                Err(bad) => {
                    report.bad(&bad)?;
                    continue;
                }
            };
            spinner.set_message(format!("game {}, {count} found", game.id));
            let sides = players(&game.provenance, args.input.player());
            let is_wanted = |at: &Position| {
                empties.contains(&at.empties()) && sides.iter().any(|(side, _)| *side == at.side())
            };
            let rules = PuzzleRules { is_wanted: &is_wanted, solutions: args.solutions.into() };
            let played = &game.positions()[game.dealt()..];
            let (started, control) = (Instant::now(), interrupt.control());
            let found = interrupt.defer(|| advisor.puzzles(played, &rules, control))?;
            let Some(puzzles) = found else { return Ok(Status::Interrupted) };
            let seconds = started.elapsed().as_secs_f64() / puzzles.len() as f64;
            for puzzle in &puzzles {
                let record = Record::new(game.id, puzzle.position, &puzzle.analysis);
                let record = Record { seconds, provenance: Some(&game.provenance), ..record };
                let json = puzzle.json(record);
                report.row(&json, &puzzle.position, &game.provenance)?;
                report.other(&json, || text(&game, puzzle))?;
                count += 1;
            }
        }
        drop(spinner);
        if count == 0 {
            progress::note("no puzzle was found; a wider --empties may find some");
        }
        report.finish()
    })
}

fn text(game: &Game, puzzle: &Puzzle) -> String {
    let Puzzle { position, played, solutions, .. } = puzzle;
    let (side, size, task) = (position.side(), position.size(), result_name(puzzle.result()));
    let solutions = Vec::from_iter(solutions.iter().map(|turn| turn.name(size))).join(" or ");
    format!(
        "# {}\n{position}  # move {}: {side:?} to {task}, with {solutions} and not {}",
        heading(game.id, &game.provenance),
        puzzle.number(),
        played.name(size)
    )
}
