//! A coordinator on loopback: single queries, and a worker's calls during a revocation.

use std::{
    ffi::OsStr,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use outflank::{Color, Position};

use super::process::{outflank, peak_memory};

#[allow(dead_code, clippy::all, reason = "generated, and few calls are used")]
mod proto {
    tonic::include_proto!("plain/outflank.v1");
}

type Client = proto::coordinator_client::CoordinatorClient<tonic::transport::Channel>;

/// Queries `positions`, and then revokes the import named `import`.
pub fn measure(db: &Path, positions: &[Position], import: &OsStr) -> Result<()> {
    let mut command = outflank();
    command.args(["coordinator", "--listen", "127.0.0.1:0", "--db"]).arg(db);
    let mut server = command.env("RUST_LOG", "info").stderr(Stdio::piped()).spawn()?;
    let mut log = BufReader::new(server.stderr.take().context("no log")?).lines();
    let address = log.find_map(|line| Some(line.ok()?.split_once("listening on ")?.1.to_owned()));
    let outcome = address.context("the coordinator did not start").and_then(|address| {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            let mut client = Client::connect(format!("http://{address}")).await?;
            let times = spread(ask(&mut client, positions).await?);
            let memory = peak_memory(server.id()).unwrap_or_default();
            println!("gRPC queries with all moves: {times}, {memory}");
            let mut revoke = outflank();
            revoke.args(["db", "revoke", "--coordinator", &address, "--import"]).arg(import);
            let started = Instant::now();
            let times = spread(report_during(&mut revoke, &mut client, positions).await?);
            println!("a worker's calls during a revocation of {:.0?}: {times}", started.elapsed());
            Ok(())
        })
    });
    server.kill().and_then(|()| server.wait())?;
    outcome
}

fn spread(mut times: Vec<Duration>) -> String {
    times.sort();
    let [median, tail, most] = [50, 99, 100].map(|share| times[(times.len() - 1) * share / 100]);
    format!("median {median:.2?}, 99th percentile {tail:.2?}, slowest {most:.2?}")
}

fn on_the_wire(position: &Position) -> proto::Position {
    let discs = |color| {
        let cells = position.cells().enumerate();
        cells.fold(0, |set, (square, cell)| set | u64::from(cell == Some(color)) << square)
    };
    let (mover, opponent) = (discs(position.side()), discs(position.side().other()));
    proto::Position { width: 8, mover, opponent, white_to_move: position.side() == Color::White }
}

async fn ask(client: &mut Client, positions: &[Position]) -> Result<Vec<Duration>> {
    let mut times = Vec::new();
    for position in positions {
        let (positions, started) = (vec![on_the_wire(position)], Instant::now());
        let reply = client.query(proto::QueryRequest { positions, line: false }).await?;
        times.push(started.elapsed());
        ensure!(reply.get_ref().answers.len() == 1, "no answer for {position}");
    }
    Ok(times)
}

/// Reports a stopped unit at each of `positions` in turn, for as long as `command` runs.
async fn report_during(
    command: &mut Command,
    client: &mut Client,
    positions: &[Position],
) -> Result<Vec<Duration>> {
    let (name, build) = ("benchmark".to_owned(), "benchmark".to_owned());
    let worker = Some(proto::Worker { session: 1, name, build, threads: 1 });
    let (mut child, mut times) = (command.stdout(Stdio::null()).spawn()?, Vec::new());
    for (sequence, position) in (1..).zip(positions.iter().cycle()) {
        let unit = Some(proto::Unit {
            id: sequence,
            position: Some(on_the_wire(position)),
            goal: Some(proto::Goal { alpha: Some(-1), beta: Some(1) }),
            ..Default::default()
        });
        let reports = vec![proto::Report { unit, nodes: 1, ..Default::default() }];
        let (worker, started) = (worker.clone(), Instant::now());
        client
            .exchange(proto::ExchangeRequest { worker, sequence, reports, ..Default::default() })
            .await?;
        times.push(started.elapsed());
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "{command:?} ended with {status}");
            break;
        }
    }
    Ok(times)
}
