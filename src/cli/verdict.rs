//! What `verify` found, as JSON and for people.

use anyhow::Result;
use serde::Serialize;

use super::output::{self, OutputArgs, count};
use crate::{
    bench::Cost,
    certificate::{Counts, Root},
    game::Bounds,
};

#[derive(Default)]
pub(super) struct Verdict {
    /// Why the certificate is invalid, if it is.
    pub fault: Option<String>,
    pub root: Option<Root>,
    pub counts: Counts,
    /// The leaves that were solved again and held.
    pub resolved: u64,
    pub solver: Option<&'static str>,
    /// The seed of a sample.
    pub seed: Option<u64>,
    pub cost: Cost,
    /// The seconds of the hardest leaf.
    pub slowest: f64,
}

/// What a certificate says, which `certificate` and `verify` both print.
#[derive(Serialize)]
pub(super) struct Summary {
    position: Option<String>,
    #[serde(flatten)]
    bounds: BoundsJson,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    moves: Vec<MoveJson>,
    records: u64,
    leaves: u64,
    imported: u64,
}

#[derive(Default, Serialize)]
struct BoundsJson {
    lower: Option<i32>,
    upper: Option<i32>,
}

impl From<Bounds> for BoundsJson {
    fn from(bounds: Bounds) -> Self {
        Self { lower: Some(bounds.lower().discs()), upper: Some(bounds.upper().discs()) }
    }
}

#[derive(Serialize)]
struct MoveJson {
    r#move: String,
    #[serde(flatten)]
    bounds: BoundsJson,
}

impl Summary {
    pub fn new(root: Option<&Root>, Counts { records, leaves, imported }: Counts) -> Self {
        let scored = |(name, bounds): &(String, Bounds)| MoveJson {
            r#move: name.clone(),
            bounds: (*bounds).into(),
        };
        Self {
            position: root.map(|root| root.position.to_string()),
            bounds: root.map(|root| root.bounds.into()).unwrap_or_default(),
            moves: root.iter().flat_map(|root| &root.moves).map(scored).collect(),
            records,
            leaves,
            imported,
        }
    }
}

/// The same for people.
pub(super) fn describe(root: &Root, Counts { records, leaves, imported }: Counts) -> String {
    let mut text = format!("Position  {}\nValue     {}\n", root.position, root.bounds);
    text.extend(root.moves.iter().map(|(name, bounds)| format!("Move {name:<5}{bounds}\n")));
    let [records, leaves, imported] = [records, leaves, imported].map(count);
    format!("{text}Records   {records}\nLeaves    {leaves}, of which {imported} imported")
}

#[derive(Serialize)]
struct Json<'a> {
    valid: bool,
    #[serde(flatten)]
    summary: Summary,
    resolved: u64,
    complete: bool,
    solver: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    nodes: u64,
    seconds: f64,
    slowest_seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
}

impl Verdict {
    pub fn print(&self, format: OutputArgs) -> Result<()> {
        // The bounds of an invalid certificate are not shown, lest they be taken for proven.
        let root = self.root.as_ref().filter(|_| self.fault.is_none());
        if !format.json {
            return root.map_or(Ok(()), |root| output::line(self.page(root)));
        }
        let position = self.root.as_ref().map(|root| root.position.to_string());
        let rounded = |seconds: f64| (seconds * 1e6).round() / 1e6;
        output::json(&Json {
            valid: root.is_some(),
            summary: Summary { position, ..Summary::new(root, self.counts) },
            resolved: self.resolved,
            complete: root.is_some() && self.resolved == self.counts.leaves,
            solver: self.solver,
            seed: self.seed,
            nodes: self.cost.nodes,
            seconds: rounded(self.cost.seconds),
            slowest_seconds: rounded(self.slowest),
            error: self.fault.as_deref(),
        })
    }

    fn page(&self, root: &Root) -> String {
        let mut text = describe(root, self.counts);
        if let Some(solver) = self.solver {
            let (resolved, nodes) = (count(self.resolved), count(self.cost.nodes));
            let sample = self.seed.map(|seed| format!(", drawn with --seed {seed}"));
            text += &format!(
                "\nResolved  {resolved} by {solver}{}: {nodes} nodes in {:.3} s, the slowest in {:.3} s",
                sample.unwrap_or_default(),
                self.cost.seconds,
                self.slowest,
            );
        }
        let verdict = match self.counts.leaves - self.resolved {
            0 => "proven: the structure is valid, and every leaf was solved again".to_owned(),
            _ if self.resolved == 0 => {
                "the structure is valid, but no leaf was solved again: all are assumed".to_owned()
            }
            assumed => format!(
                "the structure is valid, but {} of the leaves are assumed: a part is not a proof",
                count(assumed)
            ),
        };
        format!("{text}\nVerdict   {verdict}")
    }
}
