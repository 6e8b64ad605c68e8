//! Result records as files: where they came from, `--format` and `--out`.

use std::{collections::HashMap, fs, path::Path};

use serde_json::json;

use super::*;

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

fn rows(csv: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn table() -> String {
    format!("black,board,note\n=1+1,{BOARD},\"a, \"\"b\"\"\"\n@x,{BOARD},-3\n")
}

#[test]
fn csv_has_the_json_fields_and_no_formula() {
    let run = run(&["solve", "-", "--format", "csv", "--line", "--all-moves"], &table());
    let (rows, json) = (rows(&run.output), records(&["solve", "-", "--all-moves"], &table()));
    assert_eq!(json[1]["source"], json!({"file": "-", "line": 3, "black": "@x"}));
    assert_eq!(json[0]["columns"], json!({"black": "=1+1", "note": "a, \"b\""}));
    let names = ["position", "value", "source.black", "source.line", "columns.note", "other"];
    assert_eq!(
        names.map(|name| &rows[0][name]),
        [&format!("'{BOARD}"), "18", "'=1+1", "2", "a, \"b\"", ""]
    );
    assert_eq!(rows[1]["columns.note"], "-3");
    assert!(rows[0]["line"].starts_with("g8 "));
    assert_eq!(serde_json::from_str::<Value>(&rows[0]["moves"]).unwrap(), json[0]["moves"]);
}

#[test]
fn every_format_is_read_back_with_its_players_columns_and_answers() {
    let folder = tempfile::tempdir().unwrap();
    let first = records(&["solve", "-"], &table());
    let names =
        ["a.csv", "a.jsonl"].into_iter().chain(cfg!(feature = "parquet").then_some("a.parquet"));
    for path in names.map(|name| folder.path().join(name)) {
        let written = run(&["solve", "-", "--all-moves", "--line", "--out", text(&path)], &table());
        assert_eq!((written.status, &*written.output), (Some(0), ""), "{}", written.messages);
        let again = run(&["solve", text(&path), "--check", "--json"], "");
        assert_eq!(again.messages, "check: 2 right, 0 wrong, 0 with no answer\n", "{path:?}");
        for (before, after) in first.iter().zip(again.records()) {
            for field in ["/position", "/value", "/columns", "/source/black"] {
                assert_eq!(before.pointer(field), after.pointer(field), "{path:?}");
            }
        }
    }
}

#[test]
fn a_column_that_the_first_record_lacks_is_not_lost() {
    let input = format!("{{\"board\": \"{BOARD}\"}}\nf5f5\n{{\"board\": \"{BOARD}\", \"n\": 7}}\n");
    let run = run(&["solve", "-", "--format", "csv"], &input);
    let rows = rows(&run.output);
    assert_eq!((run.status, rows.len(), &*rows[1]["id"]), (Some(2), 2, "3"));
    assert_eq!(rows[1]["other"], r#"{"columns":{"n":"7"}}"#);
}

#[test]
fn an_estimate_has_columns_of_its_own() {
    let rows =
        rows(&run(&["analyze", BOARD, "f5", "--time", "50ms", "--format", "csv"], "").output);
    assert!(rows[1]["value"].is_empty() && rows[1]["estimate.score"].parse::<i32>().is_ok());
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_has_bitboards_and_a_value_for_each_move() {
    use arrow_array::{
        cast::AsArray,
        types::{Int8Type, UInt64Type},
    };
    use parquet::arrow::arrow_reader::ParquetRecordBatchReader;

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.parquet");
    let many = "start\n".repeat(1100);
    run(&["solve", BOARD, "-", "--size", "4", "--all-moves", "--out", text(&path)], &many);
    let mut batches =
        ParquetRecordBatchReader::try_new(fs::File::open(path).unwrap(), 2000).unwrap();
    let batch = batches.next().unwrap().unwrap();
    assert_eq!(batch.num_rows(), 1101);
    let mover = BOARD[..64].bytes().rfold(0, |set, cell| set << 1 | u64::from(cell == b'X'));
    assert_eq!(batch["mover"].as_primitive::<UInt64Type>().value(0), mover);
    let values = |row| {
        let list = batch["move_values"].as_fixed_size_list().value(row);
        let known = list.as_primitive::<Int8Type>().iter().enumerate();
        Vec::from_iter(known.filter_map(|(index, value)| Some((index, value?))))
    };
    assert!(values(0).len() == 8 && values(0).contains(&(62, 18)));
    assert_eq!(values(1100), [(1, -10), (8, -10), (19, -10), (26, -10)]);
}

#[test]
fn an_output_that_cannot_be_right_is_refused_before_any_search() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("in.csv");
    fs::write(&input, "start\n").unwrap();
    for (name, cause) in [
        ("in.csv", "would replace the input"),
        ("missing/a.csv", "folder does not exist"),
        ("a.xlsx", "give --format"),
    ] {
        let run = run(&["solve", text(&input), "--out", text(&folder.path().join(name))], "");
        assert!(run.status == Some(2) && run.messages.contains(cause), "{}", run.messages);
    }
    assert_eq!(run(&["review", "f5d6", "--empties", "58-59"], "").status, Some(2));
}

#[cfg(unix)]
#[test]
fn a_killed_run_leaves_the_old_file_and_nothing_else() {
    use std::{
        io::{BufRead, BufReader},
        process::Stdio,
    };

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    fs::write(&path, "old").unwrap();
    let mut command = outflank(&["solve", BOARD, "f5f5", "start", "--out", text(&path)]);
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    // The bad entry is reported after the first record has been written.
    let error = BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(error.contains("illegal"), "{error}");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(path).unwrap(), "old");
}

#[test]
fn threads_keep_records_and_bad_entries_in_input_order() {
    let input = format!("{BOARD}\nf5f5\nstart\n").repeat(40);
    let solve = |threads| {
        let run = run(
            &["solve", "-", "--size", "4", "--json", "--each-line", "--threads", threads],
            &input,
        );
        let kept = |it: &Value| [&it["id"], &it["value"], &it["error"]].map(Value::clone);
        (run.status, Vec::from_iter(run.records().iter().map(kept)))
    };
    let alone = solve("1");
    assert_eq!((alone.0, alone.1.len()), (Some(2), 120));
    assert_eq!(solve("3"), alone);
}

#[test]
fn a_run_that_reads_nothing_or_misses_a_file_leaves_earlier_results_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    fs::write(&path, "old").unwrap();
    let inputs: [&[&str]; 5] = [
        &["typo.obf"],
        &[BOARD, "typo.obf"],
        &[BOARD, "typo"],
        &["f5f5"],
        &[BOARD, "--player", "x"],
    ];
    for command in ["solve", "analyze"] {
        for input in inputs {
            let run = run(&[&[command, "--out", text(&path)], input].concat(), "");
            assert!(run.status == Some(2) && run.messages.contains("left as it was"), "{input:?}");
            assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        }
    }
}

#[test]
fn a_csv_file_with_names_beyond_ascii_is_marked_for_excel_and_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    for (name, start) in [("Ann", "id,"), ("Émile 田中", "\u{feff}id,")] {
        run(&["solve", "-", "--out", text(&path)], &format!("board,black\n{BOARD},{name}\n"));
        assert!(fs::read_to_string(&path).unwrap().starts_with(start));
        assert_eq!(records(&["solve", text(&path)], "")[0]["source"]["black"], name);
    }
}

#[test]
fn json_and_messages_have_no_character_that_commands_a_terminal() {
    let name = "Ann\x1b[31m\u{9b}31m\x7f\u{202e}";
    let run =
        run(&["solve", "-", "\x1b[2J.obf", "--json"], &format!("board,black\n{BOARD},{name}\n"));
    let is_unsafe = |c: char| c != '\n' && !c.is_ascii_graphic() && c != ' ';
    assert!(!run.output.contains(is_unsafe) && !run.messages.contains(is_unsafe), "{}", run.output);
    assert_eq!(run.records()[0]["source"]["black"], name);
}
