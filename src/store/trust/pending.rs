//! Results that wait for an audit. They are on disk, and no part of the facts.

use prost::Message;

use crate::{
    game::{Bounds, Position, Score},
    store::{Proof, Source, StoreError, Transaction, facts::key::Key, transaction::Table},
};

const PREFIX: &[u8] = b"audit/";

/// A result that a worker has reported and no other has confirmed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PendingResult {
    pub proof: Proof,
    pub worker: String,
    pub build: String,
    /// What it says the search took.
    pub nodes: u64,
}

impl PendingResult {
    pub fn source(&self) -> Source {
        Source::worker(&self.worker, &self.build)
    }
}

#[derive(Message)]
struct PendingRecord {
    #[prost(sint32, tag = "1")]
    lower: i32,
    #[prost(sint32, tag = "2")]
    upper: i32,
    #[prost(uint32, tag = "3")]
    best: u32,
    #[prost(string, tag = "4")]
    worker: String,
    #[prost(string, tag = "5")]
    build: String,
    #[prost(uint64, tag = "6")]
    nodes: u64,
}

fn slot(key: &Key) -> Vec<u8> {
    [PREFIX, &key.bytes].concat()
}

pub(in crate::store) fn credit_key(worker: &str) -> Vec<u8> {
    format!("credit/{worker}").into()
}

impl Transaction<'_> {
    /// Keeps `pending` in place of any other on its position.
    pub fn keep_pending(&mut self, PendingResult { proof, worker, build, nodes }: PendingResult) {
        let (key, bounds) = (Key::of(proof.position()), proof.bounds());
        let (lower, upper) = (bounds.lower().discs(), bounds.upper().discs());
        let best = key.encode_move(proof.best()).into();
        let record = PendingRecord { lower, upper, best, worker, build, nodes };
        self.write(Table::Meta, slot(&key), record.encode_to_vec());
    }

    pub fn discard_pending(&mut self, position: &Position) {
        self.delete(Table::Meta, slot(&Key::of(position)));
    }

    /// The summed sizes of the results of `worker` that have passed an audit since it was last
    /// revoked.
    pub fn credit(&self, worker: &str) -> Result<u64, StoreError> {
        Ok(self.number(&credit_key(worker))?.unwrap_or(0))
    }

    pub fn add_credit(&mut self, worker: &str, size: u64) -> Result<(), StoreError> {
        let credit = self.credit(worker)?;
        self.set_number(&credit_key(worker), credit.saturating_add(size));
        Ok(())
    }

    pub(in crate::store) fn has_pending(&self) -> Result<bool, StoreError> {
        self.has_any(Table::Meta, PREFIX)
    }

    /// All the results that wait for an audit.
    pub fn pending_results(&self) -> Result<Vec<PendingResult>, StoreError> {
        let decode = |slot: &[u8], bytes: &[u8]| {
            let key = Key::decode(slot.strip_prefix(PREFIX)?)?;
            let PendingRecord { lower, upper, best, worker, build, nodes } =
                PendingRecord::decode(bytes).ok()?;
            let bounds = Bounds::new(Score::new(lower)?, Score::new(upper)?)?;
            let best = key.decode_move(best.try_into().ok()?)?;
            let proof = Proof::new(*key.position(), bounds, best).ok()?;
            Some(PendingResult { proof, worker, build, nodes })
        };
        let read = |(slot, bytes): (Vec<u8>, Vec<u8>)| {
            decode(&slot, &bytes).ok_or_else(|| StoreError::Damaged("an audit".to_owned()))
        };
        self.scan(Table::Meta, PREFIX)?.into_iter().map(read).collect()
    }
}
