//! What fitting a phase needs of either kind of network.

use rand_pcg::Pcg64;

use super::labels::Sample;
use crate::{
    eval::{OUTPUTS, Valued},
    game::Size,
    train::{Batch, TrainError},
};

/// A network in full precision, with the state of its descent.
pub(super) trait Learner {
    type Inputs: Send;
    /// The rounded form that the search uses.
    type Network;

    /// What the network sees of the question at `pivot` about the board of `valued`.
    fn inputs(size: Size, valued: &Valued, pivot: i32) -> Self::Inputs;

    fn outputs(network: &Self::Network, inputs: &Self::Inputs) -> [f32; OUTPUTS];

    /// Improves the weights by some passes over `samples`.
    fn run(
        &mut self,
        batch: &Batch,
        samples: &mut [Sample<Self::Inputs>],
        rng: &mut Pcg64,
    ) -> Result<(), TrainError>;

    /// Rounds the weights into `network`.
    fn store(&self, network: &mut Self::Network);
}
