//! A coordinator and its workers in one process, for as long as one task takes.

use tokio::task::{JoinError, JoinSet};
use tokio_util::sync::CancellationToken;

use super::{GrpcListener, Server, ServerError, ServiceError};
use crate::{
    rpc::{AccessError, Address, Client, ClientAccess, ServerAccess, Tls, Tokens, Upload},
    runner::{self, WorkerError},
    search::Solver,
    store::{Budget, Job, JobId, Store},
    work,
};

/// Its workers speak real gRPC, on a loopback port whose token only they have.
pub(crate) struct LocalCluster {
    server: Server,
    public: Option<GrpcListener>,
    private: GrpcListener,
    access: ClientAccess,
    solvers: Vec<Solver>,
    threads: usize,
}

impl LocalCluster {
    /// A worker for each of `solvers`, which have `threads` each. Others may join at `public`.
    pub fn new(
        server: Server,
        public: Option<GrpcListener>,
        solvers: Vec<Solver>,
        threads: usize,
    ) -> Result<Self, AccessError> {
        let (token, any_port) =
            (Tokens::random(), Address::of_listener(([127, 0, 0, 1], 0).into()));
        let access = ClientAccess::new(Some(&token), Tls::default(), false)?;
        let private =
            GrpcListener::open(&any_port, ServerAccess::new(Some(token), Tls::default(), false))?;
        Ok(Self { server, public, private, access, solvers, threads })
    }

    /// Runs `task` with a client, and gives its result, or `None` if `signal` comes first. Then it
    /// stops the workers, awaits `farewell`, and stops the coordinator.
    pub async fn run<T, E>(
        self,
        signal: &CancellationToken,
        task: impl AsyncFnOnce(Client) -> Result<T, E>,
        farewell: impl Future<Output = Result<(), E>>,
    ) -> Result<Option<T>, E>
    where
        E: From<AccessError> + From<JoinError> + From<ServerError> + From<WorkerError>,
    {
        let Self { server, public, private, access, solvers, threads } = self;
        let address = Address::of_listener(private.socket());
        let (stop_serving, stop_working) = (CancellationToken::new(), signal.child_token());
        let is_audited = server.config.audit.needs_two_names();
        let (mut serving, mut working) = (JoinSet::new(), JoinSet::new());
        serving.spawn(
            server.serve(public.into_iter().chain([private]).collect(), stop_serving.clone()),
        );
        for (number, solver) in (1..).zip(solvers) {
            // Only workers of different names check each other.
            let host = work::default_name();
            let name = if is_audited { format!("{host}-{number}") } else { host };
            let client = Client::with_access(&address, &access)?;
            working.spawn(runner::work(client, name, threads, solver, stop_working.clone()));
        }
        // A server or a worker ends by itself only when it fails.
        let outcome = tokio::select! {
            biased;
            () = signal.cancelled() => Ok(None),
            Some(ended) = serving.join_next() => ended?.map(|()| None).map_err(E::from),
            Some(ended) = working.join_next() => ended?.map(|()| None).map_err(E::from),
            done = task(Client::with_access(&address, &access)?) => done.map(Some),
        };

        // The workers go first, so that what they have proved reaches the database.
        stop_working.cancel();
        let worked = working.join_all().await;
        let bidden = farewell.await;
        stop_serving.cancel();
        serving.join_all().await.into_iter().collect::<Result<(), _>>()?;
        worked.into_iter().collect::<Result<(), _>>()?;
        bidden.and(if signal.is_cancelled() { Ok(None) } else { outcome })
    }
}

/// Names `job` after its contents and stores it, or restarts the job of an earlier run with that
/// name. Returns its number, and that earlier job if it was unfinished.
pub(crate) fn start_or_resume(
    store: &Store,
    job: &Upload,
    budget: Budget,
) -> Result<(JobId, Option<Job>), ServiceError> {
    let request = format!("prove-{:016x}", job.digest("")?.digest());
    if let Some((id, earlier)) = store.restart_job(&request, budget)? {
        return Ok((id, Some(earlier).filter(Job::is_unfinished)));
    }
    let problems = job.problems().map(|problem| problem.map_err(ServiceError::Io));
    Ok((store.add_job(&request, job.priority, budget, problems)?, None))
}
