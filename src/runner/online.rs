//! Drives a worker's [`Session`] with a real connection, and a thread that searches meanwhile.

use std::{collections::VecDeque, io, sync::mpsc, time::Duration};

use backon::BackoffBuilder;
use tokio::{
    sync::mpsc as async_mpsc,
    time::{self, Instant},
};
use tokio_util::sync::CancellationToken;

use crate::{
    rpc::{self, Client, RpcError},
    search::Solver,
    work::{self, Call, Orders, Report, WorkerInfo},
    worker::{self, Instructions, SelfTestError, Session, UnitSearch},
};

/// The name by which `RUST_LOG` selects a line for each unit.
const LOG: &str = "outflank::worker";
/// How long a stopping worker tries to deliver its last reports.
const FAREWELL: Duration = Duration::from_secs(5);
/// The time between checkpoints is this part of the worker's age, within these limits. So a worker
/// that is killed young loses little, and an old one adds no calls to its heartbeats.
const CHECKPOINTS_PER_AGE: u32 = 16;
const CHECKPOINT_SOONEST: Duration = Duration::from_millis(100);
const CHECKPOINT_LATEST: Duration = Duration::from_secs(5);

/// Why a worker gave up.
#[derive(Debug, thiserror::Error)]
pub(crate) enum WorkerError {
    #[error(transparent)]
    Rpc(#[from] RpcError),
    #[error("cannot start the search thread: {0}")]
    Spawn(#[from] io::Error),
    #[error(transparent)]
    SelfTest(#[from] SelfTestError),
    #[error("the search thread crashed")]
    Crashed,
}

/// Tests `solver`, works for the coordinator of `client` until `stop`, then hands back what it holds.
///
/// It waits as long as it takes for a coordinator that cannot be reached.
pub(crate) async fn work(
    client: Client,
    name: String,
    threads: usize,
    mut solver: Solver,
    stop: CancellationToken,
) -> Result<(), WorkerError> {
    let tested =
        tokio::task::spawn_blocking(move || worker::self_test(&mut solver).map(|()| solver));
    let solver = tested.await.map_err(|_| WorkerError::Crashed)??;
    let (session, build) = (rpc::unique_number().max(1), work::build(&solver));
    let session = Session::new(WorkerInfo { session, name, build, threads: threads as u32 });
    let mut link = Link::start(client, session, solver)?;
    if let Some(Err(error)) = stop.run_until_cancelled(link.converse()).await {
        return Err(error);
    }
    link.leave().await
}

struct Link {
    client: Client,
    session: Session,
    /// The way to the search thread, and the way back.
    queue: mpsc::Sender<UnitSearch>,
    finished: async_mpsc::UnboundedReceiver<Report>,
    /// What the thread has been given and has not reported, in order.
    searches: VecDeque<UnitSearch>,
    started: Instant,
    checkpoint_due: Instant,
}

impl Link {
    fn start(client: Client, session: Session, mut solver: Solver) -> io::Result<Self> {
        let (queue, inbox) = mpsc::channel::<UnitSearch>();
        let (outbox, finished) = async_mpsc::unbounded_channel();
        std::thread::Builder::new().name("search".to_owned()).spawn(move || {
            inbox.into_iter().try_for_each(|search| outbox.send(search.run(&mut solver)).ok())
        })?;
        let (searches, started) = (VecDeque::new(), Instant::now());
        Ok(Self { client, session, queue, finished, searches, started, checkpoint_due: started })
    }

    /// Calls again and again, and ends only in failure. It may be dropped at any point.
    async fn converse(&mut self) -> Result<(), WorkerError> {
        let mut outage = None;
        loop {
            self.search_while(Session::is_stopping).await?;
            let call = self.next_call();
            // A heartbeat that is not waited for is left to run out, as servers distrust a client
            // that resets many streams.
            let is_heartbeat = self.session.is_heartbeat();
            let reply = tokio::spawn(self.client.clone().exchange(call));
            let (checkpoint_due, is_young) =
                (self.checkpoint_due, self.interval() < CHECKPOINT_LATEST);
            let reply = tokio::select! {
                reply = reply => reply.map_err(|_| WorkerError::Crashed)?,
                () = time::sleep_until(checkpoint_due), if is_heartbeat && is_young => continue,
                finished = self.search_while(|session| !session.is_idle()), if is_heartbeat => {
                    finished?;
                    continue;
                }
            };
            match reply {
                Ok(orders) => {
                    if outage.take().is_some() {
                        tracing::info!("reached the coordinator");
                    }
                    self.obey(orders)?;
                }
                Err(error) if error.is_transient() => {
                    let delays = outage.get_or_insert_with(|| {
                        tracing::warn!("{error}; waiting for it");
                        rpc::backoff().build()
                    });
                    time::sleep(delays.next().unwrap_or_default()).await;
                }
                Err(error) => return Err(error.into()),
            }
        }
    }

    /// Stops searching, and delivers what was proved if the coordinator can be reached soon.
    async fn leave(&mut self) -> Result<(), WorkerError> {
        let checkpoint = self.searches.front().and_then(UnitSearch::checkpoint);
        let held = self.session.leave();
        self.stop(&held);
        self.search_while(Session::is_stopping).await?;
        let deliver = async {
            for delay in rpc::backoff().build() {
                let call = Call { checkpoint: checkpoint.clone(), ..self.next_call() };
                match self.client.clone().exchange(call).await {
                    Err(error) if !error.is_transient() => return Err(error),
                    Err(_) if self.session.has_unacknowledged_proofs() => time::sleep(delay).await,
                    _ => break,
                }
            }
            Ok(())
        };
        let delivered = time::timeout(FAREWELL, deliver).await.unwrap_or_else(|_| {
            tracing::warn!("the coordinator is not answering; this worker's units will be redone");
            Ok(())
        });
        Ok(delivered?)
    }

    fn next_call(&mut self) -> Call {
        while let Ok(report) = self.finished.try_recv() {
            self.finish(report);
        }
        let search_of = |id| self.searches.iter().find(|search| search.unit.id == id);
        let mut call = self.session.call(|unit| search_of(unit.id).map_or(0, UnitSearch::nodes));
        if Instant::now() >= self.checkpoint_due {
            self.checkpoint_due = Instant::now() + self.interval();
            call.checkpoint = self.searches.front().and_then(UnitSearch::checkpoint);
        }
        call
    }

    /// The time from one checkpoint to the next.
    fn interval(&self) -> Duration {
        (self.started.elapsed() / CHECKPOINTS_PER_AGE).clamp(CHECKPOINT_SOONEST, CHECKPOINT_LATEST)
    }

    fn obey(&mut self, orders: Orders) -> Result<(), WorkerError> {
        let Instructions { stop, start, acknowledged } = self.session.obey(orders);
        // `scripts/soak` reads these lines of the log.
        for proof in acknowledged.into_iter().flat_map(|report| report.proofs) {
            let (lower, upper) = (proof.bounds().lower().discs(), proof.bounds().upper().discs());
            tracing::debug!(target: LOG, position = %proof.position(), lower, upper, "acknowledged");
        }
        self.stop(&stop);
        for unit in start {
            let search = UnitSearch::new(unit, self.session.most_nodes());
            self.queue.send(search.clone()).map_err(|_| WorkerError::Crashed)?;
            self.searches.push_back(search);
        }
        Ok(())
    }

    fn stop(&self, units: &[u64]) {
        self.searches.iter().filter(|it| units.contains(&it.unit.id)).for_each(UnitSearch::cancel);
    }

    /// Takes the search thread's reports for as long as `test` holds.
    async fn search_while(&mut self, test: fn(&Session) -> bool) -> Result<(), WorkerError> {
        while test(&self.session) {
            let report = self.finished.recv().await.ok_or(WorkerError::Crashed)?;
            self.finish(report);
        }
        Ok(())
    }

    fn finish(&mut self, report: Report) {
        tracing::debug!(target: LOG, unit = ?report.unit, nodes = report.nodes, time = ?report.time, "searched");
        self.searches.pop_front();
        self.session.finish(report);
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.searches.iter().for_each(UnitSearch::cancel);
    }
}
