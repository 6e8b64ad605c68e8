//! Opening books as other programs keep them, tables of estimates, and games to count.
//!
//! A file is recognised by its content and read as a stream. `docs/books.md` describes the formats.

pub(crate) mod edax;
pub(crate) mod egaroucid;
pub(crate) mod table;

use std::{
    io::{self, BufRead, BufReader, Cursor, ErrorKind, Read},
    sync::Arc,
};

use super::{
    BadEntry, Game, ReadOptions, Source,
    entry::{Origin, Place},
    fault::{Fault, fault},
    lines::Lines,
    source::{Items, recognise},
    stream::{self, Stream},
};
use crate::game::{Board, Color, Move, Position, Size, Square};

/// The byte for a pass, in both programs' formats. A square is its bit number.
const PASS: u8 = 64;
/// The byte for no move.
const NO_MOVE: u8 = 65;

/// Enough bytes to tell the formats apart: the first line of Edax's text in UTF-16.
const SIGNATURE_BYTES: u64 = 256;

/// The most bad entries that may come before the one that shows what a file holds.
const MOST_BAD: usize = 100;

/// What a book says of one position. Scores are for the side to move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BookRecord {
    pub position: Position,
    /// `None` if it has to be worked out from the leaf and the positions after the other moves.
    pub discs: Option<f64>,
    /// The plies searched, if the book says.
    pub depth: Option<u32>,
    /// The standard deviation of `discs`, if the book says.
    pub error: Option<f64>,
    /// A move that leads to no position of the book, and its score.
    pub leaf: Option<(Move, f64)>,
    /// Whether the book says that every move leads to one of its positions.
    pub is_complete: bool,
}

type Boxed<T> = Box<dyn Iterator<Item = T> + Send>;
type Located<T> = Boxed<(Place, Result<T, Fault>)>;

/// The content of a file, read as it is asked for.
pub(crate) enum BookFile {
    Scores(Boxed<Result<BookRecord, BadEntry>>),
    Games(Boxed<Result<Game, BadEntry>>),
}

impl BookFile {
    /// Reads as far as it takes to tell what `source` holds.
    pub fn open(source: &Source, options: ReadOptions) -> Result<Self, BadEntry> {
        Self::recognise(source, options).map_err(|fault| bad(source.name(), Place::Whole, fault))
    }

    fn recognise(source: &Source, options: ReadOptions) -> Result<Self, Fault> {
        let (mut input, mut start) = (stream::unzipped(source.stream()?)?, Vec::new());
        input.by_ref().take(SIGNATURE_BYTES).read_to_end(&mut start)?;
        let input: Stream = Box::new(Cursor::new(start.clone()).chain(input));
        let lines = |input: Stream| Lines::new(input, &start, options.encoding);
        let scores = if start.starts_with(edax::MAGIC) {
            edax::read(BufReader::new(input))?
        } else if start.starts_with(egaroucid::MAGIC) {
            egaroucid::read(BufReader::new(input))?
        } else if edax::is_text(lines(Box::new(Cursor::new(start.clone())))) {
            edax::read_text(lines(input))
        } else {
            let items = recognise(input, options, Some(source.name()), None)?;
            return Self::of_items(source.name(), items);
        };
        Ok(Self::Scores(located(source.name(), scores)))
    }

    /// A table of estimates or a list of games, as the first good one of `items` shows.
    fn of_items(name: Arc<str>, mut items: Items) -> Result<Self, Fault> {
        let mut first = Vec::new();
        while first.len() < MOST_BAD
            && first.last().is_none_or(|it: &(_, Result<_, _>)| it.1.is_err())
        {
            let Some(found) = items.next() else { break };
            first.push(found);
        }
        let is_table = match &first.last().ok_or(fault!("it holds no book, table or game"))?.1 {
            Ok(item) if table::has_estimate(&item.game) => true,
            Ok(item) if item.is_board => {
                return Err(fault!("it holds boards, but no column named `estimate`"));
            }
            Ok(_) => false,
            // Nothing shows what it is, so its first fault is reported as a damaged book's.
            Err(_) => true,
        };
        let games = first.into_iter().chain(items).map(|(place, it)| (place, it.map(|it| it.game)));
        if !is_table {
            return Ok(Self::Games(located(name, Box::new(games))));
        }
        let rows = games.filter_map(|(place, game)| {
            Some((place, game.and_then(|game| table::record(&game)).transpose()?))
        });
        Ok(Self::Scores(located(name, Box::new(rows))))
    }
}

fn bad(source: Arc<str>, place: Place, fault: Fault) -> BadEntry {
    BadEntry { id: 0, origin: Origin { source, place }, fault }
}

fn located<T: 'static>(name: Arc<str>, items: Located<T>) -> Boxed<Result<T, BadEntry>> {
    Box::new(items.map(move |(place, it)| it.map_err(|fault| bad(Arc::clone(&name), place, fault))))
}

/// The `count` records of a binary book, each read by `read`, which may pass over one. Neither
/// format has a checksum, so the count is all that shows a cut between two records.
fn counted<R: BufRead + Send + 'static>(
    mut input: R,
    count: u32,
    read: fn(&mut R) -> Result<Option<BookRecord>, Damage>,
) -> Located<BookRecord> {
    let records = (1..=u64::from(count) + 1).filter_map(move |number| {
        let record = match number > u64::from(count) {
            false => read(&mut input),
            true => match input.fill_buf() {
                Ok([]) => Ok(None),
                Ok(_) => {
                    return Some(Err(fault!("it is damaged: more follows its {count} records")));
                }
                Err(error) => Err(error.into()),
            },
        };
        let fault = |damage| match damage {
            Damage::Io(error) if error.kind() == ErrorKind::UnexpectedEof => {
                fault!("it is cut off in record {number} of {count}")
            }
            Damage::Io(error) => error.into(),
            Damage::Record(what) => fault!("record {number} of {count} is damaged: {what}"),
        };
        record.map_err(fault).transpose()
    });
    Box::new(records.map(|record| (Place::Whole, record)))
}

/// Why a record cannot be read.
#[derive(Debug, thiserror::Error)]
enum Damage {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{0}")]
    Record(&'static str),
}

fn bytes<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

fn header<const N: usize>(input: &mut impl Read) -> Result<[u8; N], Fault> {
    bytes(input).map_err(|error| match error.kind() {
        ErrorKind::UnexpectedEof => fault!("it is cut off in its header"),
        _ => error.into(),
    })
}

fn read_position(input: &mut impl Read) -> Result<Position, Damage> {
    let (mover, opponent) = (u64::from_le_bytes(bytes(input)?), u64::from_le_bytes(bytes(input)?));
    let centre = Position::start(Size::Eight).board();
    let has_centre = (centre.mover | centre.opponent) & !(mover | opponent) == 0;
    Position::from_board(Board { mover, opponent }, Size::Eight, Color::Black)
        .filter(|_| has_centre)
        .ok_or(Damage::Record("its board is impossible"))
}

fn board_bytes(position: &Position) -> Vec<u8> {
    let Board { mover, opponent } = position.board();
    [mover.to_le_bytes(), opponent.to_le_bytes()].concat()
}

/// The move that `byte` stands for, if it is legal in `position`.
fn legal_move(position: &Position, byte: u8) -> Option<Move> {
    match Square::from_index(byte) {
        Some(square) => {
            (position.board().moves(Size::Eight) & square.bit() != 0).then_some(Move::Place(square))
        }
        None => (byte == PASS && position.must_pass()).then_some(Move::Pass),
    }
}

fn move_byte(turn: Move) -> u8 {
    if let Move::Place(square) = turn { square.index() } else { PASS }
}

/// `score` in discs, unless it is the format's mark for `unset`.
fn score(score: i32, unset: i8) -> Result<Option<f64>, Damage> {
    match score {
        -64..=64 => Ok(Some(score.into())),
        _ if score == i32::from(unset) => Ok(None),
        _ => Err(Damage::Record("a score is not from -64 to 64")),
    }
}
