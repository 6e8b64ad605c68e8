//! What the library, Python, the page and the command line all call to reach a database or a
//! coordinator.

pub(crate) mod client;
pub(crate) mod database;
pub(crate) mod follower;
pub(crate) mod query;
