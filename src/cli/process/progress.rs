//! Standard error: logs, notes and a progress line, which keep out of each other's way.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    sync::{LazyLock, OnceLock},
    time::Duration,
};

use indicatif::{
    MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressState, ProgressStyle,
};
use tracing_subscriber::{
    EnvFilter,
    filter::LevelFilter,
    fmt::{
        format::Writer,
        time::{FormatTime, SystemTime},
    },
};

use crate::system::terminal::{harmless, is_directional};

/// Draws on standard error if that is a terminal, and otherwise nowhere.
static SCREEN: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

static FORMAT: OnceLock<LogFormat> = OnceLock::new();

/// How standard error is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

/// Sends `tracing` events to standard error, as `RUST_LOG` selects.
pub fn start_logging(format: LogFormat) {
    let filter = EnvFilter::builder().with_default_directive(LevelFilter::INFO.into());
    let has_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let logger = tracing_subscriber::fmt()
        .with_env_filter(filter.from_env_lossy())
        .with_target(false)
        .log_internal_errors(false)
        .with_writer(|| Log);
    // A program that embeds the command line may have a subscriber already; it keeps it.
    let _ = match FORMAT.get_or_init(|| format) {
        LogFormat::Text => logger.with_ansi(has_colour).try_init(),
        LogFormat::Json => {
            SCREEN.set_draw_target(ProgressDrawTarget::hidden());
            logger.with_ansi(false).json().flatten_event(true).try_init()
        }
    };
}

struct Log;

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // Messages quote names that others chose. The escape is also valid inside a JSON string.
        let mut safe = String::with_capacity(bytes.len());
        for c in String::from_utf8_lossy(bytes).chars() {
            match is_directional(c) {
                true => safe += &format!("\\u{:04x}", u32::from(c)),
                false => safe.push(c),
            }
        }
        suspend(|| io::stderr().write_all(safe.as_bytes())).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Tells the user something on standard error. If that fails, there is nobody left to tell.
pub fn note(text: impl Display) {
    let text = match FORMAT.get() {
        Some(LogFormat::Json) => as_event(&text.to_string()),
        _ => text.to_string(),
    };
    let _ = Log.write_all(format!("{}\n", harmless(&text)).as_bytes());
}

/// A note in the shape of a JSON log event. It is not one, because `RUST_LOG` must not hide it.
fn as_event(note: &str) -> String {
    let (level, message) = match note.split_once(": ") {
        Some(("error", message)) => ("ERROR", message),
        Some(("mismatch", _)) => ("ERROR", note),
        Some(("warning", message)) => ("WARN", message),
        _ => ("INFO", note),
    };
    let mut timestamp = String::new();
    let _ = SystemTime.format_time(&mut Writer::new(&mut timestamp));
    serde_json::json!({ "timestamp": timestamp, "level": level, "message": message }).to_string()
}

/// Runs `print` with the progress line out of the way.
pub fn suspend<T>(print: impl FnOnce() -> T) -> T {
    SCREEN.suspend(print)
}

/// Erases the progress line before the process exits without unwinding.
pub fn erase() {
    let _ = SCREEN.clear();
}

/// A progress line that lasts until it is dropped: the time so far, the message last set, and
/// what `live` makes of the seconds so far at each redraw.
pub fn spinner(live: impl Fn(f64) -> String + Clone + Send + Sync + 'static) -> ProgressBar {
    let live = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        let _ = out.write_str(&live(state.elapsed().as_secs_f64()));
    };
    let style = ProgressStyle::with_template("{spinner} {elapsed_precise} {msg} {live}")
        .expect("the template is valid")
        .with_key("live", live);
    let bar = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
    let bar = SCREEN.add(bar);
    if !SCREEN.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}
