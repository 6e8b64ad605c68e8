//! The routes that estimate, play and read files, and how searches share the server.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpStream,
};

use serde_json::{Value, json};

use super::Server;
use crate::{Site, eventually, game};

/// A search that is left running until it is dropped.
struct Running(BufReader<TcpStream>);

impl Running {
    fn start(server: &Server, request: &str, body: &str) -> Self {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        let head = format!("Content-Type: application/json\r\nContent-Length: {}", body.len());
        write!(stream, "{request} HTTP/1.1\r\nHost: localhost\r\n{head}\r\n\r\n{body}").unwrap();
        Self(BufReader::new(stream))
    }

    /// Waits for a step that `is_wanted`.
    fn step(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let lines = (&mut self.0).lines().map(Result::unwrap).filter(|line| line.starts_with('{'));
        let steps = lines.map(|line| serde_json::from_str::<Value>(&line).unwrap());
        steps.map(|mut step| step["progress"].take()).find(is_wanted).unwrap()
    }
}

#[test]
fn analyze_estimates_every_move_and_stores_nothing() {
    let site = Site::new();
    let server = Server::start(&site, "explore --solve-time 1h");
    let opening = server.get("/api/analyze?q=f5&depth=4").json(200);
    assert!(opening["value"].is_null() && opening["estimate"]["error"].is_number());
    let depths = opening["moves"].as_array().unwrap().iter().map(|it| &it["estimate"]["depth"]);
    assert_eq!(Vec::from_iter(depths), [4, 4, 4]);

    let proven = server.get(&format!("/api/analyze?q={}", game(10))).json(200);
    assert!(proven["value"] == 0 && proven["estimate"].is_null());
    assert!(server.get(&format!("/api/position?q={}", game(10))).json(200)["value"].is_null());
    server.get("/api/analyze?q=f5&seconds=0").assert_error(400, "`seconds`");
    server.get("/api/move?q=f5&level=11").assert_error(400, "1 to 10");
    server.get(&format!("/api/move?q={}", game(0))).assert_error(400, "over");
}

#[test]
fn endless_searches_keep_nobody_else_waiting_and_end_when_their_caller_goes() {
    let site = Site::new();
    let server = Server::start(&site, "explore --solve-time 1h --solve-queue 2");
    let solve = || Running::start(&server, "POST /api/solve", r#"{"q":"start","progress":true}"#);
    let mut estimating = Running::start(&server, "GET /api/analyze?q=start&progress=true", "");
    let mut solving = solve();
    let first = estimating.step(|_| true)["estimate"]["depth"].as_u64();
    solving.step(|step| step["nodes"].as_u64() > Some(0));

    let small = json!({ "q": game(10) });
    assert_eq!(server.get(&format!("/api/analyze?q={}", game(8))).json(200)["value"], 0);
    assert_eq!(server.post("/api/solve", small.clone()).json(200)["value"], 0);
    estimating.step(|step| step["estimate"]["depth"].as_u64() > first);

    let mut second = solve();
    second.step(|step| step["nodes"].as_u64() > Some(0));
    server.post("/api/solve", small.clone()).assert_error(429, "limit of 2");
    drop((solving, second));
    eventually("a place", || {
        (server.post("/api/solve", small.clone()).status == 200).then_some(())
    });
}

#[test]
fn the_cost_of_a_solve_grows_with_the_empties_and_is_nothing_once_it_is_paid() {
    let site = Site::new();
    let server = Server::start(&site, "explore --solve-time 1h");
    let cost = |empties| {
        let cost = server.get(&format!("/api/cost?q={}", game(empties))).json(200);
        ["value", "all_moves"].map(|part| cost[part]["nodes"].as_f64().unwrap())
    };
    let [value, all_moves] = cost(14);
    assert!(value < all_moves && all_moves < cost(30)[0] && cost(55)[0] > 1e12);
    let spent = server.post("/api/solve", json!({ "q": game(14) })).json(200)["nodes"].as_f64();
    assert!((0.1..10.0).contains(&(all_moves / spent.unwrap())), "{all_moves} for {spent:?}");
    assert_eq!(cost(14), [0.0, 0.0]);
}

#[test]
fn a_file_s_games_are_read_on_the_board_that_they_fit() {
    let site = Site::new();
    let server = Server::start(&site, "explore");
    let read = |size: u8, text: &str| {
        server.send(&format!("POST /api/games?size={size}"), "", text).json(200)["games"].take()
    };
    let squares = |size, text| read(size, text)[0]["start"].as_str().unwrap().len() - 2;
    assert_eq!([squares(6, "f5d6"), squares(8, "c2b4"), squares(8, "b1a1")], [64, 36, 16]);
    assert_eq!([squares(4, "d3"), squares(8, "d3"), squares(6, "start")], [16, 64, 36]);
    assert_eq!(read(8, "c2b4a1")[0]["error"], "move 3, a1, is illegal: it flips no disc");
    assert_eq!(read(8, game(0))[0]["score"], 0);
    assert_eq!(read(8, "").as_array().unwrap().len(), 1);
}

#[test]
fn bad_lengths_rivals_and_puzzle_fields_are_refused() {
    let site = Site::new();
    let server = Server::start(&site, "explore");
    let read = |lengths| server.send(&format!("POST /api/games?lengths={lengths}"), "", "f5d3");
    assert_eq!(read("2,2").json(200)["games"][1]["moves"], "d3");
    ["2", "2,3", "x", ""].into_iter().for_each(|it| read(it).assert_error(400, "`lengths`"));
    server.get("/api/game?q=f5d6&rivals=_a10_0").assert_error(400, "`rivals`");
    server.get("/api/puzzles?q=f5&empties=99").assert_error(400, "`empties`");
    server.get("/api/puzzles?q=f5&side=B").assert_error(400, "`side`");
}

#[test]
fn the_tree_is_the_one_that_the_command_gives() {
    let site = Site::new();
    let server = Server::of_4x4(&site, "");
    let served = server.get("/api/tree?q=start&size=4&depth=3&alpha=-1&beta=1").json(200);
    assert_eq!(served["moves"], site.record("tree start --size 4 --depth 3 --wld")["moves"]);
    assert_eq!(served["value"], -10);
    server.get("/api/tree?q=start&depth=99").assert_error(400, "`depth`");
    server.get("/api/tree?q=start&alpha=2&beta=2").assert_error(400, "`alpha`");
}
