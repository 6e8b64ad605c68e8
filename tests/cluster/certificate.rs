//! From a finished proof to a certificate, and to moves that keep its bound.

use outflank::{Position, Size};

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
