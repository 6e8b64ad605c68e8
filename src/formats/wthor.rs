//! The French federation's WTHOR game files: a 16-byte header, then 68 bytes a game.

use std::io::{self, Read};

use super::{
    Provenance,
    board::unsupported_size,
    entry::{Found, Item, Place},
    fault::{Fault, fault},
    game::Game,
    wthor_names::{Beside, Names},
};
use crate::game::{Move, Position, Size, Square};

pub(super) const HEADER_BYTES: usize = 16;
const GAME_BYTES: usize = 68;

/// The depth of theoretical scores in files that are too old to state it.
const OLD_DEPTH: u8 = 22;

/// Whether `start` opens a WTHOR file. Its century, date and zero bytes occur in no text.
pub(super) fn resembles(start: &[u8]) -> bool {
    matches!(start, [19..=21, 0..=99, 0..=12, 0..=31, _, _, _, 0, ..])
}

/// The games of a file. They end at the first fault in its length.
pub(super) fn games<R: Read>(
    mut input: R,
    beside: Beside,
) -> Result<impl Iterator<Item = Found> + use<R>, Fault> {
    let header = read_up_to(&mut input, HEADER_BYTES)?;
    let [_, _, _, _, a, b, c, d, names_low, names_high, y, z, width, kind, depth, _] = header[..]
    else {
        return Err(fault!("the WTHOR header is cut off"));
    };
    let promised = u64::from(u32::from_le_bytes([a, b, c, d]));
    let depth = match (width, kind) {
        _ if promised == 0 && [names_low, names_high] != [0, 0] => return Err(Fault::Names),
        (0 | 8, 0) if depth == 0 => OLD_DEPTH,
        (0 | 8, 0) => depth,
        (0 | 8, _) => return Err(fault!("this WTHOR file holds puzzles, not games")),
        _ => return Err(unsupported_size(width.into())),
    };
    let (players, events) = (Names::players(beside), Names::events(beside));
    let year = Some(u16::from_le_bytes([y, z])).filter(|&year| year > 0);
    let named_game = move |record: &[u8]| {
        let index = |at: usize| u16::from_le_bytes([record[at], record[at + 1]]);
        let mut game = game(record, depth)?;
        game.provenance = Provenance {
            event: events.get(index(0)),
            black: players.get(index(2)),
            white: players.get(index(4)),
            date: year.map(|year| year.to_string()),
            ..Provenance::default()
        };
        Ok(Item::from(game))
    };
    Ok((0..=promised).scan(false, move |has_failed, read| {
        let (record, place) = (read_up_to(&mut input, GAME_BYTES), Place::Game(read + 1));
        let fault = match record {
            _ if *has_failed => return None,
            Ok(record) if read == promised && record.is_empty() => return None,
            Ok(_) if read == promised => {
                fault!("the file goes on after the {promised} games that its header promises")
            }
            Ok(record) if record.len() == GAME_BYTES => return Some((place, named_game(&record))),
            Ok(_) => fault!("the file is cut off after {read} of its {promised} games"),
            Err(error) => error.into(),
        };
        *has_failed = true;
        Some((place, Err(fault)))
    }))
}

/// The game in `record`, whose theoretical score is that at `depth` empties.
fn game(record: &[u8], depth: u8) -> Result<Game, Fault> {
    let black_lead = |discs: u8| 2 * i32::from(discs) - 64;
    let (real, theoretical, moves) = (record[6], record[7], &record[8..]);
    let played = moves.iter().rposition(|&code| code != 0).map_or(0, |last| last + 1);
    let mut game = Game::new(Position::start(Size::Eight));
    for (number, code) in (1..).zip(&moves[..played]) {
        let (column, row) = ((code % 10).wrapping_sub(1), (code / 10).wrapping_sub(1));
        let square = Square::new(Size::Eight, column, row)
            .ok_or_else(|| fault!("move {number} has the code {code}, which is no square"))?;
        game.play(Move::Place(square))?;
    }
    // A game that stops before a move is played from that position was never analysed.
    if game.last().empties() < depth.into() {
        game.claim(depth.into(), black_lead(theoretical));
    }
    game.result = (real <= 64).then(|| format!("{real}-{}", 64 - real));
    game.claim_result(black_lead(real));
    Ok(game)
}

/// The next `count` bytes, or fewer at the end.
fn read_up_to(input: &mut impl Read, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count);
    input.take(count as u64).read_to_end(&mut bytes).map(|_| bytes)
}
