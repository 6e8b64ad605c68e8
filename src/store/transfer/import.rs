//! Taking in bounds from a file. They are marked as imported, and admitted like any others.

use rayon::prelude::*;

use super::recent::Recent;
use crate::{
    game::{Bounds, Score},
    store::{
        Intake, Proof, Source, SourceId, Store, StoreError, Transaction, Writes,
        engine::{
            bulk::{BATCH, CHANGES_PER_COMMIT},
            directory,
        },
        facts::{admit::Route, fact::Fact, key::Key},
    },
    system::sorter::Sorter,
};

/// The most threads that one import uses for the database.
const THREADS: usize = 8;
/// The rows that are sorted in memory.
const RUN: usize = 1 << 21;
/// The rows that one thread stores together. More would outgrow the processor's cache.
const SHARE: usize = 1 << 17;

/// A key padded to the longest, the numbers of its file and its line, its bounds and its move.
type Row = [u8; 32];
const FILE: usize = 17;
const LINE: usize = 21;
const BOUNDS: usize = 29;

/// Where a row came from: the number of its file, from 0, and its line.
pub(crate) type Place = (usize, u64);

/// The rows of an import, which are all sorted before any is stored. That way each part of the
/// database is read and written once.
pub(crate) struct Import<'a> {
    store: &'a Store,
    sorter: Sorter<Row>,
    /// One for each file.
    sources: Vec<Source>,
    /// The files whose rows are not to be stored after all.
    discarded: Vec<[u8; 4]>,
}

impl<'a> Import<'a> {
    pub fn new(store: &'a Store, sources: Vec<Source>) -> Self {
        Self { store, sorter: Sorter::new(store.path.clone(), RUN), sources, discarded: Vec::new() }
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

    /// Takes back all the rows of `file`.
    pub fn discard(&mut self, file: usize) {
        self.discarded.push((file as u32).to_be_bytes());
    }

    /// Stores the rows, and tells `report` each contradiction, with its row if that is known. A row
    /// that is stored again changes nothing.
    pub fn finish(
        self,
        mut report: impl FnMut(Option<Place>, StoreError),
    ) -> Result<Intake, StoreError> {
        let (mut writer, mut intake) = (Writer::new(self.store, &self.sources)?, Intake::default());
        let failure = directory::failure(&self.store.path);
        let is_discarded = |row: &Row| self.discarded.iter().any(|file| *file == row[FILE..LINE]);
        let rows = self.sorter.finish();
        let mut rows = rows.filter(|row| !row.as_ref().is_ok_and(is_discarded)).peekable();
        // A round has one layer, so that the children of its rows are all stored before it.
        let most = SHARE * threads();
        while let Some(first) = rows.next() {
            let mut round = vec![first.map_err(&failure)?];
            while round.len() < most
                && let Some(row) =
                    rows.next_if(|row| row.as_ref().is_ok_and(|row| row[0] == round[0][0]))
            {
                round.push(row.map_err(&failure)?);
            }
            writer.recent.begin(round[0][0])?;
            let others = writer.add_isolated(&round, &mut intake)?;
            for others in others.chunks(CHANGES_PER_COMMIT as usize) {
                writer.add_in_turn(others, &mut intake, &mut report)?;
            }
        }
        drop(writer);
        self.store.tidy(intake.added).map(|()| intake)
    }
}

fn threads() -> usize {
    rayon::current_num_threads().min(THREADS)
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
    recent: Recent<'a>,
    sources: Vec<SourceId>,
}

impl<'a> Writer<'a> {
    fn new(store: &'a Store, sources: &[Source]) -> Result<Self, StoreError> {
        let mut txn = store.transaction();
        let sources =
            sources.iter().map(|source| txn.source_id(source)).collect::<Result<_, _>>()?;
        store.commit(txn).map(|()| Self { store, recent: Recent::new(store), sources })
    }

    fn fact(&self, row: &Row) -> Result<(Key, Place, Fact), StoreError> {
        let damaged = || StoreError::Damaged("an import's temporary file".to_owned());
        let (key, place, proof) = decode(row).ok_or_else(damaged)?;
        Ok((key, place, Fact::of(&proof, *self.sources.get(place.0).ok_or_else(damaged)?)))
    }

    /// Stores the sorted rows that concern no other of them, each thread having a range of keys to
    /// itself. Returns the rest.
    fn add_isolated(
        &mut self,
        mut rest: &[Row],
        intake: &mut Intake,
    ) -> Result<Vec<Row>, StoreError> {
        let (share, mut ranges) = (rest.len().div_ceil(threads()).max(BATCH), Vec::new());
        while let Some(last) = rest[..share.min(rest.len())].last() {
            let rows;
            (rows, rest) = rest.split_at(rest.partition_point(|row| row[..FILE] <= last[..FILE]));
            ranges.push(rows);
        }
        let admitted: Vec<_> = ranges.into_par_iter().map(|rows| self.admit_range(rows)).collect();
        let (mut batches, mut others) = (Vec::new(), Vec::new());
        for range in admitted {
            let (writes, added, left) = range?;
            self.recent.note(&writes);
            *intake += added;
            batches.push(writes);
            others.extend(left);
        }
        let store = self.store;
        batches.into_par_iter().try_for_each(|writes| store.write_in_bulk(writes)).map(|()| others)
    }

    /// The writes for those of `rows` that are isolated, their count, and the other rows.
    fn admit_range(&self, rows: &[Row]) -> Result<(Writes, Intake, Vec<Row>), StoreError> {
        let (mut txn, mut intake, mut others) =
            (Transaction::new(&self.recent), Intake::default(), Vec::new());
        txn.admit_many(|admission| {
            for row in rows {
                let (key, _, fact) = self.fact(row)?;
                match admission.admit_if_isolated(&key, fact)? {
                    Some(admitted) => intake.count(admitted),
                    None => others.push(*row),
                }
            }
            Ok(())
        })?;
        Ok((txn.into_writes(), intake, others))
    }

    fn add_in_turn(
        &mut self,
        rows: &[Row],
        intake: &mut Intake,
        report: &mut impl FnMut(Option<Place>, StoreError),
    ) -> Result<(), StoreError> {
        let mut txn = Transaction::new(&self.recent);
        let ((), above) = txn.admit_many(|admission| {
            for row in rows {
                let (key, place, fact) = self.fact(row)?;
                let outcome = admission.admit(&key, fact, Route::Direct);
                intake.take(outcome, |error| report(Some(place), error))?;
                if intake.require_room().is_err() {
                    break;
                }
            }
            Ok(())
        })?;
        above
            .into_iter()
            .try_for_each(|error| intake.take(Err(error), |error| report(None, error)))?;
        let writes = txn.into_writes();
        self.recent.note(&writes);
        self.store.write(writes)?;
        intake.require_room()
    }
}
