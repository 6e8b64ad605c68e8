//! Commands that open a database themselves.

mod chores;
mod disputes;
mod imports;
mod limits;
mod readers;
mod remote;

use super::*;

#[test]
fn solve_adds_to_a_database_and_query_answers_in_the_orientation_asked() {
    let site = Site::new();
    site.assert_fails("query start", 1, "no database at outflank.db");
    site.record("solve start --size 4");
    assert!(!site.path("outflank.db").exists());

    let first = site.record(&format!("solve {} --db outflank.db", game(16)));
    let second = site.record(&format!("solve {} --db outflank.db", game(16)));
    assert!(first["nodes"] != 0 && second["nodes"] == 0);
    assert_eq!((&second["value"], &second["move"]), (&json!(0), &first["move"]));

    // Half a turn of the board, and the colours exchanged.
    let swap = |cell| [('X', 'O'), ('O', 'X')].iter().find(|s| s.0 == cell).map_or(cell, |s| s.1);
    let text: String = first["position"].as_str().unwrap().chars().map(swap).collect();
    let turned = format!("{}{}", String::from_iter(text[..64].chars().rev()), &text[64..]);
    fs::write(site.path("turned"), &turned).unwrap();
    let &[column, row] = first["move"].as_str().unwrap().as_bytes() else { panic!("{first}") };
    let best = String::from_utf8(vec![b'a' + (b'h' - column), b'1' + (b'8' - row)]).unwrap();
    let answer = site.record("query turned");
    assert_eq!((&answer["position"], &answer["move"]), (&json!(turned), &json!(best)));
    assert_eq!(answer["moves"][0], json!({ "move": best, "lower": 0, "upper": 0 }));
}

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data");

/// A site whose `outflank.db` is a copy of a database in `tests/data`.
fn site_with(name: &str) -> Site {
    let site = Site::new();
    fs::create_dir(site.path("outflank.db")).unwrap();
    for file in fs::read_dir(format!("{DATA}/{name}")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), site.path("outflank.db").join(file.file_name())).unwrap();
    }
    site
}

/// `tests/data/format-1` was written by the first release. Every later one must read it.
#[test]
fn a_database_of_format_1_is_read_and_its_job_resumed() {
    let site = site_with("format-1");
    assert_eq!(site.record("db check")["valid"], true);
    site.record("db merge outflank.db --db merged");
    site.record("db backup copy");
    assert!(fs::read_to_string(site.path("outflank.db/OUTFLANK")).unwrap().ends_with("format 1\n"));
    let four = site.record("query start --size 4 --line");
    assert!(four["value"] == -10 && four["line"].is_array());
    let six = site.record("query c2b4c5d2e4e3d1c1b1d5d6f4b3b2f3f2e2b6 --size 6");
    assert_eq!(six["value"], -4);
    let eight = site.record(&format!("query {}", game(24)));
    assert_eq!((&eight["value"], &eight["move"]), (&json!(0), &json!("f2")));

    let coordinator = site.start("coordinator --listen 127.0.0.1:0");
    let at = format!("--coordinator {}", coordinator.address());
    let jobs = site.records(&format!("jobs list {at}"));
    let states = Vec::from_iter(jobs.iter().map(|job| &job["state"]));
    assert_eq!(states, ["done", "done", "done", "running"]);
    assert_eq!(jobs[3]["priority"], -2);
    let _worker = site.start(&format!("worker {at}"));
    let resumed = site.record(&format!("jobs results 4 --wait {at}"));
    assert!(resumed["value"] == 0 && resumed["empties"] == 13 && resumed["moves"].is_array());

    let positions = |db| site.record(&format!("db stats --db {db}"))["positions"].as_u64().unwrap();
    assert!(
        positions("merged") == positions("copy") && positions("copy") < positions("outflank.db")
    );
    assert!(fs::read_to_string(site.path("outflank.db/OUTFLANK")).unwrap().ends_with("format 5\n"));
}

/// Every later release must read `tests/data/format-2`, and `export-1.csv.zst`, its export.
#[test]
fn a_database_of_format_2_is_read_with_its_import_evidence_bar_and_open_audit() {
    let site = site_with("format-2");
    let stats = site.record("db stats");
    assert_eq!((&stats["positions"], &stats["imported"]), (&json!(9), &json!(1)));
    assert_eq!(stats["sources"][2]["nodes"], 16_707);
    assert_eq!(site.record("db check")["valid"], true);
    fs::copy(format!("{DATA}/export-1.csv.zst"), site.path("export")).unwrap();
    assert_eq!(site.record("db import export --db imported")["added"], 9);
    for db in ["outflank.db", "imported"] {
        let four = site.record(&format!("query start --size 4 --line --db {db}"));
        assert!(four["value"] == -10 && four["line"].is_array());
        let eight = site.record(&format!("query {} --db {db}", game(24)));
        assert!(eight["value"] == 0 && eight["imported"] == true);
    }

    let coordinator = site.start("coordinator --listen 127.0.0.1:0 --audit 1");
    let at = format!("--coordinator {}", coordinator.address());
    assert_eq!(site.record(&format!("status {at}"))["audits"], 1);
    site.assert_fails(&format!("worker {at} --name faulty"), 1, "barred");
    let _auditor = site.start(&format!("worker {at} --name two"));
    assert_eq!(site.record(&format!("jobs results 3 --wait {at}"))["value"], 0);
}

/// Every later release must read `tests/data/format-3`, before its facts are packed and after.
#[test]
fn a_database_of_format_3_is_read_with_its_costs_book_and_job_and_then_packed() {
    let site = site_with("format-3");
    for format in ["format 3\n", "format 5\n"] {
        assert!(fs::read_to_string(site.path("outflank.db/OUTFLANK")).unwrap().ends_with(format));
        let checked = site.record("db check");
        assert_eq!((&checked["valid"], &checked["positions"]), (&json!(true), &json!(13)));
        let known = site.record(&format!("query {} --line", game(16)));
        assert!(known["value"] == 0 && known["total_nodes"] == 84_791 && known["line"][15] == "h6");
        assert_eq!(site.record("book show f5")["games"]["draws"], 1);
        site.record("db compact");
    }

    let coordinator = site.start("coordinator --listen 127.0.0.1:0");
    let at = format!("--coordinator {}", coordinator.address());
    site.record(&format!("db revoke --worker example {at}"));
    assert_eq!(site.record(&format!("query {} {at}", game(16)))["value"], json!(null));
    let _worker = site.start(&format!("worker {at} --name other"));
    assert_eq!(site.record(&format!("jobs results 1 --wait {at}"))["value"], 0);
}

/// Every later release must read `tests/data/format-4`, which has packs and what was revoked in them.
#[test]
fn a_database_of_format_4_is_read_with_its_packs_and_its_bar_becomes_a_revocation() {
    let site = site_with("format-4");
    assert_eq!(site.record("db merge outflank.db --db merged")["added"], 13);
    for format in ["format 4\n", "format 5\n"] {
        assert!(fs::read_to_string(site.path("outflank.db/OUTFLANK")).unwrap().ends_with(format));
        assert_eq!(site.record("db check")["valid"], true);
        let known = site.record(&format!("query {} --line", game(16)));
        assert!(known["value"] == 0 && known["imported"].is_null());
        assert_eq!(site.record(&format!("query {}", game(24)))["imported"], true);
        assert!(site.record("query start --size 4")["value"].is_null());
        site.record("db compact");
    }
    assert!(site.path("outflank.db/REVOKED").exists());
    site.record("db readmit --worker faulty");
}
