//! The local commands, through the binary.

mod analysis;
mod bench;
mod engine;
mod input;
mod process;
mod records;
mod referee;
mod solve;
mod verify;

use std::process::Command;

use serde_json::Value;

/// FFO test position 1: +18 by g8.
const BOARD: &str = "--XXXXX--OOOXX-O-OOOXXOX-OXOXOXXOXXXOXXX--XOXOXX-XXXOOO--OOOOO-- X";

fn outflank(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_outflank"));
    command.args(arguments).env("OUTFLANK_HASH", "4MiB").env("OUTFLANK_THREADS", "1");
    command.env_remove("RUST_LOG").env_remove("OUTFLANK_KERNEL");
    command
}

struct Run {
    status: Option<i32>,
    output: String,
    messages: String,
}

impl Run {
    fn records(&self) -> Vec<Value> {
        self.output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

fn run(arguments: &[&str], input: &str) -> Run {
    let mut command = assert_cmd::Command::from_std(outflank(arguments));
    let done = command.write_stdin(input).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: done.status.code(), output: text(done.stdout), messages: text(done.stderr) }
}

/// The records of a run that must succeed.
fn records(arguments: &[&str], input: &str) -> Vec<Value> {
    let run = run(&[arguments, &["--json"]].concat(), input);
    assert_eq!(run.status, Some(0), "{}", run.messages);
    run.records()
}
