//! `python/check_certificate.py` must accept the same texts as the verifier, with the same leaves.

use std::{
    io::{BufRead, BufReader, Write},
    process::{ChildStdin, ChildStdout, Command, Stdio},
    sync::{LazyLock, Mutex},
};

use super::*;

const CHECKER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/python/check_certificate.py");

/// Answers each text, which comes after its length, with a line. One process serves all the tests.
const SERVE: &str = "
import io, runpy, sys
module = runpy.run_path(sys.argv[1])
for length in sys.stdin.buffer:
    checker = module['Checker']()
    try:
        checker.check(io.BytesIO(sys.stdin.buffer.read(int(length))))
        print(';'.join(module['row'](*leaf) for leaf in checker.leaves), flush=True)
    except ValueError:
        print('invalid', flush=True)
";

static PYTHON: LazyLock<Mutex<(ChildStdin, BufReader<ChildStdout>)>> = LazyLock::new(|| {
    let mut python = Command::new("python3");
    python.args(["-I", "-c", SERVE, CHECKER]).stdin(Stdio::piped()).stdout(Stdio::piped());
    #[allow(clippy::zombie_processes, reason = "it ends when the tests close its input")]
    let child = python.spawn().expect("these tests need python3");
    Mutex::new((child.stdin.unwrap(), BufReader::new(child.stdout.unwrap())))
});

pub(super) fn assert_agrees(file: &[u8]) {
    let text = zstd::decode_all(file).unwrap_or_else(|_| file.to_vec());
    let mut rows = Vec::new();
    let list = |leaf: Leaf| rows.push(leaf.csv_row());
    let checked = Verifier::open(&*text).and_then(|mut verifier| verifier.check(NONE, list));
    let expected = if checked.is_ok() { rows.join(";") } else { "invalid".to_owned() };

    let mut answer = String::new();
    {
        let (input, output) = &mut *PYTHON.lock().unwrap();
        input.write_all(&[format!("{}\n", text.len()).as_bytes(), &text].concat()).unwrap();
        output.read_line(&mut answer).unwrap();
    }
    assert_eq!(answer, expected + "\n", "for\n{}", String::from_utf8_lossy(&text));
}

#[test]
fn as_a_command_it_prints_the_leaves_only_of_a_sound_certificate() {
    let run = |text: &str| {
        let mut command = assert_cmd::Command::new("python3");
        let done = command.args(["-I", CHECKER]).write_stdin(text).output().unwrap();
        (done.status.code(), String::from_utf8(done.stdout).unwrap())
    };
    let (status, table) = run(FORMAT_2);
    assert_eq!(
        (status, table.lines().next(), table.lines().count()),
        (Some(0), Some(Leaf::CSV_HEADER), 4)
    );
    assert_eq!(run(&FORMAT_2.replace("end 5", "")), (Some(1), String::new()));
}
