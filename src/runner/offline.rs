//! Searching the units of a lent file. Each result is synced as it comes, so a run can be resumed.

use std::{
    collections::HashSet,
    fs::{self, File},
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
        let (units, earlier) = (read_loan(lent)?, read_results(results)?);
        let has = HashSet::<_>::from_iter(earlier.iter().map(|it| (it.loan, it.report.unit.id)));
        let own = (1..).zip(units).filter(|&(place, _)| shard.has(place)).map(|(_, unit)| unit);
        let (done, left): (Vec<_>, _) = own.partition(|it| has.contains(&(it.loan, it.unit.id)));

        // Writing it again drops a line that a kill has cut, and undoes another program's encoding.
        // A sound file stays in place, as another run may be adding to it.
        let text = String::from_iter(earlier.iter().map(files::line));
        let mended = match fs::read(results).is_ok_and(|found| found == text.as_bytes()) {
            true => Ok(()),
            false => replace_file(results, |mut file| file.write_all(text.as_bytes())),
        };
        let file = mended
            .and_then(|()| File::options().append(true).open(results))
            .map_err(|cause| OfflineError::Write(results.to_owned(), cause))?;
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
    let Contents { items, faults } = match files::read(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        read => read.map_err(|cause| bad(path, cause))?,
    };
    match &faults[..] {
        [] | [(_, Fault::Cut)] => Ok(items),
        [(line, fault), ..] => Err(bad(
            path,
            format_args!("line {line}: {fault}; remove that line, or give another --out"),
        )),
    }
}
