//! The exact search of dear nodes: moves are tried by their backed-up price, within budgets.
//!
//! The lookahead gets a share of the node's predicted cost. Where it leaves the outcome in doubt,
//! value matters more than cost, and a selective search names the move. A move that overruns its
//! budget is stopped and priced again beside its rivals; what it has proved stays in the table.

use super::{
    limits::{CLOSE_PLANNED_MIN, PLANNED_MIN},
    lookahead::Node,
    queue::Queue,
    scope::Scope,
    searcher::{Searcher, Stopped},
    split::{Agenda, Outcome, Proving, Question},
    tables::Draft,
    team::Branch,
};
use crate::{
    eval::{Eval, Outlook},
    game::{Board, Move, bits},
    kernel::{Children, Kernel},
};

/// The nodes of exact search that take as long as adding one node to the planner's tree.
const NODES_PER_STEP: f64 = 200.0;

/// The least stakes at which a node is planned. A stake is the cost times the chance, which is what
/// a better order could save. In doubt a short search for the value beats a short lookahead.
const WORTH_PLANNING: f64 = 5000.0;
const WORTH_PLANNING_IN_DOUBT: f64 = 2e5;

/// A node is close unless the mover leads by the board's squares over this. In a small close node
/// the best move is nearly always the cheapest.
const LEAD_DIVISOR: i32 = 5;

/// The share of the stake that goes to lookahead, at a stake of a million nodes, and the power of
/// the stake by which the lookahead grows.
const LOOKAHEAD_SHARE: f64 = 0.06;
const LOOKAHEAD_GROWTH: f64 = 0.65;
/// The share never falls below this.
const LOOKAHEAD_SHARE_MIN: f64 = 0.01;

/// The most steps between two looks at whether to go on.
const STEPS_MAX: u32 = 512;

/// An outcome is in doubt if its chance is further than this from both 0 and 1.
const DOUBT: f64 = 0.1;

/// From this cost, a node in doubt gets a selective search, with this share of the cost.
const WORTH_GUESSING: f64 = 1e6;
const GUESS_SHARE: f64 = 0.02;

/// The chance of being right that a selective search's verdict is given.
const GUESS_RELIABILITY: f64 = 0.93;

/// A move's budget is this many times its predicted cost, and at least this many nodes.
const PATIENCE: f64 = 2.5;
const BUDGET_MIN: f64 = 1e5;

/// A move that has overrun is taken to need at least this share of what it has spent, again.
const OVERRUN_REST: f64 = 0.4;

/// How a search would go about a yes-or-no question.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Plan {
    pub outlook: Outlook,
    /// Every legal move, in the order in which they would be tried, for the side that makes them.
    pub moves: Vec<(Move, Outlook)>,
    /// The nodes of exact search that would have taken as long as making it did.
    pub effort: f64,
}

/// How long to look ahead, in the nodes that an exact search would get through in that time.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Effort {
    /// Just so long, and with no selective search.
    Nodes(f64),
    /// As long as a proof would at this node, but no longer than this.
    AsInProof { most: f64 },
}

/// The legal moves of a node by square, with their outlooks, in the order to try them.
type Order = Vec<(u32, Outlook)>;

fn outlook_of(order: &Order) -> Outlook {
    Outlook::of_ordered(order.iter().map(|&(_, outlook)| outlook))
}

fn sort(order: &mut Order) {
    order.sort_by(|a, b| a.1.price().total_cmp(&b.1.price()));
}

fn is_in_doubt(chance: f64) -> bool {
    (DOUBT..1.0 - DOUBT).contains(&chance)
}

/// The steps of lookahead that a proof gives to a node with this `order`, after `wasted` nodes on
/// moves that overran. A clear choice gets fewer than a close one.
fn steps_for(order: &Order, wasted: f64) -> f64 {
    let [(_, first), (_, second), ..] = order[..] else { return 0.0 };
    let whole = outlook_of(order);
    let closeness = (first.price() / second.price()).min(1.0);
    let stake = whole.chance * whole.nodes * closeness + wasted;
    let nodes = LOOKAHEAD_SHARE * 1e6 * (stake / 1e6).powf(LOOKAHEAD_GROWTH);
    nodes.max(LOOKAHEAD_SHARE_MIN * stake) / NODES_PER_STEP
}

impl<K: Kernel, const WIDTH: u8> Searcher<'_, K, WIDTH> {
    /// Whether the cost model should order the moves of `node`, and not `ranking` or a hint.
    #[inline(always)]
    pub fn is_worth_planning(&mut self, node: &Node, pivot: i32, agenda: &Agenda) -> bool {
        if Self::empties(node.board) < PLANNED_MIN
            || !self.may_plan
            || agenda.hopeless
            || agenda.open.count_ones() < 2
        {
            return false;
        }
        // The pattern value is far cheaper than the network, and rules out most small nodes.
        if Self::empties(node.board) < CLOSE_PLANNED_MIN
            && self.lookahead.evaluate(node).discs() - pivot < Self::SQUARES / LEAD_DIVISOR
        {
            return false;
        }
        let Outlook { nodes, chance, .. } =
            self.planner.predictor.of_node(self.kernel, node, pivot);
        match chance > 1.0 - DOUBT {
            true => nodes >= WORTH_PLANNING,
            false => chance * nodes >= WORTH_PLANNING_IN_DOUBT && agenda.favourite.is_none(),
        }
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
        let (moves, question) = (self.moves(board), Proving { pivot });
        let place = |square: u32| (moves & ((1 << square) - 1)).count_ones() as usize;
        // By square, the nodes that each move has spent in attempts that overran.
        let mut overruns = [0.0; 64];
        let mut has_failed = false;
        while open != 0 {
            let squares = bits(open).fold(0, |all, i| all | 1 << children.square(i as usize));
            let effort = Effort::AsInProof { most: f64::INFINITY };
            let order = self.order(board, pivot, squares, effort, &overruns);
            assert_eq!(order.len() as u32, open.count_ones(), "an upper bound needs every move");
            self.check_stop()?;
            let chance = outlook_of(&order).chance;
            if chance < 0.5 || order.len() == 1 {
                // Probably every move is needed, so none is worth leaving for another.
                let mut queue = Queue::new();
                (0..).zip(&order).for_each(|(rank, &(square, _))| queue.push(place(square), rank));
                let sharing = (Self::empties(board), chance < DOUBT, has_failed);
                return self.search_queue(question, children, queue, sharing, outcome);
            }
            let (square, first) = order[0];
            let overrun = &mut overruns[square as usize];
            let budget = (PATIENCE * first.nodes).max(BUDGET_MIN).max(*overrun);
            let branch = Branch::of(children, place(square));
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
        debug_assert_eq!(self.nodes, 0, "a plan has a searcher of its own");
        let order = self.order(board, pivot, u64::MAX, effort, &[0.0; 64]);
        let (steps, predictions) = self.planner.totals();
        let effort = (self.nodes - predictions) as f64 + steps as f64 * NODES_PER_STEP;
        let turn = |square: u32| Move::placing(Some(square));
        let moves = order.iter().filter_map(|&(square, outlook)| Some((turn(square)?, outlook)));
        Plan { outlook: outlook_of(&order), moves: moves.collect(), effort }
    }

    /// The order of the moves to `squares`, of which one at least is legal. If the search is
    /// stopped, it is the best order so far.
    fn order(
        &mut self,
        board: Board,
        pivot: i32,
        squares: u64,
        effort: Effort,
        overruns: &[f64; 64],
    ) -> Order {
        let wasted: f64 = overruns.iter().sum();
        self.planner.open(board, pivot);
        let mut order = Order::new();
        let mut is_growing = true;
        loop {
            self.nodes += self.planner.take_nodes();
            order.clear();
            order.extend(
                self.planner.moves().iter().filter(|edge| squares >> edge.square & 1 != 0).map(
                    |edge| {
                        let least = OVERRUN_REST * overruns[usize::from(edge.square)];
                        (
                            edge.square.into(),
                            Outlook { nodes: edge.outlook.nodes.max(least), ..edge.outlook },
                        )
                    },
                ),
            );
            sort(&mut order);
            let wanted = match effort {
                Effort::Nodes(nodes) => nodes / NODES_PER_STEP,
                Effort::AsInProof { most } => steps_for(&order, wasted).min(most / NODES_PER_STEP),
            };
            let done = self.planner.effort();
            let left = (wanted as u32).min(self.planner.capacity()).saturating_sub(done);
            if left == 0 || !is_growing || self.check_stop().is_err() {
                break;
            }
            if done <= 1 {
                self.planner.reserve(left);
            }
            is_growing = self.planner.grow((done / 2).clamp(1, STEPS_MAX).min(left));
        }

        let whole = outlook_of(&order);
        if is_in_doubt(whole.chance) {
            if let Effort::AsInProof { most } = effort
                && whole.nodes >= WORTH_GUESSING
            {
                // A stop leaves the hints so far, and the caller finds out for itself.
                let nodes = (GUESS_SHARE * whole.nodes).min(most);
                let _ = self.within(nodes, |this| this.guess_for(board, pivot, nodes));
            }
            self.follow_hint(board, pivot, &mut order, overruns);
        }
        order
    }

    /// Runs ever deeper selective searches at `pivot` for about `nodes`, to leave their hints.
    fn guess_for(&mut self, board: Board, pivot: i32, nodes: f64) -> Result<(), Stopped> {
        let (node, empties) = (self.lookahead.node(board, self.moves(board)), Self::empties(board));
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
            let factor = (1.0 - GUESS_RELIABILITY) / outlook_of(order).chance;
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
