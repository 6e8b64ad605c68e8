//! The positions that a call is about, and what it asks of them.

use std::time::Duration;

use outflank::{Color, Goal, Position, Question, SearchBudget, Size};
use pyo3::{
    exceptions::PyTypeError,
    prelude::*,
    types::{PyBytes, PyString},
};

use crate::position::{self, PyPosition, bad_value};

/// The edges of the goal's window, `all_moves`, `line`, and the board of move lists and bitboards.
#[derive(FromPyObject)]
pub struct Ask(i32, i32, bool, bool, u8);

/// `max_nodes`, `entry_nodes` and the seconds.
#[derive(FromPyObject)]
pub struct Limits(Option<u64>, Option<u64>, Option<f64>);

impl Limits {
    pub fn budget(self) -> PyResult<SearchBudget> {
        let (mut budget, time) = (SearchBudget::default(), self.2.map(Duration::try_from_secs_f64));
        (budget.max_nodes, budget.entry_nodes) = (self.0, self.1);
        budget.time = time.transpose().map_err(|cause| bad_value(format!("time: {cause}")))?;
        Ok(budget)
    }
}

fn window((alpha, beta): (i32, i32)) -> PyResult<Goal> {
    Goal::window(alpha, beta).ok_or_else(|| bad_value("a window's alpha must be below its beta"))
}

/// The questions about `positions`: an iterable of text, positions and entries, or the bytes of an
/// array of bitboards. An exception names the first that is bad.
pub fn questions(positions: &Bound<'_, PyAny>, ask: Ask) -> PyResult<Vec<(Position, Question)>> {
    let (py, Ask(alpha, beta, all_moves, line, width)) = (positions.py(), ask);
    let (size, mut common) = (position::size(width)?, Question::new(window((alpha, beta))?));
    (common.all_moves, common.line) = (all_moves, line);
    let asked = |(index, read): (usize, PyResult<(Position, Option<Goal>)>)| {
        let (position, goal) = read.map_err(|error| {
            PyErr::from_type(error.get_type(py), format!("positions[{index}]: {}", error.value(py)))
        })?;
        if index % 4096 == 4095 {
            py.check_signals()?;
        }
        let mut question = common;
        question.goal = goal.unwrap_or(common.goal);
        Ok((position, question))
    };
    match positions.cast::<PyBytes>() {
        Ok(bytes) => {
            let pairs = bytes.as_bytes().as_chunks::<8>().0.as_chunks::<2>().0.iter();
            let read = |pair: &[[u8; 8]; 2]| {
                let bitboards = pair.map(u64::from_le_bytes).into();
                Ok((position::from_bitboards(bitboards, size, Color::Black)?, None))
            };
            pairs.map(read).enumerate().map(asked).collect()
        }
        Err(_) => {
            positions.try_iter()?.map(|item| entry(&item?, size)).enumerate().map(asked).collect()
        }
    }
}

/// The position of `item`, and its own goal if it has one.
fn entry(item: &Bound<'_, PyAny>, size: Size) -> PyResult<(Position, Option<Goal>)> {
    if let Ok(position) = item.cast::<PyPosition>() {
        return Ok((position.get().0, None));
    }
    if let Ok(text) = item.cast::<PyString>() {
        return Ok((Position::parse(&text.to_string_lossy(), size).map_err(bad_value)?, None));
    }
    let (Some(position), Some(edges)) =
        (item.getattr_opt("position")?, item.getattr_opt("window")?)
    else {
        let kind = item.get_type().name()?;
        return Err(PyTypeError::new_err(format!("expected str, Position or Entry, not {kind}")));
    };
    let goal = edges.extract::<Option<(i32, i32)>>()?.map(window).transpose()?;
    Ok((position.cast::<PyPosition>()?.get().0, goal))
}
