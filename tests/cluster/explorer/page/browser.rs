//! A headless browser: Chromium, or Firefox if `TEST_BROWSER` is `firefox`.

use std::{
    env,
    fmt::Debug,
    fs::{self, File},
    process::{Child, Command, Stdio},
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use fantoccini::{
    Client, ClientBuilder, Locator,
    actions::{InputSource, MOUSE_BUTTON_LEFT, MouseActions, PointerAction},
    elements::Element,
    error::CmdError,
};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::{eventually, explorer::Server};

/// Keeps Chromium to the page under test.
const FLAGS: &str = "--headless --disable-gpu --disable-quic --disable-dev-shm-usage --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync --no-proxy-server \
    --window-size=1280,900";

/// It only keeps a failure from hanging.
const PATIENCE: Duration = Duration::from_secs(120);

/// Browsers are heavy, so one runs at a time.
static ONE: Mutex<()> = Mutex::new(());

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
    _turn: MutexGuard<'static, ()>,
}

/// The driver's command, the words before its port in its output, and the session's capabilities.
fn chosen() -> (&'static str, &'static str, Value) {
    if env::var("TEST_BROWSER").is_ok_and(|name| name == "firefox") {
        let prefs = json!({ "network.dns.disabled": true, "network.proxy.type": 0 });
        let options =
            json!({ "args": ["-headless", "--width=1280", "--height=900"], "prefs": prefs });
        let command = "geckodriver --port=0 --websocket-port=0";
        return (command, "Listening on 127.0.0.1:", json!({ "moz:firefoxOptions": options }));
    }
    let mut flags = Vec::from_iter(FLAGS.split_whitespace());
    flags.push("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    // Chromium refuses to start as root otherwise.
    if Command::new("id").arg("-u").output().unwrap().stdout == b"0\n" {
        flags.push("--no-sandbox");
    }
    let capabilities = json!({ "goog:chromeOptions": { "args": flags } });
    ("chromedriver --port=0", "successfully on port ", capabilities)
}

impl Browser {
    pub fn start() -> Self {
        let turn = ONE.lock().unwrap_or_else(PoisonError::into_inner);
        let (scratch, (command, greeting, capabilities)) = (tempfile::tempdir().unwrap(), chosen());
        let (log, (program, arguments)) =
            (scratch.path().join("log"), command.split_once(' ').unwrap());
        let mut driver = Command::new(program);
        driver.args(arguments.split(' ')).env("TMPDIR", scratch.path()).stderr(Stdio::null());
        let driver = driver.stdout(File::create(&log).unwrap()).spawn().map(Driver);
        let driver = driver.unwrap_or_else(|error| {
            panic!("{program}: {error}; run scripts/test, which installs it, or `--skip page::`")
        });
        let port = eventually(program, || {
            let said = fs::read_to_string(&log).unwrap();
            said.split_once(greeting)?.1.split_once(['.', '\n'])?.0.parse::<u16>().ok()
        });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(serde_json::from_value(capabilities).unwrap());
        let client =
            runtime.block_on(builder.connect(&format!("http://127.0.0.1:{port}"))).unwrap();
        Self { client, runtime, _driver: driver, _scratch: scratch, _turn: turn }
    }

    /// Tries `attempt` until it succeeds. A failure shows its last outcome and the page's text.
    #[track_caller]
    fn wait<T, E: Debug>(&self, what: &str, attempt: impl AsyncFn() -> Result<T, E>) -> T {
        let started = Instant::now();
        loop {
            match self.runtime.block_on(attempt()) {
                Ok(found) => return found,
                Err(last) if started.elapsed() > PATIENCE => {
                    let page = self.evaluate("location.href + ' ' + document.body.innerText");
                    panic!("waited in vain for {what}: {last:?}\n{page}");
                }
                Err(_) => std::thread::sleep(Duration::from_millis(100)),
            }
        }
    }

    async fn find(&self, selector: &str) -> Result<Element, CmdError> {
        self.client.find(Locator::Css(selector)).await
    }

    pub fn open(&self, server: &Server, path: &str) {
        self.go_to(&format!("http://{}{path}", server.address));
    }

    pub fn go_to(&self, url: &str) {
        self.runtime.block_on(self.client.goto(url)).unwrap();
    }

    pub fn back(&self) {
        self.runtime.block_on(self.client.back()).unwrap();
    }

    pub fn forward(&self) {
        self.runtime.block_on(self.client.forward()).unwrap();
    }

    pub fn reload(&self) {
        self.runtime.block_on(self.client.refresh()).unwrap();
    }

    /// Goes on in a new window with the same page. Only a pop-up can be as narrow as a phone.
    pub fn use_screen(&self, width: u32, height: u32) {
        let before = self.runtime.block_on(self.client.windows()).unwrap();
        self.evaluate(&format!("void open(location, '', 'width={width},height={height}')"));
        let window = self.wait("a window", async || {
            let windows = self.client.windows().await.unwrap();
            windows.into_iter().find(|window| !before.contains(window)).ok_or(())
        });
        self.runtime.block_on(self.client.switch_to_window(window)).unwrap();
        self.wait("its size", async || {
            let inner = self.client.execute("return [innerWidth, innerHeight]", vec![]).await;
            let inner: [u32; 2] = serde_json::from_value(inner.map_err(|_| [0; 2])?).unwrap();
            if inner == [width, height] {
                return Ok(());
            }
            let (outer_width, outer_height) = self.client.get_window_size().await.unwrap();
            let wider = (outer_width as u32 + width).saturating_sub(inner[0]);
            let higher = (outer_height as u32 + height).saturating_sub(inner[1]);
            self.client.set_window_size(wider, higher).await.unwrap();
            Err(inner)
        });
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.runtime.block_on(self.client.execute(&format!("return {expression}"), vec![])).unwrap()
    }

    /// Waits until the JavaScript `expression` is `expected`.
    #[track_caller]
    pub fn expect(&self, expression: &str, expected: impl Into<Value>) {
        let (script, expected) = (format!("return {expression}"), expected.into());
        self.wait(&format!("{expression} to be {expected}"), async || {
            // A script fails while the page is loading.
            match self.client.execute(&script, vec![]).await {
                Ok(found) if found == expected => Ok(()),
                other => Err(other),
            }
        });
    }

    /// Waits until the first element that `selector` matches is on show and holds `text`.
    #[track_caller]
    pub fn expect_text(&self, selector: &str, text: &str) {
        let shows = format!("e => e?.checkVisibility() && e.textContent.includes({text:?})");
        self.expect(&format!("({shows})(document.querySelector({selector:?}))"), true);
    }

    /// Waits until `selector` matches `count` elements that are on show.
    #[track_caller]
    pub fn expect_count(&self, selector: &str, count: usize) {
        let all = format!("[...document.querySelectorAll({selector:?})]");
        self.expect(&format!("{all}.filter(e => e.checkVisibility()).length"), count);
    }

    /// Clicks as a user would, once `selector` matches something that can be clicked.
    #[track_caller]
    pub fn click(&self, selector: &str) {
        let selector = format!("{selector}:not(:disabled)");
        self.wait(&selector, async || self.find(&selector).await?.click().await);
    }

    /// Presses the mouse on `selector`, runs `meanwhile`, and lets go.
    pub fn press(&self, selector: &str, meanwhile: impl FnOnce()) {
        let element = self.wait(selector, async || self.find(selector).await);
        let over = PointerAction::MoveToElement { element, duration: None, x: 0.0, y: 0.0 };
        self.use_mouse([over, PointerAction::Down { button: MOUSE_BUTTON_LEFT }]);
        meanwhile();
        self.use_mouse([PointerAction::Up { button: MOUSE_BUTTON_LEFT }]);
    }

    pub fn double_click(&self, selector: &str) {
        let element = self.wait(selector, async || self.find(selector).await);
        let over = PointerAction::MoveToElement { element, duration: None, x: 0.0, y: 0.0 };
        let button = MOUSE_BUTTON_LEFT;
        let click = || [PointerAction::Down { button }, PointerAction::Up { button }];
        self.use_mouse([over].into_iter().chain(click()).chain(click()));
    }

    fn use_mouse(&self, actions: impl IntoIterator<Item = PointerAction>) {
        let mouse = actions.into_iter().fold(MouseActions::new("mouse".into()), InputSource::then);
        self.runtime.block_on(self.client.perform_actions(mouse)).unwrap();
    }

    #[track_caller]
    pub fn type_in(&self, selector: &str, keys: &str) {
        self.wait(selector, async || self.find(selector).await?.send_keys(keys).await);
    }

    #[track_caller]
    pub fn select(&self, selector: &str, label: &str) {
        self.wait(selector, async || self.find(selector).await?.select_by_label(label).await);
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.runtime.block_on(self.client.clone().close());
    }
}
