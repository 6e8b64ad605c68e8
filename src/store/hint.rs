//! Opinions that steer a proof. They are kept so that a restart finds the same plan; losing them
//! costs time, never an answer.

use prost::Message;

use super::{Ledger, StoreError, key::Key, ledger::Table};
use crate::{game::Position, search::Estimate};

/// What the scheduler has heard about a position that is still open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hint {
    pub estimate: Estimate,
    /// The nodes behind the estimate.
    pub effort: u64,
    /// Whether it has had a unit of its own, which also gave estimates of its moves.
    pub is_scouted: bool,
    /// The nodes of the longest attempt that failed to prove it whole.
    pub overrun: u64,
    /// Whether it is being proved move by move.
    pub is_split: bool,
    /// The estimate in discs that follows from those of its moves, once it is split.
    pub outlook: Option<i32>,
}

impl Hint {
    pub fn new(estimate: Estimate, effort: u64) -> Self {
        Self { estimate, effort, is_scouted: false, overrun: 0, is_split: false, outlook: None }
    }

    /// The best idea of the value.
    pub fn discs(&self) -> i32 {
        self.outlook.unwrap_or(self.estimate.discs)
    }

    /// Both hints in one: the estimate with more effort behind it, and all that went wrong.
    pub fn merged(self, newer: Self) -> Self {
        Self {
            overrun: self.overrun.max(newer.overrun),
            is_scouted: self.is_scouted || newer.is_scouted,
            is_split: self.is_split || newer.is_split,
            outlook: newer.outlook.or(self.outlook),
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
    #[prost(bool, tag = "6")]
    is_scouted: bool,
    #[prost(sint32, optional, tag = "7")]
    outlook: Option<i32>,
}

impl Ledger<'_> {
    pub fn hint(&self, position: &Position) -> Result<Option<Hint>, StoreError> {
        let key = Key::of(position);
        self.read_message(Table::Hints, key.bytes.clone(), |record: Record| {
            let Record { discs, best, effort, overrun, is_split, is_scouted, outlook } = record;
            let best = key.decode_move(best.try_into().ok()?)?;
            let estimate = Estimate { discs: discs.clamp(-64, 64), best };
            let outlook = outlook.map(|discs| discs.clamp(-64, 64));
            Some(Hint { estimate, effort, is_scouted, overrun, is_split, outlook })
        })
    }

    pub fn set_hint(&mut self, position: &Position, hint: Hint) {
        let key = Key::of(position);
        let Hint { estimate, effort, is_scouted, overrun, is_split, outlook } = hint;
        let best = key.encode_move(estimate.best).into();
        let record =
            Record { discs: estimate.discs, best, effort, overrun, is_split, is_scouted, outlook };
        self.write(Table::Hints, key.bytes, record.encode_to_vec());
    }

    pub fn forget_hint(&mut self, position: &Position) {
        self.delete(Table::Hints, Key::of(position).bytes);
    }
}
