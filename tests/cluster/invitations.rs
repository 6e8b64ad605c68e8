//! `invite` and `--join`.

use std::os::unix::fs::PermissionsExt;

use super::*;

/// A coordinator, and the flags by which its admin calls it.
fn coordinator(site: &Site, address: &str) -> (Process, String) {
    fs::write(site.path("token"), "the-token-of-the-admin").unwrap();
    let server = site.start(&format!("coordinator --listen {address} --token-file token"));
    let at = format!("--coordinator {} --token-file token", server.address());
    (server, at)
}

fn invite(site: &Site, arguments: &str) -> String {
    site.start(&format!("invite {arguments}")).ends_with(0).output().trim().to_owned()
}

#[test]
fn an_invitation_works_at_once_and_until_it_is_withdrawn_across_restarts() {
    let site = Site::new();
    let (server, at) = coordinator(&site, "127.0.0.1:0");
    let [desk, guest] =
        ["desk", "guest --role submitter"].map(|it| invite(&site, &format!("{it} {at}")));
    assert_eq!(site.record(&format!("invite desk {at}"))["invitation"], desk);
    let mode = site.path("outflank.db/INVITATIONS").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);

    let worker = site.start_with("worker --name another", &[("OUTFLANK_JOIN", &desk)]);
    assert_eq!(site.record(&format!("submit start --size 4 --wait --join {guest}"))["value"], -10);
    assert_eq!(site.record(&format!("query start --size 4 --join {guest}"))["value"], -10);
    assert_eq!(site.record(&format!("status {at}"))["workers"][0]["name"], "desk");
    site.assert_fails(&format!("status --join {desk}"), 1, "needs the role reader");
    site.assert_fails(&format!("invite friend --join {guest}"), 1, "needs the role admin");
    site.assert_fails(&format!("invite desk --withdraw --join {guest}"), 1, "needs the role admin");

    site.record(&format!("invite desk --withdraw {at}"));
    let (last_words, log) = (worker.ends_with(1).messages(), server.messages());
    assert!(last_words.contains("has been withdrawn"), "{last_words}");
    assert!(!(last_words + &log).contains(&desk[11..43]));

    let address = server.address();
    drop(server);
    let (_server, at) = coordinator(&site, &address);
    site.record(&format!("status --join {guest}"));
    let again = invite(&site, &format!("desk --role reader {at}"));
    site.record(&format!("status --join {again}"));
    site.assert_fails(&format!("worker --join {desk}"), 1, "has been withdrawn");
}

#[test]
fn each_mistake_with_an_invitation_is_named_and_none_is_quoted() {
    let (site, elsewhere) = (Site::new(), Site::new());
    let ((server, at), (other, _)) =
        (coordinator(&site, "127.0.0.1:0"), coordinator(&elsewhere, "127.0.0.1:0"));
    let astray = invite(&site, &format!("desk --address {} {at}", other.address()));
    site.assert_fails(&format!("worker --join {astray}"), 1, "another server");
    for cut in [&astray[..30], &astray.replacen(&astray[11..14], "", 1)] {
        let messages = site.start(&format!("worker --join {cut}")).ends_with(2).messages();
        assert!(messages.contains("not a whole invitation") && !messages.contains(&astray[15..30]));
    }
    site.assert_fails(&format!("invite desk --role admin {at}"), 2, "is invited as worker");
    site.assert_fails(&format!("invite nobody --withdraw {at}"), 2, "has not been invited");

    drop(server);
    fs::write(site.path("outflank.db/INVITATIONS"), "[{").unwrap();
    site.assert_fails("coordinator --listen 127.0.0.1:0", 2, "INVITATIONS: it is damaged");
}
