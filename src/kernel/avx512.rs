//! The kernel for x86-64 with AVX-512: eight siblings at a time, and AVX2's code with more
//! instructions to choose from for the rest.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{
    Children, Kernel,
    avx2::Avx2,
    lanes::{Lanes, past_runs_of_boards},
    rays::{AXES, FLIPPABLE, RAYS},
};
use crate::game::{Board, Size};

/// Evidence that the CPU has AVX-512 F, BW, CD, DQ, VL, VBMI2 and VPOPCNTDQ as well as [`Avx2`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512(Avx2);

/// Eight bitboards.
#[derive(Clone, Copy)]
struct Eight(__m512i);

impl Lanes for Eight {
    #[inline(always)]
    fn splat(self, set: u64) -> Self {
        Self(cast([set; 8]))
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: only methods of `Avx512` make an `Eight`, so the CPU has AVX-512.
        Self(unsafe { _mm512_and_si512(self.0, other.0) })
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: as in `and`.
        Self(unsafe { _mm512_or_si512(self.0, other.0) })
    }

    #[inline(always)]
    fn up(self, by: Self) -> Self {
        // SAFETY: as in `and`.
        Self(unsafe { _mm512_sllv_epi64(self.0, by.0) })
    }

    #[inline(always)]
    fn down(self, by: Self) -> Self {
        // SAFETY: as in `and`.
        Self(unsafe { _mm512_srlv_epi64(self.0, by.0) })
    }
}

/// The byte `i` at each place `i`.
const EVERY_SQUARE: [u8; 64] = {
    let mut squares = [0; 64];
    let mut i = 0;
    while i < 64 {
        squares[i] = i as u8;
        i += 1;
    }
    squares
};

/// Seven steps along each axis from bit 0, with no regard to the edges.
const STEPS: [u64; 4] = {
    let mut all = [0; 4];
    let mut i = 0;
    while i < 28 {
        all[i / 7] |= 1 << (AXES[i / 7] * (i as u64 % 7 + 1));
        i += 1;
    }
    all
};

impl Avx512 {
    pub(super) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512cd")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("avx512vpopcntdq");
        Avx2::detect().filter(|_| present).map(Self)
    }

    /// The flips of the move in each lane of `squares`. The rays are shifted into place and may
    /// wrap, but a run ends at an outer column before they do.
    #[inline(always)]
    fn flips_of_siblings(self, board: Board, squares: Eight) -> Eight {
        let all = |set: u64| squares.splat(set).0;
        // SAFETY: `self` shows that the CPU has AVX-512.
        unsafe {
            let from_top = _mm512_xor_si512(squares.0, all(63));
            let mut flips = all(0);
            for axis in 0..4 {
                let flippable = all(board.opponent & FLIPPABLE[axis]);

                let ray = _mm512_sllv_epi64(all(STEPS[axis]), squares.0);
                let stops = _mm512_andnot_si512(flippable, ray);
                let borrowed = _mm512_add_epi64(stops, all(u64::MAX));
                let to_stop = _mm512_and_si512(_mm512_xor_si512(borrowed, stops), ray);
                let outflanked = _mm512_test_epi64_mask(to_stop, all(board.mover));
                flips = _mm512_mask_or_epi64(flips, outflanked, flips, to_stop);

                let ray = _mm512_srlv_epi64(all(STEPS[axis].reverse_bits()), from_top);
                let stops = _mm512_andnot_si512(flippable, ray);
                let stop = _mm512_srlv_epi64(all(1 << 63), _mm512_lzcnt_epi64(stops));
                let from_stop = _mm512_sub_epi64(all(0), _mm512_and_si512(stop, all(board.mover)));
                flips = _mm512_or_si512(flips, _mm512_and_si512(from_stop, ray));
            }
            Eight(_mm512_and_si512(flips, all(board.opponent)))
        }
    }
}

#[inline(never)]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
#[target_feature(
    enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,avx512vbmi2,avx512vpopcntdq"
)]
fn frame<A, B, C, D, R>(a: A, b: B, c: C, d: D, body: impl FnOnce(A, B, C, D) -> R) -> R {
    body(a, b, c, d)
}

impl Kernel for Avx512 {
    super::wide::plain_bitboards!();

    #[inline(always)]
    fn frame<A, B, C, D, R>(self, a: A, b: B, c: C, d: D, body: impl FnOnce(A, B, C, D) -> R) -> R {
        // SAFETY: `detect` found every feature that `frame` enables.
        unsafe { frame(a, b, c, d, body) }
    }

    #[inline(always)]
    fn moves(self, board: Board, size: Size) -> u64 {
        self.0.moves(board, size)
    }

    #[inline(always)]
    fn flips(self, board: Board, square: u32) -> u64 {
        let rays = &RAYS[square as usize % 64];
        let (mover, opponent) = (cast([board.mover; 4]), cast([board.opponent; 4]));
        let (up, down) = (cast(rays.up), cast(rays.down));
        // SAFETY: `self` shows that the CPU has AVX-512.
        let with_outflanks = unsafe {
            let stops = _mm256_andnot_si256(opponent, down);
            let stop = _mm256_srlv_epi64(_mm256_set1_epi64x(i64::MIN), _mm256_lzcnt_epi64(stops));
            let from_stop = _mm256_sub_epi64(_mm256_setzero_si256(), _mm256_and_si256(stop, mover));
            let flips = _mm256_and_si256(from_stop, down);

            let stops = _mm256_andnot_si256(opponent, up);
            let borrowed = _mm256_add_epi64(stops, _mm256_set1_epi64x(-1));
            let to_stop = _mm256_and_si256(_mm256_xor_si256(borrowed, stops), up);
            _mm256_mask_or_epi64(flips, _mm256_test_epi64_mask(to_stop, mover), flips, to_stop)
        };
        self.0.union(with_outflanks) & board.opponent
    }

    #[inline(always)]
    fn expand<const N: usize>(self, board: Board, moves: u64, size: Size, out: &mut Children<N>) {
        out.reset(moves);
        // SAFETY: `self` shows that the CPU has AVX-512.
        unsafe {
            let listed: [u8; 64] = cast(_mm512_maskz_compress_epi8(moves, cast(EVERY_SQUARE)));
            out.squares.copy_from_slice(&listed[..N]);
            for group in 0..out.len().div_ceil(8).min(N / 8) {
                let eight = i64::from_le_bytes(out.squares.as_chunks().0[group]);
                let squares = Eight(_mm512_cvtepu8_epi64(_mm_cvtsi64_si128(eight)));
                let flips = self.flips_of_siblings(board, squares);
                let movers = Eight(_mm512_xor_si512(flips.0, flips.splat(board.opponent).0));
                let opponents = flips.or(flips.splat(board.mover)).or(flips.splat(1).up(squares));
                let reached = past_runs_of_boards(movers, opponents).and(flips.splat(size.mask()));
                let replies = _mm512_andnot_si512(movers.or(opponents).0, reached.0);
                out.movers.as_chunks_mut::<8>().0[group] = cast(movers.0);
                out.opponents.as_chunks_mut::<8>().0[group] = cast(opponents.0);
                out.replies.as_chunks_mut::<8>().0[group] = cast(replies);
            }
        }
    }

    #[inline(always)]
    fn open_lines(self, empty: u64) -> [u64; 4] {
        self.0.open_lines(empty)
    }

    #[inline(always)]
    fn add_multiple(self, sum: [u16; 16], factor: i16, term: &[u16; 16]) -> [u16; 16] {
        self.0.add_multiple(sum, factor, term)
    }

    #[inline(always)]
    fn prefetch<T>(self, target: &T) {
        self.0.prefetch(target);
    }
}
