//! Choosing the leaves to solve again, and judging the answers.

use std::{collections::BTreeMap, fmt, num::NonZeroU64, str::FromStr};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use super::{VerifyError, claim::Cited, error::ScratchError};
use crate::{
    game::{Bounds, Goal, Position},
    system::spool::{Replay, Spool},
};

/// Every `count`th leaf from the `index`th. Shard 0 is shard `count`, so that arrays of tasks may
/// be numbered from 0 or from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shard {
    #[serde(rename = "shard")]
    pub(super) index: u64,
    #[serde(rename = "shards")]
    pub(super) count: NonZeroU64,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: NonZeroU64::MIN };

    /// Its index from 1.
    pub(super) fn number(self) -> u64 {
        if self.index == 0 { self.count.get() } else { self.index }
    }

    /// Whether it has the item at `place`, from 1.
    pub fn has(self, place: u64) -> bool {
        place % self.count == self.index % self.count
    }

    /// How many it has of a certificate's `leaves`.
    pub fn share_of(self, leaves: u64) -> u64 {
        leaves.checked_sub(self.number()).map_or(0, |later| later / self.count + 1)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = || {
            let (index, count) = text.split_once('/')?;
            Some(Self { index: index.parse().ok()?, count: count.parse().ok()? })
        };
        let shard = read().filter(|shard| shard.index <= shard.count.get());
        shard.ok_or("give a shard and the number of shards, such as 3/8")
    }
}

/// The leaves to solve again: `most` of those in `shard`, drawn evenly by `seed`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Selection {
    pub shard: Shard,
    pub most: u64,
    pub seed: u64,
}

/// Sets a shard's leaves aside while the structure is checked. The file is not read twice, so the
/// leaves that are solved are those that were checked.
pub(super) struct Collector {
    selection: Selection,
    seen: u64,
    spool: Option<Spool<Cited>>,
}

impl Collector {
    pub fn new(selection: Selection) -> Self {
        Self { selection, seen: 0, spool: (selection.most > 0).then(Spool::new) }
    }

    /// Takes the next leaf of the file, and returns whether it is in the shard.
    pub fn offer(&mut self, leaf: &Cited) -> Result<bool, ScratchError> {
        self.seen += 1;
        let is_in_shard = self.selection.shard.has(self.seen);
        let spool = self.spool.as_mut().filter(|_| is_in_shard);
        spool.map_or(Ok(()), |spool| spool.push(leaf))?;
        Ok(is_in_shard)
    }

    pub fn finish(self) -> Leaves {
        let shard = self.spool.map(|spool| spool.read());
        let wanted = shard.as_ref().map_or(0, Replay::left).min(self.selection.most);
        Leaves { shard, wanted, rng: Pcg64::seed_from_u64(self.selection.seed) }
    }
}

/// The leaves that were selected.
pub(crate) struct Leaves {
    shard: Option<Replay<Cited>>,
    wanted: u64,
    rng: Pcg64,
}

impl Leaves {
    pub fn count(&self) -> u64 {
        self.wanted
    }

    /// Has `solve` answer the leaves, up to `batch` at a time that share a goal, and tells
    /// `confirm` how many have held after each batch. The first that does not hold is an error.
    ///
    /// The batches are the same in every run, so it passes over those of the first `done` leaves.
    pub fn resolve<E: From<VerifyError>>(
        mut self,
        batch: usize,
        done: u64,
        mut solve: impl FnMut(&[Position], Goal) -> Result<Vec<Bounds>, E>,
        mut confirm: impl FnMut(u64) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut seen = 0;
        let mut judge = |leaves: Vec<Cited>| {
            seen += leaves.len() as u64;
            if seen <= done {
                return Ok(());
            }
            let positions: Vec<_> = leaves.iter().map(|leaf| leaf.claim.position()).collect();
            let answers = solve(&positions, leaves[0].claim.goal())?;
            assert_eq!(answers.len(), leaves.len(), "each leaf gets an answer");
            for (Cited { claim, line }, bounds) in leaves.into_iter().zip(answers) {
                if !claim.follows_from(bounds) {
                    let fault =
                        format!("the leaf `{claim}` is false: solved again, it is {bounds}");
                    return Err(
                        VerifyError::Invalid { line, fault, leaf: Some(claim.into()) }.into()
                    );
                }
            }
            confirm(seen)
        };
        let mut waiting = BTreeMap::<_, Vec<_>>::new();
        while let Some(leaf) = self.next().map_err(VerifyError::from)? {
            let alike = waiting.entry((leaf.claim.relation, leaf.claim.discs)).or_default();
            alike.push(leaf);
            if alike.len() >= batch {
                judge(std::mem::take(alike))?;
            }
        }
        waiting.into_values().filter(|rest| !rest.is_empty()).try_for_each(judge)
    }

    /// Selection sampling: each leaf is taken with the chance that the rest must have.
    fn next(&mut self) -> Result<Option<Cited>, ScratchError> {
        while let Some(shard) = self.shard.as_mut().filter(|_| self.wanted > 0) {
            let is_taken = self.rng.random_range(0..shard.left()) < self.wanted;
            let leaf = shard.next().transpose()?;
            if is_taken {
                self.wanted -= 1;
                return Ok(leaf);
            }
        }
        Ok(None)
    }
}
