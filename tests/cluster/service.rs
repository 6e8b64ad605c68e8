//! A coordinator, workers and clients, each a process of its own.

use super::*;

#[test]
fn a_job_outlives_a_killed_worker_a_frozen_worker_and_a_killed_coordinator() {
    let site = Site::new();
    let coordinator = site.start("coordinator --listen 127.0.0.1:0 --lease 2s");
    let address = coordinator.address();
    let at = format!("--coordinator {address}");
    let worker = |name: &str| site.start(&format!("worker {at} --name {name}"));
    let submit = site.start(&format!("submit {} {} --wait --json {at}", game(24), game(10)));

    let killed = worker("killed");
    site.await_units(&address, 2);
    drop(killed);
    let frozen = worker("frozen");
    site.await_units(&address, 4);
    let frozen = frozen.signal("STOP");
    eventually("both leases to expire", || {
        Some(()).filter(|()| site.record(&format!("status {at}"))["workers"] == json!([]))
    });
    let steady = worker("steady");
    site.await_units(&address, 8);
    drop(coordinator);
    let coordinator = site.start(&format!("coordinator --listen {address}"));
    let _thawed = frozen.signal("CONT");

    let records = submit.ends_with(0).records();
    assert_eq!(Vec::from_iter(records.iter().map(|record| &record["value"])), [0, 0]);
    assert_eq!(site.record(&format!("jobs list {at}"))["state"], "done");
    steady.signal("TERM").ends_with(130);
    coordinator.signal("TERM").ends_with(130);
    assert_eq!(site.record(&format!("query {}", game(24)))["move"], records[0]["move"]);
}

#[test]
fn jobs_are_paused_resumed_and_cancelled() {
    let site = Site::new();
    let coordinator = site.start("coordinator --listen 127.0.0.1:0");
    let at = format!("--coordinator http://{}", coordinator.address());
    let record = |command: &str| site.record(&format!("{command} {at}"));
    assert_eq!(record(&format!("submit {} --priority -1", game(12))), json!({ "job": 1 }));
    assert_eq!(record("jobs pause 1")["state"], "paused");
    let endless = site.start(&format!("submit start --wait {at}"));
    let worker = site.start(&format!("worker {at} --name alice"));
    let status =
        eventually("a lease", || Some(record("status")).filter(|s| s["units"]["leased"] != 0));
    assert_eq!(status["workers"][0]["name"], "alice");
    assert_eq!(status["jobs"][1]["lower"], -64);
    assert_eq!(record("jobs results 1")["value"], Value::Null);

    assert_eq!(record("jobs cancel 2")["state"], "cancelled");
    assert!(endless.ends_with(1).messages().contains("job 2 was cancelled"));
    record("jobs resume 1");
    assert_eq!(record("jobs results 1 --wait")["value"], 0);
    assert_eq!(record("jobs list 1")["answered"], 1);
    assert!(site.start(&format!("status {at}")).ends_with(0).output().contains("alice"));
    site.assert_fails(&format!("jobs resume 2 {at}"), 2, "already cancelled");
    site.assert_fails(&format!("jobs results 3 {at}"), 2, "no job 3");
    site.assert_fails(&format!("jobs pause {at}"), 2, "job's number");

    // As under Slurm, where the worker is signalled both directly and by its script.
    worker.signal("TERM").signal("TERM").ends_with(130);
    assert_eq!(record("status")["workers"], json!([]), "it did not say goodbye");
}

#[test]
fn a_query_gets_the_same_answer_from_a_coordinator_and_from_beside_it() {
    let site = Site::new();
    let coordinator = site.start("coordinator --listen 127.0.0.1:0");
    let address = coordinator.address();
    let _worker = site.start(&format!("worker --coordinator {address}"));
    let query = |rest: &str| site.record(&format!("query {} --line {rest}", game(16)));
    let remote = format!("--coordinator {address}");
    assert_eq!(query(&remote)["lower"], -64);

    assert_eq!(query("--db outflank.db --solve")["value"], 0);
    assert_eq!(query(&remote)["lower"], -64, "only the coordinator writes");
    let solved = query(&format!("{remote} --solve"));
    assert!(solved["value"] == 0 && solved["nodes"] != 0 && solved["line"].is_array());
    assert_eq!(query(&remote), query("--db outflank.db"));
    assert_eq!(query(&remote)["line"], solved["line"]);

    site.assert_fails("prove start", 1, "another process is writing");
    site.assert_fails(&format!("coordinator --db other --listen {address}"), 1, "cannot listen");
    drop(coordinator);
    site.assert_fails(&format!("status {remote}"), 1, "cannot reach a coordinator");
}

#[test]
fn a_request_id_makes_one_job_of_the_same_questions_even_across_a_restart() {
    let site = Site::new();
    let submit = |coordinator: &Process, rest: &str| {
        let at = coordinator.address();
        site.record(&format!("submit start --coordinator {at} --request-id {rest}"))["job"].clone()
    };
    assert_eq!(submit(&site.start("coordinator --listen 127.0.0.1:0"), "a"), 1);
    let coordinator = site.start("coordinator --listen 127.0.0.1:0");
    assert_eq!(["a", "b", "a --wld"].map(|rest| submit(&coordinator, rest)), [1, 2, 3]);
}

#[test]
fn a_watched_status_outlasts_a_restart() {
    let site = Site::new();
    let coordinator = site.start("coordinator --listen 127.0.0.1:0");
    let address = coordinator.address();
    let watch = site.start(&format!("status --watch --json --coordinator {address}"));
    eventually("a status", || watch.output().contains("workers").then_some(()));
    drop(coordinator);
    eventually("a warning", || watch.messages().contains("waiting for it").then_some(()));
    let _coordinator = site.start(&format!("coordinator --listen {address}"));
    let _worker = site.start(&format!("worker --name alice --coordinator {address}"));
    eventually("the worker", || watch.output().contains("alice").then_some(()));
}
