//! The page in a real browser, against the real binary.

mod access;
mod analysis;
mod browser;
mod cluster;
mod files;
mod games;
mod matches;
mod phones;
mod reviews;
mod study;

use outflank::Position;

use super::Server;
use crate::{Site, game};
use browser::Browser;

const ON_BOARD: &str = "document.getElementById('board').dataset.position";

/// The record as it is on show: each move with its number and its loss, and variations in brackets.
const RECORD: &str = "(function words(list) { return [...list.children].map(e => \
    e.matches('.variation') ? `(${words(e)})` : e.textContent).join(' ') })\
    (document.getElementById('history'))";

fn after(moves: &str) -> String {
    moves.parse::<Position>().unwrap().to_string()
}

/// The perfect game at 14 empties, where a3 draws and c1 loses by 6.
fn endgame(rest: &str) -> String {
    format!("/?q={}{rest}", after(game(14)).replace(' ', "+"))
}

/// A browser at `path` of a new `explore` with `flags`.
fn explore(site: &Site, flags: &str, path: &str) -> (Browser, Server) {
    let browser = Browser::start();
    let server = Server::start(site, format!("explore {flags}").trim_end());
    browser.open(&server, path);
    (browser, server)
}

impl Browser {
    /// Pastes `text` on the page, outside any field.
    fn paste(&self, text: &str) {
        self.expect_count("#board", 1);
        self.evaluate(&format!(
            "{}, data.setData('text/plain', {text:?}), \
            document.dispatchEvent(Object.assign(new Event('paste'), {{clipboardData: data}}))",
            "window.data = new DataTransfer()"
        ));
    }

    fn value_of(&self, id: &str) -> String {
        self.evaluate(&format!("document.getElementById({id:?}).value")).as_str().unwrap().into()
    }

    /// Goes to the page's address as somebody else would, with nothing of this visit.
    fn follow_own_link(&self) {
        self.click("#share");
        let link = self.value_of("as-link");
        self.evaluate("sessionStorage.clear()");
        self.go_to("about:blank");
        self.go_to(&link);
    }
}
