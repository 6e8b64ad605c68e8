//! `analyze` and `review`.

use serde_json::{Value, json};

use super::{BOARD, records, run};

/// A game in which every position is worth 0.
const PERFECT: &str = "f5d6c3d3c4f4f6f3e6e7d7c5b6d8c6c7d2b5a5a6a7g5e3b4c8g6g4c2e8d1f7e2g3h4f1e1f2g1\
                       b1f8g8b3h3b2h5b7a3a4a1a2c1h2h1g2b8a8g7h8h7h6";

#[test]
fn analyze_labels_an_estimate_and_turns_exact_when_it_can() {
    let opening = &records(&["analyze", "f5d6", "--time", "50ms"], "")[0];
    assert_eq!([&opening["lower"], &opening["upper"]], [-64, 64]);
    assert_eq!([&opening["value"], &opening["move"]], [&Value::Null; 2]);
    let estimate = &opening["estimate"];
    assert!(estimate["score"].as_i64().unwrap().abs() <= 8, "{estimate}");
    assert!(["c3", "c4", "c5", "c6", "c7"].contains(&estimate["move"].as_str().unwrap()));
    assert!(estimate["depth"].as_u64() >= Some(2) && estimate["confidence"].as_f64() < Some(1.0));
    assert!(run(&["analyze", "f5d6", "--time", "50ms"], "").output.contains("not proven"));

    let ending = &records(&["analyze", BOARD, "--time", "1h"], "")[0];
    assert_eq!(
        json!([ending["value"], ending["move"], ending["estimate"]]),
        json!([18, "g8", null])
    );
    assert_eq!(run(&["analyze", "start", "--time", "5"], "").status, Some(2));
}

#[test]
fn a_perfect_game_loses_nothing() {
    let review = &records(&["review", PERFECT, "--empties", "16"], "")[0];
    assert_eq!(
        json!([review["value"], review["result"], review["turning_point"]]),
        json!([0, 0, null])
    );
    let moves = review["moves"].as_array().unwrap();
    assert_eq!([&moves[0]["number"], &moves[moves.len() - 1]["number"]], [45, 60]);
    assert!(moves.iter().all(|step| step["loss"] == 0 && step["best"] == step["move"]));
}

#[test]
fn a_review_finds_the_mistake_that_solve_finds() {
    let before = &PERFECT[..2 * 46];
    let solved = &records(&["solve", before, "--all-moves"], "")[0];
    let worst = solved["moves"].as_array().unwrap().last().unwrap();
    let (name, loss) = (worst["move"].as_str().unwrap(), -worst["lower"].as_i64().unwrap());
    let game = format!("{before}{name}");

    let arguments = ["review", &game, "--empties", "30", "--exact", "15", "--time", "1ms"];
    let review = &records(&arguments, "")[0];
    let (moves, turn) = (review["moves"].as_array().unwrap(), &review["turning_point"]);
    assert_eq!(moves[moves.len() - 1]["loss"], loss);
    assert_eq!(
        json!([turn["number"], turn["move"], turn["from"], turn["to"], turn["proven"]]),
        json!([47, name, "draw", "loss", true])
    );
    assert!(moves[0]["value"].is_null() && moves[0]["loss"].is_null());
    assert!(moves[0]["estimate"]["score"].is_i64() && moves[0]["estimated_loss"].is_i64());
    let table = run(&arguments, "").output;
    assert!(table.contains("turned at move 47") && table.contains('~'), "{table}");
}

#[test]
fn a_review_goes_on_after_a_bad_game_and_checks_a_record() {
    let games = format!("f5f5\n\n{PERFECT} 33-31\n\nf5d6\n");
    let done = run(&["review", "-", "--empties", "6", "--check", "--json"], &games);
    let has_error = |record: &Value| record["error"].is_string();
    assert_eq!(Vec::from_iter(done.records().iter().map(has_error)), [true, false, true]);
    assert!(
        done.status == Some(1) && done.messages.contains("mismatch: game 2"),
        "{}",
        done.messages
    );
}

#[test]
fn json_logs_hold_errors_too() {
    let failed = run(&["analyze", "f5f5", "--log-format", "json"], "");
    let event: Value = serde_json::from_str(&failed.messages).unwrap();
    assert!(event["level"] == "ERROR" && event["message"].as_str().unwrap().contains("illegal"));
}

#[test]
fn analyze_gives_every_move_and_a_line_at_the_depth_asked() {
    let record = &records(&["analyze", "f5d6c3", "--depth", "6", "--all-moves", "--line"], "")[0];
    let (moves, estimate) = (record["moves"].as_array().unwrap(), &record["estimate"]);
    assert!(moves.len() == 4 && record["line"].is_null(), "{record}");
    assert!(
        moves.iter().all(|it| it["estimate"]["depth"] == 6 && it["estimate"]["error"].is_f64())
    );
    let line = estimate["line"].as_array().unwrap();
    assert!(line.len() == 6 && line[0] == estimate["move"] && line[0] == moves[0]["move"]);
    let played = String::from_iter(line.iter().map(|name| name.as_str().unwrap()));
    assert_eq!(
        records(&["analyze", &format!("f5d6c3{played}"), "--depth", "1"], "")[0]["empties"],
        51
    );

    let [analysed, solved] = ["analyze", "solve"]
        .map(|command| records(&[command, &PERFECT[..100], "--all-moves", "--line"], "").remove(0));
    assert_eq!(analysed["line"].as_array().unwrap().len(), 10);
    let values = |record: &Value| {
        Vec::from_iter(record["moves"].as_array().unwrap().iter().map(|it| it["lower"].clone()))
    };
    assert_eq!(values(&analysed), values(&solved));
}

#[test]
fn a_summary_is_of_the_player_named_and_solve_reads_its_worst_positions() {
    let before = &PERFECT[..2 * 48];
    let solved = &records(&["solve", before, "--all-moves"], "")[0];
    let worst = solved["moves"].as_array().unwrap().last().unwrap();
    let (name, loss) = (worst["move"].as_str().unwrap(), -worst["lower"].as_i64().unwrap());
    let games = format!(
        "moves,black,white\n{before}{name},Ann Lee,Bo\n{PERFECT},Bo,Ann Lee\n{PERFECT},Bo,Cy\n"
    );
    let arguments = ["review", "-", "--empties", "12", "--player", "lee", "--summary"];
    let [ann] = &records(&arguments, &games)[..] else { panic!("one player was named") };
    assert_eq!(
        json!([ann["player"], ann["games"], ann["phases"]["endgame"]["loss"]]),
        json!(["Ann Lee", 2, loss])
    );
    assert_eq!(ann["thrown_away"]["draw_to_loss"], 1);
    let [again] = &records(&["solve", "-"], &run(&arguments, &games).output)[..] else { panic!() };
    assert!(
        again["position"] == solved["position"] && again["position"] == ann["worst"][0]["position"]
    );
}

/// A table of two games in which Black's c1 turns a draw into a loss, and a perfect one.
fn club() -> String {
    let lost = format!("{}c1", &PERFECT[..2 * 46]);
    format!("moves,black,white\n{lost},=Ann Lee,Bo\n{lost},Bo,=Ann Lee\n{PERFECT},Bo,Cy\n")
}

#[test]
fn a_review_is_headed_by_its_players_and_has_a_row_for_each_move() {
    let review =
        |more: &[&str]| run(&[&["review", "-", "--empties", "15"], more].concat(), &club());
    let table = review(&[]).output;
    assert!(table.starts_with("Game 1: =Ann Lee (Black) against Bo (White)\n"), "{table}");
    assert!(table.contains("47 (proven): Black's c1 made a draw a loss; a3 is better"), "{table}");
    assert!(table.contains("Black lost 6 discs.\nWhite lost 0 discs."), "{table}");
    let hasty = review(&["--exact", "0", "--time", "1ns", "--json"]).records();
    assert_eq!(hasty[0]["black"]["proven"], false);

    let text = review(&["--format", "csv"]).output;
    let rows = csv::Reader::from_reader(text.as_bytes()).into_deserialize().map(Result::unwrap);
    let rows: Vec<std::collections::HashMap<String, String>> = rows.collect();
    let names =
        ["id", "number", "move", "loss", "better", "turning_point", "source.black", "other"];
    assert_eq!(
        names.map(|name| &*rows[1][name]),
        ["1", "47", "c1", "6", "a3", "proven", "'=Ann Lee", ""]
    );
    assert!(rows.len() >= 2 + 2 + 15);
    assert_eq!(review(&["--format", "csv", "--summary"]).status, Some(2));

    #[cfg(feature = "parquet")]
    {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("moves.parquet");
        assert_eq!(review(&["--out", path.to_str().unwrap()]).status, Some(0));
        let again = records(&["analyze", path.to_str().unwrap(), "--depth", "1"], "");
        assert!(
            again
                .iter()
                .map(|it| it["position"].as_str().unwrap())
                .eq(rows.iter().map(|it| it["position"].trim_start_matches('\'')))
        );
    }
}

#[test]
fn puzzles_are_of_the_player_named_and_solve_bears_them_out() {
    assert_eq!(records(&["puzzles", "-"], &club()).len(), 2);
    assert_eq!(records(&["puzzles", "-", "--empties", "6-13"], &club()).len(), 0);
    let arguments = ["puzzles", "-", "--player", "lee"];
    let [puzzle] = &records(&arguments, &club())[..] else { panic!("Lee erred once") };
    assert_eq!(
        json!([
            puzzle["id"],
            puzzle["played"],
            puzzle["move"],
            puzzle["solutions"],
            puzzle["value"]
        ]),
        json!([1, "c1", "a3", ["a3"], 0])
    );
    let solved = &records(&["solve", "-", "--all-moves"], &run(&arguments, &club()).output)[0];
    assert_eq!([&solved["position"], &solved["moves"]], [&puzzle["position"], &puzzle["moves"]]);
    let text = run(&["puzzles", "-", "--format", "csv"], &club()).output;
    assert!(text.contains(",number,played,solutions,") && text.contains(",47,c1,a3,"), "{text}");
    assert_eq!(run(&["puzzles", BOARD], "").status, Some(2));
}
