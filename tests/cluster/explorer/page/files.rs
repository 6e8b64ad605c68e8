//! Opening records with variations, and WTHOR's three files.

use super::{Browser, RECORD, explore};
use crate::{Site, explorer::wthor};

impl Browser {
    /// Chooses the files `names` of `site` in the Open dialog, which is on show.
    pub fn choose(&self, site: &Site, names: &[&str]) {
        let paths = names.iter().map(|name| site.path(name).to_str().unwrap().to_owned());
        self.type_in("#file", &Vec::from_iter(paths).join("\n"));
    }
}

#[test]
fn variations_come_from_sgf_untagged_pgn_and_one_of_several_games() {
    const MOVES: &str = "1. F5 D6 (1... F6 2. E6 (2. C4)) 2. C3";
    const TREE: &str = "1f5 2d6 (2f6 3e6 (3c4)) 3c3";
    let site = Site::new();
    let (browser, _server) = explore(&site, "--solve-queue 0", "/");
    let open = |text: &str| {
        browser.click("#new");
        browser.expect(RECORD, "");
        browser.paste(text);
    };
    for text in [MOVES, "(;GM[2];B[f5](;W[d6];B[c3])(;W[f6](;B[e6])(;B[c4])))"] {
        open(text);
        browser.expect(RECORD, TREE);
    }
    open(&format!("[Black \"Ann\"]\n1. D3 *\n\n[Black \"Bo\"]\n{MOVES} *"));
    browser.click("#games [data-game='1']");
    browser.expect(RECORD, TREE);

    open("1. F5 D6 (1... F6 2. A1)");
    browser.expect(RECORD, "1f5 2d6 (2f6)");
    browser.expect_text("#notice", "a1, is illegal");
    browser.click("#back");
    browser.expect_count("#notice", 0);
    open(&"-".repeat(27).chars().chain("OX------XO".chars()).chain(['-'; 27]).collect::<String>());
    browser.expect_text("#notice", "side to move");
    browser.expect("notice.textContent.includes('--side')", false);
}

#[test]
fn a_wthor_file_gets_its_names_with_it_or_after_it() {
    let site = Site::new();
    wthor::write(&site);
    let (browser, _server) = explore(&site, "--solve-queue 0", "/");
    for batches in
        [&[&["WTH.TRN", "club.wtb", "WTH.JOU"][..]][..], &[&["club.wtb"], &["WTH.JOU", "WTH.TRN"]]]
    {
        browser.reload();
        browser.click("#open");
        for names in batches {
            browser.expect("document.getElementById('file').value", "");
            browser.choose(&site, names);
            browser.expect_text("#list-title", "club.wtb: 5 games");
        }
        browser.expect_text("#games", "Première Ann");
        browser.type_in("#filter", "ann premiere");
        browser.expect_count("#games button", 4);
        browser.click("#games button");
        browser.expect_text("#white", "Première Ann");
        browser.expect_text("#game-title", "Club night, 2020");
    }
}
