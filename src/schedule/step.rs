//! The edges of the plan, and the summary of all that lies beneath one.

use std::ops::Add;

use super::node_info::NodeId;
use crate::{game::Goal, store::JobId};

/// The entry on whose behalf something is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Owner {
    pub job: JobId,
    pub entry: u64,
}

/// How unlikely some work is to be needed: 16 for each halving of the chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Doubt(u8);

impl Doubt {
    pub const NONE: Self = Self(0);
    /// A worker puts up with this much more than the least, for a warm table or a subtree of its own.
    pub const SLACK: Self = Self(8);
    /// Enough to put a move behind the scouts that may overturn its choice.
    pub const AFTER_SCOUTS: Self = Self(Self::SLACK.0 + 1);
    /// From here, work goes only to workers for whom no job has anything surer.
    pub const SPECULATIVE: Self = Self(32);
    /// Beyond this, workers are left idle.
    pub const MOST: Self = Self(112);

    pub fn of(chance: f64) -> Self {
        Self((-16.0 * chance.log2()).round() as u8)
    }

    pub fn chance(self) -> f64 {
        (f64::from(self.0) / -16.0).exp2()
    }
}

impl Add for Doubt {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

/// Something that is wanted of a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct NodeAim {
    pub node: NodeId,
    pub goal: Goal,
    /// An estimate will do.
    pub only_scout: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StepRole {
    /// An entry, or one of the moves that must all be refuted.
    Part,
    /// The one move that should suffice.
    Chosen,
    /// A rival of that move.
    Optional,
}

/// An aim, as the claim or the entry above it sees it.
#[derive(Clone, Copy, Debug)]
pub(super) struct PlanStep {
    pub aim: NodeAim,
    pub role: StepRole,
    /// That it is needed, given that what is above it is.
    pub doubt: Doubt,
    /// The predicted nodes that the claim still needs.
    pub cost: f64,
    /// The same before the scheduler's correction, which changes with time.
    pub uncorrected: f64,
    /// That the position reaches the goal's threshold, if it has only one.
    pub chance: Option<f64>,
}

impl PlanStep {
    /// Whether it belongs to the proof, if the estimates are right.
    pub fn is_needed(&self) -> bool {
        self.role != StepRole::Optional
    }
}

/// The state of the work beneath some steps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct WorkState {
    /// The least doubt of any unit that is free, or `None` if there is none.
    pub offer: Option<Doubt>,
    /// Whether a worker holds any of it.
    pub is_busy: bool,
    /// The predicted nodes that are still to spend.
    pub left: f64,
}

impl WorkState {
    /// Takes in `below`, the standing beneath `step`.
    pub fn include(&mut self, step: &PlanStep, below: Self) {
        let offer = below.offer.map(|doubt| doubt + step.doubt);
        self.offer = self.offer.into_iter().chain(offer).min();
        self.is_busy |= below.is_busy;
        if step.is_needed() {
            self.left += below.left;
        }
    }

    /// Whether those above need to hear of the difference. Small changes of cost can wait.
    pub fn differs_from(self, told: Self) -> bool {
        (self.offer, self.is_busy) != (told.offer, told.is_busy)
            || (self.left - told.left).abs() > told.left / 64.0
    }
}
