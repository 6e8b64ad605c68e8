//! `outflank.read`

use std::{
    io,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use outflank::{BadEntry, Entry, Provenance, Reader};
use pyo3::prelude::*;
use tracing::Dispatch;

use crate::{
    failure,
    fork::PerProcess,
    position::{self, PyPosition, bad_value},
};

/// Entries are read this many at a time, between which Python can handle signals.
const CHUNK: usize = 4096;

/// The keywords of `outflank.read`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    empties: Option<Vec<u32>>,
    skip_short: bool,
    unique: bool,
    player: Option<String>,
    limit: Option<u64>,
    size: u8,
    side: Option<String>,
    encoding: Option<String>,
}

impl Options {
    fn apply(self, mut reader: Reader) -> PyResult<Reader> {
        reader = reader.size(position::size(self.size)?);
        if let Some(numbers) = self.empties {
            reader =
                reader.empties(numbers).map_err(|cause| bad_value(format!("empties: {cause}")))?;
        }
        if let Some(name) = self.player {
            reader = reader.player(&name).map_err(|cause| bad_value(format!("player: {cause}")))?;
        }
        if let Some(name) = self.encoding {
            reader =
                reader.encoding(&name).map_err(|cause| bad_value(format!("encoding: {cause}")))?;
        }
        if let Some(name) = self.side {
            reader = reader.side(position::side(&name)?);
        }
        if self.skip_short {
            reader = reader.skip_short();
        }
        if self.unique {
            reader = reader.unique();
        }
        Ok(reader.limit(self.limit.unwrap_or(u64::MAX)))
    }
}

type Text = Option<String>;

/// The file, line, game, Black, White, event and date of a [`Provenance`], and its columns.
#[derive(IntoPyObject, FromPyObject)]
pub struct Origin((Text, Option<u64>, Option<u64>, Text, Text, Text, Text), Vec<(String, String)>);

impl From<Provenance> for Origin {
    fn from(provenance: Provenance) -> Self {
        let Provenance { file, line, game, black, white, event, date, columns, .. } = provenance;
        Self((file, line, game, black, white, event, date), columns)
    }
}

impl From<Origin> for Provenance {
    fn from(Origin(source, columns): Origin) -> Self {
        let mut it = Self::default();
        (it.file, it.line, it.game, it.black, it.white, it.event, it.date) = source;
        it.columns = columns;
        it
    }
}

#[derive(IntoPyObject)]
enum Found {
    /// The id, the position, the edges of its window, and where it came from.
    Good(u64, PyPosition, Option<(i32, i32)>, Origin),
    /// The id, the message, and whether the system failed.
    Bad(u64, String, bool),
}

impl From<Result<Entry, BadEntry>> for Found {
    fn from(entry: Result<Entry, BadEntry>) -> Self {
        match entry {
            Ok(Entry { id, position, goal, provenance, .. }) => {
                let window = goal.map(|goal| (goal.alpha(), goal.beta()));
                Self::Good(
                    id,
                    PyPosition(position),
                    window,
                    Arc::unwrap_or_clone(provenance).into(),
                )
            }
            Err(bad) => Self::Bad(bad.id, bad.to_string(), bad.is_io()),
        }
    }
}

/// Collects the readers' warnings, which Python then issues as its own.
#[derive(Clone, Default)]
struct Warnings(Arc<Mutex<Vec<String>>>);

const POISONED: &str = "an earlier read has panicked";

impl io::Write for Warnings {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        self.0.lock().expect(POISONED).push(String::from_utf8_lossy(event).trim().to_owned());
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

type Stream = Box<dyn Iterator<Item = Result<Entry, BadEntry>> + Send>;

/// The entries of some files, read as they are asked for.
#[pyclass(module = "outflank._native", frozen)]
pub struct Entries {
    entries: PerProcess<Mutex<Stream>>,
    warnings: Warnings,
    log: Dispatch,
}

#[pymethods]
impl Entries {
    #[new]
    fn new(paths: Vec<PathBuf>, options: Options) -> PyResult<Self> {
        let entries = options.apply(Reader::files(paths))?.entries().fuse();
        let warnings = Warnings::default();
        let writer = warnings.clone();
        let log = tracing_subscriber::fmt().without_time().with_level(false).with_target(false);
        let log = log.with_max_level(tracing::Level::WARN).with_writer(move || writer.clone());
        Ok(Self {
            entries: PerProcess::new(Mutex::new(Box::new(entries))),
            warnings,
            log: log.finish().into(),
        })
    }

    /// The next entries, of which there are none at the end, and the warnings since the last call.
    fn next_chunk(&self, py: Python<'_>) -> PyResult<(Vec<Found>, Vec<String>)> {
        let entries = self.entries.get(py).ok_or_else(|| {
            failure("a forked process cannot go on with its parent's iter_read; call it again here")
        })?;
        py.detach(|| {
            let mut entries = entries.lock().expect(POISONED);
            let read = || entries.by_ref().take(CHUNK).map(Found::from).collect();
            let found = tracing::dispatcher::with_default(&self.log, read);
            Ok((found, std::mem::take(&mut *self.warnings.0.lock().expect(POISONED))))
        })
    }
}
