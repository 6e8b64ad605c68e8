//! The output of `outflank bench`.

use anyhow::Result;
use bytesize::ByteSize;
use serde::Serialize;

use super::{
    output::{self, OutputArgs},
    record::Record,
};
use crate::{
    bench::{Comparison, Cost, Timing, Totals},
    formats::Entry,
    search::{Solution, SolverOptions},
};

#[derive(Serialize)]
struct CostJson {
    nodes: u64,
    seconds: f64,
    nodes_per_second: Option<u64>,
}

impl From<Cost> for CostJson {
    fn from(Cost { nodes, seconds }: Cost) -> Self {
        let nodes_per_second = (seconds > 0.0).then(|| (nodes as f64 / seconds) as u64);
        Self { nodes, seconds: (seconds * 1e6).round() / 1e6, nodes_per_second }
    }
}

/// The fields that a peer adds to a line.
#[derive(Serialize)]
struct Versus<T> {
    peer: T,
    ratio: Option<f64>,
    agree: bool,
}

#[derive(Serialize)]
struct PeerJson {
    lower: i32,
    upper: i32,
    r#move: Option<String>,
    #[serde(flatten)]
    cost: CostJson,
}

#[derive(Serialize)]
struct PositionJson<'a> {
    #[serde(flatten)]
    record: Record<'a>,
    nodes_per_second: Option<u64>,
    #[serde(flatten)]
    versus: Option<Versus<PeerJson>>,
}

#[derive(Serialize)]
struct TotalsJson {
    positions: u64,
    threads: usize,
    hash_bytes: u64,
    kernel: &'static str,
    #[serde(flatten)]
    cost: CostJson,
    #[serde(flatten)]
    versus: Option<Versus<CostJson>>,
}

pub struct Printer {
    options: SolverOptions,
    json: bool,
}

impl Printer {
    /// Prints the settings and the table's heading.
    pub fn start(options: SolverOptions, has_peer: bool, output: OutputArgs) -> Result<Self> {
        if !output.json {
            let (threads, kernel) = (options.threads, options.kernel);
            let hash = ByteSize(options.hash_bytes);
            output::line(format!("threads: {threads}, table: {hash}, kernel: {kernel}"))?;
            let mut heading =
                lead("#", "empties", "value") + &columns("seconds", "nodes", "nodes/s");
            if has_peer {
                heading +=
                    &format!("{} {:>6}", columns("peer s", "peer nodes", "nodes/s"), "ratio");
            }
            output::line(heading)?;
        }
        Ok(Self { options, json: output.json })
    }

    pub fn comparison(&self, both: &Comparison<Entry>) -> Result<()> {
        let (Timing { bounds, best, cost }, position, id) = (both.ours, both.position, both.tag.id);
        if !self.json {
            let lead = lead(&id.to_string(), &position.empties().to_string(), &bounds.to_string());
            return output::line(
                lead + &costs(cost, both.peer.map(|peer| peer.cost), both.agrees()),
            );
        }
        let versus = both.peer.map(|peer| Versus {
            peer: PeerJson {
                lower: peer.bounds.lower().discs(),
                upper: peer.bounds.upper().discs(),
                r#move: peer.best.map(|best| best.name(position.size())),
                cost: peer.cost.into(),
            },
            ratio: cost.ratio(peer.cost),
            agree: both.agrees(),
        });
        let analysis = &Solution::proven(bounds, best, cost.nodes).into();
        let record = Record {
            seconds: cost.seconds,
            is_settled: true,
            ..Record::new(id, position, analysis)
        };
        let nodes_per_second = CostJson::from(cost).nodes_per_second;
        output::json(&PositionJson { record, nodes_per_second, versus })
    }

    pub fn totals(&self, Totals { positions, ours, peer, disagreements }: Totals) -> Result<()> {
        let agree = disagreements == 0;
        if !self.json {
            return output::line(lead("total", "", "") + &costs(ours, peer, agree));
        }
        output::json(&TotalsJson {
            positions,
            threads: self.options.threads.get(),
            hash_bytes: self.options.hash_bytes,
            kernel: self.options.kernel.name(),
            cost: ours.into(),
            versus: peer.map(|peer| Versus { peer: peer.into(), ratio: ours.ratio(peer), agree }),
        })
    }
}

fn lead(id: &str, empties: &str, value: &str) -> String {
    format!("{id:>6} {empties:>7} {value:>8}")
}

fn columns(seconds: &str, nodes: &str, rate: &str) -> String {
    format!(" {seconds:>9} {nodes:>15} {rate:>8}")
}

fn costs(ours: Cost, peer: Option<Cost>, agree: bool) -> String {
    let cells = |Cost { nodes, seconds }| {
        columns(&format!("{seconds:.3}"), &output::count(nodes), &output::rate(nodes, seconds))
    };
    let Some(peer) = peer else { return cells(ours) };
    let ratio = ours.ratio(peer).map_or("-".to_owned(), |ratio| format!("{ratio:.2}"));
    format!("{}{} {ratio:>6}{}", cells(ours), cells(peer), if agree { "" } else { "  DISAGREE" })
}
