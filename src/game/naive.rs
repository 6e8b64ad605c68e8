//! The tests' oracle: Othello on an array, sharing no rule with the bitboards, and seeded positions.

use std::ops::RangeInclusive;

use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;

use super::{Color, Move, Position, Size, Square};

/// Cells hold 1 for the side to move, -1 for its opponent and 0 when empty.
#[derive(Clone, Copy)]
pub struct Grid {
    cells: [[i8; 8]; 8],
    size: Size,
    side: Color,
}

impl From<&Position> for Grid {
    fn from(position: &Position) -> Self {
        let width = usize::from(position.size().width());
        let mut cells = [[0; 8]; 8];
        for (i, cell) in position.cells().enumerate() {
            cells[i / width][i % width] =
                cell.map_or(0, |c| if c == position.side() { 1 } else { -1 });
        }
        Self { cells, size: position.size(), side: position.side() }
    }
}

impl Grid {
    fn squares(&self) -> impl Iterator<Item = (i8, i8)> + use<> {
        let width = self.size.width() as i8;
        (0..width * width).map(move |i| (i / width, i % width))
    }

    fn at(&self, row: i8, column: i8) -> Option<i8> {
        let range = 0..self.size.width() as i8;
        (range.contains(&row) && range.contains(&column))
            .then(|| self.cells[row as usize][column as usize])
    }

    fn passed(&self) -> Self {
        let cells = self.cells.map(|row| row.map(|cell| -cell));
        Self { cells, size: self.size, side: self.side.other() }
    }

    fn place(&self, row: i8, column: i8) -> Option<Self> {
        if self.at(row, column) != Some(0) {
            return None;
        }
        let mut next = *self;
        for (down, right) in [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]
        {
            let mut steps = 1;
            while self.at(row + down * steps, column + right * steps) == Some(-1) {
                steps += 1;
            }
            if steps > 1 && self.at(row + down * steps, column + right * steps) == Some(1) {
                for step in 0..steps {
                    next.cells[(row + down * step) as usize][(column + right * step) as usize] = 1;
                }
            }
        }
        (next.cells != self.cells).then(|| next.passed())
    }

    fn placements(&self) -> Vec<(Move, Self)> {
        self.squares()
            .filter_map(|(row, column)| {
                let next = self.place(row, column)?;
                Some((Move::Place(Square::new(self.size, column as u8, row as u8)?), next))
            })
            .collect()
    }

    pub fn children(&self) -> Vec<(Move, Self)> {
        let placements = self.placements();
        if placements.is_empty() && !self.passed().placements().is_empty() {
            return vec![(Move::Pass, self.passed())];
        }
        placements
    }

    pub fn final_score(&self) -> i32 {
        let count =
            |cell| self.squares().filter(|&(r, c)| self.at(r, c) == Some(cell)).count() as i32;
        let lead = count(1) - count(-1);
        lead + lead.signum() * count(0)
    }

    pub fn position(&self) -> Position {
        let color = |(row, column)| match self.at(row, column) {
            Some(1) => Some(self.side),
            Some(-1) => Some(self.side.other()),
            _ => None,
        };
        Position::from_cells(&self.squares().map(color).collect::<Vec<_>>(), self.side).unwrap()
    }

    /// The value by plain minimax: practical up to about 9 empties.
    pub fn minimax(&self) -> i32 {
        let best = self.children().iter().map(|(_, child)| -child.minimax()).max();
        best.unwrap_or_else(|| self.final_score())
    }

    fn alpha_beta(&self, mut alpha: i32, beta: i32) -> i32 {
        let mut children = self.children();
        if children.is_empty() {
            return self.final_score().clamp(alpha, beta);
        }
        children.sort_by_cached_key(|(_, child)| child.placements().len());
        for (_, child) in children {
            alpha = alpha.max(-child.alpha_beta(-beta, -alpha));
            if alpha >= beta {
                break;
            }
        }
        alpha
    }
}

/// The value by textbook alpha-beta on the array: practical up to about 14 empties.
pub fn value(position: &Position) -> i32 {
    Grid::from(position).alpha_beta(-64, 64)
}

/// An endless seeded stream of positions of every size with a number of empties in `empties`.
///
/// Half come from random games. The rest are scattered discs, often nearly all of one colour,
/// which is where passes, wipe-outs and early endings are.
pub fn positions(seed: u64, empties: RangeInclusive<u32>) -> impl Iterator<Item = Position> {
    let mut rng = Pcg64::seed_from_u64(seed);
    std::iter::repeat_with(move || {
        let size = *[Size::Four, Size::Six, Size::Eight, Size::Eight].choose(&mut rng)?;
        let wanted = rng.random_range(empties.clone());
        let position = if rng.random() {
            random_game(&mut rng, size, wanted)
        } else {
            scattered(&mut rng, size, wanted)
        };
        position.filter(|position| position.empties() == wanted)
    })
    .flatten()
}

/// The position with `empties` in a game of random moves, unless the game ends before.
pub fn random_game(rng: &mut Pcg64, size: Size, empties: u32) -> Option<Position> {
    let mut position = Position::start(size);
    while position.empties() > empties {
        position = position.children().collect::<Vec<_>>().choose(rng)?.1;
    }
    Some(position)
}

fn scattered(rng: &mut Pcg64, size: Size, empties: u32) -> Option<Position> {
    use rand::seq::SliceRandom;

    let black_share = *[0.03, 0.15, 0.5, 0.85, 0.97].choose(rng)?;
    let mut cells: Vec<_> = (0..u32::from(size.squares()))
        .map(|i| {
            (i >= empties)
                .then(|| if rng.random_bool(black_share) { Color::Black } else { Color::White })
        })
        .collect();
    cells.shuffle(rng);
    Position::from_cells(&cells, *[Color::Black, Color::White].choose(rng)?)
}

#[test]
fn the_two_oracles_agree() {
    for position in positions(3, 0..=7).take(300) {
        assert_eq!(value(&position), Grid::from(&position).minimax(), "{position}");
    }
}
