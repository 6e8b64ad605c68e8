//! Edax's `book.dat`, and the text that its `book export` writes.

use std::{
    io::{self, BufRead, Read},
    iter,
    time::SystemTime,
};

use super::{
    BookRecord, Effort, Located, Worth,
    binary::{
        Damage, NO_MOVE, PASS, board_bytes, bytes, counted, header, legal_move, level_of_estimate,
        move_byte, read_position, score,
    },
};
use crate::{
    formats::{
        entry::Place,
        fault::{Fault, fault, quote},
        lines::Lines,
    },
    game::{Move, Position, Size},
};

pub(super) const MAGIC: &[u8] = b"XADEKOOB";
const VERSION: u8 = 4;
const UNSET: i8 = -127;
pub(crate) const HIGHEST_LEVEL: u8 = 60;

/// The most empties at which Edax's search at `level` is exact. With more, it is one of `level` plies.
fn solved(level: u8) -> u32 {
    match u32::from(level) {
        level @ ..=10 => 2 * level,
        11..=18 => 21,
        19..=24 => 24,
        25..=29 => 27,
        30..=35 => 30,
        level @ 36..=59 => level - 6,
        _ => 64,
    }
}

/// The record of `position`, whose leaf is the move `turn` with the score `discs`.
fn record(position: Position, level: u8, (discs, turn): (i32, u8)) -> Result<BookRecord, Damage> {
    if level > HIGHEST_LEVEL {
        return Err(Damage::Record("its level is above 60"));
    }
    let legal = || legal_move(&position, turn).ok_or(Damage::Record("its leaf is an illegal move"));
    let leaf = (turn != NO_MOVE).then(legal).transpose()?.zip(score(discs)?);
    let worth = position.final_score().map_or(Worth::Unset, |it| Worth::Stated(it.discs().into()));
    let is_solved = position.empties() <= solved(level);
    let effort = if is_solved { Effort::Solved } else { Effort::Plies(level.into()) };
    Ok(BookRecord { leaf, ..BookRecord::new(position, worth) }.found_by(effort))
}

pub(super) fn read(mut input: impl BufRead + Send + 'static) -> Result<Located<BookRecord>, Fault> {
    let [_, _, _, _, _, _, _, _, version, .., a, b, c, d] = header::<42>(&mut input)?;
    if version != VERSION {
        return Err(fault!("this Edax book has version {version}, and only {VERSION} can be read"));
    }
    Ok(counted(input, u32::from_le_bytes([a, b, c, d]), read_record))
}

/// A link's score is that of the record that it leads to, so it is checked and not kept. The bounds
/// of a record are widened estimates, not proofs.
fn read_record(input: &mut impl Read) -> Result<BookRecord, Damage> {
    let position = read_position(input)?;
    let [.., low, high, _, _, _, _, links, level] = bytes::<24>(input)?;
    let value = score(i16::from_le_bytes([low, high]).into())?;
    for _ in 0..links {
        let [discs, turn] = bytes(input)?;
        score((discs as i8).into())?;
        legal_move(&position, turn).ok_or(Damage::Record("a link is an illegal move"))?;
    }
    let [discs, turn] = bytes(input)?;
    let record = record(position, level, ((discs as i8).into(), turn))?;
    let stated = value.filter(|_| record.worth == Worth::Unset);
    Ok(BookRecord { worth: stated.map_or(record.worth, Worth::Stated), ..record })
}

/// The fields of `<cells> X,<level>,<leaf move>,<leaf score>`.
fn fields(line: &str) -> Option<(Position, u8, (i32, u8))> {
    let cells = Vec::from_iter(line.split(',').map(|cell| cell.trim().trim_matches(['"', '\''])));
    let [board, level, turn, discs] = cells[..] else { return None };
    let turn = match &*turn.to_ascii_lowercase() {
        "--" => NO_MOVE,
        "pa" => PASS,
        name => move_byte(Move::from_name(name, Size::Eight)?),
    };
    let position = board.parse().ok().filter(|_| board.len() > 64)?;
    Some((position, level.parse().ok()?, (discs.parse().ok()?, turn)))
}

pub(super) fn is_text(mut lines: Lines) -> bool {
    lines.next_content().is_some_and(|line| fields(line.content()).is_some())
}

pub(super) fn read_text(mut lines: Lines) -> Located<BookRecord> {
    Box::new(iter::from_fn(move || {
        let Some(line) = lines.next_content() else {
            return lines.fault.take().map(|(number, fault)| (Place::Line(number), Err(fault)));
        };
        let text = line.content();
        let found = fields(text)
            .ok_or_else(|| fault!("{} is not `board X,level,move,score`", quote(text)))
            .and_then(|(position, level, leaf)| {
                let record = record(position, level, leaf).map_err(|why| fault!("{why}"))?;
                let is_complete = leaf.1 == NO_MOVE && record.worth == Worth::Unset;
                Ok(if is_complete {
                    BookRecord { worth: Worth::Complete, ..record }
                } else {
                    record
                })
            });
        Some((Place::Line(line.number), found))
    }))
}

/// The header of a book of `count` records, none with fewer than `empties`.
pub(crate) fn header_bytes(level: u8, empties: u32, count: u32) -> Vec<u8> {
    const MIDGAME_ERROR: u32 = 2;
    const ENDCUT_ERROR: u32 = 1;
    let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    let mut date = now.split(['-', 'T', ':', 'Z']).filter_map(|part| part.parse::<u16>().ok());
    let mut bytes = [MAGIC, &[VERSION, 4]].concat();
    bytes.extend(date.next().unwrap_or_default().to_le_bytes());
    bytes.extend(date.map(|part| part as u8).chain([0]));
    let numbers = [level.into(), empties, MIDGAME_ERROR, ENDCUT_ERROR, 0, count];
    bytes.extend(numbers.into_iter().flat_map(u32::to_le_bytes));
    bytes
}

/// Writes the record of the canonical `position`, which is worth `discs`. It needs a `leaf` unless
/// every move is among the `links`. It has the book's `level`, unless that would make Edax take it for
/// solved and it is not.
pub(crate) fn write_record(
    out: &mut impl io::Write,
    (position, discs): (&Position, i32),
    links: &[(Move, i32)],
    leaf: Option<(Move, i32)>,
    (level, is_solved): (u8, bool),
) -> io::Result<()> {
    let level = if is_solved { level } else { level_of_estimate(position, level, solved) };
    let pair = |(turn, discs): (Move, i32)| [discs as u8, move_byte(turn)];
    let mut bytes = board_bytes(position);
    // Edax works out the counts of lines and the bounds again.
    bytes.extend([0; 16]);
    bytes.extend([discs as i16; 3].into_iter().flat_map(i16::to_le_bytes));
    bytes.extend([links.len() as u8, level]);
    bytes.extend(links.iter().copied().flat_map(pair));
    bytes.extend(match leaf {
        Some(leaf) => pair(leaf),
        None if position.is_over() => [discs as u8, NO_MOVE],
        None => [UNSET as u8, NO_MOVE],
    });
    out.write_all(&bytes)
}
