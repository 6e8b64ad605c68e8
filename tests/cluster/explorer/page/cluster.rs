//! The cluster view and the proof view, with real workers and real failures.

use std::fs;

use serde_json::json;

use super::{Browser, ON_BOARD, Server, after};
use crate::{Process, Site, game};

/// A coordinator with `flags`, the flag that names it, and a browser at its cluster view.
fn watch(site: &Site, flags: &str) -> (Browser, Server, String) {
    let browser = Browser::start();
    let server =
        Server::start(site, format!("coordinator --listen 127.0.0.1:0 {flags}").trim_end());
    browser.open(&server, "/#cluster");
    let at = format!("--coordinator {}", server.process.address());
    (browser, server, at)
}

fn worker(site: &Site, at: &str, name: &str) -> Process {
    site.start(&format!("worker {at} --name {name}"))
}

#[test]
fn a_proof_is_watched_to_its_end_and_names_stay_text() {
    const NAME: &str = "<img/src=x/onerror=document.title='lost'>";
    let (browser, site) = (Browser::start(), Site::new());
    let command = format!("prove {} --wld --workers 0 --listen 127.0.0.1:0", game(14));
    let server = Server::start(&site, &command);
    browser.open(&server, "/#cluster");
    browser.expect_text(".job .state", "running");
    browser.expect_text(".job .question", "Black to move (8×8, 14 empty): win, draw or loss");
    browser.expect_text(".job .waiting", "worker");

    // The job is held, so that the worker is seen however fast it is.
    let at = format!("--coordinator {}", server.process.address());
    site.record(&format!("jobs pause 1 {at}"));
    let _worker = worker(&site, &at, NAME);
    browser.expect_text("#workers", NAME);
    browser.expect_count("#cluster img", 0);
    assert_eq!(browser.evaluate("document.title"), "Outflank");
    site.record(&format!("jobs resume 1 {at}"));

    browser.expect_text(".job .state", "done");
    browser.expect_text(".job .result", "A draw");
    server.process.ends_with(0);
}

#[test]
fn the_forecast_of_the_largest_job_is_drawn_until_another_is_chosen() {
    let site = Site::new();
    let (browser, _server, at) = watch(&site, "");
    for empties in [40, 14] {
        site.record(&format!("submit {} {at}", game(empties)));
    }
    browser.expect_text("#forecast-title", "Forecast of job 1");
    browser.expect_text("#forecast-summary", "nodes in all");
    browser.expect_text("#nodes-range", " to ");
    browser.expect_text("#job-1 .effort", "to go");
    browser.expect_count("#forecast-plot polyline", 2);
    browser.click("#job-2 [data-history]");
    browser.expect_text("#forecast-title", "Forecast of job 2");
}

#[test]
fn the_page_opens_on_a_proof_by_16_workers_and_ends_with_its_result() {
    let (browser, site) = (Browser::start(), Site::new());
    let command = format!("prove {} --wld --workers 0 --listen 127.0.0.1:0", game(22));
    let server = Server::start(&site, &command);
    browser.open(&server, "/");
    browser.expect_text("#proof-detail", "Black to move, 22 empty");
    browser.expect("document.getElementById('goal').value", "/-1/1");
    browser.expect_text("#proof-verdict", "Not solved");

    let at = format!("--coordinator {}", server.process.address());
    site.record(&format!("jobs pause 1 {at}"));
    let _workers = Vec::from_iter((1..=16).map(|n| worker(&site, &at, &format!("node-{n}"))));
    browser.click("#to-cluster");
    browser.expect_count("#workers tr", 16);
    browser.click("#to-proof");
    site.record(&format!("jobs resume 1 {at}"));

    browser.expect_text("#ended", "The proof has ended");
    server.process.ends_with(0);
    browser.expect_text("#proof-verdict", "A draw");
    browser.click("#to-cluster");
    browser.expect_text(".job .state", "done");
    browser.click("#to-explorer");
    browser.expect_text("#verdict", "A draw");
    // A request that fails now is no outage.
    browser.evaluate("import(`${origin}/api.js`).then(api => api.get('info')).catch(() => 0)");
    browser.expect_count("#banner, #solve", 0);
}

#[test]
fn both_views_follow_16_busy_workers_and_fit_a_phone() {
    let site = Site::new();
    let (browser, _server, at) = watch(&site, "--unit-time 200ms");
    let _workers = Vec::from_iter((1..=16).map(|n| worker(&site, &at, &format!("node-{n}"))));
    browser.expect("document.getElementById('worker-count').textContent", "16");
    site.record(&format!("submit {} --all-moves {at}", game(40)));
    browser.expect("+/(\\d+) workers/.exec(jobs.textContent)?.[1] >= 8", true);
    browser.click("#job-1 a[href*='#proof']");
    browser.expect("+/(\\d+) workers/.exec(proof.textContent)?.[1] >= 8", true);
    browser.expect("document.querySelectorAll('#branches .working').length > 1", true);
    site.record(&format!("jobs pause 1 {at}"));

    browser.use_screen(320, 568);
    browser.expect_text("#branches tr", "");
    browser.expect("(it => it.scrollWidth <= it.clientWidth)(branches.closest('.scroller'))", true);
    browser.click("#to-cluster");
    browser.expect_count("#workers tr", 16);
}

#[test]
fn the_proof_view_knows_what_the_board_does_and_refutes_no_best_move() {
    let site = Site::new();
    // The board's search proves all four moves, which are alike, and saves nothing.
    let (browser, _server) = super::explore(&site, "--solve-time 1h", "/?q=start&size=4");
    browser.expect_count("#board .mark.best", 4);
    browser.click("#to-proof");
    browser.expect_text("#proof-verdict", "White wins by 10");
    browser.expect_count("#branches .proven", 4);

    site.record("solve start --size 4 --all-moves --db outflank.db");
    browser.reload();
    browser.expect_text("#proof-verdict", "White wins by 10");
    browser.expect_count("#branches [style*='depth: 0'] + td .proven", 4);
}

#[test]
fn a_killed_worker_is_silent_then_lost_and_counted_once_when_it_returns() {
    let site = Site::new();
    let (browser, _server, at) = watch(&site, "--lease 15s");
    site.record(&format!("submit {} {at}", game(36)));
    let doomed = worker(&site, &at, "ada");
    browser.expect_text("#job-1 .effort", "1 worker");
    browser.expect_text("#job-1 .effort", "left");
    drop(doomed);
    browser.expect_text("#workers .silent", "silent: no word for");
    browser.expect("[speed.textContent, missing.textContent]", json!(["0", "1 silent"]));
    browser.expect_text("#workers .lost", "ada");
    browser.expect_text("#job-1 .waiting", "worker");

    site.record(&format!("jobs pause 1 {at}"));
    for _ in 0..2 {
        let _again = worker(&site, &at, "ada");
        browser.expect_count("#workers tr:not(.lost, .silent)", 1);
        browser.expect_count("#workers tr", 1);
        browser.expect_text("#worker-count", "1");
    }
}

#[test]
fn a_frozen_or_killed_coordinator_leaves_a_lasting_banner_and_a_gap() {
    let site = Site::new();
    let (browser, server, at) = watch(&site, "");
    let _worker = worker(&site, &at, "ada");
    browser.expect_text("#workers", "ada");
    let runs = "document.querySelectorAll('#speed-plot polyline').length";
    let frozen = server.process.signal("STOP");
    browser.expect_text("#banner", "No answer from the server since");
    let before = browser.evaluate(runs);
    let thawed = frozen.signal("CONT");
    browser.expect_count("#banner", 0);
    browser.expect(&format!("{runs} > {before}"), true);

    drop(thawed);
    browser.expect_text("#banner", "No answer from the server since");
    let banner = browser.evaluate("banner.textContent");
    // The chart's curve moves away from the present, while the banner still names the same time.
    let end =
        "[...document.querySelectorAll('#speed-plot polyline')].at(-1).getBoundingClientRect()";
    let edge = "document.getElementById('speed-plot').getBoundingClientRect().right";
    browser.expect(&format!("{edge} - {end}.right > 60 && !banner.hidden"), true);
    assert_eq!(browser.evaluate("banner.textContent"), banner);
    browser.expect_text("#workers", "ada");
}

#[test]
fn solve_with_no_worker_free_answers_or_says_why() {
    let site = Site::new();
    let (browser, server, at) = watch(&site, "--solve-time 3s");
    browser.open(&server, "/");
    browser.click("#estimates");
    browser.click("#solve");
    browser.expect_text("#notice", "So the server searched alone");
    browser.expect_text("#notice", "worker");

    let stuck = worker(&site, &at, "ada");
    crate::eventually("the worker", || {
        server.get("/api/status").json(200)["workers"].get(0).cloned()
    });
    let _stuck = stuck.signal("STOP");
    browser.paste(game(10));
    browser.expect(ON_BOARD, after(game(10)));
    browser.click("#solve");
    browser.expect_text("#verdict", "A draw");
    browser.expect_count("#solve", 0);
}

#[test]
fn a_revoked_import_changes_the_line_of_its_job() {
    let site = Site::new();
    fs::write(site.path("rows"), format!("position,lower,upper\n{},40,40\n", after(game(10))))
        .unwrap();
    site.record("db import rows");
    let (browser, _server, at) = watch(&site, "");
    site.record(&format!("submit {} {at}", game(10)));
    browser.expect_text("#job-1 .result", "Black wins by 40 · rests on imported values");
    site.record(&format!("db revoke --import rows {at}"));
    browser.expect_text("#job-1 .result", "Not solved");
    let _worker = worker(&site, &at, "ada");
    browser.expect("document.querySelector('#job-1 .result').textContent", "A draw");
}

#[test]
fn a_long_proof_stays_in_a_list_that_can_be_paged_selected_and_clicked() {
    let site = Site::new();
    let (browser, server, at) = watch(&site, "--solve-time 1h");
    site.record(&format!("submit {} {at}", game(14)));
    site.record(&format!("jobs pause 1 {at}"));
    let _worker = worker(&site, &at, "ada");
    let solve = || server.post("/api/solve", json!({ "q": game(4) })).json(200);
    (0..22).for_each(|_| drop(solve()));
    browser.expect_text("#job-23", "A draw");
    browser.expect_text("#job-23 .question", "A visitor’s Solve: ");
    browser.expect("/Entry|answered/.test(document.getElementById('job-23').textContent)", false);
    site.record(&format!("jobs resume 1 {at}"));
    browser.expect_text("#jobs > #job-1:first-child .state", "done");
    browser.expect_count("#job-2", 0);
    browser.click("#older");
    browser.expect_count(".job", 3);
    browser.click("#newer");
    browser.expect_count(".job", 21);

    // A new job arrives in the middle of a selection, and another in the middle of a click.
    browser.evaluate("getSelection().selectAllChildren(document.querySelector('#job-23 b'))");
    solve();
    browser.expect_count("#job-24", 1);
    assert_eq!(browser.evaluate("`${getSelection()}`"), "Job 23");
    browser.press("#job-1 .to-board", || {
        solve();
        browser.expect_count("#job-25", 1);
    });
    browser.expect(ON_BOARD, after(game(14)));
    browser.back();
    browser.expect_count("#job-25", 1);
}

#[test]
fn the_proof_tree_is_shown_live_and_from_a_stopped_database() {
    let site = Site::new();
    let (browser, server, at) = watch(&site, "");
    site.record(&format!("submit {} --wld --all-moves {at}", game(36)));
    let busy = worker(&site, &at, "ada");
    browser.click("#job-1 a[href*='#proof']");
    browser.expect("document.getElementById('goal').value", "/-1/1");
    browser.expect_text("#branches .state.working", "working");
    browser.expect_text("#proof-detail", "1 worker");
    drop((busy, server));

    site.record(&format!("solve {} --all-moves --db outflank.db", game(14)));
    let server = Server::start(&site, "explore --solve-queue 0");
    browser.open(&server, &format!("/?q={}#proof", game(14)));
    browser.expect_text("#proof-verdict", "A draw");
    browser.expect_text("#branches [data-key=a3] .state", "proven");
    browser.expect_text("#branches [data-key=c1]", "−6");
    browser.click("#branches [data-line=c1]");
    browser.expect(ON_BOARD, after(&format!("{}c1", game(14))));
    browser.back();
    browser.expect_text("#proof-verdict", "A draw");
}
