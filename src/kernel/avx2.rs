//! The kernel for x86-64 with AVX2: one axis, or one sibling, in each of four lanes.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{
    Children, Kernel, Wide, WideBoard,
    lanes::{Lanes, past_runs, past_runs_of_boards},
    rays::{AXES, FLIPPABLE, RAYS},
    stability::LANDINGS,
};
use crate::game::{Board, Size, bits};

/// Evidence that the CPU has AVX2, BMI1, BMI2, LZCNT and POPCNT.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

/// Four bitboards.
#[derive(Clone, Copy)]
pub(crate) struct Four(__m256i);

impl Lanes for Four {
    #[inline(always)]
    fn splat(self, set: u64) -> Self {
        Self(cast([set; 4]))
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: only `Avx2` makes a `Four`, so the CPU has AVX2.
        Self(unsafe { _mm256_and_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: as in `and`.
        Self(unsafe { _mm256_or_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn up(self, by: Self) -> Self {
        // SAFETY: as in `and`.
        Self(unsafe { _mm256_sllv_epi64(self.0, by.0) })
    }

    #[inline(always)]
    fn down(self, by: Self) -> Self {
        // SAFETY: as in `and`.
        Self(unsafe { _mm256_srlv_epi64(self.0, by.0) })
    }
}

impl Wide for Four {
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: only `Avx2` makes a `Four`, so the CPU has AVX2.
        Self(unsafe { _mm256_xor_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn narrow(self) -> u64 {
        cast::<_, [u64; 4]>(self.0)[0]
    }
}

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }

    #[inline(always)]
    fn four(self, sets: [u64; 4]) -> Four {
        Four(cast(sets))
    }

    /// The flips of the move to `square`, with one axis in each lane.
    #[inline(always)]
    fn flips_by_axis(self, board: WideBoard<Four>, square: u32) -> __m256i {
        let rays = &RAYS[square as usize % 64];
        let (mover, opponent) = (board.mover.0, board.opponent.0);
        let (up, down) = (cast(rays.up), cast(rays.down));

        // Going down, smear the mover's discs away from the move: what is left of the ray lies
        // before the nearest of them.
        let own = board.mover.and(self.four(rays.down));
        let mut smeared = own;
        for round in 0..3 {
            smeared = smeared.or(smeared.down(self.four(AXES).up(own.splat(round))));
        }
        // SAFETY: `self` shows that the CPU has AVX2.
        unsafe {
            // It is flipped if that disc is above every empty square. No downward ray holds the
            // sign bit, so a signed comparison tells.
            let empty = _mm256_xor_si256(_mm256_andnot_si256(opponent, down), own.0);
            let outflanked = _mm256_cmpgt_epi64(own.0, empty);
            let flips_down = _mm256_and_si256(_mm256_andnot_si256(smeared.0, down), outflanked);

            // Going up, a borrow runs to the first square that is not the opponent's.
            let stops = _mm256_andnot_si256(opponent, up);
            let borrowed = _mm256_add_epi64(stops, _mm256_set1_epi64x(-1));
            let to_stop = _mm256_and_si256(_mm256_xor_si256(borrowed, stops), up);
            let run = _mm256_andnot_si256(mover, to_stop);
            let flips_up = _mm256_andnot_si256(_mm256_cmpeq_epi64(run, to_stop), run);
            _mm256_or_si256(flips_up, flips_down)
        }
    }

    /// The union of the four lanes.
    #[inline(always)]
    pub(super) fn union(self, sets: __m256i) -> u64 {
        // SAFETY: `self` shows that the CPU has AVX2.
        unsafe {
            let two =
                _mm_or_si128(_mm256_castsi256_si128(sets), _mm256_extracti128_si256::<1>(sets));
            _mm_cvtsi128_si64(_mm_or_si128(two, _mm_unpackhi_epi64(two, two))) as u64
        }
    }
}

#[inline(never)]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn frame<A, B, C, D, R>(a: A, b: B, c: C, d: D, body: impl FnOnce(A, B, C, D) -> R) -> R {
    body(a, b, c, d)
}

impl Kernel for Avx2 {
    type Wide = Four;

    #[inline(always)]
    fn frame<A, B, C, D, R>(self, a: A, b: B, c: C, d: D, body: impl FnOnce(A, B, C, D) -> R) -> R {
        // SAFETY: `detect` found every feature that `frame` enables.
        unsafe { frame(a, b, c, d, body) }
    }

    #[inline(always)]
    fn moves(self, board: Board, size: Size) -> u64 {
        let flippable = self.four([board.opponent; 4]).and(self.four(FLIPPABLE));
        let reached = past_runs(self.four([board.mover; 4]), flippable, self.four(AXES));
        self.union(reached.0) & board.empty(size)
    }

    #[inline(always)]
    fn flips(self, board: Board, square: u32) -> u64 {
        let board =
            WideBoard { mover: self.widen(board.mover), opponent: self.widen(board.opponent) };
        self.union(self.flips_by_axis(board, square))
    }

    #[inline(always)]
    fn widen(self, set: u64) -> Four {
        self.four([set; 4])
    }

    #[inline(always)]
    fn wide_flips(self, board: WideBoard<Four>, square: u32) -> Four {
        let axes = self.flips_by_axis(board, square);
        // SAFETY: `self` shows that the CPU has AVX2.
        unsafe {
            let pairs = _mm256_or_si256(axes, _mm256_shuffle_epi32::<0x4e>(axes));
            Four(_mm256_or_si256(pairs, _mm256_permute2x128_si256::<1>(pairs, pairs)))
        }
    }

    #[inline(always)]
    fn expand<const N: usize>(self, board: Board, moves: u64, size: Size, out: &mut Children<N>) {
        out.reset(moves);
        for (i, square) in bits(moves).enumerate() {
            out.set(i, square, board.after(square, self.flips(board, square)));
        }
        for group in 0..out.len().div_ceil(4).min(N / 4) {
            let movers = self.four(out.movers.as_chunks().0[group]);
            let opponents = self.four(out.opponents.as_chunks().0[group]);
            let reached = past_runs_of_boards(movers, opponents).and(movers.splat(size.mask()));
            // SAFETY: `self` shows that the CPU has AVX2.
            let replies = unsafe { _mm256_andnot_si256(movers.or(opponents).0, reached.0) };
            out.replies.as_chunks_mut::<4>().0[group] = cast(replies);
        }
    }

    #[inline(always)]
    fn open_lines(self, empty: u64) -> [u64; 4] {
        let mut open = self.four([empty; 4]);
        for (round, &landings) in LANDINGS.iter().enumerate() {
            let (step, landings) =
                (self.four(AXES).up(open.splat(round as u64)), self.four(landings));
            open = open.or(open.up(step).and(landings)).or(open.and(landings).down(step));
        }
        cast(open.0)
    }

    #[inline(always)]
    fn add_multiple(self, sum: [u16; 16], factor: i16, term: &[u16; 16]) -> [u16; 16] {
        // SAFETY: `self` shows that the CPU has AVX2.
        cast(unsafe {
            _mm256_add_epi16(cast(sum), _mm256_mullo_epi16(cast(*term), _mm256_set1_epi16(factor)))
        })
    }

    #[inline(always)]
    fn prefetch<T>(self, target: &T) {
        // SAFETY: a prefetch reads nothing that the program can see, and every x86-64 CPU has it.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(target).cast()) }
    }
}
