//! The exact search of dear nodes: moves are tried by their backed-up price, within budgets.
//!
//! The lookahead gets a share of the node's predicted cost. Where it leaves the outcome in doubt,
//! value matters more than cost, and a selective search names the move. A move that overruns its
//! budget is stopped and priced again beside its rivals; what it has proved stays in the table.

use super::{
    lead::Lead,
    limits::{CLOSE_PLANNED_MIN, DEEP_MIN_IF_LOPSIDED},
    queue::Queue,
    scope::Scope,
    searcher::{Searcher, Stopped},
    shallow::Node,
    split::{Agenda, Outcome, Proving, Question},
    tables::Draft,
    team::{Branch, Task},
};
use crate::{
    eval::Eval,
    game::{Board, Move, Size, bits},
    kernel::{Children, Kernel},
    plan::{
        self, Breadth, Outlook, Plan, Retry, Visit, after_overrun, back_up, is_clear, is_likely,
        is_unlikely, sort,
    },
};

/// The nodes of exact search that take as long as a step of lookahead.
const NODES_PER_STEP: u64 = 60;

/// How much a search plans. A node's *stake* is its cost times its chance, which is what a better
/// order could save.
#[derive(Clone, Copy)]
pub(super) struct Outlay {
    /// The fewest empties at which a node is planned, and the least stake if it is likely to be won.
    empties_min: u32,
    stake_min: f64,
    /// The share of the stake that goes to lookahead: at a stake of a million nodes, and at least.
    share: f64,
    share_min: f64,
    /// The power of the stake by which the lookahead grows.
    growth: f64,
    /// A small node is close unless one side leads by the board's squares over this. In a small
    /// close node the best move is nearly always the cheapest.
    lead_divisor: i32,
    /// Whether the search below a clear node relies on its [`Lead`].
    relies_on_leads: bool,
}

impl Outlay {
    /// For a claim on 8x8, which is usually lopsided, and whose quick networks make a step cheap.
    const AMPLE: Self = Self {
        empties_min: DEEP_MIN_IF_LOPSIDED,
        stake_min: 400.0,
        share: 0.05,
        share_min: 0.04,
        growth: 0.75,
        lead_divisor: 16,
        relies_on_leads: true,
    };
    const MODEST: Self = Self {
        empties_min: 18,
        stake_min: 5000.0,
        share: 0.018,
        share_min: 0.003,
        growth: 0.65,
        lead_divisor: 5,
        relies_on_leads: false,
    };
    const NONE: Self = Self { empties_min: u32::MAX, ..Self::MODEST };

    /// For a search from `empties` on a board of `size`. Most of one that is `for_value` is close,
    /// where planning gains little, and in a small position nothing.
    pub fn of(size: Size, empties: u32, for_value: bool) -> Self {
        match for_value {
            true if empties < CLOSE_PLANNED_MIN => Self::NONE,
            false if size == Size::Eight => Self::AMPLE,
            _ => Self::MODEST,
        }
    }
}

/// The least stake of a node in doubt, where a short search for the value beats a short lookahead,
/// and the least share of it that goes to lookahead.
const STAKE_MIN_IN_DOUBT: f64 = 2e5;
const SHARE_MIN_IN_DOUBT: f64 = 0.006;

/// The least steps between two looks at whether to go on, and the most for each thread.
const ROUND_MIN: u32 = 8;
const STEPS_MAX: u32 = 512;

/// Threads share a lookahead in pieces of at least this many steps.
const PIECE_MIN: u32 = 8;

/// The nodes of lookahead that pay for starting a thread.
const NODES_PER_THREAD: f64 = 1e5;

/// From this cost, a node in doubt gets a selective search, with this share of the cost.
const WORTH_GUESSING: f64 = 1e6;
const GUESS_SHARE: f64 = 0.02;

/// The chance of being right that a selective search's verdict is given.
const GUESS_RELIABILITY: f64 = 0.93;

/// A move's budget is this many times its predicted cost, and at least this many nodes.
const PATIENCE: f64 = 2.5;
const BUDGET_MIN: f64 = 1e5;

/// How long to look ahead, in the nodes that an exact search would get through in that time.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Effort {
    /// Just so long, and with no selective search.
    Nodes(f64),
    /// As long as a proof would at this node, but no longer than this.
    AsInProof { most: f64 },
}

impl Effort {
    /// The most threads that it is worth starting.
    pub(super) fn useful_threads(self) -> usize {
        let (Self::Nodes(nodes) | Self::AsInProof { most: nodes }) = self;
        ((nodes / NODES_PER_THREAD) as usize).max(1)
    }
}

/// Moves by square, with their outlooks, in the order to try them.
type Order = Vec<(u32, Outlook)>;

/// What a lookahead has made of a node.
struct Choice {
    order: Order,
    /// The steps behind it.
    steps: u32,
}

/// A lookahead that threads share. Each of its "moves" is a piece of `steps` below the node itself.
#[derive(Clone, Copy)]
pub(super) struct Looking {
    pub pivot: i32,
    pub steps: u32,
    pub visit: Visit,
}

impl Question for Looking {
    type Value = i32;

    /// No piece makes the others needless.
    fn pivot(self) -> i32 {
        i32::MAX
    }

    fn ask<K: Kernel, const WIDTH: u8>(
        self,
        searcher: &mut Searcher<K, WIDTH>,
        Branch { board, .. }: Branch,
    ) -> Result<i32, Stopped> {
        let question = Searcher::<K, WIDTH>::question(board, self.pivot);
        searcher.lookahead.grow(question, self.steps, self.visit);
        searcher.charge_lookahead();
        searcher.check_stop().map(|()| 0)
    }

    fn task(self) -> Task {
        Task::Look { pivot: self.pivot, steps: self.steps, visit: self.visit }
    }

    fn to_tally(value: i32) -> i32 {
        value
    }

    fn from_tally(value: i32) -> i32 {
        value
    }
}

/// The nodes of lookahead that a proof gives to a node with this `order` and `whole` outlook, after
/// `wasted` nodes on moves that overran. A clear choice gets fewer than a close one.
fn lookahead_for(outlay: &Outlay, order: &Order, whole: Outlook, wasted: f64) -> f64 {
    let [(_, first), (_, second), ..] = order[..] else { return 0.0 };
    let closeness = (first.price() / second.price()).min(1.0);
    let stake = whole.chance * whole.nodes * closeness + wasted;
    let nodes = outlay.share * 1e6 * (stake / 1e6).powf(outlay.growth);
    let least = if is_likely(whole.chance) { outlay.share_min } else { SHARE_MIN_IN_DOUBT };
    nodes.max(least * stake)
}

impl<K: Kernel, const WIDTH: u8> Searcher<'_, K, WIDTH> {
    /// Whether the cost model should order the moves of `node`, and not `ranking` or a hint.
    #[inline(always)]
    pub fn is_worth_planning(&mut self, node: &Node, pivot: i32, agenda: &Agenda) -> bool {
        if Self::empties(node.board) < self.outlay.empties_min
            || agenda.hopeless
            || agenda.open.count_ones() < 2
        {
            return false;
        }
        // The pattern value is far cheaper than the network, and rules out most small nodes.
        let valued = self.shallow.valued(node);
        let (lead, wide) = (valued.value.discs() - pivot, Self::SQUARES / self.outlay.lead_divisor);
        if Self::empties(node.board) < CLOSE_PLANNED_MIN && lead < wide {
            self.expect(if lead <= -wide { 0.0 } else { 0.5 }, pivot);
            return false;
        }
        let costs = self.lookahead.source.predictor.of_valued(self.kernel, &valued, pivot);
        let (nodes, chance) = (costs.nodes(), costs.chance());
        self.expect(chance, pivot);
        match is_likely(chance) {
            true => nodes >= self.outlay.stake_min,
            false => chance * nodes >= STAKE_MIN_IN_DOUBT && agenda.favourite.is_none(),
        }
    }

    /// Sets the lead for a search that has this `chance` to pass `pivot`.
    #[inline(always)]
    fn expect(&mut self, chance: f64, pivot: i32) {
        self.lead = match self.outlay.relies_on_leads && is_clear(chance) {
            true => {
                let tier = self.lookahead.source.predictor.tier();
                Lead::wide(tier, if chance > 0.5 { pivot } else { -pivot })
            }
            false => Lead::none(self.shallow.weights),
        };
    }

    fn question(board: Board, pivot: i32) -> plan::Question {
        plan::Question { board, size: Self::SIZE, pivot }
    }

    fn charge_lookahead(&mut self) {
        self.nodes += self.lookahead.take_steps() * NODES_PER_STEP;
    }

    /// The chance that `board`, which has a legal move, is worth more than `pivot`.
    pub fn chance(&mut self, board: Board, pivot: i32) -> f64 {
        let visit = self.lookahead.visit();
        let root = self.lookahead.root(Self::question(board, pivot), Breadth::All, visit);
        self.charge_lookahead();
        back_up(&root.moves).chance
    }

    /// Searches the `open` children of `board` until one passes `pivot`, and adds their values to
    /// `outcome`.
    pub fn prove_by_plan(
        &mut self,
        board: Board,
        pivot: i32,
        children: &Children<64>,
        mut open: u64,
        mut outcome: Outcome<i32>,
    ) -> Result<Outcome<i32>, Stopped> {
        let (moves, question) = (board.moves(Self::SIZE), Proving { pivot });
        let place = |square: u32| (moves & ((1 << square) - 1)).count_ones() as usize;
        // By square, the nodes that each move has spent in attempts that overran.
        let mut overruns = [0.0; 64];
        let mut has_failed = false;
        while open != 0 {
            let squares = bits(open).fold(0, |all, i| all | 1 << children.square(i as usize));
            let effort = Effort::AsInProof { most: f64::INFINITY };
            let wanted = (squares, Breadth::Contenders);
            let Choice { order, .. } = self.choose(board, pivot, wanted, effort, &overruns);
            self.check_stop()?;
            let chance = back_up(&order).chance;
            if chance < 0.5 || open.count_ones() == 1 {
                // Probably every move is needed, so none is worth leaving for another.
                let ordered = order.iter().fold(0, |all, (square, _)| all | 1 << square);
                let count = open.count_ones() as usize;
                assert!(
                    ordered == squares && order.len() == count,
                    "an upper bound needs every move"
                );
                let mut queue = Queue::new();
                (0..).zip(&order).for_each(|(rank, &(square, _))| queue.push(place(square), rank));
                self.expect(chance, pivot);
                let sharing = (Self::empties(board), is_unlikely(chance), has_failed);
                return self.search_queue(question, children, queue, sharing, outcome);
            }
            let (square, first) = order[0];
            let overrun = &mut overruns[square as usize];
            let budget = (PATIENCE * first.nodes).max(BUDGET_MIN).max(*overrun);
            let branch = Branch::of(children, place(square));
            self.expect(first.chance, pivot);
            match self.within(budget, |this| question.ask(this, branch))? {
                Some(value) if outcome.add(value, square, pivot) => break,
                Some(_) => (open, has_failed) = (open ^ 1 << place(square), true),
                None => *overrun += budget,
            }
        }
        Ok(outcome)
    }

    /// The result of `search`, or `None` if it takes more than about `budget` nodes.
    fn within<T>(
        &mut self,
        budget: f64,
        search: impl FnOnce(&mut Self) -> Result<T, Stopped>,
    ) -> Result<Option<T>, Stopped> {
        let outer = self.scope.replace(Scope::new(self.scope.clone(), budget as u64));
        let result = search(self);
        self.scope = outer;
        match result {
            Ok(result) => Ok(Some(result)),
            // If nothing further out has stopped the search, the budget has.
            Err(Stopped) => self.check_stop().map(|()| None),
        }
    }

    /// The plan for whether `board`, which has a legal move, is worth more than `pivot`.
    pub fn plan(&mut self, board: Board, pivot: i32, effort: Effort) -> Plan {
        let Choice { order, steps } =
            self.choose(board, pivot, (board.moves(Self::SIZE), Breadth::All), effort, &[0.0; 64]);
        let turn = |square: u32| Move::placing(Some(square));
        let moves = order.iter().filter_map(|&(square, outlook)| Some((turn(square)?, outlook)));
        let effort = u64::from(steps) * NODES_PER_STEP;
        Plan { outlook: back_up(&order), moves: moves.collect(), effort }
    }

    /// Spends `steps` of lookahead on `board`, with any threads that are idle.
    fn look(
        &mut self,
        board: Board,
        looking @ Looking { steps, .. }: Looking,
    ) -> Result<(), Stopped> {
        let branch = Branch { square: 0, board, replies: 0 };
        let pieces = (steps / PIECE_MIN).min(2 * self.team.size() as u32);
        if self.team.is_alone() || pieces < 2 {
            return looking.ask(self, branch).map(drop);
        }
        let piece = Looking { steps: steps / pieces, ..looking };
        self.share(piece, vec![branch; pieces as usize], Self::empties(board) as usize).map(drop)
    }

    /// The order of the legal moves to `squares`, of which there is one at least. It lacks some only
    /// if `breadth` allows that, and those that it has are likely to suffice. If the search is
    /// stopped, it is the best order so far.
    fn choose(
        &mut self,
        board: Board,
        pivot: i32,
        (squares, mut breadth): (u64, Breadth),
        effort: Effort,
        overruns: &[f64; 64],
    ) -> Choice {
        let (question, visit) = (Self::question(board, pivot), self.lookahead.visit());
        let wasted: f64 = overruns.iter().sum();
        if wasted > 0.0 {
            breadth = Breadth::All;
            self.lookahead.catch_up(question);
        }
        // The graph may lose the node and its count of steps, so they are counted here too.
        let (mut least, mut is_stopped) = (0, false);
        let (mut order, steps) = loop {
            let root = self.lookahead.root(question, breadth, visit);
            self.charge_lookahead();
            let mut order = root.moves;
            order.retain(|&(square, _)| squares >> square & 1 != 0);
            if wasted > 0.0 {
                for (square, outlook) in &mut order {
                    outlook.nodes =
                        after_overrun(outlook.nodes, overruns[*square as usize], Retry::SameTable);
                }
                sort(&mut order);
            }
            let whole = back_up(&order);
            if breadth == Breadth::Contenders && !is_likely(whole.chance) {
                breadth = Breadth::All;
                continue;
            }
            let wanted = match effort {
                Effort::Nodes(nodes) => nodes,
                Effort::AsInProof { most } => {
                    let useful = self.lookahead.useful_steps(question) * NODES_PER_STEP as f64;
                    lookahead_for(&self.outlay, &order, whole, wasted).min(most).min(useful)
                }
            };
            let done = if root.is_closed { root.effort } else { root.effort.max(least) };
            let left = ((wanted / NODES_PER_STEP as f64) as u32).saturating_sub(done);
            if left == 0 || root.is_closed || is_stopped {
                break (order, done);
            }
            let most = STEPS_MAX * self.team.size() as u32;
            let steps = (done / 2).clamp(ROUND_MIN, most).min(left);
            is_stopped = self.look(board, Looking { pivot, steps, visit }).is_err();
            least = if is_stopped { done } else { done + steps };
        };

        let whole = back_up(&order);
        if !is_clear(whole.chance) {
            if let Effort::AsInProof { most } = effort
                && whole.nodes >= WORTH_GUESSING
            {
                // A stop leaves the hints so far, and the caller finds out for itself.
                let nodes = (GUESS_SHARE * whole.nodes).min(most);
                let _ = self.within(nodes, |this| this.guess_for(board, pivot, nodes));
            }
            self.follow_hint(board, pivot, &mut order, overruns);
        }
        Choice { order, steps }
    }

    /// Runs ever deeper selective searches at `pivot` for about `nodes`, to leave their hints.
    fn guess_for(&mut self, board: Board, pivot: i32, nodes: f64) -> Result<(), Stopped> {
        let (node, empties) =
            (self.shallow.node(board, board.moves(Self::SIZE)), Self::empties(board));
        let midgame =
            (4..empties.saturating_sub(11)).step_by(2).map(|depth| Draft { depth, rung: 0 });
        let to_the_end = (0..2).map(|rung| Draft { depth: empties.min(63), rung });
        let (start, pivot) = (self.nodes, Eval::pivot_at(pivot));
        for draft in midgame.chain(to_the_end) {
            let hint = self.tables.hints.get(&Self::key(board));
            if !hint.is_some_and(|hint| hint.draft.covers(draft) && hint.answer(pivot).is_some()) {
                self.guess_moves(&node, pivot, draft, hint.and_then(|hint| hint.square))?;
            }
            // The next search takes a few times as long as all before it.
            if (self.nodes - start) as f64 > nodes / 3.0 {
                break;
            }
        }
        Ok(())
    }

    /// Corrects the chances in `order` by what a selective search thought of `board`.
    fn follow_hint(&self, board: Board, pivot: i32, order: &mut Order, overruns: &[f64; 64]) {
        let Agenda { favourite, hopeless, .. } = self.agenda(board, pivot, 0, None);
        if hopeless {
            let factor = (1.0 - GUESS_RELIABILITY) / back_up(order).chance;
            order.iter_mut().for_each(|(_, outlook)| {
                *outlook = outlook.with_chance(outlook.chance * factor.min(1.0))
            });
        } else if let Some(i) = order.iter().position(|&(square, _)| Some(square) == favourite) {
            let (square, outlook) = &mut order[i];
            *outlook = outlook.with_chance(outlook.chance.max(GUESS_RELIABILITY));
            match overruns[*square as usize] > 0.0 {
                true => sort(order),
                false => order[..=i].rotate_right(1),
            }
        }
    }
}
