//! Stopping on SIGINT and SIGTERM, for commands that work in this process.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::{progress, status::Status};
use crate::search::Control;

/// A SIGTERM this soon after the first signal is not a second one. Slurm and `timeout` signal a
/// whole group of processes, and a script in the group passes its own signal on.
const ECHO: Duration = Duration::from_secs(1);

/// Makes a signal end the process with status 130: at once, or, during
/// [`defer`](Self::defer), by cancelling the search so that the command can wind up.
pub struct Interrupt {
    control: Control,
    is_deferred: Arc<AtomicBool>,
}

impl Interrupt {
    pub fn install() -> Result<Self> {
        let mut next_signal = listen().context("cannot handle signals")?;
        let this = Self { control: Control::default(), is_deferred: Arc::default() };
        let (control, is_deferred) = (this.control.clone(), Arc::clone(&this.is_deferred));
        std::thread::Builder::new().name("signals".to_owned()).spawn(move || {
            let mut first = None;
            while let Some(signal) = next_signal() {
                if signal == SIGTERM && first.is_some_and(|first: Instant| first.elapsed() < ECHO) {
                    continue;
                }
                first.get_or_insert_with(Instant::now);
                let is_second = control.is_cancelled();
                control.cancel();
                if is_second || !is_deferred.load(SeqCst) {
                    progress::erase();
                    std::process::exit(Status::Interrupted.code().into());
                }
            }
        })?;
        Ok(this)
    }

    /// The control that a signal cancels.
    pub fn control(&self) -> &Control {
        &self.control
    }

    /// Runs `work`, which must end soon after the control is cancelled. The caller then has to
    /// look at the control, and end the command if it is. A second signal does not wait.
    pub fn defer<T>(&self, work: impl FnOnce() -> T) -> T {
        self.is_deferred.store(true, SeqCst);
        let result = work();
        self.is_deferred.store(false, SeqCst);
        result
    }
}

/// A function that waits for the next signal.
#[cfg(unix)]
fn listen() -> std::io::Result<impl FnMut() -> Option<i32>> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    Ok(move || signals.forever().next())
}

/// Windows has only Ctrl-C, and nothing by which a thread could wait for it.
#[cfg(windows)]
fn listen() -> std::io::Result<impl FnMut() -> Option<i32>> {
    let is_raised = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGINT, Arc::clone(&is_raised))?;
    Ok(move || {
        while !is_raised.swap(false, SeqCst) {
            std::thread::sleep(Duration::from_millis(25));
        }
        Some(SIGINT)
    })
}
