//! The pass over the database that follows a revocation, in steps between which others may write.
//!
//! It goes through the facts, then the evidence, then the jobs. Facts are in order of empties, so a
//! position comes after its children. Whatever is derived meanwhile therefore either rests on facts
//! that are clean already, or lies ahead of the sweep. A dispute needs only the pass over the jobs.

use super::revoke::{RECHECKING, REVOKING};
use crate::store::{
    Entry, Job, JobId, JobState, Revocation, Revoked, SourceId, Store, StoreError, Suspect,
    Transaction,
    facts::{evidence::Evidence, fact::Record, withdraw::Cleaned},
    transaction::Table,
};

/// The records that are read together.
const PAGE: usize = 256;
/// The effort of looking up a position's children, where reading a record in order takes 1.
const LOOKUP_EFFORT: usize = 16;

/// The effort behind each commit of a sweep for which no worker waits.
const OFFLINE_EFFORT: usize = 1 << 18;

/// A sweep and its place. The place is not stored, so after a crash the sweep begins again.
#[derive(Default)]
pub(crate) struct Sweep {
    /// The sources that it is revoking, if any.
    sources: Option<Vec<u64>>,
    stage: Stage,
    /// What it has changed so far.
    pub revoked: Revoked,
}

#[derive(Default)]
enum Stage {
    #[default]
    Idle,
    /// At this key of the facts or of the evidence.
    Records(Table, Vec<u8>),
    /// At an entry of a job, to meet the rechecks that had been requested when this stage began.
    Jobs { id: JobId, index: u64, requests: Option<u64> },
}

impl Sweep {
    /// Does about `effort` of the work, if there is any. Returns the jobs that it has rewritten.
    pub fn step(&mut self, txn: &mut Transaction, effort: usize) -> Result<Vec<JobId>, StoreError> {
        let sources = txn.revoked_sources()?;
        if sources != self.sources {
            (self.sources, self.stage) = (sources, Stage::Records(Table::Facts, Vec::new()));
        }
        let (mut spent, mut rewritten) = (0, Vec::new());
        while spent < effort {
            self.stage = match std::mem::take(&mut self.stage) {
                Stage::Idle if txn.needs_sweep()? => first_job(txn)?,
                Stage::Idle => break,
                Stage::Records(table, from) => {
                    let (records, mut next) = txn.page(table, &[], &from, PAGE.min(effort))?;
                    for (key, value) in records {
                        let (effort, is_page_stale) = self.clean(txn, table, &key, &value)?;
                        spent += effort;
                        if is_page_stale {
                            next = Some([key, vec![0]].concat());
                            break;
                        }
                    }
                    match (next, table) {
                        (Some(next), _) => Stage::Records(table, next),
                        (None, Table::Facts) => Stage::Records(Table::Evidence, Vec::new()),
                        (None, _) => first_job(txn)?,
                    }
                }
                Stage::Jobs { id, requests, .. } if id > txn.last_job()? => {
                    if let Some(sources) = self.sources.take() {
                        sources.into_iter().for_each(|it| txn.forget_units(SourceId::search(it)));
                        txn.delete(Table::Meta, REVOKING.to_vec());
                    }
                    if txn.number(RECHECKING)? == requests {
                        txn.delete(Table::Meta, RECHECKING.to_vec());
                    }
                    Stage::Idle
                }
                Stage::Jobs { id, index, requests } => {
                    spent += LOOKUP_EFFORT;
                    let job = txn.job(id)?;
                    let is_last = job.as_ref().is_none_or(|job| index >= job.entries);
                    if job.map_or(Ok(false), |job| self.recheck(txn, id, job, index))? {
                        rewritten.push(id);
                    }
                    let (id, index) = if is_last { (id + 1, 0) } else { (id, index + 1) };
                    Stage::Jobs { id, index, requests }
                }
            };
        }
        rewritten.dedup();
        Ok(rewritten)
    }

    /// Rids one record of the revoked sources and of what rested on them. Returns the effort, and
    /// whether the records after it must be read again.
    fn clean(
        &mut self,
        txn: &mut Transaction,
        table: Table,
        key: &[u8],
        value: &[u8],
    ) -> Result<(usize, bool), StoreError> {
        let revoked = self.sources.as_deref().unwrap_or_default();
        if table == Table::Evidence {
            if Evidence::decode(key, value)?.1.source.is_among(revoked) {
                txn.delete(table, key.to_vec());
            }
            return Ok((1, false));
        }
        let (position, record) = Record::parse(key, value)?;
        let Cleaned { positions, has_spread } = txn.clean(&position, record, revoked)?;
        self.revoked.positions += positions;
        let effort = match positions {
            0 if record.fact.is_derived() => LOOKUP_EFFORT,
            0 => 1,
            _ => 2 * LOOKUP_EFFORT,
        };
        Ok((effort, has_spread))
    }

    /// Opens the entry at `index` if it has lost its answer. After the last entry, gives a job that
    /// has failed another try. Returns whether the job has changed.
    fn recheck(
        &mut self,
        txn: &mut Transaction,
        id: JobId,
        mut job: Job,
        index: u64,
    ) -> Result<bool, StoreError> {
        if index < job.entries {
            let entry = txn.entry(id, index)?;
            if entry.effort.is_none() || txn.stays_answered(&entry.problem)? {
                return Ok(false);
            }
            txn.set_entry(id, index, &Entry { effort: None, ..entry });
            job.answered = job.answered.saturating_sub(1);
            job.first_open = job.first_open.min(index);
        } else if job.state() != JobState::Failed {
            return Ok(false);
        }
        if matches!(job.state(), JobState::Done | JobState::Failed) {
            job.set_state(JobState::Running);
            job.failure.clear();
            self.revoked.jobs.extend((!self.revoked.jobs.contains(&id)).then_some(id));
        }
        txn.set_job(id, &job);
        Ok(true)
    }
}

fn first_job(txn: &Transaction) -> Result<Stage, StoreError> {
    Ok(Stage::Jobs { id: 1, index: 0, requests: txn.number(RECHECKING)? })
}

impl Store {
    /// Carries out `revocation` from start to finish.
    pub fn revoke(&self, revocation: &Revocation) -> Result<Revoked, StoreError> {
        let (mut txn, mut withdrawn) = (self.transaction(), 0);
        match revocation {
            Revocation::Source(suspect) => txn.begin_revocation(suspect, Suspect::BY_OPERATOR)?,
            Revocation::Positions(positions) => {
                for position in positions {
                    withdrawn += txn.revoke_position(position)?;
                    self.relieve(&mut txn)?;
                }
            }
        }
        self.commit(txn)?;
        let swept = self.finish_revocation()?;
        Ok(Revoked { positions: withdrawn + swept.positions, ..swept })
    }

    /// Runs a sweep to its end, if one is needed.
    pub fn finish_revocation(&self) -> Result<Revoked, StoreError> {
        if self.transaction().is_revoking()? {
            tracing::info!("revoking bounds, which takes one pass over the database");
        }
        let mut sweep = Sweep::default();
        while self.transaction().needs_sweep()? {
            let mut txn = self.transaction();
            sweep.step(&mut txn, OFFLINE_EFFORT)?;
            self.commit(txn)?;
        }
        Ok(sweep.revoked)
    }
}
