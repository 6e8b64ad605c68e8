//! Proven bounds, with one way in and one way out.
//!
//! Every bound enters by `admit`, which has `crossing` compare it with its relatives. Every reader
//! is served by `answer`, and `questions` turns that into what users and provers ask for.
//! `withdraw` takes bounds back, and `rederive` restores what a doubt had withdrawn.
//!
//! Only this folder can write a fact: the methods that do are private to it, and
//! [`Transaction::write`](crate::store::Transaction::write) refuses their table.

pub(super) mod admit;
pub(super) mod answer;
mod contradiction;
mod crossing;
pub(super) mod evidence;
pub(super) mod fact;
pub(super) mod filter;
pub(super) mod key;
pub(super) mod pack;
pub(super) mod parents;
pub(super) mod questions;
pub(super) mod records;
mod rederive;
mod resident;
mod shape;
pub(super) mod withdraw;
