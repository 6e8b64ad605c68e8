//! `--peer` and `--peer-eval`: a user's Edax.

use std::path::PathBuf;

use crate::{bench::Peer, cli::process::status::UsageError, search::SolverOptions};

#[derive(clap::Args)]
pub struct PeerArgs {
    /// An Edax binary to compare with
    #[arg(long, value_name = "PATH")]
    peer: Option<PathBuf>,

    /// Edax's weights [default: data/eval.dat beside the binary, or one folder up]
    #[arg(long, value_name = "FILE", requires = "peer")]
    peer_eval: Option<PathBuf>,
}

impl PeerArgs {
    pub fn is_given(&self) -> bool {
        self.peer.is_some()
    }

    /// The peer, if there is one, with the resources of `options`.
    pub fn peer(&self, options: &SolverOptions) -> Result<Option<Peer>, UsageError> {
        let too_small = || UsageError("Edax needs a --hash of at least 27KiB".to_owned());
        let weights = self.peer_eval.as_deref();
        let peer = |path| Peer::new(path, weights, options.threads, options.hash_bytes);
        self.peer.as_deref().map(|path| peer(path).ok_or_else(too_small)).transpose()
    }
}
