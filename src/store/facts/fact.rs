//! All that is proven about one position: how two facts merge, and how one is written.

use super::{
    key::{Key, Orientation},
    shape::Shape,
};
use crate::work::by_rules;
use crate::{
    game::{Bounds, Move, Position, Score},
    store::{Proof, SourceId, StoreError},
};

/// All that is proven about one position, and on whose word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fact {
    pub bounds: Bounds,
    /// A move that reaches the lower bound.
    pub best: Option<Move>,
    pub lower_source: SourceId,
    pub upper_source: SourceId,
}

/// One bound of a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::store) enum Side {
    Lower,
    Upper,
}

impl Side {
    pub fn source(self, fact: Fact) -> SourceId {
        if self == Self::Lower { fact.lower_source } else { fact.upper_source }
    }

    /// `fact` about `position`, with only this bound.
    pub fn of(self, position: &Position, fact: Fact) -> Option<Fact> {
        match self {
            Self::Lower => Fact::joined(fact, Fact::by_rules(position)),
            Self::Upper => Fact::joined(Fact::by_rules(position), fact),
        }
    }
}

impl Fact {
    pub(in crate::store) fn by_rules(position: &Position) -> Self {
        let source = SourceId::RULES;
        Self { bounds: by_rules(position), best: None, lower_source: source, upper_source: source }
    }

    pub(in crate::store) fn of(proof: &Proof, source: SourceId) -> Self {
        let (bounds, best) = (proof.bounds(), proof.best());
        Self { bounds, best, lower_source: source, upper_source: source }
    }

    /// What follows for `position` from the facts of all its `children`.
    pub(in crate::store) fn of_moves(
        position: &Position,
        children: &[(Move, Self)],
    ) -> Option<Self> {
        let merit =
            |(_, child): &&(Move, Self)| (-child.bounds.upper(), !child.upper_source.is_imported());
        let (turn, best) = children.iter().rev().max_by_key(merit)?;
        let bounds = Bounds::of_moves(children.iter().map(|(_, child)| -child.bounds))?;
        let is_upper_imported = children.iter().any(|child| child.1.lower_source.is_imported());
        Some(Self {
            bounds,
            best: (bounds.lower() > by_rules(position).lower()).then_some(*turn),
            lower_source: SourceId::derived(best.upper_source.is_imported()),
            upper_source: SourceId::derived(is_upper_imported),
        })
    }

    /// What the `children` of `position` say against this fact or its move, if anything.
    pub(in crate::store) fn crossed_by(
        self,
        position: &Position,
        children: &[(Move, Self)],
    ) -> Option<Self> {
        let played = children.iter().find(|child| Some(child.0) == self.best);
        let by_move = played
            .and_then(|played| Self::of_moves(position, &[*played]))
            .and_then(|played| Self::joined(Self::by_rules(position), played));
        let mut derived = Self::of_moves(position, children).into_iter().chain(by_move);
        derived.find(|derived| derived.merged(self).is_none())
    }

    /// What the searched and imported bounds of this fact about `parent` say of the position after
    /// `turn`: no move beats the upper bound, and the stored move reaches the lower one.
    pub(super) fn after(self, parent: &Position, turn: Move) -> Self {
        let is_forced = || parent.children().nth(1).is_none();
        let reaches = || self.best.map_or_else(is_forced, |best| are_twins(parent, best, turn));
        let (all, rules) = (Bounds::unknown(parent.size()), SourceId::RULES);
        let (lower, lower_source) = match self.upper_source.is_outside() {
            true => (-self.bounds.upper(), self.upper_source),
            false => (all.lower(), rules),
        };
        let (upper, upper_source) = match self.lower_source.is_outside() && reaches() {
            true => (-self.bounds.lower(), self.lower_source),
            false => (all.upper(), rules),
        };
        let bounds = Bounds::new(lower, upper).expect("looser bounds do not cross");
        Self { bounds, best: None, lower_source, upper_source }
    }

    /// Whether either bound was derived from the children.
    pub fn is_derived(&self) -> bool {
        self.lower_source.is_derived() || self.upper_source.is_derived()
    }

    /// Whether a search or an import vouches for either bound.
    pub(in crate::store) fn is_vouched(&self) -> bool {
        self.lower_source.is_outside() || self.upper_source.is_outside()
    }

    /// Whether either bound rests on an import.
    pub fn is_imported(&self) -> bool {
        self.lower_source.is_imported() || self.upper_source.is_imported()
    }

    /// The lower bound of one fact with the upper bound of another, unless they cross.
    pub(in crate::store) fn joined(lower: Self, upper: Self) -> Option<Self> {
        let bounds = Bounds::new(lower.bounds.lower(), upper.bounds.upper())?;
        Some(Self { bounds, upper_source: upper.upper_source, ..lower })
    }

    /// The tighter bounds, each with its source, unless they cross.
    ///
    /// Of equal bounds it takes our own before an imported one, then a lower bound with a move
    /// before one without, and then the older.
    pub(in crate::store) fn merged(self, newer: Self) -> Option<Self> {
        let low = |fact: Self| {
            let source = fact.lower_source;
            let is_rule = source == SourceId::RULES;
            (fact.bounds.lower(), is_rule, !source.is_imported(), fact.best.is_some())
        };
        let high = |fact: Self| (-fact.bounds.upper(), !fact.upper_source.is_imported());
        let lower = if low(newer) > low(self) { newer } else { self };
        Self::joined(lower, if high(newer) > high(self) { newer } else { self })
    }

    /// The fact of `position` with only the bounds whose sources pass `test`.
    pub(in crate::store) fn filter(
        self,
        position: &Position,
        test: impl Fn(SourceId) -> bool,
    ) -> Self {
        let keep = |source| if test(source) { self } else { Self::by_rules(position) };
        Self::joined(keep(self.lower_source), keep(self.upper_source))
            .expect("looser bounds do not cross")
    }

    pub(in crate::store) fn encode(self, key: &Key, bytes: &mut Vec<u8>) {
        // Scores are even, which leaves a bit for the mark of an import.
        let byte = |score: Score, by: SourceId| score.discs() as u8 | u8::from(by.is_imported());
        bytes.push(byte(self.bounds.lower(), self.lower_source));
        bytes.push(byte(self.bounds.upper(), self.upper_source));
        bytes.push(key.encode_move(self.best));
        self.lower_source.encode(bytes);
        self.upper_source.encode(bytes);
    }

    pub(in crate::store) fn decode(key: &Orientation, bytes: &mut &[u8]) -> Option<Self> {
        let (&[lower, upper, best], rest) = bytes.split_first_chunk()?;
        *bytes = rest;
        let score = |byte: u8| Score::new((byte as i8 & !1).into());
        let bounds = Bounds::new(score(lower)?, score(upper)?)?;
        (by_rules(key.position()).intersect(bounds) == Some(bounds)).then_some(())?;
        Some(Self {
            bounds,
            best: key.decode_move(best)?,
            lower_source: SourceId::decode(bytes, lower & 1 == 1)?,
            upper_source: SourceId::decode(bytes, upper & 1 == 1)?,
        })
    }
}

/// Whether two moves of `position` lead to the same position, up to symmetry. On a symmetric board
/// the stored move stands for all its twins.
pub(super) fn are_twins(position: &Position, one: Move, other: Move) -> bool {
    let after = |turn| position.play(turn).ok().map(|child| child.canonical().0);
    // Most pairs differ in their shapes, which are quicker to compare.
    let shape = Shape::of(position.board());
    let shape_after = |turn| match turn {
        Move::Place(square) => shape.toggled(square.index().into()).id(),
        Move::Pass => shape.id(),
    };
    one == other || shape_after(one) == shape_after(other) && after(one) == after(other)
}

/// The record of one position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Record {
    pub fact: Fact,
    /// A later fact that contradicts it.
    pub rival: Option<Fact>,
}

impl Record {
    pub(in crate::store) fn by_rules(position: &Position) -> Self {
        Self { fact: Fact::by_rules(position), rival: None }
    }

    pub(in crate::store) fn encode(self, key: &Key) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.facts().for_each(|fact| fact.encode(key, &mut bytes));
        bytes
    }

    pub(in crate::store) fn decode(key: &Orientation, mut bytes: &[u8]) -> Option<Self> {
        let fact = Fact::decode(key, &mut bytes)?;
        let rival = if bytes.is_empty() { None } else { Some(Fact::decode(key, &mut bytes)?) };
        bytes.is_empty().then_some(Self { fact, rival })
    }

    /// A row of the table of facts, as a canonical position and its record.
    pub(in crate::store) fn parse(
        key: &[u8],
        value: &[u8],
    ) -> Result<(Position, Self), StoreError> {
        let key =
            Key::decode(key).ok_or_else(|| StoreError::Damaged(format!("the key {key:02x?}")))?;
        let (position, record) = (*key.position(), Self::decode(&key, value));
        Ok((position, record.ok_or_else(|| StoreError::Damaged(position.to_string()))?))
    }

    pub(in crate::store) fn facts(self) -> impl Iterator<Item = Fact> {
        [self.fact].into_iter().chain(self.rival)
    }
}
