//! Small screens.

use std::fs;

use super::{Browser, Server};
use crate::{Site, game};

#[test]
fn nothing_scrolls_sideways_and_the_board_stays_in_sight() {
    const FITS: &str =
        "document.documentElement.scrollWidth <= document.documentElement.clientWidth";
    const IN_SIGHT: &str = "(({top, bottom, width}) => top >= 0 && bottom <= innerHeight && width > 240)\
        (document.getElementById('board').getBoundingClientRect())";
    const NAMES_FIT: &str = "[...document.querySelectorAll('.player bdi')]\
        .every(e => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight + 2)";
    let (browser, site, token) = (Browser::start(), Site::new(), "t".repeat(32));
    fs::write(site.path("tokens"), format!("admin {token}")).unwrap();
    let command = "coordinator --listen 127.0.0.1:0 --token-file tokens --solve-time 100ms";
    let server = Server::start(&site, command);
    browser.open(
        &server,
        &format!(
            "/?q=start&moves={}&ply=30&black=Longname+Firstname&white=Longname+Secondname",
            game(0)
        ),
    );
    browser.type_in("#token", &token);
    browser.click("#use-token");
    browser.click("#solve");
    browser.expect_text("#notice", "The limit");

    for (width, height) in [(320, 568), (390, 760), (740, 360)] {
        browser.use_screen(width, height);
        browser.expect_count("#change-token, #board", 2);
        browser.expect(NAMES_FIT, true);
        browser.evaluate("scrollTo(0, 9999)");
        browser.click("#moves > :last-child");
        browser.expect(&format!("scrollY > 0 && {FITS} && {IN_SIGHT}"), true);
        for (view, content) in [("#to-proof", "#branches tr"), ("#to-cluster", "#job-1")] {
            browser.evaluate("scrollTo(0, 0)");
            browser.click(view);
            browser.expect_text(content, "");
            browser.expect(FITS, true);
        }
        browser.click("#to-explorer");
    }
}
