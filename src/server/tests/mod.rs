//! A real coordinator over loopback, with the test in the part of a worker.

mod access;
mod liars;
mod limits;
mod links;

use tokio_util::sync::DropGuard;
use tonic::Code;

use super::*;
use crate::{
    game::{Bounds, Position, Score, Size},
    rpc::{self, Address, Client, ServerAccess, wire, wire::coordinator_client::CoordinatorClient},
    schedule::{Call, Orders, Report, Unit, WorkerInfo},
    store::{JobState, Problem, Proof, Submission},
};

/// Starts a coordinator that lasts until the guard is dropped.
fn start(directory: &tempfile::TempDir) -> (Address, DropGuard) {
    start_with(directory, ServerAccess::default())
}

fn start_with(directory: &tempfile::TempDir, access: ServerAccess) -> (Address, DropGuard) {
    launch(directory, access, 0.0)
}

fn start_auditing(directory: &tempfile::TempDir, share: f64) -> (Address, DropGuard) {
    launch(directory, ServerAccess::default(), share)
}

fn launch(directory: &tempfile::TempDir, access: ServerAccess, audit: f64) -> (Address, DropGuard) {
    let listener = GrpcListener::open(&"127.0.0.1:0".parse().unwrap(), access).unwrap();
    let (address, stop) = (Address::of_listener(listener.socket()), CancellationToken::new());
    let store = Store::open(directory.path()).unwrap();
    let mut coordinator = Server::new(store, Role::Service, Server::LEASE);
    coordinator.config.audit = crate::coordinator::AuditRate::required(audit);
    tokio::spawn(coordinator.serve(vec![listener], stop.clone()));
    (address, stop.drop_guard())
}

fn call(name: &str, sequence: u64, reports: Vec<Report>) -> Call {
    let session = name.len() as u64;
    let worker =
        WorkerInfo { session, name: name.to_owned(), build: "test".to_owned(), threads: 1 };
    Call { worker, sequence, held: Vec::new(), reports, checkpoint: None, is_leaving: false }
}

/// A job that asks `count` times about the start of 4x4.
fn submission(request: &str, count: u64) -> Submission {
    let problem = Problem::lookup(Position::start(Size::Four), false);
    let problems = (1..=count).map(|id| (id, problem)).collect();
    Submission { request: request.to_owned(), problems, ..Submission::default() }
}

fn between(lower: i32, upper: i32) -> Option<Bounds> {
    Bounds::new(Score::new(lower)?, Score::new(upper)?)
}

fn report(unit: Unit, lower: i32, upper: i32) -> Report {
    let position = unit.claim.position;
    let best = position.children().next().map(|(turn, _)| turn);
    let proofs = vec![Proof::new(position, between(lower, upper).unwrap(), best).unwrap()];
    Report { unit, nodes: 1, time: Duration::ZERO, proofs, opinions: Vec::new() }
}

#[tokio::test]
async fn a_result_is_on_disk_when_it_is_acknowledged_and_a_contradiction_is_withheld() {
    let directory = tempfile::tempdir().unwrap();
    let (address, _guard) = start(&directory);
    let client = Client::new(&address);
    let submission = submission("once", 1);
    let job = client.submit(&submission).await.unwrap();
    assert_eq!(client.submit(&submission).await.unwrap(), job);

    let unit = client.clone().exchange(call("alice", 1, Vec::new())).await.unwrap().units[0];
    let position = unit.claim.position;
    client.clone().exchange(call("alice", 2, vec![report(unit, -16, 12)])).await.unwrap();
    let on_disk = Store::open_to_read(directory.path()).unwrap();
    assert_eq!(Some(on_disk.transaction().solution(&position).unwrap().bounds), between(-16, 12));

    client.clone().exchange(call("bob", 1, vec![report(unit, 14, 16)])).await.unwrap();
    assert_eq!(client.status().await.unwrap().disputes, 1);
    let refusal = client.query(&[position], false).await.unwrap_err().to_string();
    assert!(refusal.contains("alice") && refusal.contains("bob"), "{refusal}");
    assert!(client.results(job, 0, true).await.unwrap().1.is_empty());
}

#[tokio::test]
async fn a_job_that_cannot_be_written_stops_an_idle_coordinator_and_may_be_sent_again() {
    let directory = tempfile::tempdir().unwrap();
    drop(Store::open(directory.path()).unwrap());
    let unwritable = Store::open_to_read(directory.path()).unwrap();
    let coordinator = Server::new(unwritable, Role::Service, Server::LEASE);
    let (api, stop) = (coordinator.api(), CancellationToken::new());
    let listener =
        GrpcListener::open(&"127.0.0.1:0".parse().unwrap(), ServerAccess::default()).unwrap();
    let served = tokio::spawn(coordinator.serve(vec![listener], stop));
    api.status().await.unwrap();

    let refusal = api.submit(submission("once", 1)).await.unwrap_err();
    assert_eq!(tonic::Status::from(refusal).code(), Code::Unavailable);
    let ended = served.await.unwrap();
    assert!(matches!(ended, Err(ServerError::Store(StoreError::Rocks { .. }))), "{ended:?}");
}

#[tokio::test]
async fn malformed_requests_are_refused_and_change_nothing() {
    let directory = tempfile::tempdir().unwrap();
    let (address, _guard) = start(&directory);
    let mut raw = CoordinatorClient::connect(format!("http://{address}")).await.unwrap();
    let question = wire::Question::from((1, Problem::lookup(Position::start(Size::Four), false)));
    let part = |question| wire::SubmitRequest { questions: vec![question], ..Default::default() };
    let half_bad = vec![part(question.clone()), part(wire::Question { goal: None, ..question })];
    let too_many = vec![Position::start(Size::Four).into(); rpc::MAX_QUERY + 1];
    let set_state =
        |state: wire::JobState| wire::SetJobStateRequest { job: 1, state: state.into() };
    let codes = [
        raw.exchange(wire::ExchangeRequest {
            worker: Some(Default::default()),
            ..Default::default()
        })
        .await
        .unwrap_err(),
        raw.submit(tokio_stream::iter(Vec::new())).await.unwrap_err(),
        raw.submit(tokio_stream::iter(half_bad)).await.unwrap_err(),
        raw.query(wire::QueryRequest { positions: too_many, line: false }).await.unwrap_err(),
        raw.set_job_state(set_state(wire::JobState::Done)).await.unwrap_err(),
    ];
    assert_eq!(codes.map(|status| status.code()), [Code::InvalidArgument; 5]);
    let unknown = raw.set_job_state(set_state(wire::JobState::Paused)).await.unwrap_err();
    assert_eq!(unknown.code(), Code::NotFound);
    for after in [0, u64::MAX] {
        assert_eq!(Client::new(&address).jobs(after).await.unwrap(), []);
    }
}
