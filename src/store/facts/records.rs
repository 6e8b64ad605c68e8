//! The record of a position and those of its relatives, as they are stored.

use std::{
    cell::{OnceCell, RefCell},
    sync::Arc,
};

use rustc_hash::FxHashSet;

use super::{
    fact::{Fact, Record},
    filter::{Entry, Filter, images},
    key::{self, Key},
    parents::{parent_by_pass, parents_by},
};
use crate::{
    game::{Move, Position, bits},
    store::{StoreError, Table, Transaction},
};

/// The lookups that it takes, roughly, to find the stored children or parents without a filter.
const CHILD_LOOKUPS: usize = 10;
const PARENT_LOOKUPS: usize = 200;

/// What a transaction keeps in order to find stored positions quickly.
#[derive(Default)]
pub(in crate::store) struct Index {
    /// The layers that it has written to, each with the entries of those facts once they are needed.
    written: Vec<(u8, OnceCell<FxHashSet<Entry>>)>,
    filters: RefCell<Vec<(u8, Arc<Filter>)>>,
}

/// One layer as a transaction sees it. Without a filter, it may hold anything.
struct Layer<'a> {
    committed: Option<Arc<Filter>>,
    written: Option<&'a FxHashSet<Entry>>,
}

impl Layer<'_> {
    fn is_empty(&self) -> bool {
        self.written.is_none() && self.committed.as_ref().is_some_and(|filter| filter.is_empty())
    }

    fn may_have(&self, entry: impl FnOnce() -> Entry) -> bool {
        let Some(filter) = &self.committed else { return true };
        !self.is_empty() && {
            let entry = entry();
            filter.may_have(entry) || self.written.is_some_and(|written| written.contains(&entry))
        }
    }
}

/// A position one move away, with that move.
#[derive(Clone, Copy)]
pub(super) struct Relative {
    pub turn: Move,
    pub position: Position,
    pub record: Option<Record>,
}

impl Relative {
    /// Its fact, or only what the rules say if it has none or is disputed.
    pub fn fact(&self) -> Fact {
        self.undisputed().unwrap_or_else(|| Fact::by_rules(&self.position))
    }

    pub fn undisputed(&self) -> Option<Fact> {
        self.record.filter(|record| record.rival.is_none()).map(|record| record.fact)
    }
}

impl Transaction<'_> {
    /// What is stored about `position`, or else what the rules say.
    pub(in crate::store) fn record(&self, key: &Key) -> Result<Record, StoreError> {
        let by_rules = || Record { fact: Fact::by_rules(key.position()), rival: None };
        Ok(self.stored_record(key)?.unwrap_or_else(by_rules))
    }

    pub(in crate::store) fn stored_record(&self, key: &Key) -> Result<Option<Record>, StoreError> {
        let damaged = || StoreError::Damaged(key.position().to_string());
        let decode = |bytes: Vec<u8>| Record::decode(key, &bytes).ok_or_else(damaged);
        self.read(Table::Facts, key.bytes.clone())?.map(decode).transpose()
    }

    /// Sets or deletes the record of a position, with no check.
    pub(super) fn set_record(&mut self, key: &Key, record: Option<Record>) {
        match self.index.written.iter_mut().find(|it| it.0 == key.bytes[0]).map(|it| it.1.get_mut())
        {
            Some(Some(entries)) => entries.extend(Entry::of_key(&key.bytes).into_iter().flatten()),
            Some(None) => {}
            None => self.index.written.push((key.bytes[0], OnceCell::new())),
        }
        self.change(Table::Facts, key.bytes.clone(), record.map(|record| record.encode(key)));
    }

    fn layer(&self, layer: u8, lookups: usize) -> Layer<'_> {
        let mut filters = self.index.filters.borrow_mut();
        let known = filters.iter().find(|it| it.0 == layer).map(|it| Arc::clone(&it.1));
        let committed = known.or_else(|| {
            let filter = self.committed.filters().get(self.committed, layer, lookups)?;
            filters.push((layer, Arc::clone(&filter)));
            Some(filter)
        });
        let entries =
            || self.changed(Table::Facts, layer).filter_map(Entry::of_key).flatten().collect();
        let written = self.index.written.iter().find(|it| it.0 == layer);
        Layer { committed, written: written.map(|it| it.1.get_or_init(entries)) }
    }

    fn relative(
        &self,
        layer: &Layer,
        turn: Move,
        position: Position,
    ) -> Result<Relative, StoreError> {
        let may_be_stored = layer.may_have(|| Entry::of_canonical(position.canonical().0.board()));
        let record = if may_be_stored { self.stored_record(&Key::of(&position))? } else { None };
        Ok(Relative { turn, position, record })
    }

    /// Each legal move of `position` that passes `test`, in reading order.
    pub(super) fn children_if(
        &self,
        position: &Position,
        test: impl Fn(Move) -> bool,
    ) -> Result<Vec<Relative>, StoreError> {
        let mut children = position.children().filter(|child| test(child.0)).peekable();
        let Some((_, first)) = children.peek() else { return Ok(Vec::new()) };
        let layer = self.layer(key::layer_of(first), CHILD_LOOKUPS);
        children.map(|(turn, child)| self.relative(&layer, turn, child)).collect()
    }

    /// `false` if no position with one disc more than `position` is stored.
    pub(super) fn may_have_children(&self, position: &Position) -> bool {
        position.empties() > 0 && !self.layer(key::layer_of(position) - 1, CHILD_LOOKUPS).is_empty()
    }

    pub(super) fn children(&self, position: &Position) -> Result<Vec<Relative>, StoreError> {
        self.children_if(position, |_| true)
    }

    /// The stored positions from which one move leads to `position`. That of `known` is not read again.
    pub(super) fn parents(
        &self,
        position: &Position,
        known: Option<&Relative>,
    ) -> Result<Vec<Relative>, StoreError> {
        let (mut found, own) = (Vec::new(), key::layer_of(position));
        let mut consider = |layer: &Layer, turn, parent| {
            let relative = match known.filter(|known| known.position == parent) {
                Some(&known) => known,
                None => self.relative(layer, turn, parent)?,
            };
            found.extend(relative.record.map(|_| relative));
            Ok::<_, StoreError>(())
        };
        if let Some(parent) = parent_by_pass(position) {
            consider(&self.layer(own, 1), Move::Pass, parent)?;
        }
        let (board, layer) = (position.board(), self.layer(own + 1, PARENT_LOOKUPS));
        let shape = images(board.mover | board.opponent);
        for square in bits(board.opponent).take_while(|_| !layer.is_empty()) {
            let disc = images(1 << square);
            if layer.may_have(|| Entry::of_shape(std::array::from_fn(|at| shape[at] ^ disc[at]))) {
                for (turn, parent) in parents_by(position, square) {
                    consider(&layer, turn, parent)?;
                }
            }
        }
        Ok(found)
    }
}
