//! Measuring what a proof saves by transpositions.
//!
//! A sample is too thin to meet them. So at each ply, the plan below one sampled question is
//! expanded in full for as many plies as can be afforded, and each of those plies is merged.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::pass::{Member, mass, merge};
use crate::{
    eval::COSTS_MIN,
    plan::Particle,
    search::{Control, Solver},
};

/// The nodes that take as long as expanding one question. It gets no lookahead, which would not
/// change the shares.
const NODES_PER_QUESTION: f64 = 200.0;

/// Fewer paths have met in the plies before this than in those after, which are all much alike.
const PLIES_MIN: u32 = 4;

/// Questions that are less likely to be needed than this are left out. They are many and cost little.
const WEIGHT_MIN: f64 = 0.1;

/// By empties, the shares of a ply's cost that merging has left: their sum, and their number.
#[derive(Serialize, Deserialize)]
pub(super) struct Sharing(BTreeMap<u32, (f64, u32)>);

impl Sharing {
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// The share of the cost at `empties` that is left once transpositions are proved only once.
    /// Where that has not been measured, it is the mean of the plies that have been.
    pub fn distinct(&self, empties: u32) -> f64 {
        let all = || self.0.values().copied().reduce(|a, b| (a.0 + b.0, a.1 + b.1));
        self.0
            .get(&empties)
            .copied()
            .or_else(all)
            .map_or(1.0, |(sum, count)| sum / f64::from(count))
    }

    /// Expands the plan below `top` for up to about `nodes`, and returns those that it took.
    pub fn measure(&mut self, solver: &mut Solver, top: Particle, nodes: f64) -> f64 {
        let (mut ply, mut spent) =
            (Vec::from_iter(Member::new(Particle { weight: 1.0, ..top }, false)), 0.0);
        for (plies, empties) in (1..).zip((COSTS_MIN..top.position.empties()).rev()) {
            let needed = ply.len() as f64 * NODES_PER_QUESTION;
            if spent + needed > nodes {
                break;
            }
            spent += needed;
            let children = ply.iter().flat_map(|Member { particle, .. }| {
                let Particle { position, threshold, .. } = particle;
                particle.children(&solver.plan(position, *threshold, 0, &Control::default()))
            });
            let likely = children.filter(|(_, child)| child.weight >= WEIGHT_MIN);
            let separate =
                Vec::from_iter(likely.filter_map(|(_, child)| Member::new(child, false)));
            let before = mass(&separate);
            ply = merge(separate);
            if plies >= PLIES_MIN && before > 0.0 {
                let (sum, count) = self.0.entry(empties).or_default();
                (*sum, *count) = (*sum + mass(&ply) / before, *count + 1);
            }
        }
        spent
    }
}
