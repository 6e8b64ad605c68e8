//! An opponent of a chosen strength, whose games vary with a seed.
//!
//! A weak level looks only a little way ahead and misjudges each move by a random amount. So it
//! often confuses two moves that look alike, and seldom throws away a corner for nothing.

use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Advice, Advisor, Book, BookError, Limits, NoBook, Opinion, Survey, study::full_width};
use crate::game::{Move, Position};

/// How one level chooses.
struct Style {
    /// The plies that it looks ahead. With none it counts discs and corners, as a beginner does.
    depth: u32,
    /// The standard deviation of its misjudgements, in discs.
    noise: f64,
    /// The empties from which it sees to the end of the game.
    endgame: u32,
}

/// Levels 1 to 9. `benches/openings` plays each against the one before.
const STYLES: [Style; 9] = [
    Style { depth: 0, noise: 2.0, endgame: 0 },
    Style { depth: 1, noise: 14.0, endgame: 0 },
    Style { depth: 1, noise: 8.5, endgame: 0 },
    Style { depth: 1, noise: 5.5, endgame: 0 },
    Style { depth: 2, noise: 4.5, endgame: 4 },
    Style { depth: 2, noise: 2.6, endgame: 6 },
    Style { depth: 3, noise: 1.8, endgame: 7 },
    Style { depth: 4, noise: 1.0, endgame: 9 },
    Style { depth: 5, noise: 0.2, endgame: 12 },
];

/// The discs that a corner is worth to a beginner.
const CORNER: f64 = 12.0;

/// Full strength varies its moves until there are this many discs on the board, by this much noise.
const VARIED_DISCS: u32 = 20;
const VARIETY: f64 = 0.4;

/// A strength of play, from 1 to 10.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Level(u8);

impl Level {
    pub const FULL: Self = Self(10);

    pub fn new(level: u8) -> Option<Self> {
        (1..=Self::FULL.0).contains(&level).then_some(Self(level))
    }
}

/// Who is playing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Strength {
    pub level: Level,
    pub seed: u64,
}

/// Random misjudgements with a standard deviation of 1, which `seed` and `position` decide.
fn misjudgements(seed: u64, position: &Position) -> impl FnMut() -> f64 + use<> {
    let mut rng = Pcg64::seed_from_u64(xxh3_64_with_seed(position.to_string().as_bytes(), seed));
    // A sum of three uniform numbers is bell-shaped, and has no far tail.
    move || (0..3).map(|_| rng.random_range(-1.0..1.0)).sum()
}

/// The item with the highest score.
fn highest<T>(scored: impl Iterator<Item = (f64, T)>) -> Option<T> {
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}

impl Style {
    /// Its move in `position`, and what that move is worth without the noise.
    fn choose(&self, position: &Position, most_depth: u32, seed: u64) -> Option<Opinion> {
        let (mut noise, empties) = (misjudgements(seed, position), position.empties());
        let depth = if empties <= self.endgame { empties + 1 } else { self.depth.min(most_depth) };
        let scored = position.children().map(|(turn, child)| {
            let discs = -full_width(&child, depth.saturating_sub(1));
            let looks = if self.depth == 0 { greed(turn, &child) } else { discs };
            (looks + self.noise * noise(), (turn, discs))
        });
        let (turn, discs) = highest(scored)?;
        Some(Opinion::of_search(position, (depth.min(empties).max(1), 0), discs, Some(turn)))
    }
}

/// What a beginner sees in `turn`, which leads to `child`: discs, and a corner taken or offered.
fn greed(turn: Move, child: &Position) -> f64 {
    let (board, corners) = (child.board(), child.size().corners());
    let takes = matches!(turn, Move::Place(square) if square.bit() & corners != 0);
    let offers = board.moves(child.size()) & corners != 0;
    f64::from(board.opponent.count_ones()) + CORNER * (f64::from(takes) - f64::from(offers) / 4.0)
}

impl Advisor<'_> {
    /// The move of a player of `strength` in the last position of `game`. Full strength plays as
    /// [`choose`](Self::choose) does, but picks at random among equally good openings. The other
    /// levels take milliseconds, and know nothing of the database.
    pub fn play(
        &mut self,
        game: &[Position],
        Strength { level, seed }: Strength,
        limits: Limits,
        proof_time: Duration,
    ) -> Result<Advice, BookError> {
        let position = game.last().expect("a game has a start");
        if let Some(style) = STYLES.get(usize::from(level.0) - 1) {
            let opinion = style.choose(position, limits.depth, seed);
            let proven = NoBook.recall(position)?;
            // A move that ends the game has a known score, which must not correct a weak choice.
            return Ok(Advice {
                estimate: opinion.filter(|_| proven.bounds.value().is_none()),
                proven,
            });
        }
        let discs = u32::from(position.size().squares()) - position.empties();
        if discs >= VARIED_DISCS || self.promise(game)?.is_some() {
            return self.choose(game, limits, proof_time);
        }
        let Survey { advice, moves, .. } = match self.book_advice(position)? {
            Some(_) => Survey::recall(self.book, position)?,
            None => self.survey(position, limits, |_| {})?,
        };
        let Some(estimate) = advice.estimate else { return Ok(advice) };
        let mut noise = misjudgements(seed, position);
        let scored = moves.iter().map(|it| (f64::from(it.score()) + VARIETY * noise(), it));
        let chosen = highest(scored).map(|it| Opinion {
            score: it.score(),
            best: Some(it.turn),
            ..estimate
        });
        Ok(Advice::new(advice.proven, chosen))
    }
}
