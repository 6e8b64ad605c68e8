//! `plan`: the price of a proof.

use super::*;

fn number(record: &Value, field: &str) -> f64 {
    record[field].as_f64().unwrap()
}

#[test]
fn it_is_near_the_real_cost_and_repeats_with_its_seed() {
    let site = Site::new();
    let plan = format!("plan {} --seed 5", game(23));
    let (first, second) = (site.record(&plan), site.record(&plan));
    for field in ["units", "nodes", "nodes_low", "nodes_high"] {
        assert_eq!(first[field], second[field]);
    }
    let [low, nodes, high] =
        ["nodes_low", "nodes", "nodes_high"].map(|field| number(&first, field));
    assert!(low < nodes && nodes < high, "{first}");
    assert!(number(&first, "units") > 1.0 && number(&first, "core_seconds") > 0.0, "{first}");
    let real = number(&site.record(&format!("solve {}", game(23))), "nodes");
    assert!((0.2..5.0).contains(&(nodes / real)), "{first}, against {real}");

    let easy = site.record(&format!("{plan} --at-least -30"));
    assert!(number(&easy, "nodes") < nodes / 4.0, "{easy}");
    assert!(!site.path("outflank.db").exists());
}

#[test]
fn a_list_is_ranked_and_its_total_counts_shared_work_once() {
    let site = Site::new();
    let list = format!("plan {0} {1} {0} --at-least -10", game(21), game(16));
    let [dear, cheap, _] = site.records(&list).try_into().unwrap();
    assert!(number(&cheap, "nodes") < number(&dear, "nodes"), "{cheap} {dear}");
    let table = site.start(&list).ends_with(0).output();
    let firsts = Vec::from_iter(table.lines().filter_map(|line| line.split_whitespace().next()));
    assert_eq!(firsts, ["id", "2", "1", "3", "total", "roughly"], "{table}");

    let total = |inputs: &str| site.record(&format!("plan {inputs} --at-least -10 --total"));
    let twice = total(&format!("{0} {0}", game(21)));
    assert!(twice["entries"] == 2 && twice["nodes"] == total(game(21))["nodes"], "{twice}");
}

#[test]
fn it_gives_the_time_on_some_cores_the_disk_and_the_cost_of_checking() {
    let (site, plan) = (Site::new(), "plan start --wld --time 1ms");
    let price = site.record(&format!("{plan} --cores 1000"));
    let core_seconds = number(&price, "core_seconds");
    assert!((number(&price, "seconds") * 1000.0 / core_seconds - 1.0).abs() < 1e-9, "{price}");
    assert!(number(&price, "bytes") > number(&price, "certificate_bytes"), "{price}");
    assert!(number(&price, "certificate_bytes") > number(&price, "units"), "{price}");
    assert!((0.1..2.0).contains(&(number(&price, "verify_core_seconds") / core_seconds)));
    assert!(site.record(plan)["seconds"].is_null());
    site.assert_fails("plan start --cores 0", 2, "--cores");
}

#[test]
fn what_a_database_has_proved_is_free() {
    let site = Site::new();
    let plan = format!("plan {} --db known.db", game(16));
    site.assert_fails(&plan, 1, "known.db");
    site.record(&format!("solve {} --db known.db --at-least 0", game(16)));
    assert!(number(&site.record(&plan), "nodes") > 0.0);
    assert_eq!(site.record(&format!("{plan} --at-least -2"))["nodes"], 0);
}

#[test]
fn a_pilot_keeps_what_it_proves() {
    let (site, claim) = (Site::new(), format!("{} --at-least -2 --db pilot.db", game(18)));
    let pilot = site.record(&format!("plan {claim} --pilot --time 1h"));
    let kept = site.record(&format!("query {} --db pilot.db", game(18)));
    assert!(number(&kept, "lower") >= -2.0 && number(&pilot, "nodes") > 0.0, "{pilot} {kept}");
    assert_eq!(number(&kept, "total_nodes"), number(&pilot, "nodes"));
    assert_eq!(site.record(&format!("plan {claim}"))["nodes"], 0);
}

#[test]
fn a_pilot_that_is_killed_goes_on_and_one_that_has_ended_does_not() {
    let site = Site::new();
    let pilot = "plan start --at-least 0 --pilot --time 3m --sample 4 --threads 1 --hash 1MiB --db pilot.db";
    let first = site.start_with(pilot, &[("RUST_LOG", "debug")]);
    eventually("a ply", || first.messages().contains("merged").then_some(()));
    drop(first);
    let second = site.start(pilot);
    eventually("resuming", || second.messages().contains("resuming its pilot").then_some(()));
    drop(second);

    let brief = "plan start --wld --pilot --time 1ms --db pilot.db";
    for _ in 0..2 {
        assert!(!site.start(brief).ends_with(0).messages().contains("resuming"));
    }
    assert_eq!(site.record("db check --db pilot.db")["valid"], true);
}

#[test]
fn every_entry_is_priced_however_short_the_time() {
    let site = Site::new();
    let records = site.records(&format!("plan start {} --wld --time 1ms", game(40)));
    let [start, later] = records.try_into().unwrap();
    assert!(number(&start, "nodes") > 1e3 * number(&later, "nodes"), "{start} {later}");
    assert!(number(&later, "nodes_low") < number(&later, "nodes_high"), "{later}");
}

#[test]
fn finished_games_cost_nothing_and_bad_input_is_refused() {
    let site = Site::new();
    assert_eq!(site.record("plan f5d6c5f6e7f4g5e6e3")["nodes"], 0);
    assert_eq!(site.record(&format!("plan {} --at-least -64", game(30)))["units"], 0);
    assert!(site.start("plan start --size 4 --all-moves").ends_with(0).output().contains("nodes"));
    site.assert_fails("plan f5f5", 2, "f5");
    site.assert_fails("plan start --sample 0", 2, "--sample");
    site.assert_fails("plan start --check", 2, "gives no answers");
    site.assert_fails("plan start --pilot --time 1s", 2, "--db");
    site.assert_fails("plan start --pilot --db pilot.db", 2, "--time");
}
