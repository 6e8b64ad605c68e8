//! `verify`, which needs no database and so runs in every build.

use super::*;

const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/format-1.cert");

/// A certificate of [`BOARD`] whose one leaf is that it is worth at least `discs`.
fn one_leaf(discs: i32) -> String {
    let canonical = "----O----OOOX-XOXOOXXXXOXOOOXOXOXXXXOXOOXXXOXOOOX-OXXXO--OXXXX--";
    format!(
        "outflank-certificate 1\nroot {BOARD} {discs} 64\nsource 1 a table\n\
         {canonical} >= {discs} import 1\nend 1\n"
    )
}

#[test]
fn it_says_how_much_was_solved_again() {
    let verdict = |flags: &[&str]| records(&[&["verify", FORMAT_1], flags].concat(), "").remove(0);
    let all = verdict(&["--resolve", "all"]);
    assert_eq!([&all["lower"], &all["upper"]], [-10, -10]);
    assert!(all["valid"] == true && all["complete"] == true && all["resolved"] == all["leaves"]);
    for (flags, resolved, words) in
        [(&[][..], 0, "all are assumed"), (&["--resolve", "2"], 2, "is not a proof")]
    {
        let part = verdict(flags);
        assert!(part["valid"] == true && part["complete"] == false && part["resolved"] == resolved);
        assert!(run(&[&["verify", FORMAT_1], flags].concat(), "").output.contains(words));
        let text = run(&[&["verify", FORMAT_1], flags].concat(), "").output;
        assert!(text.starts_with("Verdict   not yet a proof"), "{text}");
    }
    let shards = ["1/2", "2/2"].map(|shard| verdict(&["--shard", shard])["resolved"].as_u64());
    assert_eq!(shards.into_iter().sum::<Option<u64>>(), all["leaves"].as_u64());
}

#[test]
fn verdicts_name_their_file_and_shard_and_are_collected() {
    let verdicts =
        ["1/3", "2/3", "0/3"].map(|it| records(&["verify", FORMAT_1, "--shard", it], ""));
    let verdicts = verdicts.concat();
    assert_eq!(
        verdicts[1]["digest"],
        "45420c809a7f60ce40272f528edca9de56f068f6ead2ad8cbd580c130cee70a6"
    );
    assert_eq!([&verdicts[1]["shard"], &verdicts[1]["shards"]], [2, 3]);
    let collect = |verdicts: &[Value]| {
        let lines = String::from_iter(verdicts.iter().map(|verdict| format!("{verdict}\n")));
        run(&["verify", FORMAT_1, "--json", "--collect", "-"], &lines)
    };
    let (all, part) = (collect(&verdicts), collect(&verdicts[1..]));
    assert!(all.status == Some(0) && all.records()[0]["complete"] == true, "{}", all.messages);
    assert!(part.status == Some(1) && part.records()[0]["complete"] == false);
    assert_eq!(part.records()[0]["missing"], serde_json::json!(["1/3"]));
    let text = run(&["verify", FORMAT_1, "--collect", "-"], "Verdict   proven");
    assert!(text.status == Some(2) && text.messages.contains("verify --json"), "{}", text.messages);
}

#[test]
fn progress_is_taken_up_only_by_the_same_run() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("progress");
    let command = ["verify", FORMAT_1, "--progress", path.to_str().unwrap()];
    let first = records(&command, "").remove(0);
    assert_eq!(first["complete"], true);
    assert_eq!(records(&command, "")[0]["nodes"], first["nodes"]);

    // As if it had been stopped four leaves before the end.
    let saved = std::fs::read_to_string(&path).unwrap();
    std::fs::write(&path, saved.replace(r#""resolved":34"#, r#""resolved":30"#)).unwrap();
    let (resumed, nodes) = (records(&command, "").remove(0), first["nodes"].as_u64().unwrap());
    assert!(resumed["resolved"] == 34 && resumed["complete"] == true);
    assert!((nodes + 1..2 * nodes).contains(&resumed["nodes"].as_u64().unwrap()), "{resumed}");

    for (arguments, words) in [
        ([&command[..], &["--shard", "1/2"]].concat(), "another shard"),
        ([&command[..], &["--resolve", "3"]].concat(), "another sample"),
        ([&["verify", "-"], &command[2..]].concat(), "another certificate"),
        ([&command[..3], &[FORMAT_1]].concat(), "not a file of progress"),
    ] {
        let run = run(&arguments, &one_leaf(18));
        assert!(run.status == Some(2) && run.messages.contains(words), "{}", run.messages);
    }
}

#[test]
fn a_false_leaf_fails_and_no_bounds_are_shown() {
    let arguments = ["verify", "-", "--resolve", "all", "--json"];
    let honest = run(&arguments, &one_leaf(18));
    assert!(honest.status == Some(0) && honest.records()[0]["imported"] == 1);
    let false_leaf = run(&arguments, &one_leaf(20));
    let verdict = &false_leaf.records()[0];
    assert!(false_leaf.status == Some(1) && false_leaf.messages.contains("line 4: the leaf"));
    assert!(verdict["valid"] == false && verdict["lower"].is_null() && verdict["resolved"] == 0);
}

#[test]
fn what_gets_no_verdict_is_bad_usage() {
    for (arguments, input, words) in [
        (&["verify", "absent.cert"][..], "", "absent.cert"),
        (&["verify", "."], "", "is a folder"),
        (&["verify", "-"], "outflank-certificate 3\n", "upgrade"),
        (&["verify", FORMAT_1, "--shard", "3/2"], "", "such as 3/8"),
        (&["verify", FORMAT_1, "--peer", "edax"], "", "only 8x8"),
    ] {
        let run = run(arguments, input);
        assert!(run.status == Some(2) && run.messages.contains(words), "{}", run.messages);
    }
}

#[cfg(unix)]
#[test]
fn a_peer_s_word_decides_the_leaves_if_it_is_a_proof() {
    for (row, status, words) in [
        ("14 >+18 0:00.001 9 9", 0, ""),
        ("14 <+16 0:00.001 9 9", 1, "is false"),
        ("14@95% >+18 0:00.001 9 9", 1, "selective"),
    ] {
        let (run, arguments) = bench::with_peer(&["verify", "-"], row, &one_leaf(18));
        assert!(run.status == Some(status) && run.messages.contains(words), "{}", run.messages);
        assert!(arguments.contains("-alpha 17 -beta 18"), "{arguments}");
        assert!(status != 0 || run.records()[0]["solver"] == "peer");
    }
}
