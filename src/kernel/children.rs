//! The positions one move below a node.

use crate::game::Board;

/// Up to `N` children, field by field so that vectors can work across siblings.
///
/// `N` is a power of two from 8. Places from `len` on hold leftovers.
#[repr(C, align(64))]
pub(crate) struct Children<const N: usize> {
    pub(super) movers: [u64; N],
    pub(super) opponents: [u64; N],
    pub(super) replies: [u64; N],
    pub(super) stable: [u64; N],
    pub(super) squares: [u8; N],
    len: usize,
}

impl<const N: usize> Children<N> {
    #[inline(always)]
    pub fn new() -> Self {
        const { assert!(N.is_power_of_two() && N >= 8) };
        Self {
            movers: [0; N],
            opponents: [0; N],
            replies: [0; N],
            stable: [0; N],
            squares: [0; N],
            len: 0,
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// A bit for each child's place. There is at least one child.
    #[inline(always)]
    pub fn places(&self) -> u64 {
        u64::MAX >> (64 - self.len)
    }

    /// The square whose move leads to child `i`.
    #[inline(always)]
    pub fn square(&self, i: usize) -> u32 {
        u32::from(self.squares[i % N] % 64)
    }

    #[inline(always)]
    pub fn board(&self, i: usize) -> Board {
        Board { mover: self.movers[i % N], opponent: self.opponents[i % N] }
    }

    /// The legal moves in child `i`.
    #[inline(always)]
    pub fn replies(&self, i: usize) -> u64 {
        self.replies[i % N]
    }

    /// Some of the opponent's stable discs in child `i`. There are none until they are looked for.
    #[inline(always)]
    pub fn stable(&self, i: usize) -> u64 {
        self.stable[i % N]
    }

    /// The places of the children with at least so many [`stable`](Self::stable) `discs`.
    #[inline(always)]
    pub(super) fn with_stable(&self, discs: u32) -> u64 {
        let mut places = 0;
        for i in 0..self.len {
            places |= super::scalar(u64::from(self.stable(i).count_ones() >= discs)) << i;
        }
        places
    }

    #[inline(always)]
    pub(super) fn reset(&mut self, moves: u64) {
        self.len = moves.count_ones() as usize;
        assert!(self.len <= N, "more moves than the list holds");
    }

    #[inline(always)]
    pub(super) fn set(&mut self, i: usize, square: u32, child: Board) {
        self.squares[i % N] = square as u8;
        self.movers[i % N] = child.mover;
        self.opponents[i % N] = child.opponent;
    }
}
