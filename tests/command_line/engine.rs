//! `engine`, by each protocol.

use outflank::{Position, Size};

use super::{
    BOARD, outflank,
    referee::{Engine, Player, Random, play},
    run,
};

fn engine(protocol: &str, time: &str) -> Engine {
    Engine::start(outflank(&["engine", "--protocol", protocol, "--time", time]))
}

/// The output for a script that is piped in at once.
fn script(protocol: &str, commands: &str) -> String {
    let done = run(&["engine", "--protocol", protocol, "--time", "1h"], commands);
    assert_eq!(done.status, Some(0), "{}", done.messages);
    done.output
}

#[test]
fn gtp_numbers_its_replies_and_refuses_what_is_wrong() {
    let exchanges = [
        ("1 protocol_version # a comment\r\n\n", "=1 2"),
        ("known_command genmove", "= true"),
        ("22 castle", "?22 unknown command"),
        ("play black", "? syntax error"),
        ("boardsize 19", "? unacceptable size"),
        ("play b a1", "? illegal move"),
        ("play b pass", "? illegal move"),
        ("play w d3", "? illegal move"),
        ("genmove w", "? it is Black's turn"),
        ("undo", "? cannot undo"),
        ("boardsize 4", "= "),
        ("play BLACK B1", "= "),
        ("gogui-rules_side_to_move", "= white"),
        ("gogui-rules_board", "= ....\n.XO.\n.XX.\n.X.."),
        ("undo", "= "),
        ("gogui-rules_legal_moves", "= B1 A2 D3 C4"),
        ("final_score", "? cannot score"),
        ("quit", "= "),
    ];
    let commands: String = exchanges.iter().map(|(command, _)| format!("{command}\n")).collect();
    let replies: String = exchanges.iter().map(|(_, reply)| format!("{reply}\n\n")).collect();
    assert_eq!(script("gtp", &format!("{commands}name\n")), replies);
}

#[test]
fn whole_games_are_legal_whether_or_not_passes_are_told() {
    let (mut engine, mut passes) = (engine("gtp", "1h"), 0);
    for seed in 0..16 {
        let game = play(Size::Four, [&mut Random(seed), &mut engine], seed % 2 == 0);
        assert!(game.for_black <= -10, "{game:?}");
        assert_eq!(engine.ask("final_score"), format!("W+{}", -game.for_black));
        passes += game.passes;
    }
    assert!(passes > 4);
}

#[test]
fn a_search_stops_when_told() {
    // Each would otherwise search for an hour.
    let mut gtp = engine("gtp", "1h");
    gtp.send("genmove b\n# interrupt");
    assert!(["D3", "C4", "F5", "E6"].contains(&&*gtp.reply()));
    gtp.ask("time_settings 1 0 0");
    assert_eq!(gtp.ask("genmove w").len(), 2);

    let mut nboard = engine("nboard", "1h");
    nboard.send("nboard 2\nset depth 60\nhint 2");
    nboard.skip_to("search ");
    nboard.send("ping 7\nhint 1");
    nboard.skip_to("pong 7");
    nboard.skip_to("search ");
    nboard.send("quit");
    assert!(nboard.child.wait().unwrap().success());
}

#[test]
fn nboard_gives_exact_hints_and_moves() {
    let cells = BOARD.replace('X', "*");
    let game = format!("set game (;GM[Othello]PC[NBoard]TY[8]BO[8 {cells}];)");
    let output = script(
        "nboard",
        &format!("nboard 2\nset depth 20\n{game}\nhint 2\ngo\nmove G8/18/0.1\nanalyze\nlearn\n"),
    );
    let lines: Vec<_> = output.lines().collect();
    let hints: Vec<_> = lines.iter().filter(|line| line.ends_with(" 0 100%")).collect();
    let [.., first, second] = hints[..] else { panic!("{output}") };
    assert!(first.starts_with("search G8") && first.contains(" 18 "), "{output}");
    assert!(second.starts_with("search H1") && second.contains(" 12 "), "{output}");
    for expected in
        ["set myname Outflank", "=== G8/18/", "analysis 1 18", "analysis 0 18", "learned"]
    {
        assert!(lines.iter().any(|line| line.starts_with(expected)), "{expected}: {output}");
    }
}

#[test]
fn nboard_passes_and_gives_no_move_in_a_game_that_it_could_not_read() {
    let must_pass = format!("O*{} *", "-".repeat(62));
    let output = script(
        "nboard",
        &format!("set game (;GM[Othello]BO[8 {must_pass}];)\ngo\nmove PA\ngo\nmove A1\ngo\n"),
    );
    let moves: Vec<_> =
        output.lines().filter_map(|line| line.strip_prefix("=== ")?.get(..2)).collect();
    assert_eq!(moves, ["PA", "C1"]);
    assert!(output.contains("status error: A1 is illegal"), "{output}");
}

#[test]
fn nboard_moves_within_the_clock_of_the_game() {
    // Each would otherwise search for an hour. White's time is spent in the record, or after it.
    let start = format!("(;GM[Othello]TI[1:00:00//2:00]BO[8 {}]", Position::start(Size::Eight));
    for game in ["B[f5]W[d6//3599.5]B[c3];)", "B[f5];)\nmove D6/0/3601\nmove C3//1"] {
        let output = script("nboard", &format!("set game {start}{game}\ngo\n"));
        let turn = output.lines().find_map(|line| line.strip_prefix("=== ")?.get(..2)).unwrap();
        assert!(format!("f5d6c3{turn}").parse::<Position>().unwrap().empties() == 56, "{output}");
        // The status comes after the move, which would clear it.
        let status = output.lines().last().unwrap();
        let cut = status.strip_prefix("status the game's clock cut the search to ");
        assert!(cut.is_some_and(|time| !["0.0 s", "0.1 s"].contains(&time)), "{output}");
    }
}

/// Opens with two random moves, so that games differ.
struct Varied<'a>(Random, &'a mut Engine);

impl Player for Varied<'_> {
    fn begin(&mut self, size: Size) {
        self.1.begin(size);
    }

    fn choose(&mut self, position: &Position) -> String {
        if position.cells().flatten().count() >= 8 {
            return self.1.choose(position);
        }
        let name = self.0.choose(position);
        self.1.tell(position, &name);
        name
    }

    fn tell(&mut self, position: &Position, name: &str) {
        self.1.tell(position, name);
    }
}

#[test]
#[ignore = "needs EDAX, the path of an Edax binary with data/eval.dat beside it"]
fn whole_games_against_edax() {
    let path = std::env::var_os("EDAX").expect("EDAX is set");
    let (path, scratch) = (std::fs::canonicalize(path).unwrap(), tempfile::tempdir().unwrap());
    let (mut ours, mut passes) = (engine("gtp", "50ms"), 0);
    for seed in 0..12 {
        let mut edax = std::process::Command::new(&path);
        edax.args(["-gtp", "-n", "1", "-book-usage", "off", "-l", &(1 + seed / 2).to_string()]);
        edax.arg("-eval-file").arg(path.with_file_name("data/eval.dat")).current_dir(&scratch);
        let mut edax = Engine::start(edax);
        let mut players: [&mut dyn Player; 2] = [&mut Varied(Random(seed), &mut ours), &mut edax];
        players.rotate_left(seed as usize % 2);
        let game = play(Size::Eight, players, seed % 4 < 2);
        eprintln!("as {}: {game:?}", ["Black", "White"][seed as usize % 2]);
        passes += game.passes;
    }
    assert!(passes > 0);
}

#[cfg(feature = "cluster")]
#[test]
#[ignore = "needs SIX_BY_SIX_DB, the database that `outflank prove start --size 6` leaves"]
fn white_wins_every_game_of_6x6_from_its_proof() {
    let db = std::env::var("SIX_BY_SIX_DB").expect("SIX_BY_SIX_DB is set");
    let start = |time, db: &[&str]| {
        let mut command =
            outflank(&[&["engine", "--protocol", "gtp", "--time", time], db].concat());
        command.env("OUTFLANK_HASH", "128MiB");
        Engine::start(command)
    };
    // With so little time of its own, White has only the proof to go by.
    let mut white = start("1ms", &["--db", &db]);
    let mut games = std::collections::HashSet::new();
    for seed in 0..100 {
        let time = ["1ms", "20ms", "300ms"][seed as usize / 5 % 3];
        let mut rival = if seed % 5 == 4 { start(time, &["--db", &db]) } else { start(time, &[]) };
        let mut black: Box<dyn Player> = match seed % 5 {
            0 => Box::new(Random(seed)),
            3 => Box::new(rival),
            _ => Box::new(Varied(Random(seed), &mut rival)),
        };
        let game = play(Size::Six, [&mut *black, &mut white], seed % 2 == 0);
        eprintln!("{game:?}");
        assert!(game.for_black <= -4);
        if games.insert(game.moves) && games.len() == 30 {
            return;
        }
    }
    panic!("the games are too alike");
}

#[test]
fn a_seed_repeats_a_levels_games_and_another_seed_does_not() {
    let games = |seed: &str| {
        let arguments = ["engine", "--protocol", "gtp", "--level", "4", "--seed", seed];
        let mut engine = Engine::start(outflank(&arguments));
        [(); 2].map(|()| play(Size::Eight, [&mut engine, &mut Random(1)], true).moves)
    };
    let first = games("7");
    assert!(first == games("7") && first[0] != first[1] && first[0] != games("8")[0]);
    assert_eq!(run(&["engine", "--protocol", "gtp", "--level", "11"], "").status, Some(2));
}
