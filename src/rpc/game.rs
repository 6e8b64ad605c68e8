//! Positions, bounds, goals and moves on the wire.

use super::{Invalid, present, required, wire};
use crate::game::{Board, Bounds, Color, Goal, Move, Position, Score, Size};

impl From<Position> for wire::Position {
    fn from(position: Position) -> Self {
        let Board { mover, opponent } = position.board();
        let white_to_move = position.side() == Color::White;
        Self { width: position.size().width().into(), mover, opponent, white_to_move }
    }
}

impl TryFrom<wire::Position> for Position {
    type Error = Invalid;

    fn try_from(position: wire::Position) -> Result<Self, Invalid> {
        let wire::Position { width, mover, opponent, white_to_move } = position;
        let size = width.try_into().ok().and_then(Size::from_width);
        let size = size.ok_or_else(|| Invalid(format!("no board is {width} squares wide")))?;
        let side = if white_to_move { Color::White } else { Color::Black };
        Self::from_board(Board { mover, opponent }, size, side)
            .ok_or_else(|| Invalid("discs overlap or lie off the board".to_owned()))
    }
}

impl From<Bounds> for wire::Bounds {
    fn from(bounds: Bounds) -> Self {
        Self { lower: Some(bounds.lower().discs()), upper: Some(bounds.upper().discs()) }
    }
}

impl TryFrom<wire::Bounds> for Bounds {
    type Error = Invalid;

    fn try_from(bounds: wire::Bounds) -> Result<Self, Invalid> {
        let (lower, upper) = (present(bounds.lower, "lower")?, present(bounds.upper, "upper")?);
        let scores = Score::new(lower).zip(Score::new(upper));
        scores.and_then(|(lower, upper)| Self::new(lower, upper)).ok_or_else(|| {
            Invalid(format!("the bounds {lower} and {upper} are not two scores in order"))
        })
    }
}

/// Bounds that must be present and fit the board of `position`.
pub(super) fn bounds_of(
    position: &Position,
    field: Option<wire::Bounds>,
) -> Result<Bounds, Invalid> {
    let bounds = required(field, "bounds")?;
    match Bounds::unknown(position.size()).intersect(bounds) == Some(bounds) {
        true => Ok(bounds),
        false => Err(Invalid(format!("the bounds {bounds} do not fit {position}"))),
    }
}

impl From<Goal> for wire::Goal {
    fn from(goal: Goal) -> Self {
        Self { alpha: Some(goal.alpha()), beta: Some(goal.beta()) }
    }
}

impl TryFrom<wire::Goal> for Goal {
    type Error = Invalid;

    fn try_from(goal: wire::Goal) -> Result<Self, Invalid> {
        let (alpha, beta) = (present(goal.alpha, "alpha")?, present(goal.beta, "beta")?);
        Self::window(alpha, beta)
            .ok_or_else(|| Invalid(format!("alpha, {alpha}, is not below beta, {beta}")))
    }
}

pub(super) fn move_name(position: &Position, turn: Option<Move>) -> String {
    turn.map_or_else(String::new, |turn| turn.name(position.size()))
}

/// The legal move called `name`, and where it leads.
pub(super) fn play(position: &Position, name: &str) -> Result<(Move, Position), Invalid> {
    let turn = Move::from_name(name, position.size());
    turn.and_then(|turn| Some((turn, position.play(turn).ok()?)))
        .ok_or_else(|| Invalid(format!("a move of {position} is not legal")))
}

/// The legal move called `name`, or none if that is empty.
pub(super) fn optional_move(position: &Position, name: &str) -> Result<Option<Move>, Invalid> {
    (!name.is_empty()).then(|| Ok(play(position, name)?.0)).transpose()
}
