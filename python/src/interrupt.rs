//! Long work that lets other Python threads run, and stops on Ctrl-C.

use std::{panic::resume_unwind, sync::mpsc, thread, time::Duration};

use outflank::Control;
use pyo3::prelude::*;

const SIGNAL_POLL: Duration = Duration::from_millis(50);

/// Runs `work` on a thread of its own, because Python handles signals only on the calling one. If a
/// handler raises an exception, the control is cancelled, and the exception is raised once `work`
/// has wound up.
pub fn interruptibly<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&Control) -> T + Send,
) -> PyResult<T> {
    py.detach(|| {
        let (control, (is_working, ended)) = (&Control::default(), mpsc::channel::<()>());
        thread::scope(|scope| {
            let worker = thread::Builder::new().spawn_scoped(scope, move || {
                let _until_it_ends = is_working;
                work(control)
            })?;
            while ended.recv_timeout(SIGNAL_POLL) == Err(mpsc::RecvTimeoutError::Timeout) {
                Python::attach(|py| py.check_signals()).inspect_err(|_| control.cancel())?;
            }
            Ok(worker.join().unwrap_or_else(|panic| resume_unwind(panic)))
        })
    })
}
