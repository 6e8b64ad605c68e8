//! The names under which a search is stored: its worker's and its program's.

use crate::search::Solver;

pub(crate) const MAX_NAME_BYTES: usize = 128;

/// Whether a worker or a build may have `name`, which is stored and printed on terminals.
pub(crate) fn is_valid_name(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control)
}

/// The program that a proof comes from: its version, a digest of the engine's code, the kernel.
pub(crate) fn build(solver: &Solver) -> String {
    let (version, engine) = (env!("CARGO_PKG_VERSION"), env!("OUTFLANK_ENGINE_DIGEST"));
    format!("{version}+{engine} {}", solver.kernel())
}

/// The name of a worker that is given none: that of its machine.
pub(crate) fn default_name() -> String {
    let host = gethostname::gethostname().to_string_lossy().into_owned();
    if is_valid_name(&host) { host } else { "worker".to_owned() }
}
