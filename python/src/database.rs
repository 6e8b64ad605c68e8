//! The native half of `outflank.Database`.

use std::{
    path::{self, Path, PathBuf},
    process,
    sync::{
        RwLock,
        atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
    },
};

use pyo3::prelude::*;

use crate::{
    failure,
    fork::PerProcess,
    interrupt::interruptibly,
    position::bad_value,
    questions::{Ask, Limits, questions},
    rows::{Packed, Rows},
    solve::Resources,
};

const POISONED: &str = "an earlier call has panicked";

const NO_WRITER: &str = "a forked process cannot write a database once its parent has opened one; \
    write from the parent, or start processes with multiprocessing's \"spawn\"";

const NO_CERTIFICATE: &str = "a forked process cannot read a certificate once its parent has opened \
    a database; use `outflank db import`, or start processes with multiprocessing's \"spawn\"";

/// The process that first opened a database, or 0. RocksDB starts its background threads once, and
/// a writer in a child of that process would wait for them for ever.
static FIRST_USER: AtomicU32 = AtomicU32::new(0);

/// Its lock is taken only while Python's is released, so that neither waits for the other.
type Handle = RwLock<Option<outflank::Database>>;

/// A forked child opens it again, to read.
#[pyclass(module = "outflank._native", frozen)]
pub struct Database {
    path: PathBuf,
    own: PerProcess<Handle>,
    /// The process that may write through it, if any.
    writer: Option<u32>,
    is_closed: AtomicBool,
}

fn closed() -> PyErr {
    bad_value("the database is closed")
}

fn open(path: &Path, write: bool) -> PyResult<Handle> {
    let _ = FIRST_USER.compare_exchange(0, process::id(), Relaxed, Relaxed);
    let is_forked = FIRST_USER.load(Relaxed) != process::id();
    let database = match write {
        true if is_forked => return Err(failure(NO_WRITER)),
        true => outflank::Database::open(path),
        // A certificate is read by writing it into a temporary database.
        false if is_forked && path.is_file() => return Err(failure(NO_CERTIFICATE)),
        false => outflank::Database::open_to_read(path),
    };
    Ok(Some(database.map_err(failure)?).into())
}

#[pymethods]
impl Database {
    #[new]
    fn new(py: Python<'_>, path: PathBuf, write: bool) -> PyResult<Self> {
        let own = PerProcess::new(py.detach(|| open(&path, write))?);
        let (path, writer) = (path::absolute(path)?, write.then(process::id));
        Ok(Self { path, own, writer, is_closed: false.into() })
    }

    fn query<'py>(&self, positions: &Bound<'py, PyAny>, ask: Ask) -> PyResult<Packed<'py>> {
        let (py, questions, mut rows) =
            (positions.py(), questions(positions, ask)?, Rows::default());
        let handle = self.own.get_or(py, || match self.is_closed.load(Relaxed) {
            true => Err(closed()),
            false => open(&self.path, false),
        })?;
        for chunk in questions.chunks(4096) {
            py.check_signals()?;
            py.detach(|| {
                let database = handle.read().expect(POISONED);
                let database = database.as_ref().ok_or_else(closed)?;
                let positions = Vec::from_iter(chunk.iter().map(|(position, _)| *position));
                let outcomes =
                    database.look_up_each(&positions, chunk[0].1.line).map_err(failure)?;
                outcomes.into_iter().for_each(|outcome| rows.push(outcome));
                PyResult::Ok(())
            })?;
        }
        Ok(rows.pack(py))
    }

    fn solve<'py>(
        &self,
        positions: &Bound<'py, PyAny>,
        ask: Ask,
        limits: Limits,
        resources: Resources,
    ) -> PyResult<Packed<'py>> {
        let (py, questions, budget) =
            (positions.py(), questions(positions, ask)?, limits.budget()?);
        let handle = self.own.get(py).filter(|_| self.writer == Some(process::id()));
        let (handle, mut rows) = (handle.ok_or_else(|| failure(NO_WRITER))?, Rows::default());
        resources.lend(|solver| {
            interruptibly(py, |control| {
                let mut database = handle.write().expect(POISONED);
                let database = database.as_mut().ok_or_else(closed)?;
                database
                    .solve_each(solver, questions, &budget, control, |it| rows.push(it))
                    .map_err(failure)
            })?
        })?;
        Ok(rows.pack(py))
    }

    fn close(&self, py: Python<'_>) {
        self.is_closed.store(true, Relaxed);
        if let Some(handle) = self.own.get(py) {
            py.detach(|| drop(handle.write().expect(POISONED).take()));
        }
    }

    /// Closes a new child's copy of the write lock, so that the lock ends with the parent even if
    /// that is killed. If a thread of the parent was using the database, the copy stays.
    fn leave_to_parent(&self, py: Python<'_>) {
        if let Some(handle) = self.own.take_inherited(py)
            && let Ok(mut handle) = handle.try_write()
            && let Some(database) = handle.take()
        {
            database.abandon();
        }
    }
}
