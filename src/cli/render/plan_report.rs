//! What `plan` prints: a record or some sentences for each forecast, or a ranked table of several.

use std::num::NonZeroUsize;

use anyhow::Result;
use bytesize::ByteSize;
use serde::Serialize;

use super::{
    output::{self, OutputArgs},
    rough::{self, count, time},
};
use crate::{
    forecast::Forecast, formats::Entry, game::Position, schedule::Footprint, store::JobId,
};

/// A forecast, and what follows from it.
#[derive(Clone, Copy)]
pub struct Price {
    pub forecast: Forecast,
    /// The job whose forecast it is, if it was not sampled.
    pub job: Option<JobId>,
    pub cores: Option<NonZeroUsize>,
}

/// The price of one entry.
pub struct Row {
    id: u64,
    origin: String,
    position: Position,
    price: Price,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds: Option<f64>,
    bytes: serde_json::Number,
    certificate_bytes: serde_json::Number,
    verify_core_seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    job: Option<JobId>,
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
    pub fn new(entry: &Entry, price: Price) -> Self {
        Self { id: entry.id, origin: entry.origin.to_string(), position: entry.position, price }
    }

    pub fn record(&self) -> Record<OneEntry> {
        self.price.record(OneEntry { id: self.id, position: self.position.to_string() })
    }
}

/// Prints the price of `entries` together.
pub fn total(entries: usize, price: Price, format: OutputArgs) -> Result<()> {
    match format.json {
        true => output::json(&price.record(AllEntries { entries })),
        false => output::line(format_args!("all entries ({entries}): {}", price.sentences())),
    }
}

/// Prints one row as sentences, and several as a table from the cheapest, with their sum.
pub fn table(mut rows: Vec<Row>) -> Result<()> {
    match &rows[..] {
        [] => return Ok(()),
        [Row { origin, position, price, .. }] => {
            let empties = position.empties();
            return output::line(format_args!(
                "{origin}, {empties} empties: {}",
                price.sentences()
            ));
        }
        _ => {
            rows.sort_by(|a, b| a.price.forecast.cost.nodes.total_cmp(&b.price.forecast.cost.nodes))
        }
    }
    let line = |[id, empties, nodes, low, high, time, origin]: [&str; 7]| {
        let line =
            format!("{id:>6} {empties:>7} {nodes:>8} {low:>8} {high:>8}  {time:<14} {origin}");
        output::line(line.trim_end())
    };
    let row = |id: &str, empties: &str, Forecast { cost, core_seconds }, origin: &str| {
        let [nodes, low, high] = [cost.nodes, cost.low, cost.high].map(count);
        line([id, empties, &nodes, &low, &high, &time(core_seconds), origin])
    };
    line(["id", "empties", "nodes", "low", "high", "one core", "entry"])?;
    for Row { id, origin, position, price } in &rows {
        row(&id.to_string(), &position.empties().to_string(), price.forecast, origin)?;
    }
    let forecasts = rows.iter().map(|row| row.price.forecast);
    let forecast = Forecast {
        cost: forecasts.clone().map(|it| it.cost).sum(),
        core_seconds: forecasts.map(|it| it.core_seconds).sum(),
    };
    row("total", "", forecast, "the sum; --total counts shared work once")?;
    output::line(Price { forecast, job: None, ..rows[0].price }.needs())
}

impl Price {
    fn footprint(&self) -> Footprint {
        Footprint::of(self.forecast.cost.nodes, self.cores.map_or(2, NonZeroUsize::get))
    }

    fn seconds(&self) -> Option<f64> {
        self.cores.map(|cores| self.forecast.core_seconds / cores.get() as f64)
    }

    fn verify_core_seconds(&self) -> f64 {
        let Forecast { cost, core_seconds } = self.forecast;
        core_seconds * self.footprint().verify_nodes / cost.nodes.max(1.0)
    }

    fn record<Subject>(&self, subject: Subject) -> Record<Subject> {
        // An integer wherever JSON's readers can be expected to take one.
        let count = |count: f64| match serde_json::Number::from_f64(count) {
            Some(large) if count >= i64::MAX as f64 => large,
            _ => (count.ceil() as u64).into(),
        };
        let (Forecast { cost, core_seconds }, footprint) = (self.forecast, self.footprint());
        Record {
            subject,
            units: count(footprint.units),
            nodes: count(cost.nodes),
            nodes_low: count(cost.low),
            nodes_high: count(cost.high),
            core_seconds,
            seconds: self.seconds(),
            bytes: count(footprint.bytes),
            certificate_bytes: count(footprint.certificate_bytes),
            verify_core_seconds: self.verify_core_seconds(),
            job: self.job,
        }
    }

    fn sentences(&self) -> String {
        let Forecast { cost, core_seconds } = self.forecast;
        let (nodes, units) = (rough::nodes(cost), count(self.footprint().units));
        let job = self.job.map(|job| format!(", as job {job} forecasts")).unwrap_or_default();
        format!("{nodes}, {units} units, {} of one core{job}\n{}", time(core_seconds), self.needs())
    }

    /// The time on its cores, the disk, and the cost of checking.
    fn needs(&self) -> String {
        let Footprint { bytes, certificate_bytes, .. } = self.footprint();
        let [database, certificate] = [bytes, certificate_bytes].map(|it| ByteSize(it as u64));
        let on_cores = self.seconds().zip(self.cores);
        let on_cores =
            on_cores.map(|(seconds, cores)| format!("{} on {cores} cores; ", time(seconds)));
        format!(
            "{}roughly {database} of database, {certificate} of certificate, and {} of one core to verify",
            on_cores.unwrap_or_default(),
            time(self.verify_core_seconds())
        )
    }
}
