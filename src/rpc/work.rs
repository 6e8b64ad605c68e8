//! The workers' messages on the wire.

use std::time::Duration;

use super::{
    Invalid,
    game::{move_name, optional_move},
    list, present, required, to_wire, wire,
};
use crate::{
    game::{Move, Position},
    search::Estimate,
    work::{
        Call, Checkpoint, Claim, MAX_FINDINGS, MAX_HELD, MAX_NAME_BYTES, Opinion, Orders,
        Prediction, Proof, Report, Unit, WorkerInfo, is_valid_name,
    },
};

/// Checks a worker's name or build, which is stored and printed on terminals.
pub(crate) fn check_name(name: &str) -> Result<String, Invalid> {
    match is_valid_name(name) {
        true => Ok(name.to_owned()),
        false => Err(Invalid(format!(
            "a name has 1 to {MAX_NAME_BYTES} bytes and no control characters"
        ))),
    }
}

impl From<Unit> for wire::Unit {
    fn from(Unit { id, claim, proof_nodes, scout_nodes }: Unit) -> Self {
        let (position, goal) = (Some(claim.position.into()), Some(claim.goal.into()));
        Self { id, position, goal, proof_nodes, scout_nodes }
    }
}

impl TryFrom<wire::Unit> for Unit {
    type Error = Invalid;

    fn try_from(unit: wire::Unit) -> Result<Self, Invalid> {
        let wire::Unit { id, position, goal, proof_nodes, scout_nodes } = unit;
        let claim =
            Claim { position: required(position, "position")?, goal: required(goal, "goal")? };
        Ok(Self { id, claim, proof_nodes, scout_nodes })
    }
}

impl From<Proof> for wire::Proof {
    fn from(proof: Proof) -> Self {
        Self {
            position: Some((*proof.position()).into()),
            bounds: Some(proof.bounds().into()),
            r#move: move_name(proof.position(), proof.best()),
        }
    }
}

impl TryFrom<wire::Proof> for Proof {
    type Error = Invalid;

    fn try_from(proof: wire::Proof) -> Result<Self, Invalid> {
        let position = required(proof.position, "position")?;
        let best = optional_move(&position, &proof.r#move)?;
        Self::new(position, required(proof.bounds, "bounds")?, best)
            .map_err(|fault| Invalid(format!("the proof for {position} is wrong: {fault}")))
    }
}

impl From<Prediction> for wire::Prediction {
    fn from(
        Prediction { threshold, nodes_if_yes, nodes_if_no, chance, effort }: Prediction,
    ) -> Self {
        Self { threshold, nodes_if_yes, nodes_if_no, chance, effort }
    }
}

impl TryFrom<wire::Prediction> for Prediction {
    type Error = Invalid;

    fn try_from(prediction: wire::Prediction) -> Result<Self, Invalid> {
        let wire::Prediction { threshold, nodes_if_yes, nodes_if_no, chance, effort } = prediction;
        let prediction = Self { threshold, nodes_if_yes, nodes_if_no, chance, effort };
        prediction
            .is_valid()
            .then_some(prediction)
            .ok_or_else(|| Invalid(format!("{prediction:?} is impossible")))
    }
}

impl From<Opinion> for wire::Opinion {
    fn from(Opinion { position, estimate, effort, prediction }: Opinion) -> Self {
        let r#move = move_name(&position, estimate.best);
        Self {
            position: Some(position.into()),
            discs: Some(estimate.discs),
            r#move,
            effort,
            prediction: prediction.map(Into::into),
        }
    }
}

impl TryFrom<wire::Opinion> for Opinion {
    type Error = Invalid;

    fn try_from(opinion: wire::Opinion) -> Result<Self, Invalid> {
        let position = required(opinion.position, "position")?;
        let discs = present(opinion.discs, "discs")?.clamp(-64, 64);
        let best = optional_move(&position, &opinion.r#move)?;
        let prediction = opinion.prediction.map(Prediction::try_from).transpose()?;
        Ok(Self {
            position,
            estimate: Estimate { discs, best },
            effort: opinion.effort,
            prediction,
        })
    }
}

impl From<Report> for wire::Report {
    fn from(Report { unit, nodes, time, proofs, opinions }: Report) -> Self {
        Self {
            unit: Some(unit.into()),
            nodes,
            microseconds: time.as_micros() as u64,
            proofs: to_wire(proofs),
            opinions: to_wire(opinions),
        }
    }
}

impl TryFrom<wire::Report> for Report {
    type Error = Invalid;

    fn try_from(report: wire::Report) -> Result<Self, Invalid> {
        Ok(Self {
            unit: required(report.unit, "unit")?,
            nodes: report.nodes,
            time: Duration::from_micros(report.microseconds),
            proofs: list(report.proofs, MAX_FINDINGS, "proofs")?,
            opinions: list(report.opinions, MAX_FINDINGS, "opinions")?,
        })
    }
}

impl From<(Position, Option<Move>)> for wire::Attempt {
    fn from((position, turn): (Position, Option<Move>)) -> Self {
        Self { position: Some(position.into()), r#move: move_name(&position, turn) }
    }
}

impl TryFrom<wire::Attempt> for (Position, Option<Move>) {
    type Error = Invalid;

    fn try_from(attempt: wire::Attempt) -> Result<Self, Invalid> {
        let position = required(attempt.position, "position")?;
        Ok((position, optional_move(&position, &attempt.r#move)?))
    }
}

impl From<Checkpoint> for wire::Checkpoint {
    fn from(Checkpoint { claim, nodes, proofs, trail }: Checkpoint) -> Self {
        let (position, goal) = (Some(claim.position.into()), Some(claim.goal.into()));
        Self { position, goal, nodes, proofs: to_wire(proofs), trail: to_wire(trail) }
    }
}

impl TryFrom<wire::Checkpoint> for Checkpoint {
    type Error = Invalid;

    fn try_from(checkpoint: wire::Checkpoint) -> Result<Self, Invalid> {
        let wire::Checkpoint { position, goal, nodes, proofs, trail } = checkpoint;
        Ok(Self {
            claim: Claim {
                position: required(position, "position")?,
                goal: required(goal, "goal")?,
            },
            nodes,
            proofs: list(proofs, MAX_FINDINGS, "proofs")?,
            trail: list(trail, MAX_FINDINGS, "trail")?,
        })
    }
}

impl From<WorkerInfo> for wire::Worker {
    fn from(WorkerInfo { session, name, build, threads }: WorkerInfo) -> Self {
        Self { session, name, build, threads }
    }
}

impl TryFrom<wire::Worker> for WorkerInfo {
    type Error = Invalid;

    fn try_from(worker: wire::Worker) -> Result<Self, Invalid> {
        let wire::Worker { session, name, build, threads } = worker;
        if session == 0 {
            return Err(Invalid("`session` is missing".to_owned()));
        }
        Ok(Self { session, name: check_name(&name)?, build: check_name(&build)?, threads })
    }
}

impl From<(Unit, u64)> for wire::HeldUnit {
    fn from((unit, nodes): (Unit, u64)) -> Self {
        Self { unit: Some(unit.into()), nodes }
    }
}

impl TryFrom<wire::HeldUnit> for (Unit, u64) {
    type Error = Invalid;

    fn try_from(held: wire::HeldUnit) -> Result<Self, Invalid> {
        Ok((required(held.unit, "unit")?, held.nodes))
    }
}

impl From<Call> for wire::ExchangeRequest {
    fn from(Call { worker, sequence, held, reports, checkpoint, is_leaving }: Call) -> Self {
        let (held, reports) = (to_wire(held), to_wire(reports));
        let checkpoint = checkpoint.map(Into::into);
        Self {
            worker: Some(worker.into()),
            sequence,
            held,
            reports,
            checkpoint,
            leaving: is_leaving,
        }
    }
}

impl TryFrom<wire::ExchangeRequest> for Call {
    type Error = Invalid;

    fn try_from(request: wire::ExchangeRequest) -> Result<Self, Invalid> {
        let call = Self {
            worker: required(request.worker, "worker")?,
            sequence: request.sequence,
            held: list(request.held, MAX_HELD, "held")?,
            reports: list(request.reports, MAX_HELD, "reports")?,
            checkpoint: request.checkpoint.map(Checkpoint::try_from).transpose()?,
            is_leaving: request.leaving,
        };
        let held = call.held.iter().map(|(unit, _)| unit.id);
        let mut ids: Vec<_> =
            held.chain(call.reports.iter().map(|report| report.unit.id)).collect();
        ids.sort_unstable();
        match ids.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(Invalid(format!("unit {} is listed twice", pair[0]))),
            None => Ok(call),
        }
    }
}

impl From<Orders> for wire::ExchangeResponse {
    fn from(Orders { units, cancel, longest_unit }: Orders) -> Self {
        let longest_unit_milliseconds = longest_unit.map(|time| time.as_millis() as u64);
        Self { units: to_wire(units), cancel, longest_unit_milliseconds }
    }
}

impl TryFrom<wire::ExchangeResponse> for Orders {
    type Error = Invalid;

    fn try_from(response: wire::ExchangeResponse) -> Result<Self, Invalid> {
        if response.cancel.len() > MAX_HELD {
            return Err(Invalid(format!("`cancel` has more than {MAX_HELD} items")));
        }
        Ok(Self {
            units: list(response.units, MAX_HELD, "units")?,
            cancel: response.cancel,
            longest_unit: response.longest_unit_milliseconds.map(Duration::from_millis),
        })
    }
}
