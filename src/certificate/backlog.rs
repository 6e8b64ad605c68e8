//! The claims that still need a record: a priority queue that overflows to disk.

use super::{claim::Cited, error::ScratchError};
use crate::system::sorter::Sorter;

/// The claims that are kept in memory: 22 MiB of them.
pub(super) const CAPACITY: usize = 1 << 18;

pub(super) struct Backlog(Sorter<Cited>);

impl Backlog {
    pub fn new(capacity: usize) -> Self {
        Self(Sorter::new(std::env::temp_dir(), capacity))
    }

    pub fn push(&mut self, cited: Cited) -> Result<(), ScratchError> {
        Ok(self.0.push(cited)?)
    }

    /// Takes out the first claim and all like it, and returns the strongest of them.
    pub fn pop(&mut self) -> Result<Option<Cited>, ScratchError> {
        let Some(mut strongest) = self.0.pop_if(|_| true)? else { return Ok(None) };
        while let Some(next) = self.0.pop_if(|next| next.claim.is_like(&strongest.claim))? {
            if !next.claim.allows(strongest.claim.discs) {
                strongest = next;
            }
        }
        Ok(Some(strongest))
    }
}
