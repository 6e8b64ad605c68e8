//! Headless Chromium, driven through ChromeDriver.

use std::{
    fs::{self, File},
    io::ErrorKind,
    process::{Child, Command, Stdio},
};

use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use super::Server;
use crate::eventually;

/// Keeps the browser to the page under test.
const FLAGS: &str = "--headless --disable-gpu --disable-quic --disable-dev-shm-usage --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync --no-proxy-server \
    --window-size=1280,900";

struct Driver(Child);

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Browser {
    client: Client,
    runtime: Runtime,
    _driver: Driver,
    _scratch: TempDir,
}

impl Browser {
    /// `None` if `chromedriver` is not on the path, unless `REQUIRE_BROWSER` is set.
    pub fn start() -> Option<Self> {
        let scratch = tempfile::tempdir().unwrap();
        let log = scratch.path().join("log");
        let mut command = Command::new("chromedriver");
        command.arg("--port=0").env("TMPDIR", scratch.path()).stderr(Stdio::null());
        let driver = match command.stdout(File::create(&log).unwrap()).spawn() {
            Err(error)
                if error.kind() == ErrorKind::NotFound
                    && std::env::var_os("REQUIRE_BROWSER").is_none() =>
            {
                eprintln!("skipped: install chromedriver");
                return None;
            }
            started => Driver(started.expect("chromedriver")),
        };
        let port = eventually("ChromeDriver", || {
            let said = fs::read_to_string(&log).unwrap();
            said.split_once("successfully on port ")?.1.split_once('.')?.0.parse::<u16>().ok()
        });
        let mut flags = Vec::from_iter(FLAGS.split_whitespace());
        flags.push("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        // Chromium refuses to start as root otherwise.
        if Command::new("id").arg("-u").output().unwrap().stdout == b"0\n" {
            flags.push("--no-sandbox");
        }
        let options = [("goog:chromeOptions".to_owned(), json!({ "args": flags }))];
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(options.into_iter().collect());
        let client =
            runtime.block_on(builder.connect(&format!("http://127.0.0.1:{port}"))).unwrap();
        Some(Self { client, runtime, _driver: driver, _scratch: scratch })
    }

    pub fn open(&self, server: &Server, path: &str) {
        self.go_to(&format!("http://{}{path}", server.address));
    }

    pub fn go_to(&self, url: &str) {
        self.runtime.block_on(self.client.goto(url)).unwrap();
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.runtime.block_on(self.client.execute(&format!("return {expression}"), vec![])).unwrap()
    }

    /// Waits until the JavaScript `expression` is `expected`.
    pub fn expect(&self, expression: &str, expected: impl Into<Value>) {
        let expected = expected.into();
        eventually(&format!("{expression} to be {expected}"), || {
            // A script fails while the page is loading.
            let script = format!("return {expression}");
            let found = self.runtime.block_on(self.client.execute(&script, vec![]));
            found.ok().filter(|found| *found == expected)
        });
    }

    /// Waits until the first element that `selector` matches is on show and holds `text`.
    pub fn expect_text(&self, selector: &str, text: &str) {
        let shows = format!("e => e?.checkVisibility() && e.textContent.includes({text:?})");
        self.expect(&format!("({shows})(document.querySelector({selector:?}))"), true);
    }

    /// Clicks as a user would, once `selector` matches something that can be clicked.
    pub fn click(&self, selector: &str) {
        let selector = format!("{selector}:not(:disabled)");
        let click = async || self.client.find(Locator::Css(&selector)).await?.click().await;
        eventually(&selector, || self.runtime.block_on(click()).ok());
    }

    pub fn type_in(&self, selector: &str, keys: &str) {
        let typing = async || self.client.find(Locator::Css(selector)).await?.send_keys(keys).await;
        eventually(selector, || self.runtime.block_on(typing()).ok());
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.runtime.block_on(self.client.clone().close());
    }
}
