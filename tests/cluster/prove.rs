//! `prove`: a coordinator and its workers in one process.

use super::*;

#[test]
fn it_agrees_with_solve_on_every_move_and_proves_a_line_that_a_second_run_only_reads() {
    let site = Site::new();
    let input = game(20);
    let proved = site.record(&format!("prove {input} --all-moves --line --workers 2"));
    let solved = site.record(&format!("solve {input} --all-moves"));
    assert_eq!((&proved["value"], &proved["moves"]), (&json!(0), &solved["moves"]));
    assert_eq!(proved["move"], proved["line"][0]);

    let line = proved["line"].as_array().unwrap().iter().map(|turn| turn.as_str().unwrap());
    let mut played = game(20).to_owned();
    let mut positions = Vec::new();
    for turn in line.filter(|&turn| turn != "pass") {
        played += turn;
        positions.push(played.clone());
    }
    let along = site.records(&format!("solve {}", positions.join(" ")));
    assert!(along.iter().all(|record| record["value"] == 0));
    assert_eq!(along.last().unwrap()["move"], Value::Null, "the line stops short");

    let mut expected = proved;
    (expected["nodes"], expected["seconds"]) = (json!(0), json!(0.0));
    assert_eq!(site.record(&format!("prove {input} --all-moves --line")), expected);
    assert_eq!(site.record(&format!("query {input} --line")), expected);
}

#[test]
fn an_auditor_does_not_find_the_proof_in_a_shared_table() {
    let audited = format!("prove {} --workers 2 --threads 1 --audit 1", game(16));
    let record = Site::new().record(&audited);
    let [proof, all] = ["nodes", "total_nodes"].map(|field| record[field].as_u64().unwrap());
    assert!(all - proof > proof / 10, "{record}");
}

#[test]
fn goals_are_settled_on_every_board_and_bad_entries_keep_their_place() {
    let site = Site::new();
    let lines = [game(14), "f5d6c5f6e7f4g5e6e3", "f5f5", "-----OX--XO----- X", game(15), "a1"];
    fs::write(site.path("list"), lines.join("\n")).unwrap();
    let records = site.start("prove list --wld --json").ends_with(2).records();
    assert_eq!(Vec::from_iter(records.iter().map(|record| &record["id"])), [1, 2, 3, 4, 5, 6]);
    assert_eq!([0, 1, 4].map(|index| &records[index]["value"]), [0, -64, 0]);
    assert!(records[3]["upper"].as_i64().unwrap() < 0);
    assert!(records[2]["error"].is_string() && records[5]["error"].is_string());

    assert_eq!(site.record("prove start --size 4 --at-least -10")["lower"], -10);
    assert_eq!(site.record("prove start --size 4 --at-most -10")["value"], -10);
    fs::write(site.path("wrong"), "-----OX--XO----- X; B1:-8;").unwrap();
    site.assert_fails("prove wrong --check", 1, "mismatch");
    site.assert_fails("prove start --workers 0", 2, "--listen");
}

#[test]
fn a_proof_resumes_after_kills_and_a_signal() {
    let site = Site::new();
    let prove = format!("prove {} --workers 2", game(25));
    for (signal, units) in [("KILL", 3), ("INT", 8), ("KILL", 14)] {
        let process = site.start(&format!("{prove} --listen 127.0.0.1:0"));
        site.await_units(&process.address(), units);
        let process = process.signal(signal);
        if signal == "INT" {
            let process = process.ends_with(130);
            assert!(process.output().is_empty() && process.messages().contains("resume"));
        }
    }
    let last = site.start(&format!("{prove} --json")).ends_with(0);
    assert!(last.messages().contains("resuming job 1 after"), "{}", last.messages());
    let [proved] = last.records().try_into().unwrap();
    assert_eq!(proved["value"], 0);
    let reply = site.record(&format!("query {}{}", game(25), proved["move"].as_str().unwrap()));
    assert_eq!(reply["value"], 0);
    assert_eq!(site.record(&prove)["nodes"], 0);
}

#[test]
fn shorter_units_give_the_same_value_from_more_stored_positions() {
    let site = Site::new();
    let stored = |time: &str| {
        let proved = site.record(&format!("prove {} --unit-time {time} --db {time}.db", game(18)));
        assert_eq!(proved["value"], 0);
        site.record(&format!("db stats --db {time}.db"))["positions"].as_u64().unwrap()
    };
    assert!(stored("1ms") > stored("30s"));
}

#[test]
fn it_leaves_the_unfinished_job_of_another_run_to_a_coordinator() {
    let site = Site::new();
    let abandoned = site.start(&format!("prove {} --workers 0 --listen 127.0.0.1:0", game(12)));
    site.await_units(&abandoned.address(), 0);
    drop(abandoned);
    assert_eq!(site.record("prove start --size 4")["value"], -10);
    assert_eq!(site.record(&format!("query {}", game(12)))["value"], Value::Null);

    let coordinator = site.start("coordinator --listen 127.0.0.1:0");
    let at = format!("--coordinator {}", coordinator.address());
    let _worker = site.start(&format!("worker {at}"));
    assert_eq!(site.record(&format!("jobs results 1 --wait {at}"))["value"], 0);
}

#[test]
fn each_row_of_a_list_of_claims_is_proved_within_its_own_window() {
    let site = Site::new();
    let board = site.record(&format!("solve {} --at-least -64", game(20)))["position"].clone();
    let row = |window| format!("{};,{window}\n", board.as_str().unwrap());
    let rows = ["-64,-10", "8,64", "-64,0", "0,64"].map(row).concat();
    fs::write(site.path("claims.csv"), format!("obf,alpha,beta\n{rows}")).unwrap();
    let records = site.records("prove claims.csv");
    let bound = |row: usize, side: &str| records[row][side].as_i64().unwrap();
    assert!((-10..=0).contains(&bound(0, "lower")) && (0..=8).contains(&bound(1, "upper")));
    assert_eq!((bound(2, "lower"), bound(3, "upper")), (0, 0));
}

#[test]
fn the_start_of_8x8_reports_its_progress_and_keeps_it() {
    let site = Site::new();
    let first = site.start("prove start --workers 1 --listen 127.0.0.1:0");
    site.await_units(&first.address(), 1);
    drop(first);
    let second = site.start("prove start --workers 0 --listen 127.0.0.1:0");
    let job = site.record(&format!("jobs list --coordinator {}", second.address()));
    assert!(job["units"].as_u64() >= Some(1) && job["likely"].is_i64(), "{job}");
    assert!(job["answered"] == 0 && second.messages().contains("resuming job 1 after"), "{job}");
}
