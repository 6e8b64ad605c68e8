//! How long people wait: for a stored position over HTTP, and for `analyze --time 1s`.
//!
//! `cargo bench --bench latency` fails if either misses its target. With `SIX_BY_SIX_DB` set to
//! the database of `outflank prove start --size 6`, the positions are looked up in that.

use std::{
    env,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Command, ExitCode, Stdio},
    time::{Duration, Instant},
};

use outflank::{Position, Size};

const HTTP_TARGET: Duration = Duration::from_millis(20);
const ANALYZE_TARGET: Duration = Duration::from_millis(1200);
const REQUESTS: usize = 2000;

const GAME: &str =
    "f5d6c3d3c4f4f6f3e6e7d7c5b6d8c6c7d2b5a5a6a7g5e3b4c8g6g4c2e8d1f7e2g3h4f1e1f2g1b1f8";

fn outflank(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_outflank"));
    command.args(arguments).stdout(Stdio::null()).env_remove("RUST_LOG");
    command
}

/// The record of `position`, over a new connection.
fn fetch(address: &str, position: &Position) -> serde_json::Value {
    let q = position.to_string().replace(' ', "+");
    let request = format!("GET /api/position?q={q} HTTP/1.0\r\nHost: localhost\r\n\r\n");
    let (mut stream, mut reply) = (TcpStream::connect(address).unwrap(), String::new());
    stream.write_all(request.as_bytes()).unwrap();
    stream.read_to_string(&mut reply).unwrap();
    serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
}

/// The time of each request, in a walk over the stored positions below `root`.
fn http(db: &str, root: Position) -> Vec<Duration> {
    let mut server = outflank(&["explore", "--db", db, "--http", "127.0.0.1:0"]);
    let mut server = server.stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address =
        log.find_map(|line| Some(line.split_once("http://")?.1.replace('/', ""))).unwrap();
    let (mut times, mut open) = (Vec::new(), Vec::new());
    while times.len() < REQUESTS {
        let (position, started) = (open.pop().unwrap_or(root), Instant::now());
        let record = fetch(&address, &position);
        let time = started.elapsed();
        let highest = position.size().squares();
        if record["upper"] != highest || record["lower"] != -i32::from(highest) {
            times.push(time);
            open.extend(position.children().map(|(_, child)| child));
        } else {
            assert_ne!(position, root, "the database does not hold the root");
        }
    }
    server.kill().unwrap();
    server.wait().unwrap();
    times
}

/// The time from start to exit, through the opening and the middle game.
fn analyze(db: &str) -> Vec<Duration> {
    let time = |moves: usize| {
        let mut command = outflank(&["analyze", &GAME[..2 * moves], "--time", "1s"]);
        command.args(["--db", db].iter().filter(|_| moves % 2 == 1));
        let started = Instant::now();
        assert!(command.status().unwrap().success());
        started.elapsed()
    };
    (1..=31).step_by(3).map(time).collect()
}

/// Prints the figures, and tells whether the slowest meets `target`.
fn report(name: &str, mut times: Vec<Duration>, target: Duration) -> bool {
    times.sort();
    let (count, median, slowest) = (times.len(), times[times.len() / 2], times[times.len() - 1]);
    println!("{name}: {count} runs, median {median:.2?}, slowest {slowest:.2?}, target {target:?}");
    slowest < target
}

fn main() -> ExitCode {
    let scratch = tempfile::tempdir().unwrap();
    let own = scratch.path().join("bench.db").display().to_string();
    let solved = outflank(&["solve", GAME, "--all-moves", "--line", "--db", &own]).status();
    assert!(solved.unwrap().success());
    let requests = match env::var("SIX_BY_SIX_DB") {
        Ok(db) => http(&db, Position::start(Size::Six)),
        Err(_) => http(&own, GAME.parse().unwrap()),
    };
    let is_met = report("GET /api/position", requests, HTTP_TARGET)
        & report("analyze --time 1s", analyze(&own), ANALYZE_TARGET);
    if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
