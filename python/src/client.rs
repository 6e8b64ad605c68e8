//! The native half of `outflank.Client`.

use std::path::PathBuf;

use outflank::{ClientError, ClientOptions, Control, Provenance};
use pyo3::{exceptions::PyConnectionError, prelude::*};

use crate::{
    failure,
    fork::PerProcess,
    interrupt::interruptibly,
    position::bad_value,
    questions::{Ask, Limits, questions},
    read::Origin,
    rows::{Packed, Rows},
};

/// A forked child makes a connection of its own.
#[pyclass(module = "outflank._native", frozen)]
pub struct Client {
    address: String,
    options: ClientOptions,
    own: PerProcess<outflank::Client>,
}

fn exception(error: ClientError) -> PyErr {
    match error {
        ClientError::Setting(cause) => bad_value(cause),
        ClientError::Unreachable(cause) => PyConnectionError::new_err(cause),
        other => failure(other),
    }
}

impl Client {
    fn call<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&outflank::Client, &Control) -> Result<T, ClientError> + Send,
    ) -> PyResult<T> {
        let connect = || outflank::Client::new(&self.address, &self.options).map_err(exception);
        let client = self.own.get_or(py, connect)?;
        interruptibly(py, |control| work(&client, control))?.map_err(exception)
    }
}

#[pymethods]
impl Client {
    #[new]
    fn new(
        address: String,
        token: Option<String>,
        tls_ca: Option<PathBuf>,
        tls_identity: Option<(PathBuf, PathBuf)>,
        insecure: bool,
    ) -> PyResult<Self> {
        let mut options = ClientOptions::default();
        (options.token, options.tls_ca, options.tls_identity) = (token, tls_ca, tls_identity);
        options.insecure = insecure;
        let own = PerProcess::new(outflank::Client::new(&address, &options).map_err(exception)?);
        Ok(Self { address, options, own })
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
        self.call(positions.py(), |client, control| {
            client.submit(questions, priority, &budget, control)
        })
    }

    fn results<'py>(
        &self,
        py: Python<'py>,
        job: u64,
        wait: bool,
    ) -> PyResult<(Packed<'py>, Vec<Origin>)> {
        let results = if wait { outflank::Client::wait } else { outflank::Client::results };
        let (mut rows, mut origins) = (Rows::default(), Vec::new());
        for (outcome, provenance) in
            self.call(py, |client, control| results(client, job, control))?
        {
            rows.push(outcome);
            origins.push(provenance.into());
        }
        Ok((rows.pack(py), origins))
    }

    fn progress(&self, py: Python<'_>, job: u64) -> PyResult<(String, u64, u64, u64)> {
        let progress = self.call(py, |client, control| client.progress(job, control))?;
        Ok((progress.state, progress.entries, progress.answered, progress.nodes))
    }

    fn cancel(&self, py: Python<'_>, job: u64) -> PyResult<()> {
        self.call(py, |client, control| client.cancel(job, control))
    }

    fn query<'py>(&self, positions: &Bound<'py, PyAny>, ask: Ask) -> PyResult<Packed<'py>> {
        let (py, questions, mut rows) =
            (positions.py(), questions(positions, ask)?, Rows::default());
        let line = questions.iter().any(|(_, question)| question.line);
        let positions = Vec::from_iter(questions.into_iter().map(|(position, _)| position));
        self.call(py, |client, control| client.query(&positions, line, control))?
            .into_iter()
            .for_each(|it| rows.push(it));
        Ok(rows.pack(py))
    }
}
