//! Proven bounds: their keys and records, the one way in and the one way out, and withdrawal.

pub(super) mod answer;
pub(super) mod evidence;
pub(super) mod fact;
pub(super) mod key;
pub(super) mod learn;
pub(super) mod pack;
pub(super) mod parents;
pub(super) mod proof;
pub(super) mod withdraw;
