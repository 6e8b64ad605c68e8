//! The searches of a virtual scout, which is the real scout in all else.

use super::{
    model::{self, FITTED},
    world::World,
};
use crate::{
    game::{Move, Position},
    plan::{Outlook, Plan, back_up, chance_of_lead, sort, unproven},
    search::Estimate,
    worker::{Sight, VALUE_SIGHT},
};

/// No estimate of an unfinished game is taken to err by fewer discs.
const LEAST_DEVIATION: f64 = 1.0;

pub(super) struct VirtualSight<'a> {
    pub world: &'a mut World,
    /// The count that its searches add to.
    pub nodes: &'a mut u64,
}

impl VirtualSight<'_> {
    /// What a lookahead of `effort` makes of whether `position` is worth at least `threshold`. It
    /// knows the mean cost at the value that it sees, and nothing of the position's own luck.
    fn outlook(&mut self, position: &Position, threshold: i32, effort: u64) -> Outlook {
        if let Some(score) = position.final_score() {
            return Outlook::settled(score.discs() >= threshold, score.discs());
        }
        let discs = self.world.estimate(position, effort / VALUE_SIGHT);
        let deviation = World::deviation(position, effort / VALUE_SIGHT).max(LEAST_DEVIATION);
        let lead = discs - threshold + 1;
        let nodes = [lead.max(1), lead.min(-1)].map(|margin| {
            // The mean of a log-normal distribution lies this many deviations above its median.
            FITTED.cost.draw(&model::cost_terms(position, margin), FITTED.cost.spread / 2.0).exp()
        });
        Outlook::new(nodes, unproven(chance_of_lead(lead.into(), deviation)), discs.into())
    }
}

impl Sight for VirtualSight<'_> {
    fn glance(&mut self, position: &Position) -> f64 {
        self.world.estimate(position, 0).into()
    }

    fn plan(&mut self, position: &Position, threshold: i32, effort: u64) -> Plan {
        *self.nodes += effort;
        let share = effort / position.children().count().max(1) as u64;
        let of_move = |(turn, child)| (turn, self.outlook(&child, 2 - threshold, share).opposite());
        let mut moves = Vec::from_iter(position.children().map(of_move));
        sort(&mut moves);
        let outlook = if moves.is_empty() {
            self.outlook(position, threshold, effort)
        } else {
            back_up(&moves)
        };
        Plan { outlook, moves, effort }
    }

    fn estimate(&mut self, position: &Position, effort: u64) -> Estimate {
        *self.nodes += effort;
        let best = position.children().min_by_key(|(_, next)| self.world.estimate(next, effort));
        Estimate { discs: self.world.estimate(position, effort), best: best.map(|best| best.0) }
    }

    /// Virtual tables are always cold.
    fn hint(&self, _: &Position) -> Option<Move> {
        None
    }
}
