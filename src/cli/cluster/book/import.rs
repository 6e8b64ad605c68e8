//! `outflank book import`

use std::path::{Path, PathBuf};

use anyhow::Result;
use encoding_rs::Encoding;
use serde::Serialize;

use super::{list, parse_name};
use crate::{
    book::{self, ImportError, Imported},
    cli::{
        cluster::database::DatabaseArgs,
        input::SizeArgs,
        output::{self, OutputArgs, count},
        progress,
        signals::Interrupt,
        status::Status,
    },
    formats::{self, BadEntry, ReadOptions, Source, book::BookFile},
    store::Store,
    terminal::printable,
};

/// Add books, tables of estimates, or games, each file as one book
///
/// It reads Edax's .dat and text, Egaroucid's .egbk3, tables with the columns `position,estimate`,
/// and games in any format that `solve` reads. A book that is cut off or damaged changes nothing.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank book import book.dat WTH_2023.wtb --db proofs.db
  xz -dc estimates.csv.xz | outflank book import - --name sensei --db proofs.db")]
pub(super) struct Args {
    /// A file, or - for standard input
    #[arg(value_name = "FILE", required = true, value_hint = clap::ValueHint::FilePath)]
    files: Vec<PathBuf>,

    /// The book's name; a number is added if it is taken [default: the file's name]
    #[arg(long, value_parser = parse_name)]
    name: Option<String>,

    #[command(flatten)]
    board: SizeArgs,

    /// The encoding of text, such as shift_jis [default: UTF-8, UTF-16 or Latin-1]
    #[arg(long, value_name = "NAME", value_parser = formats::encoding)]
    encoding: Option<&'static Encoding>,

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
    let options = ReadOptions { encoding: args.encoding, ..args.board.size.into() };
    let (mut opened, mut status) = (None, Status::Done);
    for path in &args.files {
        let ((source, name), file) = (source(path), path.to_string_lossy());
        let imported = match BookFile::open(&source, options) {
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
                book::import(store, content, args.name.as_ref().unwrap_or(&name), skip, show)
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
    let &Imported { ref book, is_new: new, unfinished } = imported;
    if output.json {
        return output::json(&Json { file, book: list::json(book), new, unfinished });
    }
    let verb = if new {
        "imported".to_owned()
    } else {
        format!("{} is there already as", printable(file))
    };
    let left = match unfinished {
        0 => String::new(),
        _ => format!("; {} unfinished games were left out", count(unfinished)),
    };
    output::line(format_args!("{verb} {}{left}", list::describe(book)))
}
