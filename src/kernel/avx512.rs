//! The kernel for x86-64 with AVX-512: a move's eight rays or eight siblings at a time, and AVX2's
//! code with more instructions to choose from for the rest.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{
    Children, Kernel, KernelChoice, StableQuery,
    avx2::{Avx2, UPSIDE_DOWN},
    lanes::{Lanes, lines, moves_of_boards, runs},
    lockstep,
    rays::{AXES, FLIPPABLE, RAYS},
};
use crate::game::{Board, Size};

/// Evidence that the CPU has AVX-512 F, BW, CD, DQ, VL, VBMI, VBMI2 and VPOPCNTDQ, and GFNI, as
/// well as [`Avx2`].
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
    fn without(self, other: Self) -> Self {
        // SAFETY: as in `and`.
        Self(unsafe { _mm512_andnot_si512(other.0, self.0) })
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: as in `and`.
        Self(unsafe { _mm512_add_epi64(self.0, other.0) })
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

    /// A row is a byte, and a column comes round to itself when the lane is rotated.
    #[inline(always)]
    fn lines(self, axis: usize) -> Self {
        // SAFETY: as in `and`.
        unsafe {
            match axis {
                0 => Self(_mm512_movm_epi8(_mm512_test_epi8_mask(self.0, self.0))),
                1 => {
                    let set = self.or(Self(_mm512_rol_epi64::<32>(self.0)));
                    let set = set.or(Self(_mm512_rol_epi64::<16>(set.0)));
                    set.or(Self(_mm512_rol_epi64::<8>(set.0)))
                }
                _ => lines(self, axis),
            }
        }
    }
}

impl Eight {
    /// Each board turned half round, which reverses its bytes and the bits of each.
    #[inline(always)]
    fn turned(self) -> Self {
        // SAFETY: only methods of `Avx512` make an `Eight`, so the CPU has AVX-512 and GFNI.
        Self(unsafe {
            let upside_down = _mm512_shuffle_epi8(self.0, cast([UPSIDE_DOWN; 4]));
            _mm512_gf2p8affine_epi64_epi8::<0>(upside_down, self.splat(0x8040_2010_0804_0201).0)
        })
    }

    #[inline(always)]
    fn last_four_turned(self) -> Self {
        // SAFETY: as in `turned`.
        Self(unsafe { _mm512_mask_blend_epi64(0xf0, self.0, self.turned().0) })
    }
}

/// How to go between the board and the eight rays from one move, with a ray in each lane.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Routes {
    /// The squares of each ray, with the nearest in the lane's last byte. Beyond the edge stands
    /// the move's own square, which is empty.
    out: [u8; 64],
    /// For each square, the byte that answers for it: byte `k` of a lane for the square that has
    /// `k` others before it on that ray. Squares on no ray get byte 7, which always says no.
    back: [u8; 64],
}

static ROUTES: [Routes; 64] = {
    let mut all = [Routes { out: [0; 64], back: [7; 64] }; 64];
    let mut square = 0;
    while square < 64 {
        let mut byte = 0;
        while byte < 64 {
            let (lane, k) = (byte / 8, byte % 8);
            let (rays, distance) = (&RAYS[square], (k + 1) * AXES[lane % 4] as usize);
            let ray = if lane < 4 { rays.up[lane] } else { rays.down[lane - 4] };
            let mut at = square;
            if k < ray.count_ones() as usize {
                at = if lane < 4 { square + distance } else { square - distance };
                all[square].back[at] = byte as u8;
            }
            all[square].out[8 * lane + 7 - k] = at as u8;
            byte += 1;
        }
        square += 1;
    }
    all
};

/// In byte `k`, the bits above bit `k`.
const FARTHER: u64 = 0x0080_c0e0_f0f8_fcfe;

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
            && is_x86_feature_detected!("gfni")
            && is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("avx512vpopcntdq");
        Avx2::detect().filter(|_| present).map(Self)
    }

    /// The squares of one of the [`groups`] of `children`.
    #[inline(always)]
    fn squares<const N: usize>(self, children: &Children<N>, group: usize) -> Eight {
        let eight = i64::from_le_bytes(children.squares.as_chunks().0[group]);
        // SAFETY: `self` shows that the CPU has AVX-512.
        Eight(unsafe { _mm512_cvtepu8_epi64(_mm_cvtsi64_si128(eight)) })
    }

    /// In every byte of lane `r`, the part of `set` that lies on ray `r`, nearest square lowest.
    #[inline(always)]
    fn along_rays(self, set: u64, routes: &Routes) -> Eight {
        // SAFETY: `self` shows that the CPU has AVX-512 and GFNI.
        unsafe {
            // Each square comes to the low bit of a byte, and a product of bit matrices collects
            // those eight bits.
            let spread = _mm512_multishift_epi64_epi8(cast(routes.out), cast([set; 8]));
            Eight(_mm512_gf2p8affine_epi64_epi8::<0>(_mm512_set1_epi8(1), spread))
        }
    }

    /// The flips of the move in each lane of `squares`.
    ///
    /// Whether a run ends at a disc of the mover does not depend on the move. So the runs that do
    /// are found once for all the siblings, and a move flips those of them that it touches. Rays
    /// that go down are followed upwards on the board turned half round.
    #[inline(always)]
    fn flips_of_siblings(self, board: Board, squares: Eight) -> Eight {
        let (mover, opponent) = (squares.splat(board.mover), squares.splat(board.opponent));
        let flippable = opponent.last_four_turned().and(Eight(cast([FLIPPABLE; 2])));
        let (_, closed) = runs(mover.last_four_turned(), flippable, Eight(cast([AXES; 2])));
        let up = self.touched(squares, opponent, closed, 0);
        // SAFETY: `self` shows that the CPU has AVX-512.
        let turned_squares = Eight(unsafe { _mm512_xor_si512(squares.0, squares.splat(63).0) });
        up.or(self.touched(turned_squares, opponent.turned(), closed, 4).turned())
    }

    /// The runs that start just above each of `squares`, among those that `closed` has for the four
    /// axes from lane `first` on. A ray may wrap around the board, but only after an outer column,
    /// where every run stops.
    #[inline(always)]
    fn touched(self, squares: Eight, opponent: Eight, closed: Eight, first: usize) -> Eight {
        let mut flips = squares.splat(0);
        for axis in 0..4 {
            let ray = squares.splat(STEPS[axis]).up(squares);
            let flippable = opponent.and(ray.splat(FLIPPABLE[axis]));
            let lane = ray.splat((first + axis) as u64);
            // SAFETY: `self` shows that the CPU has AVX-512.
            let (stops, closed) = unsafe {
                (
                    _mm512_andnot_si512(flippable.0, ray.0),
                    _mm512_permutexvar_epi64(lane.0, closed.0),
                )
            };
            // Subtracting one sets the bits below the first stop. No later stop is in `closed`.
            flips = flips.or(Eight(stops).add(ray.splat(u64::MAX)).and(ray).and(Eight(closed)));
        }
        flips
    }
}

/// The numbers of the vectors that hold `children`, of which there is at least one.
#[inline(always)]
fn groups<const N: usize>(children: &Children<N>) -> std::ops::Range<usize> {
    0..children.len().div_ceil(8).clamp(1, N / 8)
}

// SAFETY: only `detect` makes one.
unsafe impl Kernel for Avx512 {
    super::wide::plain_bitboards!();

    const CHOICE: KernelChoice = KernelChoice::Avx512;

    #[inline(always)]
    fn moves(self, board: Board, size: Size) -> u64 {
        self.0.moves(board, size)
    }

    /// Each square of the board gets a byte, and asks whether the first square of its ray without
    /// an opposing disc is the mover's, and is farther out than itself.
    ///
    /// With a ray's opposing discs as a byte, adding one carries to that first square. It leaves
    /// other bits only on opposing discs, so at most that one is shared with the mover's byte. The
    /// 64 answers come out as a bitboard, with no lanes to unite.
    #[inline(always)]
    fn flips(self, board: Board, square: u32) -> u64 {
        let routes = &ROUTES[square as usize % 64];
        let opposing = self.along_rays(board.opponent, routes);
        let own = self.along_rays(board.mover, routes);
        // SAFETY: `self` shows that the CPU has AVX-512.
        unsafe {
            let carried = _mm512_add_epi8(opposing.0, _mm512_set1_epi8(1));
            // The bits that all three have. Given two `and`s, the compiler permutes `FARTHER` too.
            let answers = _mm512_ternarylogic_epi64::<0x80>(carried, own.0, own.splat(FARTHER).0);
            let by_square = _mm512_permutexvar_epi8(cast(routes.back), answers);
            _mm512_test_epi8_mask(by_square, by_square)
        }
    }

    #[inline(always)]
    fn play_all<const N: usize>(self, board: Board, moves: u64, out: &mut Children<N>) {
        out.reset(moves);
        // SAFETY: `self` shows that the CPU has AVX-512.
        let listed: [u8; 64] =
            cast(unsafe { _mm512_maskz_compress_epi8(moves, cast(EVERY_SQUARE)) });
        out.squares.copy_from_slice(&listed[..N]);
        for group in groups(out) {
            let squares = self.squares(out, group);
            let flips = self.flips_of_siblings(board, squares);
            let movers = flips.splat(board.opponent).without(flips);
            let opponents = flips.or(flips.splat(board.mover)).or(flips.splat(1).up(squares));
            out.movers.as_chunks_mut::<8>().0[group] = cast(movers.0);
            out.opponents.as_chunks_mut::<8>().0[group] = cast(opponents.0);
        }
    }

    #[inline(always)]
    fn find_replies<const N: usize>(self, children: &mut Children<N>, size: Size) {
        for group in groups(children) {
            let movers = Eight(cast(children.movers.as_chunks::<8>().0[group]));
            let opponents = Eight(cast(children.opponents.as_chunks::<8>().0[group]));
            let replies = moves_of_boards(movers, opponents, size);
            children.replies.as_chunks_mut::<8>().0[group] = cast(replies.0);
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
            let discs = Eight(cast(children.opponents.as_chunks::<8>().0[group]));
            let stable = query.among(discs, discs.splat(1).up(self.squares(children, group)), size);
            children.stable.as_chunks_mut::<8>().0[group] = cast(stable.0);
            let wanted = stable.splat(query.wanted.into());
            // SAFETY: `self` shows that the CPU has AVX-512.
            let enough =
                unsafe { _mm512_cmpge_epu64_mask(_mm512_popcnt_epi64(stable.0), wanted.0) };
            places |= u64::from(enough) << (8 * group);
        }
        places & children.places()
    }

    #[inline(always)]
    fn value_of_four(self, board: Board, empty: u64, size: Size) -> Option<i32> {
        // SAFETY: `self` shows that the CPU has AVX-512 and GFNI.
        unsafe { lockstep::value_of_four(board, empty, size) }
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
    fn add_eight(self, sum: [i16; 8], term: &[i8; 8]) -> [i16; 8] {
        self.0.add_eight(sum, term)
    }

    #[inline(always)]
    fn rectified_dots(self, units: [i16; 16], rows: &[[i16; 16]; 3]) -> [i32; 3] {
        self.0.rectified_dots(units, rows)
    }

    #[inline(always)]
    fn prefetch<T>(self, target: &T) {
        self.0.prefetch(target);
    }
}
