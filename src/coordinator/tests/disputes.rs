//! Contradictions: what is withheld, and how they are settled.

use super::*;
use crate::store::Problem;

/// A finished job whose answer is false, because worker 1 got the position after the best two
/// plies wrong. Returns the job, its root and that position.
fn fooled(rig: &mut Rig, seed: u64) -> (u64, Position, Position) {
    let best = |it: Position| it.children().map(|child| child.1).min_by_key(value).unwrap();
    let is_clear = |root: &Position| {
        let rivals = root.children().filter(|(_, child)| -value(child) == value(root));
        rivals.count() == 1 && best(best(*root)).empties() + 2 == root.empties()
    };
    let root = games(seed, 8).find(is_clear).unwrap();
    let leaf = best(best(root));
    rig.leave_with(1, vec![falsely(unsolicited(u64::MAX, leaf))]);
    let job = rig.prove_in_parts(root, truly);
    assert!(!contains(rig.transaction().solution(&root).unwrap().bounds, value(&root)));
    (job, root, leaf)
}

#[test]
fn what_rests_on_a_disputed_bound_is_withheld_at_once_and_a_third_worker_settles_it() {
    for seed in 0..6 {
        let mut rig = rig(0.0, 1e9);
        let (job, root, leaf) = fooled(&mut rig, seed);
        rig.leave_with(2, vec![truly(unsolicited(0, leaf))]);
        assert!(contains(rig.transaction().solution(&root).unwrap().bounds, value(&root)));
        assert_eq!((rig.state(job), rig.status().disputes), (JobState::Running, 1));
        if seed % 2 == 0 {
            rig.restart();
        }
        rig.finish(&[3]);
        assert_eq!((rig.state(job), rig.status().disputes), (JobState::Done, 0));
        assert!(rig.is_banned(1) && !rig.is_banned(2));
        rig.assert_answers(&exact(root));
    }
}

#[test]
fn a_job_fails_only_while_nobody_can_be_asked_and_others_go_on() {
    let mut rig = rig(0.0, 1e9);
    let disputed = games(1, 6).next().unwrap();
    rig.leave_with(1, vec![falsely(unsolicited(0, disputed))]);
    rig.leave_with(2, vec![truly(unsolicited(0, disputed))]);
    let [job, other] = [disputed, games(2, 6).next().unwrap()].map(|it| rig.submit(0, [exact(it)]));
    rig.now += 5 * LEASE;
    rig.round(None);
    rig.finish(&[2]);
    assert_eq!([job, other].map(|it| rig.state(it)), [JobState::Running, JobState::Done]);

    rig.now += LEASE;
    rig.finish(&[2]);
    let failed = rig.job(job).job;
    assert_eq!(failed.state(), JobState::Failed);
    assert!(failed.failure.contains("worker-1") && failed.failure.contains("worker-2"));

    rig.finish(&[3]);
    assert_eq!(rig.state(job), JobState::Done);
    rig.assert_answers(&exact(disputed));
}

#[test]
fn a_true_result_that_crosses_a_derived_bound_leads_to_the_liar_beneath() {
    for seed in 0..6 {
        let mut rig = rig(0.0, 1e9);
        let (job, root, _) = fooled(&mut rig, seed);
        rig.leave_with(2, vec![truly(unsolicited(0, root))]);
        rig.finish(&[2, 3]);
        assert!(rig.is_banned(1) && !rig.is_banned(2) && rig.state(job) == JobState::Done);
        rig.assert_answers(&exact(root));
    }
}

#[test]
fn a_false_result_that_crosses_a_derived_bound_costs_none_of_the_work_beneath() {
    let (mut rig, root) = (rig(0.0, 1e9), games(3, 8).next().unwrap());
    let job = rig.prove_in_parts(root, truly);
    let units = rig.job(job).job.units;
    rig.leave_with(2, vec![falsely(unsolicited(0, root))]);
    rig.finish(&[1, 3]);
    assert!(rig.is_banned(2) && rig.state(job) == JobState::Done);
    assert_eq!(rig.job(job).job.units, units);
    rig.assert_answers(&exact(root));
}

#[test]
fn a_move_that_its_child_refutes_is_disputed_when_a_lookup_meets_it() {
    let (mut rig, root) = (rig(0.0, 1e9), games(4, 6).next().unwrap());
    let (poor, child) = root.children().max_by_key(|(_, child)| value(child)).unwrap();
    rig.leave_with(1, vec![stating(unsolicited(0, root), value(&root) + 2, Some(poor))]);
    rig.leave_with(2, vec![truly(unsolicited(0, child))]);
    let error = rig.transaction().answer(&Problem::lookup(root, false)).unwrap_err();
    rig.round(Event::Contradiction(error.disputed_position().unwrap()));
    assert_eq!(rig.status().disputes, 1);
    rig.finish(&[2, 3]);
    assert!(rig.is_banned(1) && rig.status().disputes == 0 && rig.is_known(&child));
}

#[test]
fn two_parents_that_cross_at_one_child_are_settled_by_proving_it() {
    let transposing = |root: Position| {
        let after = |at: Position| at.children().map(|child| child.1).collect::<Vec<_>>();
        let parents = Vec::from_iter(after(root).into_iter().flat_map(after));
        let mut pairs = parents.iter().flat_map(|a| parents.iter().map(move |b| (*a, *b)));
        pairs.find_map(|(a, b)| {
            let (turn, _) = b.children().find(|(_, child)| a != b && after(a).contains(child))?;
            Some((a, b, turn))
        })
    };
    for (honest, lying, turn) in games(5, 10).filter_map(transposing).take(4) {
        let mut rig = rig(0.0, 1e9);
        rig.leave_with(1, vec![stating(unsolicited(0, lying), value(&honest) + 2, Some(turn))]);
        rig.leave_with(2, vec![truly(unsolicited(0, honest))]);
        assert!(rig.transaction().solution(&honest).is_err() && rig.status().disputes == 0);
        let job = rig.submit(0, [exact(honest)]);
        rig.finish(&[2, 3, 4]);
        assert!(rig.is_banned(1) && !rig.is_banned(2) && rig.state(job) == JobState::Done);
        rig.assert_answers(&exact(honest));
    }
}
