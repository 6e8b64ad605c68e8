//! When a best-effort search ends.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use crate::search::Control;

const POLL: Duration = Duration::from_millis(4);

/// The most effort to spend.
#[derive(Clone, Copy)]
pub(crate) struct Limits<'a> {
    pub time: Duration,
    /// Plies. The end of the game is searched to from further away than this.
    pub depth: u32,
    /// The end of the game is never searched to from more empties than this.
    pub exact: u32,
    /// Asked every few milliseconds, from another thread, whether to stop early.
    pub is_stopped: &'a (dyn Fn() -> bool + Sync),
}

impl<'a> Limits<'a> {
    /// Any depth that `time` allows.
    pub fn new(time: Duration, is_stopped: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { time, depth: u32::MAX, exact: u32::MAX, is_stopped }
    }

    /// The most empties from which the search goes to the end of the game. Plies cost less there,
    /// so it is twice the depth, until that would take more than seconds.
    pub(super) fn endgame(&self) -> u32 {
        self.depth.saturating_mul(2).min(self.depth.max(24)).min(self.exact)
    }

    /// Runs `work` with a control that is cancelled when the time is up or it is told to stop.
    pub fn enforce<T>(&self, work: impl FnOnce(&Control) -> T) -> T {
        let (control, started) = (&Control::default(), Instant::now());
        let is_over = || started.elapsed() >= self.time || (self.is_stopped)();
        if is_over() {
            control.cancel();
            return work(control);
        }
        thread::scope(|scope| {
            let (_working, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                    if is_over() {
                        return control.cancel();
                    }
                }
            });
            work(control)
        })
    }
}
