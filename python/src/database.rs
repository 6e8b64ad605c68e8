//! The native half of `outflank.Database`.

use std::{path::PathBuf, sync::RwLock};

use pyo3::prelude::*;

use crate::{
    failure,
    interrupt::interruptibly,
    position::bad_value,
    questions::{Ask, Limits, questions},
    rows::{Packed, Rows},
    solve::Resources,
};

const POISONED: &str = "an earlier call has panicked";

/// Its lock is taken only while Python's is released, so that neither waits for the other.
#[pyclass(module = "outflank._native", frozen)]
pub struct Database(RwLock<Option<outflank::Database>>);

fn closed() -> PyErr {
    bad_value("the database is closed")
}

#[pymethods]
impl Database {
    #[new]
    fn new(py: Python<'_>, path: PathBuf, write: bool) -> PyResult<Self> {
        let open = if write { outflank::Database::open } else { outflank::Database::open_to_read };
        Ok(Self(RwLock::new(Some(py.detach(|| open(path)).map_err(failure)?))))
    }

    fn query<'py>(&self, positions: &Bound<'py, PyAny>, ask: Ask) -> PyResult<Packed<'py>> {
        let (py, questions, mut rows) =
            (positions.py(), questions(positions, ask)?, Rows::default());
        for chunk in questions.chunks(1024) {
            py.check_signals()?;
            py.detach(|| {
                let database = self.0.read().expect(POISONED);
                let database = database.as_ref().ok_or_else(closed)?;
                for (position, question) in chunk {
                    rows.push(database.look_up(position, question.line).map_err(failure)?);
                }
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
        let mut rows = Rows::default();
        resources.lend(|solver| {
            interruptibly(py, |control| {
                let mut database = self.0.write().expect(POISONED);
                let database = database.as_mut().ok_or_else(closed)?;
                database
                    .solve_each(solver, questions, &budget, control, |it| rows.push(it))
                    .map_err(failure)
            })?
        })?;
        Ok(rows.pack(py))
    }

    fn close(&self, py: Python<'_>) {
        py.detach(|| drop(self.0.write().expect(POISONED).take()));
    }
}
