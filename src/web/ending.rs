//! The end of a server that lasts only as long as its proof. Pages wait to hear of it, and the server
//! stays until they have read the result.

use std::time::Duration;

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

/// A page that has heard nothing for this long asks again, before its connection counts as idle.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// How long the server stays for pages that have heard of the end.
const LINGERING: Duration = Duration::from_secs(10);

pub(super) struct Ending {
    stop: CancellationToken,
    /// The pages that wait for the end, or have heard of it and are still reading.
    pages: watch::Sender<usize>,
}

/// Counts a page until it is dropped.
struct Waiting<'a>(&'a Ending);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.leave();
    }
}

impl Ending {
    pub fn new(stop: CancellationToken) -> Self {
        Self { stop, pages: watch::Sender::default() }
    }

    /// Waits a while for the end, and tells whether it has come. If so, [`leave`](Self::leave) is due.
    pub async fn wait(&self) -> bool {
        self.pages.send_modify(|pages| *pages += 1);
        let waiting = Waiting(self);
        let has_ended = tokio::time::timeout(LONGEST_WAIT, self.stop.cancelled()).await.is_ok();
        if has_ended {
            std::mem::forget(waiting);
        }
        has_ended
    }

    pub fn leave(&self) {
        self.pages.send_modify(|pages| *pages = pages.saturating_sub(1));
    }

    /// Waits until every page has left.
    pub async fn see_off(&self) {
        let mut pages = self.pages.subscribe();
        let _ = tokio::time::timeout(LINGERING, pages.wait_for(|&pages| pages == 0)).await;
    }
}
