//! One player's book, on the command line and over HTTP.

use serde_json::{Value, json};

use super::{Server, wthor};
use crate::Site;

/// A database with the book `all` of the club's games, and then `ann`, of one player's as White.
pub fn site_with_books() -> Site {
    let site = Site::new();
    wthor::write(&site);
    site.record("book import club.wtb --name all");
    site.record("book import club.wtb --name ann --player ann --side white");
    site
}

fn count(games: &Value) -> u64 {
    games.as_object().map_or(0, |games| games.values().filter_map(Value::as_u64).sum())
}

#[test]
fn a_book_counts_and_lists_its_own_games_though_another_has_them_too() {
    let site = site_with_books();
    let shown = |flags: &str| site.record(format!("book show d3 --games {flags}").trim_end());
    let (all, ann) = (shown(""), shown("--name ann"));
    assert_eq!([count(&all["games"]), count(&ann["games"])], [5, 3]);
    assert_eq!([&all, &ann].map(|it| it["game_list"].as_array().unwrap().len()), [5, 3]);
    let first = &ann["game_list"][0];
    assert_eq!(
        json!([first["white"], first["event"], first["date"], first["played"], first["ply"]]),
        json!(["Première Ann", "Club night", "2020", "c3", 1])
    );
    assert!(first["moves"].as_str().unwrap().starts_with(wthor::BAD_OPENING));
    let server = Server::start(&site, "explore");
    assert_eq!(server.get("/api/book?q=d3&name=ann").json(200)["moves"], ann["moves"]);
    assert_eq!(
        server.get("/api/book/games?q=d3&name=ann&start=2").json(200)["games"][0],
        ann["game_list"][2]
    );
    server.get("/api/book?q=d3&name=none").assert_error(404, "no book");
    drop(server);

    // Once it counts them itself, it has the same counts and still the names.
    site.record("book remove all");
    let alone = shown("--name ann");
    assert_eq!(
        ["games", "moves", "game_list"].map(|it| &alone[it]),
        ["games", "moves", "game_list"].map(|it| &ann[it])
    );
    site.assert_fails("book show f5 --name all", 2, "no book is called");
}

#[test]
fn a_players_usual_mistake_is_found_in_the_orientation_asked_for() {
    let site = site_with_books();
    let found = site.record("book mistakes d3 --name ann --time 20ms");
    assert_eq!(json!([found["player"], found["judged"]]), json!(["Première Ann", 3]));
    let worst = &found["mistakes"][0];
    assert_eq!(
        json!([worst["line"], worst["played"], worst["games"], worst["proven"]]),
        json!([["c3", "c4", "e3", "f6"], "g7", 3, false])
    );
}
