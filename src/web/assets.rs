//! The page's files, which are part of the binary.

use axum::{Router, http::header, routing::get};

macro_rules! files {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &files![
    "api.js",
    "base.css",
    "charts.css",
    "cluster/cluster.css",
    "cluster/cluster.js",
    "cluster/history.js",
    "cluster/jobs.js",
    "cluster/proof.js",
    "cluster/speed.js",
    "connection.js",
    "dom.js",
    "format.js",
    "game/deck.js",
    "game/knowledge.js",
    "game/link.js",
    "game/notation.js",
    "game/review.js",
    "game/rules.js",
    "game/tree.js",
    "icon.svg",
    "index.html",
    "main.js",
    "plots.js",
    "study/board.css",
    "study/board.js",
    "study/books.js",
    "study/drill.js",
    "study/editor.js",
    "study/estimates.js",
    "study/graph.js",
    "study/layout.css",
    "study/open.js",
    "study/opponent.js",
    "study/panel.css",
    "study/panel.js",
    "study/puzzles.js",
    "study/record.js",
    "study/searches.js",
    "study/share.js",
    "study/study.js",
    "study/view.js",
];

pub(super) fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new(), |router, &(name, text)| {
        let (path, kind) = match name.rsplit('.').next() {
            Some("html") => ("", "text/html; charset=utf-8"),
            Some("css") => (name, "text/css; charset=utf-8"),
            Some("svg") => (name, "image/svg+xml"),
            _ => (name, "text/javascript; charset=utf-8"),
        };
        router.route(&format!("/{path}"), get(async move || ([(header::CONTENT_TYPE, kind)], text)))
    })
}
