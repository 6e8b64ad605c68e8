//! The native half of `outflank.Client`.

use std::path::PathBuf;

use outflank::{ClientError, ClientOptions, Control, Provenance};
use pyo3::{exceptions::PyConnectionError, prelude::*};

use crate::{
    failure,
    interrupt::interruptibly,
    position::bad_value,
    questions::{Ask, Limits, questions},
    read::Origin,
    rows::{Packed, Rows},
};

#[pyclass(module = "outflank._native", frozen)]
pub struct Client(outflank::Client);

fn exception(error: ClientError) -> PyErr {
    match error {
        ClientError::Setting(cause) => bad_value(cause),
        ClientError::Unreachable(cause) => PyConnectionError::new_err(cause),
        other => failure(other),
    }
}

fn call<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&Control) -> Result<T, ClientError> + Send,
) -> PyResult<T> {
    interruptibly(py, work)?.map_err(exception)
}

#[pymethods]
impl Client {
    #[new]
    fn new(
        address: &str,
        token: Option<String>,
        tls_ca: Option<PathBuf>,
        tls_identity: Option<(PathBuf, PathBuf)>,
    ) -> PyResult<Self> {
        let mut options = ClientOptions::default();
        (options.token, options.tls_ca, options.tls_identity) = (token, tls_ca, tls_identity);
        outflank::Client::new(address, &options).map(Self).map_err(exception)
    }

    /// `origins` may be fewer than the positions, or none.
    fn submit(
        &self,
        positions: &Bound<'_, PyAny>,
        ask: Ask,
        limits: Limits,
        origins: Vec<Origin>,
        priority: i32,
    ) -> PyResult<u64> {
        let (questions, budget) = (questions(positions, ask)?, limits.budget()?);
        let mut origins = origins.into_iter().map(Provenance::from);
        let questions = questions
            .into_iter()
            .map(|(at, question)| (at, question, origins.next().unwrap_or_default()));
        call(positions.py(), |control| self.0.submit(questions, priority, &budget, control))
    }

    fn results<'py>(
        &self,
        py: Python<'py>,
        job: u64,
        wait: bool,
    ) -> PyResult<(Packed<'py>, Vec<Origin>)> {
        let results = if wait { outflank::Client::wait } else { outflank::Client::results };
        let (mut rows, mut origins) = (Rows::default(), Vec::new());
        for (outcome, provenance) in call(py, |control| results(&self.0, job, control))? {
            rows.push(outcome);
            origins.push(provenance.into());
        }
        Ok((rows.pack(py), origins))
    }

    fn progress(&self, py: Python<'_>, job: u64) -> PyResult<(String, u64, u64, u64)> {
        let progress = call(py, |control| self.0.progress(job, control))?;
        Ok((progress.state, progress.entries, progress.answered, progress.nodes))
    }

    fn cancel(&self, py: Python<'_>, job: u64) -> PyResult<()> {
        call(py, |control| self.0.cancel(job, control))
    }

    fn query<'py>(&self, positions: &Bound<'py, PyAny>, ask: Ask) -> PyResult<Packed<'py>> {
        let (py, questions, mut rows) =
            (positions.py(), questions(positions, ask)?, Rows::default());
        let line = questions.iter().any(|(_, question)| question.line);
        let positions = Vec::from_iter(questions.into_iter().map(|(position, _)| position));
        call(py, |control| self.0.query(&positions, line, control))?
            .into_iter()
            .for_each(|it| rows.push(it));
        Ok(rows.pack(py))
    }
}
