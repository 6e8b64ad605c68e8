use outflank::{Move, Position};
use serde_json::json;

use super::*;

#[test]
fn the_record_has_the_documented_fields() {
    let mut record = records(&["solve", BOARD], "").remove(0);
    assert!(record["nodes"].take().as_u64() > Some(0) && record["seconds"].take().is_f64());
    let expected = json!({"id": 1, "position": BOARD, "empties": 14, "lower": 18, "upper": 18,
        "value": 18, "move": "g8", "settled": true, "nodes": null, "seconds": null});
    assert_eq!(record, expected);
}

#[test]
fn a_board_is_no_flag_wherever_it_stands() {
    let (cells, single) =
        (&BOARD[..64], "-XXXXXX---XOOOO--XOXXOOX-OOOOOOOOOOOXXOOOOOXXOOX--XXOO----XXXXX- X");
    let records = records(&["solve", "--line", BOARD, "--threads", "2", single, cells, "X"], "");
    assert_eq!(records.iter().map(|record| &record["value"]).collect::<Vec<_>>(), [18, 10, 18]);
    let mistyped = run(&["solve", &BOARD[1..]], "");
    assert!(mistyped.status == Some(2) && mistyped.messages.contains("63 cells"));
    let unknown = run(&["solve", BOARD, "--jsno"], "");
    assert!(unknown.status == Some(2) && unknown.messages.contains("--jsno"));
}

#[test]
fn each_goal_is_settled() {
    let bounds = |goal: &[&str], input: &str| {
        let record = records(&[&["solve", "-"], goal].concat(), input).remove(0);
        let bounds = (record["lower"].as_i64().unwrap(), record["upper"].as_i64().unwrap());
        assert!(bounds.0 <= 18 && 18 <= bounds.1, "{record}");
        assert_eq!(record["value"].is_null(), bounds.0 < bounds.1);
        bounds
    };
    assert!(bounds(&["--wld"], BOARD).0 > 0);
    assert_eq!(bounds(&["--at-least", "17"], BOARD).0, 18);
    assert_eq!(bounds(&["--at-least", "19"], BOARD).1, 18);
    assert_eq!(bounds(&["--at-most", "18"], BOARD).1, 18);
    assert!(bounds(&["--at-most", "-4"], BOARD).0 > -4);
    assert_eq!(bounds(&["--wld"], &format!("obf,alpha,beta\n{BOARD};,16,20")), (18, 18));
    assert_eq!(run(&["solve", BOARD, "--wld", "--at-least", "2"], "").status, Some(2));
}

#[test]
fn all_moves_and_the_line_are_exact() {
    let record = records(&["solve", BOARD, "--all-moves", "--line"], "").remove(0);
    let moves = record["moves"].as_array().unwrap();
    assert!(moves.iter().all(|turn| turn["lower"] == turn["upper"]));
    let values: Vec<_> = moves.iter().map(|turn| &turn["lower"]).collect();
    assert_eq!(values, [18, 12, 6, 6, 4, -4, -22, -24]);

    let mut position: Position = BOARD.parse().unwrap();
    let mut scored = String::new();
    for (name, value) in record["line"].as_array().unwrap().iter().zip([-18, 18].iter().cycle()) {
        let turn = Move::from_name(name.as_str().unwrap(), position.size()).unwrap();
        position = position.play(turn).unwrap();
        scored += &format!("{position}; {value};\n");
    }
    assert!(position.is_over());
    assert_eq!(run(&["solve", "-", "--check"], &scored).status, Some(0));
}

#[test]
fn faults_that_other_solvers_shipped_are_absent() {
    let recoloured = [
        "XOXX---XOOOXXOOXOOOOXXXXOOXXOXX-OXXOOOXOOOOOOOO-XXXXXXX-OO-OOXXX X",
        "XOXX---XXXOXXOOXXXOOXXXXOOXXOXX-OXXXOOXOOOOOOOO-XXXXXXX-OO-OOXXX X",
    ];
    let leak = "--OX-OO---OOOO-X-OOOO-OX-OOOOOXXXOOXXOXX-OOOOOOXXOXX-O-XO--XXXXX X";
    let wipe_out = "f5d6c5f6e7f4g5e6e3";
    let found = records(&["solve", recoloured[0], recoloured[1], leak, leak, wipe_out], "");
    let values: Vec<_> = found.iter().map(|record| &record["value"]).collect();
    assert_eq!(values, [-2, 10, 32, 32, -64]);
    assert_eq!([&found[2]["move"], &found[3]["move"]], ["g7", "g7"]);
    assert!(found[4]["move"].is_null() && found[4]["position"].as_str().unwrap().ends_with(" O"));
    assert_eq!(records(&["solve", "start", "--size", "4"], "")[0]["value"], -10);
}

#[test]
fn a_record_that_ends_in_a_pass_keeps_it() {
    let game = "(;GM[Othello]B[d3]W[c3]B[b3]W[b2]B[f5]W[a3]B[a1]W[c1]B[PA];)";
    let record = records(&["solve", "-", "--at-least", "-64", "--all-moves"], game).remove(0);
    assert!(record["position"].as_str().unwrap().ends_with(" O"));
    assert_eq!(record["moves"].as_array().unwrap().len(), 2);
}

#[test]
fn bad_entries_keep_their_place_and_the_rest_are_solved() {
    let run = run(&["solve", "-", "missing.obf", "--json"], &format!("{BOARD}\nf5f5\n{BOARD}\n"));
    let records = run.records();
    assert_eq!(run.status, Some(2));
    assert_eq!(records.iter().map(|record| &record["id"]).collect::<Vec<_>>(), [1, 2, 3, 4]);
    assert!(records[1]["error"].as_str().unwrap().starts_with("standard input, line 2: move 2"));
    assert_eq!(records[2]["value"], 18);
    assert_eq!(records[3]["error"], "missing.obf: no such file");
}

#[test]
fn check_compares_the_value_and_the_moves() {
    let status = |scores: &str, flags: &[&str]| {
        run(&[&["solve", "-", "--check"], flags].concat(), &format!("{BOARD}; {scores}")).status
    };
    assert_eq!(status("G8:+18; H1:+12;", &["--all-moves"]), Some(0));
    assert_eq!(status("G8:+18; H1:+12;", &["--wld"]), Some(0));
    assert_eq!(status("G8:+16;", &[]), Some(1));
    assert_eq!(status("G8:-2;", &["--wld"]), Some(1));
    assert_eq!(status("H1:+18; G8:+12;", &[]), Some(1));
    assert_eq!(status("G8:+18; H1:+10;", &["--all-moves"]), Some(1));
    assert_eq!(status("", &[]), Some(2));
}

#[test]
fn a_game_is_taken_at_the_empties_asked_for() {
    let game = "b1a1a2c1d4a3d1b4a4c4";
    assert_eq!(records(&["solve", game, "--size", "4", "--empties", "9"], "")[0]["value"], 10);
    assert_eq!(run(&["solve", "f5d6", "--empties", "9"], "").status, Some(2));
}

#[test]
fn people_get_a_diagram_that_is_valid_input_or_a_table() {
    let page = run(&["solve", BOARD], "").output;
    let (diagram, result) = page.split_once("\n\n").unwrap();
    assert_eq!(records(&["solve", "-"], diagram)[0]["position"], BOARD);
    assert!(result.starts_with("Value  +18 (Black wins)\nMove   g8\n"), "{page}");
    let table = run(&["solve", BOARD, BOARD], "").output;
    let widths: Vec<_> = table.lines().take(3).map(str::len).collect();
    assert_eq!(widths, [widths[0]; 3], "{table}");
}

#[test]
fn perft_counts_leaves_and_completions_name_the_flags() {
    assert_eq!(records(&["perft", "9"], ""), [json!({"depth": 9, "leaves": 3_005_288})]);
    assert!(run(&["completions", "bash"], "").output.contains("--all-moves"));
}

#[test]
fn wthor_name_files_may_stand_among_other_input() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("WTH.JOU");
    std::fs::write(&path, [&[20, 24, 1, 2, 0, 0, 0, 0, 1][..], &[0; 27]].concat()).unwrap();
    let names = path.to_str().unwrap();
    let among = run(&["solve", names, BOARD, "--json"], "");
    assert!(among.status == Some(0) && among.messages.contains("names of players"));
    assert_eq!(among.records()[0]["id"], 1);
    assert_eq!(run(&["solve", names], "").status, Some(2));
}

#[test]
fn a_board_may_have_more_than_32_moves() {
    let board = "XO------OXO-OOO-----XXO--OX--XX-XO--OXO--XX-XX---OOOXOO--------- X";
    let record = records(&["solve", board, "--all-moves", "--at-most", "64"], "").remove(0);
    assert_eq!(record["moves"].as_array().unwrap().len(), 33);
}

#[test]
fn a_budget_leaves_records_unsettled_and_gives_status_3() {
    let solve = |budget: &[&str], more: &str| {
        run(&[&["solve", "-", "--json"], budget].concat(), &format!("f5d6\n{BOARD}\n{more}"))
    };
    for (budget, is_second_settled) in [
        (["--entry-nodes", "1e6"], true),
        (["--max-nodes", "1000000"], false),
        (["--time", "50ms"], false),
    ] {
        let run = solve(&budget, "");
        let records = run.records();
        assert_eq!((run.status, records.len()), (Some(3), 2), "{}", run.messages);
        assert!(records[0]["settled"] == false && records[0]["value"].is_null());
        assert_eq!(records[1]["settled"], is_second_settled);
        let nodes = records[0]["nodes"].as_u64().unwrap();
        assert!(budget[0] == "--time" || (1_000_000..1_200_000).contains(&nodes), "{nodes}");
    }
    assert_eq!(solve(&["--max-nodes", "1e4"], "f5f5").status, Some(2));
    let refused = solve(&["--max-nodes", "-1"], "");
    assert!(refused.status == Some(2) && refused.messages.contains("2e7"));

    let window =
        records(&["solve", "-", "--max-nodes", "1e9"], &format!("obf,alpha,beta\n{BOARD};,-64,0"));
    assert!(window[0]["alpha"] == -64 && window[0]["beta"] == 0 && window[0]["settled"] == true);
}
