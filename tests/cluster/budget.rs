//! Budgets and orders, through `prove` and `submit`.

use super::*;

fn column<'a>(records: &'a [Value], field: &str) -> Vec<&'a Value> {
    records.iter().map(|record| &record[field]).collect()
}

fn nodes(record: &Value) -> u64 {
    record["nodes"].as_u64().unwrap()
}

#[test]
fn prove_prints_every_record_within_its_budget_and_resumes_with_the_next_one() {
    let site = Site::new();
    let prove = format!("prove {} {} --json", game(23), game(12));
    let first = site.start(&format!("{prove} --entry-nodes 1e6")).ends_with(3).records();
    assert_eq!(column(&first, "settled"), [false, true]);
    assert!((1_000_000..1_300_000).contains(&nodes(&first[0])), "{first:?}");

    let second = site.start(&format!("{prove} --max-nodes 2e6")).ends_with(3);
    assert!(
        second.messages().contains("resuming job 1 after") && second.messages().contains("1 of 2")
    );
    assert!((2_000_000..2_400_000).contains(&nodes(&second.records()[0])), "{}", second.output());

    let last = site.start(&prove).ends_with(0).records();
    assert_eq!(column(&last, "value"), [0, 0]);
    assert_eq!(column(&last, "settled"), [true, true]);
    site.start(&format!("{prove} --time 1ms")).ends_with(0);
}

#[test]
fn the_cheapest_rows_are_settled_first_and_keep_their_place_and_window() {
    let site = Site::new();
    let row = |empties| {
        let record = site.record(&format!("solve {} --at-least -64", game(empties)));
        format!("{},-2,2\n", record["position"].as_str().unwrap())
    };
    let rows = [50, 40, 16, 45, 14].map(row).concat();
    fs::write(site.path("claims.csv"), format!("position,alpha,beta\n{rows}")).unwrap();
    let prove = "prove claims.csv --order cheapest --max-nodes 5e6 --json";
    let records = site.start(prove).ends_with(3).records();
    assert_eq!(column(&records, "id"), [1, 2, 3, 4, 5]);
    assert_eq!(column(&records, "settled"), [false, false, true, false, true]);
    assert!(records.iter().all(|record| record["alpha"] == -2 && record["beta"] == 2));
    assert!(records.iter().map(nodes).sum::<u64>() < 6_000_000, "{records:?}");
    site.start("prove start f5f5 --time 200ms").ends_with(2);
}

#[test]
fn a_deadline_ends_a_job_though_its_coordinator_is_killed_and_no_worker_comes() {
    let site = Site::new();
    let coordinator = site.start("coordinator --listen 127.0.0.1:0");
    let address = coordinator.address();
    let at = format!("--coordinator {address}");
    site.record(&format!("submit start --wld --time 2s {at}"));
    drop(coordinator);
    let _coordinator = site.start(&format!("coordinator --listen {address}"));
    for wait in ["--wait --json", "--json"] {
        let records = site.start(&format!("jobs results 1 {wait} {at}")).ends_with(3).records();
        assert_eq!(
            (column(&records, "settled"), &records[0]["beta"]),
            (vec![&json!(false)], &json!(1))
        );
    }
    let job = site.record(&format!("jobs list {at}"));
    assert!(job["state"] == "cancelled" && job["out_of_budget"] == true, "{job}");

    let _worker = site.start(&format!("worker {at}"));
    let submit = format!("submit start {} --entry-nodes 1e6 --wait --json {at}", game(12));
    assert_eq!(column(&site.start(&submit).ends_with(3).records(), "settled"), [false, true]);
    let job =
        |rest: &str| site.record(&format!("submit start --request-id a {at}{rest}"))["job"].clone();
    assert_eq!([" --time 1s", " --time 1s", " --time 2s"].map(job), [3, 3, 4]);
}
