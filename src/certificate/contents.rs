//! A certificate's records as bounds, for those who read it in place of a database.

use std::{fs::File, io::Read, path::Path};

use super::{
    Counts, Leaf, Verifier, VerifyError,
    claim::Cited,
    read::{Lines, Reason},
    verify::Found,
};
use crate::{game::Move, store::Proof};

/// Whether `path` is a regular file that begins as a certificate does, of whatever format.
pub(crate) fn is_certificate(path: &Path) -> bool {
    let begins = |file| matches!(Lines::open(file), Ok(_) | Err(VerifyError::Newer(_)));
    path.is_file() && File::open(path).is_ok_and(begins)
}

/// Checks the structure of `file`, and gives `take` each record with its line. They mean nothing
/// unless it succeeds, and are then as true as the leaves.
pub(crate) fn read_bounds(
    file: impl Read,
    mut take: impl FnMut(u64, Proof),
) -> Result<Counts, VerifyError> {
    let mut verifier = Verifier::open(file)?;
    verifier.read_whole(|found| {
        if let Found::Record(Cited { claim, line }, reason) = found {
            let Leaf { position, bounds, .. } = claim.into();
            let best = match reason {
                Reason::Play(name) => Move::from_name(&name, position.size()),
                Reason::All | Reason::Leaf { .. } => None,
            };
            let proof = Proof::imported(position, bounds, best);
            take(line, proof.map_err(|fault| VerifyError::at(line, fault))?);
        }
        Ok(())
    })?;
    Ok(verifier.counts())
}
