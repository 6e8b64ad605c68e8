//! A tree as JSON, the same on the command line and over HTTP.

use serde::Serialize;

use super::{Branch, State, Tree, Work};
use crate::{analysis::Record, game::Size};

/// What a tree adds to its result record.
#[derive(Serialize)]
struct Fields {
    #[serde(flatten)]
    work: WorkJson,
    nodes_left_low: f64,
    nodes_left_high: f64,
    trying: Vec<String>,
    moves: Vec<BranchJson>,
}

#[derive(Serialize)]
struct WorkJson {
    estimate: Option<EstimateJson>,
    nodes_spent: u64,
    nodes_left: f64,
    workers: u32,
}

#[derive(Serialize)]
struct EstimateJson {
    score: i32,
}

#[derive(Serialize)]
struct BranchJson {
    r#move: String,
    lower: i32,
    upper: i32,
    state: State,
    #[serde(flatten)]
    work: WorkJson,
    moves: Vec<Self>,
    more: bool,
}

impl From<Work> for WorkJson {
    fn from(Work { estimate, nodes_spent, nodes_left, workers }: Work) -> Self {
        let estimate = estimate.map(|score| EstimateJson { score });
        // An empty sum is negative zero.
        Self { estimate, nodes_spent, nodes_left: nodes_left.round().abs(), workers }
    }
}

fn branches(all: &[Branch], size: Size) -> Vec<BranchJson> {
    let json = |branch: &Branch| BranchJson {
        r#move: branch.turn.name(size),
        lower: branch.bounds.lower().discs(),
        upper: branch.bounds.upper().discs(),
        state: branch.state,
        work: branch.work.into(),
        moves: branches(&branch.branches, size),
        more: branch.has_more,
    };
    all.iter().map(json).collect()
}

impl Tree {
    /// The result record of its root.
    pub fn record(&self) -> Record<'_> {
        let record = Record::new(1, self.position, &self.analysis);
        Record { is_settled: self.is_settled, total_nodes: Some(self.work.nodes_spent), ..record }
    }

    /// What it adds to that record.
    pub fn fields(&self) -> impl Serialize + use<> {
        let size = self.position.size();
        let trying = self.trying.iter().map(|turn| turn.name(size)).collect();
        Fields {
            work: self.work.into(),
            nodes_left_low: self.left.low,
            nodes_left_high: self.left.high,
            trying,
            moves: branches(&self.branches, size),
        }
    }
}

impl Serialize for Tree {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Json<'a, F> {
            #[serde(flatten)]
            record: Record<'a>,
            #[serde(flatten)]
            fields: F,
        }
        Json { record: self.record(), fields: self.fields() }.serialize(serializer)
    }
}
