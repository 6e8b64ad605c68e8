//! Predicted costs in nodes, and the sizes of units that follow from them.
//!
//! A prediction is often wrong by a factor of five. Too high, and a claim is split needlessly; too
//! low, and its unit overruns and is split then.

use crate::store::Claim;

/// The cost of a close yes-or-no question at [`ANCHOR_EMPTIES`].
const ANCHOR_NODES: f64 = 2e6;
const ANCHOR_EMPTIES: f64 = 20.0;
const GROWTH_PER_EMPTY: f64 = 2.1;
/// The factor for each disc between the estimate and the threshold.
const DECAY_PER_DISC: f64 = 0.85;
/// An exact value takes a proof from each side, and some misses on the way.
const EXACT_VALUE_FACTOR: f64 = 2.5;

/// A job is cut into about this many full-sized units for each worker.
const UNITS_PER_WORKER: f64 = 12.0;
/// A unit may cost this many times the target before it is stopped.
const OVERRUN_FACTOR: f64 = 4.0;
/// The share of a claim's cost that goes into choosing how to split it.
const SCOUT_SHARE: f64 = 1.0 / 32.0;
/// A position is scouted again only for this many times the effort.
const RESCOUT_FACTOR: u64 = 8;
/// A bundle holds up to this many times the smallest target: enough to hide a round trip.
const BUNDLE_FACTOR: f64 = 8.0;

/// The nodes that deciding `claim` should take if its position is worth about `estimate`.
pub(super) fn predict(claim: &Claim, estimate: Option<i32>) -> f64 {
    let (alpha, beta) = (claim.goal.alpha(), claim.goal.beta());
    let empties = f64::from(claim.position.empties()) - ANCHOR_EMPTIES;
    // A claim that one move proves costs as much as refuting every reply to that move.
    let (depth, margin, factor) = match estimate {
        Some(discs) if discs >= beta => (empties - 0.5, discs - beta, 1.0),
        Some(discs) if discs <= alpha => (empties + 0.5, alpha - discs, 1.0),
        _ if beta - alpha > 1 => (empties, 0, EXACT_VALUE_FACTOR),
        _ => (empties, 0, 1.0),
    };
    ANCHOR_NODES * GROWTH_PER_EMPTY.powf(depth) * DECAY_PER_DISC.powi(margin) * factor
}

/// The range of the target cost of a unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UnitSizes {
    pub smallest: f64,
    pub largest: f64,
}

impl Default for UnitSizes {
    /// From a twentieth of a second to half a minute of one thread.
    fn default() -> Self {
        Self { smallest: 2e6, largest: 1e9 }
    }
}

/// The limits of a unit, in nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Limits {
    pub proof_nodes: u64,
    pub scout_nodes: u64,
}

impl Limits {
    /// For a claim that should cost no more than `target`.
    pub fn to_prove(target: f64) -> Self {
        Self { proof_nodes: (target * OVERRUN_FACTOR) as u64, scout_nodes: 0 }
    }
}

impl UnitSizes {
    /// The cost above which a claim is split, in a job that has `job_cost` to go.
    pub(super) fn target(self, job_cost: f64, workers: usize) -> f64 {
        (job_cost / (UNITS_PER_WORKER * workers.max(2) as f64)).clamp(self.smallest, self.largest)
    }

    /// The predicted cost up to which units travel together.
    pub(super) fn bundle(self, target: f64) -> f64 {
        target.min(self.smallest * BUNDLE_FACTOR)
    }

    /// The scout to send before splitting a claim of `cost`, unless `effort` so far is enough.
    ///
    /// A cost that rests on no estimate may be far too high, so it gets only a first look. Every
    /// scout starts with a short attempt at the proof, for the same reason.
    pub(super) fn scout(self, cost: f64, effort: u64, has_estimate: bool) -> Option<Limits> {
        let most = if has_estimate { self.largest } else { self.smallest };
        let scout_nodes = (cost * SCOUT_SHARE).clamp(1.0, most) as u64;
        (effort.saturating_mul(RESCOUT_FACTOR) < scout_nodes)
            .then_some(Limits { proof_nodes: scout_nodes.div_ceil(4), scout_nodes })
    }
}
