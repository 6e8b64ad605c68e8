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
