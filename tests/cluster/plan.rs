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
fn finished_games_cost_nothing_and_bad_input_is_refused() {
    let site = Site::new();
    assert_eq!(site.record("plan f5d6c5f6e7f4g5e6e3")["nodes"], 0);
    assert_eq!(site.record(&format!("plan {} --at-least -64", game(30)))["units"], 0);
    assert!(site.start("plan start --size 4 --all-moves").ends_with(0).output().contains("nodes"));
    site.assert_fails("plan f5f5", 2, "f5");
    site.assert_fails("plan start --sample 0", 2, "--sample");
    site.assert_fails("plan start --check", 2, "proves nothing");
}
