//! Standard output for records that come faster than a write to it takes.
//!
//! A record that follows a pause is written at once. Those close behind it are gathered, and none
//! waits longer than [`DELAY`], whatever the command does next.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;

use super::output;

const DELAY: Duration = Duration::from_millis(10);
/// A pipe takes this much in one piece, so a command that is stopped leaves no part of a record.
const MOST_BYTES: usize = 4096;

#[derive(Default)]
struct Pending {
    bytes: Vec<u8>,
    flushed: Option<Instant>,
}

impl Pending {
    /// After a failure it keeps the bytes, so that the next call meets that too.
    fn flush(&mut self) -> Result<()> {
        if !self.bytes.is_empty() {
            output::bytes(&self.bytes)?;
            self.bytes.clear();
            self.flushed = Some(Instant::now());
        }
        Ok(())
    }
}

fn lock(pending: &Mutex<Pending>) -> MutexGuard<'_, Pending> {
    pending.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub struct Bursts {
    pending: Arc<Mutex<Pending>>,
    has_timer: bool,
}

impl Bursts {
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let mut pending = lock(&self.pending);
        let is_close =
            !pending.bytes.is_empty() || pending.flushed.is_some_and(|at| at.elapsed() < DELAY);
        if pending.bytes.len() + bytes.len() > MOST_BYTES {
            pending.flush()?;
        }
        pending.bytes.extend_from_slice(bytes);
        if is_close && !self.has_timer {
            let pending = Arc::downgrade(&self.pending);
            self.has_timer = thread::Builder::new().spawn(move || keep_flushing(&pending)).is_ok();
        }
        if is_close && self.has_timer { Ok(()) } else { pending.flush() }
    }

    pub fn flush(&mut self) -> Result<()> {
        lock(&self.pending).flush()
    }
}

fn keep_flushing(pending: &Weak<Mutex<Pending>>) {
    loop {
        thread::sleep(DELAY);
        let Some(pending) = pending.upgrade() else { return };
        let _ = lock(&pending).flush();
    }
}

/// A command that ends early still prints what it has.
impl Drop for Bursts {
    fn drop(&mut self) {
        let _ = self.flush();
    }
}
