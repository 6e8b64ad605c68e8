//! `jobs lend`, `worker --offline` and `jobs return`.

use super::*;

/// A coordinator that has lent the whole of a job of four positions to `loan.jsonl`, and its flag.
fn lending(site: &Site) -> (Process, String) {
    let server = site.start("coordinator --listen 127.0.0.1:0");
    let at = format!("--coordinator {}", server.address());
    site.record(&format!("submit {} {} {} {} {at}", game(14), game(13), game(12), game(11)));
    let loan = site.record(&format!("jobs lend 1 --nodes 1e12 --out loan.jsonl {at}"));
    assert_eq!((&loan["claims"], &loan["scouts"]), (&json!(4), &json!(0)));
    (server, at)
}

fn work(site: &Site, flags: &str) -> String {
    site.start(&format!("worker --name far --offline loan.jsonl {flags}")).ends_with(0).messages()
}

fn values(site: &Site, at: &str) -> Vec<Value> {
    site.records(&format!("jobs results 1 --wait {at}"))
        .iter()
        .map(|it| it["value"].clone())
        .collect()
}

#[test]
fn a_cut_file_gives_what_it_has_and_is_resumed_and_a_repeated_one_changes_nothing() {
    let site = Site::new();
    let (_server, at) = lending(&site);
    site.assert_fails(&format!("jobs lend 1 --nodes 1e9 --out loan.jsonl {at}"), 2, "exists");
    site.assert_fails(
        &format!("jobs lend 1 --nodes 1e9 --out more.jsonl {at}"),
        1,
        "no claim to lend",
    );
    site.assert_fails(&format!("jobs lend 2 --nodes 1e9 --out more.jsonl {at}"), 2, "no job 2");
    work(&site, "--out results.jsonl");
    let whole = fs::read_to_string(site.path("results.jsonl")).unwrap();
    fs::write(site.path("results.jsonl"), &whole[..whole.len() - 40]).unwrap();

    let cut = site.start(&format!("jobs return results.jsonl {at}")).ends_with(2);
    assert!(cut.messages().contains("line 4: it is cut short"), "{}", cut.messages());
    assert!(
        cut.output().contains("3 new results") && cut.output().contains("1 claims of the loan")
    );
    assert!(work(&site, "--out results.jsonl").contains("1 of 4 claims are left"));
    for (new, repeated) in [(1, 3), (0, 4)] {
        let receipt = site.record(&format!("jobs return results.jsonl {at}"));
        assert_eq!((&receipt["new"], &receipt["repeated"]), (&json!(new), &json!(repeated)));
    }
    assert_eq!(values(&site, &at), [0; 4]);
    assert_eq!(site.record(&format!("jobs list {at}"))["units"], 4);
    assert!(site.start("db export").ends_with(0).output().contains("search:offline-far"));
}

#[test]
fn shards_from_another_system_are_audited_even_if_they_bear_the_name_of_the_only_worker() {
    let site = Site::new();
    let (_server, at) = lending(&site);
    let _auditor = site.start(&format!("worker --name far {at}"));
    eventually("the worker", || site.record(&format!("status {at}"))["workers"].get(0).cloned());
    work(&site, "--shard 1/2 --out 1.jsonl");
    work(&site, "--shard 2/2 --out 2.jsonl");
    let text = format!(
        "\u{feff}{}",
        fs::read_to_string(site.path("2.jsonl")).unwrap().replace('\n', "\r\n")
    );
    fs::write(site.path("2.jsonl"), Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)))
        .unwrap();
    let receipt = site.record(&format!("jobs return 1.jsonl 2.jsonl {at}"));
    assert_eq!(
        ["new", "audited", "audits"].map(|it| &receipt[it]),
        [&json!(4), &json!(true), &json!(0)]
    );
    assert_eq!(values(&site, &at), [0; 4]);
}

#[test]
fn files_that_are_stale_changed_or_of_another_kind_are_named_and_lose_nothing() {
    let (site, elsewhere) = (Site::new(), Site::new());
    let ((_server, at), (_other, astray)) = (lending(&site), lending(&elsewhere));
    work(&site, "--out results.jsonl");
    let [loan, results] =
        ["loan.jsonl", "results.jsonl"].map(|it| fs::read_to_string(site.path(it)).unwrap());
    fs::write(site.path("short.jsonl"), loan.lines().next().unwrap()).unwrap();
    fs::write(site.path("changed.jsonl"), results.replace("\"upper\":0", "\"upper\":2")).unwrap();
    for (command, words) in [
        ("worker --offline short.jsonl --out new.jsonl", "1 of its loan's 4 claims"),
        ("worker --offline results.jsonl --out new.jsonl", "no line of a file from `jobs lend`"),
        ("worker --offline loan.jsonl --out loan.jsonl", "no line of a file of results"),
        (&format!("jobs return loan.jsonl {at}"), "no line of a file of results"),
        (&format!("jobs return changed.jsonl {at}"), "checksum is wrong"),
        (&format!("jobs return results.jsonl {astray}"), "has not made"),
    ] {
        site.assert_fails(command, 2, words);
    }
    assert_eq!(fs::read_to_string(site.path("loan.jsonl")).unwrap(), loan);

    assert_eq!(site.record(&format!("jobs recall 1 {at}"))["claims"], 4);
    let _worker = site.start(&format!("worker {at}"));
    assert_eq!(values(&site, &at), [0; 4]);
    let receipt = site.start(&format!("jobs return results.jsonl {at}")).ends_with(0).output();
    assert!(receipt.contains("4 are stale") && receipt.contains("expired"), "{receipt}");
}

#[test]
fn two_runs_never_share_a_file_of_results() {
    let site = Site::new();
    let _server = lending(&site);
    let held = fs::File::create(site.path("results.jsonl")).unwrap();
    held.lock().unwrap();
    site.assert_fails("worker --offline loan.jsonl --out results.jsonl", 2, "another run");
}

#[test]
fn prove_does_not_wait_for_what_a_coordinator_has_lent() {
    let site = Site::new();
    drop(lending(&site));
    assert_eq!(site.record(&format!("prove {}", game(14)))["value"], 0);
}
