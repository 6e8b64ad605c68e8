//! Playing against Outflank.

use fantoccini::key::Key;

use super::{Browser, ON_BOARD, Server, after, endgame, explore};
use crate::{Site, game};

/// Plays the first legal move whenever it is the user's turn, until the game is over.
fn play_out(browser: &Browser) {
    browser.expect(
        "(document.getElementById('match-state').textContent.startsWith('Your move') && \
        document.querySelector('#pass:not([hidden]), #board :enabled').click(), \
        document.getElementById('match-state').textContent)",
        "The game is over.",
    );
}

/// A match in which the user has Black, from the perfect game at 14 empties.
fn begin(site: &Site, rest: &str) -> (Browser, Server) {
    let (browser, server) = explore(site, "--solve-time 1h", &endgame(rest));
    browser.click("#play");
    browser.select("#level", "Level 10, full strength");
    browser.click("#begin");
    (browser, server)
}

#[test]
fn a_move_is_taken_back_and_the_finished_game_is_the_main_line_and_is_reviewed() {
    let site = Site::new();
    let (browser, _server) = begin(&site, "");
    browser.click("#a3");
    browser.expect_count("#history .ply", 2);
    browser.click("#back");
    browser.expect(ON_BOARD, after(game(14)));
    browser.click("#c1");
    play_out(&browser);
    browser.expect_text("#history > :first-child", "c1");
    browser.expect_text("#history > .variation", "a3");
    browser.expect_count("#history > [aria-current]:last-child", 1);

    browser.click("#review");
    browser.click("#turning [data-node]");
    browser.expect_count("#turning, #summary, #graph, #value, #board .better", 5);
    browser.expect_text("#remark", "Better is");
}

#[test]
fn a_match_from_the_middle_of_a_game_is_a_variation() {
    let site = Site::new();
    let (browser, _server) = begin(&site, "&moves=a3&ply=0");
    browser.click("#c1");
    browser.expect_count(".variation .ply", 2);
    browser.expect_text("#history > :first-child", "a3");
}

#[test]
fn a_match_and_an_edit_outlast_a_reload_and_a_cancelled_dialog() {
    let site = Site::new();
    let (browser, _server) = begin(&site, "");
    let goes_on = |plies| {
        browser.expect_count("#history .ply", plies);
        browser.expect_text("#match", "Your move");
        browser.expect_count("#board .mark:not(.legal), #value", 0);
    };
    browser.click("#a3");
    goes_on(2);
    browser.reload();
    goes_on(2);
    for (opener, closer) in [("#play", "#play-dialog .close"), ("#edit", "#cancel-edit")] {
        browser.click(opener);
        browser.click(closer);
        goes_on(2);
    }

    for id in ["#edit", "#clear", "#a1", "#side-O"] {
        browser.click(id);
    }
    let diagram = format!("X{} O", "-".repeat(63));
    browser.reload();
    browser.expect(ON_BOARD, diagram.as_str());
    browser.expect("document.getElementById('side-O').checked && !editor.hidden", true);
}

#[test]
fn outflank_plays_at_a_level_or_from_a_proof() {
    let site = Site::new();
    site.record("solve start --size 4 --db outflank.db");
    let (browser, server) = explore(&site, "--solve-time 1h", "/?q=f5d6");
    browser.click("#play");
    browser.expect("document.getElementById('from-proof').disabled", true);
    browser.select("#colour", "White");
    browser.select("#level", "Level 2");
    browser.click("#begin");
    browser.expect_count("#history .ply", 3);
    browser.expect_text("#match", "Your move");
    browser.expect_count("#board .mark:not(.legal), #value, #graph", 0);
    browser.click("#board .cell");
    browser.expect_count("#history .ply", 5);
    browser.type_in("body", &Key::Left.to_string());
    browser.expect_text("#empties", "57 empty");
    browser.expect_text("#match", "Your move");
    browser.click("#end-match");
    browser.expect_text("#value", "≈");

    browser.open(&server, "/?q=start&size=4");
    browser.expect_text("#verdict", "White wins by 10");
    browser.click("#play");
    browser.select("#level", "From the proof");
    browser.click("#begin");
    browser.expect_text("#match", "Outflank plays White from a proof of at least +10");
    play_out(&browser);
    browser.expect(
        "+/^White wins by (\\d+)$/.exec(document.getElementById('verdict').textContent)[1] >= 10",
        true,
    );
}
