//! Long jobs, full queues and extreme numbers.

use super::*;
use crate::{
    game::{Goal, naive},
    search::Estimate,
    store::Claim,
    work::Opinion,
};

#[tokio::test]
async fn a_long_job_arrives_whole_and_once_or_not_at_all() {
    let directory = tempfile::tempdir().unwrap();
    let (address, _guard) = start(&directory);
    let (client, long) = (Client::new(&address), submission("long", 25_001));
    let mut raw = CoordinatorClient::connect(format!("http://{address}")).await.unwrap();
    let questions = vec![long.problems[0].into()];
    let cut = wire::SubmitRequest {
        request_id: "long".into(),
        questions,
        total: 2,
        ..Default::default()
    };
    let oversize = wire::SubmitRequest { request_id: "x".repeat(5 << 20), ..cut.clone() };
    for (message, code) in [(cut, Code::InvalidArgument), (oversize, Code::OutOfRange)] {
        assert_eq!(raw.submit(tokio_stream::once(message)).await.unwrap_err().code(), code);
    }
    let (first, second) = tokio::join!(client.submit(&long), client.submit(&long));
    assert_eq!((first.unwrap(), second.unwrap()), (1, 1));
    let (status, last) = client.results(1, 25_000, false).await.unwrap();
    assert_eq!((status.job.entries, last.len(), last[0].id), (25_001, 1, 25_001));
    assert_eq!(client.jobs(0).await.unwrap().len(), 1);
}

#[test]
fn a_job_that_fails_half_written_leaves_nothing() {
    let directory = tempfile::tempdir().unwrap();
    let store = Store::open(directory.path()).unwrap();
    let problems = |count| submission("", count).problems.into_iter().map(|one| Ok((one, vec![7])));
    let broken = problems(25_000).chain([Err(ServiceError::Crashed)]);
    assert!(store.add_job("r", 0, Default::default(), broken).is_err());
    assert_eq!(store.transaction().last_job().unwrap(), 0);
    assert_eq!(store.add_job("r", 0, Default::default(), problems(12_000)).unwrap(), 1);
    let stored = || {
        let txn = store.transaction();
        let is_stored = |&index: &u64| {
            let is_stored = txn.entry(1, index).is_ok();
            assert_eq!(txn.annotation(1, index).unwrap() == [7], is_stored);
            is_stored
        };
        (0..25_000).filter(is_stored).count()
    };
    assert_eq!(stored(), 12_000);
}

#[tokio::test]
async fn a_full_queue_turns_callers_away() {
    let directory = tempfile::tempdir().unwrap();
    let store = Store::open(directory.path()).unwrap();
    let stalled = Server::new(store, Role::Service, Server::LEASE);
    let api = stalled.api();
    assert!(
        (0..100_000).any(|_| api.event_loop.tell(crate::coordinator::Event::TakeUp(1)).is_err())
    );
    let refusal = tonic::Status::from(api.status().await.unwrap_err());
    assert_eq!(refusal.code(), Code::Unavailable);
}

#[tokio::test]
async fn extreme_numbers_and_made_up_units_do_no_harm() {
    let directory = tempfile::tempdir().unwrap();
    let (address, _guard) = start(&directory);
    let client = Client::new(&address);
    let problems = vec![(1, Problem::lookup(Position::start(Size::Eight), false))];
    client.submit(&Submission { problems, ..submission("", 0) }).await.unwrap();
    let mut units = Vec::new();
    for (sequence, position) in (1..=60).zip(naive::positions(3, 0..=64)) {
        let number = [0, u64::MAX, 1][sequence as usize % 3];
        let goal = [Goal::EXACT, Goal::at_least(64), Goal::at_most(-64)][sequence as usize / 3 % 3];
        let claim = Claim { position, goal };
        let made_up = Unit { id: sequence, claim, proof_nodes: number, scout_nodes: number };
        let overrun = |unit: Unit| {
            let estimate =
                Estimate { discs: [i32::MIN, i32::MAX][unit.id as usize % 2], best: None };
            let opinions = vec![Opinion::new(unit.claim.position, estimate, number)];
            let time = Duration::from_micros(number);
            Report { unit, nodes: number, time, proofs: Vec::new(), opinions }
        };
        let mut call =
            call("x", sequence, units.into_iter().chain([made_up]).map(overrun).collect());
        call.worker.threads = number as u32;
        call.held.extend((sequence % 4 == 0).then_some((Unit { id: 0, ..made_up }, number)));
        units = client.clone().exchange(call).await.unwrap().units;
    }
    let job = client.status().await.unwrap().jobs.remove(0);
    assert!(job.job.units > 10, "{job:?}");
    assert_eq!(
        (job.job.state(), job.bounds),
        (JobState::Running, Some(Bounds::unknown(Size::Eight)))
    );
}
