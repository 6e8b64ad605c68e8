//! Claims that are lent, and the results that come back. Worker 9 is the borrower.

use super::*;
use crate::{
    coordinator::auditor::PROBATION,
    schedule::{LoanTerms, Waiting},
    work::Receipt,
};

const TERM: Duration = Duration::from_secs(1000);
const TERMS: LoanTerms = LoanTerms {
    job: 1,
    loan: 7,
    nodes: u64::MAX,
    claim_nodes: 1 << 40,
    milliseconds: TERM.as_millis() as u64,
};

/// A rig that has lent all of a job of `entries` positions.
fn lending(share: f64, entries: usize) -> (Rig, Vec<Unit>) {
    let mut rig = rig(share, 1e9);
    rig.submit(0, games(7, 5).take(entries).map(exact));
    let units = lend(&mut rig);
    assert_eq!(units.len(), entries);
    (rig, units)
}

fn lend(rig: &mut Rig) -> Vec<Unit> {
    let Some(Reply::Lent(loan)) = rig.round(Event::Lend(TERMS, ())) else { panic!("no loan") };
    loan.claims.iter().map(|claim| claim.unit).collect()
}

fn offer(rig: &mut Rig, loan: u64, reports: Vec<Report>) -> Reply {
    let worker = rig.call(9, &[], Vec::new()).worker;
    rig.round(Event::TakeBack(loan, worker, reports, ())).unwrap()
}

fn hand_in(rig: &mut Rig, reports: Vec<Report>) -> Receipt {
    match offer(rig, TERMS.loan, reports) {
        Reply::Returned(receipt) => Receipt { worker: String::new(), ..receipt },
        other => panic!("the results got {other:?}"),
    }
}

#[test]
fn lent_claims_are_reserved_across_a_restart_and_count_once_when_they_come_back() {
    let (mut rig, units) = lending(0.0, 3);
    assert_eq!(lend(&mut rig), units);
    rig.restart();
    assert_eq!(rig.work(1, Vec::new()), []);
    assert_eq!(rig.job(1).activity.waiting, Some(Waiting::Lent));

    let first = hand_in(&mut rig, all_truly(units[..2].to_vec()));
    assert_eq!(first, Receipt { new: 2, outstanding: 1, ..Receipt::default() });
    assert_eq!(rig.work(1, Vec::new()), []);
    assert_eq!(
        hand_in(&mut rig, all_truly(units.clone())),
        Receipt { new: 1, repeated: 2, ..Receipt::default() }
    );
    let job = rig.job(1).job;
    assert_eq!((job.state(), job.units, job.nodes), (JobState::Done, 3, 3));
}

#[test]
fn claims_go_to_others_when_their_loan_ends_and_late_results_still_count() {
    for is_recalled in [false, true] {
        let (mut rig, units) = lending(0.0, 2);
        match is_recalled {
            true => assert_eq!(rig.round(Event::Recall(1, ())), Some(Reply::Recalled(2))),
            false => rig.now += TERM,
        }
        rig.restart();
        let taken = rig.work(1, Vec::new());
        assert_eq!(taken.len(), 2);
        rig.leave_with(1, vec![truly(taken[0])]);
        let receipt = hand_in(&mut rig, all_truly(units));
        assert_eq!(receipt, Receipt { new: 1, stale: 1, has_expired: true, ..Receipt::default() });
        assert_eq!(rig.state(1), JobState::Done);
    }
}

#[test]
fn results_of_another_loan_or_claim_are_refused_whole() {
    let (mut rig, units) = lending(0.0, 2);
    let other = Unit { claim: units[0].claim, ..units[1] };
    for (loan, reports) in [(8, vec![units[0]]), (TERMS.loan, vec![units[0], other])] {
        assert!(matches!(offer(&mut rig, loan, all_truly(reports)), Reply::Unknown(_)));
        assert!(!rig.is_known(&units[0].claim.position));
    }
}

#[test]
fn a_newcomers_file_is_audited_only_until_it_has_earned_trust() {
    let (mut rig, units) = lending(1e-9, 25);
    rig.work(2, Vec::new());
    let Receipt { new, audits, audits_moving, deferred, .. } =
        hand_in(&mut rig, all_truly(units.clone()));
    assert_eq!((new, audits, audits_moving, deferred.len()), (PROBATION, PROBATION, PROBATION, 15));
    rig.finish(&[2]);
    let rest = units.into_iter().filter(|unit| deferred.contains(&unit.id));
    let receipt = hand_in(&mut rig, rest.map(truly).collect());
    assert_eq!((receipt.new, receipt.audits, rig.state(1)), (15, 0, JobState::Done));
}

#[test]
fn a_false_result_is_never_a_fact_and_bars_its_worker() {
    let (mut rig, units) = lending(1e-9, 1);
    hand_in(&mut rig, vec![falsely(units[0])]);
    rig.finish(&[2]);
    let Receipt { audits, audits_moving, audits_doubted, .. } = hand_in(&mut rig, Vec::new());
    assert_eq!((audits, audits_moving, audits_doubted), (1, 0, 1));
    assert!(!rig.is_known(&units[0].claim.position));
    rig.finish(&[2, 3]);
    assert!(matches!(offer(&mut rig, TERMS.loan, vec![falsely(units[0])]), Reply::Banned(_)));
    rig.assert_answers(&exact(units[0].claim.position));
}

#[test]
fn a_file_whose_audits_have_begun_is_not_believed_when_its_auditor_has_gone() {
    let (mut rig, units) = lending(0.0, 2);
    rig.config.audit = AuditRate::DEFAULT;
    rig.restart();
    rig.work(2, Vec::new());
    assert_eq!(hand_in(&mut rig, vec![falsely(units[0])]).audits, 1);
    rig.restart();
    let receipt = hand_in(&mut rig, vec![falsely(units[0]), falsely(units[1])]);
    assert_eq!((receipt.is_audited, receipt.audits), (true, 2));
    assert!(units.iter().all(|unit| !rig.is_known(&unit.claim.position)));
}

#[test]
fn scouts_are_lent_only_while_no_worker_is_connected() {
    for is_connected in [false, true] {
        let mut rig = rig(0.0, 1e9);
        if is_connected {
            rig.work(1, Vec::new());
        }
        rig.submit(0, [exact(Position::start(Size::Eight))]);
        let scouts = Vec::from_iter(lend(&mut rig).iter().map(|unit| unit.scout_nodes > 0));
        assert_eq!(scouts, if is_connected { vec![] } else { vec![true] });
        assert_eq!(rig.work(1, Vec::new()).is_empty(), !is_connected);
    }
}
