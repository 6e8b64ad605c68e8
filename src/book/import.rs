//! Making a book of a file. It is all or nothing: a failure leaves the books as they were.

use crate::{
    analysis::search_error,
    formats::{
        BadEntry, Game, Provenance, Selection,
        book::{BookFile, BookRecord, Worth},
    },
    game::Position,
    store::{
        BookInfo, GameLabel, GamesDraft, LeftOut, ScoresDraft, Store, StoreError, StoredScore,
    },
};

/// The error of a score whose book states neither that nor a depth. It is less than a search's in
/// the opening, so such a book is taken at its word.
const UNSTATED_ERROR: f64 = 1.0;

/// The records or games between two reports of progress.
const REPORT_EVERY: u64 = 1 << 14;

/// What came of an import.
#[derive(Debug)]
pub(crate) struct Imported {
    pub book: BookInfo,
    /// `false` if the database had this content already, as `book`.
    pub is_new: bool,
    /// The games that were left out because they were not played to the end.
    pub unfinished: u64,
    /// The positions that were left out because they have no score.
    pub unscored: u64,
    /// The rows that were left out because another scores the same position.
    pub overruled: u64,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ImportError {
    #[error(transparent)]
    Bad(#[from] BadEntry),
    #[error("it is cut off or damaged: it lacks a position that follows {0}")]
    Dangling(Position),
    #[error(
        "it has no estimate and no finished game that is selected; estimates need a column named `estimate`, `value` or `score`"
    )]
    Empty,
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Imports `file`, opened with `selection`, as the book `name`.
///
/// `progress` is told how much has been read. A game that cannot
/// be read is told to `skip`, and costs no other; any fault in a book of scores refuses it whole.
pub(crate) fn import(
    store: &Store,
    file: BookFile,
    name: &str,
    selection: &Selection,
    skip: impl FnMut(BadEntry),
    progress: impl Fn(u64),
) -> Result<Imported, ImportError> {
    let tick = |read: u64| {
        if read.is_multiple_of(REPORT_EVERY) {
            progress(read);
        }
    };
    let written = match file {
        BookFile::Scores(records) => write_scores(store, name, records, selection, tick),
        BookFile::Games(games) => write_games(store, name, games, skip, tick),
    };
    match written {
        Ok(draft) if draft.book.positions + draft.book.games > 0 => {
            let (book, is_new) = store.publish_book(draft.book)?;
            Ok(Imported { book, is_new, ..draft })
        }
        failed => {
            // The first failure is the one to report, and a later sweep can do this one's work.
            let _ = store.sweep_books();
            Err(failed.err().unwrap_or(ImportError::Empty))
        }
    }
}

fn write_scores(
    store: &Store,
    name: &str,
    records: impl Iterator<Item = Result<BookRecord, BadEntry>>,
    selection: &Selection,
    tick: impl Fn(u64),
) -> Result<Imported, ImportError> {
    let mut draft = ScoresDraft::new(store, name)?;
    for (read, record) in (1..).zip(records) {
        let BookRecord { position, worth, depth, error, leaf } = record?;
        // Another program's search is taken to be as good as ours at the same depth.
        let by_depth = depth.map(|depth| search_error(&position, depth, 3));
        let (error, depth) = (error.or(by_depth).unwrap_or(UNSTATED_ERROR), depth.unwrap_or(0));
        let score = StoredScore { discs: 0.0, error, depth, leaf };
        match worth {
            Worth::Stated(discs) => draft.add(&position, StoredScore { discs, ..score })?,
            Worth::OneMove => draft.add_move(&position, score)?,
            _ => draft.add_unset(&position, score, worth == Worth::Complete)?,
        }
        tick(read);
    }
    // Scores are backed up through every position, so `--empties` can apply only now.
    let is_wanted =
        |empties| selection.empties.as_ref().is_none_or(|it| it.numbers().contains(&empties));
    let (book, LeftOut { unscored, overruled, dangling }) = draft.finish(is_wanted)?;
    match dangling.filter(|_| selection.limit.is_none()) {
        Some(position) => Err(ImportError::Dangling(position)),
        None => Ok(Imported { book, is_new: true, unfinished: 0, unscored, overruled }),
    }
}

fn write_games(
    store: &Store,
    name: &str,
    games: impl Iterator<Item = Result<Game, BadEntry>>,
    mut skip: impl FnMut(BadEntry),
    tick: impl Fn(u64),
) -> Result<Imported, ImportError> {
    let (mut draft, mut unfinished) =
        (GamesDraft::new(store, name, &store.transaction().books()?)?, 0);
    for (read, game) in (1..).zip(games) {
        match game {
            Ok(game) => unfinished += u64::from(!draft.add(game.positions(), label(&game))?),
            Err(bad) if bad.is_io() => return Err(bad.into()),
            Err(bad) => skip(bad),
        }
        tick(read);
    }
    Ok(Imported { book: draft.finish()?, is_new: true, unfinished, unscored: 0, overruled: 0 })
}

fn label(game: &Game) -> GameLabel {
    let Provenance { black, white, event, date, .. } = game.provenance.clone();
    GameLabel { year: year(game), black, white, event, date }
}

/// The first number of four digits in the date of `game`, or 0.
fn year(game: &Game) -> u32 {
    let date = game.provenance.date.as_deref().unwrap_or_default();
    let digits = date.split(|c: char| !c.is_ascii_digit()).find(|digits| digits.len() == 4);
    digits.and_then(|digits| digits.parse().ok()).unwrap_or(0)
}
