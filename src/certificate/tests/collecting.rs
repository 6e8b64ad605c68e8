//! Verdicts add up to a proof only if they cover every leaf of the same file.

use serde_json::json;

use super::*;

fn verdict(digest: &str, shard: u64, shards: u64, resolved: u64) -> serde_json::Value {
    json!({
        "valid": true, "digest": digest, "shard": shard, "shards": shards, "solver": "outflank",
        "resolved": resolved, "nodes": 10, "seconds": 1.0, "slowest_seconds": 0.5,
    })
}

/// The leaves of ten that `verdicts` cover, the missing shards, and the verdicts that do not count.
fn collect(verdicts: &[serde_json::Value]) -> (u64, String, usize) {
    let mut collection = Collection::new("ours", 10);
    let text = String::from_iter(verdicts.iter().map(|verdict| format!("{verdict:#}\r\n")));
    let remarks = collection.read(format!("\u{feff}{text}").as_bytes()).unwrap();
    let missing = Vec::from_iter(collection.missing().iter().map(Shard::to_string));
    (collection.tally().resolved, missing.join(" "), remarks.len())
}

#[test]
fn shards_cover_the_leaves_however_they_are_numbered_or_cut() {
    let ours = |shard, shards, resolved| verdict("ours", shard, shards, resolved);
    assert_eq!(collect(&[ours(1, 3, 4), ours(2, 3, 3), ours(0, 3, 3)]), (10, String::new(), 0));
    assert_eq!(collect(&[ours(1, 2, 5), ours(2, 4, 3), ours(4, 4, 2)]), (10, String::new(), 0));
    assert_eq!(collect(&[ours(3, 3, 3), ours(0, 3, 3), ours(1, 3, 4)]), (7, "2/3".into(), 0));
    assert_eq!(collect(&[ours(1, 2, 5), ours(1, 4, 3), ours(2, 4, 3)]), (8, "4/4".into(), 0));
}

#[test]
fn a_sample_another_file_or_no_verdict_covers_nothing() {
    let mut nameless = verdict("ours", 2, 2, 5);
    nameless["digest"].take();
    for other in
        [verdict("ours", 2, 2, 4), verdict("theirs", 2, 2, 5), verdict("ours", 4, 2, 4), nameless]
    {
        assert_eq!(collect(&[verdict("ours", 1, 2, 5), other]), (5, "2/2".into(), 1));
    }
    assert_eq!(collect(&[]), (0, "1/1".into(), 1));
}

#[test]
fn one_false_leaf_outweighs_any_other_verdict() {
    let mut rejection = verdict("ours", 1, 2, 1);
    (rejection["valid"], rejection["error"]) = (false.into(), "line 9: false".into());
    let mut collection = Collection::new("ours", 10);
    collection.read(format!("{rejection}\n{}", verdict("ours", 1, 1, 10)).as_bytes()).unwrap();
    assert_eq!(collection.fault.as_deref(), Some("line 9: false (found by shard 1/2)"));
}
