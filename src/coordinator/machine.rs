//! The round: take in events, review disputes, sweep, plan, answer the calls that wait, and prune.

use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::{
    AuditRate, Counts, Event, Reply, Round, Ticket, Time,
    audit::{Audit, Origin},
    dispatch::Dispatcher,
    disputes::Disputes,
    long_polls::LongPolls,
    queue::AuditQueue,
    strikes::Strikes,
};
use crate::{
    game::Position,
    schedule::{Call, Orders, Scheduler, Settings, Status},
    store::{JobState, Revocation, Source, StoreError, Suspect, Sweep, Tables, Transaction},
};

/// How a coordinator behaves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Config {
    pub scheduler: Settings,
    pub audit: AuditRate,
    /// Chooses the proofs that are audited. Workers must not be able to guess it.
    pub seed: u64,
    /// The longest that a call is held back, and so the time between a worker's heartbeats.
    pub long_poll: Duration,
    /// How much of a [`Sweep`] one round does, which bounds the delay to workers.
    pub sweep_effort: usize,
    /// Whether workers that come and go, and jobs that end, are left out of the usual log.
    pub is_quiet: bool,
}

impl Config {
    /// A long-running coordinator. Each run needs a `seed` of its own.
    pub fn new(lease: Duration, seed: u64) -> Self {
        Self {
            scheduler: Settings::new(lease),
            audit: AuditRate::DEFAULT,
            seed,
            long_poll: Duration::from_secs(1).min(lease / 4),
            sweep_effort: 8192,
            is_quiet: false,
        }
    }
}

/// One run of a coordinator. All that it knows comes from the tables or from the workers, so a
/// crash needs no recovery other than making a new one.
pub(crate) struct Core<T> {
    config: Config,
    work: Dispatcher,
    disputes: Disputes,
    polls: LongPolls<T>,
    sweep: Sweep,
    is_sweeping: bool,
    /// Whether it has yet to take its first step.
    is_new: bool,
    /// The positions that operators want withdrawn, and those operators.
    withdrawals: Vec<Position>,
    revokers: Vec<T>,
    /// The replies to merges that wait for the revocations that they have brought.
    mergers: Vec<(T, Reply)>,
    /// What the current round will return.
    replies: Vec<(T, Reply)>,
}

impl<T: Ticket> Core<T> {
    /// Takes up the jobs, audits, disputes and revocation that `tables` hold, with its first step.
    /// `shallow_eval` estimates positions that no worker has looked at.
    pub fn new(
        config: Config,
        shallow_eval: impl Fn(&Position) -> i32 + 'static,
        tables: &dyn Tables,
    ) -> Result<Self, StoreError> {
        let (txn, lease) = (Transaction::new(tables), config.scheduler.lease);
        let mut chance = Pcg64::seed_from_u64(config.seed);
        let work = Dispatcher {
            scheduler: Scheduler::new(config.scheduler, shallow_eval, &txn)?,
            audits: AuditQueue::new(chance.random()),
            strikes: Strikes::new(lease),
            rate: config.audit,
            waits_for_audits: config.audit.needs_two_names(),
            newcomers: Default::default(),
            checkpoints: Default::default(),
            loans: Default::default(),
            chance,
            counts: Counts::default(),
        };
        Ok(Self {
            config,
            work,
            disputes: Disputes::new(lease),
            polls: LongPolls::new(),
            sweep: Sweep::default(),
            is_sweeping: true,
            is_new: true,
            withdrawals: Vec::new(),
            revokers: Vec::new(),
            mergers: Vec::new(),
            replies: Vec::new(),
        })
    }

    /// Whether the next step should come at once, even if no event has.
    pub fn is_busy(&self) -> bool {
        self.is_sweeping || self.work.scheduler.is_pruning() || self.work.scheduler.is_stale()
    }

    /// When the first call that is held back must be answered.
    pub fn next_reply_due(&self) -> Option<Duration> {
        self.polls.next_deadline()
    }

    pub fn scheduler(&self) -> &Scheduler {
        &self.work.scheduler
    }

    #[cfg(test)]
    pub fn scheduler_mut(&mut self) -> &mut Scheduler {
        &mut self.work.scheduler
    }

    pub fn status(&self, txn: &Transaction) -> Result<Status, StoreError> {
        self.work.scheduler.status(txn, self.work.audits.len() as u64)
    }

    /// One round. `tables` must hold the writes of every earlier one. After an error, drop this.
    pub fn step(
        &mut self,
        tables: &dyn Tables,
        events: impl IntoIterator<Item = Event<T>>,
        Time { now, date }: Time,
    ) -> Result<Round<T>, StoreError> {
        let mut transaction = Transaction::new(tables);
        let txn = &mut transaction;
        if std::mem::take(&mut self.is_new) {
            txn.forget_old_assignments()?;
            // The audits that an earlier run left open go on, whatever share this one audits.
            for pending in txn.pending_results()? {
                self.work.open_audit(txn, Audit::new(pending, Origin::Unsolicited))?;
            }
            self.work.take_up_loans(txn, date)?;
            for session in txn.checkpointed()? {
                self.work.redeem_checkpoint(txn, session)?;
            }
        }
        for event in events {
            self.take(txn, event, Time { now, date })?;
        }
        self.expire(txn, now)?;
        self.work.expire_loans(txn, date)?;
        self.work.review_holds();
        self.work.scheduler.set_date(date);

        self.disputes.review(&mut self.work, txn, now)?;
        self.sweep(txn, now)?;
        let has_changed = self.is_sweeping || self.work.scheduler.is_stale();
        self.replan(txn, now)?;

        let orders = self.polls.serve(&mut self.work, txn, now)?;
        self.replies.extend(orders.into_iter().map(|(ticket, it)| (ticket, Reply::Orders(it))));

        self.work.scheduler.prune_hints(txn)?;
        self.is_sweeping = !self.withdrawals.is_empty() || txn.needs_sweep()?;
        if !self.is_sweeping {
            let revoked = std::mem::take(&mut self.sweep.revoked);
            let done = self.revokers.drain(..).map(|it| (it, Reply::Revoked(revoked.clone())));
            self.replies.extend(done.chain(self.mergers.drain(..)));
        }
        Ok(Round {
            writes: transaction.into_writes(),
            replies: std::mem::take(&mut self.replies),
            counts: std::mem::take(&mut self.work.counts),
            has_changed,
        })
    }

    fn take(
        &mut self,
        txn: &mut Transaction,
        event: Event<T>,
        Time { now, date }: Time,
    ) -> Result<(), StoreError> {
        let Dispatcher { scheduler, strikes, .. } = &mut self.work;
        match event {
            Event::Call { mut call, is_confined, ticket } => {
                // Of two workers on one position, the one that says it has searched more stays.
                for (unit, nodes) in call.held.iter_mut().filter(|held| is_confined && held.1 > 0) {
                    let holder = scheduler.holder(&unit.claim.position);
                    if holder.is_some_and(|holder| holder != call.worker.session) {
                        *nodes = 0;
                    }
                }
                self.take_call(txn, call, ticket, now)?;
            }
            Event::Proofs(source, proofs, ticket) => match txn.ban(&source)? {
                Some(ban) => self.replies.push((ticket, Reply::Banned(ban))),
                None => {
                    let source = txn.source_id(&source)?;
                    proofs.iter().try_for_each(|proof| scheduler.accept(txn, proof, source))?;
                    self.replies.push((ticket, Reply::Stored));
                }
            },
            Event::Merge { parcel, is_trusted, ticket } => {
                match self.work.merge(txn, &parcel, is_trusted) {
                    Err(error @ StoreError::Unauditable(_)) => {
                        self.replies.push((ticket, Reply::Refused(error.to_string())));
                    }
                    merged => {
                        let queue =
                            if txn.is_revoking()? { &mut self.mergers } else { &mut self.replies };
                        queue.push((ticket, Reply::Merged(merged?)));
                    }
                }
            }
            Event::Lend(terms, ticket) => {
                self.replies.push((ticket, self.work.lend(txn, terms, now, date)?))
            }
            Event::TakeBack(loan, worker, reports, ticket) => {
                self.replies.push((ticket, self.work.take_back(txn, loan, &worker, reports)?));
            }
            Event::Recall(job, ticket) => {
                self.replies.push((ticket, Reply::Recalled(self.work.recall(txn, job)?)))
            }
            Event::TakeUp(job) => scheduler.take_up(txn, job)?,
            Event::SetState(job, state) => {
                scheduler.set_state(job, state);
                if state == JobState::Running {
                    strikes.release(None, scheduler);
                }
            }
            Event::Contradiction(position) => _ = txn.investigate(&position)?,
            Event::Revoke(Revocation::Positions(positions), ticket) => {
                self.withdrawals.extend(positions);
                self.revokers.push(ticket);
                self.work.counts.revocations += 1;
            }
            Event::Revoke(Revocation::Source(suspect), ticket) => {
                match self.work.revoke(txn, &suspect, Suspect::BY_OPERATOR) {
                    Err(error @ StoreError::UnknownSource(_)) => {
                        self.replies.push((ticket, Reply::Unknown(error.to_string())));
                    }
                    begun => begun.map(|()| self.revokers.push(ticket))?,
                }
            }
            Event::Readmit(suspect, ticket) => {
                self.replies.push((ticket, Reply::Readmitted(txn.readmit(&suspect)?)));
            }
        }
        Ok(())
    }

    /// Takes in a worker's call, and lets it wait for orders.
    fn take_call(
        &mut self,
        txn: &mut Transaction,
        call: Call,
        ticket: T,
        now: Duration,
    ) -> Result<(), StoreError> {
        let (worker, is_leaving, is_idle) =
            (call.worker.clone(), call.is_leaving, call.held.is_empty());
        let is_known = self.work.scheduler.worker(worker.session).is_some();
        if let Some(ban) = txn.ban(&Source::worker(&worker.name, &worker.build))? {
            // It exits on this reply, so its units go to others at once.
            if is_known {
                let goodbye =
                    Call { held: Vec::new(), reports: Vec::new(), is_leaving: true, ..call };
                self.work.hear(txn, goodbye, now)?;
            }
            self.replies.push((ticket, Reply::Banned(ban)));
            return Ok(());
        }
        let can_wait = call.reports.is_empty() && !is_leaving;
        self.work.counts.reports += call.reports.len() as u64;
        let overtaken = if self.work.hear(txn, call, now)? {
            if is_leaving {
                self.log(format_args!("the worker {} has left", worker.name));
            } else if !is_known {
                self.log(format_args!("the worker {} ({}) has joined", worker.name, worker.build));
            }
            let wait = if can_wait { self.config.long_poll } else { Duration::ZERO };
            self.polls.enter(worker.session, ticket, now + wait, is_idle)
        } else {
            Some(ticket)
        };
        // Of two calls of one worker, only the later gets orders.
        self.replies.extend(overtaken.map(|ticket| (ticket, Reply::Orders(Orders::default()))));
        Ok(())
    }

    /// Takes back the units of workers whose leases have run out.
    fn expire(&mut self, txn: &mut Transaction, now: Duration) -> Result<(), StoreError> {
        for worker in self.work.scheduler.expire(now) {
            tracing::warn!("the worker {} is silent; its units go to others", worker.name);
            let Dispatcher { scheduler, audits, strikes, counts, .. } = &mut self.work;
            counts.workers_lost += 1;
            audits.reconcile(worker.session, &[]);
            strikes.strike(worker.session, now, scheduler);
            self.work.redeem_checkpoint(txn, worker.session)?;
        }
        self.work.strikes.release(Some(now), &mut self.work.scheduler);
        Ok(())
    }

    fn replan(&mut self, txn: &mut Transaction, now: Duration) -> Result<(), StoreError> {
        for (job, state) in self.work.scheduler.replan(txn, now)? {
            self.log(format_args!("job {job} is {state}"));
            self.work.recall(txn, job)?;
        }
        Ok(())
    }

    /// Withdraws one position, and takes one step of the sweep, if there is any such work.
    fn sweep(&mut self, txn: &mut Transaction, now: Duration) -> Result<(), StoreError> {
        if let Some(position) = self.withdrawals.pop() {
            self.sweep.revoked.positions += txn.revoke_position(&position)?;
            self.is_sweeping = true;
        }
        if self.withdrawals.is_empty() && txn.needs_sweep()? {
            self.is_sweeping = true;
            self.replan(txn, now)?;
            self.work.scheduler.save_jobs(txn, now);
            let was_revoking = txn.is_revoking()?;
            for job in self.sweep.step(txn, self.config.sweep_effort)? {
                self.work.scheduler.reload(txn, job)?;
            }
            if was_revoking && !txn.is_revoking()? {
                let revoked = &self.sweep.revoked;
                tracing::warn!(positions = revoked.positions, jobs = ?revoked.jobs, "revoked");
            }
        }
        Ok(())
    }

    fn log(&self, event: std::fmt::Arguments) {
        if self.config.is_quiet { tracing::debug!("{event}") } else { tracing::info!("{event}") }
    }
}
