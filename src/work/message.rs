//! A worker's call, and the reply to it.

use std::time::Duration;

use super::{Checkpoint, Claim, Prediction, Proof};
use crate::{
    game::{Bounds, Position},
    search::Estimate,
};

/// The most units that a worker holds at once.
pub(crate) const MAX_HELD: usize = 64;

/// The most proofs, and the most opinions, in one report.
pub(crate) const MAX_FINDINGS: usize = 256;

/// Names one run of one worker.
pub(crate) type SessionId = u64;

/// A claim with limits on the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Unit {
    pub id: u64,
    pub claim: Claim,
    /// Nodes to spend on deciding the claim.
    pub proof_nodes: u64,
    /// Nodes to spend on an estimate if that fails. 0 if it is not expected to fail.
    pub scout_nodes: u64,
}

/// An estimate of a position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Opinion {
    pub position: Position,
    pub estimate: Estimate,
    /// The nodes that it was allowed.
    pub effort: u64,
    pub prediction: Option<Prediction>,
}

impl Opinion {
    /// One that predicts no cost.
    pub fn new(position: Position, estimate: Estimate, effort: u64) -> Self {
        Self { position, estimate, effort, prediction: None }
    }
}

/// What came of a unit. It is complete in itself, so it may arrive late or more than once.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Report {
    pub unit: Unit,
    pub nodes: u64,
    pub time: Duration,
    pub proofs: Vec<Proof>,
    /// Includes one on the unit's own position exactly when the unit's limits ran out.
    pub opinions: Vec<Opinion>,
}

impl Report {
    /// The bounds by which it settles its unit's claim, if it does.
    pub fn verdict(&self) -> Option<Bounds> {
        let Claim { position, goal } = self.unit.claim;
        let own = self.proofs.iter().filter(|proof| *proof.position() == position);
        own.map(Proof::bounds).find(|&bounds| goal.is_settled_by(bounds))
    }
}

/// A worker, as it describes itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct WorkerInfo {
    pub session: SessionId,
    pub name: String,
    pub build: String,
    pub threads: u32,
}

/// A worker's heartbeat, results and request for work.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Call {
    pub worker: WorkerInfo,
    pub sequence: u64,
    /// Every unit that it has not finished, with the nodes spent on it so far.
    pub held: Vec<(Unit, u64)>,
    pub reports: Vec<Report>,
    /// How far the first of the held units has come.
    pub checkpoint: Option<Checkpoint>,
    pub is_leaving: bool,
}

/// The reply to a [`Call`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Orders {
    pub units: Vec<Unit>,
    /// The ids of held units that are no longer needed.
    pub cancel: Vec<u64>,
    /// How long a unit may be searched, if the coordinator says.
    pub longest_unit: Option<Duration>,
}
