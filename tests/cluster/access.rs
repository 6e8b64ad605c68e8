//! Tokens and TLS, from the command line.

use super::*;

const ANYWHERE: &str = "0.0.0.0:0";

#[test]
fn beyond_loopback_a_server_needs_a_token_and_a_bad_file_is_not_quoted() {
    let site = Site::new();
    for command in ["coordinator", "prove start --size 4"] {
        site.assert_fails(&format!("{command} --listen {ANYWHERE}"), 2, "--insecure");
    }
    fs::write(site.path("empty"), "# none yet\n").unwrap();
    fs::write(site.path("swapped"), "reader one\nsecret-word worker\n").unwrap();
    let coordinator = "coordinator --listen 127.0.0.1:0 --token-file";
    site.assert_fails(&format!("{coordinator} empty"), 2, "holds no token");
    site.assert_fails(&format!("{coordinator} absent"), 2, "the token file absent");
    let messages = site.start(&format!("{coordinator} swapped")).ends_with(2).messages();
    assert!(messages.contains("line 2") && !messages.contains("secret-word"), "{messages}");
    assert!(!site.path("outflank.db").exists());
}

#[test]
fn tokens_let_their_holders_in_and_never_reach_a_log() {
    let site = Site::new();
    let lines = ["secret-of-the-admin", "worker alice secret-of-the-worker", "secret-of-nobody"];
    for (name, text) in [("server", &lines[..2]), ("worker", &lines[1..2]), ("wrong", &lines[2..])]
    {
        fs::write(site.path(name), text.join("\r\n")).unwrap();
    }
    let verbose = [("RUST_LOG", "trace")];
    let coordinator = "coordinator --listen 127.0.0.1:0 --token-file server";
    let coordinator = site.start_with(coordinator, &verbose);
    let at = format!("--coordinator {}", coordinator.address());
    let chores = ["db backup --out copy", "db revoke --worker alice", "db readmit --worker alice"];
    for command in chores {
        site.assert_fails(
            &format!("{command} {at} --token-file worker"),
            1,
            "needs the role admin",
        );
    }
    let others = ["status", "jobs list", "submit start", "query start", "worker", "db stats"];
    for command in chores.into_iter().chain(others) {
        site.assert_fails(&format!("{command} {at}"), 1, "token is missing or wrong");
    }
    site.assert_fails(&format!("status {at} --token-file wrong"), 1, "token is missing or wrong");
    site.assert_fails(&format!("status {at} --token-file worker"), 1, "needs the role reader");

    let worker = site.start_with(&format!("worker {at} --name bob --token-file worker"), &verbose);
    let submit = format!("submit start --size 4 --wait --json {at}");
    let submit = site.start_with(&submit, &[("OUTFLANK_TOKEN", lines[0]), verbose[0]]).ends_with(0);
    assert_eq!(submit.records()[0]["value"], -10);
    let status = site.record(&format!("status {at} --token-file server"));
    assert_eq!(status["workers"][0]["name"], "alice");
    assert!([coordinator, worker, submit].iter().all(|one| !one.messages().contains("secret-of")));
}

#[cfg(unix)]
#[test]
fn an_endless_token_or_tls_file_is_refused() {
    let site = Site::new();
    for flag in ["--token-file", "--tls-ca"] {
        site.assert_fails(
            &format!("status --coordinator 127.0.0.1:1 {flag} /dev/zero"),
            2,
            "4 MiB",
        );
    }
}

#[test]
fn a_workers_name_cannot_reorder_a_line() {
    let site = Site::new();
    let coordinator = site.start("coordinator --listen 127.0.0.1:0");
    let at = format!("--coordinator {}", coordinator.address());
    let worker = site.start(&format!("worker {at} --name a\u{202e}b\u{200f}c"));
    eventually("the worker", || coordinator.messages().contains("has joined").then_some(()));
    let status = site.start(&format!("status {at}")).ends_with(0).output();
    for text in [status, coordinator.messages(), worker.messages()] {
        assert!(text.contains("202e") && !text.contains(['\u{202e}', '\u{200f}']), "{text}");
    }
}

#[test]
fn only_the_coordinator_that_holds_the_database_writes_its_address() {
    let site = Site::new();
    let command = "coordinator --listen 127.0.0.1:0 --address-file address";
    let first = site.start(command);
    let address = first.address();
    site.start(command).ends_with(1);
    assert_eq!(fs::read_to_string(site.path("address")).unwrap().trim(), address);
}

/// Writes an authority as `NAME.ca`, and a certificate from it as `NAME.pem` and `NAME.key`.
fn certify(site: &Site, name: &str) {
    use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, name);
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let own = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap().signed_by(&key, &authority);
    let files =
        [("ca", authority.pem()), ("pem", own.unwrap().pem()), ("key", key.serialize_pem())];
    for (ending, text) in files {
        fs::write(site.path(&format!("{name}.{ending}")), text).unwrap();
    }
}

#[test]
fn tls_checks_the_server_and_if_asked_the_client() {
    let site = Site::new();
    certify(&site, "server");
    certify(&site, "client");
    let serve = "--listen 127.0.0.1:0 --tls-cert server.pem --tls-key";
    site.assert_fails(&format!("coordinator {serve} client.key"), 2, "not the key of");
    site.assert_fails(&format!("coordinator {serve} server.pem"), 2, "no unencrypted private key");

    let prove = site.start(&format!("prove {} --json --workers 0 {serve} server.key", game(12)));
    let at = format!("--coordinator https://{}", prove.address());
    site.assert_fails(&format!("worker {at} --tls-ca client.ca"), 1, "invalid peer certificate");
    site.assert_fails(&format!("status --coordinator {}", prove.address()), 1, "https://");
    let _worker = site.start(&format!("worker {at} --tls-ca server.ca"));
    assert_eq!(prove.ends_with(0).records()[0]["value"], 0);

    let mutual = site.start(&format!("coordinator {serve} server.key --tls-ca client.ca"));
    let status = format!("status --coordinator {} --tls-ca server.ca", mutual.address());
    site.assert_fails(&status, 1, "--tls-cert");
    let status = site.record(&format!("{status} --tls-cert client.pem --tls-key client.key"));
    assert_eq!(status["jobs"], json!([]));
}
