//! Stopping on SIGINT and SIGTERM, for commands that work in this process.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::SeqCst},
};

use anyhow::{Context, Result};
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    iterator::Signals,
};

use super::{progress, status::Status};
use crate::search::Control;

/// Makes a signal end the process with status 130: at once, or, during
/// [`defer`](Self::defer), by cancelling the search so that the command can wind up.
pub(super) struct Interrupt {
    control: Control,
    is_deferred: Arc<AtomicBool>,
}

impl Interrupt {
    pub fn install() -> Result<Self> {
        let mut signals = Signals::new([SIGINT, SIGTERM]).context("cannot handle signals")?;
        let this = Self { control: Control::default(), is_deferred: Arc::default() };
        let (control, is_deferred) = (this.control.clone(), Arc::clone(&this.is_deferred));
        std::thread::Builder::new().name("signals".to_owned()).spawn(move || {
            for _ in signals.forever() {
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
