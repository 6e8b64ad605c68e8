//! Estimates, Solve, Review and the perfect line.

use std::fs;

use super::{ON_BOARD, RECORD, Server, after, endgame, explore};
use crate::{Site, eventually, game};

const DEPTH: &str = "+/depth (\\d+)/.exec(document.getElementById('detail').textContent)?.[1]";

#[test]
fn estimates_deepen_beside_the_books_games_and_never_pass_for_proofs() {
    let site = Site::new();
    fs::write(site.path("games"), format!("{}\n", game(0))).unwrap();
    site.records("book import games --db outflank.db");
    let (browser, server) = explore(&site, "--solve-time 1h", "/?q=f5d6c3d3c4");
    browser.expect_count("#board .mark.estimate", 6);
    browser.expect(&format!("{DEPTH} >= 8"), true);
    browser.expect_count("#board .mark:is(.exact, .best, .bound)", 0);
    browser.expect_text("#value", "≈");
    browser.expect_text("#moves [data-square=f4] .games", "1 game · 50%");
    browser.expect_text("#solve:not(.primary)", "about");
    browser.click("#estimates");
    browser.expect_count("#board .mark.unknown", 6);
    browser.click("#estimates");

    // A Solve that would take for ever holds up neither stepping nor estimates.
    browser.click("#solve");
    browser.expect("/Solving: [1-9]/.test(document.getElementById('progress').textContent)", true);
    browser.click("#back");
    browser.expect(ON_BOARD, after("f5d6c3d3"));
    browser.expect(&format!("{DEPTH} >= 4"), true);
    browser.click("#cancel");
    browser.expect_count("#progress", 0);
    drop(server);

    let server = Server::start(&site, "explore --solve-time 200ms");
    browser.open(&server, "/?q=f5d6c3d3c4");
    browser.click("#solve");
    browser
        .expect_text("#notice", "The limit of 200 ms came first. Proving every move should take");
    browser.expect("notice.textContent.includes(`take ${cost.textContent},`)", true);
    browser.click("#back");
    browser.expect_count("#notice", 0);
}

#[test]
fn a_review_names_the_better_move_lasts_and_yields_to_proofs() {
    let site = Site::new();
    // This link's review has it the wrong way round: it blames a3, and praises c1.
    let wrong = endgame("&moves=a3(c1)&ply=1&review=4_4c18_-4");
    let (browser, server) = explore(&site, "--solve-queue 0", &wrong);
    browser.expect_text("#remark", "Black’s a3 loses about 8 discs. Better is c1");
    site.record(&format!("solve {} --all-moves --db outflank.db", game(14)));
    browser.expect(RECORD, "47a3 (47c1−6)");
    browser.expect_count("#board .better", 0);
    drop(server);

    // The review is the coordinator's own work, since it has no worker.
    let server =
        Server::start(&site, "coordinator --db new.db --listen 127.0.0.1:0 --solve-time 1h");
    browser.open(&server, &endgame("&ply=0"));
    browser.click("#estimates");
    browser.type_in("body", "c1r");
    browser.expect_text("#turning", "Black’s 47. c1 made a draw a loss");
    browser.expect_text("#remark", "Black’s c1 loses 6 discs. Better is a3");
    browser.expect_count("#a3.better, #graph .turn, #graph .loss", 3);
    browser.click("#remark button");
    browser.expect(RECORD, "47c1−6 (47a3)");
    browser.click("#back");
    browser.follow_own_link();
    browser.expect_text("#summary", "Black lost 6 discs");
    browser.expect_text("#a3 .best", "0");
    server.process.signal("TERM").ends_with(130);
    assert_eq!(site.record(&format!("query {} --db new.db", game(14)))["value"], 0);
}

#[test]
fn an_estimated_review_survives_a_variation_and_a_reload() {
    let site = Site::new();
    // After f5, Black takes every disc.
    let (browser, _server) = explore(&site, "--solve-time 2s", "/?q=start&moves=e6f4e3f6g5d6e7f5");
    browser.click("#review");
    browser.expect_text("#remark", "White’s f5 loses about");
    let reviewed = browser.evaluate(RECORD);
    browser.click("#remark button");
    browser.expect("location.search.includes('at=')", true);
    browser.reload();
    browser.expect_count(".variation [aria-current]", 1);
    browser.expect(&format!("{RECORD}.startsWith({reviewed})"), true);
}

#[test]
fn solve_saves_and_the_perfect_line_proves_what_it_lacks() {
    let site = Site::new();
    site.record(&format!("solve {} --db outflank.db", game(14)));
    let (browser, _server) = explore(&site, "--solve-time 1h", "/?q=start&size=4");
    browser.click("#estimates");
    browser.reload();
    browser.expect_text("#solve.primary", "under a second");
    browser.click("#solve");
    browser.expect_count("#board .mark.best", 4);
    let stored = || site.record("query start --size 4")["value"].as_i64();
    assert_eq!(eventually("the value on disk", stored), -10);

    browser.paste(&after(game(14)));
    browser.expect_text("#verdict", "A draw");
    let note = "() => seen.add(verdict.textContent)";
    browser.evaluate(&format!(
        "window.seen = new Set(), new MutationObserver({note}).observe(verdict, \
        {{subtree: true, childList: true, characterData: true}})"
    ));
    browser.click("#follow");
    browser.expect_text("#detail", "The game is over");
    browser.expect_text("#value", "32–32");
    browser.expect("[...seen].filter(text => text !== 'A draw').join()", "");
}

#[test]
fn solve_s_price_is_that_of_every_move() {
    let site = Site::new();
    let (browser, server) = explore(&site, "--solve-time 1h", "/");
    browser.click("#estimates");
    let cost = server.get(&format!("/api/cost?q={}", game(34))).json(200);
    let [value, all] = ["value", "all_moves"].map(|part| {
        let seconds = &cost[part]["seconds"];
        browser
            .evaluate(&format!("import(`${{origin}}/format.js`).then(it => it.roughly({seconds}))"))
    });
    assert_ne!(value, all);
    browser.paste(game(34));
    browser.expect("cost.textContent", all);
}
