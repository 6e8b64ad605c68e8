//! Opinions that steer a proof. They are kept so that a restart finds the same plan; losing them
//! costs time, never an answer.

use prost::Message;

use crate::{
    game::{Move, Position},
    search::Estimate,
    store::{Prediction, StoreError, Transaction, facts::key::Key, transaction::Table},
};

/// What the scheduler has heard about a position that is still open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hint {
    pub estimate: Estimate,
    /// The nodes behind the estimate.
    pub effort: u64,
    /// From a worker's lookahead, or once it is split, backed up from its moves.
    pub prediction: Option<Prediction>,
    /// Whether it has had a unit of its own, which also gave estimates of its moves.
    pub is_scouted: bool,
    /// The nodes of the longest attempt that failed to prove it whole.
    pub overrun: u64,
    /// Whether it is being proved move by move.
    pub is_split: bool,
    /// The estimate in discs that follows from those of its moves, once it is split.
    pub minimax: Option<i32>,
    /// The move by which it is being proved, if one should suffice.
    pub chosen: Option<Move>,
}

impl Hint {
    pub fn new(estimate: Estimate, effort: u64) -> Self {
        let (prediction, is_scouted, overrun, is_split, minimax, chosen) = Default::default();
        Self { estimate, effort, prediction, is_scouted, overrun, is_split, minimax, chosen }
    }

    /// The best idea of the value.
    pub fn discs(&self) -> i32 {
        self.minimax.unwrap_or(self.estimate.discs)
    }

    /// The effort behind its estimate or its prediction, whichever is more.
    pub fn most_effort(&self) -> u64 {
        self.prediction.map_or(0, |prediction| prediction.effort).max(self.effort)
    }

    /// Both hints in one: the estimate and the prediction with more effort behind them, and all
    /// that went wrong. A prediction that was backed up from moves stays.
    pub fn merged(self, newer: Self) -> Self {
        let effort = |hint: Self| hint.prediction.map(|prediction| prediction.effort);
        let is_kept =
            self.minimax.is_some() || (effort(self) > effort(newer) && newer.overrun == 0);
        let [first, second] = if is_kept { [self, newer] } else { [newer, self] };
        let most = effort(self).max(effort(newer)).unwrap_or(0);
        Self {
            prediction: first
                .prediction
                .or(second.prediction)
                .map(|it| Prediction { effort: most, ..it }),
            overrun: self.overrun.max(newer.overrun),
            is_scouted: self.is_scouted || newer.is_scouted,
            is_split: self.is_split || newer.is_split,
            minimax: newer.minimax.or(self.minimax),
            chosen: newer.chosen.or(self.chosen),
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
    minimax: Option<i32>,
    #[prost(message, optional, tag = "8")]
    prediction: Option<Prediction>,
    #[prost(uint32, optional, tag = "9")]
    chosen: Option<u32>,
}

impl Transaction<'_> {
    /// The stored hint, with a book's estimate in place of its own if that is the surer.
    pub fn hint(&self, position: &Position) -> Result<Option<Hint>, StoreError> {
        self.with_book(position, self.stored_hint(position)?)
    }

    pub(in crate::store) fn stored_hint(
        &self,
        position: &Position,
    ) -> Result<Option<Hint>, StoreError> {
        let key = Key::of(position);
        self.read_message(Table::Hints, key.bytes.clone(), |record: Record| {
            let Record { discs, best, effort, overrun, is_split, is_scouted, .. } = record;
            let decode = |code: u32| key.decode_move(code.try_into().ok()?);
            Some(Hint {
                estimate: Estimate { discs: discs.clamp(-64, 64), best: decode(best)? },
                effort,
                prediction: record.prediction.filter(Prediction::is_valid),
                is_scouted,
                overrun,
                is_split,
                minimax: record.minimax.map(|discs| discs.clamp(-64, 64)),
                chosen: record.chosen.map_or(Some(None), decode)?,
            })
        })
    }

    pub fn set_hint(&mut self, position: &Position, hint: Hint) {
        let key = Key::of(position);
        let Hint { estimate, effort, prediction, is_scouted, overrun, is_split, minimax, chosen } =
            hint;
        let (discs, best) = (estimate.discs, key.encode_move(estimate.best).into());
        let chosen = chosen.map(|turn| key.encode_move(Some(turn)).into());
        let record = Record {
            discs,
            best,
            effort,
            overrun,
            is_split,
            is_scouted,
            minimax,
            prediction,
            chosen,
        };
        self.write(Table::Hints, key.bytes, record.encode_to_vec());
    }
}
