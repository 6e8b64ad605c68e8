//! Opinions that steer a proof. They are kept so that a restart finds the same plan; losing them
//! costs time, never an answer.

use prost::Message;

use super::{Ledger, StoreError, key::Key, ledger::Table};
use crate::{game::Position, search::Estimate};

/// What the scheduler has heard about a position that is still open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hint {
    pub estimate: Estimate,
    /// The nodes behind the estimate; 0 if it is a by-product of work on another position.
    pub effort: u64,
    /// The nodes of the longest attempt that failed to prove it whole.
    pub overrun: u64,
    /// Whether it is being proved move by move.
    pub is_split: bool,
}

impl Hint {
    /// Both hints in one: the estimate with more effort behind it, and all that went wrong.
    pub fn merged(self, newer: Self) -> Self {
        Self {
            overrun: self.overrun.max(newer.overrun),
            is_split: self.is_split || newer.is_split,
            ..if newer.effort >= self.effort { newer } else { self }
        }
    }
}

#[derive(Message)]
struct Record {
    #[prost(sint32, tag = "1")]
    discs: i32,
    #[prost(uint32, tag = "2")]
    best: u32,
    #[prost(uint64, tag = "3")]
    effort: u64,
    #[prost(uint64, tag = "4")]
    overrun: u64,
    #[prost(bool, tag = "5")]
    is_split: bool,
}

impl Ledger<'_> {
    pub fn hint(&self, position: &Position) -> Result<Option<Hint>, StoreError> {
        let key = Key::of(position);
        self.read_message(Table::Hints, key.bytes.clone(), |record: Record| {
            let Record { discs, best, effort, overrun, is_split } = record;
            let best = key.decode_move(best.try_into().ok()?)?;
            let estimate = Estimate { discs: discs.clamp(-64, 64), best };
            Some(Hint { estimate, effort, overrun, is_split })
        })
    }

    pub fn set_hint(&mut self, position: &Position, hint: Hint) {
        let key = Key::of(position);
        let Hint { estimate, effort, overrun, is_split } = hint;
        let best = key.encode_move(estimate.best).into();
        let record = Record { discs: estimate.discs, best, effort, overrun, is_split };
        self.write(Table::Hints, key.bytes, record.encode_to_vec());
    }
}
