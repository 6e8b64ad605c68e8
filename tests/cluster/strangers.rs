//! Callers with another uid, or an address beyond loopback. These tests need root, so they are
//! ignored unless `scripts/test` finds that it may run them.

use super::*;

const OUTFLANK: &str = env!("CARGO_BIN_EXE_outflank");

/// `wrapper`, which is words with spaces between them, set to run `program`.
fn under(wrapper: &str, program: &str) -> Command {
    let mut words = wrapper.split(' ');
    let mut command = Command::new(words.next().unwrap());
    command.args(words).arg(program);
    command
}

/// The status and the body of the reply that curl gets under `wrapper`.
fn curl(site: &Site, wrapper: &str, request: &str) -> (u16, String) {
    let mut curl = under(wrapper, "curl");
    curl.args(["--silent", "--noproxy", "*", "--write-out", "%{http_code}"]);
    curl.args(["--header", "Content-Type: application/json"]).args(request.split(' '));
    let reply =
        String::from_utf8(curl.current_dir(site.path("")).output().unwrap().stdout).unwrap();
    let (body, status) = reply.split_at(reply.len() - 3);
    (status.parse().unwrap(), body.to_owned())
}

/// Waits until `server` has said where its page is.
fn page_of(server: &Process) -> String {
    eventually("the page", || {
        Some(server.messages().split_once("explorer is at http://")?.1.split_once("/\n")?.0.into())
    })
}

#[test]
#[ignore = "needs root"]
fn on_loopback_another_user_may_only_read() {
    // It may read files, since the program and its libraries may lie in root's home.
    const OTHER: &str = "setpriv --reuid 54321 --regid 54321 --clear-groups --inh-caps \
                         +dac_read_search --ambient-caps +dac_read_search";
    let site = Site::new();
    let server = site.start("coordinator --listen 127.0.0.1:0 --http 127.0.0.1:0");
    let (at, page) = (format!("--coordinator {}", server.address()), page_of(&server));
    let other = |command| site.start_as(under(OTHER, OUTFLANK), &format!("{command} {at}"), &[]);
    site.record(&format!("submit start --size 4 {at}"));
    for command in ["jobs cancel 1", "submit start", "worker", "db revoke --position start"] {
        let messages = other(command).ends_with(1).messages();
        assert!(messages.contains("only the user who runs this server"), "{command}: {messages}");
    }
    for command in ["status", "jobs list", "jobs results 1", "query start", "db stats"] {
        assert!(other(command).ends_with(0).messages().contains("is another user's"));
    }

    let solve = format!(r#"{page}/api/solve --data {{"q":"{}"}}"#, game(4));
    let (status, body) = curl(&site, OTHER, &solve);
    assert!(status == 403 && body.contains("only the user"), "{body}");
    assert_eq!(curl(&site, OTHER, &format!("{page}/api/position?q=start")).0, 200);
    for (user, may_solve) in [(OTHER, false), ("env", true)] {
        let info = curl(&site, user, &format!("{page}/api/info")).1;
        assert_eq!(serde_json::from_str::<Value>(&info).unwrap()["may_solve"], may_solve);
    }
    assert_eq!(site.record(&format!("jobs list {at}"))["state"], "running");
    assert_eq!(site.record(&format!("jobs cancel 1 {at}"))["state"], "cancelled");
    assert_eq!(curl(&site, "env", &solve).0, 200);
}

#[test]
#[ignore = "needs root"]
fn beyond_loopback_nothing_is_served_in_clear() {
    let site = Site::new();
    fs::write(site.path("token"), "a-token-for-this-test").unwrap();
    fs::write(site.path("header"), "Authorization: Bearer a-token-for-this-test").unwrap();
    let mut isolated = under(
        "unshare --net sh -c",
        "ip link set lo up && ip address add 192.0.2.1 dev lo && exec \"$0\" \"$@\"",
    );
    isolated.arg(OUTFLANK);
    let command = "coordinator --listen 0.0.0.0:7464 --http 0.0.0.0:8080 --token-file token";
    let server = site.start_as(isolated, command, &[]);
    page_of(&server);
    let inside = &format!("nsenter --net --target {}", server.child.id());
    let start = |command: String| site.start_as(under(inside, OUTFLANK), &command, &[]);

    let at = "--token-file token --coordinator 192.0.2.1:7464";
    let _worker = start(format!("worker {at}"));
    let proven = start(format!("submit start --size 4 --wait --json {at}")).ends_with(0);
    assert_eq!(proven.records()[0]["value"], -10);
    for (flags, status, words) in [
        ("192.0.2.1:7464", 2, "needs a token"),
        ("192.0.2.1:7464 --insecure", 1, "nothing in clear"),
        ("http://192.0.2.1:7464 --insecure --token-file token", 1, "nothing in clear"),
    ] {
        let messages = start(format!("status --coordinator {flags}")).ends_with(status).messages();
        assert!(messages.contains(words), "{flags}: {messages}");
    }

    let identity = site.start("identity --token-file token").ends_with(0).output();
    fs::write(site.path("server.pem"), &identity).unwrap();
    let name = identity.lines().next().unwrap();
    let encrypted = format!("--cacert server.pem --connect-to ::192.0.2.1:8080 https://{name}");
    for (request, status) in [
        ("192.0.2.1:8080/".to_owned(), 403),
        ("--header @header 192.0.2.1:8080/metrics".to_owned(), 403),
        ("192.0.2.1:8080/healthz".to_owned(), 200),
        ("--header @header 127.0.0.1:8080/metrics".to_owned(), 200),
        (format!("--header @header {encrypted}/metrics"), 200),
        (format!("{encrypted}/metrics"), 401),
    ] {
        assert_eq!(curl(&site, inside, &request).0, status, "{request}");
    }
}
