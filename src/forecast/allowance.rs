//! How much search a forecast may spend, and how it is shared out.

use std::time::{Duration, Instant};

use crate::search::TYPICAL_SPEED;

/// A forecast spends about this share of the proof's predicted nodes. A small proof gets the larger
/// share, up to `MODEST_NODES`, and any proof gets `LEAST_NODES`.
const SHARE: f64 = 0.03;
const SHARE_OF_SMALL: f64 = 0.2;
const MODEST_NODES: f64 = 1e7;
const LEAST_NODES: f64 = 1e6;

/// With no deadline it spends at most this many, which is some seconds of one core.
const USUAL_NODES: f64 = 4e8;

/// The questions kept at each ply for an allowance of ten million nodes. They grow as its cube root.
const WIDTH: f64 = 20.0;
const WIDTH_MIN: f64 = 16.0;

/// The share of what is left that goes to lookahead, and not to leaves, spread evenly over the plies.
const PLAN_SHARE: f64 = 0.6;

/// Where the forecast has its whole `SHARE`, one ply's lookahead may take this much of what is left.
/// The first moves decide most of the cost.
const PLY_SHARE: f64 = 0.15;

/// The share that goes to estimating exact values, and the most for one. A single thread does that,
/// and it only chooses the thresholds.
const VALUE_SHARE: f64 = 0.125;
const VALUE_MAX: f64 = 4e8;

/// The share of what is left that goes to measuring transpositions, spread evenly over the plies.
const SHARING_SHARE: f64 = 0.05;
/// One ply's measurement takes at most this many nodes, which bounds its memory.
const SHARING_MAX: f64 = 2e7;

/// What the logarithm of a question's cost usually falls by with each ply.
const FALL_PER_PLY: f64 = 0.6;

/// What the user asks of a forecast.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Limits {
    /// The questions to keep at each ply, over all passes. By default, more for a dearer proof.
    pub width: Option<usize>,
    pub seed: u64,
    /// When to be done. With one, a large proof gets all the time until then.
    pub deadline: Option<Instant>,
}

/// The search that is left to a forecast, in nodes of exact search or the time that those take.
pub(super) struct Allowance {
    nodes: f64,
    /// What the proof seems to cost.
    expected: f64,
    spent: f64,
    started: Instant,
    /// The time of a pilot's earlier runs.
    earlier: Duration,
    pub deadline: Option<Instant>,
    /// A pilot's searches are part of the proof, so they are limited by nothing but its deadline.
    is_pilot: bool,
    threads: f64,
    pub width: usize,
}

impl Allowance {
    /// For a proof of about `predicted` nodes. A `pilot` has had some of its time in earlier runs.
    pub fn new(predicted: f64, limits: Limits, threads: usize, pilot: Option<Duration>) -> Self {
        let Limits { width, deadline, .. } = limits;
        let (started, threads) = (Instant::now(), threads as f64);
        let (is_pilot, earlier) = (pilot.is_some(), pilot.unwrap_or_default());
        let deadline = deadline.map(|end| end.checked_sub(earlier).unwrap_or(started));
        let mut all = Self {
            nodes: 0.0,
            expected: 0.0,
            spent: 0.0,
            started,
            earlier,
            deadline,
            is_pilot,
            threads,
            width: 0,
        };
        all.expect(predicted);
        let fitting = (WIDTH * (all.left() / 1e7).cbrt()).max(WIDTH_MIN);
        Self { width: width.unwrap_or(fitting as usize), ..all }
    }

    /// Takes in that the proof now seems to cost `nodes`.
    pub fn expect(&mut self, nodes: f64) {
        let most = if self.deadline.is_some() { f64::INFINITY } else { USUAL_NODES };
        // A lookahead that finds a cheap proof must leave enough to sample it.
        self.nodes = (SHARE * nodes)
            .max((SHARE_OF_SMALL * nodes).min(MODEST_NODES))
            .max(self.nodes.min(self.spent))
            .clamp(LEAST_NODES, most);
        self.expected = nodes;
    }

    pub fn spend(&mut self, nodes: f64) {
        self.spent += nodes;
    }

    pub fn has_searched(&self) -> bool {
        self.spent > 0.0
    }

    /// One thread's nodes a second so far.
    fn speed(&self) -> f64 {
        // The first guess counts for a hundredth of a second.
        let seconds = (self.earlier + self.started.elapsed()).as_secs_f64() * self.threads;
        (self.spent + 0.01 * TYPICAL_SPEED) / (seconds + 0.01)
    }

    /// The nodes that are left. They dwindle but never run out, so every line reaches its leaves.
    pub fn left(&self) -> f64 {
        let by_count = match self.is_pilot && self.deadline.is_some() {
            true => f64::INFINITY,
            false => self.nodes * (-self.spent / self.nodes).exp(),
        };
        self.deadline.map_or(by_count, |deadline| {
            let seconds = deadline.saturating_duration_since(Instant::now()).as_secs_f64();
            by_count.min(0.9 * seconds * self.threads * self.speed())
        })
    }

    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// The greatest predicted cost at which a question is solved, and not split.
    pub fn leaf_nodes(&self) -> f64 {
        self.left() / self.width as f64
    }

    /// About how many plies lie between a question of `nodes` and its leaves.
    fn plies_below(&self, nodes: f64) -> f64 {
        ((nodes / self.leaf_nodes()).ln() / FALL_PER_PLY).clamp(2.0, 60.0)
    }

    /// The nodes for estimating the value of each of so many `claims`.
    pub fn for_value(&self, claims: usize) -> f64 {
        (VALUE_SHARE * self.left() / claims as f64).min(VALUE_MAX)
    }

    /// The most nodes for measuring the transpositions below a question of `nodes`.
    pub fn for_sharing(&self, nodes: f64) -> f64 {
        (SHARING_SHARE / self.plies_below(nodes) * self.left()).min(SHARING_MAX)
    }

    /// The most lookahead for a ply whose dearest question takes `nodes`.
    pub fn lookahead(&self, nodes: f64) -> f64 {
        let plies = self.plies_below(nodes);
        let afforded = ((self.spent + self.left()) / (SHARE * self.expected)).min(1.0);
        (PLAN_SHARE / plies).max(PLY_SHARE * afforded) * self.left()
    }
}
