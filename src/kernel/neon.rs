//! The kernel for 64-bit Arm: two axes, or two siblings, in each vector.

use std::arch::{aarch64::*, asm, is_aarch64_feature_detected};

use bytemuck::cast;

use super::{
    Children, Kernel, KernelChoice, StableQuery,
    flips::LINES,
    lanes::{Lanes, moves_of_boards, past_runs},
    rays::{AXES, FLIPPABLE},
};
use crate::game::{Board, Size};

/// Evidence that the CPU has NEON.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neon(());

/// Two bitboards.
#[derive(Clone, Copy)]
struct Two(uint64x2_t);

impl Lanes for Two {
    #[inline(always)]
    fn splat(self, set: u64) -> Self {
        Self(cast([set; 2]))
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: only `Neon::two` makes a `Two`, so the CPU has NEON.
        Self(unsafe { vandq_u64(self.0, other.0) })
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: as in `and`.
        Self(unsafe { vorrq_u64(self.0, other.0) })
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        // SAFETY: as in `and`.
        Self(unsafe { vbicq_u64(self.0, other.0) })
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: as in `and`.
        Self(unsafe { vaddq_u64(self.0, other.0) })
    }

    #[inline(always)]
    fn up(self, by: Self) -> Self {
        // SAFETY: as in `and`.
        Self(unsafe { vshlq_u64(self.0, cast(by.0)) })
    }

    #[inline(always)]
    fn down(self, by: Self) -> Self {
        // SAFETY: as in `and`.
        Self(unsafe { vshlq_u64(self.0, vnegq_s64(cast(by.0))) })
    }
}

impl Neon {
    pub(super) fn detect() -> Option<Self> {
        is_aarch64_feature_detected!("neon").then_some(Self(()))
    }

    #[inline(always)]
    fn two(self, sets: [u64; 2]) -> Two {
        Two(cast(sets))
    }

    /// The first two or the last two of four bitboards.
    #[inline(always)]
    fn half(self, sets: &[u64; 4], half: usize) -> Two {
        self.two(sets.as_chunks().0[half])
    }

    #[inline(always)]
    fn union(self, sets: Two) -> u64 {
        let [first, second]: [u64; 2] = cast(sets.0);
        first | second
    }

    /// The opposing discs on the lines through `square` whose run has the right low end, as
    /// [`flips`](super::flips) explains.
    #[inline(always)]
    fn held_from_below(self, board: Board, square: u32) -> u64 {
        let lines = &LINES[square as usize % 64];
        let (mover, opponent) = (self.two([board.mover; 2]), self.two([board.opponent; 2]));
        let mut held = mover.splat(0);
        for half in 0..2 {
            let opposing = opponent.and(self.half(&lines.squares, half));
            let own = mover.and(self.half(&lines.below, half));
            // SAFETY: `self` shows that the CPU has NEON.
            let difference = unsafe {
                vsubq_u64(vsubq_u64(self.half(&lines.minuend, half).0, opposing.0), own.add(own).0)
            };
            held = held.or(Two(difference).and(opposing));
        }
        self.union(held)
    }
}

// SAFETY: only `detect` makes one.
unsafe impl Kernel for Neon {
    super::wide::plain_bitboards!();

    const CHOICE: KernelChoice = KernelChoice::Neon;

    #[inline(always)]
    fn moves(self, board: Board, size: Size) -> u64 {
        let (mover, opponent) = (self.two([board.mover; 2]), self.two([board.opponent; 2]));
        let mut reached = mover.splat(0);
        for half in 0..2 {
            let flippable = opponent.and(self.half(&FLIPPABLE, half));
            reached = reached.or(past_runs(mover, flippable, self.half(&AXES, half)));
        }
        self.union(reached) & board.empty(size)
    }

    #[inline(always)]
    fn flips(self, board: Board, square: u32) -> u64 {
        let mirrored =
            Board { mover: board.mover.reverse_bits(), opponent: board.opponent.reverse_bits() };
        self.held_from_below(board, square)
            & self.held_from_below(mirrored, square ^ 63).reverse_bits()
    }

    #[inline(always)]
    fn find_replies<const N: usize>(self, children: &mut Children<N>, size: Size) {
        for pair in 0..children.len().div_ceil(2).min(N / 2) {
            let movers = self.two(children.movers.as_chunks().0[pair]);
            let opponents = self.two(children.opponents.as_chunks().0[pair]);
            let replies = moves_of_boards(movers, opponents, size);
            children.replies.as_chunks_mut::<2>().0[pair] = cast(replies.0);
        }
    }

    #[inline(always)]
    fn find_stable<const N: usize>(
        self,
        children: &mut Children<N>,
        query: StableQuery,
        size: Size,
    ) -> u64 {
        for pair in 0..children.len().div_ceil(2).min(N / 2) {
            let discs = self.two(children.opponents.as_chunks().0[pair]);
            let stable = query.among(discs, discs.and(discs.splat(query.empty)), size);
            children.stable.as_chunks_mut::<2>().0[pair] = cast(stable.0);
        }
        children.with_stable(query.wanted)
    }

    #[inline(always)]
    fn add_multiple(self, sum: [u16; 16], factor: i16, term: &[u16; 16]) -> [u16; 16] {
        let ([a, b], [x, y]): ([uint16x8_t; 2], [uint16x8_t; 2]) = (cast(sum), cast(*term));
        // SAFETY: `self` shows that the CPU has NEON.
        cast(unsafe { [vmlaq_n_u16(a, x, factor as u16), vmlaq_n_u16(b, y, factor as u16)] })
    }

    #[inline(always)]
    fn prefetch<T>(self, target: &T) {
        // SAFETY: a prefetch reads nothing that the program can see. Its intrinsic is not stable.
        unsafe {
            asm!("prfm pldl1keep, [{}]", in(reg) target, options(nostack, readonly, preserves_flags))
        }
    }
}
