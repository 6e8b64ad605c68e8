//! Ordering moves far from the end, by how cheaply each is likely to pass the pivot.
//!
//! The best move is not always the one to try. Near the pivot its value decides, since a move that
//! fails is wasted; far above it any move will do, and the one that leaves fewest replies is cheapest.

use super::{
    queue::Queue,
    shallow::{Node, Shallow},
};
use crate::{
    eval::Eval,
    game::{Board, Size, bits},
    kernel::{Children, Kernel, frame},
};

/// 256 times the natural logarithm of `n + 2`: a subtree grows as a power of its replies.
const LOG_REPLIES: [i32; 40] = [
    177, 281, 355, 412, 459, 498, 532, 562, 589, 614, 636, 657, 676, 693, 710, 725, 740, 754, 767,
    779, 791, 803, 814, 824, 834, 844, 853, 862, 871, 879, 887, 895, 903, 910, 917, 924, 931, 938,
    944, 951,
];

// Costs are in the units of `LOG_REPLIES`, and margins in discs above the pivot.

/// The cost of each square where the opponent may come to have a move.
const FRONTIER_COST: i32 = 26;
/// A move restricts the opponent if its replies cost at most this much more than the least.
const RESTRICTING_COST: i32 = 160;
/// The margin beyond which a move is all but sure to pass.
const AMPLE_MARGIN: i32 = 10;
/// What a disc of margin takes off the cost: by the static value, by a search, and beyond ample.
const STATIC_GAIN: i32 = 16;
const SEARCHED_GAIN: i32 = 22;
const SURPLUS_GAIN: i32 = 11;

/// The reach beyond which moves are searched, one ply deeper for each `REACH_PER_PLY` sixteenths.
const STATIC_REACH: i32 = 10;
const REACH_PER_PLY: i32 = 56;
const DEPTH_MAX: i32 = 5;
/// The sixteenths of reach that each disc of the best margin takes off, below and above zero.
const EASE_BELOW: i32 = 8;
const EASE_ABOVE: i32 = 2;
/// Moves are searched if they cost less than this much more than the cheapest.
const CONTENDER_COST: i32 = 180;
/// The discs by which those searches' window goes past the pivot and the best static value.
const WINDOW: i32 = 8;
/// The sixteenths of a margin that come from the search. The rest is the static value.
const SEARCH_SHARE: i32 = 14;

/// The empty squares next to the opponent's discs: where the mover may come to have moves.
#[inline(always)]
fn frontier(board: Board, size: Size) -> u64 {
    let inner = board.opponent & 0x7e7e_7e7e_7e7e_7e7e;
    let sideways = inner << 1 | inner >> 1;
    let widened = sideways | board.opponent;
    (sideways | widened << 8 | widened >> 8) & board.empty(size)
}

/// What the replies of `child` add to the cost of the move that leads to it.
#[inline(always)]
fn reply_cost(child: Board, replies: u64, size: Size) -> i32 {
    let replies = replies.count_ones() + (replies & size.corners()).count_ones();
    LOG_REPLIES[replies.min(39) as usize]
        + FRONTIER_COST * frontier(child, size).count_ones() as i32
}

/// The places among `wanted` of the `children` whose replies cost nearly the least.
#[inline(always)]
pub(super) fn restricting(children: &Children<64>, wanted: u64, size: Size) -> u64 {
    let (mut costs, mut least) = ([0; 64], i32::MAX);
    for i in bits(wanted).map(|i| i as usize % 64) {
        costs[i] = reply_cost(children.board(i), children.replies(i), size) as i16;
        least = least.min(costs[i].into());
    }
    let is_near = |i: u32| i32::from(costs[i as usize % 64]) <= least + RESTRICTING_COST;
    bits(wanted).fold(0, |all, i| all | u64::from(is_near(i)) << i)
}

/// What an estimate `margin` above the pivot takes off a move's cost.
#[inline(always)]
fn margin_gain(margin: Eval, depth: u32) -> i32 {
    let ample = AMPLE_MARGIN * Eval::DISC;
    let slope = if depth == 0 { STATIC_GAIN } else { SEARCHED_GAIN };
    (margin.0.min(ample) * slope + (margin.0 - ample).max(0) * SURPLUS_GAIN) / Eval::DISC
}

/// What it takes off a move's cost that a search of `depth` found `value`, if that is a forced
/// wipe-out: other moves may win by as much, but none is so soon proved.
#[inline(always)]
fn wipe_out_gain(value: Eval, depth: u32, size: Size) -> i32 {
    if value == Eval::from_discs(size.squares().into()) { (1 << 16) >> depth } else { 0 }
}

/// The cost of the move to `child` with no search, if the evaluation gives that move `value`.
#[inline(always)]
pub(super) fn static_cost(child: &Node, value: Eval, pivot: Eval, size: Size) -> i32 {
    reply_cost(child.board, child.moves, size)
        - wipe_out_gain(value, 0, size)
        - margin_gain(value - pivot, 0)
}

/// Plies to search below each child, for a node that is itself searched `reach` plies deep.
#[inline(always)]
fn shallow_depth(reach: u32, best_margin: Eval) -> u32 {
    let discs = best_margin.0 / Eval::DISC;
    let ease = if discs < 0 { -discs * EASE_BELOW } else { discs * EASE_ABOVE };
    ((reach as i32 * 16 - ease - STATIC_REACH * 16) / REACH_PER_PLY).clamp(0, DEPTH_MAX) as u32
}

impl<K: Kernel> Shallow<'_, K> {
    /// Queues the children of `node` whose places are in `wanted`, the most promising first.
    #[inline(always)]
    pub fn rank(
        &mut self,
        node: &Node,
        children: &Children<64>,
        wanted: u64,
        pivot: Eval,
        reach: u32,
    ) -> Queue<64> {
        frame!(
            self.kernel,
            (self, (node, children), wanted, (pivot, reach)),
            |this, (node, children), wanted, (pivot, reach)| {
                let mut queue = Queue::new();
                if wanted.count_ones() < 2 {
                    bits(wanted).for_each(|i| queue.push(i as usize, 0));
                    return queue;
                }
                let mut scores = [(0, Eval(0)); 64];
                let (mut best_margin, mut lowest_cost) = (-Eval::INFINITY - pivot, i32::MAX);
                for i in bits(wanted).map(|i| i as usize % 64) {
                    let child = this.child(node, children, i);
                    let value = -this.evaluate(&child);
                    let replies = reply_cost(child.board, child.moves, this.size)
                        - wipe_out_gain(value, 0, this.size);
                    let margin = value - pivot;
                    scores[i] = (replies, margin);
                    best_margin = best_margin.max(margin);
                    lowest_cost = lowest_cost.min(replies - margin_gain(margin, 0));
                }

                // Only the moves that could come first are worth a closer look.
                let depth = shallow_depth(reach, best_margin);
                let window = Eval::from_discs(WINDOW);
                let (alpha, beta) = (
                    pivot + best_margin.min(Eval(1)) - Eval(1) - window,
                    pivot + best_margin.max(Eval(1)) - Eval(1) + window,
                );
                for i in bits(wanted).map(|i| i as usize % 64) {
                    let (mut replies, mut margin) = scores[i];
                    if depth > 0 && replies - margin_gain(margin, 0) < lowest_cost + CONTENDER_COST
                    {
                        let seen =
                            -this.search(&this.child(node, children, i), depth, -beta, -alpha)
                                - pivot;
                        replies -= wipe_out_gain(seen + pivot, depth, this.size);
                        margin =
                            Eval((seen.0 * SEARCH_SHARE + margin.0 * (16 - SEARCH_SHARE)) / 16);
                    }
                    queue.push(i, replies - margin_gain(margin, depth));
                }
                queue
            }
        )
    }
}
