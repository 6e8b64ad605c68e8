//! Each way of faking a proof, tried at every line where it can be.

use super::*;

fn lines() -> Vec<String> {
    text_of(FORMAT_1).lines().map(str::to_owned).collect()
}

fn is_record(line: &str) -> bool {
    line.contains("= ")
}

/// The file of `lines`, with the count of records put right as a forger would.
fn forge(lines: &[String]) -> Vec<u8> {
    let records = lines.iter().filter(|line| is_record(line)).count();
    format!("{}\nend {records}\n", lines[..lines.len() - 1].join("\n")).into()
}

fn with_word(lines: &[String], line: usize, word: usize, new: &str) -> Vec<u8> {
    let mut words: Vec<_> = lines[line].split(' ').collect();
    words[word] = new;
    forge(&[&lines[..line], &[words.join(" ")], &lines[line + 1..]].concat())
}

#[track_caller]
fn fault(file: &[u8], selection: Selection) -> String {
    match verify(file, selection) {
        Err(VerifyError::Invalid { fault, .. }) => fault,
        other => panic!("{other:?} for\n{}", String::from_utf8_lossy(file)),
    }
}

/// The indices of the lines that contain `words`. There is at least one.
fn places(lines: &[String], words: &str) -> Vec<usize> {
    let found: Vec<_> = (0..lines.len()).filter(|&index| lines[index].contains(words)).collect();
    assert!(!found.is_empty() && verify(&forge(lines), NONE).is_ok());
    found
}

#[test]
fn a_dropped_child_is_rejected() {
    let lines = lines();
    for index in places(&lines, "= ") {
        let fault = fault(&forge(&[&lines[..index], &lines[index + 1..]].concat()), NONE);
        assert!(fault.contains("has no record") && fault.contains(&lines[index][..20]), "{fault}");
    }
}

#[test]
fn a_repeated_or_misplaced_record_is_rejected() {
    let lines = lines();
    for index in places(&lines, "= ") {
        fault(&forge(&[&lines[..=index], &lines[index..]].concat()), NONE);
        if is_record(&lines[index + 1]) {
            let mut swapped = lines.clone();
            swapped.swap(index, index + 1);
            fault(&forge(&swapped), NONE);
        }
    }
}

#[test]
fn an_illegal_move_is_rejected() {
    let lines = lines();
    for index in places(&lines, " play ") {
        let position: Position = format!("{} X", &lines[index][..16]).parse().unwrap();
        let legal: Vec<_> = position.children().map(|c| c.0.name(position.size())).collect();
        let squares =
            ('a'..='e').flat_map(|column| (1..=5).map(move |row| format!("{column}{row}")));
        for name in squares.chain(["pass".to_owned()]).filter(|name| !legal.contains(name)) {
            assert!(fault(&with_word(&lines, index, 4, &name), NONE).contains("is illegal"));
        }
    }
}

#[test]
fn a_shifted_bound_is_rejected() {
    let lines = lines();
    for index in places(&lines, "= ") {
        let discs: i32 = lines[index].split(' ').nth(2).unwrap().parse().unwrap();
        for shifted in [discs - 2, discs + 2] {
            let fault = fault(&with_word(&lines, index, 2, &shifted.to_string()), NONE);
            assert!(fault.contains(&format!("needs {discs}")), "{fault}");
        }
    }
}

#[test]
fn a_wrong_root_is_rejected() {
    let lines = lines();
    for (word, new) in [(1, "-----OX--XX--X--"), (3, "-12"), (3, "-8"), (4, "-8"), (4, "18")] {
        fault(&with_word(&lines, 1, word, new), NONE);
    }
    // The start looks the same to both sides, so the wrong side needs another root.
    let one_sided = |side| {
        format!(
            "{MAGIC} 1\nroot XO-------------- {side} 16 16\n--------------OX >= 16 play b4\nend 1"
        )
    };
    assert!(verify(one_sided("X").as_bytes(), NONE).is_ok());
    fault(one_sided("O").as_bytes(), NONE);
}

#[test]
fn a_false_leaf_is_rejected_by_solving_it_again() {
    let leaf = "-----OX--XO----- >= -8 search 1";
    let file =
        format!("{MAGIC} 1\nroot -----OX--XO----- X -8 16\nsource 1 a liar\n{leaf}\nend 1\n");
    assert_eq!(verify(file.as_bytes(), NONE).unwrap().resolved, []);
    assert!(fault(file.as_bytes(), ALL).contains("is false: solved again, it is -10"));
}

#[test]
fn a_cut_off_or_damaged_file_is_rejected() {
    let text = text_of(FORMAT_1);
    for file in [FORMAT_1, text.trim_end().as_bytes()] {
        for length in 0..file.len() {
            let verdict = verify_in(&file[..length], NONE, backlog::CAPACITY);
            assert!(matches!(verdict, Err(VerifyError::Invalid { .. })), "{length}");
            // The checker in Python would take a minute over every length.
            if length % 50 == 0 || length + 10 > file.len() {
                referee::assert_agrees(&file[..length]);
            }
        }
        fault(&[file, b"\n", file].concat(), NONE);
    }
    // The last bytes are the checksum of the rest.
    let mut damaged = FORMAT_1.to_vec();
    *damaged.last_mut().unwrap() ^= 1;
    assert!(fault(&damaged, NONE).contains("cannot be decompressed"));
}

#[test]
fn what_the_rules_or_other_records_deny_is_rejected() {
    for (body, cause) in [
        // A finished game proves nothing by having no moves, or by passing for ever.
        ("root XX-------------- X -16 0\n--------------XX <= 0 all\nend 1", "ends otherwise"),
        ("root OO-------------- X 0 16\n--------------OO >= 0 play pass\nend 1", "ends otherwise"),
        ("root XO-------------- X -16 14\n--------------OX <= 14 all\nend 1", "ends otherwise"),
        ("root -----OX--XO----- X 0 16\n-----OX--XO----- >= 0 all\nend 1", "no reason"),
        ("root -----OX--XO----- X -16 0\n-----OX--XO----- <= 0 play b1\nend 1", "no reason"),
        (
            "root -----OX--XO----- X 0 16\n-----OX--XO----- >= 0 search 1\nend 1",
            "not been declared",
        ),
        ("root -----OX--XO----- X -16 16\nmove b1 0 16\nend 0", "has no record"),
        ("root -----OX--XO----- X -16 16\nmove a1 -16 16\nend 0", "is illegal"),
        ("root -----OX--XO----- X -16 16\nend 1", "counts 1 records"),
        (
            "root -----OX--XO----- X -16 16\nmove b1 2 16\nmove a2 -16 0\nsource 1\n\
             -----OOO-XO----- <= -2 search 1\n-----OOO-XO----- >= 0 search 1\nend 2",
            "contradicts",
        ),
    ] {
        let fault = fault(format!("{MAGIC} 1\n{body}\n").as_bytes(), NONE);
        assert!(fault.contains(cause), "{body}: {fault}");
    }
}

#[test]
fn every_root_must_be_proved_and_come_before_the_records() {
    let (unproved, end) = ("root -----OX--XO----- O 0 16\n", "end 5");
    for (from, to, cause) in [
        ("certificate 2", "certificate 1".to_owned(), "a second root"),
        ("move ", format!("{unproved}move "), "is illegal"),
        ("root ", format!("{unproved}root "), "needs 0"),
        (end, format!("{unproved}{end}"), "before the records"),
    ] {
        let fault = fault(FORMAT_2.replacen(from, &to, 1).as_bytes(), NONE);
        assert!(fault.contains(cause), "{to}: {fault}");
    }
}

#[test]
fn a_later_format_gets_no_verdict() {
    let newer = text_of(FORMAT_1).replacen(" 1\n", " 3\n", 1);
    assert!(matches!(verify(newer.as_bytes(), NONE), Err(VerifyError::Newer(3))));
}
