//! The thread that owns the scheduler, and writes every result.

use std::{
    collections::BTreeSet,
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

use super::{
    Role, ServiceError,
    clock::Clock,
    handle::{Handle, Read, Request},
    long_polls::{LongPolls, Reply},
    metrics::Metrics,
    trust::Auditor,
};
use crate::{
    rpc,
    schedule::{Call, Orders, Scheduler, Settings, shallow_eval},
    store::{Budget, JobId, JobState, Revoked, Source, Store, StoreError, Suspect, Transaction},
};

/// The longest that the thread sleeps, and so the precision of its timeouts.
const TICK: Duration = Duration::from_millis(50);
/// The longest that a worker's call is held back, and so the time between its heartbeats.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// The most requests behind one commit.
const BATCH: usize = 1024;
/// The most requests that wait. Further callers are told to try again.
const QUEUE: usize = 8 * BATCH;

/// Replies that must wait for the commit.
#[derive(Default)]
struct Owed {
    /// Calls that get no orders, because a later call of the same worker will.
    overtaken: Vec<Reply>,
    revocations: Vec<oneshot::Sender<Result<Revoked, ServiceError>>>,
    readmissions: Vec<(oneshot::Sender<bool>, bool)>,
    reads: Vec<Read>,
    /// The number of reports that the commit holds.
    results: u64,
}

pub(super) struct EventLoop {
    store: Arc<Store>,
    settings: Settings,
    /// The share of results that is audited.
    pub audit: f64,
    role: Role,
    /// The jobs that were told to run, if stored ones do not run by themselves.
    started: BTreeSet<JobId>,
    requests: mpsc::Receiver<Request>,
    changes: watch::Sender<()>,
    long_polls: LongPolls,
    metrics: Arc<Metrics>,
}

impl EventLoop {
    pub fn new(
        store: Arc<Store>,
        settings: Settings,
        role: Role,
        metrics: Arc<Metrics>,
    ) -> (Self, Handle) {
        let (sender, requests) = mpsc::sync_channel(QUEUE);
        let (changes, watcher) = watch::channel(());
        let (audit, started, long_polls) = Default::default();
        let event_loop =
            Self { store, settings, audit, role, started, requests, changes, long_polls, metrics };
        (event_loop, Handle { requests: sender, changes: watcher })
    }

    /// Serves requests until `stop`. After an error, no reply that was owed is sent.
    pub fn run(mut self, stop: &CancellationToken) -> Result<(), StoreError> {
        let store = Arc::clone(&self.store);
        let mut clock = Clock::new(self.settings.lease, Instant::now());
        let mut auditor = self.auditor()?;
        while !stop.is_cancelled() {
            let patience = if auditor.scheduler.is_stale() { Duration::ZERO } else { TICK };
            let first = self.requests.recv_timeout(patience).ok();
            let batch: Vec<_> =
                first.into_iter().chain(self.requests.try_iter()).take(BATCH).collect();
            let now = clock.read(Instant::now());

            let (mut txn, mut owed) = (store.transaction(), Owed::default());
            for request in batch {
                self.take(request, &mut auditor, &mut txn, &mut owed, now)?;
            }
            for worker in auditor.expire(now) {
                self.metrics.workers_lost.inc();
                tracing::warn!("the worker {} is silent; its units go to others", worker.name);
            }
            auditor.scheduler.set_date(Budget::now());
            let is_revoking = txn.is_revoking()?;
            let has_changed = auditor.scheduler.is_stale() || is_revoking;
            let ended = auditor.scheduler.replan(&mut txn, now)?;
            let orders = self.long_polls.serve(&mut auditor, &mut txn, now)?;
            let committing = Instant::now();
            store.commit(txn)?;
            if owed.results > 0 {
                self.metrics.commit_seconds.observe(committing.elapsed().as_secs_f64());
                self.metrics.results.inc_by(owed.results);
            }

            // If orders are lost, the worker's next call shows that it does not hold the units.
            orders.into_iter().for_each(|(reply, orders)| drop(reply.send(Ok(orders))));
            // A caller that has gone away needs no reply.
            owed.overtaken.into_iter().for_each(|reply| drop(reply.send(Ok(Orders::default()))));
            owed.readmissions
                .into_iter()
                .for_each(|(reply, was_barred)| _ = reply.send(was_barred));
            if is_revoking {
                let revoked = store.finish_revocation()?;
                self.metrics.revocations.inc();
                tracing::warn!(positions = revoked.positions, jobs = ?revoked.jobs, "revoked");
                // The plan rests on what is gone. As after a restart, workers keep their units.
                auditor = self.auditor()?;
                owed.revocations
                    .into_iter()
                    .for_each(|reply| drop(reply.send(Ok(revoked.clone()))));
            }
            owed.reads.into_iter().for_each(|read| read(&auditor.scheduler, &store.transaction()));
            for (job, state) in ended {
                self.log(format_args!("job {job} is {state}"));
            }
            if has_changed {
                self.changes.send_replace(());
            }
        }
        Ok(())
    }

    /// A plan from what is stored.
    fn auditor(&self) -> Result<Auditor, StoreError> {
        let mut txn = self.store.transaction();
        let settings = Settings { first_unit: rpc::unique_number(), ..self.settings };
        let mut scheduler = Scheduler::new(settings, shallow_eval, &txn)?;
        self.started.iter().for_each(|&job| scheduler.set_state(job, JobState::Running));
        let (terms, held) = ((self.audit, settings.lease), self.store.pending_results()?);
        let auditor = Auditor::new(scheduler, terms, rpc::unique_number(), held, &mut txn)?;
        self.store.commit(txn).map(|()| auditor)
    }

    fn take(
        &mut self,
        request: Request,
        auditor: &mut Auditor,
        txn: &mut Transaction,
        owed: &mut Owed,
        now: Duration,
    ) -> Result<(), StoreError> {
        match request {
            Request::Exchange { mut call, is_confined, reply } => {
                if let Some(ban) =
                    txn.ban(&Source::worker(&call.worker.name, &call.worker.build))?
                {
                    drop(reply.send(Err(ServiceError::Barred(ban))));
                    return Ok(());
                }
                // Of two workers on one position, the one that says it has searched more stays.
                for (unit, nodes) in call.held.iter_mut().filter(|_| is_confined) {
                    let holder = auditor.scheduler.holder(&unit.claim.position);
                    if holder.is_some_and(|holder| holder != call.worker.session) {
                        *nodes = 0;
                    }
                }
                owed.results += call.reports.len() as u64;
                owed.overtaken.extend(self.hear(call, reply, auditor, txn, now)?);
            }
            Request::TakeUp(job, entries) => {
                auditor.scheduler.take_up(txn, job)?;
                self.note_state(job, JobState::Running);
                self.log(format_args!("job {job} is submitted; positions: {entries}"));
            }
            Request::Fail(error) => return Err(error),
            Request::SetState(job, state) => {
                auditor.scheduler.set_state(job, state);
                self.note_state(job, state);
                if state == JobState::Running {
                    auditor.retry_all();
                }
            }
            Request::Revoke(suspect, reply) => {
                match txn.begin_revocation(&suspect, Suspect::BY_OPERATOR) {
                    Err(error @ StoreError::UnknownSource(_)) => {
                        drop(reply.send(Err(ServiceError::Unknown(error.to_string()))));
                    }
                    begun => begun.map(|()| owed.revocations.push(reply))?,
                }
            }
            Request::Readmit(suspect, reply) => {
                owed.readmissions.push((reply, txn.readmit(&suspect)?));
            }
            Request::Read(read) => owed.reads.push(read),
        }
        Ok(())
    }

    /// Takes in a call, and lets it wait for orders. Returns the reply to one that is overtaken.
    fn hear(
        &mut self,
        call: Call,
        reply: Reply,
        auditor: &mut Auditor,
        txn: &mut Transaction,
        now: Duration,
    ) -> Result<Option<Reply>, StoreError> {
        let (worker, is_leaving) = (call.worker.clone(), call.is_leaving);
        let (is_known, is_idle) =
            (auditor.scheduler.is_present(worker.session), call.held.is_empty());
        let can_wait = call.reports.is_empty() && !is_leaving;
        if !auditor.hear(txn, call, now)? {
            return Ok(Some(reply));
        }
        if is_leaving {
            self.log(format_args!("the worker {} has left", worker.name));
        } else if !is_known {
            self.log(format_args!("the worker {} ({}) has joined", worker.name, worker.build));
        }
        let wait = if can_wait { HEARTBEAT.min(self.settings.lease / 4) } else { Duration::ZERO };
        Ok(self.long_polls.enter(worker.session, reply, now + wait, is_idle))
    }

    fn note_state(&mut self, job: JobId, state: JobState) {
        match state == JobState::Running && !self.settings.resumes_jobs {
            true => self.started.insert(job),
            false => self.started.remove(&job),
        };
    }

    fn log(&self, event: std::fmt::Arguments) {
        match self.role {
            Role::Service => tracing::info!("{event}"),
            Role::Embedded => tracing::debug!("{event}"),
        }
    }
}
