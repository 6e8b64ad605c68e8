//! Running the binary, and watching its time and memory. Memory is known only on Linux.

use std::{
    fs,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};

pub struct Run {
    pub seconds: f64,
    pub memory: String,
}

pub fn outflank() -> Command {
    Command::new(env!("CARGO_BIN_EXE_outflank"))
}

/// The most memory that the process `id` has had resident so far.
pub fn peak_memory(id: u32) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    let kib: u64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(format!("{} MiB", kib >> 10))
}

/// Runs `command`, which must succeed, and discards its output.
pub fn run(command: &mut Command) -> Result<Run> {
    let (started, mut memory) = (Instant::now(), None);
    let mut child = command.stdout(Stdio::null()).spawn()?;
    loop {
        memory = peak_memory(child.id()).or(memory);
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "{command:?} ended with {status}");
            let memory = memory.unwrap_or_else(|| "unknown".to_owned());
            return Ok(Run { seconds: started.elapsed().as_secs_f64(), memory });
        }
        std::thread::sleep(started.elapsed().div_f64(100.0).min(Duration::from_millis(50)));
    }
}
