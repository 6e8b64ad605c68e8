use super::*;
use crate::{
    analysis::Question,
    game::{Bounds, Goal, Move, Score, Size, naive},
    schedule::{Opinion, Settings, Unit, UnitSizes},
    search::{Estimate, shallow_eval},
    store::{Claim, MemoryTables, Problem, Submission},
};

const LEASE: Duration = Duration::from_secs(10);

struct Rig {
    tables: MemoryTables,
    auditor: Auditor,
    now: Duration,
    calls: u64,
}

impl Rig {
    /// An auditor with one job of `entries` small positions.
    fn new(share: f64, entries: usize) -> Self {
        let sizes = UnitSizes::default();
        let settings = Settings { lease: LEASE, sizes, first_unit: 0, resumes_jobs: true };
        let question = Question { goal: Goal::EXACT, all_moves: false, line: false };
        let positions = naive::positions(7, 5..=5).filter(|p| p.children().count() > 1);
        let problems =
            (1..).zip(positions.take(entries).map(|position| Problem { position, question }));
        let job = Submission { problems: problems.collect(), ..Submission::default() };
        let mut tables = MemoryTables::default();
        let auditor = tables.update(|txn| {
            txn.add_job(&job).unwrap();
            let scheduler = Scheduler::new(settings, shallow_eval, txn).unwrap();
            Auditor::new(scheduler, (share, LEASE), 1, Vec::new(), txn).unwrap()
        });
        Self { tables, auditor, now: Duration::ZERO, calls: 0 }
    }

    /// A call of a worker that holds nothing. Gives its new units.
    fn exchange(&mut self, session: SessionId, reports: Vec<Report>) -> Vec<Unit> {
        self.calls += 1;
        let (name, build) = (format!("worker-{session}"), "test".to_owned());
        let worker = WorkerInfo { session, name, build, threads: 1 };
        let call = Call { worker, sequence: self.calls, held: vec![], reports, is_leaving: false };
        self.tables.update(|txn| {
            self.auditor.hear(txn, call, self.now).unwrap();
            self.auditor.expire(self.now);
            self.auditor.scheduler.replan(txn, self.now).unwrap();
            self.auditor.orders(txn, session, self.now).unwrap().units
        })
    }

    fn is_known(&self, position: &Position) -> bool {
        Transaction::new(&self.tables).fact(position).unwrap().bounds.value().is_some()
    }

    fn status(&self) -> crate::schedule::Status {
        self.auditor.scheduler.status(&Transaction::new(&self.tables)).unwrap()
    }
}

fn stating(unit: Unit, value: i32, best: Option<Move>) -> Report {
    let bounds = Bounds::exact(Score::new(value).unwrap());
    let proofs = vec![Proof::new(unit.claim.position, bounds, best).unwrap()];
    Report { unit, nodes: 1, time: Duration::ZERO, proofs, opinions: Vec::new() }
}

fn truly(unit: Unit) -> Report {
    let position = unit.claim.position;
    let best = position.children().min_by_key(|(_, child)| naive::value(child));
    stating(unit, naive::value(&position), best.map(|best| best.0))
}

fn all_truly(units: Vec<Unit>) -> Vec<Report> {
    units.into_iter().map(truly).collect()
}

#[test]
fn a_new_worker_is_audited_in_full_and_then_by_the_share() {
    let mut rig = Rig::new(1e-9, 200);
    let mut first = rig.exchange(1, Vec::new());
    let later = first.split_off(PROBATION as usize);
    rig.exchange(1, all_truly(first.clone()));
    assert_eq!(rig.status().audits, PROBATION);
    assert!(!first.iter().any(|unit| rig.is_known(&unit.claim.position)));

    let checks = rig.exchange(2, Vec::new());
    rig.exchange(2, all_truly(checks));
    rig.exchange(1, all_truly(later.clone()));
    assert_eq!(rig.status().audits, 0);
    assert!(first.iter().chain(&later).all(|unit| rig.is_known(&unit.claim.position)));
}

#[test]
fn nobody_confirms_its_own_result_by_repeating_it_or_by_taking_its_check() {
    let mut rig = Rig::new(1.0, 1);
    let unit = rig.exchange(1, Vec::new())[0];
    assert_eq!(rig.exchange(1, vec![truly(unit), truly(unit)]), []);
    let checks = rig.exchange(2, Vec::new());
    rig.exchange(1, all_truly([&checks[..], &[unit]].concat()));
    assert!(rig.status().audits == 1 && !rig.is_known(&unit.claim.position));

    // The checks of a worker that falls silent go to the next.
    rig.now += 2 * LEASE;
    let mut reports = Vec::new();
    for check in checks {
        assert_eq!(rig.exchange(3, reports), [check]);
        reports = vec![truly(check)];
    }
    rig.exchange(3, reports);
    assert!(rig.is_known(&unit.claim.position));
}

#[test]
fn a_true_value_with_a_false_move_is_convicted() {
    let position = Position::start(Size::Four).children().next().unwrap().1;
    let value = naive::value(&position);
    let (poor, _) = position.children().find(|(_, child)| -naive::value(child) < value).unwrap();
    let claim = Claim { position, goal: Goal::EXACT };
    let unit = Unit { id: 1, claim, proof_nodes: 1, scout_nodes: 0 };
    let mut rig = Rig::new(1.0, 0);
    rig.exchange(1, vec![stating(unit, value, Some(poor))]);
    for auditor in [2, 3] {
        assert!(!Transaction::new(&rig.tables).is_revoking().unwrap());
        let checks = rig.exchange(auditor, Vec::new());
        rig.exchange(auditor, all_truly(checks));
    }
    let txn = Transaction::new(&rig.tables);
    assert!(txn.ban(&Source::worker("worker-1", "test")).unwrap().is_some());
    assert!(txn.is_revoking().unwrap() && !rig.is_known(&position));
}

#[test]
fn a_result_too_large_to_check_is_proved_again_in_parts() {
    let mut rig = Rig::new(1.0, 1);
    let unit = rig.exchange(1, Vec::new())[0];
    rig.exchange(1, vec![truly(unit)]);
    let overrun = |unit: Unit| {
        let estimate = Estimate { discs: 0, best: None };
        let opinions =
            vec![Opinion { position: unit.claim.position, estimate, effort: 1, prediction: None }];
        Report { proofs: Vec::new(), opinions, ..truly(unit) }
    };
    let checks = rig.exchange(2, Vec::new());
    let parts = rig.exchange(2, checks.into_iter().map(overrun).collect());
    assert!(!parts.is_empty() && parts.iter().all(|p| p.claim.position != unit.claim.position));
    assert!(!rig.is_known(&unit.claim.position));
    assert!(!Transaction::new(&rig.tables).is_revoking().unwrap());
}

#[test]
fn a_unit_that_kills_three_workers_is_set_aside_alone_and_comes_back() {
    let mut rig = Rig::new(0.0, 5);
    let poison = rig.exchange(1, Vec::new())[2].claim.position;
    let mut deaths = 1;
    for session in 2..10 {
        rig.now += LEASE + LEASE / 10;
        let mut units = rig.exchange(session, Vec::new());
        while !units.is_empty() && units.iter().all(|unit| unit.claim.position != poison) {
            units = rig.exchange(session, all_truly(units));
        }
        deaths += usize::from(!units.is_empty());
    }
    let status = rig.status();
    assert_eq!((deaths, status.set_aside, status.jobs[0].job.answered), (3, vec![poison], 4));
    rig.now += 10 * LEASE;
    let units = rig.exchange(20, Vec::new());
    rig.exchange(20, all_truly(units));
    assert!(rig.is_known(&poison) && rig.status().set_aside.is_empty());
}
