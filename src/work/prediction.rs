//! The predicted cost of a claim, as it is sent and stored.

use prost::Message;

use crate::plan::Outlook;

/// What it should cost to settle whether a position is worth at least `threshold`.
#[derive(Clone, Copy, PartialEq, Message)]
pub(crate) struct Prediction {
    #[prost(sint32, tag = "1")]
    pub threshold: i32,
    /// The mean nodes that it still needs, for each answer.
    #[prost(float, tag = "2")]
    pub nodes_if_yes: f32,
    #[prost(float, tag = "3")]
    pub nodes_if_no: f32,
    /// That the answer is yes.
    #[prost(float, tag = "4")]
    pub chance: f32,
    /// The lookahead behind it, as the nodes of a search that takes as long.
    #[prost(uint64, tag = "5")]
    pub effort: u64,
}

impl Prediction {
    pub fn new(threshold: i32, outlook: Outlook, effort: u64) -> Self {
        let [nodes_if_yes, nodes_if_no] = outlook.by_answer().map(|nodes| nodes.min(1e30) as f32);
        Self { threshold, nodes_if_yes, nodes_if_no, chance: outlook.chance as f32, effort }
    }

    pub fn by_answer(&self) -> [f64; 2] {
        [self.nodes_if_yes, self.nodes_if_no].map(f64::from)
    }

    /// Whether its numbers are possible ones.
    pub fn is_valid(&self) -> bool {
        (-64..=66).contains(&self.threshold)
            && self.by_answer().iter().all(|nodes| (0.0..f64::INFINITY).contains(nodes))
            && (0.0..=1.0).contains(&self.chance)
    }
}
