//! `book`, and what the other commands make of books.

use super::*;

/// Made-up estimates, which favour the parallel opening as no search would.
const TABLE: &str = "position,estimate\nf5,12\nf5f4,-12\nf5d6,3\nf5f6,4.4\n";

fn site_with_books() -> Site {
    let site = Site::new();
    fs::write(site.path("odd.csv"), TABLE).unwrap();
    fs::write(site.path("games.txt"), format!("{GAME}\nd3c3b3d2e1d6d7e3f4\n")).unwrap();
    let imported = site.records("book import odd.csv games.txt");
    assert_eq!([&imported[0]["positions"], &imported[1]["games"]], [4, 2]);
    site
}

fn assert_has_books(site: &Site, db: &str) {
    let shown = site.record(&format!("book show f5 --db {db}"));
    assert_eq!(json!([shown["lower"], shown["upper"], shown["value"]]), json!([-64, 64, null]));
    let moves = shown["moves"].as_array().unwrap();
    let summary =
        |it: &Value| json!([it["move"], it["estimate"]["score"], it["book"], it["games"]]);
    let games = |draws, losses| json!({ "wins": 0, "draws": draws, "losses": losses });
    assert_eq!(
        Value::from_iter(moves.iter().map(summary)),
        json!([
            ["f4", 12, "odd.csv", null],
            ["d6", -3, "odd.csv", games(1, 0)],
            ["f6", -4, "odd.csv", games(0, 1)],
        ]),
        "{db}"
    );
}

#[test]
fn books_survive_every_chore_and_go_only_when_removed() {
    let site = site_with_books();
    assert_eq!(site.record("book import games.txt")["new"], false);
    assert_eq!(site.record("db stats")["positions"], 0);
    assert_eq!(site.record("db check")["valid"], true);
    for chore in ["db compact", "db backup copy", "db merge outflank.db --db merged"] {
        site.record(chore);
    }
    // Without its manifest, a repair has to tell by their records which table the files are of.
    site.record("db backup broken");
    fs::remove_file(site.path("broken/CURRENT")).unwrap();
    drop(site.start("db repair --db broken --out repaired").child.wait());
    for db in ["outflank.db", "copy", "merged", "repaired"] {
        assert_has_books(&site, db);
    }
    site.assert_fails("book remove other", 2, "no book is called `other`");
    site.record("book remove odd.csv");
    assert_eq!(site.record("book list")["name"], "games.txt");
    assert_eq!(site.record("book show f5")["estimate"], Value::Null);
    site.assert_fails("book show f5 --db missing", 1, "there is no database");
}

#[test]
fn analysis_review_and_play_follow_a_book_and_a_proof_overrides_it() {
    let site = site_with_books();
    let estimate = &site.record("analyze f5 --depth 4 --db outflank.db")["estimate"];
    assert_eq!(
        json!([estimate["score"], estimate["move"], estimate["book"]]),
        json!([12, "f4", true])
    );
    let review = site.record("review f5d6 --time 1ms --db outflank.db");
    let step = &review["moves"][1];
    assert_eq!(json!([step["estimated_loss"], step["better"]]), json!([15, "f4"]));

    let shortest = "B[e6]W[f4]B[e3]W[f6]B[g5]W[d6]B[e7]W[f5]B[c5]";
    let board = "BO[8 ---------------------------O*------*O--------------------------- *]";
    let script = format!("move f5\ngo\nset game (;GM[Othello]{board}{shortest};)\nlearn\nlearn\n");
    let mut engine = assert_cmd::Command::new(env!("CARGO_BIN_EXE_outflank"));
    engine
        .args("engine --protocol nboard --hash 4MiB --db".split(' '))
        .arg(site.path("outflank.db"));
    let said = String::from_utf8(engine.write_stdin(script).unwrap().stdout).unwrap();
    assert!(said.contains("=== F4/12/") && said.ends_with("\nlearned\nlearned\n"), "{said}");
    assert_eq!(site.record("book show start")["games"]["wins"], 2);

    fs::write(site.path("wrong.csv"), format!("position,estimate\n{},30\n", game(10))).unwrap();
    site.record("book import wrong.csv");
    assert_eq!(site.record(&format!("prove {} --workers 1", game(10)))["value"], 0);
    let shown = site.record(&format!("book show {}", game(10)));
    assert_eq!(json!([shown["value"], shown["estimate"]]), json!([0, null]));
    assert!(site.record("book export --out all.dat")["proven"].as_u64() >= Some(1));
    site.record("book import all.dat --db other");
    let shown = site.record(&format!("book show {} --db other", game(10)));
    assert_eq!(json!([shown["value"], shown["estimate"]["score"]]), json!([null, 0]));
}

#[test]
fn a_cut_book_is_named_and_the_next_file_is_still_imported() {
    let site = Site::new();
    let grown = site.record("book grow start --expansions 5 --depth 4 --method mcts");
    assert!(grown["expansions"] == 5 && grown["added"] == grown["positions"], "{grown}");
    site.record("book export --format edax --out whole");
    let bytes = fs::read(site.path("whole")).unwrap();
    fs::write(site.path("cut"), &bytes[..bytes.len() - 1]).unwrap();
    site.assert_fails("book import cut whole --db other", 2, "cut: it is cut off in record");
    assert_eq!(site.record("book list --db other")["positions"], grown["positions"]);
    site.assert_fails("book grow start --time 1s --name whole --db other", 2, "was imported");
}
