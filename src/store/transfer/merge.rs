//! Adding another database's facts, evidence, costs and revocations, each bound with its source.
//!
//! The order of merging does not change the facts, and merging twice changes nothing. Jobs and
//! hints stay behind.

use std::collections::BTreeMap;

use super::parcel::{NumberedSource, Row};
use crate::{
    game::Position,
    store::{
        Intake, Merged, Parcel, PendingResult, Source, SourceId, Store, StoreError, Suspect,
        Transaction,
        facts::{
            admit::{Admission, Admitted, Route},
            evidence::Evidence,
            fact::{Fact, Record},
            key::Key,
        },
        jobs::cost,
        trust::tally::Subject,
    },
};

impl Store {
    /// Adds all that `other` has proven, and withdraws all that it has revoked. Each contradiction
    /// opens a dispute, and is told to `report`.
    pub fn merge(
        &self,
        other: &Self,
        intake: &mut Intake,
        report: impl FnMut(String),
    ) -> Result<(), StoreError> {
        let mut txn = self.transaction();
        let sent = other.send(intake, report, |parcel| {
            let merged = txn.merge(&parcel, None)?.merged;
            if merged.intake.revocations > 0 {
                self.commit(std::mem::replace(&mut txn, self.transaction()))?;
                self.finish_revocation()?;
            }
            self.relieve(&mut txn).map(|()| merged)
        });
        if matches!(sent, Ok(()) | Err(StoreError::Overwhelmed(_))) {
            self.commit(txn)?;
        }
        sent.and_then(|()| self.merge_books(other))
    }
}

/// Chooses the merged proofs that another worker must confirm.
pub(crate) trait Auditor {
    /// Whether no bound may come in unconfirmed.
    fn checks_all(&self) -> bool;

    /// Whether to hold back what `source` says of `position`.
    fn draws(&mut self, source: &Source, position: &Position) -> bool;
}

/// What a parcel has done, for a coordinator to act on.
#[derive(Default)]
pub(crate) struct Taken {
    pub merged: Merged,
    /// The positions whose bounds it has tightened.
    pub tightened: Vec<Position>,
    /// The proofs that were held back. They are lost unless their audits are opened.
    pub drawn: Vec<PendingResult>,
    /// The sources whose revocation it has begun.
    pub revoked: Vec<Suspect>,
}

/// Our number for each of a parcel's sources.
struct Numbers(BTreeMap<u64, SourceId>);

impl Numbers {
    fn of(&self, theirs: SourceId) -> Result<SourceId, StoreError> {
        let ours = if theirs.is_outside() {
            self.0.get(&{ theirs.number }).copied()
        } else {
            Some(theirs)
        };
        ours.ok_or_else(|| StoreError::Damaged("a source of the other database".to_owned()))
    }

    fn renumber(&self, fact: Fact) -> Result<Fact, StoreError> {
        let lower_source = self.of(fact.lower_source)?;
        Ok(Fact { lower_source, upper_source: self.of(fact.upper_source)?, ..fact })
    }
}

impl Transaction<'_> {
    /// Takes in `parcel`. Without an `auditor`, the word of its sources is trusted.
    pub fn merge(
        &mut self,
        parcel: &Parcel,
        mut auditor: Option<&mut dyn Auditor>,
    ) -> Result<Taken, StoreError> {
        let import = parcel.sources.iter().find(|it| it.source.is_import());
        if let Some(import) = import.filter(|_| auditor.as_ref().is_some_and(|it| it.checks_all()))
        {
            return Err(StoreError::Unauditable(import.source.to_string()));
        }
        let numbered = |it: &NumberedSource| Ok((it.number, self.number_of_source(&it.source)?));
        let numbers =
            Numbers(parcel.sources.iter().map(numbered).collect::<Result<_, StoreError>>()?);
        let mut taken = Taken::default();
        self.merge_revocations(parcel, &mut taken)?;
        self.merge_costs(parcel, &numbers)?;
        let is_whole = auditor.is_none() && !self.has_revocations()?;
        let ((), above) = self.admit_many(|admission| {
            for Row { key, value, is_early, revocations } in &parcel.facts {
                let (position, record) = Record::parse(key, value)?;
                let (key, mut outcome) = (Key::of(&position), Ok(None));
                for fact in record.facts() {
                    let is_whole = is_whole && !admission.txn.has_disputes()?;
                    let route = Route::Merged { revocations: *revocations, is_whole };
                    let fact = numbers.renumber(fact)?;
                    outcome = admission.merge_fact(&key, fact, route, &mut auditor, &mut taken);
                    if outcome.as_ref().is_err_and(|error| !error.is_contradiction()) {
                        break;
                    }
                }
                match outcome.transpose() {
                    // It is counted in its own place.
                    Some(Ok(_)) | None if *is_early => {}
                    Some(outcome) => taken.merged.take(outcome)?,
                    None => taken.merged.intake.audited += 1,
                }
            }
            // Evidence can become a fact with no audit.
            for row in parcel.evidence.iter().filter(|_| auditor.is_none()) {
                let (key, evidence) = Evidence::decode(&row.key, &row.value)?;
                let (source, fact) =
                    (numbers.of(evidence.source)?, numbers.renumber(evidence.fact)?);
                let route = Route::Merged { revocations: row.revocations, is_whole };
                let kept =
                    admission.admit_evidence(&key, Evidence { source, fact, ..evidence }, route);
                kept.or_else(|error| taken.merged.take(Err(error)))?;
            }
            Ok(())
        })?;
        above.into_iter().try_for_each(|error| taken.merged.take(Err(error)))?;
        Ok(taken)
    }

    fn merge_revocations(&mut self, parcel: &Parcel, taken: &mut Taken) -> Result<(), StoreError> {
        for tally in &parcel.revocations {
            match self.add_tally(tally)? {
                None => continue,
                Some(Subject::Position(position)) => _ = self.withdraw_vouched(&position)?,
                Some(Subject::Source(suspect)) => {
                    tracing::warn!(
                        "the merged database has revoked {suspect}, and now this one has"
                    );
                    taken.revoked.push(suspect);
                }
            }
            taken.merged.intake.revocations += 1;
        }
        if taken.revoked.is_empty() {
            Ok(())
        } else {
            self.mark_for_revocation(self.all_revoked()?)
        }
    }

    fn merge_costs(&mut self, parcel: &Parcel, numbers: &Numbers) -> Result<(), StoreError> {
        for Row { key, value, .. } in &parcel.costs {
            let key = match cost::source_of(key).map(|source| numbers.of(source)).transpose()? {
                Some(source) if self.is_revoked(source)? => continue,
                Some(source) => cost::source_key(key[0], source),
                None => key.clone(),
            };
            self.merge_cost(key, value)?;
        }
        Ok(())
    }
}

impl Admission<'_, '_> {
    /// Admits `fact`, but for the proofs in it that the `auditor` draws. `None` if it draws any.
    fn merge_fact(
        &mut self,
        key: &Key,
        mut fact: Fact,
        route: Route,
        auditor: &mut Option<&mut dyn Auditor>,
        taken: &mut Taken,
    ) -> Result<Option<Admitted>, StoreError> {
        let (position, earlier) = (key.position(), taken.drawn.len());
        if let Some(auditor) = auditor {
            let (standing, known) = (self.unrevoked(key, fact, route)?, self.txn.record(key)?);
            let mut sources = vec![standing.lower_source, standing.upper_source];
            sources.dedup();
            for source in sources {
                let said = standing.filter(position, |other| other == source);
                // A repeated bound could become a fact later, from the evidence.
                if known.fact.bounds.intersect(said.bounds) == Some(known.fact.bounds) {
                    fact = fact.filter(position, |other| other != source || !source.is_worker());
                } else if let Some(pending) = self.txn.as_pending(position, said, source)?
                    && auditor.draws(&pending.source(), position)
                {
                    fact = fact.filter(position, |other| other != source);
                    taken.drawn.push(pending);
                }
            }
        }
        let admitted = self.admit(key, fact, route)?;
        taken.tightened.extend((admitted == Admitted::Tightened).then_some(*position));
        let stored = || self.txn.record(key).map(|record| record.fact.bounds);
        let is_short =
            fact.is_derived() && stored().map(|it| it.intersect(fact.bounds) != Some(it))?;
        if is_short && (!taken.drawn.is_empty() || self.txn.has_doubts()?) {
            self.txn.await_derivation(key);
        }
        Ok(Some(admitted).filter(|_| taken.drawn.len() == earlier))
    }
}
