//! Single queries to a coordinator on loopback.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use outflank::{Color, Position};

use super::process::{outflank, peak_memory};

#[allow(dead_code, clippy::all, reason = "generated, and only one call is used")]
mod proto {
    tonic::include_proto!("outflank.v1");
}

pub fn measure(db: &Path, positions: &[Position]) -> Result<()> {
    let mut command = outflank();
    command.args(["coordinator", "--listen", "127.0.0.1:0", "--db"]).arg(db);
    let mut server = command.env("RUST_LOG", "info").stderr(Stdio::piped()).spawn()?;
    let mut log = BufReader::new(server.stderr.take().context("no log")?).lines();
    let address = log.find_map(|line| Some(line.ok()?.split_once("listening on ")?.1.to_owned()));
    let times = address.context("the coordinator did not start").and_then(|address| {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(ask(&address, positions))
    });
    let memory = peak_memory(server.id()).unwrap_or_default();
    server.kill().and_then(|()| server.wait())?;
    let mut times = times?;
    times.sort();
    let [median, tail] = [50, 99].map(|percent| times[times.len() * percent / 100]);
    println!(
        "gRPC queries with all moves: median {median:.2?}, 99th percentile {tail:.2?}, {memory}"
    );
    Ok(())
}

async fn ask(address: &str, positions: &[Position]) -> Result<Vec<Duration>> {
    let url = format!("http://{address}");
    let mut client = proto::coordinator_client::CoordinatorClient::connect(url).await?;
    let mut times = Vec::new();
    for position in positions {
        let discs = |color| {
            let cells = position.cells().enumerate();
            cells.fold(0, |set, (square, cell)| set | u64::from(cell == Some(color)) << square)
        };
        let (mover, opponent) = (discs(position.side()), discs(position.side().other()));
        let white_to_move = position.side() == Color::White;
        let positions = vec![proto::Position { width: 8, mover, opponent, white_to_move }];
        let started = Instant::now();
        let reply = client.query(proto::QueryRequest { positions, line: false }).await?;
        times.push(started.elapsed());
        ensure!(reply.get_ref().answers.len() == 1, "no answer for {position}");
    }
    Ok(times)
}
