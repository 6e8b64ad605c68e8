//! The native half of the Python package, `outflank._native`.
//!
//! It only converts: the work is done by the `outflank` crate, and arrays are made in Python from
//! the bytes that this module returns. `outflank/_native.pyi` describes it for type checkers.

#[cfg(feature = "full")]
mod client;
#[cfg(feature = "full")]
mod database;
mod fork;
mod interrupt;
mod position;
mod questions;
mod read;
mod rows;
mod solve;

use pyo3::{create_exception, exceptions::PyRuntimeError, prelude::*};

create_exception!(
    outflank,
    OutflankError,
    PyRuntimeError,
    "The solver, a database or a coordinator could not do what was asked."
);

fn failure(cause: impl ToString) -> PyErr {
    OutflankError::new_err(cause.to_string())
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("IS_FULL", cfg!(feature = "full"))?;
    module.add("OutflankError", module.py().get_type::<OutflankError>())?;
    module.add_class::<position::PyPosition>()?;
    module.add_class::<read::Entries>()?;
    #[cfg(feature = "full")]
    {
        module.add_class::<client::Client>()?;
        module.add_class::<database::Database>()?;
    }
    module.add_function(wrap_pyfunction!(fork::finish_setup, module)?)?;
    module.add_function(wrap_pyfunction!(solve::solve, module)?)
}
