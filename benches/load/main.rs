//! One real coordinator under a thousand workers, on loopback, with a restart.
//!
//! Each worker has a connection of its own, truly solves the tiny positions that it is given, and
//! reports one result a call, as fast as the coordinator takes them. The benchmark fails if a target
//! is missed or an answer is wrong. `LOAD_WORKERS` and `LOAD_SECONDS` change its size, and `TMPDIR`
//! the disk of the database.

mod coordinator;
mod puzzles;
mod worker;

#[allow(missing_docs, dead_code)]
mod wire {
    tonic::include_proto!("plain/outflank.v1");
}

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use tokio::{task::JoinSet, time::sleep};

use coordinator::{Process, Stub};
use worker::Crew;

const TARGET_RATE: f64 = 2000.0;
const TARGET_MEMORY: ByteSize = ByteSize::gib(1);
/// Enough that the work does not run out.
const POSITIONS: u64 = 1_000_000;
/// How long the coordinator stays down, which is enough for the workers' longest back-off.
const OUTAGE: Duration = Duration::from_secs(8);
const PATIENCE: Duration = Duration::from_secs(60);

fn setting(name: &str, default: u64) -> Result<u64> {
    std::env::var(name).map_or(Ok(default), |text| text.parse().context(name.to_owned()))
}

#[tokio::main]
async fn main() -> Result<()> {
    // `cargo test --all-targets` runs it without this flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let (workers, seconds) = (setting("LOAD_WORKERS", 1000)?, setting("LOAD_SECONDS", 30)?);
    rlimit::increase_nofile_limit(workers + 1024)?;
    let directory = tempfile::tempdir()?;
    let first = Process::start(directory.path(), "127.0.0.1:0", workers)?;
    let mut admin = coordinator::connect(&first.address, None)?;
    let job = admin.submit(tokio_stream::iter(puzzles::job(POSITIONS))).await?.into_inner().job;

    let (crew, mut tasks) = (Arc::new(Crew::new()?), JoinSet::new());
    for number in 1..=workers {
        let stub = coordinator::connect(&first.address, Some(number))?;
        tasks.spawn(worker::work(stub, number, Arc::clone(&crew)));
    }
    let joined = await_workers(&mut admin, workers).await?;
    println!("{workers} workers joined in {joined:.1?}");
    let before = measure(&first, &crew, seconds).await?;
    ensure!(connected(&mut admin).await == workers, "the coordinator has lost workers");

    let address = first.address.clone();
    drop(first);
    sleep(OUTAGE).await;
    let second = Process::start(directory.path(), &address, workers)?;
    let rejoined = await_workers(&mut admin, workers).await?;
    println!("after SIGKILL and {OUTAGE:?} down, all {workers} were back in {rejoined:.1?}");
    let after = measure(&second, &crew, seconds).await?;
    if let Some(ended) = tasks.try_join_next() {
        ended??;
    }
    tasks.shutdown().await;
    println!("{} answers are right", puzzles::check(&mut admin, job, &crew).await?);

    for (rate, memory) in [before, after] {
        ensure!(rate >= TARGET_RATE, "the target is {TARGET_RATE} results a second");
        ensure!(memory <= TARGET_MEMORY, "the target is {TARGET_MEMORY}");
    }
    Ok(())
}

async fn connected(admin: &mut Stub) -> u64 {
    let status = admin.get_status(wire::GetStatusRequest {}).await;
    status.map_or(0, |status| status.get_ref().workers.len() as u64)
}

/// The time until the coordinator lists every worker.
async fn await_workers(admin: &mut Stub, workers: u64) -> Result<Duration> {
    let started = Instant::now();
    while connected(admin).await < workers {
        ensure!(started.elapsed() < PATIENCE, "not every worker has connected");
        sleep(Duration::from_millis(100)).await;
    }
    Ok(started.elapsed())
}

/// The acknowledged results a second, and the coordinator's peak memory.
async fn measure(coordinator: &Process, crew: &Crew, seconds: u64) -> Result<(f64, ByteSize)> {
    let (started, before) = (Instant::now(), crew.acknowledged.load(Relaxed));
    sleep(Duration::from_secs(seconds)).await;
    let results = crew.acknowledged.load(Relaxed) - before;
    let (rate, memory) = (results as f64 / started.elapsed().as_secs_f64(), coordinator.peak()?);
    println!("{results} synced results in {seconds} s: {rate:.0} a second; peak memory {memory}");
    Ok((rate, memory))
}
