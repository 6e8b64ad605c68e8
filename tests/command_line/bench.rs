//! `bench`, beside a script that answers as Edax does.

#![cfg(unix)]

use std::{fs, path::Path};

use super::*;

/// Runs `command` on `input` with a peer that gives `row` for every position.
pub fn with_peer(command: &[&str], row: &str, input: &str) -> (Run, String) {
    let folder = tempfile::tempdir().unwrap();
    let peer = folder.path().join("edax");
    let script = format!(
        "#!/bin/sh\necho \"$@\" > \"$0.arguments\"\nfor file; do :; done\n\
         awk '{{ print NR \"| {row}\" }}' \"$file\"\n"
    );
    install(&peer, &script);
    let flags = ["--peer", peer.to_str().unwrap(), "--peer-eval", "weights.dat", "--json"];
    let run = run(&[command, &flags[..]].concat(), input);
    (run, fs::read_to_string(peer.with_extension("arguments")).unwrap())
}

/// Another process writes the script: a file that this one had open could not be run while
/// another test's child still held a copy of the descriptor.
fn install(path: &Path, script: &str) {
    let mut shell = assert_cmd::Command::new("sh");
    shell.args(["-c", "cat > \"$0\" && chmod +x \"$0\""]).arg(path).write_stdin(script);
    shell.assert().success();
}

#[test]
fn both_get_the_same_table_and_the_peer_s_own_times_count() {
    let input = format!("{BOARD}\n{BOARD}\nf5f5\n{BOARD}");
    let (run, arguments) = with_peer(&["bench", "-"], "14 +18 0:02.500 1000 400 g8 H7", &input);
    let records = run.records();
    assert_eq!(run.status, Some(2), "{}", run.messages);
    assert!(arguments.starts_with("-eval-file weights.dat -l 60 -n 1 -h 17 "), "{arguments}");
    assert_eq!(records[..4].iter().map(|record| &record["id"]).collect::<Vec<_>>(), [1, 2, 3, 4]);
    assert_eq!(records[0]["nodes"], records[1]["nodes"], "the table is cleared in between");
    let totals = &records[4];
    assert_eq!([&totals["positions"], &totals["hash_bytes"]], [3, 27 << 17]);
    assert!(totals["agree"] == true && totals["peer"]["seconds"] == 7.5);
    let ratio = totals["seconds"].as_f64().unwrap() / 7.5;
    assert!((totals["ratio"].as_f64().unwrap() - ratio).abs() < 1e-6);
}

#[test]
fn a_peer_that_disagrees_or_guesses_fails_the_run() {
    for (row, cause) in [
        ("14 +16 0:00.001 9 9 g8", "the peer says +16"),
        ("14@95% +18 0:00.001 9 9 g8", "selective"),
        ("nonsense", "cannot be read"),
    ] {
        let (run, _) = with_peer(&["bench", "-"], row, BOARD);
        assert!(run.status == Some(1) && run.messages.contains(cause), "{}", run.messages);
    }
}
