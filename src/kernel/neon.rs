//! The kernel for 64-bit Arm: two axes, or two siblings, in each vector.

use std::arch::{aarch64::*, asm, is_aarch64_feature_detected};

use bytemuck::cast;

use super::{
    Children, Kernel,
    lanes::{Lanes, past_runs, past_runs_of_boards},
    rays::{AXES, FLIPPABLE, RAYS},
};
use crate::game::{Board, Size, bits};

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

    /// The flips along the rays that go up from `square`. A borrow runs to the first square that is
    /// not the opponent's, and subtracting 1 from no outflanking disc saturates to no flips.
    #[inline(always)]
    fn flips_up(self, board: Board, square: u32) -> u64 {
        let (mover, opponent) = (self.two([board.mover; 2]), self.two([board.opponent; 2]));
        let (one, mut flips) = (mover.splat(1), mover.splat(0));
        for half in 0..2 {
            let ray = self.half(&RAYS[square as usize % 64].up, half);
            // SAFETY: `self` shows that the CPU has NEON.
            let below_outflank = unsafe {
                let stops = vbicq_u64(ray.0, opponent.0);
                let stop = vbicq_u64(stops, vsubq_u64(stops, one.0));
                vqsubq_u64(vandq_u64(stop, mover.0), one.0)
            };
            flips = flips.or(ray.and(Two(below_outflank)));
        }
        self.union(flips)
    }
}

impl Kernel for Neon {
    super::wide::plain_bitboards!();

    // NEON is in the baseline of every 64-bit Arm target that has the standard library.
    #[inline(never)]
    fn frame<A, B, C, D, R>(self, a: A, b: B, c: C, d: D, body: impl FnOnce(A, B, C, D) -> R) -> R {
        body(a, b, c, d)
    }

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

    /// Reversing the bits turns the board half round, so rays that went down go up.
    #[inline(always)]
    fn flips(self, board: Board, square: u32) -> u64 {
        let turned =
            Board { mover: board.mover.reverse_bits(), opponent: board.opponent.reverse_bits() };
        self.flips_up(board, square) | self.flips_up(turned, square ^ 63).reverse_bits()
    }

    #[inline(always)]
    fn expand<const N: usize>(self, board: Board, moves: u64, size: Size, out: &mut Children<N>) {
        out.reset(moves);
        for (i, square) in bits(moves).enumerate() {
            out.set(i, square, board.after(square, self.flips(board, square)));
        }
        for pair in 0..out.len().div_ceil(2).min(N / 2) {
            let movers = self.two(out.movers.as_chunks().0[pair]);
            let opponents = self.two(out.opponents.as_chunks().0[pair]);
            let reached = past_runs_of_boards(movers, opponents).and(movers.splat(size.mask()));
            // SAFETY: `self` shows that the CPU has NEON.
            let replies = unsafe { vbicq_u64(reached.0, movers.or(opponents).0) };
            out.replies.as_chunks_mut::<2>().0[pair] = cast(replies);
        }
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
