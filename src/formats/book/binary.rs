//! What the binary books of Edax and Egaroucid have in common.

use std::io::{self, BufRead, ErrorKind, Read};

use super::{BookRecord, Located};
use crate::{
    formats::{
        entry::Place,
        fault::{Fault, fault},
    },
    game::{Board, Color, Move, Position, Size, Square},
};

/// The byte for a pass. A square is its bit number.
pub(super) const PASS: u8 = 64;
/// The byte for no move.
pub(super) const NO_MOVE: u8 = 65;

/// The `count` records of a binary book, each read by `read`. Neither format
/// has a checksum, so the count is all that shows a cut between two records.
pub(super) fn counted<R: BufRead + Send + 'static>(
    mut input: R,
    count: u32,
    read: fn(&mut R) -> Result<BookRecord, Damage>,
) -> Located<BookRecord> {
    let records = (1..=u64::from(count) + 1).filter_map(move |number| {
        let record = match number > u64::from(count) {
            false => read(&mut input).map(Some),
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
pub(super) enum Damage {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{0}")]
    Record(&'static str),
}

pub(super) fn bytes<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

pub(super) fn header<const N: usize>(input: &mut impl Read) -> Result<[u8; N], Fault> {
    bytes(input).map_err(|error| match error.kind() {
        ErrorKind::UnexpectedEof => fault!("it is cut off in its header"),
        _ => error.into(),
    })
}

pub(super) fn read_position(input: &mut impl Read) -> Result<Position, Damage> {
    let (mover, opponent) = (u64::from_le_bytes(bytes(input)?), u64::from_le_bytes(bytes(input)?));
    let centre = Position::start(Size::Eight).board();
    let has_centre = (centre.mover | centre.opponent) & !(mover | opponent) == 0;
    Position::from_board(Board { mover, opponent }, Size::Eight, Color::Black)
        .filter(|_| has_centre)
        .ok_or(Damage::Record("its board is impossible"))
}

pub(super) fn board_bytes(position: &Position) -> Vec<u8> {
    let Board { mover, opponent } = position.board();
    [mover.to_le_bytes(), opponent.to_le_bytes()].concat()
}

/// The move that `byte` stands for, if it is legal in `position`.
pub(super) fn legal_move(position: &Position, byte: u8) -> Option<Move> {
    match Square::from_index(byte) {
        Some(square) => {
            (position.board().moves(Size::Eight) & square.bit() != 0).then_some(Move::Place(square))
        }
        None => (byte == PASS && position.must_pass()).then_some(Move::Pass),
    }
}

pub(super) fn move_byte(turn: Move) -> u8 {
    if let Move::Place(square) = turn { square.index() } else { PASS }
}

/// `score` in discs, unless it is unset. Edax writes -127 for that and Egaroucid -126, also into
/// Edax's format, and Edax negates either when it links a position that has no score.
pub(super) fn score(score: i32) -> Result<Option<f64>, Damage> {
    match score.abs() {
        ..=64 => Ok(Some(score.into())),
        126 | 127 => Ok(None),
        _ => Err(Damage::Record("a score is not from -64 to 64")),
    }
}

/// The highest level up to `level` that does not pass an estimate of `position` off as its value.
/// `solved` gives the most empties at which a level's search is exact.
pub(super) fn level_of_estimate(position: &Position, level: u8, solved: fn(u8) -> u32) -> u8 {
    (0..=level).rfind(|&level| solved(level) < position.empties()).unwrap_or(0)
}
