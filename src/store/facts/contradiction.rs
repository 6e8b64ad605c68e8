//! Putting two bounds that cross into words, with the sources that a user can revoke.

use super::{
    fact::{Fact, Record, Side},
    records::Relative,
};
use crate::{
    game::{Move, Position},
    store::{SourceId, StoreError, Transaction, error::Contradiction},
};

impl Transaction<'_> {
    /// The fact of a record, unless it has a rival.
    pub(in crate::store) fn undisputed(
        &self,
        position: &Position,
        record: Record,
    ) -> Result<Fact, StoreError> {
        match record.rival {
            None => Ok(record.fact),
            Some(rival) => Err(self.contradiction(position, record.fact, rival)),
        }
    }

    /// The error for two facts whose bounds cross, naming the sources of the two that do.
    pub(in crate::store) fn contradiction(
        &self,
        position: &Position,
        first: Fact,
        second: Fact,
    ) -> StoreError {
        let (sides, best) = match first.bounds.lower() > second.bounds.upper() {
            true => ([(first, Side::Lower), (second, Side::Upper)], first.best),
            false => ([(first, Side::Upper), (second, Side::Lower)], second.best),
        };
        let [first_source, second_source] = sides.map(|(fact, side)| {
            let source = side.source(fact);
            match source.is_derived().then(|| self.witness(position, side, best)).flatten() {
                Some(witness) => {
                    format!(
                        "the bounds of its moves, which rest on {}",
                        self.describe_source(witness)
                    )
                }
                None => self.describe_source(source),
            }
        });
        StoreError::Contradiction(Box::new(Contradiction {
            position: *position,
            first: first.bounds,
            first_source,
            second: second.bounds,
            second_source,
        }))
    }

    /// One of the sources on which a derived bound of `position` rests, by way of `turn` if it is
    /// given. An import is preferred.
    fn witness(&self, position: &Position, side: Side, turn: Option<Move>) -> Option<SourceId> {
        let below = if side == Side::Lower { Side::Upper } else { Side::Lower };
        let moves = self.children_if(position, |it| turn.is_none_or(|turn| turn == it)).ok()?;
        let rank = |child: &&Relative| {
            let source = below.source(child.fact());
            (source.is_imported(), source != SourceId::RULES)
        };
        let child = moves.iter().max_by_key(rank)?;
        match below.source(child.fact()) {
            source if source.is_derived() => self.witness(
                &child.position,
                below,
                child.fact().best.filter(|_| below == Side::Lower),
            ),
            source => Some(source).filter(|source| source.is_outside()),
        }
    }
}
