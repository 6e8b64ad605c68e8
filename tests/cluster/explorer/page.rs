use std::fs;

use fantoccini::key::Key;
use outflank::Position;

use super::{Server, browser::Browser};
use crate::{Site, game};

const ON_BOARD: &str = "document.getElementById('board').dataset.position";

fn after(moves: &str) -> String {
    moves.parse::<Position>().unwrap().to_string()
}

fn count(selector: &str) -> String {
    format!("document.querySelectorAll({selector:?}).length")
}

#[test]
fn moves_are_played_by_mouse_and_keys_and_shared_by_address() {
    let Some(browser) = Browser::start() else { return };
    let site = Site::new();
    let server = Server::of_4x4(&site, "");
    browser.open(&server, "/");
    browser.expect_text("#verdict", "White wins by 10");
    browser.expect(&count("#board .mark.best"), 1);
    browser.expect(&count("#board .mark.bound"), 3);
    browser.click("#follow");
    browser.expect_text("#detail", "The game is over");
    browser.expect_text("#verdict", "White wins by 10");

    browser.click("#new-8");
    browser.expect(&count("#board .mark.unknown"), 4);
    browser.click("#f5");
    browser.click("#d6");
    browser.expect(ON_BOARD, after("f5d6"));
    browser.type_in("body", &format!("c3d3{}", Key::Left));
    browser.expect(&count("#history > *"), 4);
    browser.expect(ON_BOARD, after("f5d6c3"));

    let link = browser.evaluate("location.href");
    browser.go_to("about:blank");
    browser.go_to(link.as_str().unwrap());
    browser.expect(ON_BOARD, after("f5d6c3"));
    browser.click("#forward");
    browser.expect(ON_BOARD, after("f5d6c3d3"));
}

#[test]
fn a_pasted_game_is_solved_and_reviewed_by_one_who_may() {
    let Some(browser) = Browser::start() else { return };
    let (site, token) = (Site::new(), "t".repeat(32));
    fs::write(site.path("tokens"), format!("submitter {token}")).unwrap();
    site.record(&format!("solve {} --at-least -10 --all-moves --db outflank.db", game(14)));
    let server = Server::start(&site, "explore --token-file tokens --solve-time 1h");
    browser.open(&server, "/");
    browser.type_in("#token", &format!("{token}{}", Key::Enter));
    browser.expect_text("#verdict", "Not solved");

    browser.type_in("#text", &format!("[Event \"Test\"]\n{}", game(14).to_uppercase()));
    browser.click("#open");
    browser.expect(ON_BOARD, after(game(14)));
    browser.expect(&format!("{} > 0", count("#board .mark.bound")), true);
    browser.click("#solve");
    browser.expect(&count("#board .mark.bound"), 0);
    browser.expect_text("#verdict", "A draw");

    browser.type_in("#text", "<b>");
    browser.click("#open");
    browser.expect_text("#notice", "<b>");

    browser.open(&server, &format!("/?q={}", after(game(14))));
    browser.click("#moves > :last-child");
    browser.click("#review");
    browser.expect_text("#summary", "made a draw a loss");
    browser.expect(&count("#graph .turn, #graph .loss"), 2);
}

#[test]
fn a_proof_is_watched_to_its_end_and_names_stay_text() {
    const NAME: &str = "<img/src=x/onerror=document.title='lost'>";
    let Some(browser) = Browser::start() else { return };
    let site = Site::new();
    let command = format!("prove {} --workers 0 --listen 127.0.0.1:0", game(22));
    let server = Server::start(&site, &command);
    browser.open(&server, "/#cluster");
    browser.expect_text(".job .state", "running");
    browser.expect_text(".job .bounds", "from −64 to +64");

    // The job is held, so that the worker is seen however fast it is.
    let at = format!("--coordinator {}", server.process.address());
    site.record(&format!("jobs pause 1 {at}"));
    let _worker = site.start(&format!("worker {at} --name {NAME}"));
    browser.expect_text("#workers", NAME);
    assert_eq!(browser.evaluate(&count("#cluster img")), 0);
    assert_eq!(browser.evaluate("document.title"), "Outflank");
    site.record(&format!("jobs resume 1 {at}"));

    browser.expect_text(".job .state", "done");
    browser.expect_text(".job .result", "A draw");
    browser.expect(&count("#speed-plot polyline"), 1);
    server.process.ends_with(0);
}
