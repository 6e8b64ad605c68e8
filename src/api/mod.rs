//! What the library, Python, the page and the command line all call to reach a database or a
//! coordinator.

pub(crate) mod client;
pub(crate) mod database;
pub(crate) mod follower;
pub(crate) mod import;
pub(crate) mod open;
pub(crate) mod query;
