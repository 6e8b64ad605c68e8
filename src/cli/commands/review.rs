//! `outflank review`

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::{
    analysis::{Effort, Limits, Summary},
    cli::{
        flags::{
            advisor::{Access, AdvisorArgs, parse_time},
            input::InputArgs,
        },
        process::{
            progress,
            signals::Interrupt,
            status::{Status, UsageError},
        },
        render::{
            output::{Format, RecordArgs},
            report::Report,
            review_table, summary_table,
        },
    },
    formats::{Game, Player, Provenance},
    game::{Color, Position},
};

/// A review takes about this many times `--time`, since a game has about so many early positions.
const EARLY_POSITIONS: u32 = 40;

/// Give the move that lost a game, and the discs lost at each move
///
/// The end of the game is solved. Earlier moves are solved if the time allows, and otherwise
/// estimated, which a ~ marks. An estimated loss counts only if it is beyond its error. With
/// --db, its books are used and what is proved is saved.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank review game.pgn
  outflank review club.pgn --player Tastet --summary
  outflank review club.pgn --out moves.csv
  outflank review WTH_2023.wtb --empties 24 --check --json")]
#[command(mut_arg("empties", |arg| arg.help("Review only the moves from N empty squares on")))]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// Solve positions of up to N empty squares, however long that takes
    #[arg(long, value_name = "N", default_value_t = 24)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=64))]
    exact: u32,

    /// The search of each earlier position; one whose verdict is in doubt gets up to four times this
    #[arg(long, value_name = "DURATION", default_value = "250ms", value_parser = parse_time)]
    time: Duration,

    /// Give one record for each player over all games, in place of one for each game
    #[arg(long)]
    summary: bool,

    #[command(flatten)]
    output: RecordArgs,

    #[command(flatten)]
    advisor: AdvisorArgs,
}

#[derive(serde::Serialize)]
struct Json<'a, R> {
    #[serde(flatten)]
    review: R,
    #[serde(flatten)]
    provenance: &'a Provenance,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let control = interrupt.control();
    let is_stopped = || control.is_cancelled();
    let limits = Limits::new(args.time, &is_stopped);
    let empties = args.input.single_empties()?;
    let time = args.time.saturating_mul(EARLY_POSITIONS);
    let effort = Effort { exact: args.exact, decided: args.exact, time };
    let is_by_move = matches!(args.output.format()?, Format::Csv | Format::Parquet);
    let refusal = "CSV and Parquet have a row for each move, so --summary needs a table or JSON";
    ensure!(!(args.summary && is_by_move), UsageError(refusal.to_owned()));
    let mut report = Report::open(&args.input, &args.output)?.of_moves();
    args.advisor.with(Access::Write, |mut advisor| {
        let spinner = progress::spinner(|_| String::new());
        let (mut summary, mut has_pooled) = (Summary::default(), false);
        for game in args.input.games() {
            let Some(game) = report.good(game)? else { continue };
            let id = game.id;
            let positions = match part(&game, empties) {
                Ok(positions) => positions,
                Err(why) => {
                    report.error(id, format_args!("game {id}: {why}"), Status::BadInput)?;
                    continue;
                }
            };
            let started = Instant::now();
            let show =
                |at: &Position| spinner.set_message(format!("game {id}, {} empties", at.empties()));
            spinner.set_message(format!("game {id}, the losing move"));
            let review = interrupt.defer(|| advisor.review(positions, effort, limits, show))?;
            if is_stopped() {
                break;
            }
            let provenance = &game.provenance;
            if args.summary {
                let is_nameless = provenance.black.is_none() || provenance.white.is_none();
                if is_nameless && args.input.player().is_none() && !has_pooled {
                    progress::note("warning: sides with no name are added up by their colour");
                    has_pooled = true;
                }
                for (side, name) in players(provenance, args.input.player()) {
                    summary.add(name, side, id, &review);
                }
            } else if is_by_move {
                for (position, review) in review.rows(id) {
                    report.row(&Json { review, provenance }, &position, provenance)?;
                }
            } else {
                let json =
                    Json { review: review.json(id, started.elapsed().as_secs_f64()), provenance };
                report.other(&json, || review_table::page(id, provenance, &review))?;
            }
            // Of the values that a record gives, the earliest is the hardest to get right.
            let claim = review.positions.iter().find_map(|(position, advice)| {
                Some((position, game.claimed(position.empties())?, &advice.proven))
            });
            let claim =
                claim.as_ref().map(|(position, answer, proven)| (*position, answer, *proven));
            report.compare(format_args!("game {id}"), claim);
        }
        drop(spinner);
        for player in summary.players() {
            report.other(player, || summary_table::page(player))?;
        }
        if is_stopped() { Ok(Status::Interrupted) } else { report.finish() }
    })
}

/// The sides of a game that are `wanted`, with their players' names. A side with none goes by its
/// colour.
pub(super) fn players<'a>(game: &'a Provenance, wanted: Option<&Player>) -> Vec<(Color, &'a str)> {
    let sides = [(Color::Black, &game.black, "Black"), (Color::White, &game.white, "White")];
    let is_wanted =
        |name: Option<&str>| wanted.is_none_or(|it| name.is_some_and(|name| it.matches(name)));
    let sides = sides.into_iter().filter(|(_, name, _)| is_wanted(name.as_deref()));
    sides.map(|(side, name, colour)| (side, name.as_deref().unwrap_or(colour))).collect()
}

/// The positions of `game` from the first that has `empties`, or all of them, less those whose moves
/// were dealt.
fn part(game: &Game, empties: Option<u32>) -> Result<&[Position], String> {
    let (dealt, game) = (game.dealt(), game.positions());
    let (first, last) = (game[0].empties(), game[game.len() - 1].empties());
    let start = game.iter().position(|position| empties.is_none_or(|n| position.empties() == n));
    match start {
        _ if game.len() == dealt + 1 => {
            Err("it has no moves to review; `analyze` takes a position".into())
        }
        Some(start) => Ok(&game[start.max(dealt)..]),
        None => Err(format!("it goes from {first} to {last} empties, which --empties is outside")),
    }
}
