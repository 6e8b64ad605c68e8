use serde_json::json;

use crate::{Site, game};

#[test]
fn analyze_stores_its_proofs_and_never_its_estimates() {
    let site = Site::new();
    assert!(site.record("analyze f5d6 --time 50ms --db a.db")["estimate"].is_object());
    let known = site.record("query f5d6 --db a.db");
    assert_eq!(json!([known["lower"], known["upper"], known["move"]]), json!([-64, 64, null]));

    site.record(&format!("review {} --empties 18 --db a.db", game(14)));
    let again = site.record(&format!("analyze {} --time 1ms --db a.db", game(18)));
    assert_eq!(json!([again["value"], again["nodes"], again["estimate"]]), json!([0, 0, null]));
}

#[test]
fn the_engine_answers_from_the_database() {
    let site = Site::new();
    let proven = site.record("solve start --size 4 --all-moves --db a.db");
    let mut engine = assert_cmd::Command::new(env!("CARGO_BIN_EXE_outflank"));
    engine.args(["engine", "--protocol", "nboard", "--size", "4", "--hash", "1MiB", "--db"]);
    let done = engine.arg(site.path("a.db")).write_stdin("hint 4\ngo\n").output().unwrap();
    let output = String::from_utf8(done.stdout).unwrap();
    let is_hint = |line: &&str| line.starts_with("book ") && line.ends_with(" -10 0 100%");
    assert_eq!(output.lines().filter(is_hint).count(), proven["moves"].as_array().unwrap().len());
    assert_eq!(output.matches("nodestats 0 ").count(), 2, "{output}");
    site.assert_fails("engine --protocol gtp --db missing.db", 1, "no database");
}
