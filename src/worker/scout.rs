//! Estimating a claim that is too large to prove, and each of its moves.
//!
//! Where the outcome is clear nearly any move will do, so all the effort goes into looking ahead
//! for the cheapest. Where it is not, or the exact value is wanted, it goes into a selective search
//! for the value.

use std::ops::RangeInclusive;

use crate::{
    game::{Move, Position},
    plan::{Outlook, Plan, is_clear},
    search::{Control, Estimate, Solver, outlook},
    work::{Opinion, Prediction},
};

/// The estimates of all the moves together get this fraction of the position's own.
const MOVES_EFFORT_DIVISOR: u64 = 8;
/// The lookahead that finds out whether the outcome is clear gets this fraction of the effort.
const FIRST_LOOK: u64 = 16;
/// A lookahead sees the value as well as a selective search of this fraction of its effort.
pub(crate) const VALUE_SIGHT: u64 = 1024;

/// The searches that a scout draws on. The simulator has virtual ones.
pub(crate) trait Sight {
    /// The value of `position` at a glance, in discs.
    fn glance(&mut self, position: &Position) -> f64;
    /// As [`Solver::plan`].
    fn plan(&mut self, position: &Position, threshold: i32, nodes: u64) -> Plan;
    /// As [`Solver::estimate`].
    fn estimate(&mut self, position: &Position, nodes: u64) -> Estimate;
    /// The move that looked good to the last search that passed through `position`.
    fn hint(&self, position: &Position) -> Option<Move>;
}

/// The real searches.
pub(super) struct Searching<'a> {
    pub solver: &'a mut Solver,
    pub control: &'a Control,
}

impl Sight for Searching<'_> {
    fn glance(&mut self, position: &Position) -> f64 {
        outlook(position, 0).discs
    }

    fn plan(&mut self, position: &Position, threshold: i32, nodes: u64) -> Plan {
        self.solver.plan(position, threshold, nodes, self.control)
    }

    fn estimate(&mut self, position: &Position, nodes: u64) -> Estimate {
        self.solver.estimate(position, nodes, self.control)
    }

    fn hint(&self, position: &Position) -> Option<Move> {
        self.solver.hint(position)?.best
    }
}

pub(crate) struct Scout<S> {
    pub sight: S,
    pub position: Position,
    /// In nodes, or the time that those would take.
    pub effort: u64,
    /// Whether the table holds much of an attempt at the proof.
    pub has_overrun: bool,
}

impl<S: Sight> Scout<S> {
    /// Opinions of the children and then of the position, of which the `open` thresholds are asked.
    pub fn run(mut self, open: RangeInclusive<i32>) -> Vec<Opinion> {
        let (lowest, highest) = open.into_inner();
        let guess = 2 * (self.sight.glance(&self.position) / 2.0).round() as i32;
        let threshold = guess.clamp(lowest, highest);
        if threshold != lowest && threshold != highest {
            return self.search_values();
        }
        let decides = |Outlook { chance, .. }| {
            is_clear(chance) && threshold == if chance > 0.5 { highest } else { lowest }
        };
        let brief = self.effort / FIRST_LOOK;
        let mut plan = self.sight.plan(&self.position, threshold, brief);
        if decides(plan.outlook) {
            plan = self.sight.plan(&self.position, threshold, self.effort);
            if decides(plan.outlook) {
                return self.opinions_of(&plan, threshold);
            }
        }
        let (mut opinions, costs) = (self.search_values(), self.opinions_of(&plan, threshold));
        for opinion in &mut opinions {
            let cost = costs.iter().find(|cost| cost.position == opinion.position);
            opinion.prediction = cost.and_then(|cost| cost.prediction);
        }
        opinions
    }

    /// What `plan` says of the children and the position.
    fn opinions_of(&self, plan: &Plan, threshold: i32) -> Vec<Opinion> {
        let opinion = |position, threshold, outlook: Outlook, best, effort| {
            let estimate = Estimate { discs: (outlook.discs.round() as i32).clamp(-64, 64), best };
            let prediction =
                Some(Prediction::new(threshold, outlook, effort)).filter(Prediction::is_valid);
            Opinion { position, estimate, effort: effort / VALUE_SIGHT, prediction }
        };
        let share = plan.effort / plan.moves.len().max(1) as u64;
        let children = plan.moves.iter().filter_map(|&(turn, outlook)| {
            let child = self.position.play(turn).ok()?;
            Some(opinion(child, 2 - threshold, outlook.opposite(), None, share))
        });
        let first = plan.moves.first().map(|&(turn, _)| turn);
        children
            .chain([opinion(self.position, threshold, plan.outlook, first, plan.effort)])
            .collect()
    }

    fn search_values(&mut self) -> Vec<Opinion> {
        let Self { position, effort, .. } = *self;
        let tried = self.sight.hint(&position).filter(|_| self.has_overrun);
        let mut own = self.search_value(position, effort);
        own.estimate.best = tried.or(own.estimate.best);

        // That search has answered the closer moves with replies that were cheap to verify. It knows
        // more about them than a shallow evaluation does, which looks for the best reply whatever it costs.
        let children = Vec::from_iter(position.children().map(|(_, child)| child));
        let replies = Vec::from_iter(children.iter().map(|child| self.sight.hint(child)));
        let share = effort / children.len().max(1) as u64;
        let mut opinions = Vec::new();
        for (child, reply) in children.into_iter().zip(replies) {
            let mut opinion = self.search_value(child, share / MOVES_EFFORT_DIVISOR);
            if reply.is_some() {
                (opinion.estimate.best, opinion.effort) = (reply, share);
            }
            opinions.push(opinion);
        }
        opinions.push(own);
        opinions
    }

    fn search_value(&mut self, position: Position, effort: u64) -> Opinion {
        Opinion::new(position, self.sight.estimate(&position, effort), effort)
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;

    use super::*;
    use crate::search::SolverOptions;

    const EFFORT: u64 = 400_000;

    /// The opinion of a level position, and those of its children.
    fn scout(open: RangeInclusive<i32>) -> (Opinion, Vec<Opinion>) {
        let (threads, hash_bytes) = (NonZeroUsize::MIN, 1 << 22);
        let options = SolverOptions { threads, hash_bytes, ..SolverOptions::default() };
        let position: Position = "f5d6c3d3c4f4f6f3e6e7d7c5".parse().unwrap();
        let (solver, control) = (&mut Solver::new(&options).unwrap(), &Control::default());
        let mut opinions = Scout {
            sight: Searching { solver, control },
            position,
            effort: EFFORT,
            has_overrun: false,
        }
        .run(open);
        let own = opinions.pop().unwrap();
        assert_eq!((own.position, opinions.len()), (position, position.children().count()));
        (own, opinions)
    }

    #[test]
    fn a_scout_for_the_value_passes_on_the_replies_that_its_search_found() {
        let (_, opinions) = scout(-62..=64);
        let share = EFFORT / opinions.len() as u64;
        assert!(opinions.iter().any(|opinion| opinion.effort == share), "{opinions:?}");
        assert!(opinions.iter().all(|it| it.position.play(it.estimate.best.unwrap()).is_ok()));
    }

    #[test]
    fn a_clear_claim_is_scouted_for_its_cost_and_a_close_one_for_its_value() {
        let (clear, children) = scout(-62..=-40);
        let prediction = clear.prediction.unwrap();
        assert!(prediction.chance > 0.9 && prediction.effort > clear.effort, "{clear:?}");
        let first = children[0].prediction.unwrap();
        assert_eq!((prediction.threshold, first.threshold), (-40, 42));
        assert!(
            first.chance < 0.5 && first.nodes_if_no < 1.1 * prediction.nodes_if_yes,
            "{first:?}"
        );

        let (close, _) = scout(0..=0);
        assert!(
            close.effort == EFFORT
                && close.prediction.unwrap().nodes_if_yes > prediction.nodes_if_yes
        );
    }
}
