//! A worker's conversation with its coordinator, and the thread that searches meanwhile.

use std::{collections::VecDeque, io, sync::mpsc, time::Duration};

use backon::BackoffBuilder;
use tokio::{sync::mpsc as async_mpsc, time};
use tokio_util::sync::CancellationToken;

use super::{self_test, task::Task};
use crate::{
    rpc::{self, Client, RpcError},
    schedule::{Call, Orders, Report, WorkerInfo},
    search::Solver,
};

/// No unit is searched for much longer than this, however slow the machine.
const LONGEST_UNIT: Duration = Duration::from_secs(120);
/// How long a stopping worker tries to deliver its last reports.
const FAREWELL: Duration = Duration::from_secs(5);
/// The speed assumed before any is measured: these nodes in one second.
const FIRST_SECOND_NODES: u64 = 10_000_000;

/// Why a worker gave up.
#[derive(Debug, thiserror::Error)]
pub(crate) enum WorkerError {
    #[error(transparent)]
    Rpc(#[from] RpcError),
    #[error("cannot start the search thread: {0}")]
    Spawn(#[from] io::Error),
    #[error(transparent)]
    SelfTest(#[from] self_test::Failure),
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
    let tested = tokio::task::spawn_blocking(move || self_test::run(&mut solver).map(|()| solver));
    let solver = tested.await.map_err(|_| WorkerError::Crashed)??;
    let (session, build) = (rpc::unique_number().max(1), super::build(&solver));
    let mut link = Link {
        client,
        worker: WorkerInfo { session, name, build, threads: threads as u32 },
        sequence: 0,
        bench: Bench::start(solver)?,
    };
    if let Some(Err(error)) = stop.run_until_cancelled(link.converse()).await {
        return Err(error);
    }
    link.leave().await
}

struct Link {
    client: Client,
    worker: WorkerInfo,
    sequence: u64,
    bench: Bench,
}

impl Link {
    /// Calls again and again, and ends only in failure. It may be dropped at any point.
    async fn converse(&mut self) -> Result<(), WorkerError> {
        let mut outage = None;
        loop {
            let call = self.next_call(false);
            // A mere heartbeat may be held back by the coordinator, and must not delay results.
            // It is left to run out, as servers distrust a client that resets many streams.
            let is_heartbeat = !call.held.is_empty() && call.reports.is_empty();
            let reply = tokio::spawn(self.client.clone().exchange(call));
            let reply = tokio::select! {
                reply = reply => reply.map_err(|_| WorkerError::Crashed)?,
                finished = self.bench.finish_all(), if is_heartbeat => {
                    finished?;
                    continue;
                }
            };
            match reply {
                Ok(orders) => {
                    if outage.take().is_some() {
                        tracing::info!("reached the coordinator");
                    }
                    if !is_heartbeat {
                        self.bench.acknowledge();
                    }
                    self.bench.obey(orders).await?;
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
        self.bench.held.iter().for_each(Task::cancel);
        self.bench.finish_all().await?;
        let deliver = async {
            for delay in rpc::backoff().build() {
                let call = self.next_call(true);
                let has_proofs = call.reports.iter().any(|report| !report.proofs.is_empty());
                match self.client.clone().exchange(call).await {
                    Err(error) if !error.is_transient() => return Err(error),
                    Err(_) if has_proofs => time::sleep(delay).await,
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

    fn next_call(&mut self, is_leaving: bool) -> Call {
        self.bench.collect();
        self.sequence += 1;
        Call {
            worker: self.worker.clone(),
            sequence: self.sequence,
            held: self.bench.held.iter().map(|task| (task.unit, task.nodes())).collect(),
            reports: self.bench.reports.clone(),
            is_leaving,
        }
    }
}

/// The search thread, with the tasks that it has been given and the reports not yet acknowledged.
struct Bench {
    tasks: mpsc::Sender<Task>,
    finished: async_mpsc::UnboundedReceiver<Report>,
    /// In the order in which the thread takes them.
    held: VecDeque<Task>,
    reports: Vec<Report>,
    /// The nodes and the time of all searches so far.
    spent: (u64, Duration),
}

impl Bench {
    fn start(mut solver: Solver) -> io::Result<Self> {
        let (tasks, inbox) = mpsc::channel::<Task>();
        let (outbox, finished) = async_mpsc::unbounded_channel();
        std::thread::Builder::new().name("search".to_owned()).spawn(move || {
            inbox.into_iter().try_for_each(|task| outbox.send(task.run(&mut solver)).ok())
        })?;
        let spent = (FIRST_SECOND_NODES, Duration::from_secs(1));
        Ok(Self { tasks, finished, held: VecDeque::new(), reports: Vec::new(), spent })
    }

    async fn obey(&mut self, orders: Orders) -> Result<(), WorkerError> {
        let is_cancelled = |task: &Task| orders.cancel.contains(&task.unit.id);
        self.held.iter().filter(|task| is_cancelled(task)).for_each(Task::cancel);
        // Those that wait behind a wanted unit are given up now, or the order would be repeated
        // until their turn. The search thread skips them.
        while self.held.front().is_some_and(is_cancelled) {
            self.finish_one().await?;
        }
        self.held.retain(|task| !is_cancelled(task));

        let most_nodes = self.spent.0 as f64 * LONGEST_UNIT.div_duration_f64(self.spent.1);
        for unit in orders.units {
            let task = Task::new(unit, most_nodes as u64);
            self.tasks.send(task.clone()).map_err(|_| WorkerError::Crashed)?;
            self.held.push_back(task);
        }
        Ok(())
    }

    /// Lets go of the reports, which the coordinator has on disk. `scripts/soak` reads the log.
    fn acknowledge(&mut self) {
        for proof in self.reports.drain(..).flat_map(|report| report.proofs) {
            let (lower, upper) = (proof.bounds().lower().discs(), proof.bounds().upper().discs());
            tracing::debug!(position = %proof.position(), lower, upper, "acknowledged");
        }
    }

    /// Takes the reports that are ready.
    fn collect(&mut self) {
        while let Ok(finished) = self.finished.try_recv() {
            self.file(finished);
        }
    }

    async fn finish_one(&mut self) -> Result<(), WorkerError> {
        let finished = self.finished.recv().await.ok_or(WorkerError::Crashed)?;
        self.file(finished);
        Ok(())
    }

    async fn finish_all(&mut self) -> Result<(), WorkerError> {
        while !self.held.is_empty() {
            self.finish_one().await?;
        }
        Ok(())
    }

    fn file(&mut self, report: Report) {
        tracing::debug!(unit = ?report.unit, nodes = report.nodes, time = ?report.time, "searched");
        self.spent = (self.spent.0 + report.nodes, self.spent.1 + report.time);
        if self.held.front().is_some_and(|task| task.unit.id == report.unit.id) {
            self.held.pop_front();
            self.reports.push(report);
        }
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        self.held.iter().for_each(Task::cancel);
    }
}
