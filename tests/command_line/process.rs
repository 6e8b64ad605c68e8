//! Signals, pipes and memory.

#![cfg(unix)]

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Stdio},
};

use super::*;

/// Starts a command with `BOARD` on its open standard input, and waits for its first record.
fn started(arguments: &[&str]) -> Child {
    let mut command = outflank(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    writeln!(child.stdin.as_mut().unwrap(), "{BOARD}").unwrap();
    let mut record = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut record).unwrap();
    assert!(record.contains("\"value\":18"), "{record}");
    child
}

#[test]
fn a_signal_ends_a_search_or_a_wait_with_130_and_no_record() {
    for (signal, input) in [("-INT", "start\n"), ("-TERM", "start\n"), ("-INT", "")] {
        let mut child = started(&["solve", "-", "--json"]);
        let mut open_input = child.stdin.take().unwrap();
        open_input.write_all(input.as_bytes()).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(100));
        let kill = format!("kill {signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let done = child.wait_with_output().unwrap();
        assert_eq!((done.status.code(), done.stdout.len()), (Some(130), 0));
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = started(&["solve", "-", "--json"]);
    drop(child.stdout.take());
    // A process that another test is starting may hold the pipe open for a moment.
    while writeln!(child.stdin.as_mut().unwrap(), "{BOARD}").is_ok() {}
    let done = child.wait_with_output().unwrap();
    assert_eq!((done.status.code(), done.stderr.len()), (Some(0), 0));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_a_failure() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let done = outflank(&["solve", BOARD]).stdout(full).output().unwrap();
    assert_eq!(done.status.code(), Some(1));
}

#[cfg(target_os = "linux")]
#[test]
fn memory_stays_within_the_table_and_a_margin() {
    // `bench` clears the table, and so touches all of it.
    let mut child = started(&["bench", "-", "--json", "--hash", "200MiB", "--threads", "4"]);
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let kibibytes: u64 = peak.trim().trim_end_matches(" kB").parse().unwrap();
    assert!(child.wait().unwrap().success());
    assert!(kibibytes < 300 * 1024, "{peak}");
}

#[test]
fn impossible_resources_are_bad_usage() {
    for flags in [["--hash", "24"], ["--hash", "lots"], ["--threads", "0"], ["--kernel", "sse"]] {
        assert_eq!(run(&[&["solve", BOARD], &flags[..]].concat(), "").status, Some(2), "{flags:?}");
    }
}
