//! Another database's proofs face the audit rate.

use super::*;
use crate::store::{Intake, SourceId, Store, StoreError};

/// Merges a database in which `source` has `report`ed on each move of `root`. Fails with a refusal.
fn merge(
    rig: &mut Rig,
    root: Position,
    source: Source,
    report: fn(Unit) -> Report,
    is_trusted: bool,
) -> Result<Intake, String> {
    let (folder, mut intake) = (tempfile::tempdir().unwrap(), Intake::default());
    let store = Store::open(folder.path()).unwrap();
    let mut txn = store.transaction();
    let (source, mut moves) = (txn.source_id(&source).unwrap(), Vec::new());
    for (turn, child) in root.children() {
        moves.push((turn, -txn.admit(&report(unsolicited(0, child)).proofs[0], source).unwrap()));
    }
    txn.admit(&Proof::of_moves(root, &moves).unwrap(), SourceId::DERIVED).unwrap();
    store.commit(txn).unwrap();
    let deliver = |parcel| match rig.round(Event::Merge { parcel, is_trusted, ticket: () }) {
        Some(Reply::Merged(merged)) => Ok(merged),
        Some(Reply::Refused(why)) => Err(StoreError::Unwelcome(why)),
        other => panic!("{other:?}"),
    };
    store.send(&mut intake, drop, deliver).map(|()| intake).map_err(|error| error.to_string())
}

fn root() -> Position {
    games(13, 7).find(|root| root.children().all(|(_, child)| value(&child).abs() < 50)).unwrap()
}

fn friend() -> Source {
    Source::worker("friend", "test")
}

#[test]
fn a_merged_proof_is_whole_once_its_audits_have_passed() {
    let mut rig = rig(1.0, 1e9);
    let intake = merge(&mut rig, root(), friend(), truly, false).unwrap();
    assert_eq!((intake.added, intake.audited), (0, root().children().count() as u64));
    assert!(rig.transaction().solution(&root()).unwrap().bounds.value().is_none());
    rig.restart();
    rig.finish(&[1]);
    assert!(rig.is_known(&root()));
}

#[test]
fn by_default_a_false_database_is_found_out_by_the_workers_that_are_there() {
    let mut rig = rig(0.0, 1e9);
    rig.config.audit = AuditRate::DEFAULT;
    rig.restart();
    rig.finish(&[1, 2]);
    assert!(merge(&mut rig, root(), friend(), falsely, false).unwrap().audited > 0);
    rig.finish(&[1, 2]);
    assert!(rig.transaction().ban(&friend()).unwrap().is_some());
    assert_eq!(rig.tables.facts().unwrap(), []);
}

#[test]
fn trust_spares_a_merge_its_audits_and_an_import_cannot_have_one() {
    let mut rig = rig(1.0, 1e9);
    let refusal = merge(&mut rig, root(), Source::import("file"), truly, false).unwrap_err();
    assert!(refusal.contains("--trust") && rig.tables.facts().unwrap().is_empty(), "{refusal}");
    assert_eq!(merge(&mut rig, root(), friend(), truly, true).unwrap().audited, 0);
    assert!(rig.is_known(&root()));
}
