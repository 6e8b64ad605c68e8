//! What `plan` prints: a record or a sentence for each forecast, or a ranked table of several.

use anyhow::Result;
use serde::Serialize;

use super::{
    output::{self, OutputArgs},
    rough::{count, time},
};
use crate::{forecast::Forecast, formats::Entry, game::Position, schedule::UnitSizes};

/// The forecast of one entry.
pub struct Row {
    id: u64,
    origin: String,
    position: Position,
    forecast: Forecast,
}

#[derive(Serialize)]
pub struct Record<Subject> {
    #[serde(flatten)]
    subject: Subject,
    units: serde_json::Number,
    nodes: serde_json::Number,
    nodes_low: serde_json::Number,
    nodes_high: serde_json::Number,
    core_seconds: f64,
}

#[derive(Serialize)]
pub struct OneEntry {
    id: u64,
    position: String,
}

#[derive(Serialize)]
struct AllEntries {
    entries: usize,
}

impl Row {
    pub fn new(entry: &Entry, forecast: Forecast) -> Self {
        Self { id: entry.id, origin: entry.origin.to_string(), position: entry.position, forecast }
    }

    pub fn record(&self) -> Record<OneEntry> {
        record(OneEntry { id: self.id, position: self.position.to_string() }, self.forecast)
    }
}

/// Prints the forecast of `entries` together.
pub fn total(entries: usize, forecast: Forecast, format: OutputArgs) -> Result<()> {
    match format.json {
        true => output::json(&record(AllEntries { entries }, forecast)),
        false => output::line(format_args!("all entries ({entries}): {}", sentence(forecast))),
    }
}

/// Prints one row as a sentence, and several as a table from the cheapest, with their sum.
pub fn table(mut rows: Vec<Row>) -> Result<()> {
    match &rows[..] {
        [] => return Ok(()),
        [Row { origin, position, forecast, .. }] => {
            let empties = position.empties();
            return output::line(format_args!(
                "{origin}, {empties} empties: {}",
                sentence(*forecast)
            ));
        }
        _ => rows.sort_by(|a, b| a.forecast.nodes.total_cmp(&b.forecast.nodes)),
    }
    let line = |[id, empties, nodes, low, high, time, origin]: [&str; 7]| {
        let line =
            format!("{id:>6} {empties:>7} {nodes:>8} {low:>8} {high:>8}  {time:<14} {origin}");
        output::line(line.trim_end())
    };
    let row = |id: &str, empties: &str, forecast: Forecast, origin: &str| {
        let [nodes, low, high] =
            [forecast.nodes, forecast.nodes_low, forecast.nodes_high].map(count);
        line([id, empties, &nodes, &low, &high, &time(forecast.core_seconds), origin])
    };
    line(["id", "empties", "nodes", "low", "high", "one core", "entry"])?;
    let mut sum = Forecast::default();
    for Row { id, origin, position, forecast } in rows {
        row(&id.to_string(), &position.empties().to_string(), forecast, &origin)?;
        sum.nodes += forecast.nodes;
        sum.nodes_low += forecast.nodes_low;
        sum.nodes_high += forecast.nodes_high;
        sum.core_seconds += forecast.core_seconds;
    }
    row("total", "", sum, "the sum; --total counts shared work once")
}

fn record<Subject>(subject: Subject, forecast: Forecast) -> Record<Subject> {
    // An integer wherever JSON's readers can be expected to take one.
    let count = |count: f64| match serde_json::Number::from_f64(count) {
        Some(large) if count >= i64::MAX as f64 => large,
        _ => (count.ceil() as u64).into(),
    };
    Record {
        subject,
        units: count(units(forecast)),
        nodes: count(forecast.nodes),
        nodes_low: count(forecast.nodes_low),
        nodes_high: count(forecast.nodes_high),
        core_seconds: forecast.core_seconds,
    }
}

fn units(forecast: Forecast) -> f64 {
    forecast.nodes / UnitSizes::default().usual(forecast.nodes)
}

fn sentence(forecast: Forecast) -> String {
    let Forecast { nodes, nodes_low, nodes_high, core_seconds } = forecast;
    let [units, nodes, low, high] = [units(forecast), nodes, nodes_low, nodes_high].map(count);
    format!(
        "about {nodes} nodes ({low} to {high}), {units} units, {} of one core",
        time(core_seconds)
    )
}
