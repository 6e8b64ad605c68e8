//! From a finished proof to a certificate, and to moves that keep its bound.

use std::io::{BufRead, BufReader, Write};

use outflank::{Goal, Position, Size};

use super::*;

#[test]
fn a_proof_by_workers_is_certified_and_verifies_without_its_database() {
    let (site, game) = (Site::new(), game(22));
    let certify = format!("certificate {game} --out proof");
    site.assert_fails(&certify, 1, "no database at outflank.db");
    let proven = site.record(&format!("prove {game} --at-least 0"));
    site.assert_fails(&certify, 1, "run `outflank prove`");
    assert!(!site.path("proof").exists());
    site.record(&format!("prove {game}"));
    site.assert_fails(&format!("certificate {game} start --out proof"), 1, "--skip-unsettled");
    site.assert_fails(&format!("certificate {game} --out outflank.db"), 2, "not a regular file");
    let written = site.record(&certify);
    fs::remove_dir_all(site.path("outflank.db")).unwrap();
    let text = zstd::decode_all(File::open(site.path("proof")).unwrap()).unwrap();
    assert!(text.starts_with(b"outflank-certificate 2\n"));

    let verdict = site.record("verify proof");
    assert!(verdict["valid"] == true && verdict["complete"] == true, "{verdict}");
    assert_eq!([&verdict["lower"], &verdict["upper"], &verdict["imported"]], [0, 0, 0]);
    assert_eq!(verdict["position"], proven["position"]);
    assert_eq!([&verdict["leaves"], &verdict["resolved"]], [&written["leaves"]; 2]);
}

#[test]
fn the_settled_part_of_a_list_is_one_certificate_that_shards_complete() {
    let site = Site::new();
    let list = format!("{} {} {}", game(14), game(13), game(10));
    site.records(&format!("prove {list} --wld --all-moves"));
    let certify =
        format!("certificate {list} start --wld --all-moves --skip-unsettled --out proof");
    let written = site.record(&format!("{certify} --threads 2"));
    assert!(written["position"].is_null() && written["roots"].as_array().unwrap().len() == 3);
    for shard in 1..=3 {
        let verdict = site.record(&format!("verify proof --shard {shard}/3"));
        fs::write(site.path(&format!("{shard}.json")), verdict.to_string()).unwrap();
    }
    let verdict = site.record("verify proof --collect 1.json 2.json 3.json");
    assert!(verdict["complete"] == true && verdict["roots"] == written["roots"], "{verdict}");
    assert_eq!([&verdict["roots"][2]["lower"], &verdict["roots"][2]["upper"]], [0, 0]);
}

#[test]
fn the_moves_from_a_proven_root_keep_its_bound_against_any_defence() {
    let site = Site::new();
    site.record("prove start --size 4 --at-most -8");
    // Every game in which White obeys the database, a ply at a time.
    let (mut games, mut endings) = (vec![Position::start(Size::Four)], 0);
    while !games.is_empty() {
        let (white, black): (Vec<_>, Vec<_>) =
            games.iter().partition(|game| game.side() == outflank::Color::White);
        let mut next = Vec::from_iter(black.iter().flat_map(Position::children).map(|turn| turn.1));
        if !white.is_empty() {
            fs::write(
                site.path("boards"),
                String::from_iter(white.iter().map(|p| format!("{p}\n"))),
            )
            .unwrap();
            for (game, answer) in
                white.iter().zip(site.records("query boards --solve --at-least 8"))
            {
                let turn = game.children().find(|turn| answer["move"] == turn.0.name(Size::Four));
                next.push(turn.unwrap().1);
            }
        }
        for over in next.extract_if(.., |game| game.is_over()) {
            let sign = if over.side() == outflank::Color::White { 1 } else { -1 };
            assert!(sign * over.final_score().unwrap().discs() >= 8, "{over}");
            endings += 1;
        }
        games = next;
    }
    assert!(endings > 10, "{endings}");
}

/// The exact values along these games are out of a test's reach, so only the promise can be meant.
#[test]
fn far_from_the_end_query_solve_stops_at_what_the_game_s_proof_promised() {
    let site = Site::new();
    let root = game(32);
    site.record(&format!("prove {root} --at-least -56"));
    let play = |game: &str, database: &str| {
        let answer = site.record(&format!("query {game} --solve {database}"));
        assert!(answer["lower"].as_i64().unwrap() >= -56 && answer["value"].is_null(), "{answer}");
        format!("{game}{}", answer["move"].as_str().unwrap())
    };
    let defend = |game: String| {
        let reply = game.parse::<Position>().unwrap().children().last().unwrap().0;
        game + &reply.name(Size::Eight)
    };
    let first = site.record(&format!("query {root}"));
    let game = defend(format!("{root}{}", first["move"].as_str().unwrap()));
    let game = defend(play(&game, "--db outflank.db"));

    let coordinator = site.start("coordinator --listen 127.0.0.1:0");
    let at = format!("--coordinator {}", coordinator.address());
    let _worker = site.start(&format!("worker {at}"));
    play(&game, &at);
}

/// A certificate of `goal` at `root`, in the file `proof`, whose database is gone. The file `below`
/// lists the positions one move down.
fn certify(site: &Site, root: &str, goal: &str) {
    let position: Position = root.parse().unwrap();
    let below = position.children();
    fs::write(site.path("below"), String::from_iter(below.map(|it| format!("{}\n", it.1))))
        .unwrap();
    site.records("solve below --db outflank.db");
    site.record(&format!("prove {root} {goal} --all-moves"));
    site.record(&format!("certificate {root} {goal} --out proof"));
    fs::remove_dir_all(site.path("outflank.db")).unwrap();
}

#[test]
fn a_certificate_answers_as_its_import_does_and_says_that_it_is_only_vouched_for() {
    let (site, root) = (Site::new(), game(14));
    certify(&site, root, "--wld");
    let asked = site.start(&format!("query {root} --db proof --json")).ends_with(0);
    assert!(asked.messages().contains("vouched for and not re-solved"), "{}", asked.messages());
    let answer = &asked.records()[0];
    assert!(answer["value"] == 0 && answer["imported"] == true && answer["move"].is_string());
    assert_eq!(site.record(&format!("tree {root} --db proof"))["value"], 0);
    assert!(site.record("query start --db proof")["imported"].is_null());

    assert!(site.record("db import proof")["added"].as_u64() > Some(3));
    site.record("db check");
    assert_eq!(site.records("query below --db proof"), site.records("query below"));
    site.record("db revoke --import proof");
    assert_eq!(site.record(&format!("query {root}"))["lower"], -64);
    site.assert_fails(&format!("prove {root} --db proof"), 1, "commands that only read");
    site.assert_fails("query start --db below", 1, "not an Outflank database");
}

#[test]
fn a_certificate_whose_structure_is_wrong_answers_nothing_and_adds_nothing() {
    let (site, root) = (Site::new(), game(14));
    certify(&site, root, "--wld");
    let text = zstd::decode_all(File::open(site.path("proof")).unwrap()).unwrap();
    let mut lines = Vec::from_iter(str::from_utf8(&text).unwrap().lines());
    lines.remove(lines.len() - 2);
    fs::write(site.path("forged"), lines.join("\n")).unwrap();
    site.assert_fails(&format!("query {root} --db forged"), 1, "has no record in its place");
    site.assert_fails("db import forged", 2, "has no record in its place");
    assert_eq!(site.record("db stats")["positions"], 0);
}

/// With a millisecond for its moves, only the promise makes the engine solve what is below a leaf.
#[test]
fn the_engine_keeps_a_certificate_s_draw_below_a_leaf_that_has_no_move() {
    let (site, root) = (Site::new(), game(20));
    site.record(&format!("solve {root} --at-least 0 --db outflank.db"));
    assert_eq!(site.record(&format!("certificate {root} --at-least 0 --out proof"))["records"], 1);
    let solved = site.record(&format!("query {root} --at-least 0 --solve --db proof"));
    assert!(solved["move"].is_string(), "{solved}");

    let mut command = Command::new(env!("CARGO_BIN_EXE_outflank"));
    command.args("engine --protocol gtp --time 1ms --hash 32MiB --threads 1 --db".split(' '));
    command.arg(site.path("proof")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut engine =
        Process { child: command.spawn().unwrap(), logs: tempfile::tempdir().unwrap() };
    let mut replies = BufReader::new(engine.child.stdout.take().unwrap()).lines();
    let mut ask = |line: String| {
        writeln!(engine.child.stdin.as_ref().unwrap(), "{line}").unwrap();
        let reply = replies.next().unwrap().unwrap();
        replies.next();
        reply.strip_prefix("= ").expect(&line).to_lowercase()
    };
    let side = root.parse::<Position>().unwrap().side();
    // The defence is perfect, so any slip loses.
    let mut solver = outflank::Solver::new(&Default::default()).unwrap();
    let mut position = Position::start(Size::Eight);
    for ply in 0.. {
        let colour = format!("{:?}", position.side());
        let name = match root.get(2 * ply..2 * ply + 2) {
            _ if position.is_over() => break,
            None if position.side() == side => ask(format!("genmove {colour}")),
            known => {
                let mut best = || solver.solve(&position, Goal::EXACT, &Default::default()).best;
                let name = known.map_or_else(|| best().unwrap().name(Size::Eight), str::to_owned);
                ask(format!("play {colour} {name}"));
                name
            }
        };
        position = position.children().find(|it| it.0.name(Size::Eight) == name).unwrap().1;
    }
    assert_eq!(position.final_score().unwrap().discs(), 0);
}
