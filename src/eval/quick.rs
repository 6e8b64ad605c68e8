//! The quick cost network: one hidden layer of 16 rectified linear units, in one vector.
//!
//! Nearly all of a proof's lookahead asks about small positions, where more steps are worth more
//! than better ones. So this network has no multiplication before its outputs. Each corner pattern
//! and each of some counts, such as of the legal moves, names a row, and the rows are added up.

use bytemuck::{Pod, Zeroable, cast, cast_ref};

use super::{Group, OUTPUTS, Valued, valued::neighbours};
use crate::{
    game::{Size, odd_quadrants},
    kernel::Kernel,
};

/// The units of the hidden layer, and those of them that the patterns feed. Feeding all would
/// double the tables and predict no better.
pub(crate) const UNITS: usize = 16;
pub(crate) const PATTERN_UNITS: usize = 8;

/// The counts among the inputs, and the values that each can have.
pub(crate) const COUNTS: usize = 14;
pub(crate) const LEVELS: usize = 64;

/// The weight tables of the corner patterns. The last serves two shapes that are mirror images.
pub(crate) const TABLES: usize = 3;

/// What one step is worth: of a hidden unit and the rows that feed it, and of an output's weight.
pub(crate) const STEP: f32 = 1.0 / 64.0;
pub(crate) const OUTPUT_STEP: f32 = 1.0 / 4096.0;

/// What the quick network sees of a question. All of it is the same however the board is turned,
/// up to the order of the patterns and their mirror images.
#[derive(Clone, Copy, Debug)]
pub(crate) struct QuickInputs {
    pub corners: Group,
    /// Each is under [`LEVELS`].
    pub counts: [u8; COUNTS],
    /// What the network's outputs are added to.
    pub prior: [f32; OUTPUTS],
}

impl QuickInputs {
    /// The question at `pivot`, which is within the scores, about the board of `valued`.
    #[inline(always)]
    pub fn new(size: Size, valued: &Valued, pivot: i32) -> Self {
        let Valued { board, moves: [own, other], corners, value } = *valued;
        let (empty, count) = (board.empty(size), u64::count_ones);
        let (border, rim) = (neighbours(empty), neighbours(!size.mask()) | 0xff81_8181_8181_81ff);
        let level = |number: i32| (number + LEVELS as i32 / 2).clamp(0, LEVELS as i32 - 1) as u32;
        let counts = [
            count(empty) % 4,
            count(own),
            count(other),
            count(own & !other),
            count(own & size.corners()) * 5 + count(other & size.corners()),
            count(own & odd_quadrants(empty)),
            count(own & rim),
            count(neighbours(board.opponent) & empty),
            count(neighbours(board.mover) & empty),
            count(border & board.opponent),
            count(border & board.mover),
            level(count(board.mover) as i32 - (i32::from(size.squares()) + pivot) / 2),
            level((value.discs() - pivot) >> 1),
            level(pivot / 8),
        ];
        let mut bytes = [0; COUNTS];
        for (byte, count) in bytes.iter_mut().zip(counts) {
            *byte = (count as usize % LEVELS) as u8;
        }
        Self { corners, counts: bytes, prior: valued.prior(count(empty), pivot) }
    }
}

/// The network as the search uses it. With all weights zero it gives the inputs' prior.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct QuickNetwork {
    /// What the contents of each pattern add to the hidden layer.
    pub patterns: [[[i8; PATTERN_UNITS]; 1 << 16]; TABLES],
    /// What each value of each count adds to it.
    pub counts: [[[i16; UNITS]; LEVELS]; COUNTS],
    pub outputs: [[i16; UNITS]; OUTPUTS],
    /// Zero until it has been fitted. The others only fill the cache line.
    pub is_trained: [u32; 8],
}

impl QuickNetwork {
    #[inline(always)]
    pub fn is_trained(&self) -> bool {
        self.is_trained[0] != 0
    }

    /// The [`OUTPUTS`] for `inputs`.
    #[inline(always)]
    pub fn outputs(&self, kernel: impl Kernel, inputs: &QuickInputs) -> [f32; OUTPUTS] {
        let mut fed = [0; PATTERN_UNITS];
        for (lane, &index) in inputs.corners.0.iter().enumerate() {
            let table = &self.patterns[(lane / 4).min(TABLES - 1)];
            fed = kernel.add_eight(fed, &table[usize::from(index)]);
        }
        let mut units = cast([fed, [0; PATTERN_UNITS]]);
        for (rows, &count) in self.counts.iter().zip(&inputs.counts) {
            units = kernel.add_multiple(units, 1, cast_ref(&rows[usize::from(count) % LEVELS]));
        }
        let (steps, mut outputs) =
            (kernel.rectified_dots(cast(units), &self.outputs), inputs.prior);
        for (output, steps) in outputs.iter_mut().zip(steps) {
            *output += steps as f32 * (STEP * OUTPUT_STEP);
        }
        outputs
    }
}
