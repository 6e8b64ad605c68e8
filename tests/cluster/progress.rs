//! Following a proof: one forecast everywhere, its history, and reading both with no coordinator.

use super::*;

const LEFT: [&str; 3] = ["nodes_left", "nodes_left_low", "nodes_left_high"];

fn figures(record: &Value, fields: [&str; 3]) -> [f64; 3] {
    fields.map(|field| record[field].as_f64().unwrap_or_else(|| panic!("no {field}: {record}")))
}

#[test]
fn a_stopped_proof_has_one_forecast_everywhere_and_resumes_as_the_same_job() {
    let (site, claim) = (Site::new(), format!("{} --wld", game(34)));
    let prove = format!("prove {claim} --max-nodes 5e6 --unit-time 10ms");
    site.start(&prove).ends_with(3);
    let job = site.record("jobs list --db outflank.db");
    let left @ [nodes, low, high] = figures(&job, LEFT);
    assert!(0.0 < low && low < nodes && nodes < high, "{job}");
    assert_eq!(figures(&site.record(&format!("tree {claim}")), LEFT), left);
    let plan = site.record(&format!("plan {claim} --db outflank.db"));
    assert_eq!(
        (figures(&plan, ["nodes", "nodes_low", "nodes_high"]), &plan["job"]),
        (left, &json!(1))
    );
    let afresh = site.record(&format!("plan {claim} --db outflank.db --sample 4 --time 1ms"));
    assert!(afresh["job"].is_null(), "{afresh}");
    let history = site.records("jobs history 1 --db outflank.db");
    assert!(history.len() > 1 && history[0]["nodes"] == 0, "{history:?}");
    assert_eq!(figures(history.last().unwrap(), LEFT), left);
    let open = site.start("jobs results 1 --db outflank.db --json").ends_with(3).records();
    assert_eq!(open[0]["settled"], false);

    assert!(site.start(&prove).ends_with(3).messages().contains("resuming job 1 after"));
    let resumed = site.record("jobs list --db outflank.db");
    assert!(resumed["job"] == 1 && resumed["nodes"].as_u64() > job["nodes"].as_u64(), "{resumed}");
    let longer = site.records("jobs history 1 --db outflank.db");
    assert!(longer.len() > history.len() && longer[0] == history[0]);
}

#[test]
fn a_database_gives_what_its_coordinator_does_but_for_the_workers() {
    let site = Site::new();
    let coordinator = site.start("coordinator --listen 127.0.0.1:0");
    let at = format!("--coordinator {}", coordinator.address());
    site.record(&format!("submit {} {at}", game(12)));
    let worker = site.start(&format!("worker {at}"));
    let result = site.record(&format!("jobs results 1 --wait {at}"));
    worker.signal("INT").ends_with(130);
    site.record(&format!("submit {} {at}", game(40)));
    let (status, history) =
        (site.record(&format!("status {at}")), site.records(&format!("jobs history 1 {at}")));
    assert_eq!(figures(&status, LEFT), figures(&status["jobs"][0], LEFT));
    assert_eq!(history.last().unwrap()["nodes_left"], 0.0);
    site.assert_fails(&format!("jobs history 3 {at}"), 2, "no job 3");
    drop(coordinator);

    let stored = site.record("status --db outflank.db");
    assert_eq!((figures(&stored, LEFT), &stored["workers"]), (figures(&status, LEFT), &json!([])));
    assert_eq!(site.records("jobs list --db outflank.db").len(), 2);
    assert_eq!(site.record("jobs results 1 --db outflank.db"), result);
    assert_eq!(site.records("jobs history 1 --db outflank.db"), history);
    for (command, words) in
        [("status", "To go"), ("jobs list", "to go"), ("jobs history 2", "high")]
    {
        let text = site.start(&format!("{command} --db outflank.db")).ends_with(0).output();
        assert!(text.contains(words), "{text}");
    }
    site.assert_fails("jobs history 3 --db outflank.db", 2, "no job 3");
    site.assert_fails("jobs history --db outflank.db", 2, "number");
    site.assert_fails("jobs pause 2 --db outflank.db", 2, "--db");
    site.assert_fails("jobs results 2 --wait --db outflank.db", 2, "--db");
    site.assert_fails("status --db missing.db", 1, "missing.db");
}
