//! Puzzles, and preparing for an opponent.

use std::fs;

use super::{Browser, ON_BOARD, Server, after, explore};
use crate::{
    Site,
    explorer::{preparation::site_with_books, wthor},
    game,
};

/// Finds the puzzles of the games on offer, and starts on them.
fn find(browser: &Browser, games: &str) {
    browser.click("#puzzles");
    browser.click("#find-puzzles");
    browser.expect_text("#puzzle-search", games);
    browser.click("#start-drill");
}

#[test]
fn a_puzzle_hides_its_answer_is_defended_perfectly_and_comes_back_if_it_is_missed() {
    let site = Site::new();
    fs::write(site.path("game"), format!("{}c1", game(14))).unwrap();
    // The database knows the answer, which the page must not show.
    let puzzle = site.record("puzzles game --db outflank.db");
    let solved = site.record(&format!("solve {}c1 --all-moves", game(14)));
    let (browser, _server) = explore(&site, "--solve-time 1h", &format!("/?q={}c1", game(14)));
    find(&browser, "1 new puzzle in 1 of 1 game");
    browser.expect_text("#drill-title", "Black to play and draw");
    browser.expect(ON_BOARD, puzzle["position"].clone());
    browser.expect_count("#board .mark:not(.legal), #value, #moves, #history", 0);

    browser.click("#c1");
    browser.expect_text("#drill-remark", "Wrong: c1 loses 6 discs, and makes a draw a loss");
    browser.expect_text("#empties", "12 empty");
    let defence = browser.evaluate("document.querySelector('#board .latest').parentNode.id");
    let mut replies = solved["moves"].as_array().unwrap().iter();
    assert_eq!(replies.find(|it| it["move"] == defence).unwrap()["lower"], solved["value"]);
    browser.reload();
    browser.click("#reveal");
    browser.expect_text("#a3 .best", "0");

    // It comes back, and the perfect line solves it.
    browser.click("#next-puzzle");
    browser.expect_text("#drill-remark", "Find the move");
    browser.click("#a3");
    browser.expect_text("#drill-remark", "Right: a3 keeps the draw");
    browser.expect(
        "(async () => {
            const [q, open] = [board.dataset.position, document.querySelector('#board :enabled')];
            if (open) document.getElementById((await (await fetch(`api/analyze?q=${q}`)).json()).move).click();
            else document.querySelector('#pass:not([hidden])')?.click();
            return document.getElementById('drill-remark').textContent;
        })()",
        "Solved: you kept the draw.",
    );
    browser.click("#next-puzzle");
    browser.expect_text("#notice", "No puzzle is due; 1 will come back on another day");
    // A day passes.
    browser.evaluate(
        "localStorage.setItem('outflank-puzzles', localStorage.getItem('outflank-puzzles')\
        .replace(/(?<=due.:)\\d+/, due => due - 24 * 3600e3))",
    );
    browser.click("#puzzles");
    browser.expect_text("#deck", "1 due now");
}

#[test]
fn the_puzzles_of_a_player_s_games_are_those_of_the_command() {
    let site = Site::new();
    wthor::write(&site);
    let expected = site.records("puzzles club.wtb --player ann");
    let (browser, _server) = explore(&site, "--solve-time 1h", "/");
    browser.click("#open");
    browser.choose(&site, &["club.wtb", "WTH.JOU"]);
    browser.expect_count("#games button", 5);
    browser.type_in("#filter", "ann");
    browser.click("#open-dialog .close");
    find(&browser, "in 4 of 4 games");
    assert!(!expected.is_empty());
    for puzzle in expected {
        browser.expect(ON_BOARD, puzzle["position"].clone());
        browser.expect_text(".player.to-move", "Première Ann");
        browser.click("#next-puzzle");
    }
}

#[test]
fn a_book_is_chosen_and_its_games_and_usual_mistakes_are_opened() {
    let site = site_with_books();
    let (browser, server) = (Browser::start(), Server::start(&site, "explore --solve-time 1h"));
    browser.open(&server, "/?q=f5");
    browser.click("#estimates");
    browser.expect_text("#moves [data-square=d6]", "2 games");
    browser.select("#book", "ann");
    browser.expect_count("#moves .games", 1);
    browser.expect_text("#moves [data-square=f6]", "3 games");

    browser.click("#find-habits");
    browser.expect_text("#book-state", "Of 3 usual moves of Première Ann");
    browser.expect_text("[data-habit='0']", "6. b2 loses about");
    browser.click("[data-habit='0']");
    browser.expect(ON_BOARD, after("f5f6e6f4c3"));

    browser.click("#list-games");
    browser.expect_text("#book-state", "3 games reached this position");
    browser.click("[data-visit='2']");
    browser.expect_text("#black", "Third Cy");
    browser.expect(ON_BOARD, after("f5f6e6f4c3"));
    browser.click("#last");
    browser.expect_text("#book-state", "1 game reached this position");
    browser.reload();
    browser.expect("document.getElementById('book').value", "ann");
}
