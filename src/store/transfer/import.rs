//! Taking in bounds from a file. They are marked as imported, and never overwrite or dispute ours.

use std::thread;

use serde::Serialize;

use crate::{
    game::{Bounds, Position, Score},
    store::{
        Proof, Source, SourceId, Store, StoreError, Transaction,
        engine::{
            bulk::BATCH,
            directory,
            sorter::{Row, Sorter},
        },
        facts::{fact::Fact, key::Key},
        transaction::Table,
    },
};

/// The most threads that one import uses for the database.
const THREADS: usize = 8;
/// The rows that are sorted in memory, and those that are stored together.
const RUN: usize = 1 << 21;
const ROUND: usize = 1 << 20;

// A row is a key padded to the longest, the numbers of its file and its line, its bounds and its move.
const FILE: usize = 17;
const LINE: usize = 21;
const BOUNDS: usize = 29;

/// Where a row came from: the number of its file, from 0, and its line.
pub(crate) type Place = (usize, u64);
type Refused = Vec<(Place, StoreError)>;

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
    pub(in crate::store) fn count(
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

/// The rows of an import, which are all sorted before any is stored. That way each part of the
/// database is read and written once.
pub(crate) struct Import<'a> {
    store: &'a Store,
    sorter: Sorter,
    /// One for each file.
    sources: Vec<Source>,
}

impl<'a> Import<'a> {
    pub fn new(store: &'a Store, sources: Vec<Source>) -> Result<Self, StoreError> {
        let file = tempfile::tempfile_in(&store.path).map_err(directory::failure(&store.path))?;
        Ok(Self { store, sorter: Sorter::new(file, RUN), sources })
    }

    pub fn push(&mut self, (file, line): Place, proof: &Proof) -> Result<(), StoreError> {
        let (key, mut row) = (Key::of(proof.position()), Row::default());
        let [lower, upper] =
            [proof.bounds().lower(), proof.bounds().upper()].map(|s| s.discs() as u8);
        row[..key.bytes.len()].copy_from_slice(&key.bytes);
        row[FILE..LINE].copy_from_slice(&(file as u32).to_be_bytes());
        row[LINE..BOUNDS].copy_from_slice(&line.to_be_bytes());
        row[BOUNDS..].copy_from_slice(&[lower, upper, key.encode_move(proof.best())]);
        self.sorter.push(row).map_err(directory::failure(&self.store.path))
    }

    /// Stores the rows, and tells `report` each that contradicts what is stored for its position or
    /// its children. A row that is stored again changes nothing.
    pub fn finish(self, mut report: impl FnMut(Place, StoreError)) -> Result<Intake, StoreError> {
        let (writer, mut intake) = (Writer::new(self.store, &self.sources)?, Intake::default());
        let failure = directory::failure(&self.store.path);
        let mut rows = self.sorter.finish().map_err(&failure)?;
        loop {
            let round: Result<Vec<_>, _> = rows.by_ref().take(ROUND).collect();
            let round = round.map_err(&failure)?;
            for outcome in writer.add_round(&round) {
                let (Intake { added, known, contradictions }, refused) = outcome?;
                intake.added += added;
                intake.known += known;
                intake.contradictions += contradictions;
                refused.into_iter().for_each(|(place, error)| report(place, error));
            }
            if round.len() < ROUND {
                return self.store.tidy(intake.added).map(|()| intake);
            }
        }
    }
}

fn decode(row: &Row) -> Option<(Key, Place, Proof)> {
    let discs = row[1..9].iter().map(|byte| byte.count_ones()).sum::<u32>();
    let key = Key::decode(&row[..9 + discs.div_ceil(8) as usize])?;
    let file = u32::from_be_bytes(row[FILE..LINE].try_into().ok()?) as usize;
    let line = u64::from_be_bytes(row[LINE..BOUNDS].try_into().ok()?);
    let score = |byte: u8| Score::new((byte as i8).into());
    let bounds = Bounds::new(score(row[BOUNDS])?, score(row[BOUNDS + 1])?)?;
    let proof = Proof::imported(*key.position(), bounds, key.decode_move(row[BOUNDS + 2])?).ok()?;
    Some((key, (file, line), proof))
}

struct Writer<'a> {
    store: &'a Store,
    sources: Vec<SourceId>,
    /// Which first bytes of keys the database had at the outset. Children are looked up only there,
    /// since that costs ten times as much as the rest.
    layers: [bool; 256],
}

impl<'a> Writer<'a> {
    fn new(store: &'a Store, sources: &[Source]) -> Result<Self, StoreError> {
        let (mut layers, mut txn) = ([false; 256], store.transaction());
        for (layer, is_used) in (0..=u8::MAX).zip(&mut layers) {
            *is_used = store.scan(Table::Facts, &[layer], None).next().transpose()?.is_some();
        }
        let sources =
            sources.iter().map(|source| txn.source_id(source)).collect::<Result<_, _>>()?;
        store.commit(txn).map(|()| Self { store, sources, layers })
    }

    /// Stores sorted rows, each thread having a range of keys to itself.
    fn add_round(&self, mut rest: &[Row]) -> Vec<Result<(Intake, Refused), StoreError>> {
        let threads = thread::available_parallelism().map_or(1, |cores| cores.get().min(THREADS));
        let share = rest.len().div_ceil(threads).max(BATCH);
        thread::scope(|scope| {
            let mut running = Vec::new();
            while let Some(last) = rest[..share.min(rest.len())].last() {
                let rows;
                (rows, rest) =
                    rest.split_at(rest.partition_point(|row| row[..FILE] <= last[..FILE]));
                running.push(scope.spawn(move || self.add_range(rows)));
            }
            running.into_iter().map(|thread| thread.join().expect("it does not panic")).collect()
        })
    }

    fn add_range(&self, rows: &[Row]) -> Result<(Intake, Refused), StoreError> {
        let (mut txn, mut intake, mut refused) =
            (self.store.transaction(), Intake::default(), Vec::new());
        for row in rows {
            let damaged = || StoreError::Damaged("an import's temporary file".to_owned());
            let (key, place, proof) = decode(row).ok_or_else(damaged)?;
            let source = *self.sources.get(place.0).ok_or_else(damaged)?;
            let outcome = self.add_one(&mut txn, &key, Fact::of(&proof, source));
            intake.count(outcome, |error| refused.push((place, error)))?;
        }
        self.store.commit_in_bulk(txn).map(|()| (intake, refused))
    }

    fn add_one(&self, txn: &mut Transaction, key: &Key, newer: Fact) -> Result<bool, StoreError> {
        let (position, known) = (key.position(), txn.fact_at(key)?);
        let crossed = |known| txn.contradiction(position, known, newer);
        let merged = known.merged(newer).ok_or_else(|| crossed(known))?;
        let layer = usize::from(key.bytes[0]);
        let has_children = self.layers[layer.saturating_sub(usize::from(!position.must_pass()))];
        if merged != known && (has_children || position.empties() == 1) {
            txn.agree_with_children(position, newer)?;
        }
        txn.replace(key, [known, newer], merged).map(|()| merged.bounds != known.bounds)
    }
}

impl Transaction<'_> {
    /// An error if the stored children of `position` contradict `fact`, or its move.
    pub(in crate::store) fn agree_with_children(
        &self,
        position: &Position,
        fact: Fact,
    ) -> Result<(), StoreError> {
        match fact.crossed_by(position, &self.children(position)?) {
            Some(derived) => Err(self.contradiction(position, derived, fact)),
            None => Ok(()),
        }
    }
}
