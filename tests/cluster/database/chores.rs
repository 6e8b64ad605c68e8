//! `outflank db`

use super::*;

/// A site whose `outflank.db` proves the start of 4x4 and its moves.
fn proved() -> Site {
    let site = Site::new();
    site.record("prove start --size 4 --line --all-moves --workers 1");
    site
}

/// The position, bounds and move of each row of an export.
fn facts(site: &Site, db: &str) -> Vec<String> {
    let export = site.start(&format!("db export --db {db}")).ends_with(0).output();
    export.lines().map(|row| Vec::from_iter(row.split(',').take(4)).join(",")).collect()
}

#[test]
fn export_and_import_backup_and_restore_and_merging_give_back_the_same_facts() {
    let site = proved();
    let original = facts(&site, "outflank.db");
    assert!(original[0] == "position,lower,upper,move" && original.len() > 5);
    assert_eq!(site.record("db stats")["positions"], original.len() - 1);
    for file in ["facts.csv", "facts.csv.zst"] {
        site.record(&format!("db export --out {file}"));
        assert_eq!(
            site.record(&format!("db import {file} --db {file}.db"))["added"],
            original.len() - 1
        );
        assert_eq!(site.record(&format!("db import {file} --db {file}.db"))["added"], 0);
        assert_eq!(facts(&site, &format!("{file}.db")), original);
    }
    assert_eq!(site.record("query start --size 4 --db facts.csv.db")["imported"], true);
    assert_eq!(site.record("query start --size 4").get("imported"), None);

    let coordinator = site.start("coordinator --listen 127.0.0.1:0");
    coordinator.address();
    site.record("db backup --out backup");
    site.record("db restore backup --db restored");
    site.assert_fails("db restore backup --db restored", 1, "nothing is overwritten");
    site.record("db compact --db restored");
    assert_eq!(facts(&site, "restored"), original);
    assert_eq!(site.record("db check --db restored")["valid"], true);

    site.record(&format!("solve {} --line --db other", game(10)));
    site.record("db merge outflank.db other facts.csv.db --db ab");
    site.record("db merge facts.csv.db other outflank.db --db ba");
    let [ab, ba] =
        ["ab", "ba"].map(|db| site.start(&format!("db export --db {db}")).ends_with(0).output());
    assert!(ab == ba && ab.lines().count() > original.len() && !ab.contains("import:"));
    site.assert_fails("db merge ab --db ab", 2, "into itself");
}

#[test]
fn a_false_import_is_disputed_where_it_can_be_seen_and_revoked_where_it_cannot() {
    let site = proved();
    let rows = format!("position,lower,upper\n-----OX--XO----- X,4,4\n{},8,8\n", game(10));
    fs::write(site.path("false.csv"), rows).unwrap();
    site.assert_fails("db import false.csv", 1, "false.csv, line 2: contradiction");
    site.assert_fails("query start --size 4", 1, "the import false.csv");
    let taken = site.record(&format!("query {}", game(10)));
    assert_eq!((&taken["value"], &taken["imported"]), (&json!(8), &json!(true)));

    site.assert_fails("db revoke --import true.csv", 2, "nothing from the import true.csv");
    assert_eq!(site.record("db revoke --import false.csv")["positions"], 2);
    assert_eq!(site.record("query start --size 4")["value"], -10);
    assert_eq!(site.record(&format!("query {} --solve", game(10)))["value"], 0);
}

#[test]
fn a_flipped_byte_is_named_by_every_command_that_meets_it() {
    let site = proved();
    site.record("db backup bad");
    // The table of facts is the second to be copied.
    let mut tables =
        Vec::from_iter(fs::read_dir(site.path("bad")).unwrap().map(|f| f.unwrap().path()));
    tables.retain(|path| path.extension().is_some_and(|extension| extension == "sst"));
    tables.sort();
    let mut bytes = fs::read(&tables[1]).unwrap();
    bytes[30] ^= 1;
    fs::write(&tables[1], bytes).unwrap();
    for command in [
        "query start --size 4",
        "db check",
        "db stats",
        "db export --out x",
        "db backup y",
        "db compact",
    ] {
        site.assert_fails(&format!("{command} --db bad"), 1, "is corrupt");
    }
    assert!(!site.path("x").exists() && !site.path("y").exists());
}

#[test]
fn a_cut_manifest_is_refused_and_a_repair_gives_everything_back() {
    let site = proved();
    let original = facts(&site, "outflank.db");
    assert_eq!(site.record("db repair --out copy")["losses"], json!([]));
    let name = fs::read_to_string(site.path("outflank.db/CURRENT")).unwrap();
    let manifest = File::options().write(true).open(site.path("outflank.db").join(name.trim()));
    manifest.and_then(|file| file.set_len(file.metadata()?.len() / 2)).unwrap();
    for command in ["db compact", "db check", "coordinator --listen 127.0.0.1:0"] {
        site.assert_fails(command, 1, "outflank db repair");
    }
    site.assert_fails("db repair --out copy", 1, "nothing is overwritten");
    let report = &site.start("db repair --out salvaged --json").ends_with(3).records()[0];
    assert!(report["losses"][0].as_str().unwrap().contains("is cut short"), "{report}");
    assert_eq!(facts(&site, "salvaged"), original);
}

#[test]
fn no_command_writes_its_output_inside_a_database() {
    let site = proved();
    let original = facts(&site, "outflank.db");
    site.record("db backup other");
    std::os::unix::fs::symlink("outflank.db", site.path("link")).unwrap();
    for command in [
        "db export --out outflank.db/CURRENT",
        "db export --out link/000099.log",
        "db export --db other --out other/../outflank.db/OUTFLANK",
        "certificate start --size 4 --out outflank.db/CURRENT",
        "db backup --out outflank.db/drafts/monday",
        "db restore other --db outflank.db/inner",
        "db repair --out outflank.db/salvaged",
        "train --size 6 --out outflank.db/CURRENT",
    ] {
        site.assert_fails(command, 2, "is inside the database");
    }
    site.record("db export --out outflank.db/../facts.csv");
    assert_eq!(facts(&site, "outflank.db"), original);
}

/// A limit on the size of files stands in for the disk, since mounting one takes privileges.
#[test]
fn a_full_disk_is_named_and_loses_nothing_that_was_printed() {
    let site = Site::new();
    let mut random = fastrand::Rng::with_seed(1);
    let mut games = String::new();
    for _ in 0..3000 {
        let mut position = outflank::Position::start(outflank::Size::Eight);
        while let Some((_, next)) =
            random.choice(Vec::from_iter(position.children())).filter(|_| position.empties() > 6)
        {
            position = next;
        }
        games += &format!("{position}\n");
    }
    fs::write(site.path("games"), games).unwrap();
    for command in ["solve", "prove --workers 1"] {
        let db = &command[..5];
        let script = format!(
            "trap '' XFSZ; ulimit -f 200; exec \"$0\" {command} games --json --hash 32MiB --db {db}"
        );
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_outflank")]).current_dir(site.path(""));
        let run = shell.output().unwrap();
        let messages = String::from_utf8_lossy(&run.stderr);
        assert!(run.status.code() == Some(1) && messages.contains("is full"), "{messages}");
        let stored = site.records(&format!("query games --db {db}"));
        let printed = String::from_utf8(run.stdout).unwrap();
        assert!(db == "prove" || printed.lines().count() > 100);
        for (line, stored) in printed.lines().zip(stored) {
            assert_eq!(serde_json::from_str::<Value>(line).unwrap()["value"], stored["value"]);
        }
        assert_eq!(site.records(&format!("{command} games --db {db}")).len(), 3000);
        assert_eq!(site.record(&format!("db check --db {db}"))["valid"], true);
    }
}
