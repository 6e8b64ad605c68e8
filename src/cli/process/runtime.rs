//! Running async work from a command, and passing signals on to it.

use std::time::Duration;

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use super::{signals::Interrupt, status::Status};

const SIGNAL_POLL: Duration = Duration::from_millis(25);

/// Runs `work`, which has nothing to save: a signal ends the process at once.
#[cfg(feature = "cluster")]
pub fn run(work: impl Future<Output = Result<Status>>) -> Result<Status> {
    Interrupt::install()?;
    block_on(work)
}

/// Runs `work` with a token that a signal cancels, and lets it wind up. A second signal does not
/// wait.
pub fn run_gracefully(
    interrupt: &Interrupt,
    work: impl AsyncFnOnce(CancellationToken) -> Result<Status>,
) -> Result<Status> {
    let (control, stop) = (interrupt.control().clone(), CancellationToken::new());
    let relay = stop.clone();
    let status = interrupt.defer(|| {
        block_on(async {
            tokio::spawn(async move {
                while !control.is_cancelled() {
                    tokio::time::sleep(SIGNAL_POLL).await;
                }
                relay.cancel();
            });
            work(stop).await
        })
    })?;
    Ok(if interrupt.control().is_cancelled() { Status::Interrupted } else { status })
}

/// `work` stays on this thread, so it may block on input and output without stalling its tasks.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    // The network needs little, and the other cores are for searching.
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(4));
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(threads)
        .max_blocking_threads(16)
        .enable_all()
        .build()
        .context("cannot start the network threads")?;
    let status = runtime.block_on(work);
    // Only a name lookup can still be running.
    runtime.shutdown_timeout(Duration::from_secs(1));
    status
}
