//! A predicted number of nodes with its interval.

/// The standard deviations on each side of an interval that holds nine real costs in ten.
const DEVIATIONS: f64 = 1.645;

/// A predicted cost, and the interval that should hold nine real costs in ten.
#[derive(Clone, Copy, PartialEq, prost::Message)]
pub(crate) struct NodeRange {
    #[prost(double, tag = "1")]
    pub nodes: f64,
    #[prost(double, tag = "2")]
    pub low: f64,
    #[prost(double, tag = "3")]
    pub high: f64,
}

impl NodeRange {
    /// The standard deviation of the logarithm of one claim's cost around the cost model's.
    pub const MODEL_ERROR: f64 = 1.2;

    /// About `nodes`, whose logarithm has a standard deviation of `error`.
    pub fn around(nodes: f64, error: f64) -> Self {
        let factor = (DEVIATIONS * error).exp();
        Self { nodes, low: nodes / factor, high: nodes * factor }
    }

    /// The `error` that would give an interval as wide as this one, unless it is empty.
    pub fn error(self) -> Option<f64> {
        (self.low > 0.0).then(|| (self.high / self.low).ln() / (2.0 * DEVIATIONS))
    }

    /// Each of the three figures after `change`, which keeps their order.
    #[must_use]
    pub fn map(self, change: impl Fn(f64) -> f64) -> Self {
        Self { nodes: change(self.nodes), low: change(self.low), high: change(self.high) }
    }
}

/// The ends are added, as if all the costs erred together.
impl std::iter::Sum for NodeRange {
    fn sum<I: Iterator<Item = Self>>(ranges: I) -> Self {
        ranges.fold(Self::default(), |a, b| Self {
            nodes: a.nodes + b.nodes,
            low: a.low + b.low,
            high: a.high + b.high,
        })
    }
}

/// The fields by which a record says what a proof has left.
#[derive(serde::Serialize)]
pub(crate) struct LeftJson {
    nodes_left: f64,
    nodes_left_low: f64,
    nodes_left_high: f64,
}

impl From<NodeRange> for LeftJson {
    fn from(NodeRange { nodes, low, high }: NodeRange) -> Self {
        Self { nodes_left: nodes, nodes_left_low: low, nodes_left_high: high }
    }
}
