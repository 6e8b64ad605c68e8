use std::{collections::HashMap, io::Cursor, num::NonZeroUsize, sync::Arc};

use tempfile::TempDir;

use super::*;
use crate::{
    analysis::{Games, Survey},
    formats::{Selection, Source, book::BookFile},
    game::{Position, Size, naive},
    search::{Control, Solver, SolverOptions},
    store::{Store, StoredScore},
};

/// A database that goes with its folder.
struct Scratch(Store, #[expect(dead_code)] TempDir);

impl Scratch {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self(Store::open(folder.path()).unwrap(), folder)
    }

    fn import(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<Imported, ImportError> {
        let source =
            Source::Bytes { name: name.into(), bytes: Arc::from(bytes.as_ref()), beside: vec![] };
        let file = BookFile::open(&source, Size::Eight.into(), &Selection::default())?;
        import(&self.0, file, name, &Selection::default(), |bad| panic!("{bad}"), |_| {})
    }

    fn export(&self, format: ExportFormat) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        export(&self.0, format, &mut bytes, (&mut solver(), 10), &Control::default()).unwrap();
        bytes.into_inner()
    }

    fn grow(&self, roots: &[Position], method: Method, threads: usize, expansions: u64) -> Grown {
        let growth = Growth { name: "grown", roots, method, depth: 1, expansions };
        let threads = NonZeroUsize::new(threads).unwrap();
        let options = SolverOptions { threads, hash_bytes: 2 << 20, ..SolverOptions::default() };
        grow(&self.0, growth, &options, &Control::default(), |_| {}).unwrap()
    }

    fn show(&self, position: &str) -> Survey {
        Survey::recall(&self.0.transaction(), &position.parse().unwrap()).unwrap()
    }

    fn scores(&self) -> HashMap<Position, StoredScore> {
        let books = self.0.transaction().books().unwrap();
        books.iter().flat_map(|book| self.0.book_scores(book)).map(Result::unwrap).collect()
    }

    fn records(&self) -> usize {
        let mut records = 0;
        let count = |chunk: crate::store::Chunk| {
            records += chunk.records.len();
            Ok::<_, crate::store::StoreError>(())
        };
        self.0.dump(count).map(|()| records).unwrap()
    }

    fn remove(&self, name: &str) {
        let books = self.0.transaction().books().unwrap();
        self.0.remove_book(books.iter().find(|book| book.name == name).unwrap()).unwrap();
    }
}

fn solver() -> Solver {
    let (threads, hash_bytes) = (NonZeroUsize::MIN, 2 << 20);
    Solver::new(&SolverOptions { threads, hash_bytes, ..SolverOptions::default() }).unwrap()
}

fn endings(seed: u64, count: usize) -> Vec<Position> {
    let is_real = |it: &Position| {
        let discs = it.board().mover | it.board().opponent;
        it.size() == Size::Eight && !discs & 0x18_1800_0000 == 0
    };
    naive::positions(seed, 8..=8).filter(is_real).take(count).collect()
}

#[test]
fn both_methods_grow_to_the_true_value_and_go_on_after_a_stop() {
    for (method, threads) in [(Method::Mcts, 1), (Method::Dropout, 1), (Method::Mcts, 3)] {
        let (db, roots) = (Scratch::new(), endings(41, 5));
        let first = db.grow(&roots, method, threads, 7);
        assert_eq!((first.expansions, first.is_complete), (7, false));
        let rest = db.grow(&roots, method, threads, u64::MAX);
        assert!(rest.is_complete && rest.positions == first.positions + rest.added);
        let scores = db.scores();
        assert_eq!(scores.len() as u64, rest.positions);
        for (position, score) in scores.iter().filter(|(_, score)| score.error == 0.0) {
            assert_eq!(score.discs, f64::from(naive::value(position)), "{position}");
        }
        for root in roots.iter().filter(|root| !root.is_over()) {
            let advice = db.show(&root.to_string()).advice;
            assert_eq!(advice.score(), naive::value(root));
        }
        assert_eq!(db.0.records().count(), 0, "a book is never a bound");
    }
}

#[test]
fn a_growth_that_stops_halfway_ends_as_one_that_does_not() {
    let start = [Position::start(Size::Eight)];
    for method in [Method::Mcts, Method::Dropout] {
        let (whole, halves) = (Scratch::new(), Scratch::new());
        whole.grow(&start, method, 1, 20);
        halves.grow(&start, method, 1, 10);
        assert_eq!(halves.grow(&start, method, 1, 0).added, 0);
        halves.grow(&start, method, 1, 10);
        let expanded = |db: &Scratch| db.scores().values().filter(|it| it.leaf.is_none()).count();
        assert_eq!([expanded(&whole), expanded(&halves)], [20; 2]);
    }
}

/// A book with openings, forced passes and finished games.
fn varied() -> Scratch {
    let db = Scratch::new();
    db.grow(&[Position::start(Size::Eight)], Method::Dropout, 1, 30);
    let ends = naive::positions(42, 1..=8).filter(|it| it.size() == Size::Eight);
    let ends = ends.filter(|it| !(it.board().mover | it.board().opponent) & 0x18_1800_0000 == 0);
    db.grow(&Vec::from_iter(ends.take(60)), Method::Dropout, 1, 300);
    db
}

#[test]
fn an_export_reads_back_with_the_same_scores_and_exports_the_same_again() {
    let db = varied();
    for format in [ExportFormat::Edax, ExportFormat::Egaroucid, ExportFormat::Csv] {
        let (copy, bytes) = (Scratch::new(), db.export(format));
        copy.import("grown", &bytes).unwrap();
        let discs = |db: &Scratch| {
            HashMap::<_, _>::from_iter(db.scores().iter().map(|(k, v)| (*k, v.discs)))
        };
        let (ours, theirs) = (discs(&db), discs(&copy));
        let changed = ours.iter().filter(|(position, it)| theirs.get(position) != Some(it)).count();
        // Edax gives a leaf whose best move transposes into the book the score of that move.
        let allowed = if format == ExportFormat::Edax { ours.len() / 20 } else { 0 };
        assert!(changed <= allowed, "{format:?}: {changed}");
        if format != ExportFormat::Egaroucid {
            assert!(theirs.len() <= ours.len(), "{format:?}");
            // Edax's header has the time of day.
            assert!(copy.export(format)[18..] == bytes[18..], "{format:?}");
        }
    }
}

#[test]
fn a_cut_or_damaged_book_is_refused_and_leaves_nothing() {
    let (source, db) = (varied(), Scratch::new());
    let before = db.records();
    for (format, header) in [(ExportFormat::Edax, 42), (ExportFormat::Egaroucid, 14)] {
        let bytes = source.export(format);
        let (mut overlapping, long) = (bytes.clone(), [&bytes[..], &[0]].concat());
        overlapping[header..][..16].fill(0xff);
        for (bytes, words) in [
            (&bytes[..12], "cut off in its header"),
            (&bytes[..header], "cut off in record 1 "),
            (&bytes[..bytes.len() - 25], "cut off in record"),
            (&overlapping, "record 1 of"),
            (&long, "more follows"),
        ] {
            let message = db.import("bad.dat", bytes).unwrap_err().to_string();
            assert!(message.starts_with("bad.dat: ") && message.contains(words), "{message}");
        }
    }
    for table in ["position,estimate\nf5,1\nf5d6,65\n", "position,estimate\nf5,1\nf5f5,0\n"] {
        assert!(db.import("t", table).unwrap_err().to_string().contains("line 3"));
    }
    assert_eq!(db.records(), before);
}

#[test]
fn the_values_of_edaxs_text_are_backed_up_from_its_leaves() {
    let line = |moves: &str, leaf: &str| {
        let board = moves.parse::<Position>().unwrap().to_string();
        format!("{board},4,{leaf}\r\n")
    };
    let (db, start) = (Scratch::new(), line("start", "--,-127"));
    assert!(matches!(db.import("cut", &start), Err(ImportError::Dangling(_))));
    db.import("text", start + &line("f5d6", "C3,-3") + &line("f5", "F6,1")).unwrap();
    assert_eq!(db.show("start").advice.score(), -3);
    let moves = db.show("d3").moves;
    let scores = Vec::from_iter(
        moves.iter().map(|it| (it.turn.name(Size::Eight), it.estimate.map(|it| it.score))),
    );
    assert_eq!(scores, [("c5".into(), Some(3)), ("c3".into(), Some(1)), ("e3".into(), None)]);
}

/// Two of the shortest games, both won by Black, and one that is not played out.
const WINS: [&str; 2] = ["d3c3b3d2e1d6d7e3f4", "e6f4e3f6g5d6e7f5c5"];
const UNFINISHED: &str = "f5d6c3";

#[test]
fn games_count_once_whichever_books_have_them() {
    let db = Scratch::new();
    let wins = |db: &Scratch| db.show("start").games.map_or(0, |games| games.wins);
    let first = db.import("a", format!("{0}\n{0}\n{UNFINISHED}\n", WINS[0])).unwrap();
    assert_eq!((first.book.games, first.unfinished, wins(&db)), (2, 1, 2));
    assert!(!db.import("again", format!("{0}\n{0}\n", WINS[0])).unwrap().is_new);
    // The first of these is the same game turned by half a turn.
    let second = db.import("a", format!("e6f6g6e7d8e3e2d6c5\n{}\n", WINS[1])).unwrap().book;
    assert_eq!((&*second.name, second.repeated, wins(&db)), ("a.2", 1, 3));
    assert_eq!(db.show("f5").games, Some(Games { wins: 0, draws: 0, losses: 3 }));
    assert!(db.show("start").moves.iter().all(|it| it.games.unwrap().wins == 3));

    let merged = Scratch::new();
    merged.import("b", WINS[1]).unwrap();
    for _ in 0..2 {
        merged.0.merge_books(&db.0).unwrap();
        assert_eq!((wins(&merged), merged.0.transaction().books().unwrap().len()), (3, 3));
    }
    db.remove("a");
    assert_eq!(wins(&db), 2);
    db.remove("a.2");
    assert_eq!((wins(&db), db.records()), (0, Scratch::new().records() + 1));
}

#[test]
fn the_surest_book_is_used_until_it_is_removed() {
    let db = Scratch::new();
    db.import("sure", "position;estimate;error\nf5d6;-2,4;0,5\n").unwrap();
    db.import("vague", "position,estimate,depth\nf5d6,9,2\nf5f6,8,2\n").unwrap();
    let best = |db: &Scratch| {
        let it = db.show("c4").moves.remove(0);
        (it.turn.name(Size::Eight), it.score(), it.book.unwrap().to_string())
    };
    assert_eq!(best(&db), ("e3".into(), 2, "sure".into()));
    let hint = db.0.transaction().hint(&"c4e3".parse().unwrap()).unwrap().unwrap();
    assert_eq!(hint.discs(), -2);
    db.remove("sure");
    assert_eq!(best(&db), ("c3".into(), -8, "vague".into()));
}

/// The estimate of `position`, and those of the moves that have one.
fn estimates(db: &Scratch, position: &str) -> String {
    let survey = db.show(position);
    let moves = survey.moves.iter().filter(|it| it.estimate.is_some());
    let moves = moves.map(|it| format!(" {}:{}", it.turn.name(Size::Eight), it.score()));
    format!("{}{}", survey.advice.score(), String::from_iter(moves))
}

#[test]
fn a_table_of_estimates_keeps_every_score_that_it_has() {
    let board = "f5d6c5".parse::<Position>().unwrap();
    let record = r#"{"id":1,"position":"f5d6c5","empties":57,"lower":-64,"upper":64,"value":null,
        "nodes":1,"settled":false,"estimate":{"score":-1,"move":"f4","depth":6,"error":2.5},
        "moves":[{"move":"b6","lower":-64,"upper":64,"estimate":{"score":-3,"depth":5}}]}"#;
    for table in [
        "position,move,estimate\nf5d6c5,b6,-3\nf5d6c4,g5,3\nf5d6c5,f4,-1\n",
        "moves,value\nd3c3b3d2e1d6d7e3f4,-64\nf5d6c5,-1\nf5d6c5f4,1\nf5d6c5b6,3\n",
        "Position;Eval;Leaf;Leaf Estimate\nf5d6c5;-1;f4;-1\nf5d6c5b6;3,0;;\n",
        &format!("{board}; b6:-3; f4:-1;\n"),
        record,
    ] {
        let db = Scratch::new();
        db.import("t", table).unwrap();
        assert_eq!(estimates(&db, "f5d6c5"), "-1 f4:-1 b6:-3", "{table}");
    }
}

#[test]
fn rows_that_are_left_out_are_counted_and_a_game_s_score_is_no_estimate() {
    let db = Scratch::new();
    let table = "position,estimate,error\nf5,4,3\nd3,2,1\nf5d6c3,,\n";
    let imported = db.import("t", table).unwrap();
    assert_eq!((imported.book.positions, imported.unscored, imported.overruled), (1, 1, 1));
    assert_eq!(db.show("f5").advice.score(), 2);
    let games = format!("moves,score\n{},64\n{},64\n{UNFINISHED},0\n", WINS[0], WINS[1]);
    assert_eq!(db.import("g", games).unwrap().book.games, 2);
}

#[test]
fn an_unset_score_in_edaxs_format_is_no_damage() {
    for unset in [-127_i8, -126, 127] {
        let (source, db) = (Scratch::new(), Scratch::new());
        source.import("t", "position,move,estimate\nf5d6c5,f4,-1\nf5d6c3,d3,2\n").unwrap();
        let mut bytes = source.export(ExportFormat::Edax);
        // The first record has no link, so its value and its leaf's score are at fixed places.
        bytes[42 + 32..][..2].copy_from_slice(&i16::from(unset).to_le_bytes());
        bytes[42 + 40] = unset as u8;
        let imported = db.import("e", bytes).unwrap();
        assert_eq!((imported.book.positions, imported.unscored), (1, 1), "{unset}");
    }
}

/// FFO test position 1. Its best moves are g8, worth 18, and h1, worth 12.
const FFO_1: &str = "--XXXXX--OOOXX-O-OOOXXOX-OXOXOXXOXXXOXXX--XOXOXX-XXXOOO--OOOOO-- X";

/// `db` as it is after a way through `format`.
fn through(db: &Scratch, format: ExportFormat) -> Scratch {
    let copy = Scratch::new();
    copy.import("copy", db.export(format)).unwrap();
    copy
}

#[test]
fn an_edax_leaf_has_a_real_score_that_stays_below_the_best_move_s() {
    let db = Scratch::new();
    db.import("t", format!("position,move,estimate\n{FFO_1},g8,18\n{FFO_1}; g8,h7,-18\n")).unwrap();
    assert_eq!(estimates(&through(&db, ExportFormat::Edax), FFO_1), "18 g8:18 h1:12");

    // A search finds that other moves are worth far more than this book's only one.
    let db = Scratch::new();
    db.import("t", "position,move,estimate\nf5d6,c3,-20\nf5d6c3,d3,20\n").unwrap();
    let moves = through(&db, ExportFormat::Edax).show("f5d6").moves;
    assert_eq!([0, 1, 2].map(|at| moves[at].score()), [-20, -22, -64]);
}

#[test]
fn egaroucid_finds_each_position_s_value_among_the_records_after_it() {
    let db = Scratch::new();
    let rows = "f5d6,8,c3,8\nf5d6c7,11,,\nf5f6,5,,\nf5f6c4,4,,\n";
    db.import("t", format!("position,estimate,leaf,leaf_estimate\n{rows}")).unwrap();
    let records = through(&db, ExportFormat::Egaroucid).scores();
    for (moves, value) in [("f5d6", 8.0), ("f5f6", 5.0)] {
        let position = moves.parse::<Position>().unwrap();
        let children = position.children().filter_map(|it| records.get(&it.1.canonical().0));
        assert_eq!(children.map(|it| -it.discs).reduce(f64::max), Some(value), "{moves}");
    }
}

#[test]
fn a_level_says_that_a_position_is_solved_only_if_it_is() {
    for format in [ExportFormat::Edax, ExportFormat::Egaroucid] {
        for (error, is_solved) in [(1, false), (0, true)] {
            let db = Scratch::new();
            let rows = format!("{FFO_1},g8,18,14,{error}\nf5,d6,0,21,1\n");
            db.import("t", format!("position,best move,estimate,depth,error\n{rows}")).unwrap();
            let read = through(&db, format).show(FFO_1).advice.estimate.unwrap();
            assert_eq!((read.score, read.error == 0.0), (18, is_solved), "{format:?}");
        }
    }
}

#[test]
fn egaroucid_s_level_is_no_depth_near_the_end() {
    let source = Scratch::new();
    source.import("t", format!("position,estimate\n{FFO_1},18\n")).unwrap();
    for (level, depth, is_solved) in [(6, 6, false), (7, 14, true), (70, 0, false)] {
        let (mut bytes, db) = (source.export(ExportFormat::Egaroucid), Scratch::new());
        bytes[14 + 17] = level;
        db.import("e", bytes).unwrap();
        let read = db.show(FFO_1).advice.estimate.unwrap();
        assert_eq!((read.depth, read.error == 0.0), (depth, is_solved), "{level}");
    }
}
