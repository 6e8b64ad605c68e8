//! Egaroucid's `.egbk3`.
//!
//! Its a1 is bit 63, so its boards are ours turned by half a turn. Every position stands for all its
//! rotations, so boards and moves are read and written as they are.

use std::io::{self, BufRead, Read};

use super::{
    BookRecord, Located, Worth,
    binary::{
        Damage, board_bytes, bytes, counted, header, legal_move, move_byte, read_position, score,
    },
};
use crate::{
    formats::fault::{Fault, fault},
    game::{Move, Position},
};

pub(super) const MAGIC: &[u8] = b"DICUORAGE";
const VERSION: u8 = 3;
const UNSET: i8 = -126;
const UNSET_MOVE: u8 = 125;
/// A level above this marks a value that a person typed in, and 255 one of unknown origin.
const HIGHEST_LEVEL: u8 = 60;
const UNKNOWN_LEVEL: u8 = 255;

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
    let depth = (level <= HIGHEST_LEVEL).then(|| position.empties().min(level.into()));
    Ok(BookRecord { depth, leaf, ..BookRecord::new(position, worth) })
}

pub(crate) fn header_bytes(count: u32) -> Vec<u8> {
    [MAGIC, &[VERSION], &count.to_le_bytes()].concat()
}

/// Writes the record of the canonical `position`, which a search of `depth` plies finds worth `discs`.
pub(crate) fn write_record(
    out: &mut impl io::Write,
    (position, discs): (&Position, i32),
    leaf: Option<(Move, i32)>,
    depth: Option<u32>,
) -> io::Result<()> {
    let level = depth.map_or(UNKNOWN_LEVEL, |depth| depth.min(HIGHEST_LEVEL.into()) as u8);
    let mut bytes = board_bytes(position);
    bytes.extend([discs as u8, level, 0, 0, 0, 0]);
    bytes.extend(match leaf {
        Some((turn, discs)) => [discs as u8, move_byte(turn), level],
        None => [UNSET as u8, UNSET_MOVE, UNKNOWN_LEVEL],
    });
    out.write_all(&bytes)
}
