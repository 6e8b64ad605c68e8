//! The search's inner operations, once for each kind of CPU, and the memory that they run on.
//!
//! One binary serves every CPU of an architecture. A kernel is a zero-sized token that exists only
//! if the CPU has its instructions, and the search is generic over it. All of the crate's `unsafe`
//! is in this module, and every kernel is tested against the plain rules in `game`.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod children;
mod choice;
mod dispatch;
mod flips;
mod frame;
mod lanes;
mod last_move;
#[cfg(target_arch = "x86_64")]
mod lockstep;
#[cfg(target_arch = "aarch64")]
mod neon;
mod pages;
mod portable;
mod rays;
mod scalar;
mod stability;
#[cfg(test)]
mod tests;
mod vectors;
mod wide;

pub(crate) use children::Children;
pub use choice::{KernelChoice, UnknownKernel};
pub(crate) use dispatch::{AnyKernel, with_kernel};
pub(crate) use frame::{declare_frame, frame};
pub(crate) use last_move::last_move_score;
pub(crate) use pages::Pages;
pub(crate) use portable::Portable;
pub(crate) use scalar::scalar;
pub(crate) use stability::{StableQuery, stable_discs};
pub(crate) use vectors::Vectors;
pub(crate) use wide::{Wide, WideBoard};

use self::lanes::Lanes;
use crate::game::{Board, Size, bits};

/// Operations whose speed depends on the instruction set. The defaults are portable.
///
/// # Safety
/// A value must exist only on a CPU that has the instructions of [`Self::CHOICE`].
pub(crate) unsafe trait Kernel: Vectors + Send + Sync + 'static {
    type Wide: Wide;

    const CHOICE: KernelChoice;

    /// As [`Board::moves`].
    #[inline(always)]
    fn moves(self, board: Board, size: Size) -> u64 {
        board.moves(size)
    }

    /// As [`Board::flips`].
    #[inline(always)]
    fn flips(self, board: Board, square: u32) -> u64 {
        flips::flips(board, square)
    }

    /// `set` in this kernel's own form.
    fn widen(self, set: u64) -> Self::Wide;

    /// As [`Board::flips`].
    fn wide_flips(self, board: WideBoard<Self::Wide>, square: u32) -> Self::Wide;

    /// Plays each of `moves`, of which there are from 1 to `N`.
    #[inline(always)]
    fn play_all<const N: usize>(self, board: Board, moves: u64, out: &mut Children<N>) {
        out.reset(moves);
        for (i, square) in bits(moves).enumerate() {
            out.set(i, square, board.after(square, self.flips(board, square)));
        }
    }

    /// Finds the legal moves in each of `children`.
    #[inline(always)]
    fn find_replies<const N: usize>(self, children: &mut Children<N>, size: Size) {
        for i in 0..children.len() {
            children.replies[i % N] = self.moves(children.board(i), size);
        }
    }

    /// [`play_all`](Self::play_all), and then [`find_replies`](Self::find_replies).
    #[inline(always)]
    fn expand<const N: usize>(self, board: Board, moves: u64, size: Size, out: &mut Children<N>) {
        self.play_all(board, moves, out);
        self.find_replies(out, size);
    }

    /// Finds [`Children::stable`], and returns the places of the children that have as many such
    /// discs as `query` wants.
    #[inline(always)]
    fn find_stable<const N: usize>(
        self,
        children: &mut Children<N>,
        query: StableQuery,
        size: Size,
    ) -> u64 {
        for i in 0..children.len() {
            let placed = 1 << children.square(i);
            children.stable[i % N] = scalar(query.among(children.board(i).opponent, placed, size));
        }
        children.with_stable(query.wanted)
    }

    /// The value of `board`, whose four empty squares are `empty`, if the mover has a move and this
    /// kernel has a quicker way to it than a search.
    #[inline(always)]
    fn value_of_four(self, _board: Board, _empty: u64, _size: Size) -> Option<i32> {
        None
    }

    /// For each axis in [`rays::AXES`], the squares whose line holds one of `empty`.
    #[inline(always)]
    fn open_lines(self, empty: u64) -> [u64; 4] {
        [empty.lines(0), empty.lines(1), empty.lines(2), empty.lines(3)]
    }

    /// `sum + factor * term` in each lane, wrapping.
    ///
    /// Without link-time optimisation the compiler loads each lane of a chain of these loops on its
    /// own, which makes an evaluation several times slower. So each vector kernel spells it out.
    #[inline(always)]
    fn add_multiple(self, mut sum: [u16; 16], factor: i16, term: &[u16; 16]) -> [u16; 16] {
        for lane in 0..16 {
            sum[lane] = sum[lane].wrapping_add(term[lane].wrapping_mul(factor as u16));
        }
        sum
    }

    /// `sum + term` in each lane, wrapping.
    #[inline(always)]
    fn add_eight(self, sum: [i16; 8], term: &[i8; 8]) -> [i16; 8] {
        std::array::from_fn(|lane| sum[lane].wrapping_add(term[lane].into()))
    }

    /// The dot product of the positive `units` with each of `rows`, wrapping.
    #[inline(always)]
    fn rectified_dots(self, units: [i16; 16], rows: &[[i16; 16]; 3]) -> [i32; 3] {
        rows.map(|row| {
            let product = |lane: usize| i32::from(units[lane].max(0)) * i32::from(row[lane]);
            (0..16).map(product).fold(0, i32::wrapping_add)
        })
    }

    /// Starts to load the cache line of `target`.
    #[inline(always)]
    fn prefetch<T>(self, _target: &T) {}
}
