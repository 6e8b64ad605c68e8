//! `outflank book import`

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::{list, parse_name};
use crate::{
    book::{self, ImportError, Imported},
    cli::{
        flags::{database::DatabaseArgs, input::ReadArgs},
        process::{progress, signals::Interrupt, status::Status},
        render::output::{self, OutputArgs, count},
    },
    formats::{BadEntry, Source, book::BookFile},
    store::Store,
    system::terminal::printable,
};

/// Add books, tables of estimates, or games, each file as one book
///
/// It reads Edax's .dat and text, Egaroucid's .egbk3, tables with the columns `position,estimate`,
/// and games in any format that `solve` reads. A book that is cut off or damaged changes nothing.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank book import book.dat WTH_2023.wtb --db proofs.db
  outflank book import WTH_20*.wtb --player Tastet --name tastet --db proofs.db
  xz -dc estimates.csv.xz | outflank book import - --name sensei --db proofs.db")]
#[command(mut_arg("empties", |arg| arg.help("Keep only the estimates of positions with N empty squares, such as 40-60; games are counted whole")))]
#[command(mut_arg("limit", |arg| arg.help("Stop reading each file after N records or games")))]
pub(super) struct Args {
    /// A file, or - for standard input
    #[arg(value_name = "FILE", required = true, value_hint = clap::ValueHint::FilePath)]
    files: Vec<PathBuf>,

    /// The book's name; a number is added if it is taken [default: the file's name]
    #[arg(long, value_parser = parse_name)]
    name: Option<String>,

    #[command(flatten)]
    read: ReadArgs,

    #[command(flatten)]
    database: DatabaseArgs,

    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Serialize)]
struct Json<'a> {
    file: &'a str,
    #[serde(flatten)]
    book: list::Json<'a>,
    new: bool,
    unfinished: u64,
    unscored: u64,
    overruled: u64,
}

fn source(file: &Path) -> (Source, String) {
    match file.as_os_str() == "-" {
        true => (Source::StandardInput, "stdin".to_owned()),
        false => {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            (Source::File(file.into()), name.into())
        }
    }
}

fn severity(bad: &BadEntry) -> Status {
    if bad.is_io() { Status::Failed } else { Status::BadInput }
}

pub(super) fn run(args: &Args) -> Result<Status> {
    Interrupt::install()?;
    let (options, selection) = (args.read.options(), args.read.selection());
    let (mut opened, mut status) = (None, Status::Done);
    for path in &args.files {
        let ((source, name), file) = (source(path), path.to_string_lossy());
        let imported = match BookFile::open(&source, options, &selection) {
            // So that a whole WTHOR folder can be named with `*`.
            Err(bad) if bad.holds_only_names() && args.files.len() > 1 => continue,
            Err(bad) => Err(bad.into()),
            Ok(content) => {
                if opened.is_none() {
                    opened = Some(Store::open(&args.database.db)?);
                }
                let store = opened.as_ref().expect("it is open now");
                let spinner = progress::spinner(|_| String::new());
                let show = |read| {
                    spinner.set_message(format!("{}: {} read", printable(&file), count(read)))
                };
                let skip = |bad: BadEntry| {
                    progress::note(format_args!("error: {bad}"));
                    status = status.max(severity(&bad));
                };
                book::import(
                    store,
                    content,
                    args.name.as_ref().unwrap_or(&name),
                    &selection,
                    skip,
                    show,
                )
            }
        };
        let (cause, severity) = match imported {
            Ok(imported) => {
                print(&file, &imported, args.output)?;
                continue;
            }
            Err(ImportError::Store(error)) => return Err(error.into()),
            Err(ImportError::Bad(bad)) => (bad.to_string(), severity(&bad)),
            Err(other) => (format!("{}: {other}", printable(&file)), Status::BadInput),
        };
        status = status.max(severity);
        progress::note(format_args!("error: {cause}; nothing of it was imported"));
        if args.output.json {
            output::json(&serde_json::json!({ "file": file, "error": cause }))?;
        }
    }
    Ok(status)
}

fn print(file: &str, imported: &Imported, output: OutputArgs) -> Result<()> {
    let &Imported { ref book, is_new: new, unfinished, unscored, overruled } = imported;
    if output.json {
        return output::json(&Json {
            file,
            book: list::json(book),
            new,
            unfinished,
            unscored,
            overruled,
        });
    }
    let verb = if new {
        "imported".to_owned()
    } else {
        format!("{} is there already as", printable(file))
    };
    let left = [
        (unfinished, "unfinished games"),
        (unscored, "positions with no estimate"),
        (overruled, "further estimates of the same positions"),
    ];
    let left = left.into_iter().filter(|it| it.0 > 0);
    let left =
        String::from_iter(left.map(|(n, what)| format!("; {} {what} were left out", count(n))));
    output::line(format_args!("{verb} {}{left}", list::describe(book)))
}
