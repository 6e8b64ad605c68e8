//! Learned estimates: of a position's value, of a move's cost to prove, and of their own errors.
//!
//! Nothing here is ever a fact. Any weights at all give the same proofs, sooner or later.

mod costs;
mod errors;
mod features;
mod file;
mod inputs;
pub(crate) mod network;
mod ordering;
mod patterns;
pub(crate) mod quick;
mod value;
mod valued;
mod weights;

pub(crate) use costs::{COSTS_MIN, CostModel, QUICK_PHASES, exp};
pub(crate) use errors::ErrorModel;
pub(crate) use features::{FeatureMap, Features, Group, WeightTable};
pub(crate) use file::Model;
pub(crate) use inputs::{DENSE, Inputs, SPARSE};
pub(crate) use network::Network;
pub(crate) use ordering::{ORDERING_MAX, ORDERING_MIN, OrderingTerms, PATTERN_ORDERING_MIN, Tier};
pub(crate) use patterns::{GROUPS, shapes};
pub(crate) use quick::{QuickInputs, QuickNetwork};
pub(crate) use value::Eval;
pub(crate) use valued::{OUTPUTS, Valued};
pub(crate) use weights::{PHASE_SPAN, ValueTerms, Weights, phase_of};
