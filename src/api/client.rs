//! A coordinator's client for users of the library, whose calls block.

use std::{path::PathBuf, time::Duration};

use tokio::runtime::{self, Runtime};

use crate::{
    analysis::Question,
    batch::{Outcome, SearchBudget},
    formats::Provenance,
    game::{Goal, Position},
    rpc::{
        self, Address, ClientAccess, Invitation, MAX_ANNOTATION, MAX_QUERY, MAX_QUESTIONS, Tls,
        Upload,
    },
    search::Control,
    store::{Budget, Job, JobState, Problem},
};

/// How often a call looks whether its control has been cancelled.
const CANCEL_POLL: Duration = Duration::from_millis(20);

/// What a [`Client`] shows a coordinator, and whom it trusts. The default is nothing.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct ClientOptions {
    /// The token that the coordinator wants. It is all that TLS needs.
    pub token: Option<String>,
    /// Uses TLS, and trusts the authority in this PEM file rather than the system's.
    pub tls_ca: Option<PathBuf>,
    /// Uses TLS, and shows the certificate chain and the private key in these PEM files.
    pub tls_identity: Option<(PathBuf, PathBuf)>,
    /// Allows clear text: to another machine with no token, or with a token to an `http://` address.
    pub insecure: bool,
}

/// Why a [`Client`] could not do what it was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    /// An address, a token, a file or a list of questions that the caller must put right.
    #[error("{0}")]
    Setting(String),
    /// No coordinator answered for a few seconds. Trying again may help.
    #[error("{0}")]
    Unreachable(String),
    /// The coordinator refused, or the job failed or was cancelled.
    #[error("{0}")]
    Failed(String),
    /// The call's control was cancelled. A job goes on all the same.
    #[error("the call was cancelled")]
    Cancelled,
}

impl From<rpc::RpcError> for ClientError {
    fn from(error: rpc::RpcError) -> Self {
        let kind = if error.is_transient() { Self::Unreachable } else { Self::Failed };
        kind(error.to_string())
    }
}

fn setting(cause: impl ToString) -> ClientError {
    ClientError::Setting(cause.to_string())
}

fn failed(cause: impl ToString) -> ClientError {
    ClientError::Failed(cause.to_string())
}

/// How far a job has come.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct JobProgress {
    /// `running`, `paused`, `done`, `cancelled` or `failed`.
    pub state: String,
    /// The number of its questions.
    pub entries: u64,
    /// How many of them are answered.
    pub answered: u64,
    /// The search so far.
    pub nodes: u64,
}

impl From<Job> for JobProgress {
    fn from(job: Job) -> Self {
        let Job { entries, answered, nodes, .. } = job;
        Self { state: job.state().to_string(), entries, answered, nodes }
    }
}

/// Submits jobs to a coordinator, and asks it what is proven.
///
/// Every call blocks until it is done or its [`Control`] is cancelled, so keep the client off
/// asynchronous threads.
///
/// ```no_run
/// use outflank::{Client, ClientOptions, Control, Goal, Provenance, Question, SearchBudget};
///
/// let mut options = ClientOptions::default();
/// options.token = std::env::var("OUTFLANK_TOKEN").ok();
/// let (client, control) = (Client::new("node1:7464", &options)?, Control::default());
/// let question = ("f5d6c3".parse()?, Question::new(Goal::WIN_DRAW_LOSS), Provenance::default());
/// let job = client.submit([question], 0, &SearchBudget::default(), &control)?;
/// for (outcome, _) in client.wait(job, &control)? {
///     println!("{}", outcome.bounds);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Client {
    calls: rpc::Client,
    runtime: Runtime,
}

impl Client {
    /// A client of the coordinator at `address`, which is `host:port`, a URL, or an invitation,
    /// which brings its own token. It connects at its first call.
    ///
    /// # Errors
    /// If the address, the token or a TLS file cannot be used.
    pub fn new(address: &str, options: &ClientOptions) -> Result<Self, ClientError> {
        let (address, tokens): (Address, _) = if Invitation::is_meant_by(address) {
            let invitation: Invitation = address.parse().map_err(setting)?;
            (invitation.address.clone(), Some(invitation.tokens()))
        } else {
            let tokens = options.token.as_deref().map(str::parse).transpose();
            let tokens = tokens.map_err(|cause| setting(format!("the token: {cause}")))?;
            (address.parse().map_err(setting)?, tokens)
        };
        let identity = options.tls_identity.as_ref().map(|(chain, key)| (&**chain, &**key));
        let tls = Tls::load(identity, options.tls_ca.as_deref()).map_err(setting)?;
        let access = ClientAccess::new(tokens.as_ref(), tls, options.insecure).map_err(setting)?;
        let runtime =
            runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
        let calls = runtime.block_on(async { rpc::Client::with_access(&address, &access) });
        Ok(Self { calls: calls.map_err(setting)?, runtime })
    }

    /// Queues a job, and returns its number. Jobs of higher `priority` get workers first. Each
    /// provenance comes back with its outcome, and in the records of `outflank jobs results`.
    ///
    /// # Errors
    /// If there are no questions or over 2,000,000, or the coordinator is out of reach or refuses.
    pub fn submit(
        &self,
        questions: impl IntoIterator<Item = (Position, Question, Provenance)>,
        priority: i32,
        budget: &SearchBudget,
        control: &Control,
    ) -> Result<u64, ClientError> {
        let request = rpc::new_request();
        let mut job = Upload::new(request, priority);
        for (id, (position, question, provenance)) in (1..).zip(questions).take(MAX_QUESTIONS + 1) {
            let annotation = provenance.to_annotation_within(MAX_ANNOTATION);
            job.push_annotated((id, Problem { position, question }), annotation).map_err(failed)?;
        }
        if !(1..=MAX_QUESTIONS).contains(&job.count()) {
            return Err(setting(format!("a job has from 1 to {MAX_QUESTIONS} positions")));
        }
        let SearchBudget { max_nodes, entry_nodes, time } = *budget;
        let deadline = time.map(Budget::deadline_in);
        job.budget = Budget { max_nodes, entry_nodes, deadline, ..Budget::default() };
        self.block(control, async { Ok(self.calls.upload(&job).await?) })
    }

    /// The outcomes of `job`, once every question is answered or its budget is spent. It outlasts
    /// restarts of the coordinator.
    ///
    /// # Errors
    /// If the job fails, is cancelled or does not exist, or the coordinator is out of reach at first.
    pub fn wait(
        &self,
        job: u64,
        control: &Control,
    ) -> Result<Vec<(Outcome, Provenance)>, ClientError> {
        self.block(control, self.collect(job, true))
    }

    /// The outcomes of `job` as they stand, with the bounds so far where it is unfinished.
    ///
    /// # Errors
    /// If the job has failed or does not exist, or the coordinator is out of reach.
    pub fn results(
        &self,
        job: u64,
        control: &Control,
    ) -> Result<Vec<(Outcome, Provenance)>, ClientError> {
        self.block(control, self.collect(job, false))
    }

    /// How far `job` has come.
    ///
    /// # Errors
    /// If the job does not exist, or the coordinator is out of reach.
    pub fn progress(&self, job: u64, control: &Control) -> Result<JobProgress, ClientError> {
        self.block(control, async {
            Ok(self.calls.results(job, u64::MAX, false).await?.0.job.into())
        })
    }

    /// Stops `job` for good. What it has proved stays in the database.
    ///
    /// # Errors
    /// If the job has ended or does not exist, or the coordinator is out of reach or refuses.
    pub fn cancel(&self, job: u64, control: &Control) -> Result<(), ClientError> {
        self.block(control, async {
            Ok(self.calls.set_state(job, JobState::Cancelled).await.map(drop)?)
        })
    }

    /// What is proven about each of `positions` and its moves, and with `line` its perfect play. It
    /// starts no search. An outcome is settled if its value, and the line if asked for, are known.
    ///
    /// # Errors
    /// If the coordinator is out of reach or refuses.
    pub fn query(
        &self,
        positions: &[Position],
        line: bool,
        control: &Control,
    ) -> Result<Vec<Outcome>, ClientError> {
        let question = Question { line, ..Question::new(Goal::EXACT) };
        self.block(control, async {
            let mut outcomes = Vec::with_capacity(positions.len());
            for part in positions.chunks(MAX_QUERY) {
                let answers = part.iter().zip(self.calls.query(part, line).await?);
                outcomes
                    .extend(answers.map(|(&at, answer)| Outcome::new((at, question), answer, 0.0)));
            }
            Ok(outcomes)
        })
    }

    async fn collect(
        &self,
        id: u64,
        wait: bool,
    ) -> Result<Vec<(Outcome, Provenance)>, ClientError> {
        let (mut calls, mut all) = (self.calls.clone(), Vec::new());
        loop {
            let (status, page) = calls.results(id, all.len() as u64, wait).await?;
            let (job, is_drained) = (status.job, page.is_empty());
            all.extend(page.into_iter().map(|result| {
                let (task, seconds) = (
                    (result.position, Question::new(Goal::EXACT)),
                    result.effort.time.as_secs_f64(),
                );
                let outcome = Outcome::new(task, result.analysis, seconds);
                let provenance = Provenance::from_annotation(&result.annotation);
                (Outcome { is_settled: result.is_settled, ..outcome }, provenance)
            }));
            match job.state() {
                JobState::Failed => {
                    return Err(failed(format!("job {id} failed: {}", job.failure)));
                }
                _ if all.len() as u64 >= job.entries => return Ok(all),
                state if is_drained && state.is_final() => {
                    return Err(failed(format!("job {id} was {state}")));
                }
                // A coordinator that has answered once is worth waiting for; a wrong address is not.
                _ if wait => calls = calls.patient(),
                _ => {}
            }
        }
    }

    fn block<T>(
        &self,
        control: &Control,
        call: impl Future<Output = Result<T, ClientError>>,
    ) -> Result<T, ClientError> {
        let cancel = async {
            while !control.is_cancelled() {
                tokio::time::sleep(CANCEL_POLL).await;
            }
        };
        self.runtime.block_on(async {
            tokio::select! {
                result = call => result,
                () = cancel => Err(ClientError::Cancelled),
            }
        })
    }
}
