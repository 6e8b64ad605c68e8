//! The French federation's WTHOR game files: a 16-byte header, then 68 bytes a game.

use std::io::{self, Read};

use super::{
    board::unsupported_size,
    entry::{Found, Item, Place},
    fault::{Fault, fault},
    game::Game,
};
use crate::game::{Move, Position, Size, Square};

const HEADER_BYTES: usize = 16;
const GAME_BYTES: usize = 68;

/// The depth of theoretical scores in files that are too old to state it.
const OLD_DEPTH: u8 = 22;

/// Whether `start` opens a WTHOR file. Its century, date and zero bytes occur in no text.
pub(super) fn resembles(start: &[u8]) -> bool {
    matches!(start, [19..=21, 0..=99, 0..=12, 0..=31, _, _, _, 0, ..])
}

/// The games of a file.
pub(super) struct Games<R> {
    input: R,
    promised: u64,
    read: u64,
    depth: u8,
    is_done: bool,
}

impl<R: Read> Games<R> {
    pub fn new(mut input: R) -> Result<Self, Fault> {
        let header = read_up_to(&mut input, HEADER_BYTES)?;
        let [_, _, _, _, a, b, c, d, names_low, names_high, _, _, width, kind, depth, _] =
            header[..]
        else {
            return Err(fault!("the WTHOR header is cut off"));
        };
        let promised = u32::from_le_bytes([a, b, c, d]).into();
        match (width, kind) {
            _ if promised == 0 && [names_low, names_high] != [0, 0] => Err(Fault::Names),
            (0 | 8, 0) => {
                let depth = if depth == 0 { OLD_DEPTH } else { depth };
                Ok(Self { input, promised, read: 0, depth, is_done: false })
            }
            (0 | 8, _) => Err(fault!("this WTHOR file holds puzzles, not games")),
            _ => Err(unsupported_size(width.into())),
        }
    }

    fn game(&self, record: &[u8]) -> Result<Item, Fault> {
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
        if game.last().empties() < self.depth.into() {
            game.claim(self.depth.into(), black_lead(theoretical));
        }
        game.claim_result(black_lead(real));
        Ok(game.into())
    }
}

impl<R: Read> Iterator for Games<R> {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        if self.is_done {
            return None;
        }
        let (read, promised) = (self.read, self.promised);
        self.read += 1;
        let fault = match read_up_to(&mut self.input, GAME_BYTES) {
            Ok(record) if read == promised && record.is_empty() => None,
            Ok(_) if read == promised => {
                Some(fault!("the file goes on after the {promised} games that its header promises"))
            }
            Ok(record) if record.len() == GAME_BYTES => {
                return Some((Place::Game(self.read), self.game(&record)));
            }
            Ok(_) => Some(fault!("the file is cut off after {read} of its {promised} games")),
            Err(error) => Some(error.into()),
        };
        self.is_done = true;
        fault.map(|fault| (Place::Game(self.read), Err(fault)))
    }
}

/// The next `count` bytes, or fewer at the end.
fn read_up_to(input: &mut impl Read, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count);
    input.take(count as u64).read_to_end(&mut bytes).map(|_| bytes)
}
