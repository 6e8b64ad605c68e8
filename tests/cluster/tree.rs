//! Seeing into a proof, and accounting for it.

use super::*;

#[test]
fn a_tree_is_the_same_live_and_stopped_and_its_nodes_are_the_workers() {
    let (site, game) = (Site::new(), game(14));
    let coordinator = site.start("coordinator --listen 127.0.0.1:0 --unit-time 1ms");
    let at = format!("--coordinator {}", coordinator.address());
    site.record(&format!("submit {game} --all-moves {at}"));
    let job = site.record(&format!("jobs list {at}"));
    assert!(job["waiting"] == "no_workers" && job["question"]["goal"] == "exact value", "{job}");
    let open = site.record(&format!("tree {game} --all-moves {at}"));
    assert!(open["moves"].as_array().unwrap().iter().all(|it| it["state"] == "waiting"), "{open}");
    assert!(open["nodes_left"].as_f64() > Some(0.0) && open["estimate"]["score"].is_i64());

    let worker = site.start(&format!("worker {at}"));
    site.record(&format!("jobs results 1 --wait {at}"));
    let nodes = eventually("the worker to be idle", || {
        let status = site.record(&format!("status {at}"));
        (status["units"]["leased"] == 0).then(|| status["workers"][0]["nodes"].clone())
    });
    assert_eq!(site.record(&format!("jobs results 1 {at}"))["total_nodes"], nodes);
    let live = site.record(&format!("tree {game} {at}"));
    assert!(live["nodes_spent"] == nodes && live["value"] == 0 && live["trying"] == json!([]));
    assert!(live["moves"][0]["state"] == "proven" && live["moves"][0]["lower"] == 0, "{live}");
    drop((worker, coordinator));
    assert_eq!(site.record(&format!("tree {game}")), live);
    assert!(site.start(&format!("tree {game}")).ends_with(0).output().contains("refuted"));
}

#[test]
fn a_merge_into_a_live_database_answers_its_job_and_brings_its_nodes_once() {
    let (site, game) = (Site::new(), game(14));
    let lower = site.record(&format!("solve {game} --at-least 0 --db one.db"));
    let upper = site.record(&format!("prove {game} --at-most 0 --db two.db"));
    let total = lower["total_nodes"].as_u64().unwrap() + upper["total_nodes"].as_u64().unwrap();
    assert_eq!(lower["total_nodes"], lower["nodes"]);

    let coordinator = site.start("coordinator --listen 127.0.0.1:0");
    let at = format!("--coordinator {}", coordinator.address());
    site.record(&format!("submit {game} {at}"));
    site.assert_fails("db merge one.db", 1, "--coordinator");
    assert_ne!(site.record(&format!("db merge one.db two.db {at}"))["added"], 0);
    assert_eq!(site.record(&format!("db merge two.db one.db {at}"))["added"], 0);
    let result = site.record(&format!("jobs results 1 --wait {at}"));
    assert!(result["value"] == 0 && result["total_nodes"] == total && result["nodes"] == 0);
}
