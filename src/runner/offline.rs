//! Searching the units of a lent file. Each result is synced as it comes, so a run can be resumed.

use std::{
    collections::HashSet,
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::files::{self, Contents, Fault};
use crate::{
    certificate::Shard,
    rpc::{LentUnit, OfflineResult},
    search::{Control, Solver},
    system::writing::replace_file,
    work,
    worker::UnitSearch,
};

#[derive(Debug, thiserror::Error)]
pub(crate) enum OfflineError {
    /// A file is not what it should be, and has been left as it is.
    #[error("{0}")]
    BadFile(String),
    #[error("cannot write {0}: {1}")]
    Write(PathBuf, io::Error),
}

/// A run over some of a loan.
pub(crate) struct Offline {
    /// The units that have no result yet.
    pub left: Vec<LentUnit>,
    /// The number that have one.
    pub done: usize,
    path: PathBuf,
    results: File,
}

impl Offline {
    /// Takes the `shard` of the file `lent`, and credits what the file `results` has of it.
    pub fn open(lent: &Path, shard: Shard, results: &Path) -> Result<Self, OfflineError> {
        let units = read_loan(lent)?;
        // The lock is let go while the file is read and mended, which Windows would not allow.
        let earlier = append_to(results).map(drop).and_then(|()| read_results(results))?;
        let has = HashSet::<_>::from_iter(earlier.iter().map(|it| (it.loan, it.report.unit.id)));
        let own = (1..).zip(units).filter(|&(place, _)| shard.has(place)).map(|(_, unit)| unit);
        let (done, left): (Vec<_>, _) = own.partition(|it| has.contains(&(it.loan, it.unit.id)));

        // Writing it again drops a line that a kill has cut, and undoes another program's encoding.
        let text = String::from_iter(earlier.iter().map(files::line));
        if !fs::read(results).is_ok_and(|found| found == text.as_bytes()) {
            replace_file(results, |mut file| file.write_all(text.as_bytes()))
                .map_err(|cause| OfflineError::Write(results.to_owned(), cause))?;
        }
        let file = append_to(results)?;
        Ok(Self { left, done: done.len(), path: results.to_owned(), results: file })
    }

    /// Searches `lent` as the worker `name`, and stores the result unless `stop` was cancelled first.
    pub fn search(
        &mut self,
        lent: &LentUnit,
        name: &str,
        solver: &mut Solver,
        stop: &Control,
    ) -> Result<Option<work::Report>, OfflineError> {
        let report = UnitSearch::under(lent.unit, stop).run(solver);
        if stop.is_cancelled() && report.verdict().is_none() {
            return Ok(None);
        }
        let result = OfflineResult {
            loan: lent.loan,
            worker: name.to_owned(),
            build: work::build(solver),
            report,
        };
        let written = self.results.write_all(files::line(&result).as_bytes());
        written
            .and_then(|()| self.results.sync_data())
            .map_err(|cause| OfflineError::Write(self.path.clone(), cause))?;
        self.done += 1;
        Ok(Some(result.report))
    }
}

/// Opens or makes the file of results, for this run alone.
fn append_to(path: &Path) -> Result<File, OfflineError> {
    if path.metadata().is_ok_and(|it| !it.is_file()) {
        return Err(bad(path, "it is not a regular file"));
    }
    let file = File::options().read(true).append(true).create(true).open(path);
    let file = file.map_err(|cause| OfflineError::Write(path.to_owned(), cause))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            Err(bad(path, "another run is writing it; give each run an --out of its own"))
        }
        // Some clusters' file systems have no locks.
        _ => Ok(file),
    }
}

fn bad(path: &Path, cause: impl std::fmt::Display) -> OfflineError {
    OfflineError::BadFile(format!("{}: {cause}", path.display()))
}

/// The units of one or more whole loans.
fn read_loan(path: &Path) -> Result<Vec<LentUnit>, OfflineError> {
    let Contents::<LentUnit> { mut items, faults } =
        files::read(path).map_err(|it| bad(path, it))?;
    if let Some((line, fault)) = faults.first() {
        return Err(bad(path, format_args!("line {line}: {fault}")));
    }
    let mut seen = HashSet::new();
    items.retain(|it| seen.insert((it.loan, it.unit.id)));
    for loan in items.chunk_by(|a, b| a.loan == b.loan) {
        let (found, units) = (loan.len() as u64, loan[0].units);
        if found != units {
            return Err(bad(
                path,
                format_args!(
                    "it is cut short, with {found} of its loan's {units} claims; copy it again"
                ),
            ));
        }
    }
    if items.is_empty() { Err(bad(path, "it is empty")) } else { Ok(items) }
}

/// The results that an earlier run has left, if any.
fn read_results(path: &Path) -> Result<Vec<OfflineResult>, OfflineError> {
    let Contents { items, faults } = files::read(path).map_err(|cause| bad(path, cause))?;
    match &faults[..] {
        [] | [(_, Fault::Cut)] => Ok(items),
        [(line, fault), ..] => Err(bad(
            path,
            format_args!("line {line}: {fault}; remove that line, or give another --out"),
        )),
    }
}
