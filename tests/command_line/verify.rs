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
fn only_a_whole_proof_or_shard_is_valid_and_has_status_0() {
    let verify = |flags: &[&str]| run(&[&["verify", FORMAT_1], flags].concat(), "");
    for (flags, status, valid, resolved, words) in [
        (&[][..], 0, Some(true), 34, "proven"),
        (&["--resolve", "34"], 0, Some(true), 34, "proven"),
        (&["--shard", "1/3"], 0, Some(true), 12, "shard 1/3 holds"),
        (&["--shard", "1/3", "--resolve", "11"], 3, None, 11, "not yet a proof"),
        (&["--resolve", "2"], 3, None, 2, "not yet a proof"),
        (&["--resolve", "none"], 3, None, 0, "not yet a proof"),
    ] {
        let (text, json) = (verify(flags), verify(&[flags, &["--json"]].concat()));
        assert_eq!([text.status, json.status], [Some(status); 2], "{flags:?}");
        assert!(text.output.starts_with(&format!("Verdict   {words}")), "{}", text.output);
        let notice = format!("leaves to solve: {resolved}, which will take roughly");
        assert_eq!(text.messages.starts_with(&notice), resolved > 0, "{}", text.messages);
        let verdict = json.records().remove(0);
        assert_eq!(verdict["valid"].as_bool(), valid, "{flags:?}");
        assert!(verdict["resolved"] == resolved && verdict["complete"] == (resolved == 34));
        assert_eq!([&verdict["lower"], &verdict["upper"]], [-10, -10]);
    }
}

#[test]
fn the_leaves_are_written_as_claims_that_solve_checks() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("leaves.csv");
    let list = path.to_str().unwrap();
    let written = run(&["verify", FORMAT_1, "--leaves", list, "--json"], "");
    assert!(written.status == Some(3) && written.records()[0]["resolved"] == 0);
    assert_eq!(records(&["solve", list, "--check"], "").len(), 34);
    records(&["verify", FORMAT_1, "--leaves", list, "--shard", "1/3", "--resolve", "all"], "");
    assert_eq!(records(&["solve", list, "--check"], "").len(), 12);

    assert_eq!(run(&["verify", "-", "--leaves", list], &one_leaf(20)).status, Some(3));
    assert_eq!(run(&["solve", list, "--check"], "").status, Some(1));
    let (before, cut) = (std::fs::read(&path).unwrap(), one_leaf(18).replace("end 1", ""));
    assert_eq!(run(&["verify", "-", "--leaves", list], &cut).status, Some(1));
    assert_eq!(run(&["verify", list, "--leaves", list], "").status, Some(2));
    assert_eq!(std::fs::read(&path).unwrap(), before);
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
    assert!(part.status == Some(3) && part.records()[0]["complete"] == false);
    assert!(part.records()[0]["valid"].is_null());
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
    let arguments = ["verify", "-", "--json"];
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
    for (row, status, words) in
        [("14 >+18 0:00.001 9 9", 0, ""), ("14@95% >+18 0:00.001 9 9", 1, "selective")]
    {
        let (run, arguments) = bench::with_peer(&["verify", "-"], row, &one_leaf(18));
        assert!(run.status == Some(status) && run.messages.contains(words), "{}", run.messages);
        assert!(arguments.contains("-alpha 17 -beta 18"), "{arguments}");
        assert!(status != 0 || run.records()[0]["solver"] == "peer");
    }
}

/// This peer gives every position the same answer, so it denies the leaf and accepts the next claim.
#[cfg(unix)]
#[test]
fn a_peer_that_denies_a_leaf_gets_a_second_opinion() {
    for (discs, words) in
        [(18, "either may be wrong. They differ down to `"), (20, "agree on that")]
    {
        let (run, _) = bench::with_peer(&["verify", "-"], "14 -30 0:00.001 9 9", &one_leaf(discs));
        let verdict = run.records().remove(0);
        assert!(run.status == Some(1) && verdict["valid"] == false, "{}", run.messages);
        assert!(verdict["error"].as_str().unwrap().contains(words), "{verdict}");
    }
}

#[test]
fn the_shipped_proofs_show_a_draw_if_their_leaves_hold() {
    for (empties, leaves) in [(32, 295), (38, 1072)] {
        let proof = format!("{}/proofs/draw-{empties}.cert", env!("CARGO_MANIFEST_DIR"));
        let done = run(&["verify", &proof, "--resolve", "none", "--json"], "");
        let verdict = &done.records()[0];
        assert_eq!((done.status, verdict["leaves"].as_u64()), (Some(3), Some(leaves)));
        assert_eq!((verdict["lower"].as_i64(), verdict["upper"].as_i64()), (Some(0), Some(0)));
    }
}
