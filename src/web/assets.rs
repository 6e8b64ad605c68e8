//! The page's files, which are part of the binary.

use axum::{Router, http::header, routing::get};

macro_rules! files {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &files![
    "index.html",
    "icon.svg",
    "base.css",
    "board.css",
    "panel.css",
    "charts.css",
    "main.js",
    "api.js",
    "board.js",
    "cluster.js",
    "dom.js",
    "explorer.js",
    "format.js",
    "graph.js",
    "panel.js",
    "plots.js",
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
