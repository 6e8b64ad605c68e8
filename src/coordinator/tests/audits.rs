//! Which proofs are audited, and what comes of it.

use super::*;
use crate::{coordinator::auditor::PROBATION, search::Estimate, work::Opinion};

/// A rig with one job of `entries` small positions.
fn auditing(share: f64, entries: usize) -> Rig {
    let mut rig = rig(share, 1e9);
    rig.submit(0, games(7, 5).take(entries).map(exact));
    rig
}

/// Has worker 2 confirm all that is open.
fn confirm(rig: &mut Rig) {
    let mut checks = Vec::new();
    while rig.status().audits > 0 {
        checks = rig.work(2, all_truly(checks));
    }
    rig.leave(2);
}

/// Has worker 1 earn trust for positions of five empties.
fn past_probation(share: f64) -> Rig {
    let mut rig = auditing(share, PROBATION as usize);
    let units = rig.work(1, Vec::new());
    rig.work(1, all_truly(units.clone()));
    assert_eq!(rig.status().audits, PROBATION);
    assert!(!units.iter().any(|unit| rig.is_known(&unit.claim.position)));
    confirm(&mut rig);
    rig
}

#[test]
fn a_worker_is_trusted_only_with_results_no_larger_than_those_that_it_has_passed() {
    let mut rig = past_probation(1e-9);
    let [small, large] = [5, 6].map(|empties| games(8, empties).next().unwrap());
    rig.work(1, all_truly(vec![unsolicited(1, small), unsolicited(2, large)]));
    assert!(rig.is_known(&small) && !rig.is_known(&large));
    assert_eq!(rig.status().audits, 1);
}

#[test]
fn results_that_nobody_asked_for_earn_no_trust() {
    let mut rig = auditing(1e-9, 0);
    let mut units = (0..).zip(games(9, 5)).map(|(id, position)| unsolicited(id, position));
    rig.work(1, all_truly(units.by_ref().take(30).collect()));
    confirm(&mut rig);
    rig.work(1, all_truly(units.take(1).collect()));
    assert_eq!(rig.status().audits, 1);
}

#[test]
fn every_proof_of_a_report_becomes_a_fact_or_an_audit_by_the_share() {
    let mut rig = past_probation(0.5);
    let positions = Vec::from_iter(games(10, 4).take(200));
    let proofs = positions.iter().flat_map(|&it| truly(unsolicited(0, it)).proofs).collect();
    rig.work(1, vec![Report { proofs, ..truly(unsolicited(0, games(11, 5).next().unwrap())) }]);
    let (audits, facts) = (rig.status().audits, positions.iter().filter(|it| rig.is_known(it)));
    assert!(audits + facts.count() as u64 == 200 && (70..130).contains(&audits), "{audits}");
}

#[test]
fn an_open_audit_outlives_a_run_that_audits_nothing_and_holds_up_no_job_there() {
    let mut rig = auditing(1.0, 1);
    let unit = rig.work(1, Vec::new())[0];
    rig.work(1, vec![falsely(unit)]);
    rig.config.audit = AuditRate::required(0.0);
    rig.restart();
    assert_eq!(rig.work(1, Vec::new())[0].claim, unit.claim);
    for auditor in [2, 3] {
        assert_eq!(rig.status().audits, 1);
        let checks = rig.work(auditor, Vec::new());
        rig.work(auditor, all_truly(checks));
    }
    assert!(rig.is_banned(1));
}

#[test]
fn nobody_confirms_its_own_result_by_repeating_it_or_by_taking_its_check() {
    let mut rig = auditing(1.0, 1);
    let unit = rig.work(1, Vec::new())[0];
    assert_eq!(rig.work(1, vec![truly(unit), truly(unit)]), []);
    let checks = rig.work(2, Vec::new());
    rig.work(1, all_truly([&checks[..], &[unit]].concat()));
    assert!(rig.status().audits == 1 && !rig.is_known(&unit.claim.position));

    // The checks of a worker that falls silent go to the next.
    rig.now += 2 * LEASE;
    let mut reports = Vec::new();
    for check in checks {
        assert_eq!(rig.work(3, reports), [check]);
        reports = vec![truly(check)];
    }
    rig.work(3, reports);
    assert!(rig.is_known(&unit.claim.position));
}

#[test]
fn a_true_value_with_a_false_move_is_convicted() {
    let position = Position::start(Size::Four).children().next().unwrap().1;
    let value = naive::value(&position);
    let (poor, _) = position.children().find(|(_, child)| -naive::value(child) < value).unwrap();
    let unit = unsolicited(1, position);
    let mut rig = auditing(1.0, 0);
    rig.work(1, vec![stating(unit, value, Some(poor))]);
    for auditor in [2, 3] {
        assert!(!rig.is_banned(1));
        let checks = rig.work(auditor, Vec::new());
        rig.work(auditor, all_truly(checks));
    }
    assert!(rig.is_banned(1) && !rig.is_known(&position));
}

#[test]
fn a_result_too_large_to_check_is_proved_again_in_parts() {
    let mut rig = auditing(1.0, 1);
    let unit = rig.work(1, Vec::new())[0];
    rig.work(1, vec![truly(unit)]);
    let overrun = |unit: Unit| {
        let estimate = Estimate { discs: 0, best: None };
        let opinions =
            vec![Opinion { position: unit.claim.position, estimate, effort: 1, prediction: None }];
        Report { proofs: Vec::new(), opinions, ..truly(unit) }
    };
    let checks = rig.work(2, Vec::new());
    let parts = rig.work(2, checks.into_iter().map(overrun).collect());
    assert!(!parts.is_empty() && parts.iter().all(|p| p.claim.position != unit.claim.position));
    assert!(!rig.is_known(&unit.claim.position));
    assert!(!rig.is_banned(1));
}

#[test]
fn a_unit_that_kills_three_workers_is_set_aside_alone_and_comes_back() {
    let mut rig = auditing(0.0, 5);
    let poison = rig.work(1, Vec::new())[2].claim.position;
    let mut deaths = 1;
    for session in 2..10 {
        rig.now += LEASE + LEASE / 10;
        let mut units = rig.work(session, Vec::new());
        while !units.is_empty() && units.iter().all(|unit| unit.claim.position != poison) {
            units = rig.work(session, all_truly(units));
        }
        deaths += usize::from(!units.is_empty());
    }
    let status = rig.status();
    assert_eq!((deaths, status.set_aside, status.jobs[0].job.answered), (3, vec![poison], 4));
    rig.now += 10 * LEASE;
    let units = rig.work(20, Vec::new());
    rig.work(20, all_truly(units));
    assert!(rig.is_known(&poison) && rig.status().set_aside.is_empty());
}

#[test]
fn by_default_a_lone_name_is_believed_and_a_second_one_brings_audits() {
    let mut rig = rig(0.0, 1e9);
    rig.config.audit = AuditRate::DEFAULT;
    rig.restart();
    let mut positions = games(12, 5);
    let mut ask = |rig: &mut Rig| rig.submit(0, positions.by_ref().take(1).map(exact));
    let alone = ask(&mut rig);
    rig.finish(&[1]);
    assert_eq!((rig.state(alone), rig.status().audits), (JobState::Done, 0));

    // Not even a lie in a worker's last call escapes.
    let doubted = ask(&mut rig);
    let unit = rig.work(2, Vec::new())[0];
    rig.leave_with(2, vec![falsely(unit)]);
    assert_eq!((rig.state(doubted), rig.status().audits), (JobState::Running, 1));
    rig.finish(&[1, 3, 4]);
    assert!(rig.is_banned(2) && rig.state(doubted) == JobState::Done);

    // Once the others have gone, the job does not wait for their audit.
    let stranded = ask(&mut rig);
    let unit = rig.work(1, Vec::new())[0];
    assert!(rig.work(1, vec![truly(unit)]).is_empty() && rig.state(stranded) == JobState::Running);
    [3, 4].into_iter().for_each(|session| rig.leave(session));
    rig.finish(&[1]);
    assert_eq!(rig.state(stranded), JobState::Done);
}
