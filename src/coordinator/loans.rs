//! Lending claims to workers with no network, and taking their results as any worker's.

use std::time::Duration;

use super::{
    Reply,
    auditor::{PROBATION, is_on_probation},
    dispatch::Dispatcher,
};
use crate::{
    game::Position,
    schedule::{Hold, LoanTerms},
    store::{JobId, JobState, Loan, Source, StoreError, Transaction},
    work::{Call, LoanId, Receipt, Report, WorkerInfo},
};

impl Dispatcher {
    /// Reserves what the stored loans of unfinished jobs have out. `prove` does not, as nobody may
    /// be able to return or recall them there.
    pub fn take_up_loans(&mut self, txn: &Transaction, date: u64) -> Result<(), StoreError> {
        if !self.scheduler.resumes_jobs() {
            return Ok(());
        }
        for loan in txn.loans()?.iter().filter(|loan| loan.expires > date) {
            if txn.job(loan.job)?.is_some_and(|job| !job.state().is_final()) {
                self.reserve(loan);
            }
        }
        Ok(())
    }

    fn reserve(&mut self, loan: &Loan) {
        for position in loan.outstanding() {
            let hold = self.scheduler.hold(position).or(Some(Hold::Loan));
            self.scheduler.set_hold(position, hold);
        }
        self.loans.insert((loan.expires, loan.id, loan.job));
    }

    fn free(&mut self, position: &Position) {
        if self.scheduler.hold(position) == Some(Hold::Loan) {
            self.scheduler.set_hold(position, None);
        }
    }

    pub fn lend(
        &mut self,
        txn: &mut Transaction,
        terms: LoanTerms,
        now: Duration,
        date: u64,
    ) -> Result<Reply, StoreError> {
        if let Some(loan) = txn.loan(terms.loan)? {
            return Ok(Reply::Lent(loan));
        }
        let id = terms.job;
        let Some(job) = self.scheduler.job(txn, id)?.map(|status| status.job) else {
            return Ok(Reply::Unknown(format!("there is no job {id}")));
        };
        if job.state() != JobState::Running {
            return Ok(Reply::Unknown(format!(
                "job {id} is {}, so it has nothing to lend",
                job.state()
            )));
        } else if job.budget.limits_nodes() {
            return Ok(Reply::Unknown(format!(
                "job {id} has a budget of nodes, which a loan could not keep"
            )));
        }
        let claims = self.scheduler.lend(txn, terms, now)?;
        let loan = Loan {
            id: terms.loan,
            job: id,
            expires: date.saturating_add(terms.milliseconds),
            claims,
        };
        if !loan.claims.is_empty() {
            txn.set_loan(&loan);
            self.reserve(&loan);
        }
        Ok(Reply::Lent(loan))
    }

    /// Ends the loans that are due at `date`.
    pub fn expire_loans(&mut self, txn: &mut Transaction, date: u64) -> Result<(), StoreError> {
        while let Some(&open) = self.loans.first().filter(|(expires, ..)| *expires <= date) {
            if let claims @ 1.. = self.end_loan(txn, open)? {
                tracing::warn!(
                    "a loan of job {} has expired; its {claims} claims go to others",
                    open.2
                );
            }
        }
        Ok(())
    }

    /// Ends the loans of `job`, and gives the number of claims that they had out.
    pub fn recall(&mut self, txn: &mut Transaction, job: JobId) -> Result<u64, StoreError> {
        let open = Vec::from_iter(self.loans.iter().copied().filter(|open| open.2 == job));
        open.into_iter().map(|open| self.end_loan(txn, open)).sum()
    }

    fn end_loan(
        &mut self,
        txn: &mut Transaction,
        open: (u64, LoanId, JobId),
    ) -> Result<u64, StoreError> {
        self.loans.remove(&open);
        let Some(loan) = txn.loan(open.1)? else { return Ok(0) };
        let claims = loan.outstanding().map(|position| self.free(position)).count();
        txn.set_loan(&Loan { expires: 0, ..loan });
        Ok(claims as u64)
    }

    /// Takes in `reports` on the claims of a loan. If any is on another claim, it takes none.
    pub fn take_back(
        &mut self,
        txn: &mut Transaction,
        id: LoanId,
        worker: &WorkerInfo,
        reports: Vec<Report>,
    ) -> Result<Reply, StoreError> {
        if let Some(ban) = txn.ban(&Source::worker(&worker.name, &worker.build))? {
            return Ok(Reply::Banned(ban));
        }
        let Some(mut loan) = txn.loan(id)? else {
            let cause = "these results are of a loan that this coordinator's database has not made";
            return Ok(Reply::Unknown(cause.to_owned()));
        };
        let place = |report: &Report| loan.claims.iter().position(|it| it.unit == report.unit);
        let Some(places) = reports.iter().map(place).collect::<Option<Vec<_>>>() else {
            return Ok(Reply::Unknown(
                "a result is on a claim that its loan does not have".to_owned(),
            ));
        };
        let has_expired = !self.loans.contains(&(loan.expires, id, loan.job));
        // A file whose audits have begun is not believed just because its auditors have gone.
        let share = match self.audits.of(&worker.name).next() {
            Some(_) => self.rate.in_company(),
            None => self.audit_share(&worker.name),
        };
        let (source, disputes) =
            (Source::worker(&worker.name, &worker.build), txn.disputed()?.len());
        let mut receipt = Receipt {
            worker: worker.name.clone(),
            has_expired,
            is_audited: share > 0.0,
            ..Receipt::default()
        };
        for (place, report) in places.into_iter().zip(reports) {
            let (lent, claim) = (&mut loan.claims[place], report.unit.claim);
            // A newcomer's whole file would be audited at once, before any of it had earned credit.
            if share < 1.0
                && share > 0.0
                && is_on_probation(txn, &worker.name, &claim.position)?
                && self.count_audits(&worker.name).1 >= PROBATION
            {
                receipt.deferred.push(report.unit.id);
                continue;
            }
            let is_first = !std::mem::replace(&mut lent.is_returned, true);
            match (is_first, txn.is_open(claim)?) {
                (false, _) => receipt.repeated += 1,
                (true, false) => receipt.stale += 1,
                (true, true) => receipt.new += 1,
            }
            if is_first && !has_expired {
                self.free(&claim.position);
            }
            // Even a repeated result is looked at, as the first may have been revoked.
            let call = Call {
                worker: worker.clone(),
                sequence: 0,
                held: Vec::new(),
                reports: vec![report],
                checkpoint: None,
                is_leaving: true,
            };
            self.scheduler.hear_returned(txn, &call)?;
            let Report { nodes, ref proofs, .. } = call.reports[0];
            self.screen(txn, &source, (claim, nodes, proofs), share, is_first)?;
            self.counts.reports += 1;
            if let Some(ban) = txn.ban(&source)? {
                txn.set_loan(&loan);
                return Ok(Reply::Banned(ban));
            }
        }
        if receipt.new + receipt.stale > 0 {
            txn.set_loan(&loan);
        }
        receipt.disputes = txn.disputed()?.len().saturating_sub(disputes) as u64;
        receipt.outstanding = loan.outstanding().count() as u64;
        (receipt.audits, receipt.audits_moving, receipt.audits_doubted) =
            self.count_audits(&worker.name);
        Ok(Reply::Returned(receipt))
    }

    /// The open audits of `name`, those that a connected worker can do, and those with a vote against.
    fn count_audits(&self, name: &str) -> (u64, u64, u64) {
        self.audits.of(name).fold((0, 0, 0), |(open, moving, doubted), audit| {
            let is_moving = self
                .scheduler
                .names()
                .any(|other| (0..audit.checks.len()).any(|place| audit.wants(place, other)));
            (open + 1, moving + u64::from(is_moving), doubted + u64::from(audit.is_doubted()))
        })
    }
}
