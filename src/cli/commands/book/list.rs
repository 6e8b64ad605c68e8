//! `outflank book list` and `outflank book remove`

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::ExistingArgs;
use crate::{
    api::open,
    cli::{
        process::{
            progress,
            signals::Interrupt,
            status::{Status, UsageError},
        },
        render::output::{self, OutputArgs, count},
    },
    store::{BookInfo, BookKind, Store},
    system::terminal::printable,
};

/// List the books of a database
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    database: ExistingArgs,

    #[command(flatten)]
    output: OutputArgs,
}

/// Delete what one import or growth added
#[derive(clap::Args)]
pub(super) struct RemoveArgs {
    /// The book's name, as `book list` shows it
    name: String,

    #[command(flatten)]
    database: ExistingArgs,

    #[command(flatten)]
    output: OutputArgs,
}

/// A book as JSON.
#[derive(Serialize)]
pub(super) struct Json<'a> {
    name: &'a str,
    kind: &'static str,
    positions: u64,
    games: u64,
    repeated: u64,
}

pub(super) fn json(book: &BookInfo) -> Json<'_> {
    let kind = match book.kind() {
        BookKind::Imported => "imported",
        BookKind::Games => "games",
        BookKind::Grown => "grown",
    };
    let BookInfo { name, positions, games, repeated, .. } = book;
    Json { name, kind, positions: *positions, games: *games, repeated: *repeated }
}

/// A book in words.
pub(super) fn describe(book: &BookInfo) -> String {
    let (positions, games) = (count(book.positions), count(book.games));
    let content = match (book.kind(), book.repeated) {
        (BookKind::Imported, _) => format!("estimates of {positions} positions"),
        (BookKind::Grown, _) => format!("estimates of {positions} positions, grown here"),
        (BookKind::Games, 0) => format!("{games} games"),
        (BookKind::Games, repeated) => {
            format!("{games} games, of which other books count {}", count(repeated))
        }
    };
    format!("{}: {content}", printable(&book.name))
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let books = open::to_read(&args.database.db)?.transaction().books()?;
    if books.is_empty() {
        progress::note("the database has no book; `book import` and `book grow` make one");
    }
    for book in &books {
        if args.output.json { output::json(&json(book))? } else { output::line(describe(book))? }
    }
    Ok(Status::Done)
}

/// The book called `name`, or else the only one whose file that could mean.
fn find(books: Vec<BookInfo>, name: &str) -> Option<BookInfo> {
    if let Some(book) = books.iter().find(|book| book.name == name) {
        return Some(book.clone());
    }
    let mut like = books.into_iter().filter(|book| {
        Path::new(name).file_name() == Some(book.name.as_ref())
            || Path::new(&book.name).file_stem() == Some(name.as_ref())
    });
    like.next().filter(|_| like.next().is_none())
}

/// The book of `store` that the user means by `name`.
pub(super) fn named(store: &Store, name: &str) -> Result<BookInfo> {
    let missing =
        format!("no book is called `{}`; `outflank book list` names them", printable(name));
    Ok(find(store.transaction().books()?, name).ok_or(UsageError(missing))?)
}

pub(super) fn remove(args: &RemoveArgs) -> Result<Status> {
    Interrupt::install()?;
    let store = Store::open_existing(&args.database.db)?;
    let book = named(&store, &args.name)?;
    store.remove_book(&book)?;
    match args.output.json {
        true => output::json(&json(&book))?,
        false => output::line(format_args!("removed {}", describe(&book)))?,
    }
    Ok(Status::Done)
}
