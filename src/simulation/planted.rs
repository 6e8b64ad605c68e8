//! Made-up values on Othello's real graph of moves, for proofs that are too large to have real ones.
//!
//! Values are drawn from the root down as they are asked for, and obey the minimax rule across
//! transpositions: no move beats its position, and one reaches it. The first is kept by giving a
//! floor to the children of every fixed position. For the second, a best move is reserved as soon
//! as a position is used. Very rarely other positions have fixed all its moves by then, or the
//! game really ends there; that is counted as a flaw.

use rustc_hash::FxHashMap;

use super::model::{self, Draw, Luck, Regression};
use crate::game::Position;

/// A position with no more moves than this has its best one reserved at once, while it still can.
const FEW_MOVES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// Its value may yet change, though not to below its floor.
    Drawn,
    /// Its value is final, and no move beats it.
    Fixed,
    /// A move that reaches its value is fixed too.
    Planted,
}

#[derive(Clone, Copy)]
struct Cell {
    drawn: i8,
    floor: i8,
    stage: Stage,
}

impl Cell {
    fn new(discs: i32, stage: Stage) -> Self {
        let floor = if stage == Stage::Drawn { -64 } else { discs as i8 };
        Self { drawn: discs as i8, floor, stage }
    }

    fn value(self) -> i32 {
        self.drawn.max(self.floor).into()
    }
}

pub(super) struct Planted {
    child: Regression,
    seed: u64,
    /// By a hash, as there are tens of millions. A collision would only be one more flaw.
    cells: FxHashMap<Luck, Cell>,
    pub planted: u64,
    pub flaws: u64,
}

impl Planted {
    pub fn new(child: Regression, seed: u64) -> Self {
        Self { child, seed, cells: FxHashMap::default(), planted: 0, flaws: 0 }
    }

    /// The value of `position` as it stands. One that no move has led to is as it looks.
    pub fn peek(&self, position: &Position) -> i32 {
        self.cell(position).map_or_else(|| even(model::evaluation(position).into()), Cell::value)
    }

    /// The final value of `position`. That of a best move is then final too.
    pub fn settle(&mut self, position: &Position) -> i32 {
        let known = self.cell(position);
        let mut value = self.peek(position);
        match known.map(|cell| cell.stage) {
            Some(Stage::Planted) => return value,
            Some(Stage::Fixed) => {}
            Some(Stage::Drawn) | None => {
                let (lowest, highest) = self.reach(position);
                value =
                    value.clamp(lowest, highest).max(known.map_or(-64, |cell| cell.floor.into()));
                self.fix(position, value);
            }
        }
        self.reserve(position, value);
        value
    }

    /// Makes `value` final for `position`, and draws the values of its moves.
    pub fn fix(&mut self, position: &Position, value: i32) {
        self.cells.insert(Luck::of(position, self.seed), Cell::new(value, Stage::Fixed));
        let before = model::evaluation(position);
        for (_, next) in position.children().filter(|(_, next)| !next.is_over()) {
            let luck = Luck::of(&next, self.seed);
            let cell = self.cells.entry(luck).or_insert_with(|| {
                let terms = model::child_terms(value, before, model::evaluation(&next));
                Cell::new(even(self.child.draw(&terms, luck.normal(Draw::Value))), Stage::Drawn)
            });
            if cell.stage == Stage::Drawn {
                cell.floor = cell.floor.max(-value as i8);
            }
        }
    }

    /// Makes a move of `position` reach `value`: one that does already, or the best that can.
    fn reserve(&mut self, position: &Position, value: i32) {
        self.cells.insert(Luck::of(position, self.seed), Cell::new(value, Stage::Planted));
        self.planted += 1;
        let mut moves = Vec::from_iter(
            position.children().filter_map(|(_, next)| Some((self.cell(&next)?, next))),
        );
        if moves.iter().any(|(cell, _)| cell.stage > Stage::Drawn && cell.value() == -value) {
            return;
        }
        moves.retain(|(cell, _)| cell.stage == Stage::Drawn && i32::from(cell.floor) <= -value);
        moves.sort_by_key(|(cell, _)| cell.drawn);
        let can_reach = |next: &&Position| {
            let (lowest, highest) = self.reach(next);
            (lowest..=highest).contains(&-value)
        };
        let Some(best) = moves.iter().map(|(_, next)| next).find(can_reach) else {
            self.flaws += 1;
            return;
        };
        self.fix(best, -value);
        if best.children().count() <= FEW_MOVES {
            self.reserve(best, -value);
        }
    }

    /// The least and the most that the moves of `position` let it be worth.
    fn reach(&self, position: &Position) -> (i32, i32) {
        position.children().fold((-64, -64), |(lowest, highest), (_, next)| {
            let cell = self.cell(&next).unwrap_or(Cell::new(0, Stage::Drawn));
            let most = -i32::from(cell.floor);
            (if cell.stage == Stage::Drawn { lowest } else { lowest.max(most) }, highest.max(most))
        })
    }

    fn cell(&self, position: &Position) -> Option<Cell> {
        match position.final_score() {
            Some(score) => Some(Cell::new(score.discs(), Stage::Planted)),
            None => self.cells.get(&Luck::of(position, self.seed)).copied(),
        }
    }
}

/// The nearest score.
fn even(discs: f64) -> i32 {
    ((discs / 2.0).round() as i32 * 2).clamp(-64, 64)
}
