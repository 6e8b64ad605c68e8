//! The tree of variations, the browser's history, the editor and files.

use std::fs;

use fantoccini::key::Key;

use super::{ON_BOARD, RECORD, after, explore};
use crate::{Site, game};

/// No search is wanted in these tests, and none may be needed to move about.
const NO_SEARCH: &str = "--solve-queue 0";

#[test]
fn variations_are_kept_exported_and_brought_back_by_history_and_links() {
    const TREE: &str = "1f5 2d6 (2f6 3e6 (3c4)) 3c3 4d3";
    let site = Site::new();
    let (browser, server) = explore(&site, NO_SEARCH, "/");
    browser.expect_count("#board .mark.unknown", 4);
    site.record("db stats");
    browser.click("#f5");
    browser.click("#d6");
    let (left, up) = (Key::Left, Key::Up);
    browser.type_in("body", &format!("c3d3{left}{left}{left}f6e6{left}c4{up}"));
    browser.expect(RECORD, TREE);
    browser.expect(ON_BOARD, after("f5f6e6"));

    browser.click("#share");
    let (link, pgn) = (browser.value_of("as-link"), browser.value_of("as-pgn"));
    assert_eq!(browser.value_of("as-moves"), "f5f6e6");
    assert!(pgn.ends_with("\n1. F5 D6 (1... F6 2. E6 (2. C4)) 2. C3 D3 *\n"), "{pgn}");
    fs::write(site.path("game.pgn"), &pgn).unwrap();
    assert_eq!(site.record("query game.pgn")["position"], after("f5d6c3d3"));
    browser.click("#share-dialog .close");

    browser.click("#promote");
    browser.expect(RECORD, "1f5 2f6 (2d6 3c3 4d3) 3e6 (3c4)");
    browser.click("#prune");
    browser.expect(RECORD, "1f5 2f6 (2d6 3c3 4d3) 3c4");
    browser.click("#new");
    browser.expect(ON_BOARD, after("start"));
    browser.paste("d3");
    browser.expect(RECORD, "1d3");
    browser.click("#to-proof");
    browser.expect_text("#proof-detail", "White to move, 59 empty");
    browser.back();
    browser.expect_count("#board", 1);
    (0..4).for_each(|_| browser.back());
    browser.expect(RECORD, TREE);
    browser.forward();
    browser.expect(RECORD, "1f5 2f6 (2d6 3c3 4d3) 3e6 (3c4)");
    browser.reload();
    browser.expect(RECORD, "1f5 2f6 (2d6 3c3 4d3) 3e6 (3c4)");

    for (text, shown) in [(link, "f5f6e6"), (pgn, "f5d6c3d3")] {
        browser.open(&server, "/");
        browser.paste(&text);
        browser.expect(RECORD, TREE);
        browser.expect(ON_BOARD, after(shown));
    }
    browser.open(&server, "/?q=f5d6&size=8&moves=c3d3&ply=3");
    browser.expect(ON_BOARD, after("f5d6c3"));
    browser.double_click("#moves > :first-child");
    browser.expect_text("#empties", "56 empty");
    browser.open(&server, "/?q=start&moves=f5f5");
    browser.expect_text("#notice", "“f5” is not a legal move");

    // Moving about needs no server at all.
    browser.open(&server, &format!("/?q=start&moves={}&ply=0", game(0)));
    browser.expect(ON_BOARD, after("start"));
    drop(server);
    browser.type_in("body", &format!("{}{left}", Key::End));
    browser.expect(ON_BOARD, after(game(1)));
    browser.expect_text("#banner", "No answer from the server since");
}

#[test]
fn a_position_is_set_up_by_clicking() {
    let site = Site::new();
    let (browser, _server) = explore(&site, "", "/?q=start&size=4");
    browser.click("#edit");
    for id in ["#clear", "#a1", "#d4", "#disc-O", "#b1", "#c1", "#c1", "#disc-none", "#d4"] {
        browser.click(id);
    }
    browser.click("#side-O");
    browser.click("#done");
    browser.expect(ON_BOARD, "XO-------------- O");
    // The button for the pass is clear of the board.
    let edge = |id, edge| format!("document.getElementById('{id}').getBoundingClientRect().{edge}");
    browser.expect(&format!("{} <= {}", edge("pass", "bottom"), edge("board", "top")), true);
    browser.click("#pass");
    browser.click("#c1");
    browser.expect_text("#verdict", "Black wins by 16");
    browser.expect_text("#value", "16–0");
    browser.follow_own_link();
    browser.expect(RECORD, "pass c1");

    browser.click("#edit");
    browser.click("#reset");
    browser.click("#cancel-edit");
    browser.expect(ON_BOARD, "XXX------------- O");
}

#[test]
fn games_are_picked_from_files_and_bring_their_own_board() {
    const NAME: &str = "<img src=x onerror=document.title=1>";
    let site = Site::new();
    site.record("solve start --size 4 --db outflank.db");
    let record =
        |n: usize| format!("[Black \"Player {n}\"]\n[White \"{NAME}\"]\n{} *\n\n", game(n % 50));
    fs::write(site.path("club.pgn"), String::from_iter((1..=300).map(record))).unwrap();
    let (browser, _server) = explore(&site, NO_SEARCH, "/");
    browser.expect_text("#verdict", "White wins by 10");

    browser.click("#open");
    browser.type_in("#file", site.path("club.pgn").to_str().unwrap());
    browser.expect_text("#list-title", "club.pgn: 300 games");
    browser.type_in("#filter", "player 287");
    browser.expect_count("#games button", 1);
    browser.click("#games button");
    browser.expect(ON_BOARD, after(game(37)));
    browser.follow_own_link();
    browser.expect_text("#black", "Player 287");
    browser.expect_text("#white", NAME);
    assert_eq!(browser.evaluate("document.title"), "Outflank");

    browser.evaluate(
        "window.data = new DataTransfer(), data.items.add(new File(['c2b4\\n\\nc2c2\\n'], 'six')), \
        document.dispatchEvent(Object.assign(new Event('drop'), {dataTransfer: data}))",
    );
    browser.expect_text("#games :disabled", "line 3: move 2, c2, is illegal");
    browser.click("#games button");
    browser.expect_count("#board .cell", 36);

    browser.click("#open");
    browser.click("#open-text");
    browser.expect_text("#open-error", "That cannot be opened: it is empty");
    browser.type_in("#text", &format!("f5d6{}{}", Key::Control, Key::Enter));
    browser.expect(ON_BOARD, after("f5d6"));
    browser.paste("<b>");
    browser.expect_text("#notice", "That cannot be opened: ");
    browser.expect_text("#notice", "<b>");
    browser.expect(RECORD, "1f5 2d6");
    browser.click("#dismiss");
    browser.expect_count("#notice", 0);
}

/// The page has rules of its own, so that it need not wait for the server.
#[test]
fn the_page_and_the_server_agree_on_the_rules() {
    let site = Site::new();
    let (browser, _server) = explore(&site, NO_SEARCH, "/");
    let disagreements = "(async () => {
        const { newGame } = await import(`${origin}/game/tree.js`);
        const { finalScore, startOf } = await import(`${origin}/game/rules.js`);
        let [seed, passes, wrong] = [1, 0, []];
        for (let game = 0; game < 60; game++) {
            let node = newGame(startOf([4, 6, 8][game % 3])).root;
            while (node.legal.length) {
                seed = seed * 16807 % 2147483647;
                node = node.play(node.legal[seed % node.legal.length]);
                passes += node.move === 'pass';
            }
            const reply = await fetch(`api/game?${new URLSearchParams(node.fields())}`);
            const { positions } = await reply.json();
            node.path().forEach(({ position, legal }, index) => {
                const moves = positions[index].moves.map(({ move }) => move).sort();
                const isSame = position === positions[index].position && `${moves}` === `${legal.toSorted()}`;
                if (!isSame) wrong.push(position);
            });
            if (positions.at(-1).value !== finalScore(node.position)) wrong.push(node.position);
        }
        return [passes > 10, wrong];
    })()";
    assert_eq!(browser.evaluate(disagreements), serde_json::json!([true, []]));
}
