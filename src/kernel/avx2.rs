//! The kernel for x86-64 with AVX2: one axis, or one sibling, in each of four lanes.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{
    Children, Kernel, KernelChoice, StableQuery, Wide, WideBoard,
    flips::{LINES, Lines},
    lanes::{Lanes, moves_of_boards, past_runs},
    rays::{AXES, FLIPPABLE, LANDINGS, RAYS},
};
use crate::game::{Board, Size};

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
    fn without(self, other: Self) -> Self {
        // SAFETY: as in `and`.
        Self(unsafe { _mm256_andnot_si256(other.0, self.0) })
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: as in `and`.
        Self(unsafe { _mm256_add_epi64(self.0, other.0) })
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

impl Four {
    /// The number of squares in each lane.
    #[inline(always)]
    fn counts(self) -> Self {
        const BITS: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];
        let (bits, nibbles) = (cast([BITS; 2]), self.splat(0x0f0f_0f0f_0f0f_0f0f));
        // SAFETY: only `Avx2` makes a `Four`, so the CPU has AVX2.
        Self(unsafe {
            let low = _mm256_shuffle_epi8(bits, self.and(nibbles).0);
            let high = _mm256_shuffle_epi8(bits, self.down(self.splat(4)).and(nibbles).0);
            _mm256_sad_epu8(_mm256_add_epi8(low, high), _mm256_setzero_si256())
        })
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

/// The byte shuffles that reverse the rows of a board in an even lane and in an odd one.
pub(super) const UPSIDE_DOWN: [u64; 2] = [0x0001_0203_0405_0607, 0x0809_0a0b_0c0d_0e0f];

/// The mirror images of the four lines through a move, which [`flips`](super::flips) calls for.
///
/// AVX2 can shuffle bytes but cannot reverse bits. Turning the board upside down mirrors a column
/// or a diagonal. For the row, the same shuffle copies it into all eight bytes, where a diagonal
/// that runs from column h to column a reads it backwards.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
struct Mirror {
    shuffle: [u64; 4],
    lines: Lines,
}

static MIRRORS: [Mirror; 64] = {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    const fn image(set: u64, axis: usize, row: usize) -> u64 {
        match axis {
            0 => ((set >> (8 * row)) * EACH_BYTE) & 0x0102_0408_1020_4080,
            _ => set.swap_bytes(),
        }
    }
    let [even, odd] = UPSIDE_DOWN;
    let mut all = [Mirror { shuffle: [0, odd, even, odd], lines: Lines::EMPTY }; 64];
    let mut i = 0;
    while i < 64 * 4 {
        let (square, row, axis) = (i / 4, i / 32, i % 4);
        let (mirror, rays) = (&mut all[square], &RAYS[square]);
        let (below, above) = (image(rays.up[axis], axis, row), image(rays.down[axis], axis, row));
        mirror.lines.set(axis, below, image(1 << square, axis, row), above);
        mirror.shuffle[0] = row as u64 * EACH_BYTE;
        i += 1;
    }
    all
};

/// A move's flips, nearly. The row takes longest to mirror back, so it is left apart, to join the
/// other lines after they have been united.
struct Ends {
    /// By axis, with none for the row.
    flips: __m256i,
    /// In the first lane, the row's discs whose run has the right low end.
    row_low: __m128i,
    /// In the first byte, the columns of those whose run has the right high end.
    row_high: __m128i,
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

    /// In each lane, the opposing discs of that line whose run has the right low end.
    #[inline(always)]
    fn held_from_below(self, board: WideBoard<Four>, lines: &Lines) -> __m256i {
        let opposing = board.opponent.and(self.four(lines.squares)).0;
        let own = board.mover.and(self.four(lines.below));
        // SAFETY: `self` shows that the CPU has AVX2.
        unsafe {
            let rest = _mm256_sub_epi64(cast(lines.minuend), opposing);
            _mm256_and_si256(_mm256_sub_epi64(rest, own.add(own).0), opposing)
        }
    }

    /// By axis, the discs on the lines through `square` whose run has the right low end, and the
    /// mirror images of those whose run has the right high end.
    #[inline(always)]
    fn held(self, board: WideBoard<Four>, square: u32) -> [__m256i; 2] {
        let mirror = &MIRRORS[square as usize % 64];
        // SAFETY: `self` shows that the CPU has AVX2.
        let image = unsafe {
            WideBoard {
                mover: Four(_mm256_shuffle_epi8(board.mover.0, cast(mirror.shuffle))),
                opponent: Four(_mm256_shuffle_epi8(board.opponent.0, cast(mirror.shuffle))),
            }
        };
        let low = self.held_from_below(board, &LINES[square as usize % 64]);
        [low, self.held_from_below(image, &mirror.lines)]
    }

    /// The flips of the moves to four `squares`, one in each lane. `places` has them too.
    ///
    /// Transposing the moves' lines unites all four at once, and leaves the flips in a vector.
    #[inline(always)]
    fn flips_of_siblings(self, board: WideBoard<Four>, squares: [u32; 4], places: Four) -> Four {
        let [a, b] = [self.held(board, squares[0]), self.held(board, squares[1])];
        let [c, d] = [self.held(board, squares[2]), self.held(board, squares[3])];
        let [even, odd] = UPSIDE_DOWN;
        // SAFETY: `self` shows that the CPU has AVX2.
        unsafe {
            let low = self.halves_united(
                _mm256_or_si256(
                    _mm256_unpacklo_epi64(a[0], b[0]),
                    _mm256_unpackhi_epi64(a[0], b[0]),
                ),
                _mm256_or_si256(
                    _mm256_unpacklo_epi64(c[0], d[0]),
                    _mm256_unpackhi_epi64(c[0], d[0]),
                ),
            );
            let (ab, cd) = (_mm256_unpacklo_epi64(a[1], b[1]), _mm256_unpacklo_epi64(c[1], d[1]));
            let rows = _mm256_permute2x128_si256::<0x20>(ab, cd);
            let others = Four(_mm256_permute2x128_si256::<0x31>(ab, cd)).or(self.halves_united(
                _mm256_unpackhi_epi64(a[1], b[1]),
                _mm256_unpackhi_epi64(c[1], d[1]),
            ));
            let rows = Four(_mm256_sad_epu8(rows, _mm256_setzero_si256()));
            let upright = Four(_mm256_shuffle_epi8(others.0, cast([even, odd, even, odd])));
            low.and(upright.or(rows.up(places.and(places.splat(56)))))
        }
    }

    /// The union of the halves of `first`, and then that of the halves of `second`.
    #[inline(always)]
    fn halves_united(self, first: __m256i, second: __m256i) -> Four {
        // SAFETY: `self` shows that the CPU has AVX2.
        unsafe {
            let crossed = _mm256_permute2x128_si256::<0x21>(first, second);
            Four(_mm256_blend_epi32::<0xf0>(first, second)).or(Four(crossed))
        }
    }

    /// Both ends of the runs on each line through `square`.
    #[inline(always)]
    fn ends(self, board: WideBoard<Four>, square: u32) -> Ends {
        let ([low, high], [even, odd]) = (self.held(board, square), UPSIDE_DOWN);
        // SAFETY: `self` shows that the CPU has AVX2.
        unsafe {
            // The shuffle back clears the row's lane. Summing its bytes gathers the row instead.
            let back = _mm256_shuffle_epi8(high, cast([u64::MAX, odd, even, odd]));
            Ends {
                flips: _mm256_and_si256(low, back),
                row_low: _mm256_castsi256_si128(low),
                row_high: _mm_sad_epu8(_mm256_castsi256_si128(high), _mm_setzero_si128()),
            }
        }
    }

    /// The union of the four lanes.
    #[inline(always)]
    fn union(self, sets: __m256i) -> u64 {
        // SAFETY: `self` shows that the CPU has AVX2.
        unsafe {
            let two =
                _mm_or_si128(_mm256_castsi256_si128(sets), _mm256_extracti128_si256::<1>(sets));
            _mm_cvtsi128_si64(_mm_or_si128(two, _mm_unpackhi_epi64(two, two))) as u64
        }
    }
}

/// The numbers of the vectors that hold `children`, of which there is at least one.
#[inline(always)]
fn groups<const N: usize>(children: &Children<N>) -> std::ops::Range<usize> {
    0..children.len().div_ceil(4).clamp(1, N / 4)
}

// SAFETY: only `detect` makes one.
unsafe impl Kernel for Avx2 {
    type Wide = Four;

    const CHOICE: KernelChoice = KernelChoice::Avx2;

    #[inline(always)]
    fn moves(self, board: Board, size: Size) -> u64 {
        let flippable = self.four([board.opponent; 4]).and(self.four(FLIPPABLE));
        let reached = past_runs(self.four([board.mover; 4]), flippable, self.four(AXES));
        self.union(reached.0) & board.empty(size)
    }

    #[inline(always)]
    fn flips(self, board: Board, square: u32) -> u64 {
        let ends = self.ends(WideBoard::new(self, board), square);
        let [low, high] = [cast::<_, [u64; 2]>(ends.row_low), cast(ends.row_high)];
        self.union(ends.flips) | (low[0] & (high[0] << (square & 56)))
    }

    #[inline(always)]
    fn widen(self, set: u64) -> Four {
        self.four([set; 4])
    }

    #[inline(always)]
    fn wide_flips(self, board: WideBoard<Four>, square: u32) -> Four {
        let Ends { flips, row_low, row_high } = self.ends(board, square);
        // SAFETY: `self` shows that the CPU has AVX2.
        unsafe {
            let row = _mm256_and_si256(
                _mm256_broadcastq_epi64(row_low),
                _mm256_broadcastb_epi8(row_high),
            );
            let pairs = _mm256_or_si256(flips, _mm256_shuffle_epi32::<0x4e>(flips));
            Four(pairs).or(Four(row)).or(Four(_mm256_permute2x128_si256::<1>(pairs, pairs)))
        }
    }

    #[inline(always)]
    fn play_all<const N: usize>(self, board: Board, mut moves: u64, out: &mut Children<N>) {
        out.reset(moves);
        let board = WideBoard::new(self, board);
        for group in groups(out) {
            let (mut squares, mut bytes) = ([0; 4], 0);
            for (lane, square) in squares.iter_mut().enumerate() {
                *square = moves.trailing_zeros();
                bytes |= *square << (8 * lane);
                moves &= moves.wrapping_sub(1);
            }
            out.squares.as_chunks_mut::<4>().0[group] = bytes.to_le_bytes();
            // SAFETY: `self` shows that the CPU has AVX2.
            let places = Four(unsafe { _mm256_cvtepu8_epi64(_mm_cvtsi32_si128(bytes as i32)) });
            let flips = self.flips_of_siblings(board, squares, places);
            let after = board.after(places.splat(1).up(places), flips);
            out.movers.as_chunks_mut::<4>().0[group] = cast(after.mover.0);
            out.opponents.as_chunks_mut::<4>().0[group] = cast(after.opponent.0);
        }
    }

    #[inline(always)]
    fn find_replies<const N: usize>(self, children: &mut Children<N>, size: Size) {
        for group in groups(children) {
            let movers = self.four(children.movers.as_chunks().0[group]);
            let opponents = self.four(children.opponents.as_chunks().0[group]);
            let replies = moves_of_boards(movers, opponents, size);
            children.replies.as_chunks_mut::<4>().0[group] = cast(replies.0);
        }
    }

    #[inline(always)]
    fn find_stable<const N: usize>(
        self,
        children: &mut Children<N>,
        query: StableQuery,
        size: Size,
    ) -> u64 {
        let mut places = 0;
        for group in groups(children) {
            let discs = self.four(children.opponents.as_chunks().0[group]);
            let stable = query.among(discs, discs.and(discs.splat(query.empty)), size);
            children.stable.as_chunks_mut::<4>().0[group] = cast(stable.0);
            let wanted = stable.splat(u64::from(query.wanted).wrapping_sub(1));
            // SAFETY: `self` shows that the CPU has AVX2.
            let enough = unsafe {
                _mm256_movemask_pd(cast(_mm256_cmpgt_epi64(stable.counts().0, wanted.0)))
            };
            places |= (enough as u64) << (4 * group);
        }
        places & children.places()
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
    fn add_eight(self, sum: [i16; 8], term: &[i8; 8]) -> [i16; 8] {
        // SAFETY: `self` shows that the CPU has AVX2.
        cast(unsafe { _mm_add_epi16(cast(sum), _mm_cvtepi8_epi16(_mm_cvtsi64_si128(cast(*term)))) })
    }

    #[inline(always)]
    fn rectified_dots(self, units: [i16; 16], [a, b, c]: &[[i16; 16]; 3]) -> [i32; 3] {
        // SAFETY: `self` shows that the CPU has AVX2.
        let [a, b, c, _]: [i32; 4] = cast(unsafe {
            let units = _mm256_max_epi16(cast(units), _mm256_setzero_si256());
            let (a, b) = (_mm256_madd_epi16(units, cast(*a)), _mm256_madd_epi16(units, cast(*b)));
            let c = _mm256_madd_epi16(units, cast(*c));
            let halves = _mm256_hadd_epi32(_mm256_hadd_epi32(a, b), _mm256_hadd_epi32(c, c));
            _mm_add_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256::<1>(halves))
        });
        [a, b, c]
    }

    #[inline(always)]
    fn prefetch<T>(self, target: &T) {
        // SAFETY: a prefetch reads nothing that the program can see, and every x86-64 CPU has it.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(target).cast()) }
    }
}
