//! A game, replayed move by move as it is read.

use std::cmp::Ordering;

use super::{
    Answer, Provenance,
    fault::{Fault, fault},
    variations::Variations,
};
use crate::game::{Color, Move, Position};

/// A start and the positions that legal moves lead to from it.
#[derive(Clone, Debug)]
pub(crate) struct Game {
    /// Its place in the input, as for an entry.
    pub id: u64,
    pub provenance: Provenance,
    pub variations: Variations,
    /// The result that the record gives, as PGN spells it: `40-24`, or `1-0` without the discs.
    pub result: Option<String>,
    /// Never empty.
    positions: Vec<Position>,
    /// The number of moves that the record has written so far.
    pub(super) written: u32,
    /// What the record says that Black scores with perfect play, by the number of empties.
    claims: Vec<(u32, i32)>,
    /// The number of discs that were placed before the players took over.
    dealt: u32,
}

impl Game {
    pub(super) fn new(start: Position) -> Self {
        let (id, provenance, written, claims, dealt) = Default::default();
        let (variations, result) = Default::default();
        Self { id, provenance, variations, result, positions: vec![start], written, claims, dealt }
    }

    /// The start, then the position after each move. A pass is a move, written or not.
    pub fn positions(&self) -> &[Position] {
        &self.positions
    }

    /// Marks its first `moves`, not counting passes, as dealt to the players, as an XOT opening is.
    pub fn deal(&mut self, moves: u32) {
        self.dealt = moves;
    }

    /// The index in [`positions`](Self::positions) at which the players took over. The moves before
    /// it were dealt, and are nobody's.
    pub fn dealt(&self) -> usize {
        let empties = self.positions[0].empties().saturating_sub(self.dealt);
        let found = self.positions.iter().position(|it| it.empties() == empties);
        found.unwrap_or(self.positions.len() - 1)
    }

    /// Its moves, passes included.
    pub fn moves(&self) -> impl Iterator<Item = Move> {
        self.positions.windows(2).filter_map(|pair| {
            pair[0].children().find(|(_, child)| *child == pair[1]).map(|(turn, _)| turn)
        })
    }

    /// Undoes the last disc placed and any pass after it, and tells whether there was one.
    pub(super) fn take_back(&mut self) -> bool {
        let empties = self.last().empties();
        let Some(before) = self.positions.iter().rposition(|at| at.empties() > empties) else {
            return false;
        };
        self.positions.truncate(before + 1);
        self.written = self.written.saturating_sub(1);
        true
    }

    /// Where the record ends.
    pub fn last(&self) -> Position {
        *self.positions.last().expect("a game has a start")
    }

    /// What the record says of its first position with `empties` empty squares.
    pub fn claimed(&self, empties: u32) -> Option<Answer> {
        self.at(Some(empties)).ok()?.1
    }

    /// Plays `turn`, after the forced pass that a record may have left out.
    pub(super) fn play(&mut self, turn: Move) -> Result<(), Fault> {
        self.play_as(None, turn)
    }

    /// As [`play`](Self::play), for a record that may say whose move it is.
    pub(super) fn play_as(&mut self, side: Option<Color>, turn: Move) -> Result<(), Fault> {
        let mut position = self.last();
        self.written += 1;
        // Some programs close a finished game with a pass by one side or both.
        if turn == Move::Pass && position.is_over() {
            return Ok(());
        }
        let (number, size) = (self.written, position.size());
        let illegal = |why: &dyn std::fmt::Display| {
            fault!("move {number}, {}, is illegal: {why}", turn.name(size))
        };
        let mut next = position.play(turn);
        if next.is_err()
            && let Ok(passed) = position.play(Move::Pass)
        {
            position = passed;
            self.positions.push(passed);
            next = passed.play(turn);
        }
        if side.is_some_and(|side| side != position.side()) && !position.is_over() {
            return Err(illegal(&format_args!("it is {:?}'s turn", position.side())));
        }
        self.positions.push(next.map_err(|why| illegal(&why))?);
        Ok(())
    }

    /// Notes that the record gives Black `discs` with perfect play from `empties` empty squares.
    pub(super) fn claim(&mut self, empties: u32, discs: i32) {
        self.claims.push((empties, discs));
    }

    /// Notes that the record gives the side to move `discs` in its last position.
    pub(super) fn claim_last(&mut self, discs: i32) {
        let last = self.last();
        self.claim(last.empties(), for_black(&last) * discs);
    }

    /// Notes how the record says that Black's result compares with a draw.
    pub(super) fn note_winner(&mut self, lead: Ordering) {
        self.result = Some(["0-1", "1/2-1/2", "1-0"][(lead as i8 + 1) as usize].to_owned());
    }

    /// Notes the recorded result for Black. Only that of a game played out is a position's value.
    pub(super) fn claim_result(&mut self, discs: i32) {
        if self.last().is_over() {
            self.claim(self.last().empties(), discs);
        }
    }

    /// The first position with `empties` empty squares, or else the last of all, and what the
    /// record says of it.
    pub(super) fn at(&self, empties: Option<u32>) -> Result<(Position, Option<Answer>), Fault> {
        let position = match empties {
            None => self.last(),
            Some(empties) => {
                *self.positions.iter().find(|p| p.empties() == empties).ok_or_else(|| {
                    let (first, last) = (self.positions[0].empties(), self.last().empties());
                    fault!("the game never has {empties} empties: it goes from {first} to {last}")
                })?
            }
        };
        let sign = for_black(&position);
        let claim = self.claims.iter().find(|(empties, _)| *empties == position.empties());
        Ok((position, claim.map(|(_, discs)| Answer::exact(sign * discs))))
    }
}

/// The factor between a score for Black and one for the side to move.
fn for_black(position: &Position) -> i32 {
    if position.side() == Color::Black { 1 } else { -1 }
}
