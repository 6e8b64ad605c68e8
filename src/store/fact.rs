//! Proven bounds: how they are checked, merged and written.

use super::{Ledger, SourceId, StoreError, error::Contradiction, key::Key, ledger::Table};
use crate::{
    game::{Bounds, Move, Position, Score},
    search::Solution,
};

/// Bounds on a position, with a legal move that reaches the lower one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Proof {
    position: Position,
    bounds: Bounds,
    best: Option<Move>,
}

impl Proof {
    /// Checks all that can be checked without a search, or says what is wrong.
    pub fn new(
        position: Position,
        bounds: Bounds,
        best: Option<Move>,
    ) -> Result<Self, &'static str> {
        let by_rules = Fact::by_rules(&position).bounds;
        if Bounds::unknown(position.size()).intersect(bounds) != Some(bounds) {
            Err("a bound is beyond the size of the board")
        } else if by_rules.intersect(bounds).is_none() {
            Err("the bounds exclude the score of a finished game")
        } else if best.is_some_and(|turn| position.play(turn).is_err()) {
            Err("the move is illegal")
        } else if best.is_none() && bounds.lower() > by_rules.lower() {
            Err("a lower bound needs the move that reaches it")
        } else {
            Ok(Self { position, bounds, best })
        }
    }

    /// What a search of `position` proved, unless the rules alone say as much.
    pub fn of_search(position: Position, solution: Solution) -> Option<Self> {
        let by_rules = Fact::by_rules(&position).bounds;
        let lower = solution.best.map_or(by_rules.lower(), |_| solution.bounds.lower());
        let bounds = Bounds::new(lower, solution.bounds.upper())?;
        (bounds != by_rules).then_some(Self { position, bounds, best: solution.best })
    }

    /// What follows for `position` from the bounds of all its moves, seen from its side.
    pub fn of_moves(position: Position, moves: &[(Move, Bounds)]) -> Option<Self> {
        let &(best, bounds) = moves.iter().rev().max_by_key(|(_, bounds)| bounds.lower())?;
        let upper = moves.iter().map(|(_, bounds)| bounds.upper()).max()?;
        let best = (bounds.lower() > Bounds::unknown(position.size()).lower()).then_some(best);
        Some(Self { position, bounds: Bounds::new(bounds.lower(), upper)?, best })
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    pub fn best(&self) -> Option<Move> {
        self.best
    }
}

/// All that is proven about one position, and on whose word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fact {
    pub bounds: Bounds,
    /// A move that reaches the lower bound.
    pub best: Option<Move>,
    pub lower_source: SourceId,
    pub upper_source: SourceId,
}

impl Fact {
    fn by_rules(position: &Position) -> Self {
        let bounds = position.final_score().map_or(Bounds::unknown(position.size()), Bounds::exact);
        Self { bounds, best: None, lower_source: SourceId::RULES, upper_source: SourceId::RULES }
    }

    pub(super) fn of(proof: &Proof, source: SourceId) -> Self {
        Self { bounds: proof.bounds, best: proof.best, lower_source: source, upper_source: source }
    }

    /// The tighter bounds, each with its source, unless they cross. A tie keeps the older source.
    pub(super) fn merged(self, newer: Self) -> Option<Self> {
        let bounds = self.bounds.intersect(newer.bounds)?;
        let lower = if bounds.lower() == self.bounds.lower() { self } else { newer };
        let upper = if bounds.upper() == self.bounds.upper() { self } else { newer };
        let (lower_source, upper_source) = (lower.lower_source, upper.upper_source);
        Some(Self { bounds, best: lower.best, lower_source, upper_source })
    }

    fn encode(self, key: &Key, bytes: &mut Vec<u8>) {
        let [lower, upper] = [self.bounds.lower(), self.bounds.upper()].map(|s| s.discs() as u8);
        bytes.extend([lower, upper, key.encode_move(self.best)]);
        self.lower_source.encode(bytes);
        self.upper_source.encode(bytes);
    }

    fn decode(key: &Key, bytes: &mut &[u8]) -> Option<Self> {
        let (&[lower, upper, best], rest) = bytes.split_first_chunk()?;
        *bytes = rest;
        let [lower, upper] = [lower, upper].map(|byte| Score::new((byte as i8).into()));
        Some(Self {
            bounds: Bounds::new(lower?, upper?)?,
            best: key.decode_move(best)?,
            lower_source: SourceId::decode(bytes)?,
            upper_source: SourceId::decode(bytes)?,
        })
    }
}

impl Ledger<'_> {
    /// What is stored about `position`, or else what the rules say. An error if it is disputed.
    pub fn fact(&self, position: &Position) -> Result<Fact, StoreError> {
        let by_rules = Fact::by_rules(position);
        let key = Key::of(position);
        let Some(record) = self.read(Table::Facts, key.bytes.clone())? else { return Ok(by_rules) };
        let mut rest = record.as_slice();
        let damaged = || StoreError::Damaged(position.to_string());
        let fact = Fact::decode(&key, &mut rest)
            .filter(|fact| by_rules.bounds.intersect(fact.bounds) == Some(fact.bounds))
            .ok_or_else(damaged)?;
        if rest.is_empty() {
            return Ok(fact);
        }
        let rival = Fact::decode(&key, &mut rest).ok_or_else(damaged)?;
        Err(self.contradiction(position, fact, rival))
    }

    /// Adds `proof` to what is known, and returns the position's bounds.
    ///
    /// A proof that contradicts the stored bounds is an error, and is also written beside them,
    /// so that the dispute outlives the process if the ledger is committed.
    pub fn learn(&mut self, proof: &Proof, source: SourceId) -> Result<Bounds, StoreError> {
        let known = self.fact(&proof.position)?;
        let newer = Fact::of(proof, source);
        let merged = known.merged(newer);
        if merged != Some(known) {
            let key = Key::of(&proof.position);
            let mut record = Vec::new();
            merged.unwrap_or(known).encode(&key, &mut record);
            if merged.is_none() {
                newer.encode(&key, &mut record);
            }
            self.write(Table::Facts, key.bytes, record);
        }
        let merged = merged.ok_or_else(|| self.contradiction(&proof.position, known, newer))?;
        Ok(merged.bounds)
    }

    /// The error for two facts whose bounds cross, naming the sources of the two that do.
    pub(super) fn contradiction(
        &self,
        position: &Position,
        first: Fact,
        second: Fact,
    ) -> StoreError {
        let sources = if first.bounds.lower() > second.bounds.upper() {
            [first.lower_source, second.upper_source]
        } else {
            [first.upper_source, second.lower_source]
        };
        let [first_source, second_source] = sources.map(|source| self.describe_source(source));
        StoreError::Contradiction(Box::new(Contradiction {
            position: *position,
            first: first.bounds,
            first_source,
            second: second.bounds,
            second_source,
        }))
    }
}
