//! RocksDB: directories, locks, integrity, and readers beside a writer. Nothing outside this folder
//! and `repair` knows of logs or manifests.

pub(super) mod bulk;
pub(super) mod descriptors;
pub(super) mod directory;
pub(super) mod files;
pub(super) mod framing;
pub(super) mod host;
pub(super) mod integrity;
pub(super) mod ledger;
pub(super) mod packed;
pub(super) mod reader;
pub(super) mod rocks;
pub(super) mod tuning;
pub(super) mod watermark;
