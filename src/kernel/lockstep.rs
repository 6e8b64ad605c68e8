//! The value of a board with four empty squares, from all 24 orders of play at once, with AVX-512.
//!
//! Alpha-beta visits under half of that tree, but each of its nodes waits for the one before and
//! for a branch that cannot be predicted. Here each order of play has a lane of three vectors, and
//! the lanes take their moves in step, with no branch at all.
//!
//! Number the squares from 0 to 3. Lanes `2f` and `2f + 1` play square `f` first. Vector `v`, from
//! 1 to 3, plays `f ^ v` second. The two lanes of a pair play the last two squares in either order.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::rays::RAYS;
use crate::game::{Board, Size};

/// How to go between a board and the lines through one square, which fill the bytes of a lane.
///
/// Byte 0 is the row. Bytes 1 to 3 have a bit for each row: the two diagonal rays on the left, the
/// column, and the two on the right. Bytes 4 to 7 are the same with their bits reversed, so that
/// each of the eight rays runs towards the high bits of one byte.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
struct Lines<T> {
    /// The column and both diagonals.
    star: T,
    /// For the row, the number of its first bit. For the others, their columns.
    select: T,
    /// The first square of each ray.
    step: T,
    /// For each column from the last, the number of the first bit of the byte that has it.
    back: T,
}

static LINES: [Lines<u64>; 64] = {
    let mut all = [Lines { star: 0, select: 0, step: 0, back: 0 }; 64];
    let mut square = 0;
    while square < 64 {
        let (rays, row, column) = (&RAYS[square], square as u8 / 8, square as u8 % 8);
        let (up, down) = (rays.up, rays.down);
        let own: u8 = 1 << column;
        let select = [8 * row, own - 1, own, !(own - 1) ^ own];
        let (above, below) = (0x80_u8 >> row << 1, 1 << row << 1);
        let step = [own << 1, above, above, above, own.reverse_bits() << 1, below, below, below];
        let (mut back, mut other) = ([0; 8], 0);
        while other < 8 {
            back[7 - other as usize] = 8 * (1 + (other >= column) as u8 + (other > column) as u8);
            other += 1;
        }
        all[square] = Lines {
            star: up[1] | up[2] | up[3] | down[1] | down[2] | down[3] | 1 << square,
            select: u32::from_le_bytes(select) as u64 * 0x1_0000_0001,
            step: u64::from_le_bytes(step),
            back: u64::from_le_bytes(back),
        };
        square += 1;
    }
    all
};

/// The bytes of each lane that hold a row, and those that are reversed.
const ROWS: u64 = 0x1111_1111_1111_1111;
const REVERSED: u64 = 0xf0f0_f0f0_f0f0_f0f0;

/// Added to the result of a move that is not legal, which puts it above every count of discs.
const ILLEGAL: i64 = 256;

/// The discs of the side to move and of its opponent, in each lane.
#[derive(Clone, Copy)]
struct Boards {
    mover: __m512i,
    opponent: __m512i,
}

/// What a move did in each lane.
#[derive(Clone, Copy)]
struct Played {
    after: Boards,
    is_legal: __mmask8,
}

/// Runs intrinsics.
macro_rules! vector {
    ($body:expr) => {
        // SAFETY: the only way into this module is `value_of_four`, whose caller vouches for the CPU.
        unsafe { $body }
    };
}

#[inline(always)]
fn splat(number: i64) -> __m512i {
    cast([number; 8])
}

#[inline(always)]
fn swap_pairs(lanes: __m512i) -> __m512i {
    vector!(_mm512_shuffle_epi32::<0b0100_1110>(lanes))
}

#[inline(always)]
fn reverse_upper_bytes(bytes: __m512i) -> __m512i {
    let reversal = splat(0x8040_2010_0804_0201_u64 as i64);
    vector!(_mm512_mask_gf2p8affine_epi64_epi8::<0>(bytes, REVERSED, bytes, reversal))
}

#[inline(always)]
fn any(set: __m512i) -> __mmask8 {
    vector!(_mm512_test_epi64_mask(set, set))
}

#[inline(always)]
fn or(a: __m512i, b: __m512i) -> __m512i {
    vector!(_mm512_or_si512(a, b))
}

impl Lines<__m512i> {
    /// Those of square `f ^ turns[0]` in lane `2f`, and of `f ^ turns[1]` in the next. `table` has
    /// the four squares' own.
    #[inline(always)]
    fn of(table: [__m512i; 2], turns: [usize; 2]) -> Self {
        let [a, b] = turns;
        let first = cast([a, b, 1 ^ a, 1 ^ b, 2 ^ a, 2 ^ b, 3 ^ a, 3 ^ b]);
        let [low, high] = table;
        vector!({
            let first = _mm512_slli_epi64::<2>(first);
            Self {
                star: _mm512_permutex2var_epi64(low, first, high),
                select: _mm512_permutex2var_epi64(low, or(first, splat(1)), high),
                step: _mm512_permutex2var_epi64(low, or(first, splat(2)), high),
                back: _mm512_permutex2var_epi64(low, or(first, splat(3)), high),
            }
        })
    }

    #[inline(always)]
    fn gather(self, set: __m512i) -> __m512i {
        vector!({
            let star = _mm512_and_si512(set, self.star);
            let crossing = _mm512_gf2p8affine_epi64_epi8::<0>(self.select, star);
            reverse_upper_bytes(_mm512_mask_multishift_epi64_epi8(crossing, ROWS, self.select, set))
        })
    }

    /// The rays' discs that the mover would flip, and those that its opponent would.
    ///
    /// Adding the first square of a ray carries past a run of one side's discs. If that ends on a
    /// disc of the other, taking the first square off again leaves the run.
    #[inline(always)]
    fn runs(self, boards: Boards) -> [__m512i; 2] {
        let (mover, opponent) = (self.gather(boards.mover), self.gather(boards.opponent));
        vector!({
            let closed_by_mover = _mm512_and_si512(_mm512_add_epi8(opponent, self.step), mover);
            let closed_by_opponent = _mm512_and_si512(_mm512_add_epi8(mover, self.step), opponent);
            [
                _mm512_subs_epu8(closed_by_mover, self.step),
                _mm512_subs_epu8(closed_by_opponent, self.step),
            ]
        })
    }

    /// The move, by the mover in the lanes where it `can_move` and otherwise by its opponent.
    /// `runs` may hold the flips of both.
    #[inline(always)]
    fn play(self, boards: Boards, runs: __m512i, can_move: __mmask8) -> Played {
        vector!({
            let upright = reverse_upper_bytes(runs);
            let lines = or(upright, _mm512_rol_epi64::<32>(upright));
            let columns = _mm512_multishift_epi64_epi8(self.back, lines);
            let crossing =
                _mm512_gf2p8affine_epi64_epi8::<0>(splat(0x0102_0408_1020_4080), columns);
            let row = _mm512_rolv_epi64(splat(0xff), self.select);
            let along = _mm512_rolv_epi64(_mm512_and_si512(lines, splat(0xff)), self.select);
            let flips = or(_mm512_and_si512(crossing, self.star), along);

            let player = _mm512_mask_blend_epi64(can_move, boards.opponent, boards.mover);
            let other = _mm512_mask_blend_epi64(can_move, boards.mover, boards.opponent);
            let with_placed = or(player, _mm512_and_si512(row, self.star));
            Played {
                after: Boards {
                    mover: _mm512_andnot_si512(flips, other),
                    opponent: or(with_placed, flips),
                },
                is_legal: _mm512_test_epi64_mask(flips, other),
            }
        })
    }

    /// The discs that the mover ends with, if this square alone is empty.
    #[inline(always)]
    fn last(self, boards: Boards, size: Size) -> __m512i {
        let [own, other] = self.runs(boards);
        vector!({
            let discs = _mm512_popcnt_epi64(boards.mover);
            let unplayed = final_discs(discs, 1, size);
            let passed =
                _mm512_mask_sub_epi64(unplayed, any(other), discs, _mm512_popcnt_epi64(other));
            let placed = _mm512_add_epi64(discs, splat(1));
            _mm512_mask_add_epi64(passed, any(own), placed, _mm512_popcnt_epi64(own))
        })
    }
}

/// `discs` with their share of the `empties` of a finished game: all if they win, half in a draw.
#[inline(always)]
fn final_discs(discs: __m512i, empties: i64, size: Size) -> __m512i {
    let half = i64::from(size.squares() / 2);
    vector!({
        let wins = _mm512_cmpge_epi64_mask(discs, splat(half - (empties - 1) / 2));
        let draws = if empties == 2 { _mm512_cmpeq_epi64_mask(discs, splat(half - 1)) } else { 0 };
        let shared = _mm512_mask_add_epi64(discs, draws, discs, splat(1));
        _mm512_mask_add_epi64(shared, wins, discs, splat(empties))
    })
}

impl Played {
    /// The `discs` that the next side to move ends with, where the move is legal. Elsewhere it is
    /// `ILLEGAL` plus those that it has if the game is over with `empties`, which is the least
    /// result only if neither side has a move.
    #[inline(always)]
    fn result(self, discs: __m512i, empties: i64, size: Size) -> __m512i {
        vector!({
            let over = final_discs(_mm512_popcnt_epi64(self.after.mover), empties, size);
            _mm512_mask_blend_epi64(self.is_legal, or(over, splat(ILLEGAL)), discs)
        })
    }
}

/// The discs of a node's mover, from the `least` of its moves' results.
#[inline(always)]
fn for_mover(least: __m512i, can_move: __mmask8, size: Size) -> __m512i {
    vector!({
        let discs = _mm512_and_si512(least, splat(ILLEGAL - 1));
        _mm512_mask_sub_epi64(discs, can_move, splat(size.squares().into()), discs)
    })
}

/// The discs that the mover of `boards` ends with. The squares `f ^ a` and `f ^ b` are empty.
#[inline(always)]
fn two(table: [__m512i; 2], [a, b]: [usize; 2], boards: Boards, size: Size) -> __m512i {
    let lines = Lines::of(table, [a, b]);
    let [own, other] = lines.runs(boards);
    let can_move = any(or(own, swap_pairs(own)));
    let played = lines.play(boards, or(own, other), can_move);
    let discs = played.result(Lines::of(table, [b, a]).last(played.after, size), 2, size);
    for_mover(vector!(_mm512_min_epu32(discs, swap_pairs(discs))), can_move, size)
}

/// The same for the three squares that are left after the first move.
#[inline(always)]
fn three(table: [__m512i; 2], boards: Boards, size: Size) -> __m512i {
    let lines = [Lines::of(table, [1, 1]), Lines::of(table, [2, 2]), Lines::of(table, [3, 3])];
    let runs = [lines[0].runs(boards), lines[1].runs(boards), lines[2].runs(boards)];
    let can_move = any(or(or(runs[0][0], runs[1][0]), runs[2][0]));
    let a = lines[0].play(boards, or(runs[0][0], runs[0][1]), can_move);
    let b = lines[1].play(boards, or(runs[1][0], runs[1][1]), can_move);
    let c = lines[2].play(boards, or(runs[2][0], runs[2][1]), can_move);
    let a = a.result(two(table, [2, 3], a.after, size), 3, size);
    let b = b.result(two(table, [1, 3], b.after, size), 3, size);
    let c = c.result(two(table, [1, 2], c.after, size), 3, size);
    for_mover(vector!(_mm512_min_epu32(_mm512_min_epu32(a, b), c)), can_move, size)
}

/// The value of `board`, whose four empty squares are `empty`, or `None` if the mover has no move.
///
/// # Safety
/// The CPU must have AVX-512 F, BW, VBMI and VPOPCNTDQ, and GFNI.
#[inline(always)]
pub(super) unsafe fn value_of_four(board: Board, mut empty: u64, size: Size) -> Option<i32> {
    let mut next = || {
        let Lines { star, select, step, back } = LINES[empty.trailing_zeros() as usize % 64];
        empty &= empty.wrapping_sub(1);
        cast::<_, __m256i>([star, select, step, back])
    };
    let table: [__m512i; 2] = cast([next(), next(), next(), next()]);
    let boards =
        Boards { mover: splat(board.mover as i64), opponent: splat(board.opponent as i64) };
    let lines = Lines::of(table, [0, 0]);
    let [own, _] = lines.runs(boards);
    if any(own) == 0 {
        return None;
    }
    let played = lines.play(boards, own, !0);
    let discs = three(table, played.after, size);
    let least = vector!({
        let legal = _mm512_mask_cvtepi64_epi16(_mm_set1_epi16(-1), played.is_legal, discs);
        _mm_extract_epi16::<0>(_mm_minpos_epu16(legal))
    });
    Some(i32::from(size.squares()) - 2 * least)
}
