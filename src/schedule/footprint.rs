//! What a proof leaves behind: its units, its database, its certificate and the work of checking it.
//!
//! `docs/proofs.md` says how the figures were measured.

use super::UnitSizes;

/// Most claims are far cheaper than the largest that fits in a unit, and scouts are units too.
const UNITS_PER_TARGET: f64 = 8.0;
/// The bytes for each unit: of a compacted database, and of a certificate.
const DATABASE_BYTES: f64 = 22.0;
const CERTIFICATE_BYTES: f64 = 11.0;
/// The files of a database that holds next to nothing.
const EMPTY_DATABASE_BYTES: f64 = 4e5;
/// The nodes that solving a certificate's leaves takes, over those of the proof.
const VERIFY_SHARE: f64 = 0.9;

/// Rough figures for a proof with the default `--unit-time`, by workers of one thread.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    pub units: f64,
    pub bytes: f64,
    pub certificate_bytes: f64,
    pub verify_nodes: f64,
}

impl Footprint {
    /// That of a proof of `nodes` by so many `workers`.
    pub fn of(nodes: f64, workers: usize) -> Self {
        let units = UNITS_PER_TARGET * nodes / UnitSizes::default().usual(nodes, workers);
        Self {
            units,
            bytes: if units > 0.0 { EMPTY_DATABASE_BYTES + DATABASE_BYTES * units } else { 0.0 },
            certificate_bytes: CERTIFICATE_BYTES * units,
            verify_nodes: VERIFY_SHARE * nodes,
        }
    }
}
