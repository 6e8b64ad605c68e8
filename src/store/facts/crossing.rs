//! Finding bounds that cross those of other positions, and opening their disputes.
//!
//! Two positions are compared if a chain of stored positions, each one move from the next, joins
//! them; on the way down, the first link may be missing. Only searched and imported bounds need the test, since a derived one follows from what
//! lies below it. A dispute is kept at the upper position, as its bound against its children's.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    fact::{Fact, Record, Side, are_twins},
    key::Key,
    records::Relative,
};
use crate::{
    game::{Bounds, Position},
    store::{SourceId, StoreError, Transaction},
};

/// A search of the stored positions below one, for what they prove together.
struct Descent<'t, 'a> {
    txn: &'t Transaction<'a>,
    verdicts: FxHashMap<(Position, bool), bool>,
    /// The positions of which their children prove more than is stored, the lowest first.
    steps: Vec<Position>,
    /// How far it is below the position.
    depth: u32,
}

impl Descent<'_, '_> {
    /// Whether the position of `node` is proved to be worth more than the odd `pivot`, or less.
    fn proves(&mut self, node: &Relative, pivot: i32, is_more: bool) -> Result<bool, StoreError> {
        let bounds = node.fact().bounds;
        if !(bounds.lower().discs()..bounds.upper().discs()).contains(&pivot) {
            return Ok((bounds.lower().discs() > pivot) == is_more);
        } else if node.undisputed().is_none() && (node.record.is_some() || self.depth > 0) {
            return Ok(false);
        }
        if node.record.is_none() && !self.txn.may_have_children(&node.position) {
            return Ok(false);
        }
        let slot = (node.position.canonical().0, is_more);
        if let Some(&verdict) = self.verdicts.get(&slot) {
            return Ok(verdict);
        }
        self.depth += 1;
        let verdict =
            self.moves_prove(&self.txn.telling_children(&node.position)?, pivot, is_more)?;
        self.depth -= 1;
        self.verdicts.insert(slot, verdict);
        self.steps.extend(verdict.then_some(node.position));
        Ok(verdict)
    }

    /// Whether one of `moves` is proved to be worth more than `pivot`, or all of them less.
    fn moves_prove(
        &mut self,
        moves: &[Relative],
        pivot: i32,
        is_more: bool,
    ) -> Result<bool, StoreError> {
        for child in moves {
            if self.proves(child, -pivot, !is_more)? == is_more {
                return Ok(is_more);
            }
        }
        Ok(!is_more && !moves.is_empty())
    }
}

impl Transaction<'_> {
    /// Whether what is stored below `position` refutes `fact` or its move. If so, deriving the
    /// bounds of the positions that are returned, in order, brings the refutation up to its children.
    pub(super) fn refutation(
        &self,
        position: &Position,
        fact: Fact,
    ) -> Result<Option<Vec<Position>>, StoreError> {
        let (bounds, all) = (fact.bounds, Bounds::unknown(position.size()));
        let has_upper = fact.upper_source.is_outside() && bounds.upper() < all.upper();
        let has_lower = fact.lower_source.is_outside() && bounds.lower() > all.lower();
        let is_played = |turn| fact.best.is_none_or(|best| best == turn);
        let mut moves = match (has_upper, has_lower) {
            (false, false) => return Ok(None),
            _ => self.children_if(position, |turn| has_upper || is_played(turn))?,
        };
        for (is_tested, pivot, is_more) in [
            (has_upper, bounds.upper().discs() + 1, true),
            (has_lower, bounds.lower().discs() - 1, false),
        ] {
            moves.retain(|child| is_more || is_played(child.turn));
            let mut descent =
                Descent { txn: self, verdicts: FxHashMap::default(), steps: Vec::new(), depth: 0 };
            if is_tested && descent.moves_prove(&moves, pivot, is_more)? {
                return Ok(Some(descent.steps));
            }
        }
        Ok(None)
    }

    /// An error if what is stored below `position` refutes its `fact`. It changes nothing.
    pub(in crate::store) fn require_unrefuted(
        &self,
        position: &Position,
        fact: Fact,
    ) -> Result<(), StoreError> {
        let Some(steps) = self.refutation(position, fact)? else { return Ok(()) };
        let mut draft = Transaction::new(self.committed);
        draft.bring_up(position, &steps)?.map_or(Ok(()), Err)
    }

    /// Opens a dispute if what is stored below `position` refutes its fact, and returns the
    /// contradiction.
    pub(super) fn dispute_if_refuted(
        &mut self,
        position: &Position,
    ) -> Result<Option<StoreError>, StoreError> {
        let Record { fact, rival: None } = self.record(&Key::of(position))? else {
            return Ok(None);
        };
        let Some(steps) = self.refutation(position, fact)? else { return Ok(None) };
        self.bring_up(position, &steps)
    }

    /// Derives the `steps` of a [`refutation`](Self::refutation), and opens the dispute.
    fn bring_up(
        &mut self,
        position: &Position,
        steps: &[Position],
    ) -> Result<Option<StoreError>, StoreError> {
        for step in steps.iter().chain([position]) {
            let key = Key::of(step);
            if step != position
                && let Some(derived) = Fact::of_moves(step, &self.undisputed_children(step)?)
            {
                self.insert(&key, derived)?;
                self.loosened.push(*step);
            }
            if let Some(error) = self.open_dispute(step)? {
                // That one may have come first, and then no longer bears the refutation out.
                return self.dispute_if_refuted(position).map(|_| Some(error));
            }
        }
        Ok(None)
    }

    /// Opens the dispute of `position` if it has a rival, or if what is stored below refutes it.
    pub(in crate::store) fn review_record(
        &mut self,
        position: &Position,
    ) -> Result<(), StoreError> {
        self.open_dispute(position)?;
        self.dispute_if_refuted(position).map(drop)
    }

    /// Tests `next` and every stored ancestor of theirs against what is stored below it.
    /// Returns the contradictions, whose disputes are then open.
    pub(in crate::store) fn cross_check(
        &mut self,
        mut next: Vec<Position>,
    ) -> Result<Vec<StoreError>, StoreError> {
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some(position) = next.pop() {
            if seen.insert(position.canonical().0) {
                found.extend(self.dispute_if_refuted(&position)?);
                next.extend(self.parents(&position, None)?.iter().map(|parent| parent.position));
            }
        }
        Ok(found)
    }

    /// If `position` has a rival or its children cross it, lists it as disputed, withdraws what
    /// rests on it and returns the contradiction. A second call changes nothing.
    pub(super) fn open_dispute(
        &mut self,
        position: &Position,
    ) -> Result<Option<StoreError>, StoreError> {
        let key = Key::of(position);
        let Record { fact, rival: Some(rival) } = self.oppose_by_children(&key)? else {
            return Ok(None);
        };
        if self.set_disputed(&key, true)? {
            for withdrawn in self.withdraw_above(position)? {
                self.await_derivation(&Key::of(&withdrawn));
            }
        }
        Ok(Some(self.contradiction(position, fact, rival)))
    }

    /// Stores what the children say beside a fact that it crosses. Returns the record.
    pub(super) fn oppose_by_children(&mut self, key: &Key) -> Result<Record, StoreError> {
        let mut record = self.record(key)?;
        if record.rival.is_none() {
            let children = self.undisputed_children(key.position())?;
            record.rival = record.fact.crossed_by(key.position(), &children);
            if record.rival.is_some() {
                self.set_record(key, Some(record));
            }
        }
        Ok(record)
    }

    /// The fact of `record`, unless its position is disputed or it is part of the case against a
    /// disputed ancestor. Either side of a dispute may be the false one.
    pub fn trusted(&self, position: &Position, record: Record) -> Result<Fact, StoreError> {
        let fact = self.undisputed(position, record)?;
        if !self.has_disputes()? {
            return Ok(fact);
        }
        // Each step has the most that the fact could prove of an ancestor, whatever its siblings are.
        let mut next = Vec::new();
        for (side, score) in
            [(Side::Lower, fact.bounds.lower()), (Side::Upper, fact.bounds.upper())]
        {
            next.extend((side.source(fact) != SourceId::RULES).then_some((*position, side, score)));
        }
        let mut seen = FxHashSet::default();
        while let Some((child, side, score)) = next.pop() {
            if !seen.insert((child.canonical().0, side == Side::Lower)) {
                continue;
            }
            for Relative { turn, position: parent, record } in self.parents(&child, None)? {
                let Some(Record { fact, rival: Some(rival) }) = record else {
                    let side = if side == Side::Lower { Side::Upper } else { Side::Lower };
                    next.push((parent, side, -score));
                    continue;
                };
                let is_crossed = |fact: Fact| match side {
                    Side::Upper => fact.upper_source.is_outside() && -score > fact.bounds.upper(),
                    Side::Lower => {
                        let is_played = fact.best.is_none_or(|best| are_twins(&parent, best, turn));
                        fact.lower_source.is_outside() && is_played && -score < fact.bounds.lower()
                    }
                };
                if is_crossed(fact) || is_crossed(rival) {
                    return Err(self.contradiction(&parent, fact, rival));
                }
            }
        }
        Ok(fact)
    }
}
