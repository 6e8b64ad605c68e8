//! Tokens.

use std::fs;

use fantoccini::key::Key;

use super::explore;
use crate::{Site, game};

#[test]
fn a_missing_or_wrong_token_gets_a_lasting_reason_and_a_way_on() {
    let site = Site::new();
    let [worker, reader, submitter] = ["w", "r", "s"].map(|letter| letter.repeat(32));
    let tokens = format!("worker {worker}\nreader {reader}\nsubmitter {submitter}\n");
    fs::write(site.path("tokens"), tokens).unwrap();
    let (browser, _server) = explore(&site, "--token-file tokens", &format!("/?q={}", game(10)));
    let mut reason = "This server needs a token";
    for (token, answer) in [("wrong", "not known"), (&worker, "worker"), (&reader, "")] {
        browser.expect_text("#token-reason", reason);
        browser.type_in("#token", &Key::Escape);
        browser.expect_count("dialog[open], #verdict", 0);
        browser.expect_text("#banner", reason);
        browser.click("#enter-token");
        browser.type_in("#token", &format!("{token}{}", Key::Enter));
        reason = answer;
    }
    browser.expect_text("#verdict", "A draw");
    browser.expect_count("#review, #banner", 0);

    browser.click("#change-token");
    browser.type_in("#token", &format!("{submitter}{}", Key::Enter));
    browser.expect_count("#review", 1);
}
