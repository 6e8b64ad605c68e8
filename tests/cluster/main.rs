//! The cluster and the database, with real processes and sockets on loopback.

#![cfg(all(feature = "cluster", unix))]

mod access;
mod book;
mod budget;
mod certificate;
mod database;
mod explorer;
mod invitations;
mod offline;
mod plan;
mod progress;
mod prove;
mod records;
mod service;
mod simulate;
mod strangers;
mod tree;

use std::{
    fs::{self, File},
    path::PathBuf,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tempfile::TempDir;

/// A perfect game of 8x8: every position in it is worth 0.
const GAME: &str = "f5d6c3d3c4f4f6f3e6e7d7c5b6d8c6c7d2b5a5a6a7g5e3b4c8g6g4c2e8d1f7e2g3h4f1e1f2g1b1f8\
                    g8b3h3b2h5b7a3a4a1a2c1h2h1g2b8a8g7h8h7h6";

/// The perfect game up to `empties` empty squares.
fn game(empties: usize) -> &'static str {
    &GAME[..2 * (60 - empties)]
}

/// Polls until `check` gives something. The limit only keeps a failure from hanging.
fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(started.elapsed() < Duration::from_secs(300), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A directory to run commands in. A command is its arguments with spaces between them.
struct Site(TempDir);

impl Site {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn start(&self, command: &str) -> Process {
        self.start_with(command, &[])
    }

    fn start_with(&self, command: &str, variables: &[(&str, &str)]) -> Process {
        self.start_as(Command::new(env!("CARGO_BIN_EXE_outflank")), command, variables)
    }

    /// `outflank` is a command that runs the program with the arguments that are added to it.
    fn start_as(
        &self,
        mut outflank: Command,
        command: &str,
        variables: &[(&str, &str)],
    ) -> Process {
        let logs = tempfile::tempdir().unwrap();
        let log = |name| File::create(logs.path().join(name)).unwrap();
        let is_ours = |name: &std::ffi::OsString| name.to_string_lossy().starts_with("OUTFLANK_");
        for name in std::env::vars_os().map(|(name, _)| name).filter(is_ours) {
            outflank.env_remove(name);
        }
        outflank.args(command.split(' ')).current_dir(self.0.path()).env_remove("RUST_LOG");
        outflank.env("OUTFLANK_HASH", "32MiB").env("OUTFLANK_THREADS", "1");
        outflank.envs(variables.iter().copied());
        let child = outflank.stdin(Stdio::null()).stdout(log("out")).stderr(log("err")).spawn();
        Process { child: child.unwrap(), logs }
    }

    /// The records of a command that must succeed.
    fn records(&self, command: &str) -> Vec<Value> {
        self.start(&format!("{command} --json")).ends_with(0).records()
    }

    fn record(&self, command: &str) -> Value {
        let [record] = self.records(command).try_into().unwrap();
        record
    }

    /// Checks that a command ends with `status` and says `words`.
    fn assert_fails(&self, command: &str, status: i32, words: &str) {
        let messages = self.start(command).ends_with(status).messages();
        assert!(messages.contains(words), "{command}: {messages}");
    }

    /// Waits until the first job at `address` has had `units` units returned.
    fn await_units(&self, address: &str, units: u64) {
        eventually("units", || {
            let jobs = self.records(&format!("jobs list --coordinator {address}"));
            jobs.first()?["units"].as_u64().filter(|&done| done >= units)
        });
    }
}

/// A child that is killed with SIGKILL when it is dropped.
struct Process {
    child: Child,
    logs: TempDir,
}

impl Process {
    fn output(&self) -> String {
        fs::read_to_string(self.logs.path().join("out")).unwrap()
    }

    fn messages(&self) -> String {
        fs::read_to_string(self.logs.path().join("err")).unwrap()
    }

    fn records(&self) -> Vec<Value> {
        self.output().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Waits until it listens, and gives the address.
    fn address(&self) -> String {
        eventually("a listener", || {
            Some(self.messages().split_once("listening on ")?.1.split_once('\n')?.0.to_owned())
        })
    }

    fn signal(self, name: &str) -> Self {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self
    }

    fn ends_with(mut self, expected: i32) -> Self {
        let status = eventually("a command to end", || self.child.try_wait().unwrap());
        assert_eq!(status.code(), Some(expected), "{}", self.messages());
        self
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
