//! What a child of `fork` must not share with its parent.
//!
//! A child has its parent's memory and open files, but only one of its threads. So whatever has a
//! thread, a lock, a socket or a place in a file belongs to the process that made it.

use std::{
    mem, process,
    sync::{Arc, Mutex, MutexGuard},
};

use outflank::Solver;
use pyo3::{panic::PanicException, prelude::*, types::PyList};

/// Does what the solver and PyO3 otherwise do at their first use, or waits for the thread that is
/// doing it. A child that was forked half way through would wait for that thread for ever.
#[pyfunction]
pub fn finish_setup(py: Python<'_>) -> PyResult<()> {
    PyList::empty(py).try_iter()?.size_hint();
    py.get_type::<PanicException>().name()?;
    Solver::load_models();
    Ok(())
}

/// A value that only the process that made it uses or drops.
///
/// Its lock is held only while Python's is. So is every fork, so no child finds it locked.
pub struct PerProcess<T>(Mutex<Option<(u32, Arc<T>)>>);

impl<T> PerProcess<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(Some((process::id(), Arc::new(value)))))
    }

    /// This process's value, if it has one.
    pub fn get(&self, py: Python<'_>) -> Option<Arc<T>> {
        let slot = self.slot(py);
        slot.as_ref().filter(|(maker, _)| *maker == process::id()).map(|(_, it)| Arc::clone(it))
    }

    /// As [`get`](Self::get), but a child makes a value of its own. `make` must not let go of
    /// Python's lock.
    #[cfg(feature = "full")]
    pub fn get_or(&self, py: Python<'_>, make: impl FnOnce() -> PyResult<T>) -> PyResult<Arc<T>> {
        if let Some(own) = self.get(py) {
            return Ok(own);
        }
        let own = Arc::new(make()?);
        mem::forget(self.slot(py).replace((process::id(), Arc::clone(&own))));
        Ok(own)
    }

    /// Takes out the parent's value, which must not be dropped.
    #[cfg(feature = "full")]
    pub fn take_inherited(&self, py: Python<'_>) -> Option<mem::ManuallyDrop<Arc<T>>> {
        let inherited = self.slot(py).take_if(|(maker, _)| *maker != process::id());
        inherited.map(|(_, value)| mem::ManuallyDrop::new(value))
    }

    fn slot(&self, _: Python<'_>) -> MutexGuard<'_, Option<(u32, Arc<T>)>> {
        self.0.lock().expect(UNPOISONED)
    }
}

const UNPOISONED: &str = "nothing panics under this lock";

impl<T> Drop for PerProcess<T> {
    fn drop(&mut self) {
        let slot = self.0.get_mut().expect(UNPOISONED);
        mem::forget(slot.take_if(|(maker, _)| *maker != process::id()));
    }
}
