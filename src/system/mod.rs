//! The terminal and the file system, used with the care that every module needs.

pub(crate) mod sorter;
pub(crate) mod spool;
pub(crate) mod terminal;
pub(crate) mod writing;
