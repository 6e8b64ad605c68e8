//! Deleting the hints below positions that are decided, so that a database grows with its proof
//! and not with the search that found it.
//!
//! The positions that are yet to be pruned are a stack in one record, so the work is done a little
//! at a time and goes on after a restart.

use prost::Message;

use crate::{
    game::Position,
    store::{Hint, StoreError, Transaction, facts::key::Key, transaction::Table},
};

const PRUNING: &[u8] = b"pruning";

/// The positions whose moves one step looks at, which takes a few milliseconds.
const POSITIONS_PER_STEP: usize = 128;

#[derive(Message)]
struct Stack {
    #[prost(bytes = "vec", repeated, tag = "1")]
    keys: Vec<Vec<u8>>,
}

impl Transaction<'_> {
    /// Whether [`prune_hints`](Self::prune_hints) has work left from before.
    pub fn is_pruning(&self) -> Result<bool, StoreError> {
        Ok(self.read(Table::Meta, PRUNING.to_vec())?.is_some())
    }

    /// Deletes some of the hints below `decided` and below the positions of earlier calls, and
    /// returns whether any are left. It stops at each position that `is_in_use`, which it names in
    /// any orientation.
    pub fn prune_hints(
        &mut self,
        decided: &[Position],
        is_in_use: impl Fn(&Position) -> bool,
    ) -> Result<bool, StoreError> {
        let stored = self.read_message::<Stack, _>(Table::Meta, PRUNING.to_vec(), Some)?;
        let was_stored = stored.is_some();
        let mut stack = stored.unwrap_or_default();
        stack.keys.extend(decided.iter().map(|position| Key::of(position).bytes));
        for _ in 0..POSITIONS_PER_STEP {
            let Some(parent) = stack.keys.pop().and_then(|key| Key::decode(&key)) else { break };
            for (_, child) in parent.position().children().filter(|child| !is_in_use(&child.1)) {
                let (key, Some(hint)) = (Key::of(&child), self.stored_hint(&child)?) else {
                    continue;
                };
                // What a dropped proof has proved so far can be found only through its splits.
                match hint.is_split && self.stored_record(&key)?.is_none() {
                    true => self.set_hint(&child, Hint { is_scouted: false, ..hint }),
                    false => self.delete(Table::Hints, key.bytes.clone()),
                }
                stack.keys.extend(hint.is_scouted.then_some(key.bytes));
            }
        }
        if !stack.keys.is_empty() {
            self.write(Table::Meta, PRUNING.to_vec(), stack.encode_to_vec());
        } else if was_stored {
            self.delete(Table::Meta, PRUNING.to_vec());
        }
        Ok(!stack.keys.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{game::Size, search::Estimate, store::MemoryTables};

    #[test]
    fn pruning_goes_on_from_the_tables_and_spares_what_is_in_use() {
        let children = |at: &Position| Vec::from_iter(at.children().map(|(_, child)| child));
        let root: Position = "f5d6c3d3c4f4".parse().unwrap();
        let mut layers = vec![vec![root]];
        for depth in 0..4 {
            layers.push(layers[depth].iter().flat_map(children).collect());
        }
        let (in_use, elsewhere) = (layers[1][0], Position::start(Size::Eight));
        let hint = Hint { is_scouted: true, ..Hint::new(Estimate { discs: 0, best: None }, 1) };
        let mut tables = MemoryTables::default();
        tables.update(|txn| {
            layers.iter().flatten().chain([&elsewhere]).for_each(|at| txn.set_hint(at, hint));
        });

        let is_in_use = |at: &Position| at.canonical().0 == in_use.canonical().0;
        assert!(tables.update(|txn| txn.prune_hints(&[root], is_in_use).unwrap()));
        while tables.transaction().is_pruning().unwrap() {
            tables.update(|txn| txn.prune_hints(&[], is_in_use).unwrap());
        }
        let is_kept = |at: &Position| tables.transaction().hint(at).unwrap().is_some();
        assert!([root, in_use, elsewhere].iter().all(is_kept));
        assert!(children(&in_use).iter().any(is_kept));
        let mut pruned = layers[1][1..].to_vec();
        for _ in 0..4 {
            assert!(!pruned.iter().any(is_kept));
            pruned = pruned.iter().flat_map(children).collect();
        }
    }
}
