//! An imported value is marked wherever it is repeated.

use outflank::{Control, Database, Goal, Position, Solver, SolverOptions};

use super::*;

/// A site whose database has `bounds` on an import's word, for the perfect game at 10 empties.
fn site_told(bounds: &str) -> Site {
    let site = Site::new();
    fs::write(site.path("rows"), format!("position,lower,upper\n{},{bounds}\n", game(10))).unwrap();
    site.record("db import rows");
    site
}

#[test]
fn commands_mark_what_rests_on_an_import_and_nothing_else() {
    for command in ["solve", "solve --all-moves", "solve --wld", "analyze", "query --solve"] {
        let site = site_told("-40,-40");
        let records = site.records(&format!("{command} {} {} --db outflank.db", game(11), game(4)));
        assert!(records[0]["lower"] == 40 && records[0]["imported"] == true, "{command}");
        assert!(records[1]["upper"] == 0 && records[1]["imported"].is_null(), "{command}");
    }
    // The import is two plies down, and no record of the move between is stored.
    let site = site_told("0,0");
    let above = site.record(&format!("solve {} --all-moves --db outflank.db", game(12)));
    assert_eq!(above["imported"], true);
    let review = site.record(&format!("review {} --empties 10 --db outflank.db", game(8)));
    assert_eq!(review["imported"], true);
}

#[test]
fn an_engine_says_when_it_repeats_an_import() {
    let site = site_told("-40,-40");
    for (empties, is_marked) in [(11, true), (4, false)] {
        for request in ["go", "hint 1"] {
            let moves = (0..60 - empties).map(|ply| format!("move {}\n", &GAME[2 * ply..][..2]));
            let mut engine = assert_cmd::Command::new(env!("CARGO_BIN_EXE_outflank"));
            engine.args("engine --protocol nboard --hash 32MiB --db".split(' '));
            engine.arg(site.path("outflank.db"));
            engine.write_stdin(format!("{}{request}\n", String::from_iter(moves)));
            let said = String::from_utf8(engine.output().unwrap().stdout).unwrap();
            assert!(said.contains("nodestats"), "{said}");
            assert_eq!(said.contains("status rests on imported values"), is_marked, "{said}");
        }
    }
}

#[test]
fn the_library_marks_what_rests_on_an_import() {
    let [position, parent, other] =
        [10, 11, 4].map(|empties| game(empties).parse::<Position>().unwrap());
    let mut options = SolverOptions::default();
    options.hash_bytes = 32 << 20;
    let (solver, control) = (&mut Solver::new(&options).unwrap(), &Control::default());

    let site = site_told("-40,-40");
    let mut database = Database::open(site.path("outflank.db")).unwrap();
    let stored = database.stored_solution(&position).unwrap();
    assert!(stored.is_imported && stored.bounds.to_string() == "-40");
    assert_eq!(database.stored(&position).unwrap(), stored.bounds);
    let repeated = database.solve(solver, &position, Goal::EXACT, control).unwrap();
    assert!(repeated.is_imported && repeated.nodes == 0 && repeated.bounds == stored.bounds);
    let derived = database.solve(solver, &parent, Goal::at_least(40), control).unwrap();
    assert!(derived.is_imported && derived.bounds.lower().discs() == 40);

    let proved = database.solve(solver, &other, Goal::EXACT, control).unwrap();
    assert!(!proved.is_imported && proved.bounds.to_string() == "0");
    assert!(!database.stored_solution(&other).unwrap().is_imported);
}

#[test]
fn an_export_that_names_a_source_beyond_ascii_is_marked_for_excel_and_read_back() {
    let site = Site::new();
    fs::write(site.path("rows"), format!("{},-40,-40\n", game(10))).unwrap();
    site.record("db import rows --columns position,lower,upper --name café");
    site.record("db export --out all.csv");
    assert!(fs::read_to_string(site.path("all.csv")).unwrap().starts_with("\u{feff}position,"));
    assert_eq!(site.record("db import all.csv --db copy.db")["added"], 1);
}

#[test]
fn the_positions_to_revoke_are_selected_as_any_input_is() {
    let site = site_told("-40,-40");
    let revoked = site.record(&format!("db revoke --position {} --empties 10", game(4)));
    assert_eq!(revoked["positions"], 1);
}
