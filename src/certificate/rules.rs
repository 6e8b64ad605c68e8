//! Othello on an array of characters. It shares no rule with the solver, and is written to be
//! read rather than to be fast.

use std::fmt;

const MOVER: u8 = b'X';
const OPPONENT: u8 = b'O';
const EMPTY: u8 = b'-';

const DIRECTIONS: [(i32, i32); 8] =
    [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)];

/// A move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turn {
    Place { row: i32, column: i32 },
    Pass,
}

impl fmt::Display for Turn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Place { row, column } => {
                write!(f, "{}{}", (b'a' + column as u8) as char, row + 1)
            }
            Self::Pass => f.write_str("pass"),
        }
    }
}

/// A board with `X` to move. Boards of one size are ordered as their text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Grid {
    width: u8,
    /// In reading order. Those beyond the board are 0.
    cells: [u8; 64],
}

impl Grid {
    /// The board with these 16, 36 or 64 cells of `X`, `O` and `-`.
    pub fn new(text: &[u8]) -> Option<Self> {
        let width = [4, 6, 8].into_iter().find(|width| usize::from(width * width) == text.len())?;
        let mut cells = [0; 64];
        cells[..text.len()].copy_from_slice(text);
        let is_cell = |cell| matches!(cell, MOVER | OPPONENT | EMPTY);
        text.iter().copied().all(is_cell).then_some(Self { width, cells })
    }

    pub fn cells(&self) -> &[u8] {
        &self.cells[..self.squares() as usize]
    }

    /// The number of squares, which is also the highest score.
    pub fn squares(&self) -> i32 {
        i32::from(self.width * self.width)
    }

    pub fn empties(&self) -> i32 {
        self.count(EMPTY)
    }

    /// The same discs with the other side to move.
    pub fn swapped(&self) -> Self {
        let cells = self.cells.map(|cell| match cell {
            MOVER => OPPONENT,
            OPPONENT => MOVER,
            other => other,
        });
        Self { cells, ..*self }
    }

    /// Whether the side to move can place a disc.
    pub fn can_place(&self) -> bool {
        self.placements().next().is_some()
    }

    /// Every legal move with the board after it: a pass if it is forced, none if the game is over.
    pub fn moves(&self) -> Vec<(Turn, Self)> {
        let placements: Vec<_> = self.placements().collect();
        if placements.is_empty() && self.swapped().can_place() {
            return vec![(Turn::Pass, self.swapped())];
        }
        placements
    }

    /// The board after the legal move called `name`, if there is one.
    pub fn after(&self, name: &str) -> Option<Self> {
        self.moves().into_iter().find(|(turn, _)| turn.to_string() == name).map(|(_, next)| next)
    }

    /// The score of the side to move if the game is over. Empty squares go to the winner.
    pub fn final_score(&self) -> Option<i32> {
        let lead = self.count(MOVER) - self.count(OPPONENT);
        (!self.can_place() && !self.swapped().can_place())
            .then(|| lead + lead.signum() * self.empties())
    }

    /// The least of the eight reflections and rotations.
    pub fn canonical(&self) -> Self {
        let (width, last) = (i32::from(self.width), i32::from(self.width) - 1);
        // An image starts at a corner, and has a step for the next column and one for the next row.
        let corners = [
            (0, 1, width),
            (last, -1, width),
            (last * width, 1, -width),
            (last * width + last, -1, -width),
        ];
        let images = corners.into_iter().flat_map(|(start, a, b)| [(start, a, b), (start, b, a)]);
        let cells = |(start, across, down): (i32, i32, i32)| {
            self.coordinates().map(move |(row, column)| {
                self.cells[(start + row * down + column * across) as usize]
            })
        };
        let least = images.min_by(|&a, &b| cells(a).cmp(cells(b))).expect("there are eight");
        let mut image = *self;
        cells(least).enumerate().for_each(|(index, cell)| image.cells[index] = cell);
        image
    }

    fn count(&self, cell: u8) -> i32 {
        self.cells().iter().filter(|&&other| other == cell).count() as i32
    }

    fn coordinates(&self) -> impl Iterator<Item = (i32, i32)> + use<> {
        let width = i32::from(self.width);
        (0..width).flat_map(move |row| (0..width).map(move |column| (row, column)))
    }

    fn index(&self, row: i32, column: i32) -> usize {
        (row * i32::from(self.width) + column) as usize
    }

    /// The cell, unless it is off the board.
    fn at(&self, row: i32, column: i32) -> Option<u8> {
        let range = 0..i32::from(self.width);
        (range.contains(&row) && range.contains(&column))
            .then(|| self.cells[self.index(row, column)])
    }

    fn placements(&self) -> impl Iterator<Item = (Turn, Self)> {
        self.coordinates().filter_map(|(row, column)| {
            Some((Turn::Place { row, column }, self.place(row, column)?))
        })
    }

    /// The board after a disc on this square, if it is empty and outflanks something.
    fn place(&self, row: i32, column: i32) -> Option<Self> {
        if self.at(row, column) != Some(EMPTY) {
            return None;
        }
        let mut next = *self;
        for (down, right) in DIRECTIONS {
            let mut steps = 1;
            while self.at(row + down * steps, column + right * steps) == Some(OPPONENT) {
                steps += 1;
            }
            if steps > 1 && self.at(row + down * steps, column + right * steps) == Some(MOVER) {
                for step in 0..steps {
                    next.cells[self.index(row + down * step, column + right * step)] = MOVER;
                }
            }
        }
        (next != *self).then(|| next.swapped())
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(self.cells()))
    }
}
