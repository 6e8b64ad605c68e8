//! The one way in. Whoever brings a bound, it meets these checks, in this order:
//!
//! 1. A bound that has been revoked stays out.
//! 2. A derived bound is cut down to what the stored children bear out.
//! 3. It is compared with the position's own bounds,
//! 4. with those of the stored positions below it,
//! 5. and with those of the stored positions above it.
//!
//! A bound that crosses any of those is stored all the same, and opens a dispute in the same
//! transaction. Audits come before all this: a proof that is drawn for one is not offered until
//! another worker has confirmed it.

use std::collections::BTreeMap;

use super::{
    evidence::Evidence,
    fact::{Fact, Record},
    key::Key,
    records::{Few, Relative},
};
use crate::{
    game::{Bounds, Move, Position},
    store::{Proof, SourceId, StoreError, Transaction},
};

/// How a bound has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::store) enum Route {
    /// From whoever has just proved, derived or imported it.
    Direct,
    /// From another database.
    Merged {
        /// How often the position had been revoked there.
        revocations: u64,
        /// Whether all that a derived bound rested on there has come too.
        is_whole: bool,
    },
}

/// What came of a fact that crosses nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::store) enum Admitted {
    Tightened,
    Known,
    /// It has been revoked, and what is left of it is known.
    Revoked,
}

/// Takes in any number of facts. Their ancestors are checked at the end, each of them once.
pub(in crate::store) struct Admission<'t, 'a> {
    pub txn: &'t mut Transaction<'a>,
    is_revoked: BTreeMap<SourceId, bool>,
    /// The stored parents of the positions that have changed.
    above: Vec<Relative>,
}

impl<'a> Transaction<'a> {
    /// Adds `proof` to what is known, and returns the position's stored bounds.
    ///
    /// A proof that contradicts the database is an error, and also opens a dispute, which outlives
    /// the process if the transaction is committed.
    pub fn admit(&mut self, proof: &Proof, source: SourceId) -> Result<Bounds, StoreError> {
        self.admit_fact(&Key::of(proof.position()), Fact::of(proof, source))
    }

    /// As [`admit`](Self::admit), for several proofs of one source. All are stored, even after one
    /// that is an error.
    pub fn admit_all(&mut self, proofs: &[Proof], source: SourceId) -> Result<(), StoreError> {
        let (mut crossings, above) = self.admit_many(|admission| {
            let admit = |proof: &Proof| {
                admission.admit(&Key::of(proof.position()), Fact::of(proof, source), Route::Direct)
            };
            proofs
                .iter()
                .map(admit)
                .filter_map(|it| crossing(it).transpose())
                .collect::<Result<Vec<_>, _>>()
        })?;
        crossings.extend(above);
        crossings.into_iter().next().map_or(Ok(()), Err)
    }

    /// As [`admit`](Self::admit), for a fact that has its sources.
    pub(in crate::store) fn admit_fact(
        &mut self,
        key: &Key,
        fact: Fact,
    ) -> Result<Bounds, StoreError> {
        let (own, above) = self.admit_many(|it| crossing(it.admit(key, fact, Route::Direct)))?;
        match own.into_iter().chain(above).next() {
            Some(error) => Err(error),
            None => Ok(self.trusted(key.position(), self.record(key)?)?.bounds),
        }
    }

    /// Lets `offer` bring facts. Also returns the contradictions that they cause far above them.
    pub(in crate::store) fn admit_many<T>(
        &mut self,
        offer: impl FnOnce(&mut Admission<'_, 'a>) -> Result<T, StoreError>,
    ) -> Result<(T, Vec<StoreError>), StoreError> {
        let mut admission = Admission { txn: self, is_revoked: BTreeMap::new(), above: Vec::new() };
        let offered = offer(&mut admission)?;
        let above = admission.above.into_iter().map(|parent| parent.position).collect();
        Ok((offered, self.cross_check(above)?))
    }

    /// Merges `newer` into the record, or stores it as the rival. If there is a rival already, it
    /// is kept as evidence. Returns the record.
    pub(super) fn insert(&mut self, key: &Key, newer: Fact) -> Result<Record, StoreError> {
        let record @ Record { fact: known, rival } = self.record(key)?;
        if rival.is_some() {
            return self
                .keep_displaced(key, newer, Fact::by_rules(key.position()))
                .map(|()| record);
        }
        let Some(merged) = known.merged(newer) else {
            let dispute = Record { fact: known, rival: Some(newer) };
            self.set_record(key, Some(dispute));
            return Ok(dispute);
        };
        self.replace(key, [known, newer], merged).map(|()| Record { fact: merged, rival: None })
    }

    /// Stores `merged`, which was made of the stored fact and a newer one.
    fn replace(
        &mut self,
        key: &Key,
        [known, newer]: [Fact; 2],
        merged: Fact,
    ) -> Result<(), StoreError> {
        if merged != known {
            self.set_record(key, Some(Record { fact: merged, rival: None }));
        }
        self.keep_displaced(key, known, merged)?;
        self.keep_displaced(key, newer, merged)
    }

    /// `fact` with each derived bound cut down to what the stored children bear out, and marked
    /// as imported if they are. A disputed child bears out nothing. `None` if its bounds then cross.
    pub(in crate::store) fn supported(
        &self,
        position: &Position,
        fact: Fact,
    ) -> Result<Option<Fact>, StoreError> {
        if !fact.is_derived() {
            return Ok(Some(fact));
        }
        Ok(fact.supported_by(position, &self.telling_moves(position)?))
    }

    /// As [`undisputed_children`](Self::undisputed_children), with one move standing for all of which
    /// nothing is known.
    pub(in crate::store) fn telling_moves(
        &self,
        position: &Position,
    ) -> Result<Vec<(Move, Fact)>, StoreError> {
        Ok(self
            .telling_children(position)?
            .iter()
            .map(|child| (child.turn, child.fact()))
            .collect())
    }

    /// The fact after each legal move, in reading order. Of a disputed child only the rules speak.
    pub(in crate::store) fn undisputed_children(
        &self,
        position: &Position,
    ) -> Result<Vec<(Move, Fact)>, StoreError> {
        Ok(self.children(position)?.iter().map(|child| (child.turn, child.fact())).collect())
    }

    /// As [`Fact::merged`], but a tie goes by the sources' names, as it would in any database.
    fn merged_by_name(&self, key: &Key, a: Fact, b: Fact) -> Option<Fact> {
        if a == b || a == Fact::by_rules(key.position()) {
            return a.merged(b);
        }
        let name = |id: SourceId| id.is_outside().then(|| self.source(id.number).ok()).flatten();
        let rank = |source: SourceId| (source != SourceId::RULES, name(source));
        let low = |fact: Fact| (rank(fact.lower_source), key.encode_move(fact.best));
        let lower = if low(a) <= low(b) { a.merged(b) } else { b.merged(a) };
        let is_first = rank(a.upper_source) <= rank(b.upper_source);
        Fact::joined(lower?, if is_first { a.merged(b) } else { b.merged(a) }?)
    }
}

impl Fact {
    /// As [`Transaction::supported`], given the facts of the `children`.
    pub(in crate::store) fn supported_by(
        self,
        position: &Position,
        children: &[(Move, Fact)],
    ) -> Option<Self> {
        let fact = self;
        let rules = Fact::by_rules(position);
        let derived = Fact::of_moves(position, children).and_then(|found| rules.merged(found));
        let derived = derived.unwrap_or(rules);
        let reaches = |&&(turn, child): &&(Move, Fact)| {
            fact.best == Some(turn) && -child.bounds.upper() >= fact.bounds.lower()
        };
        let lower = match children.iter().find(reaches) {
            _ if !fact.lower_source.is_derived() => fact,
            Some((_, child)) => {
                Fact { lower_source: SourceId::derived(child.upper_source.is_imported()), ..fact }
            }
            None => derived,
        };
        let upper = match derived.bounds.upper() <= fact.bounds.upper() {
            _ if !fact.upper_source.is_derived() => fact,
            true => Fact { upper_source: derived.upper_source, ..fact },
            false => derived,
        };
        Fact::joined(lower, upper)
    }
}

/// The error of `outcome` if that is a contradiction. Any other is passed on.
pub(in crate::store) fn crossing<T>(
    outcome: Result<T, StoreError>,
) -> Result<Option<StoreError>, StoreError> {
    match outcome {
        Err(error) if error.is_contradiction() => Ok(Some(error)),
        other => other.map(|_| None),
    }
}

/// What the checks have made of a fact, before anything is written.
struct Examined {
    known: Fact,
    newer: Fact,
    /// Both together, unless they cross or the position is disputed.
    merged: Option<Fact>,
    /// What it comes to if it crosses nothing.
    outcome: Admitted,
    is_refuted_below: bool,
    parents: Few<Relative>,
}

impl Admission<'_, '_> {
    /// As [`Transaction::admit`].
    pub fn admit(&mut self, key: &Key, fact: Fact, route: Route) -> Result<Admitted, StoreError> {
        let Examined { known, newer, merged, outcome, is_refuted_below, parents } =
            self.examine(key, fact, route)?;
        let (txn, position) = (&mut *self.txn, key.position());
        let Some(merged) = merged else {
            if newer == Fact::by_rules(position) {
                return Ok(outcome);
            }
            let record = txn.insert(key, newer)?;
            txn.open_dispute(position)?;
            return txn.undisputed(position, record).map(|_| outcome);
        };
        txn.replace(key, [known, newer], merged)?;
        // The nearest contradictions are named here, where the caller knows what has caused them.
        let crosses = |parent: &&Relative| {
            parent.fact().after(&parent.position, parent.turn).merged(merged).is_none()
        };
        let crossed = parents.iter().filter(crosses).map(|parent| parent.position);
        let crossed =
            Vec::from_iter(is_refuted_below.then_some(*position).into_iter().chain(crossed));
        self.above.extend(parents);
        let mut first = None;
        for position in &crossed {
            first = first.or(txn.dispute_if_refuted(position)?);
        }
        first.map_or(Ok(outcome), Err)
    }

    /// As [`admit`](Self::admit), unless the fact crosses something or has a relative in its own
    /// layer or above. Any number of transactions may do this at once for positions of one layer.
    pub fn admit_if_isolated(
        &mut self,
        key: &Key,
        fact: Fact,
    ) -> Result<Option<Admitted>, StoreError> {
        let position = key.position();
        if position.must_pass() || super::parents::parent_by_pass(position).is_some() {
            return Ok(None);
        }
        let examined = self.examine(key, fact, Route::Direct)?;
        let is_isolated = !examined.is_refuted_below && examined.parents.is_empty();
        let Some(merged) = examined.merged.filter(|_| is_isolated) else { return Ok(None) };
        self.txn.replace(key, [examined.known, examined.newer], merged)?;
        Ok(Some(examined.outcome))
    }

    /// Keeps a bound that another database had displaced, unless it has been revoked. If what had
    /// displaced it was left out here, it becomes a fact again.
    pub fn admit_evidence(
        &mut self,
        key: &Key,
        evidence: Evidence,
        route: Route,
    ) -> Result<(), StoreError> {
        if self.unrevoked(key, evidence.fact, route)? != evidence.fact {
            return Ok(());
        }
        self.txn.keep(key, evidence)?;
        let Record { fact: Fact { bounds, .. }, rival } = self.txn.record(key)?;
        if rival.is_none() && bounds.intersect(evidence.fact.bounds) != Some(bounds) {
            self.admit(key, evidence.fact, route)?;
        }
        Ok(())
    }

    /// The part of `fact` that has not been revoked.
    pub fn unrevoked(&mut self, key: &Key, fact: Fact, route: Route) -> Result<Fact, StoreError> {
        let sources = [fact.lower_source, fact.upper_source];
        for source in sources.into_iter().filter(|source| source.is_outside()) {
            if !self.is_revoked.contains_key(&source) {
                self.is_revoked.insert(source, self.txn.is_revoked(source)?);
            }
        }
        let is_outdated = match route {
            Route::Merged { revocations, .. } => {
                revocations < self.txn.revocations_of_position(key)?
            }
            Route::Direct => false,
        };
        let stands =
            |source: SourceId| !source.is_outside() || !(is_outdated || self.is_revoked[&source]);
        Ok(fact.filter(key.position(), stands))
    }

    fn examine(&mut self, key: &Key, fact: Fact, route: Route) -> Result<Examined, StoreError> {
        let (position, unrevoked) = (key.position(), self.unrevoked(key, fact, route)?);
        let (txn, searched) = (&*self.txn, || unrevoked.filter(position, SourceId::is_outside));
        let mut newer = txn.supported(position, unrevoked)?.unwrap_or_else(searched);
        // Its own support is here too, so an import that has displaced that does not mark it.
        if let Route::Merged { is_whole: true, .. } = route {
            if (newer.bounds.lower(), newer.best) == (fact.bounds.lower(), fact.best) {
                newer.lower_source = unrevoked.lower_source;
            }
            if newer.bounds.upper() == fact.bounds.upper() {
                newer.upper_source = unrevoked.upper_source;
            }
        }
        let Record { fact: known, rival } = txn.record(key)?;
        let merged = match route {
            _ if rival.is_some() => None,
            Route::Direct => known.merged(newer),
            Route::Merged { .. } => txn.merged_by_name(key, known, newer),
        };
        let outcome = match merged {
            Some(merged) if merged.bounds != known.bounds => Admitted::Tightened,
            _ if unrevoked.bounds != fact.bounds => Admitted::Revoked,
            _ => Admitted::Known,
        };
        let (is_refuted_below, parents) = match merged.filter(|&merged| merged != known) {
            Some(merged) => {
                (txn.refutation(position, merged)?.is_some(), txn.parents(position, None)?)
            }
            None => (false, Few::new()),
        };
        Ok(Examined { known, newer, merged, outcome, is_refuted_below, parents })
    }
}
