//! `outflank.solve`, and the solvers that keep their tables between calls.

use std::{num::NonZeroUsize, sync::Mutex};

use outflank::{Control, Solver, SolverOptions};
use pyo3::{exceptions::PyMemoryError, prelude::*};

use crate::{
    failure,
    interrupt::interruptibly,
    position::bad_value,
    questions::{Ask, Limits, questions},
    rows::{Packed, Rows},
};

/// One position of up to this many empties takes milliseconds at most, so it needs no thread to
/// watch for Ctrl-C, which would often take longer to start.
const QUICK: u32 = 12;
const MOST_THREADS: usize = 1024;

/// `threads` and `hash_bytes`.
#[derive(Clone, Copy, PartialEq, Eq, FromPyObject)]
pub struct Resources(Option<usize>, Option<u64>);

/// The solvers that no call is using. Calls from several Python threads get one each. It is
/// locked only while Python is, so never during a fork.
static IDLE: Mutex<Vec<(Resources, Solver)>> = Mutex::new(Vec::new());

impl Resources {
    /// Lends `work` a solver. Idle ones with other resources are freed.
    pub fn lend<T>(self, work: impl FnOnce(&mut Solver) -> PyResult<T>) -> PyResult<T> {
        let idle = || IDLE.lock().expect("nothing panics under this lock");
        let found = {
            let mut idle = idle();
            idle.retain(|(resources, _)| *resources == self);
            idle.pop()
        };
        let mut solver = found.map_or_else(|| self.solver(), |(_, solver)| Ok(solver))?;
        let result = work(&mut solver);
        idle().push((self, solver));
        result
    }

    fn solver(self) -> PyResult<Solver> {
        let mut options = SolverOptions::default();
        if let Some(threads) = self.0 {
            options.threads = NonZeroUsize::new(threads)
                .filter(|_| threads <= MOST_THREADS)
                .ok_or_else(|| bad_value(format!("threads must be from 1 to {MOST_THREADS}")))?;
        }
        options.hash_bytes = self.1.unwrap_or(options.hash_bytes);
        Solver::new(&options).map_err(|cause| PyMemoryError::new_err(cause.to_string()))
    }
}

#[pyfunction]
pub fn solve<'py>(
    positions: &Bound<'py, PyAny>,
    ask: Ask,
    limits: Limits,
    resources: Resources,
) -> PyResult<Packed<'py>> {
    let (py, questions, budget) = (positions.py(), questions(positions, ask)?, limits.budget()?);
    let is_quick = matches!(questions[..], [(position, _)] if position.empties() <= QUICK);
    let mut rows = Rows::default();
    resources.lend(|solver| {
        let work =
            |control: &Control| solver.solve_each(questions, &budget, control, |it| rows.push(it));
        let solved = if is_quick {
            py.detach(|| work(&Control::default()))
        } else {
            interruptibly(py, work)?
        };
        solved.map_err(failure)
    })?;
    Ok(rows.pack(py))
}
