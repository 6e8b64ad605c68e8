//! Positions whose stored bounds cross.
//!
//! Both sides stay in the position's record, so that every read of it is an error that names them.
//! What was derived from it is withdrawn in the same transaction. The positions are also listed
//! under one key, where a coordinator finds them and has them proved again.

use std::collections::BTreeSet;

use prost::Message;

use crate::{
    game::Position,
    store::{
        PendingResult, Proof, Source, SourceId, StoreError, Transaction,
        facts::{
            fact::{Fact, Record, Side},
            key::Key,
        },
        transaction::Table,
    },
};

const DISPUTED: &[u8] = b"disputed";

#[derive(Message)]
struct KeyList {
    #[prost(bytes = "vec", repeated, tag = "1")]
    keys: Vec<Vec<u8>>,
}

/// Two bounds that cross, as a question for a third worker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Dispute {
    pub position: Position,
    /// The contradiction in words.
    pub description: String,
    /// The bound that is to be checked, if either comes from a worker. Of two, it is the later.
    pub claim: Option<PendingResult>,
    /// The source of the other bound, unless that was derived from the children.
    pub opponent: Option<Source>,
    /// The claim's bound and then the other.
    bounds: [(Fact, Side); 2],
}

impl Transaction<'_> {
    /// The disputed positions, each in its canonical form.
    pub fn disputed(&self) -> Result<Vec<Position>, StoreError> {
        let decode = |list: KeyList| {
            list.keys.iter().map(|bytes| Some(*Key::decode(bytes)?.position())).collect()
        };
        Ok(self.read_message(Table::Meta, DISPUTED.to_vec(), decode)?.unwrap_or_default())
    }

    pub(in crate::store) fn has_disputes(&self) -> Result<bool, StoreError> {
        if let Some(&known) = self.has_disputes.get() {
            return Ok(known);
        }
        let found = self.read(Table::Meta, DISPUTED.to_vec())?.is_some();
        Ok(*self.has_disputes.get_or_init(|| found))
    }

    /// Adds a position to that list or takes it off. Returns whether the list has changed.
    pub(in crate::store) fn set_disputed(
        &mut self,
        key: &Key,
        is_disputed: bool,
    ) -> Result<bool, StoreError> {
        let list = self.read_message(Table::Meta, DISPUTED.to_vec(), Some)?;
        let KeyList { mut keys } = list.unwrap_or_default();
        match keys.iter().position(|listed| *listed == key.bytes) {
            None if is_disputed => keys.push(key.bytes.clone()),
            Some(place) if !is_disputed => drop(keys.remove(place)),
            _ => return Ok(false),
        }
        self.has_disputes.take();
        match keys.is_empty() {
            true => self.delete(Table::Meta, DISPUTED.to_vec()),
            false => self.write(Table::Meta, DISPUTED.to_vec(), KeyList { keys }.encode_to_vec()),
        }
        Ok(true)
    }

    /// As [`dispute`](Self::dispute), once the position is rid of any bound that is being revoked or
    /// has lost its support. That may end the dispute.
    pub fn reconsider(&mut self, position: &Position) -> Result<Option<Dispute>, StoreError> {
        self.withdraw_from(position, &[])?;
        let dispute = self.dispute(position)?;
        if dispute.is_none() && self.set_disputed(&Key::of(position), false)? {
            self.loosened.push(*position);
        }
        Ok(dispute)
    }

    /// The dispute at `position`, if there is one.
    pub fn dispute(&self, position: &Position) -> Result<Option<Dispute>, StoreError> {
        let Record { fact, rival: Some(rival) } = self.record(&Key::of(position))? else {
            return Ok(None);
        };
        let mut bounds = match rival.bounds.lower() > fact.bounds.upper() {
            true => [(rival, Side::Lower), (fact, Side::Upper)],
            false => [(rival, Side::Upper), (fact, Side::Lower)],
        };
        bounds.sort_by_key(|&(fact, side)| !side.source(fact).is_worker());
        let other = bounds[1].1.source(bounds[1].0);
        Ok(Some(Dispute {
            position: *position,
            description: self.contradiction(position, fact, rival).to_string(),
            claim: self.side_as_pending(position, bounds[0])?,
            opponent: other.is_outside().then(|| self.source(other.number)).transpose()?,
            bounds,
        }))
    }

    /// Ends `dispute` in favour of its claim. If the other bound was derived, one of the results
    /// beneath it is false: they are all withdrawn, and returned to be audited.
    pub fn uphold(&mut self, dispute: &Dispute) -> Result<Vec<PendingResult>, StoreError> {
        let (position, [(claim, _), (other, side)]) = (&dispute.position, dispute.bounds);
        if dispute.opponent.is_some() {
            return self.withdraw_from(position, &[side.source(other)]).map(|()| Vec::new());
        }
        // Either way the two disagree about one move: that of the lower bound.
        let (turn, below) = match side {
            Side::Lower => (other.best, Side::Upper),
            Side::Upper => (claim.best, Side::Lower),
        };
        let child = turn.and_then(|turn| position.play(turn).ok());
        let leaves = self.leaves(Vec::from_iter(child.map(|child| (child, below))))?;
        if leaves.is_empty() {
            self.dismiss(dispute)?;
        }
        let mut suspects = Vec::new();
        for (leaf, (fact, side)) in leaves {
            suspects.extend(self.side_as_pending(&leaf, (fact, side))?);
            self.withdraw_from(&leaf, &[side.source(fact)])?;
        }
        Ok(suspects)
    }

    /// Ends `dispute` with no winner. Its bounds are withdrawn, except for a derived one.
    pub fn dismiss(&mut self, dispute: &Dispute) -> Result<(), StoreError> {
        self.withdraw_from(&dispute.position, &dispute.bounds.map(|(fact, side)| side.source(fact)))
    }

    /// The searched and imported bounds on which those in `next` rest.
    fn leaves(&self, mut next: Vec<(Position, Side)>) -> Result<Vec<Leaf>, StoreError> {
        let (mut leaves, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some((position, side)) = next.pop() {
            let Record { fact, rival } = self.record(&Key::of(&position))?;
            if rival.is_some() || !seen.insert((position.canonical().0, side)) {
                continue;
            }
            if side.source(fact).is_outside() {
                leaves.push((position, (fact, side)));
            } else if side.source(fact).is_derived() {
                next.extend(position.children().filter_map(|(turn, child)| match side {
                    Side::Lower => (fact.best == Some(turn)).then_some((child, Side::Upper)),
                    Side::Upper => Some((child, Side::Lower)),
                }));
            }
        }
        Ok(leaves)
    }

    /// One bound of `position` as its worker's result, if it comes from a worker.
    fn side_as_pending(
        &self,
        position: &Position,
        (fact, side): (Fact, Side),
    ) -> Result<Option<PendingResult>, StoreError> {
        let alone = side.of(position, fact);
        alone.map_or(Ok(None), |alone| self.as_pending(position, alone, side.source(fact)))
    }

    /// `fact` as a result of `source`, if that is a worker.
    pub(in crate::store) fn as_pending(
        &self,
        position: &Position,
        fact: Fact,
        source: SourceId,
    ) -> Result<Option<PendingResult>, StoreError> {
        let proof = Proof::new(*position, fact.bounds, fact.best).ok();
        let Some(proof) = proof.filter(|_| source.is_worker()) else { return Ok(None) };
        let Source { name, build, .. } = self.source(source.number)?;
        let nodes = self.nodes_spent_by(&Key::of(position), source)?;
        Ok(Some(PendingResult { proof, worker: name, build, nodes }))
    }
}

type Leaf = (Position, (Fact, Side));
