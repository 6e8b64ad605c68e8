//! Withdrawing all that some sources contributed, with everything derived from it.
//!
//! The intent is committed first, and cleared last. Between the two, readers are refused and a
//! writer starts by finishing the sweep, which may be repeated any number of times.

use prost::Message;
use serde::Serialize;

use super::{
    Entry, JobId, JobState, SourceId, Store, StoreError, Suspect, Transaction,
    evidence::Evidence,
    fact::{Fact, Record},
    key::Key,
    transaction::Table,
};
use crate::game::{Move, Position};

const INTENT: &[u8] = b"revoking";

#[derive(Message)]
struct Intent {
    #[prost(uint64, repeated, tag = "1")]
    sources: Vec<u64>,
}

/// What a revocation has changed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Revoked {
    /// The positions that have lost a bound or a dispute.
    pub positions: u64,
    /// The jobs that had ended and run again.
    pub jobs: Vec<JobId>,
}

impl Transaction<'_> {
    /// Bars `suspect` and marks its bounds for withdrawal. Once this is committed, nothing may be
    /// read from the database until [`Store::finish_revocation`] has run.
    pub fn begin_revocation(&mut self, suspect: &Suspect, reason: &str) -> Result<(), StoreError> {
        let sources = self.sources()?.into_iter().filter(|(_, source)| suspect.includes(source));
        let sources = Vec::from_iter(sources.map(|(id, _)| id.number));
        if sources.is_empty() {
            return Err(StoreError::UnknownSource(suspect.to_string()));
        }
        self.set_ban(suspect, reason);
        self.mark_for_revocation(sources)
    }

    /// Adds `sources` to those whose bounds the next sweep withdraws.
    pub(super) fn mark_for_revocation(&mut self, mut sources: Vec<u64>) -> Result<(), StoreError> {
        sources.extend(self.intent()?.into_iter().flatten());
        self.write(Table::Meta, INTENT.to_vec(), Intent { sources }.encode_to_vec());
        Ok(())
    }

    /// Whether a revocation has begun and not finished.
    pub fn is_revoking(&self) -> Result<bool, StoreError> {
        Ok(self.intent()?.is_some())
    }

    fn intent(&self) -> Result<Option<Vec<u64>>, StoreError> {
        self.read_message(Table::Meta, INTENT.to_vec(), |intent: Intent| Some(intent.sources))
    }
}

impl Store {
    /// Revokes `suspect` from start to finish.
    pub fn revoke(&self, suspect: &Suspect) -> Result<Revoked, StoreError> {
        let mut txn = self.transaction();
        txn.begin_revocation(suspect, Suspect::BY_OPERATOR)?;
        self.commit(txn)?;
        self.finish_revocation()
    }

    /// Carries out the revocation that has begun, if any. It reads every fact once.
    pub fn finish_revocation(&self) -> Result<Revoked, StoreError> {
        let Some(mut sources) = self.transaction().intent()? else { return Ok(Revoked::default()) };
        tracing::info!("revoking bounds, which takes one pass over the database");
        sources.sort_unstable();
        let mut sweep = Sweep { store: self, txn: self.transaction(), sources, positions: 0 };
        for pair in self.scan(Table::Evidence, &[], None) {
            let (slot, bytes) = pair?;
            if sweep.is_revoked(Evidence::decode(&slot, &bytes)?.1.source) {
                sweep.txn.delete(Table::Evidence, slot.into());
                self.relieve(&mut sweep.txn)?;
            }
        }
        for found in self.records() {
            let (position, record) = found?;
            // Every other child has fewer empties, and so has been swept already.
            if let Ok(passed) = position.play(Move::Pass) {
                sweep.clean(&passed, sweep.txn.record(&Key::of(&passed))?)?;
            }
            sweep.clean(&position, record)?;
            self.relieve(&mut sweep.txn)?;
        }
        let mut jobs = Vec::new();
        for id in 1..=sweep.txn.last_job()? {
            jobs.extend(sweep.reopen(id)?.then_some(id));
        }
        sweep.txn.delete(Table::Meta, INTENT.to_vec());
        self.commit(sweep.txn).map(|()| Revoked { positions: sweep.positions, jobs })
    }
}

struct Sweep<'a> {
    store: &'a Store,
    txn: Transaction<'a>,
    /// In order.
    sources: Vec<u64>,
    positions: u64,
}

impl Sweep<'_> {
    fn is_revoked(&self, source: SourceId) -> bool {
        self.sources.binary_search(&source.number).is_ok()
    }

    /// Rebuilds the `record` of `position` from what is still trusted, if any of it is not.
    fn clean(&mut self, position: &Position, record: Record) -> Result<(), StoreError> {
        let mut facts = Vec::new();
        for fact in record.facts() {
            let trusted = fact.filter(position, |source| !self.is_revoked(source));
            let searched = trusted.filter(position, SourceId::is_outside);
            facts.push(self.txn.supported(position, trusted)?.unwrap_or(searched));
        }
        if facts.iter().copied().eq(record.facts()) {
            return Ok(());
        }
        let key = Key::of(position);
        // The child of a pass is met twice.
        if self.txn.record(&key)? != record {
            return Ok(());
        }
        for pair in self.store.scan(Table::Evidence, &key.bytes, None) {
            let (slot, bytes) = pair?;
            let evidence = Evidence::at(&key, &slot, &bytes)?;
            facts.extend((!self.is_revoked(evidence.source)).then_some(evidence.fact));
        }
        self.txn.delete(Table::Facts, key.bytes.clone());
        for fact in facts.into_iter().filter(|&fact| fact != Fact::by_rules(position)) {
            match self.txn.add(&key, fact) {
                Err(error) if !error.is_contradiction() => return Err(error),
                _ => {}
            }
        }
        self.positions += 1;
        Ok(())
    }

    /// Opens each entry of a job that has lost its answer. Returns whether the job runs again.
    fn reopen(&mut self, id: JobId) -> Result<bool, StoreError> {
        let Some(mut job) = self.txn.job(id)? else { return Ok(false) };
        (job.answered, job.first_open) = (0, job.entries);
        for index in 0..job.entries {
            let entry = self.txn.entry(id, index)?;
            let is_answered = entry.effort.is_some()
                && match self.txn.answer(&entry.problem) {
                    Err(error) if error.is_contradiction() => false,
                    answer => answer?.answers(entry.problem.question),
                };
            if is_answered {
                job.answered += 1;
                continue;
            }
            job.first_open = job.first_open.min(index);
            if entry.effort.is_some() {
                self.txn.set_entry(id, index, &Entry { effort: None, ..entry });
                self.store.relieve(&mut self.txn)?;
            }
        }
        let has_ended = matches!(job.state(), JobState::Done | JobState::Failed);
        let runs_again = has_ended && job.answered < job.entries;
        if runs_again {
            job.set_state(JobState::Running);
            job.failure.clear();
        }
        self.txn.set_job(id, &job);
        Ok(runs_again)
    }
}
