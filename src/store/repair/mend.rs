//! Making salvaged records agree with each other, so that the database passes its check.

use std::collections::BTreeMap;

use prost::Message;

use super::counted;
use crate::store::{
    JobId, JobState, Source, SourceId, Store, StoreError, Tables, Transaction,
    facts::evidence::Evidence,
    jobs::job::{LAST_JOB, REQUEST_INDEX},
    transaction::Table,
    trust::{
        source::SOURCE_INDEX,
        tally::{Subject, Tally},
    },
};

/// `revocations` are those in the damaged database's ledger.
pub(super) fn mend(
    store: &Store,
    revocations: BTreeMap<Vec<u8>, Vec<u64>>,
    losses: &mut Vec<String>,
) -> Result<(), StoreError> {
    let is_damaged = !losses.is_empty();
    name_sources(store, losses)?;
    drop_broken_jobs(store, losses)?;
    store.drop_broken_books(losses)?;
    repeat_revocations(store, revocations, is_damaged, losses)?;
    restore_facts(store)?;
    // The sweep of a revocation also withdraws the bounds whose support is gone.
    let mut txn = store.transaction();
    txn.mark_for_revocation(txn.all_revoked()?)?;
    store.commit(txn)?;
    let swept = store.finish_revocation()?;
    losses.extend(counted(swept.positions, "positions lost bounds that rested on what is gone"));
    losses.extend(swept.jobs.iter().map(|id| format!("job {id} lost answers, and will run again")));
    if is_damaged { find_disputes(store) } else { Ok(()) }
}

/// Restores the revocations. After damage, an older record may stand in place of the one
/// that had withdrawn it, so each revoked position loses the bounds that anybody vouches for.
fn repeat_revocations(
    store: &Store,
    ledger: BTreeMap<Vec<u8>, Vec<u64>>,
    is_damaged: bool,
    losses: &mut Vec<String>,
) -> Result<(), StoreError> {
    store.record_revocations()?;
    let (mut txn, mut withdrawn) = (store.transaction(), 0);
    for (key, ids) in ledger {
        // Whether it had been readmitted is lost with its record.
        txn.add_tally(&Tally { key, ids, ban: Some("it was revoked before a repair".to_owned()) })?;
    }
    for subject in txn.tallies()?.iter().filter_map(Tally::subject).filter(|_| is_damaged) {
        if let Subject::Position(position) = subject {
            withdrawn += txn.withdraw_vouched(&position)?;
            store.relieve(&mut txn)?;
        }
    }
    losses.extend(counted(withdrawn, "positions lost bounds that may have been revoked"));
    store.commit(txn)
}

/// Lists the disputes anew, and opens those between records that are of different ages.
fn find_disputes(store: &Store) -> Result<(), StoreError> {
    let mut txn = store.transaction();
    for position in txn.disputed()? {
        txn.reconsider(&position)?;
    }
    for found in store.records() {
        txn.review_record(&found?.0)?;
        store.relieve(&mut txn)?;
    }
    store.commit(txn)?;
    store.finish_revocation().map(drop)
}

fn number(key: &[u8]) -> Option<u64> {
    key.try_into().ok().map(u64::from_be_bytes)
}

/// Rebuilds the sources and their index from each other. One that both have lost gets a name by
/// which it can still be revoked.
fn name_sources(store: &Store, losses: &mut Vec<String>) -> Result<(), StoreError> {
    let mut known = BTreeMap::new();
    for pair in store.scan(Table::Meta, SOURCE_INDEX, None) {
        let (key, value) = pair?;
        known.extend(u64::decode(&*value).ok().zip(Source::parse(&key[SOURCE_INDEX.len()..])));
    }
    for pair in store.scan(Table::Sources, &[], None) {
        let (key, value) = pair?;
        known.extend(number(&key).zip(Source::parse(&value)));
    }
    let mut cited = BTreeMap::new();
    let mut cite = |source: SourceId| _ = cited.insert(source.number, source.is_imported());
    for found in store.records() {
        found?.1.facts().flat_map(|f| [f.lower_source, f.upper_source]).for_each(&mut cite);
    }
    for pair in store.scan(Table::Evidence, &[], None) {
        let (slot, bytes) = pair?;
        cite(Evidence::decode(&slot, &bytes)?.1.source);
    }
    let mut txn = store.transaction();
    let last = known.keys().chain(cited.keys()).fold(txn.last_source()?, |a, &b| a.max(b));
    for number in SourceId::DERIVED.number + 1..=last {
        let source = known.remove(&number).unwrap_or_else(|| {
            let name = format!("lost-{number}");
            let source = match cited.get(&number) {
                Some(true) => Source::import(&name),
                _ => Source::worker(&name, "unknown"),
            };
            losses.push(format!("the name of source {number} is lost; it is now {source}"));
            source
        });
        txn.add_source(number, &source);
    }
    store.commit(txn)
}

/// Deletes each job that lacks its record or an entry, so that it can be submitted again.
fn drop_broken_jobs(store: &Store, losses: &mut Vec<String>) -> Result<(), StoreError> {
    let (mut txn, mut requests, mut last) = (store.transaction(), BTreeMap::new(), 0);
    for pair in store.scan(Table::Meta, REQUEST_INDEX, None) {
        let (key, value) = pair?;
        requests.extend(u64::decode(&*value).ok().map(|id| (id, key)));
    }
    for pair in store.scan(Table::Jobs, &[], None) {
        last = last.max(number(&pair?.0).unwrap_or(0));
    }
    let last = requests.keys().fold(txn.last_job()?.max(last), |a, &b| a.max(b));
    for id in 1..=last {
        let mut records = store.scan(Table::Jobs, &id.to_be_bytes(), None).peekable();
        let has_entries = |count| (0..count).all(|index| txn.entry(id, index).is_ok());
        let is_whole = matches!(txn.job(id), Ok(Some(job)) if has_entries(job.entries));
        let is_forgotten = records.peek().is_none() && !requests.contains_key(&id);
        if is_whole {
            recount(&mut txn, id)?;
        }
        if is_whole || is_forgotten {
            continue;
        }
        losses.push(format!("job {id} is lost; submit it again"));
        requests.remove(&id).into_iter().for_each(|key| txn.delete(Table::Meta, key.into()));
        for pair in records {
            txn.delete(Table::Jobs, pair?.0.into());
            store.relieve(&mut txn)?;
        }
    }
    if last > 0 {
        txn.set_number(LAST_JOB, last);
    }
    store.commit(txn)
}

/// Makes a job's record agree with its entries, which may be older or newer than it is.
fn recount(txn: &mut Transaction, id: JobId) -> Result<(), StoreError> {
    let Some(mut job) = txn.job(id)? else { return Ok(()) };
    (job.answered, job.first_open) = (0, job.entries);
    for index in 0..job.entries {
        match txn.entry(id, index)?.effort {
            Some(_) => job.answered += 1,
            None => job.first_open = job.first_open.min(index),
        }
    }
    if job.state() == JobState::Done && job.answered < job.entries {
        job.set_state(JobState::Running);
    }
    txn.set_job(id, &job);
    Ok(())
}

/// Gives each position that has lost its fact what the evidence says of it.
fn restore_facts(store: &Store) -> Result<(), StoreError> {
    let mut txn = store.transaction();
    for pair in store.scan(Table::Evidence, &[], None) {
        let (slot, bytes) = pair?;
        let (key, evidence) = Evidence::decode(&slot, &bytes)?;
        if store.read(Table::Facts, &key.bytes)?.is_none() {
            match txn.admit_fact(&key, evidence.fact) {
                Err(error) if !error.is_contradiction() => return Err(error),
                _ => store.relieve(&mut txn)?,
            }
        }
    }
    store.commit(txn)
}
