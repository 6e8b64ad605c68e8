//! Taking in bounds from a file. They are marked as imported, and never overwrite or dispute ours.

use std::thread;

use serde::Serialize;

use super::{
    Ledger, Proof, Source, SourceId, Store, StoreError, bulk::BATCH, fact::Fact, key::Key,
    ledger::Table,
};
use crate::game::Position;

/// The most threads that one import uses for the database.
const THREADS: usize = 8;

/// A tagged row, after the rank of its key and its source.
type Ranked<'r, T> = (u128, SourceId, &'r (T, Proof));
type Refused<'r, T> = Vec<(&'r T, StoreError)>;

/// What became of the positions of an import or a merge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Intake {
    /// Those that were new, or had a bound tightened.
    pub added: u64,
    /// Those that said nothing new.
    pub known: u64,
    /// Those that were left out, because they cross what is stored.
    pub contradictions: u64,
}

impl Intake {
    /// Counts a position by whether it was news. Passes on any error but a contradiction.
    pub(super) fn count(
        &mut self,
        outcome: Result<bool, StoreError>,
        report: impl FnOnce(StoreError),
    ) -> Result<(), StoreError> {
        match outcome {
            Ok(true) => self.added += 1,
            Ok(false) => self.known += 1,
            Err(error) if error.is_contradiction() => {
                self.contradictions += 1;
                report(error);
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

/// An import in progress. A row that is repeated changes nothing.
pub(crate) struct Importer<'a> {
    store: &'a Store,
    /// Which first bytes of keys the database had at the outset. Children are looked up only there,
    /// since that costs ten times as much as the rest.
    layers: [bool; 256],
    pub intake: Intake,
}

impl<'a> Importer<'a> {
    pub fn new(store: &'a Store) -> Result<Self, StoreError> {
        let mut layers = [false; 256];
        for (layer, is_used) in (0..=u8::MAX).zip(&mut layers) {
            *is_used = store.scan(Table::Facts, &[layer], None).next().transpose()?.is_some();
        }
        Ok(Self { store, layers, intake: Intake::default() })
    }

    /// Stores each of `parts` on the word of its source. Tells `report` the tag of each row that
    /// contradicts what is stored for its position or its children.
    pub fn add<T: Sync>(
        &mut self,
        parts: &[(Source, Vec<(T, Proof)>)],
        mut report: impl FnMut(&T, StoreError),
    ) -> Result<(), StoreError> {
        let (mut ledger, mut sorted) = (self.store.ledger(), Vec::new());
        for (source, rows) in parts {
            let source = ledger.source_id(source)?;
            sorted.extend(rows.iter().map(|row| (Key::of(row.1.position()).rank(), source, row)));
        }
        self.store.commit(ledger)?;
        sorted.sort_by_key(|row| row.0);

        // Each thread has a range of keys to itself.
        let threads = thread::available_parallelism().map_or(1, |cores| cores.get().min(THREADS));
        let (share, mut rest) = (sorted.len().div_ceil(threads).max(BATCH), sorted.as_slice());
        let this = &*self;
        let outcomes = thread::scope(|scope| {
            let mut running = Vec::new();
            while let Some(last) = rest[..share.min(rest.len())].last() {
                let rows;
                (rows, rest) = rest.split_at(rest.partition_point(|row| row.0 <= last.0));
                running.push(scope.spawn(move || this.add_sorted(rows)));
            }
            Vec::from_iter(
                running.into_iter().map(|thread| thread.join().expect("it does not panic")),
            )
        });
        for outcome in outcomes {
            let (intake, contradictions) = outcome?;
            self.intake.added += intake.added;
            self.intake.known += intake.known;
            self.intake.contradictions += intake.contradictions;
            contradictions.into_iter().for_each(|(tag, error)| report(tag, error));
        }
        Ok(())
    }

    fn add_sorted<'r, T>(
        &self,
        rows: &[Ranked<'r, T>],
    ) -> Result<(Intake, Refused<'r, T>), StoreError> {
        let (mut ledger, mut intake, mut refused) =
            (self.store.ledger(), Intake::default(), Vec::new());
        for &(_, source, (tag, proof)) in rows {
            let outcome =
                self.add_one(&mut ledger, &Key::of(proof.position()), Fact::of(proof, source));
            intake.count(outcome, |error| refused.push((tag, error)))?;
        }
        self.store.commit_in_bulk(ledger).map(|()| (intake, refused))
    }

    fn add_one(&self, ledger: &mut Ledger, key: &Key, newer: Fact) -> Result<bool, StoreError> {
        let (position, known) = (key.position(), ledger.fact_at(key)?);
        let crossed = |known| ledger.contradiction(position, known, newer);
        let merged = known.merged(newer).ok_or_else(|| crossed(known))?;
        let layer = usize::from(key.bytes[0]);
        let has_children = self.layers[layer.saturating_sub(usize::from(!position.must_pass()))];
        if merged != known && (has_children || position.empties() == 1) {
            ledger.agree_with_children(position, newer)?;
        }
        ledger.replace(key, [known, newer], merged).map(|()| merged.bounds != known.bounds)
    }
}

impl Ledger<'_> {
    /// An error if the stored children of `position` contradict `fact`, or its move.
    pub(super) fn agree_with_children(
        &self,
        position: &Position,
        fact: Fact,
    ) -> Result<(), StoreError> {
        let children = self.children(position)?;
        let played = Vec::from_iter(children.iter().copied().filter(|c| Some(c.0) == fact.best));
        let by_move = Fact::of_moves(position, &played)
            .and_then(|played| Fact::joined(Fact::by_rules(position), played));
        let mut derived = Fact::of_moves(position, &children).into_iter().chain(by_move);
        match derived.find(|derived| derived.merged(fact).is_none()) {
            Some(derived) => Err(self.contradiction(position, derived, fact)),
            None => Ok(()),
        }
    }
}
