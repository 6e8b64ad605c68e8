//! The recorded games that training starts from.

use std::collections::HashSet;

use xxhash_rust::xxh3::Xxh3;

use crate::game::{Board, Position};

/// One game in this many is held apart to measure the fit.
const HELD_ONE_IN: u64 = 20;

/// The boards of a game, by falling number of empties.
pub(super) type Line = Vec<Board>;

/// Games to fit to, and games to measure on.
#[derive(Default)]
pub(crate) struct Corpus {
    pub(super) fitted: Vec<Line>,
    pub(super) held: Vec<Line>,
    excluded: HashSet<Position>,
}

fn absorb(hasher: &mut Xxh3, line: &Line) {
    for board in line {
        hasher.update(&board.mover.to_le_bytes());
        hasher.update(&board.opponent.to_le_bytes());
    }
}

impl Corpus {
    /// An empty corpus that takes no game that passes through one of `positions`, however turned.
    pub fn excluding(positions: impl IntoIterator<Item = Position>) -> Self {
        let excluded = positions.into_iter().map(|position| position.canonical().0).collect();
        Self { excluded, ..Self::default() }
    }

    /// Adds the game with these positions, and says so, unless it is excluded. Its moves decide
    /// whether it is held apart, so a game that is recorded twice is not on both sides.
    pub fn add(&mut self, game: &[Position]) -> bool {
        if !self.excluded.is_empty()
            && game.iter().any(|p| self.excluded.contains(&p.canonical().0))
        {
            return false;
        }
        let line: Line = game.iter().map(Position::board).collect();
        let mut hasher = Xxh3::new();
        absorb(&mut hasher, &line);
        if hasher.digest().is_multiple_of(HELD_ONE_IN) { &mut self.held } else { &mut self.fitted }
            .push(line);
        true
    }

    /// A fingerprint of the games and their order.
    pub(super) fn digest(&self) -> u64 {
        let mut hasher = Xxh3::new();
        self.fitted.iter().chain(&self.held).for_each(|line| absorb(&mut hasher, line));
        hasher.digest()
    }
}
