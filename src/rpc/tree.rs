//! A proof as it stands, on the wire.

use super::{
    Invalid, answer_to_wire,
    game::{bounds_of, move_name, play},
    required, wire,
};
use crate::{
    game::Position,
    tree::{Branch, State, Tree, Work},
};

const STATES: [(State, wire::MoveState); 5] = [
    (State::Proven, wire::MoveState::Proven),
    (State::Refuted, wire::MoveState::Refuted),
    (State::Working, wire::MoveState::Working),
    (State::Waiting, wire::MoveState::Waiting),
    (State::Unneeded, wire::MoveState::Unneeded),
];

impl From<Work> for wire::Work {
    fn from(Work { estimate, nodes_spent, nodes_left, workers }: Work) -> Self {
        Self { estimate, nodes_spent, nodes_left, workers }
    }
}

impl From<wire::Work> for Work {
    fn from(wire::Work { estimate, nodes_spent, nodes_left, workers }: wire::Work) -> Self {
        Self { estimate, nodes_spent, nodes_left, workers }
    }
}

fn branches_to_wire(position: &Position, branches: Vec<Branch>) -> Vec<wire::Branch> {
    let convert = |branch: Branch| {
        let next = position.play(branch.turn).expect("a tree has only legal moves");
        let state = STATES.iter().find(|(ours, _)| *ours == branch.state);
        wire::Branch {
            r#move: move_name(position, Some(branch.turn)),
            bounds: Some(branch.bounds.into()),
            state: state.map_or(0, |&(_, theirs)| theirs.into()),
            work: Some(branch.work.into()),
            branches: branches_to_wire(&next, branch.branches),
            more: branch.has_more,
        }
    };
    branches.into_iter().map(convert).collect()
}

fn branches_of(position: &Position, branches: Vec<wire::Branch>) -> Result<Vec<Branch>, Invalid> {
    let convert = |branch: wire::Branch| {
        let (turn, next) = play(position, &branch.r#move)?;
        let state = STATES.iter().find(|(_, theirs)| *theirs == branch.state());
        Ok(Branch {
            turn,
            bounds: bounds_of(position, branch.bounds)?,
            state: state.ok_or_else(|| Invalid("a move has no state".to_owned()))?.0,
            work: branch.work.unwrap_or_default().into(),
            branches: branches_of(&next, branch.branches)?,
            has_more: branch.more,
        })
    };
    branches.into_iter().map(convert).collect()
}

impl From<Tree> for wire::GetTreeResponse {
    fn from(Tree { position, analysis, is_settled, work, left, branches, trying }: Tree) -> Self {
        Self {
            answer: Some(answer_to_wire(position, analysis)),
            settled: is_settled,
            left: Some(left.into()),
            work: Some(work.into()),
            branches: branches_to_wire(&position, branches),
            trying: trying.into_iter().map(|turn| move_name(&position, Some(turn))).collect(),
        }
    }
}

impl TryFrom<wire::GetTreeResponse> for Tree {
    type Error = Invalid;

    fn try_from(tree: wire::GetTreeResponse) -> Result<Self, Invalid> {
        let (position, analysis) = required(tree.answer, "answer")?;
        let mut reached = position;
        let step = |name: String| {
            let turn;
            (turn, reached) = play(&reached, &name)?;
            Ok(turn)
        };
        Ok(Self {
            position,
            analysis,
            is_settled: tree.settled,
            left: tree.left.unwrap_or_default().try_into()?,
            work: tree.work.unwrap_or_default().into(),
            branches: branches_of(&position, tree.branches)?,
            trying: tree.trying.into_iter().map(step).collect::<Result<_, Invalid>>()?,
        })
    }
}
