//! Where a job's entries came from.

use super::*;

#[test]
fn sources_and_columns_outlive_a_killed_coordinator() {
    let site = Site::new();
    // Together the rows are too much for one message, and the last is too much for a job to keep.
    let row = |note: String| format!("{},Ann,{note}\n", game(2));
    let rows = row("n".repeat(7000)).repeat(700) + &row("n".repeat(9000));
    fs::write(site.path("games.csv"), format!("moves,black,note\n{rows}")).unwrap();
    let coordinator = site.start("coordinator --listen 127.0.0.1:0");
    let submit = format!("submit games.csv --coordinator {}", coordinator.address());
    site.assert_fails(&format!("{submit} --out a.csv"), 2, "only with --wait");
    assert!(site.start(&submit).ends_with(0).messages().contains("line 702: a job keeps"));
    drop(coordinator);

    let coordinator = site.start("coordinator --listen 127.0.0.1:0");
    let results = format!("jobs results 1 --coordinator {}", coordinator.address());
    let records = site.records(&results);
    assert_eq!(
        records[699]["source"],
        json!({"file": "games.csv", "line": 701, "game": 700, "black": "Ann"})
    );
    assert_eq!(records[699]["columns"], json!({"black": "Ann", "note": "n".repeat(7000)}));
    assert_eq!(records[700]["source"], json!({"file": "games.csv", "line": 702, "game": 701}));
    site.start(&format!("{results} --out a.csv")).ends_with(0);
    assert_eq!(fs::read_to_string(site.path("a.csv")).unwrap().lines().count(), 702);
}

#[test]
fn prove_and_query_write_files_outside_the_database() {
    let site = Site::new();
    fs::write(site.path("games.csv"), format!("moves,note\n{},a\n", game(6))).unwrap();
    for command in ["prove", "query"] {
        site.start(&format!("{command} games.csv --empties 6-7 --out a.jsonl")).ends_with(0);
        let lines = fs::read_to_string(site.path("a.jsonl")).unwrap();
        let last: Value = serde_json::from_str(lines.lines().nth(1).unwrap()).unwrap();
        assert!(last["empties"] == 6 && last["value"] == 0 && last["columns"]["note"] == "a");
    }
    site.assert_fails("query games.csv --out outflank.db/a.csv", 2, "inside the database");
}
