//! Every reader gives a position the same bounds, and the latest.

use std::io::{BufRead, BufReader, Write};

use super::*;

#[test]
fn each_position_of_a_proven_line_is_exact_on_its_own_and_has_a_certificate() {
    let site = Site::new();
    let note =
        site.start(&format!("query start --size 4 --db {DATA}/format-4 --line")).ends_with(0);
    assert!(note.messages().contains("the line is not proven; prove it with"));
    for (command, db) in [("prove", "proved"), ("solve", "solved")] {
        let root = site.record(&format!("{command} start --size 4 --line --db {db}"));
        let (mut played, mut value) = (String::new(), -10);
        let mut forced = 0;
        for turn in root["line"].as_array().unwrap() {
            (played, value) = (played + turn.as_str().unwrap(), -value);
            let asked = format!("{played} --size 4 --db {db}");
            let known = site.record(&format!("query {asked}"));
            assert_eq!(known["value"], value, "{played}");
            forced += usize::from(known["moves"].as_array().unwrap().len() == 1);
            site.record(&format!("certificate {asked} --out proof"));
        }
        assert!(forced > 0);
    }
}

#[test]
fn an_engine_follows_what_is_imported_and_restored_under_it() {
    let site = Site::new();
    fs::write(site.path("rows"), format!("position,lower,upper\n{},-40,-40\n", game(10))).unwrap();
    site.record("solve start --size 4 --db outflank.db");
    let mut engine = Command::new(env!("CARGO_BIN_EXE_outflank"));
    engine
        .args("engine --protocol nboard --hash 32MiB --db".split(' '))
        .arg(site.path("outflank.db"));
    let mut engine = engine.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (engine.stdin.take().unwrap(), BufReader::new(engine.stdout.take().unwrap()).lines());
    (0..49).for_each(|ply| writeln!(input, "move {}", &GAME[2 * ply..][..2]).unwrap());
    let mut rests_on_import = || {
        writeln!(input, "go").unwrap();
        output.by_ref().map(Result::unwrap).find(|line| line.starts_with("===")).unwrap();
        // The status line follows the move.
        writeln!(input, "ping 1").unwrap();
        let said = output.by_ref().map(Result::unwrap).take_while(|line| line != "pong 1");
        String::from_iter(said).contains("imported")
    };
    site.record("db backup --out before");
    site.record("db import rows");
    assert!(rests_on_import());
    fs::remove_dir_all(site.path("outflank.db")).unwrap();
    site.record("db restore before");
    assert!(!rests_on_import());
    engine.kill().and_then(|()| engine.wait()).unwrap();
}

#[test]
fn a_value_that_only_a_parent_implies_gets_its_move_from_every_search() {
    for command in ["solve", "query --solve", "analyze", "prove"] {
        let site = Site::new();
        let root = site.record(&format!("solve {} --db outflank.db", game(14)));
        let child = format!("{}{} --db outflank.db", game(14), root["move"].as_str().unwrap());
        let known = site.record(&format!("query {child}"));
        assert!(known["value"] == 0 && known["move"].is_null(), "{known}");
        assert!(site.record(&format!("{command} {child}"))["move"].is_string(), "{command}");
    }
}
