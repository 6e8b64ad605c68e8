use std::{fs, io::Write, net::TcpStream, thread};

use serde_json::{Value, json};

use super::Server;
use crate::{Site, eventually, game};

#[test]
fn a_position_is_the_record_that_query_gives() {
    let site = Site::new();
    let server = Server::of_4x4(&site, "");
    let record = server.get("/api/position?q=start&size=4&line=true").json(200);
    assert_eq!(record, site.record("query start --size 4 --line"));
    assert_eq!(record["value"], -10);
    let spaced = record["position"].as_str().unwrap().replace(' ', "%20");
    assert_eq!(server.get(&format!("/api/position?q={spaced}")).json(200)["value"], -10);

    // Along a perfect line, each value follows from the one before.
    let line: String = record["line"].as_array().unwrap().iter().flat_map(|m| m.as_str()).collect();
    let played = server.get(&format!("/api/game?q=start&size=4&moves={line}")).json(200);
    assert_eq!(played["moves"], record["line"]);
    for (index, known) in played["positions"].as_array().unwrap().iter().enumerate() {
        assert_eq!(known["value"], [-10, 10][index % 2]);
    }
    assert_eq!(server.get("/api/status").json(200)["workers"], json!([]));
    assert!(server.get("/metrics").body.contains("outflank_http_requests_total"));
}

#[test]
fn a_list_gives_the_records_of_query_by_every_way_in() {
    let site = Site::new();
    site.record("solve start --size 4 --line --all-moves --db outflank.db");
    // More than one batch, with a bad entry in the second.
    let list = "start\nb1\nb1a1\nc4\n".repeat(1100) + "b1b1\nd3\n";
    fs::write(site.path("request"), &list).unwrap();
    let query =
        |at: &str| site.start(&format!("query request --size 4 --line --json {at}")).ends_with(2);
    let mut expected = query("--db outflank.db").records();
    assert!(expected.len() == 4402 && expected[4401]["value"] == 10);

    let server = Server::start(&site, "coordinator --listen 127.0.0.1:0");
    assert_eq!(query(&format!("--coordinator {}", server.process.address())).records(), expected);
    assert!(expected.remove(4400)["error"].is_string());
    for server in [server, Server::start(&site, "explore")] {
        // HTTP/1.0 has no chunks to take apart.
        let mut stream = TcpStream::connect(&server.address).unwrap();
        let head = format!("Host: localhost\r\nContent-Length: {}", list.len());
        write!(stream, "POST /api/positions?size=4&line=true HTTP/1.0\r\n{head}\r\n\r\n{list}")
            .unwrap();
        let reply = std::io::read_to_string(stream).unwrap();
        let lines = reply.split_once("\r\n\r\n").unwrap().1.lines();
        let mut records =
            Vec::from_iter(lines.map(|it| serde_json::from_str::<Value>(it).unwrap()));
        assert_eq!(records.remove(4400)["id"], 4401);
        assert_eq!(records, expected);
        server.send("POST /api/positions?size=5", "", "start").assert_error(400, "4, 6 and 8");
    }
}

#[test]
fn errors_are_json_and_a_file_name_is_only_text() {
    let site = Site::new();
    let server = Server::of_4x4(&site, "");
    fs::write(site.path("game.txt"), "f5d6").unwrap();
    for name in ["game.txt", "./game.txt", "-", site.path("game.txt").to_str().unwrap()] {
        server.get(&format!("/api/position?q={name}")).json(400);
    }
    server.get("/api/position").assert_error(400, "`q`");
    server.get("/api/position?q=f5f5").assert_error(400, "illegal");
    server.get("/api/position?q=start&size=5").assert_error(400, "4, 6 and 8");
    server.get("/api/game?q=start&moves=f5f%C3%A9").assert_error(400, "no move");
    server.get("/api/jobs/first").json(400);
    server.get("/api/nothing").json(404);
    server.get("/api/solve?q=start").json(405);
    server.send("POST /api/solve", "Content-Type: text/plain\r\n", r#"{"q":"start"}"#).json(415);
    server.send("GET /api/info", "Host: example.com\r\n", "").assert_error(403, "localhost");
    assert!(server.get("/").head.contains("content-security-policy: default-src 'none'"));
}

#[test]
fn tokens_give_the_rights_that_they_give_over_grpc() {
    let site = Site::new();
    let [reader, submitter] = ["r", "s"].map(|letter| letter.repeat(32));
    fs::write(site.path("tokens"), format!("reader {reader}\nsubmitter {submitter}\n")).unwrap();
    let server = Server::of_4x4(&site, "--token-file tokens");
    let statuses = |request: &str| {
        ["wrong", &reader, &submitter].map(|token| {
            let headers =
                format!("Authorization: Bearer {token}\r\nContent-Type: application/json\r\n");
            let body = if request.starts_with("POST") { r#"{"q":"b1","size":4}"# } else { "" };
            server.send(request, &headers, body).status
        })
    };
    for path in ["/", "/main.js", "/healthz"] {
        assert_eq!(server.get(path).status, 200);
    }
    for path in [
        "/api/info",
        "/api/position?q=f5",
        "/api/game?q=f5",
        "/api/book?q=f5",
        "/api/cost?q=f5",
        "/api/tree?q=f5",
        "/api/analyze?q=f5&depth=1",
        "/api/move?q=f5&level=1",
        "/api/status",
        "/api/jobs",
        "/metrics",
    ] {
        server.get(path).json(401);
        assert_eq!(statuses(&format!("GET {path}")), [401, 200, 200], "{path}");
    }
    assert_eq!(statuses("POST /api/solve"), [401, 403, 200]);
    assert_eq!(statuses("POST /api/review"), [401, 403, 200]);
    assert_eq!(statuses("POST /api/move"), [401, 403, 200]);
    assert_eq!(statuses("POST /api/games"), [401, 200, 200]);
    site.assert_fails("explore --http 0.0.0.0:0", 2, "needs a token");
}

#[test]
fn explore_follows_a_writer_and_saves_once_it_has_gone() {
    let site = Site::new();
    let server = Server::of_4x4(&site, "--solve-time 1h");
    let value = |empties| {
        server.get(&format!("/api/position?q={}", game(empties))).json(200)["value"].take()
    };
    let solve = |empties| server.post("/api/solve", json!({ "q": game(empties) })).json(200);
    let solved = solve(10);
    assert!(solved["saved"] == true && solved["line"].is_array());
    assert_eq!(solved["moves"], site.record(&format!("query {}", game(10)))["moves"]);

    let coordinator = site.start("coordinator --listen 127.0.0.1:0");
    let address = coordinator.address();
    let _worker = site.start(&format!("worker --coordinator {address}"));
    assert!(value(18).is_null());
    site.record(&format!("submit {} --coordinator {address} --wait", game(18)));
    eventually("the coordinator's result", || (value(18) == 0).then_some(()));
    assert!(solve(15)["saved"] == false && value(15) == 0);

    coordinator.signal("TERM").ends_with(130);
    assert!(site.record(&format!("query {}", game(15)))["value"].is_null());
    server.process.signal("TERM").ends_with(130);
    assert_eq!(site.record(&format!("query {}", game(15)))["value"], 0);
}

#[test]
fn searches_keep_to_their_budget_and_their_queue() {
    let site = Site::new();
    let start = json!({ "q": "start" });
    let brief = Server::of_4x4(&site, "--solve-time 100ms");
    assert!(brief.post("/api/solve", start.clone()).json(200)["value"].is_null());
    let closed = Server::start(&site, "explore --solve-queue 0");
    closed.post("/api/solve", start.clone()).assert_error(403, "does not search");

    let patient = Server::start(&site, "explore --solve-time 1h --solve-queue 1");
    let (sender, statuses) = std::sync::mpsc::channel();
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| sender.send(patient.post("/api/solve", start.clone()).status));
        }
        let first = statuses.recv().unwrap();
        let stop = format!("kill -TERM {}", patient.process.child.id());
        std::process::Command::new("sh").args(["-c", &stop]).status().unwrap();
        assert_eq!(first, 429);
    });
    patient.process.ends_with(130);
}

#[test]
fn a_coordinator_has_its_workers_solve_and_cancels_what_takes_too_long() {
    let site = Site::new();
    let server = Server::start(&site, "coordinator --listen 127.0.0.1:0 --solve-time 100ms");
    assert!(server.post("/api/solve", json!({ "q": "start" })).json(200)["value"].is_null());
    assert_eq!(server.get("/api/jobs/1").json(200)["state"], "cancelled");
    drop(server);

    let server = Server::start(&site, "coordinator --listen 127.0.0.1:0 --solve-time 1h");
    let _worker = site.start(&format!("worker --coordinator {}", server.process.address()));
    eventually("the worker", || server.get("/api/status").json(200)["workers"].get(0).cloned());
    let solved = server.post("/api/solve", json!({ "q": game(14) })).json(200);
    assert!(solved["value"] == 0 && solved["line"].is_array());
    assert!(solved["moves"].as_array().unwrap().iter().all(|m| m["lower"] == m["upper"]));
    assert!(server.get("/metrics").body.contains("outflank_"));
}
