//! Results that wait for an audit. They are on disk, and no part of the facts.

use prost::Message;

use super::{Proof, Store, StoreError, Transaction, key::Key, transaction::Table};
use crate::game::{Bounds, Position, Score};

const PREFIX: &[u8] = b"audit/";

/// A worker's word on a position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PendingResult {
    pub proof: Proof,
    pub worker: String,
    pub build: String,
    /// What it says the search took.
    pub nodes: u64,
}

#[derive(Message)]
struct Record {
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

pub(super) fn passes_key(worker: &str) -> Vec<u8> {
    format!("passed/{worker}").into()
}

impl Transaction<'_> {
    /// Keeps `pending` in place of any other on its position.
    pub fn hold(&mut self, PendingResult { proof, worker, build, nodes }: PendingResult) {
        let (key, bounds) = (Key::of(proof.position()), proof.bounds());
        let (lower, upper) = (bounds.lower().discs(), bounds.upper().discs());
        let best = key.encode_move(proof.best()).into();
        let record = Record { lower, upper, best, worker, build, nodes };
        self.write(Table::Meta, slot(&key), record.encode_to_vec());
    }

    pub fn discard_pending(&mut self, position: &Position) {
        self.delete(Table::Meta, slot(&Key::of(position)));
    }

    /// The audits that `worker` has passed since it was last revoked.
    pub fn passes(&self, worker: &str) -> Result<u64, StoreError> {
        Ok(self.number(&passes_key(worker))?.unwrap_or(0))
    }

    pub fn count_pass(&mut self, worker: &str) -> Result<(), StoreError> {
        let passes = self.passes(worker)?;
        self.set_number(&passes_key(worker), passes + 1);
        Ok(())
    }
}

impl Store {
    /// All that is held.
    pub fn pending_results(&self) -> Result<Vec<PendingResult>, StoreError> {
        let decode = |slot: &[u8], bytes: &[u8]| {
            let key = Key::decode(slot.strip_prefix(PREFIX)?)?;
            let Record { lower, upper, best, worker, build, nodes } = Record::decode(bytes).ok()?;
            let bounds = Bounds::new(Score::new(lower)?, Score::new(upper)?)?;
            let best = key.decode_move(best.try_into().ok()?)?;
            let proof = Proof::new(*key.position(), bounds, best).ok()?;
            Some(PendingResult { proof, worker, build, nodes })
        };
        let read = |(slot, bytes): (Box<[u8]>, Box<[u8]>)| {
            decode(&slot, &bytes).ok_or_else(|| StoreError::Damaged("an audit".to_owned()))
        };
        self.scan(Table::Meta, PREFIX, None).map(|pair| read(pair?)).collect()
    }
}
