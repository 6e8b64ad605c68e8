//! Revocations at an operator's request.

use super::*;
use crate::store::{Revocation, Revoked, Suspect};

#[test]
fn a_revocation_goes_in_steps_between_which_workers_are_served_and_survives_a_crash() {
    for crash_at in [3, usize::MAX] {
        let mut rig = rig(0.0, 1e9);
        rig.config.sweep_effort = 16;
        rig.restart();
        let problems = Vec::from_iter(games(1, 5).take(40).map(exact));
        let job = rig.submit(0, problems.clone());
        let lies = rig.work(1, Vec::new()).into_iter().map(falsely).collect();
        rig.leave_with(1, lies);
        assert_eq!(rig.state(job), JobState::Done);

        let other = rig.submit(0, games(2, 6).take(3).map(exact));
        let suspect = Suspect::Worker("worker-1".to_owned());
        assert_eq!(rig.round(Event::Revoke(Revocation::Source(suspect), ())), None);
        let units = rig.work(2, Vec::new());
        rig.leave_with(2, all_truly(units));
        assert!(rig.state(other) == JobState::Done && rig.transaction().is_revoking().unwrap());

        let mut reply = None;
        for round in 0.. {
            if round == crash_at {
                rig.restart();
            } else if !rig.transaction().is_revoking().unwrap() {
                break;
            }
            reply = rig.round(None);
        }
        let revoked = Reply::Revoked(Revoked { positions: 40, jobs: vec![job] });
        assert_eq!(reply, (crash_at == usize::MAX).then_some(revoked));
        rig.finish(&[2]);
        problems.iter().for_each(|problem| rig.assert_answers(problem));
    }
}

#[test]
fn a_revoked_position_takes_what_rests_on_it_and_nothing_else() {
    let (mut rig, root) = (rig(0.0, 1e9), games(5, 8).next().unwrap());
    let job = rig.prove_in_parts(root, truly);
    let best = |it: Position| it.play(rig.transaction().fact(&it).unwrap().best.unwrap()).unwrap();
    let (leaf, units) = (best(best(root)), rig.job(job).job.units);
    let reply = rig.round(Event::Revoke(Revocation::Positions(vec![leaf]), ()));
    assert_eq!(reply, Some(Reply::Revoked(Revoked { positions: 3, jobs: vec![job] })));
    assert!(!rig.is_known(&leaf) && !rig.is_known(&root));

    rig.finish(&[1]);
    assert!(!rig.is_banned(1) && rig.job(job).job.units <= units + 3);
    rig.assert_answers(&exact(root));
}
