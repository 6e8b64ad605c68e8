//! Workers that search for real, some of which then change what they found.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::SeqCst},
};

use tokio::task::JoinHandle;

use super::*;
use crate::{
    analysis::Question,
    game::{Goal, naive},
    rpc::RpcError,
    search::{Solver, SolverOptions},
    store::{JobId, Revocation, Suspect},
    worker,
};

/// Turns a true report into a false one that settles its unit.
fn falsify(mut report: Report) -> Report {
    let (position, goal) = (report.unit.claim.position, report.unit.claim.goal);
    let (truth, all) = (naive::value(&position), Bounds::unknown(position.size()));
    let near = [truth + 2, truth - 2, (goal.beta() + 1) & !1, goal.alpha() & !1];
    let side = |value: i32| value.clamp(goal.alpha(), goal.beta());
    let lies = near.into_iter().filter(|&lie| side(lie) != side(truth));
    let mut lies = lies.filter_map(|lie| between(lie, lie)?.intersect(all));
    let best = position.children().next().map(|child| child.0);
    if let Some(Ok(lie)) = lies.next().map(|lie| Proof::new(position, lie, best)) {
        report.proofs = vec![lie];
    }
    report
}

/// Works until it is refused, and lies in each report after the first `honest`. Counts its reports.
fn spawn(address: &Address, name: &str, honest: u64) -> (JoinHandle<RpcError>, Arc<AtomicU64>) {
    let (client, name, count) =
        (Client::new(address), name.to_owned(), Arc::<AtomicU64>::default());
    let reported = Arc::clone(&count);
    let work = tokio::spawn(async move {
        let options = SolverOptions {
            threads: 1.try_into().unwrap(),
            hash_bytes: 1 << 20,
            ..Default::default()
        };
        let (mut solver, mut reports) = (Solver::new(&options).unwrap(), Vec::new());
        for sequence in 1.. {
            let orders = match client.clone().exchange(call(&name, sequence, reports)).await {
                Ok(orders) => orders,
                Err(error) => return error,
            };
            let search = |unit| match worker::search(&mut solver, unit) {
                report if count.fetch_add(1, SeqCst) < honest => report,
                report => falsify(report),
            };
            reports = orders.units.into_iter().map(search).collect();
        }
        unreachable!()
    });
    (work, reported)
}

async fn submit(client: &Client, seed: u64) -> JobId {
    let question = Question { goal: Goal::EXACT, all_moves: true, line: false };
    let positions = naive::positions(seed, 6..=7).filter(|position| !position.is_over()).take(30);
    let problems = (1..).zip(positions.map(|position| Problem { position, question })).collect();
    client.submit(&Submission { problems, ..Submission::default() }).await.unwrap()
}

/// Waits for the job to end, and counts its false answers.
async fn wrong_answers(client: &Client, job: JobId) -> usize {
    loop {
        let (status, results) = client.results(job, 0, true).await.unwrap();
        if status.job.state().is_final() {
            assert_eq!((status.job.state(), results.len()), (JobState::Done, 30));
            let is_true = |result: &&rpc::JobResult| {
                let value = |position| between(naive::value(&position), naive::value(&position));
                let mut moves = result.analysis.moves.iter().flatten();
                Some(result.analysis.bounds) == value(result.position)
                    && moves
                        .all(|&(turn, b)| Some(-b) == value(result.position.play(turn).unwrap()))
            };
            return 30 - results.iter().filter(is_true).count();
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

async fn await_reports(count: &AtomicU64, least: u64) {
    while count.load(SeqCst) < least {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

#[tokio::test]
async fn audits_catch_a_worker_that_starts_to_lie_and_every_answer_is_true() {
    let directory = tempfile::tempdir().unwrap();
    let (address, _guard) = start_auditing(&directory, 1.0);
    let client = Client::new(&address);
    let job = submit(&client, 1).await;
    let (liar, reports) = spawn(&address, "mallory", 20);
    await_reports(&reports, 40).await;
    let _honest = [spawn(&address, "bob", u64::MAX), spawn(&address, "carol", u64::MAX)];
    assert_eq!(wrong_answers(&client, job).await, 0);

    let refusal = liar.await.unwrap().to_string();
    assert!(refusal.contains("mallory is barred: an audit found"), "{refusal}");
    for source in client.stats().await.unwrap().sources {
        let is_liar = source.name == "mallory";
        assert_eq!((source.barred, source.bounds + source.units == 0), (is_liar, is_liar));
    }
}

#[tokio::test]
async fn a_false_accuser_is_barred_and_open_audits_outlive_a_restart() {
    let directory = tempfile::tempdir().unwrap();
    let (address, guard) = start_auditing(&directory, 1.0);
    let job = submit(&Client::new(&address), 2).await;
    let (witness, reports) = spawn(&address, "bob", u64::MAX);
    await_reports(&reports, 1).await;
    while Client::new(&address).status().await.unwrap().audits == 0 {}
    drop(guard);
    witness.await.unwrap();
    while Store::open(directory.path()).is_err() {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }

    let (address, _guard) = start_auditing(&directory, 1.0);
    let client = Client::new(&address);
    assert!(client.status().await.unwrap().audits > 0);
    assert_eq!(client.stats().await.unwrap().sources[0].bounds, 0);
    let (accuser, reports) = spawn(&address, "mallory", 0);
    await_reports(&reports, 1).await;
    let _honest = [spawn(&address, "bob", u64::MAX), spawn(&address, "carol", u64::MAX)];
    assert_eq!(wrong_answers(&client, job).await, 0);
    assert!(accuser.await.unwrap().to_string().contains("mallory is barred"));
    let sources = client.stats().await.unwrap().sources;
    assert!(sources.iter().all(|source| source.barred == (source.name == "mallory")));
}

#[tokio::test]
async fn revoking_an_unaudited_liar_reopens_its_job_and_puts_every_answer_right() {
    let directory = tempfile::tempdir().unwrap();
    let (address, _guard) = start(&directory);
    let client = Client::new(&address);
    let job = submit(&client, 3).await;
    let (liar, _) = spawn(&address, "mallory", 50);
    assert!(wrong_answers(&client, job).await > 0);

    let suspect = Suspect::Worker("mallory".to_owned());
    assert_eq!(client.revoke(&Revocation::Source(suspect.clone())).await.unwrap().jobs, [job]);
    assert!(liar.await.unwrap().to_string().contains("an operator revoked it"));
    assert!(client.readmit(&suspect).await.unwrap());
    let _mended = spawn(&address, "mallory", u64::MAX);
    assert_eq!(wrong_answers(&client, job).await, 0);
}
