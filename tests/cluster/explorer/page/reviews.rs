//! The losing move, and reviews that stay with the game that was played.

use std::fs;

use outflank::{Position, Size};
use serde_json::json;

use super::{Browser, ON_BOARD, RECORD, after, endgame, explore};
use crate::{
    Site,
    explorer::wthor::{BAD_OPENING, played_out},
    game,
};

const REVIEW: &str = "[turning, summary].map(e => e.textContent)";

impl Browser {
    /// Reviews the line on show, and waits until that is done.
    fn review(&self) {
        self.click("#review");
        self.expect("location.search.includes('end=') && !review.disabled", true);
    }
}

#[test]
fn the_page_names_the_losing_move_that_the_command_does() {
    let site = Site::new();
    let (browser, _server) = explore(&site, "--solve-time 1h", "/");
    browser.click("#estimates");
    for empties in [14, 18] {
        let (start, moves) = (after(game(empties)), played_out(game(empties)));
        let moves = &moves[game(empties).len()..];
        let command = format!("review {}{moves} --empties {empties}", game(empties));
        let turn = site.record(&command)["turning_point"].take();
        let [played, better] = ["move", "better"].map(|field| turn[field].as_str().unwrap());
        browser.paste(&format!("?q={}&moves={moves}", start.replace(' ', "+")));
        browser.expect("location.search.includes('end=')", false);
        browser.review();
        browser.expect_text("#turning .proven", "proven");
        browser.expect_text("#turning [data-node]", &format!("{}. {played}", turn["number"]));
        browser.expect_text("#turning .better", better);
        browser.expect("summary.textContent.includes('about')", false);
    }
}

#[test]
fn solving_moves_the_losing_move_and_then_proves_it() {
    let site = Site::new();
    let line = site.record(&format!("solve {}c1 --line", game(14)))["line"].take();
    let [reply, next] = [0, 1].map(|ply| line[ply].as_str().unwrap());
    let position: Position = format!("{}c1{reply}", game(14)).parse().unwrap();
    let mut others = position.children().map(|(turn, _)| turn.name(Size::Eight));
    let other = others.find(|name| name != next).unwrap();
    // This link's review believes that Black still had a draw two moves after c1.
    let link = format!("&moves=c1{reply}{next}&ply=2&end=3..a30__{other}0_6");
    let (browser, _server) = explore(&site, "--solve-time 1h", "/");
    browser.click("#estimates");
    browser.paste(&endgame(&link));
    browser.expect_text("#turning", &format!("likely Black’s 49. {next} made a draw a loss"));
    browser.click("#solve");
    browser.expect_text("#turning", "likely Black’s 47. c1 made a draw a loss. Better is a3");
    browser.click("#first");
    browser.click("#solve");
    browser.expect_text("#turning", "proven Black’s 47. c1");
}

#[test]
fn a_variation_s_review_leaves_the_game_s_alone() {
    let site = Site::new();
    // After f5, Black takes every disc.
    let (browser, _server) =
        explore(&site, "--solve-time 2s", "/?q=start&moves=e6f4e3f6g5d6e7f5c5");
    browser.click("#back");
    browser.click("#estimates");
    browser.click("#last");
    browser.review();
    browser.expect_text("#turning", "White’s");
    browser.expect_text("#summary", "White about");
    let (record, review) = (browser.evaluate(RECORD), browser.evaluate(REVIEW));
    browser.click("#back");
    browser.click("#remark button");
    browser.click("#review");
    browser.expect("location.search.split('end=').length === 3 && !review.disabled", true);
    browser.expect(&format!("`${{{REVIEW}}}` !== `${{{review}}}`"), true);
    for _ in 0..2 {
        browser.click("#history > .ply:last-child");
        browser.expect(REVIEW, review.clone());
        browser.expect(&format!("{RECORD}.replace(/ \\(.*\\)/, '')"), record.clone());
        browser.follow_own_link();
    }
}

#[test]
fn moves_that_were_dealt_are_not_reviewed() {
    let site = Site::new();
    let (browser, _server) = explore(&site, "--solve-time 1s", "/");
    // White's b2 is among the eight that were dealt.
    let pgn = format!("[Variant \"XOT\"]\n{BAD_OPENING}g5d6e3");
    fs::write(site.path("game"), &pgn).unwrap();
    assert_eq!(site.record("review game --time 1ms")["moves"][0]["number"], 9);
    browser.paste(&pgn);
    browser.expect_count("#history .ply", 9);
    browser.review();
    browser.follow_own_link();
    browser.expect_text("#turning", " ");
    browser.expect_count("#history .ply:not(:last-child) sup", 0);
}

#[test]
fn a_move_after_a_resignation_is_a_variation() {
    let site = Site::new();
    let (browser, _server) = explore(&site, "--solve-time 1h", "/");
    browser.paste(&format!("[FEN \"{}\"]\n[Result \"0-1\"]\n\n1. C1", after(game(14))));
    browser.expect_text("#history", "0-1");
    browser.review();
    let review = browser.evaluate(REVIEW);
    browser.click("#moves > :first-child");
    browser.expect_count(".variation [aria-current]", 1);
    browser.follow_own_link();
    browser.expect_count(".variation [aria-current]", 1);
    browser.expect(REVIEW, review);
    browser.click("#share");
    let pgn = browser.value_of("as-pgn");
    assert!(pgn.contains("[Result \"0-1\"]") && pgn.contains("1. C1 (1. C1 "), "{pgn}");
    fs::write(site.path("game.pgn"), &pgn).unwrap();
    let end = after(&format!("{}c1", game(14)));
    assert_eq!(site.record("query game.pgn")["position"], end);

    browser.click("#share-dialog .close");
    browser.paste(&pgn);
    browser.expect(ON_BOARD, end);
    browser.expect_count(".variation .ply", 1);
    browser.click(".variation .ply");
    browser.click("#promote");
    browser
        .expect("['.variation', '.result'].map(it => game.querySelector(it))", json!([null, null]));
}
