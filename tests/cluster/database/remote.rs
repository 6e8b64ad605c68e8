//! `outflank db` through a coordinator, and audits by real workers.

use super::*;

#[test]
fn an_audited_proof_is_counted_backed_up_revoked_and_proved_again() {
    let site = Site::new();
    let tokens = "admin the-operators-own-token\nreader a-readers-own-token\n";
    fs::write(site.path("tokens"), tokens).unwrap();
    fs::write(site.path("admin"), "the-operators-own-token").unwrap();
    fs::write(site.path("reader"), "a-readers-own-token").unwrap();
    let coordinator = site.start("coordinator --listen 127.0.0.1:0 --audit 1 --token-file tokens");
    let address = coordinator.address();
    let [at, reading] =
        ["admin", "reader"].map(|who| format!("--coordinator {address} --token-file {who}"));
    let worker = |name| site.start(&format!("worker {at} --name {name}"));

    let one = worker("one");
    site.record(&format!("submit {} {at}", game(14)));
    eventually("an audit", || (site.record(&format!("status {at}"))["audits"] == 1).then_some(()));
    assert!(site.record(&format!("query {} {reading}", game(14)))["value"].is_null());
    let _two = worker("two");
    assert_eq!(site.record(&format!("jobs results 1 --wait {at}"))["value"], 0);

    let stats = site.record(&format!("db stats {reading}"));
    assert_eq!(
        (&stats["exact"], &stats["sources"]),
        (&json!(1), &site.record("db stats")["sources"])
    );
    for command in ["db backup --out copy", "db revoke --worker one", "db readmit --worker one"] {
        site.assert_fails(&format!("{command} {reading}"), 1, "admin");
    }
    site.record(&format!("db backup --out copy {at}"));
    assert_eq!(site.record(&format!("query {} --db copy", game(14)))["value"], 0);

    site.assert_fails(&format!("db revoke --worker none {at}"), 2, "nothing from the worker none");
    assert_eq!(site.record(&format!("db revoke --worker one {at}"))["jobs"], json!([1]));
    assert!(one.ends_with(1).messages().contains("the worker one is barred"));
    site.record(&format!("db readmit --worker one {at}"));
    let _one = worker("one");
    assert_eq!(site.record(&format!("jobs results 1 --wait {at}"))["value"], 0);
}

#[test]
fn a_revoked_position_is_forgotten_and_proved_again_with_or_without_a_coordinator() {
    let site = Site::new();
    let value = |place: &str| site.record(&format!("query {} {place}", game(14)))["value"].clone();
    site.record(&format!("prove {} --workers 2 --audit 1", game(14)));
    site.assert_fails(&format!("db revoke --position {} f5f5", game(14)), 2, "f5");
    assert_eq!(value("--db outflank.db"), 0);
    let revoke = format!("db revoke --position {}", game(14));
    assert_eq!(site.record(&revoke), json!({ "positions": 1, "jobs": [1] }));
    assert!(value("--db outflank.db").is_null());

    let coordinator = site.start("coordinator --listen 127.0.0.1:0");
    let at = format!("--coordinator {}", coordinator.address());
    let _worker = site.start(&format!("worker {at}"));
    for _ in 0..2 {
        assert_eq!(site.record(&format!("jobs results 1 --wait {at}"))["value"], 0);
        assert_eq!(site.record(&format!("{revoke} {at}"))["jobs"], json!([1]));
    }
}
