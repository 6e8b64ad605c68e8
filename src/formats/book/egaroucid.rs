//! Egaroucid's `.egbk3`.
//!
//! Its a1 is bit 63, so its boards are ours turned by half a turn. Every position stands for all its
//! rotations, so boards and moves are read and written as they are.

use std::io::{self, BufRead, Read};

use super::{
    BookRecord, Effort, Located, Worth,
    binary::{
        Damage, board_bytes, bytes, counted, header, legal_move, level_of_estimate, read_position,
        score,
    },
};
use crate::{
    formats::fault::{Fault, fault},
    game::Position,
};

pub(super) const MAGIC: &[u8] = b"DICUORAGE";
const VERSION: u8 = 3;
const UNSET: i8 = -126;
const UNSET_MOVE: u8 = 125;
/// A level above this marks a value that a person typed in, and 255 one of unknown origin.
const HIGHEST_LEVEL: u8 = 60;
const UNKNOWN_LEVEL: u8 = 255;

/// The most empties at which Egaroucid's search at `level` is exact.
fn solved(level: u8) -> u32 {
    match u32::from(level) {
        level @ ..=10 => 2 * level,
        11..=14 => 21,
        15..=19 => 22,
        20..=22 => 24,
        23..=26 => 26,
        27..=28 => 28,
        level @ 29..=51 => 30 + (level - 29) / 4 * 2,
        52 => 42,
        level => 2 * level - 60,
    }
}

/// The most empties from which its search at `level` goes to the end, if only selectively. With more,
/// it is one of `level` plies.
fn ended(level: u8) -> u32 {
    match u32::from(level) {
        ..=10 => solved(level),
        11..=12 => 25,
        13..=17 => 27,
        18..=19 => 29,
        20..=22 => 30,
        23..=24 => 32,
        25..=26 => 34,
        level @ 27..=51 => 36 + (level - 27) / 4 * 2,
        52 => 50,
        level => 2 * level - 52,
    }
}

pub(super) fn read(mut input: impl BufRead + Send + 'static) -> Result<Located<BookRecord>, Fault> {
    let [.., version, a, b, c, d] = header::<14>(&mut input)?;
    if version != VERSION {
        return Err(fault!("this Egaroucid book has version {version}; save it again as .egbk3"));
    }
    Ok(counted(input, u32::from_le_bytes([a, b, c, d]), read_record))
}

fn read_record(input: &mut impl Read) -> Result<BookRecord, Damage> {
    let position = read_position(input)?;
    let [value, level, _, _, _, _, leaf_score, leaf_move, _] = bytes(input)?;
    let worth = score((value as i8).into())?.map_or(Worth::Unset, Worth::Stated);
    // Egaroucid turns a board as it loads it and leaves its leaf as it was, so real books have
    // leaves that are not legal.
    let leaf_score = score((leaf_score as i8).into()).ok().flatten();
    let leaf = legal_move(&position, leaf_move).zip(leaf_score);
    let (record, empties) =
        (BookRecord { leaf, ..BookRecord::new(position, worth) }, position.empties());
    Ok(match level {
        _ if level > HIGHEST_LEVEL => record,
        _ if empties <= solved(level) => record.found_by(Effort::Solved),
        _ if empties <= ended(level) => record.found_by(Effort::Plies(empties)),
        _ => record.found_by(Effort::Plies(level.into())),
    })
}

pub(crate) fn header_bytes(count: u32) -> Vec<u8> {
    [MAGIC, &[VERSION], &count.to_le_bytes()].concat()
}

/// Writes the record of the canonical `position`, which is worth `discs`. It has no leaf, since
/// Egaroucid plays only moves that lead to records.
pub(crate) fn write_record(
    out: &mut impl io::Write,
    (position, discs): (&Position, i32),
    effort: Effort,
) -> io::Result<()> {
    let level = match effort {
        Effort::Solved => HIGHEST_LEVEL,
        Effort::Plies(0) => UNKNOWN_LEVEL,
        Effort::Plies(plies) => {
            level_of_estimate(position, plies.min(HIGHEST_LEVEL.into()) as u8, solved)
        }
    };
    let mut bytes = board_bytes(position);
    bytes.extend([discs as u8, level, 0, 0, 0, 0, UNSET as u8, UNSET_MOVE, UNKNOWN_LEVEL]);
    out.write_all(&bytes)
}
