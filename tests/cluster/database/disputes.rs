//! A contradiction is never forgotten, a revocation is never undone, and no loss is silent.

use super::*;

/// Writes a file that gives the perfect game at `empties` a `value`. The true one is 0.
fn claim(site: &Site, empties: usize, value: i32) {
    let rows = format!("position,lower,upper\n{},{value},{value}\n", game(empties));
    fs::write(site.path("false.csv"), rows).unwrap();
}

#[test]
fn a_contradiction_along_a_line_is_a_dispute_whichever_command_meets_it() {
    for command in ["solve --db outflank.db", "query --solve", "prove"] {
        let site = Site::new();
        claim(&site, 13, -64);
        site.record("db import false.csv");
        let mut prover = site.start(&format!("{command} {} --line", game(14)));
        eventually("the dispute", || prover.messages().contains("contradiction").then_some(()));
        prover.child.kill().and_then(|()| prover.child.wait()).unwrap();
        // `prove` names it a moment before it is synced, and would then wait for a second name.
        if command == "prove" && site.record("db stats")["disputed"] == 0 {
            site.assert_fails(&format!("prove {} --line", game(14)), 1, "contradiction");
        }
        site.assert_fails(&format!("query {}", game(14)), 1, "the import false.csv");
        site.record("db revoke --import false.csv");
        assert_eq!(site.record(&format!("{command} {} --line", game(14)))["value"], 0);
    }
}

#[test]
fn an_import_or_a_merge_that_crosses_a_parent_is_withheld_until_it_is_revoked() {
    for command in ["db import false.csv", "db merge other"] {
        let site = Site::new();
        claim(&site, 13, -20);
        site.record("db import false.csv --db other");
        site.record(&format!("solve {} --db outflank.db", game(14)));
        site.assert_fails(command, 1, "contradiction");
        for empties in [13, 14] {
            site.assert_fails(&format!("query {}", game(empties)), 1, "the import false.csv");
        }
        assert!(!site.start("db export").ends_with(1).output().contains("-20"));
        site.record("db revoke --import false.csv");
        assert_eq!(site.record(&format!("query {}", game(13)))["upper"], 0);
    }
}

#[test]
fn an_earlier_backup_does_not_bring_back_what_was_revoked() {
    for what in ["--import false.csv".to_owned(), format!("--position {}", game(14))] {
        let site = Site::new();
        claim(&site, 14, -10);
        site.record("db import false.csv");
        site.record("db backup --out before");
        site.record(&format!("db revoke {what}"));
        site.record("db backup --out after");
        assert_eq!(site.record("db merge before")["revoked"], 1);
        let coordinator = site.start("coordinator --listen 127.0.0.1:0 --db before");
        let merge = format!("db merge after --coordinator {}", coordinator.address());
        assert_eq!(site.record(&merge)["revocations"], 1);
        for db in ["outflank.db", "before"] {
            assert_eq!(site.record(&format!("query {} --db {db}", game(14)))["upper"], 64);
        }
    }
}

#[test]
fn a_repair_that_loses_a_book_says_so_and_lets_it_be_imported_again() {
    let site = Site::new();
    let rows = (20..50).map(|empties| format!("{},{}\n", game(empties), empties % 7));
    fs::write(site.path("book.csv"), format!("position,estimate\n{}", String::from_iter(rows)))
        .unwrap();
    site.record("book import book.csv");
    site.record("db repair --out whole");
    // The scores are written first, to a file of their own.
    let files = fs::read_dir(site.path("outflank.db")).unwrap().map(|file| file.unwrap().path());
    let scores = files.filter(|file| file.extension().is_some_and(|it| it == "sst")).min().unwrap();
    fs::remove_file(scores).unwrap();
    let report = site.start("db repair --out salvaged").ends_with(3).output();
    assert!(report.contains("import it again"), "{report}");
    site.record("book import book.csv --db salvaged");
    let [whole, salvaged] =
        ["whole", "salvaged"].map(|db| site.record(&format!("book show {} --db {db}", game(31))));
    assert_eq!(whole["moves"], salvaged["moves"]);
}
