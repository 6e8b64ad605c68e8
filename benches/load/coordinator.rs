//! The coordinator's process, and connections to it. Each worker has a token of its own.

use std::{
    fs::{self, File},
    path::Path,
    process::{Child, Command},
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use tonic::{
    Request, Status,
    metadata::AsciiMetadataValue,
    service::{Interceptor, interceptor::InterceptedService},
    transport::{Channel, Endpoint},
};

use crate::{PATIENCE, wire::coordinator_client::CoordinatorClient};

pub type Stub = CoordinatorClient<InterceptedService<Channel, Bearer>>;

#[derive(Clone)]
pub struct Bearer(AsciiMetadataValue);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        request.metadata_mut().insert("authorization", self.0.clone());
        Ok(request)
    }
}

fn token(worker: Option<u64>) -> String {
    format!("load-test-token-{}", worker.unwrap_or(0))
}

/// A new connection for a worker, or else for the admin.
pub fn connect(address: &str, worker: Option<u64>) -> Result<Stub> {
    let endpoint = Endpoint::try_from(format!("http://{address}"))?.timeout(PATIENCE);
    let bearer = Bearer(format!("Bearer {}", token(worker)).parse()?);
    Ok(CoordinatorClient::with_interceptor(endpoint.connect_lazy(), bearer))
}

/// A coordinator that gets SIGKILL when it is dropped.
pub struct Process {
    child: Child,
    pub address: String,
}

impl Process {
    pub fn start(directory: &Path, address: &str, workers: u64) -> Result<Self> {
        let named =
            (1..=workers).map(|number| format!("worker w{number} {}\n", token(Some(number))));
        fs::write(directory.join("tokens"), named.collect::<String>() + &token(None))?;
        let child = Command::new(env!("CARGO_BIN_EXE_outflank"))
            .args(["coordinator", "--token-file", "tokens", "--listen", address])
            .current_dir(directory)
            .env_clear()
            .stderr(File::create(directory.join("log"))?)
            .spawn()?;
        let (mut process, started) = (Self { child, address: String::new() }, Instant::now());
        loop {
            let log = fs::read_to_string(directory.join("log"))?;
            let rest = log.split_once("listening on ").map_or("", |(_, rest)| rest);
            if let Some((address, _)) = rest.split_once('\n') {
                process.address = address.to_owned();
                return Ok(process);
            }
            let is_starting = process.child.try_wait()?.is_none() && started.elapsed() < PATIENCE;
            ensure!(is_starting, "the coordinator did not start: {log}");
            sleep(Duration::from_millis(10));
        }
    }

    /// The most memory that it has had resident. It needs Linux.
    pub fn peak(&self) -> Result<ByteSize> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        let kibibytes = line.context("the coordinator has ended")?.trim_end_matches("kB");
        Ok(ByteSize::kib(kibibytes.trim().parse()?))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
