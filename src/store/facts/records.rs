//! The record of a position and those of its relatives, as they are stored.

use std::{
    cell::{OnceCell, RefCell},
    rc::Rc,
    sync::Arc,
};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{
    fact::{Fact, Record},
    filter::{Entry, Kept, Summary},
    key::{self, Key, Orientation},
    parents::{Endings, last_squares, parent_by, parent_by_pass, parents_by},
    resident::{Resident, Row},
    shape::Shape,
};
use crate::{
    game::{Move, Position, Square, bits},
    store::{StoreError, Table, Transaction},
};

/// The lookups that it takes, roughly, to find the stored children or parents without a filter.
const CHILD_LOOKUPS: usize = 10;
const PARENT_LOOKUPS: usize = 200;

/// Up to this many stored positions of one shape are tested for being a parent. With more, it is
/// quicker to take back every move and look its position up.
const MOST_CANDIDATES: usize = 256;

/// What a transaction keeps in order to find stored positions quickly.
#[derive(Default)]
pub(in crate::store) struct Index {
    /// The layers that it has written to, each with the entries of those facts once they are needed.
    written: Vec<(u8, OnceCell<FxHashSet<Entry>>)>,
    summaries: RefCell<FxHashMap<u8, Rc<Held>>>,
}

/// A transaction's own hold on a summary, so that threads do not contend for its count.
struct Held(Arc<Summary>);

/// One layer as a transaction sees it. Without a summary, it may hold anything.
struct Layer<'a> {
    committed: Option<Rc<Held>>,
    written: Option<&'a FxHashSet<Entry>>,
}

impl Layer<'_> {
    fn kept(&self) -> Option<&Kept> {
        self.committed.as_ref().map(|held| &held.0.kept)
    }

    fn is_empty(&self) -> bool {
        self.written.is_none()
            && self.kept().is_some_and(|kept| match kept {
                Kept::Whole(resident) => resident.is_empty(),
                Kept::Filter(filter) => filter.is_empty(),
            })
    }

    #[inline]
    fn has_written(&self, entry: impl FnOnce() -> Entry) -> bool {
        self.written.is_some_and(|written| written.contains(&entry()))
    }

    /// Those of `squares` which, added to `shape` or taken from it, make a shape that it may have. No
    /// probe waits for the one before.
    fn toggles(&self, shape: &Shape, squares: u64) -> u64 {
        fn passing(shape: &Shape, squares: u64, test: impl Fn(u64) -> bool) -> u64 {
            bits(squares)
                .fold(0, |all, square| all | u64::from(test(shape.toggled(square).id())) << square)
        }
        let committed = match self.kept() {
            None => squares,
            Some(Kept::Whole(resident)) => {
                passing(shape, squares, |id| resident.may_have_shape(id))
            }
            Some(Kept::Filter(filter)) => {
                passing(shape, squares, |id| filter.may_have(Entry::of_shape(id)))
            }
        };
        let has = |written: &FxHashSet<Entry>| {
            passing(shape, squares & !committed, |id| written.contains(&Entry::of_shape(id)))
        };
        committed | self.written.map_or(0, has)
    }

    /// The layer in memory, if that has all there is of `shape`.
    fn resident(&self, shape: &Shape) -> Option<&Resident> {
        let Some(Kept::Whole(resident)) = self.kept() else { return None };
        (!self.has_written(|| Entry::of_shape(shape.id()))).then_some(resident)
    }
}

/// A position one move away, with that move.
#[derive(Clone, Copy)]
pub(super) struct Relative {
    pub turn: Move,
    pub position: Position,
    pub record: Option<Record>,
}

/// A short list.
pub(super) type Few<T> = SmallVec<[T; 2]>;

impl Relative {
    /// Its fact, or only what the rules say if it has none or is disputed.
    pub fn fact(&self) -> Fact {
        self.undisputed().unwrap_or_else(|| Fact::by_rules(&self.position))
    }

    pub fn undisputed(&self) -> Option<Fact> {
        self.record.filter(|record| record.rival.is_none()).map(|record| record.fact)
    }
}

/// Adds the first child of `position` that is not among the `known` ones, in its place.
pub(super) fn add_blank(position: &Position, known: &mut Few<Relative>) {
    let is_blank = |&(place, (turn, _)): &(usize, _)| {
        known.get(place).is_none_or(|it: &Relative| it.turn != turn)
    };
    if let Some((place, (turn, position))) = position.children().enumerate().find(is_blank) {
        known.insert(place, Relative { turn, position, record: None });
    }
}

fn decode(of: &Orientation, bytes: &[u8]) -> Result<Record, StoreError> {
    Record::decode(of, bytes).ok_or_else(|| StoreError::Damaged(of.position().to_string()))
}

impl Transaction<'_> {
    /// What is stored about `position`, or else what the rules say.
    pub(in crate::store) fn record(&self, key: &Key) -> Result<Record, StoreError> {
        Ok(self.stored_record(key)?.unwrap_or_else(|| Record::by_rules(key.position())))
    }

    pub(in crate::store) fn stored_record(&self, key: &Key) -> Result<Option<Record>, StoreError> {
        self.read(Table::Facts, key.bytes.clone())?.map(|bytes| decode(key, &bytes)).transpose()
    }

    /// As [`stored_record`](Self::stored_record), from memory if its layer is there.
    pub(super) fn record_of(&self, position: &Position) -> Result<Option<Record>, StoreError> {
        self.record_in(
            &self.layer(key::layer_of(position), 1),
            position,
            &Shape::of(position.board()),
        )
    }

    /// Sets or deletes the record of a position, with no check.
    pub(super) fn set_record(&mut self, key: &Key, record: Option<Record>) {
        match self.index.written.iter_mut().find(|it| it.0 == key.bytes[0]).map(|it| it.1.get_mut())
        {
            Some(Some(entries)) => entries.extend(Entry::of_key(&key.bytes)),
            Some(None) => {}
            None => self.index.written.push((key.bytes[0], OnceCell::new())),
        }
        self.change(Table::Facts, key.bytes.clone(), record.map(|record| record.encode(key)));
    }

    fn layer(&self, layer: u8, lookups: usize) -> Layer<'_> {
        let mut summaries = self.index.summaries.borrow_mut();
        let known = summaries.get(&layer).filter(|held| held.0.is_current()).cloned();
        let committed = known.or_else(|| {
            let summary = self.committed.filters().get(self.committed, layer, lookups)?;
            Some(Rc::clone(summaries.entry(layer).insert_entry(Rc::new(Held(summary))).get()))
        });
        let entries = || self.changed(Table::Facts, layer).flat_map(Entry::of_key).collect();
        let written = self.index.written.iter().find(|it| it.0 == layer);
        Layer { committed, written: written.map(|it| it.1.get_or_init(entries)) }
    }

    /// The record of `position`, which lies in `layer` and has `shape`.
    fn record_in(
        &self,
        layer: &Layer,
        position: &Position,
        shape: &Shape,
    ) -> Result<Option<Record>, StoreError> {
        let read = || self.stored_record(&Key::of(position));
        let Some(kept) = layer.kept() else { return read() };
        let form = shape.form(position.board().mover);
        match kept {
            _ if layer.has_written(|| Entry::of_form(form)) => read(),
            Kept::Whole(resident) => {
                resident.find(form).map_or(Ok(None), |row| self.record_at(row, position))
            }
            Kept::Filter(filter) if filter.may_have(Entry::of_form(form)) => read(),
            Kept::Filter(_) => Ok(None),
        }
    }

    fn record_at(&self, row: &Row, position: &Position) -> Result<Option<Record>, StoreError> {
        match row.record() {
            Some(bytes) => decode(&Orientation::of(position), bytes).map(Some),
            None => self.stored_record(&Key::of(position)),
        }
    }

    /// Gives `visit` moves of `position` in reading order: a pass if it is forced, or else those that
    /// `choose` picks, given the legal squares and those among them whose positions may be stored.
    fn visit_children(
        &self,
        position: &Position,
        choose: impl FnOnce(u64, u64) -> u64,
        mut visit: impl FnMut(Relative),
    ) -> Result<(), StoreError> {
        let (own, shape) = (key::layer_of(position), Shape::of(position.board()));
        let squares = position.board().moves(position.size());
        if squares == 0 {
            for (turn, next) in position.children() {
                let record = self.record_in(&self.layer(own, 1), &next, &shape)?;
                visit(Relative { turn, position: next, record });
            }
            return Ok(());
        }
        let layer = self.layer(own - 1, CHILD_LOOKUPS);
        let may_be_stored = layer.toggles(&shape, squares);
        for square in Square::all_of(choose(squares, may_be_stored)) {
            let next = position.place(square);
            let record = match may_be_stored & square.bit() {
                0 => None,
                _ => self.record_in(&layer, &next, &shape.toggled(square.index().into()))?,
            };
            visit(Relative { turn: Move::Place(square), position: next, record });
        }
        Ok(())
    }

    /// Each legal move of `position` that passes `test`, in reading order.
    pub(super) fn children_if(
        &self,
        position: &Position,
        test: impl Fn(Move) -> bool,
    ) -> Result<Vec<Relative>, StoreError> {
        let mut children = Vec::with_capacity(16);
        let passing = |squares| Square::all_of(squares).filter(|&it| test(Move::Place(it)));
        let choose = |squares, _| passing(squares).map(Square::bit).sum();
        self.visit_children(position, choose, |it| children.extend(test(it.turn).then_some(it)))?;
        Ok(children)
    }

    pub(super) fn children(&self, position: &Position) -> Result<Vec<Relative>, StoreError> {
        self.children_if(position, |_| true)
    }

    /// The children of which anything is known, since they are stored or the game is over there.
    pub(super) fn known_children(&self, position: &Position) -> Result<Few<Relative>, StoreError> {
        let (mut children, endings) = (Few::new(), Endings::of(position));
        let choose = |squares, may_be_stored| may_be_stored | endings.among(squares);
        self.visit_children(position, choose, |child| {
            if child.record.is_some() || child.position.is_over() {
                children.push(child);
            }
        })?;
        Ok(children)
    }

    /// The [known children](Self::known_children) and one other, if there is any. It stands for the
    /// rest in every derivation.
    pub(super) fn telling_children(
        &self,
        position: &Position,
    ) -> Result<Few<Relative>, StoreError> {
        let mut children = self.known_children(position)?;
        add_blank(position, &mut children);
        Ok(children)
    }

    /// `false` if no position with one disc more than `position` is stored.
    pub(super) fn may_have_children(&self, position: &Position) -> bool {
        position.empties() > 0 && !self.layer(key::layer_of(position) - 1, CHILD_LOOKUPS).is_empty()
    }

    /// The stored positions from which one move leads to `position`. That of `known` is not read again.
    pub(super) fn parents(
        &self,
        position: &Position,
        known: Option<&Relative>,
    ) -> Result<Few<Relative>, StoreError> {
        let (mut found, own, board) = (Few::new(), key::layer_of(position), position.board());
        let mut consider = |turn, parent, read: &dyn Fn() -> Result<_, StoreError>| {
            let known = known.filter(|known| known.position == parent);
            if let record @ Some(_) = known.map_or_else(read, |known| Ok(known.record))? {
                found.push(Relative { turn, position: parent, record });
            }
            Ok::<_, StoreError>(())
        };
        let shape = Shape::of(board);
        if let Some(parent) = parent_by_pass(position) {
            consider(Move::Pass, parent, &|| self.record_in(&self.layer(own, 1), &parent, &shape))?;
        }
        let layer = self.layer(own + 1, PARENT_LOOKUPS);
        let squares = if layer.is_empty() { 0 } else { last_squares(board.opponent) };
        for square in bits(layer.toggles(&shape, squares)) {
            let shape = shape.toggled(square);
            let group = layer.resident(&shape).map(|resident| resident.group(shape.id()));
            let group = group.filter(|group| group.len() <= MOST_CANDIDATES);
            let Some((group, symmetry)) = group.zip(shape.orientation()) else {
                for (turn, parent) in parents_by(position, square) {
                    consider(turn, parent, &|| self.record_in(&layer, &parent, &shape))?;
                }
                continue;
            };
            // Whoever moved has lost no disc since.
            let kept = symmetry.of_set(board.opponent);
            for row in group.iter().filter(|row| row.form.mover & !kept == 0) {
                let mover = symmetry.inverse().of_set(row.form.mover);
                let flips = board.opponent ^ mover ^ (1 << square);
                if let Some((turn, parent)) = parent_by(position, square, flips) {
                    consider(turn, parent, &|| self.record_at(row, &parent))?;
                }
            }
        }
        Ok(found)
    }
}
