//! The loop over a large node's moves, alone or with other threads, for proofs and guesses alike.
//!
//! Young brothers wait: once a node's first move has failed, the rest will probably all be needed,
//! so the node is opened to the team. Idle threads join the largest open node, which keeps tasks
//! long and hand-overs rare. An owner that runs out of moves helps its own helpers until they finish.

use std::{ops::Neg, sync::Arc};

use crossbeam_utils::Backoff;

use super::{
    limits::SPLIT_MIN,
    planned::Looking,
    queue::Queue,
    searcher::{Searcher, Stopped},
    shallow::Node,
    tables::Draft,
    team::{Branch, Split, Task},
};
use crate::{
    eval::Eval,
    kernel::{Children, Kernel},
};

/// A selective search that stops short of the end costs as much as one to the end from this many
/// more empties than its depth.
const MIDGAME_REACH: u32 = 8;

/// The reach that ordering goes without where every move is expected to fail.
const HOPELESS_DISCOUNT: u32 = 6;

/// The appeal that such a node gains, since no help with it is likely to be wasted.
const HOPELESS_APPEAL: usize = 8;

/// What is known about a node's moves before they are searched.
#[derive(Clone, Copy)]
pub(super) struct Agenda {
    /// The places of the children that need a search.
    pub open: u64,
    /// The move to try before the others are even ranked.
    pub favourite: Option<u32>,
    /// Whether every move is expected to fail.
    pub hopeless: bool,
}

/// The result of searching some of a node's moves.
#[derive(Clone, Copy)]
pub(super) struct Outcome<V> {
    pub best: V,
    /// The move that passed the pivot, if one did.
    pub cutoff: Option<u32>,
}

impl<V: Copy + Ord> Outcome<V> {
    /// Takes in the `value` of the move to `square`, and says whether it passed the pivot.
    #[inline(always)]
    pub fn add(&mut self, value: V, square: u32, pivot: V) -> bool {
        self.best = self.best.max(value);
        if value > pivot {
            self.cutoff = Some(square);
        }
        value > pivot
    }
}

/// A question that a node asks of each of its moves. Each kind has its own type of answer.
pub(super) trait Question: Copy {
    type Value: Copy + Ord + Neg<Output = Self::Value>;

    fn pivot(self) -> Self::Value;
    /// The value of a move, for the side that makes it.
    fn ask<K: Kernel, const WIDTH: u8>(
        self,
        searcher: &mut Searcher<K, WIDTH>,
        branch: Branch,
    ) -> Result<Self::Value, Stopped>;
    fn task(self) -> Task;
    fn to_tally(value: Self::Value) -> i32;
    fn from_tally(value: i32) -> Self::Value;
}

/// One whose moves are worth putting in order.
pub(super) trait Ranked: Question {
    /// The pivot for ordering, and about how many plies of full search the node is worth.
    fn ordering(self, empties: u32) -> (Eval, u32);
}

#[derive(Clone, Copy)]
pub(super) struct Proving {
    pub pivot: i32,
}

impl Ranked for Proving {
    fn ordering(self, empties: u32) -> (Eval, u32) {
        (Eval::pivot_at(self.pivot), empties)
    }
}

impl Question for Proving {
    type Value = i32;

    fn pivot(self) -> i32 {
        self.pivot
    }

    fn ask<K: Kernel, const WIDTH: u8>(
        self,
        searcher: &mut Searcher<K, WIDTH>,
        branch: Branch,
    ) -> Result<i32, Stopped> {
        Ok(-searcher.prove(branch.board, -self.pivot, branch.replies)?)
    }

    fn task(self) -> Task {
        Task::Prove { pivot: self.pivot }
    }

    fn to_tally(value: i32) -> i32 {
        value
    }

    fn from_tally(value: i32) -> i32 {
        value
    }
}

#[derive(Clone, Copy)]
pub(super) struct Guessing {
    pub pivot: Eval,
    pub draft: Draft,
}

impl Ranked for Guessing {
    fn ordering(self, empties: u32) -> (Eval, u32) {
        let depth = self.draft.depth;
        (self.pivot, if depth >= empties { empties } else { depth + MIDGAME_REACH })
    }
}

impl Question for Guessing {
    type Value = Eval;

    fn pivot(self) -> Eval {
        self.pivot
    }

    fn ask<K: Kernel, const WIDTH: u8>(
        self,
        searcher: &mut Searcher<K, WIDTH>,
        branch: Branch,
    ) -> Result<Eval, Stopped> {
        let draft = Draft { depth: self.draft.depth - 1, ..self.draft };
        Ok(-searcher.guess(branch.board, -self.pivot, branch.replies, draft)?)
    }

    fn task(self) -> Task {
        Task::Guess { pivot: self.pivot, draft: self.draft }
    }

    fn to_tally(value: Eval) -> i32 {
        value.0
    }

    fn from_tally(value: i32) -> Eval {
        Eval(value)
    }
}

impl<K: Kernel, const WIDTH: u8> Searcher<'_, K, WIDTH> {
    /// Asks `question` of the open children until one passes the pivot, and adds their values to
    /// `outcome`.
    #[inline(always)]
    pub fn search_children<Q: Ranked>(
        &mut self,
        question: Q,
        node: &Node,
        children: &Children<64>,
        Agenda { mut open, favourite, hopeless }: Agenda,
        mut outcome: Outcome<Q::Value>,
    ) -> Result<Outcome<Q::Value>, Stopped> {
        let mut failed = false;
        // Children are listed by square, and a move that is not legal has no place among them.
        let place = favourite
            .filter(|square| node.moves >> square & 1 != 0)
            .map(|square| (node.moves & ((1 << square) - 1)).count_ones());
        if let Some(i) = place.filter(|i| open >> i & 1 != 0) {
            let first = Branch::of(children, i as usize);
            if outcome.add(question.ask(self, first)?, first.square, question.pivot()) {
                return Ok(outcome);
            }
            open ^= 1 << i;
            failed = true;
        }

        let (pivot, reach) = question.ordering(Self::empties(node.board));
        let queue = self.shallow.rank(
            node,
            children,
            open,
            pivot,
            if hopeless { reach.saturating_sub(HOPELESS_DISCOUNT) } else { reach },
        );
        self.nodes += self.shallow.take_nodes();
        self.search_queue(question, children, queue, (reach, hopeless, failed), outcome)
    }

    /// Asks `question` of the children in `queue` until one passes the pivot. The node is worth
    /// `reach` plies; other threads may help once a move has `failed`, or at once if it is `hopeless`.
    #[inline(always)]
    pub fn search_queue<Q: Question>(
        &mut self,
        question: Q,
        children: &Children<64>,
        mut queue: Queue<64>,
        (reach, hopeless, mut failed): (u32, bool, bool),
        mut outcome: Outcome<Q::Value>,
    ) -> Result<Outcome<Q::Value>, Stopped> {
        let branch = |i: usize| Branch::of(children, i);
        let shareable = reach >= SPLIT_MIN && !self.team.is_alone();
        while let Some(i) = queue.next() {
            if shareable && queue.len() > 0 && (failed || hopeless) {
                let branches = std::iter::once(i).chain(queue).map(branch).collect();
                let appeal = reach as usize + if hopeless { HOPELESS_APPEAL } else { 0 };
                let (value, square) = self.share(question, branches, appeal)?;
                outcome.add(value, square, question.pivot());
                break;
            }
            let next = branch(i);
            if outcome.add(question.ask(self, next)?, next.square, question.pivot()) {
                break;
            }
            failed = true;
        }
        Ok(outcome)
    }

    /// Searches `branches` with whichever threads join, and returns the best value and its move.
    pub fn share<Q: Question>(
        &mut self,
        question: Q,
        branches: Vec<Branch>,
        appeal: usize,
    ) -> Result<(Q::Value, u32), Stopped> {
        let split = Arc::new(Split::new(question.task(), self.scope.clone(), branches, appeal));
        self.team.publish(self.seat, Arc::clone(&split));
        self.work_on(question, &split);
        self.team.withdraw(self.seat);
        // A helper that panics never leaves, but it stops the team.
        let team = self.team;
        self.help_while(Some(&split), || split.has_helpers() && !team.is_stopped());
        let (value, square) = split.result().ok_or(Stopped)?;
        Ok((Q::from_tally(value), square))
    }

    fn work_on<Q: Question>(&mut self, question: Q, split: &Arc<Split>) {
        let outer = self.scope.replace(Arc::clone(&split.scope));
        while let Some(branch) = split.take().filter(|_| !split.scope.is_pointless()) {
            let Ok(value) = question.ask(self, branch) else { break };
            split.record(Q::to_tally(value), branch.square, value > question.pivot());
        }
        self.scope = outer;
    }

    /// Works on other threads' nodes, below `within` if that is given, for as long as `wanted`.
    pub fn help_while(&mut self, within: Option<&Split>, wanted: impl Fn() -> bool) {
        let backoff = Backoff::new();
        while wanted() {
            let Some(split) = self.team.join(within) else {
                backoff.snooze();
                continue;
            };
            match split.task {
                Task::Prove { pivot } => self.work_on(Proving { pivot }, &split),
                Task::Guess { pivot, draft } => self.work_on(Guessing { pivot, draft }, &split),
                Task::Look { pivot, steps, visit } => {
                    self.work_on(Looking { pivot, steps, visit }, &split)
                }
            }
            split.leave();
            backoff.reset();
        }
    }
}
