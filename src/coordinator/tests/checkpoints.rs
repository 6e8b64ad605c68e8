//! What is left of a unit that is never reported.

use super::*;
use crate::{
    store::{Revocation, Suspect},
    work::Checkpoint,
};

/// Has worker 1 take the only unit, and send a checkpoint with the value of one child.
fn checkpointed(rig: &mut Rig) -> (Unit, Position) {
    rig.submit(0, games(3, 7).take(1).map(exact));
    let [unit] = rig.work(1, Vec::new())[..] else { panic!("the job is one unit") };
    let (claim, child) = (unit.claim, unit.claim.position.children().next().unwrap().1);
    let (proofs, trail) = (truly(unsolicited(0, child)).proofs, vec![(claim.position, None)]);
    let checkpoint = Some(Checkpoint { claim, nodes: 5, proofs, trail });
    let call = Call { checkpoint, ..rig.call(1, &[unit], Vec::new()) };
    rig.deliver(&call);
    assert!(!rig.is_known(&child));
    (unit, child)
}

fn restart(rig: &mut Rig) {
    rig.restart();
    rig.round(None);
}

#[test]
fn the_work_goes_on_from_it_when_its_worker_is_lost_or_leaves_or_the_coordinator_restarts() {
    let lose: fn(&mut Rig) = |rig| {
        rig.now += 2 * LEASE;
        rig.round(None);
    };
    for end in [lose, |rig| rig.leave(1), restart] {
        let mut rig = rig(0.0, 1e9);
        let (unit, child) = checkpointed(&mut rig);
        end(&mut rig);
        assert!(rig.is_known(&child));
        assert_eq!(rig.transaction().checkpointed().unwrap(), Vec::<SessionId>::new());
        rig.finish(&[2]);
        rig.assert_answers(&exact(unit.claim.position));
    }
}

#[test]
fn it_leaves_no_trace_if_its_unit_is_reported() {
    let mut rig = rig(0.0, 1e9);
    let (unit, child) = checkpointed(&mut rig);
    rig.work(1, vec![truly(unit)]);
    assert_eq!(rig.transaction().checkpointed().unwrap(), Vec::<SessionId>::new());
    restart(&mut rig);
    assert!(!rig.is_known(&child));
}

#[test]
fn a_restart_with_no_worker_connected_does_not_spare_it_the_default_audits() {
    for has_company in [false, true] {
        let mut rig = rig(0.0, 1e9);
        rig.config.audit = AuditRate::DEFAULT;
        rig.restart();
        if has_company {
            rig.work(2, Vec::new());
        }
        let (_, child) = checkpointed(&mut rig);
        restart(&mut rig);
        assert_eq!(rig.is_known(&child), !has_company);
    }
}

#[test]
fn a_revocation_covers_it_even_after_a_readmission() {
    let mut rig = rig(0.0, 1e9);
    let (_, child) = checkpointed(&mut rig);
    let suspect = || Suspect::Worker("worker-1".to_owned());
    rig.round(Event::Revoke(Revocation::Source(suspect()), ()));
    while rig.core.is_busy() {
        rig.round(None);
    }
    rig.round(Event::Readmit(suspect(), ()));
    restart(&mut rig);
    assert!(!rig.is_known(&child));
}
