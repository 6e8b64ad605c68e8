//! Every node is charged once, and the status tells the truth about jobs and workers.

use super::*;
use crate::schedule::Waiting;

impl Rig {
    fn heartbeat(&mut self, session: SessionId, unit: Unit, nodes: u64) {
        let call = Call { held: vec![(unit, nodes)], ..self.call(session, &[], Vec::new()) };
        self.deliver(&call);
    }

    /// The nodes of a job of one entry: by its position, by that entry, and by its own count.
    fn totals(&self, job: u64) -> [u64; 3] {
        let entry = self.transaction().entry(job, 0).unwrap();
        let of_position = self.transaction().total_nodes(&entry.problem.position).unwrap();
        [of_position, entry.effort.unwrap_or(entry.spent).nodes, self.job(job).job.nodes]
    }
}

#[test]
fn a_unit_is_charged_once_through_restarts_an_expiry_and_repeated_reports() {
    let mut rig = rig(0.0, 1e9);
    let job = rig.submit(0, games(1, 7).take(1).map(exact));
    let unit = rig.work(1, Vec::new())[0];
    rig.heartbeat(1, unit, 100);
    rig.restart();
    assert_eq!(rig.totals(job), [100; 3]);
    rig.heartbeat(1, unit, 250);
    rig.now += 2 * LEASE;
    rig.round(None);
    assert_eq!(rig.totals(job), [250; 3]);
    for _ in 0..2 {
        rig.restart();
        rig.work(1, vec![Report { nodes: 900, ..truly(unit) }]);
        assert_eq!((rig.totals(job), rig.job(job).job.units), ([900; 3], 1));
    }
    assert_eq!(rig.transaction().assignment(unit.id).unwrap(), None);
}

#[test]
fn a_split_position_is_charged_for_its_parts_whenever_the_coordinator_restarts() {
    let mut rng = <rand_pcg::Pcg64 as rand::SeedableRng>::seed_from_u64(0);
    for root in games(2, 7).take(5) {
        let mut rig = rig(0.0, 1e9);
        let job = rig.submit(0, [exact(root)]);
        let (mut reports, mut spent, mut own) = (Vec::new(), 0, 0);
        while rig.state(job) != JobState::Done || !reports.is_empty() {
            rig.restart();
            let units = rig.work(1, std::mem::take(&mut reports));
            for unit in units {
                let is_large = unit.claim.position.empties() + 2 > root.empties();
                let report = if is_large { overrun(unit, 0, &mut rng) } else { truly(unit) };
                reports.push(Report { nodes: 1000, ..report });
                spent += 1000;
                own += if unit.claim.position == root { 1000 } else { 0 };
            }
        }
        assert_eq!(rig.totals(job), [spent; 3]);
        let below = root.children().map(|it| rig.transaction().total_nodes(&it.1).unwrap());
        assert_eq!(below.sum::<u64>(), spent - own);
    }
}

#[test]
fn a_job_says_why_it_waits() {
    let mut rig = rig(1.0, 1e9);
    let waiting = |rig: &Rig, job| rig.job(job).activity.waiting;
    let [low, high] = [0, 1].map(|it| rig.submit(it, games(3 + it as u64, 7).take(1).map(exact)));
    assert_eq!(waiting(&rig, high), Some(Waiting::NoWorkers));
    let units = rig.work(1, Vec::new());
    assert_eq!([waiting(&rig, low), waiting(&rig, high)], [Some(Waiting::Priority), None]);
    assert_eq!(rig.job(high).activity.workers, 1);
    rig.work(1, all_truly(units));
    assert_eq!([waiting(&rig, low), waiting(&rig, high)], [Some(Waiting::Audits); 2]);
}

#[test]
fn a_worker_that_audits_is_shown_at_work_but_brings_the_end_no_nearer() {
    let mut rig = rig(1.0, 1e9);
    rig.submit(0, games(5, 7).take(1).map(exact));
    let units = rig.work(1, Vec::new());
    rig.leave_with(1, all_truly(units));
    rig.submit(0, [exact(Position::start(Size::Eight))]);
    let check = rig.work(2, Vec::new())[0];
    let shown = |rig: &Rig| {
        let worker = rig.status().workers.remove(0);
        (worker.held, worker.units, worker.nodes, worker.nodes_per_second)
    };
    for nodes in [5000, 10_000] {
        rig.now += Duration::from_secs(1);
        rig.heartbeat(2, check, nodes);
        assert_eq!(shown(&rig), (1, 0, nodes, 5000));
    }
    assert!(rig.status().left().nodes > 0.0);
    assert_eq!(rig.status().seconds_left(), None);
    rig.work(2, vec![Report { nodes: 12_000, ..truly(check) }]);
    assert!(matches!(shown(&rig), (0, 1, 12_000, _)));
}

#[test]
fn a_killed_worker_is_silent_then_lost_and_counts_once_when_it_is_back() {
    let mut rig = rig(0.0, 1e9);
    rig.submit(0, games(5, 7).take(1).map(exact));
    let unit = rig.work(1, Vec::new())[0];
    rig.now += Duration::from_secs(1);
    rig.heartbeat(1, unit, 5000);
    let after = |rig: &mut Rig, seconds| {
        rig.now += Duration::from_secs(seconds);
        rig.round(None);
        let status = rig.status();
        let silent = status.workers.iter().filter(|it| it.silence.is_some()).count();
        (status.workers.len(), silent, status.lost.len(), status.nodes_per_second())
    };
    assert_eq!(after(&mut rig, 2), (1, 0, 0, 5000));
    assert_eq!(after(&mut rig, 2), (1, 1, 0, 0));
    assert_eq!(after(&mut rig, 10), (0, 0, 1, 0));
    let mut call = rig.call(2, &[], Vec::new());
    call.worker.name = "worker-1".to_owned();
    rig.deliver(&call);
    assert_eq!(after(&mut rig, 0), (1, 0, 0, 0));
}
