//! A bitboard in the form that a kernel finds flips from.

use super::Kernel;
use crate::game::Board;

/// A bitboard as a kernel likes it, such as in every lane of a vector. The last moves of a search
/// keep their boards so, since moving them between kinds of register takes as long as the flips do.
pub(crate) trait Wide: Copy {
    fn xor(self, other: Self) -> Self;
    fn narrow(self) -> u64;
}

impl Wide for u64 {
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self ^ other
    }

    #[inline(always)]
    fn narrow(self) -> u64 {
        self
    }
}

/// A [`Board`] of [`Wide`] bitboards.
#[derive(Clone, Copy)]
pub(crate) struct WideBoard<W> {
    pub mover: W,
    pub opponent: W,
}

impl<W: Wide> WideBoard<W> {
    #[inline(always)]
    pub fn new(kernel: impl Kernel<Wide = W>, board: Board) -> Self {
        Self { mover: kernel.widen(board.mover), opponent: kernel.widen(board.opponent) }
    }

    /// The board after the disc `placed` has flipped `flips`, with the other side to move.
    #[inline(always)]
    pub fn after(self, placed: W, flips: W) -> Self {
        Self { mover: self.opponent.xor(flips), opponent: self.mover.xor(placed).xor(flips) }
    }

    #[inline(always)]
    pub fn passed(self) -> Self {
        Self { mover: self.opponent, opponent: self.mover }
    }

    #[inline(always)]
    pub fn narrow(self) -> Board {
        Board { mover: self.mover.narrow(), opponent: self.opponent.narrow() }
    }
}

/// The items of [`Kernel`] for a kernel whose wide bitboards are plain ones.
macro_rules! plain_bitboards {
    () => {
        type Wide = u64;

        #[inline(always)]
        fn widen(self, set: u64) -> u64 {
            set
        }

        #[inline(always)]
        fn wide_flips(self, board: $crate::kernel::WideBoard<u64>, square: u32) -> u64 {
            self.flips(board.narrow(), square)
        }
    };
}
pub(super) use plain_bitboards;
