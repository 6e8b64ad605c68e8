//! How a process shares out its file descriptors, so that connections never take the database's.
//!
//! The shares leave an eighth for logs, temporary files and listeners.

use std::{fmt, sync::Once};

use rlimit::Resource;

/// The descriptors that are asked for. Many systems start a process with 1,024.
const WANTED: u64 = 1 << 17;

/// A use of descriptors that has a limit.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Share {
    /// The table files of one open database.
    TableFiles,
    GrpcConnections,
    HttpConnections,
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::TableFiles => "table files",
            Self::GrpcConnections => "gRPC connections",
            Self::HttpConnections => "HTTP connections",
        })
    }
}

impl Share {
    /// The descriptors that it may hold, under the limit that the process has now. The first call
    /// raises that limit as far as the system allows.
    pub fn limit(self) -> usize {
        static RAISE: Once = Once::new();
        RAISE.call_once(|| _ = rlimit::increase_nofile_limit(WANTED));
        let all = Resource::NOFILE.get_soft().expect("every process has this limit").min(WANTED);
        match self {
            Self::GrpcConnections => all as usize / 2,
            Self::TableFiles => all as usize / 4,
            Self::HttpConnections => all as usize / 8,
        }
    }
}
