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
    }
    let shards = ["1/2", "2/2"].map(|shard| verdict(&["--shard", shard])["resolved"].as_u64());
    assert_eq!(shards.into_iter().sum::<Option<u64>>(), all["leaves"].as_u64());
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
        (&["verify", "-"], "outflank-certificate 2\n", "upgrade"),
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
