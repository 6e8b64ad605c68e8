//! The controller's commands, read ahead so that one can stop the search of an earlier one.

use std::{
    io::{self, BufRead, BufReader, Read},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering::SeqCst},
        mpsc::{self, Receiver},
    },
    thread,
    time::{Duration, Instant},
};

/// What a line has beyond this is dropped.
const LONGEST: u64 = 1 << 20;

/// Lines that are read ahead.
const QUEUE: usize = 1024;

/// No search is stopped sooner than this, so a script that is piped in at once gets whole answers
/// to easy questions. For the same reason, a `quit` that was already waiting stops nothing.
const GRACE: Duration = Duration::from_millis(50);

/// What a command means for the search of an earlier one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Urgency {
    Waits,
    Interrupts,
    Quits,
}

#[derive(Default)]
struct Ahead {
    interruptions: AtomicUsize,
    /// When `quit` or the end of the input came.
    ended: OnceLock<Instant>,
}

pub(super) struct Inbox {
    lines: Receiver<io::Result<(Urgency, String)>>,
    ahead: Arc<Ahead>,
}

impl Inbox {
    pub fn new(
        input: impl Read + Send + 'static,
        urgency: fn(&str) -> Urgency,
    ) -> io::Result<Self> {
        let (sender, lines) = mpsc::sync_channel(QUEUE);
        let this = Self { lines, ahead: Arc::default() };
        let (ahead, mut input) = (Arc::clone(&this.ahead), BufReader::new(input));
        thread::Builder::new().name("commands".to_owned()).spawn(move || {
            while let Some(line) = read_line(&mut input).transpose() {
                let line = line.map(|line| (urgency(&line), line));
                let kind = line.as_ref().map_or(Urgency::Quits, |(urgency, _)| *urgency);
                ahead.interruptions.fetch_add(usize::from(kind == Urgency::Interrupts), SeqCst);
                if sender.send(line).is_err() || kind == Urgency::Quits {
                    break;
                }
            }
            ahead.ended.get_or_init(Instant::now);
        })?;
        Ok(this)
    }

    /// Waits for the next command. There is none after one that quits.
    pub fn next(&self) -> io::Result<Option<String>> {
        let Ok(line) = self.lines.recv() else { return Ok(None) };
        let (urgency, line) = line?;
        self.ahead.interruptions.fetch_sub(usize::from(urgency == Urgency::Interrupts), SeqCst);
        Ok(Some(line))
    }

    /// Tells whether the command that starts now should stop.
    pub fn watch(&self) -> impl Fn() -> bool + Sync + use<> {
        let (ahead, heeded) = (Arc::clone(&self.ahead), Instant::now() + GRACE);
        move || {
            let has_quit = ahead.ended.get().is_some_and(|&ended| ended > heeded);
            has_quit || ahead.interruptions.load(SeqCst) > 0 && Instant::now() > heeded
        }
    }
}

fn read_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    if input.take(LONGEST).read_until(b'\n', &mut line)? as u64 == LONGEST && !line.ends_with(b"\n")
    {
        input.skip_until(b'\n')?;
    }
    let text = String::from_utf8_lossy(&line);
    Ok((!line.is_empty()).then(|| text.trim_start_matches('\u{feff}').trim().to_owned()))
}
