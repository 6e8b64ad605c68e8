//! From a database to a certificate's file.
//!
//! Claims that are equally far from the end of the game do not rest on each other, so a batch of
//! them is looked up on all threads. The draft of the file is the only checkpoint.

use std::{io, path::Path};

use rayon::prelude::*;

use super::{
    Counts, MOST_ROOT_LINES, Statement,
    draft::Draft,
    error::ScratchError,
    lines::{BATCH, Writer},
};
use crate::{
    game::Bounds,
    store::{Problem, StoreError, Tables, Transaction},
};

/// Why there is no certificate.
#[derive(Debug, thiserror::Error)]
pub(crate) enum WriteError {
    #[error("the database proves only {1} for {0}; run `outflank prove` with the same goal first")]
    Unproven(String, Bounds),
    #[error("the database has lost the proof of `{0}`; restore it from a backup")]
    Unsupported(String),
    #[error("a certificate holds at most {MOST_ROOT_LINES} roots and moves of roots")]
    TooManyRoots,
    #[error("stopped")]
    Stopped,
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Scratch(#[from] ScratchError),
    #[error(transparent)]
    Output(#[from] io::Error),
}

/// Writes the certificate of `statement`, which has a root, to `target` with the current pool of
/// threads. It goes on from the draft that an earlier call left, if that still holds.
///
/// `go_on` is told what has been written, and stops it by returning `false`.
pub(crate) fn write(
    tables: &(dyn Tables + Sync),
    statement: &Statement,
    target: &Path,
    mut go_on: impl FnMut(Counts) -> bool,
) -> Result<Counts, WriteError> {
    let (txn, mut draft) = (Transaction::new(tables), Draft::open(target)?);
    let resumed = Writer::resume(&txn, statement, draft.contents()?, &mut go_on)?;
    let mut finish = |mut writer: Writer, draft: &mut Draft| {
        while !writer.has_end {
            if !go_on(writer.counts) {
                return Err(WriteError::Stopped);
            }
            draft.append(&writer.records(|claims| {
                let grounds = |txn: &mut Transaction, claim| statement.grounds(txn, claim);
                claims.par_iter().map_init(|| Transaction::new(tables), grounds).collect()
            })?)?;
        }
        Ok(writer.counts)
    };
    let written = match resumed.map(|writer| finish(writer, &mut draft)) {
        // A revocation may have taken away what the draft's choice of moves needs.
        None | Some(Err(WriteError::Unsupported(_))) => {
            begin(&txn, statement, &mut draft).and_then(|writer| finish(writer, &mut draft))
        }
        Some(written) => written,
    };
    match written {
        Ok(_) => draft.publish()?,
        Err(WriteError::Unsupported(_)) => draft.discard()?,
        Err(_) => {}
    }
    written
}

/// Starts `draft` afresh, with the roots.
fn begin<'a>(
    txn: &'a Transaction<'a>,
    statement: &Statement,
    draft: &mut Draft,
) -> Result<Writer<'a>, WriteError> {
    let (mut writer, first_line) = Writer::start(txn);
    draft.clear()?;
    draft.append(&[first_line])?;
    for roots in statement.roots.chunks(BATCH) {
        let lines = roots.iter().map(|root| writer.root(root));
        draft.append(&lines.collect::<Result<Vec<_>, _>>()?)?;
    }
    Ok(writer)
}

/// The certificate of a small `problem` as plain text, made on this thread and with no file.
pub(crate) fn text(txn: &Transaction, problem: &Problem) -> Result<String, WriteError> {
    let mut statement = Statement::default();
    statement.add(txn, problem)?;
    let (mut writer, mut text) = Writer::start(txn);
    text += &writer.root(&statement.roots[0])?;
    while !writer.has_end {
        let grounds = |claims: &[_]| claims.iter().map(|it| statement.grounds(txn, it)).collect();
        text.extend(writer.records(grounds)?);
    }
    Ok(text)
}
