//! A job's forecast, in proofs whose units all take the same multiple of their predicted cost.

use std::collections::HashSet;

use super::{rig::*, *};
use crate::{
    analysis::Question,
    game::{Bounds, Goal, Position, Score, Size, naive},
    search::{Estimate, outlook},
    store::{Prediction, Problem, Proof},
    work::Opinion,
};

/// The mover of this many empties or fewer has a claim that costs `LEAF` nodes.
const LEAF_EMPTIES: u32 = 35;
const LEAF: f64 = 1e6;

fn at_least_zero(position: Position) -> Problem {
    let question = Question { goal: Goal::at_least(0), all_moves: false, line: false };
    Problem { position, question }
}

fn games(empties: u32) -> impl Iterator<Item = Position> {
    naive::positions(3, empties..=empties).filter(|at| at.size() == Size::Eight && !at.must_pass())
}

/// The nodes of a proof in which the side that asks for 0 always wins, by its first move.
fn cost(position: &Position, threshold: i32) -> f64 {
    let below = position.children().map(|(_, child)| cost(&child, 2 - threshold));
    match position.empties() <= LEAF_EMPTIES {
        true => LEAF,
        false => below.take(if threshold == 0 { 1 } else { usize::MAX }).sum(),
    }
}

/// What a worker makes of `unit` in that proof, whose scouts predict `bias` times the real cost.
fn report(unit: Unit, bias: f64) -> Report {
    let (position, threshold) = (unit.claim.position, unit.claim.goal.beta());
    let mut report =
        Report { unit, nodes: 1, time: LEASE, proofs: Vec::new(), opinions: Vec::new() };
    let discs = |threshold| if threshold == 0 { 20 } else { -20 };
    if unit.scout_nodes == 0 {
        let value = Bounds::exact(Score::new(discs(threshold)).unwrap());
        let best = position.children().next().map(|(turn, _)| turn);
        report.proofs.push(Proof::new(position, value, best).unwrap());
        report.nodes = cost(&position, threshold) as u64;
        return report;
    }
    let opinion = |position, threshold, handicap: f64| {
        let nodes = (bias * handicap * cost(&position, threshold)) as f32;
        let (chance, effort) = (if threshold == 0 { 1.0 } else { 0.0 }, u64::MAX / 8);
        let prediction =
            Some(Prediction { threshold, nodes_if_yes: nodes, nodes_if_no: nodes, chance, effort });
        let estimate = Estimate { discs: discs(threshold), best: None };
        Opinion { prediction, ..Opinion::new(position, estimate, 0) }
    };
    let below = position.children().enumerate().map(|(place, (_, child))| {
        opinion(child, 2 - threshold, if threshold == 0 && place > 0 { 1e3 } else { 1.0 })
    });
    report.opinions.extend(below.chain([opinion(position, threshold, 1.0)]));
    report
}

/// A rig that probes, with a job of some thousands of leaves, and its root.
fn large_job(bias: f64) -> (Rig, Position) {
    let mut rig = Rig::new(bias * LEAF);
    rig.config.scheduler.sample = Settings::new(LEASE).sample;
    rig.restart();
    let root = games(LEAF_EMPTIES + 7).find(|at| outlook(at, 0).nodes > 1e10).unwrap();
    rig.submit(0, [at_least_zero(root)]);
    (rig, root)
}

/// Has one worker go on until job 1 has spent `nodes` or is done. Returns its units.
fn work(rig: &mut Rig, bias: f64, nodes: f64) -> Vec<Unit> {
    let (mut done, mut held) = (Vec::new(), rig.exchange(1, &[], Vec::new()).units);
    while !held.is_empty() && (rig.job(1).job.nodes as f64) < nodes {
        rig.now += LEASE / 8;
        let reports = held.iter().map(|&unit| report(unit, bias)).collect();
        done.append(&mut held);
        held = rig.exchange(1, &[], reports).units;
    }
    done
}

#[test]
fn after_a_tenth_the_forecast_has_lost_its_bias_and_its_interval_holds_the_end() {
    for bias in [0.25, 4.0] {
        let (mut rig, root) = large_job(bias);
        work(&mut rig, bias, cost(&root, 0) / 10.0);
        let early = rig.job(1).job.latest;
        work(&mut rig, bias, f64::INFINITY);
        let end = rig.job(1).job;
        let rest = (end.nodes - early.nodes) as f64;
        assert!(end.answered == 1 && end.left().nodes == 0.0, "{end:?}");
        assert!((0.67..1.5).contains(&(early.left.nodes / rest)), "{early:?} for {rest}");
        assert!((early.left.low..early.left.high).contains(&rest), "{early:?} for {rest}");
        assert!((0.7..1.3).contains(&(early.cost_ratio.unwrap() * bias)), "{early:?}");

        let history = rig.transaction().history(1).unwrap().unwrap();
        assert!(history.is_sorted_by(|a, b| a.nodes < b.nodes && a.date <= b.date));
        assert!((20..300).contains(&history.len()), "{}", history.len());
        assert_eq!((history[0].cost_ratio, history.last()), (None, Some(&end.latest)));
        assert!(
            history[0].left.high / history[0].left.low > 4.0 * early.left.high / early.left.low
        );
    }
}

#[test]
fn only_one_of_the_replies_that_must_all_be_refuted_is_charged_for_a_surprise() {
    let root = games(LEAF_EMPTIES + 1).find(|at| at.children().count() >= 12).unwrap();
    let (mut rig, mut problem) = (Rig::new(LEAF), at_least_zero(root));
    problem.question.goal = Goal::at_least(2);
    rig.submit(0, [problem]);
    let mut scouted = report(rig.exchange(1, &[], Vec::new()).units[0], 1.0);
    for opinion in scouted.opinions.iter_mut().filter(|opinion| opinion.position != root) {
        let reply = opinion.prediction.as_mut().unwrap();
        (reply.chance, reply.nodes_if_no) = (0.95, 8.0 * reply.nodes_if_yes);
    }
    rig.exchange(1, &[], vec![scouted]);
    // The sum of the replies' own mean costs would give 1.35.
    let ratio = rig.job(1).job.left().nodes / cost(&root, 2);
    assert!((0.9..1.1).contains(&ratio), "{ratio}");
}

#[test]
fn a_narrow_win_or_loss_is_also_charged_for_the_chance_of_a_draw() {
    let root = games(LEAF_EMPTIES + 1).find(|at| outlook(at, 0).discs.abs() < 2.0).unwrap();
    let forecast = |goal, discs: i32| {
        let (mut rig, mut problem) = (Rig::new(LEAF), at_least_zero(root));
        problem.question.goal = goal;
        rig.submit(0, [problem]);
        let scouted = report(rig.exchange(1, &[], Vec::new()).units[0], 1.0);
        let below = root.children().enumerate();
        let below = below.map(|(place, (_, child))| (child, 4 * place as i32 - discs));
        let opinions = below.chain([(root, discs)]).map(|(position, discs)| {
            Opinion::new(position, Estimate { discs, best: None }, 1 << 20)
        });
        rig.exchange(1, &[], vec![Report { opinions: opinions.collect(), ..scouted }]);
        rig.job(1).job.left().nodes
    };
    for (discs, threshold, expected) in
        [(-1, 0, 1.1..2.0), (1, 2, 1.1..2.0), (-20, 0, 0.99..1.05), (20, 2, 0.99..1.05)]
    {
        let ratio =
            forecast(Goal::WIN_DRAW_LOSS, discs) / forecast(Goal::at_least(threshold), discs);
        assert!(expected.contains(&ratio), "{ratio} at {discs}");
    }
}

#[test]
fn probes_go_below_most_replies_where_a_worker_would_stay_below_few() {
    let replies_reached = |sample| {
        let (mut rig, root) = large_job(1.0);
        rig.config.scheduler.sample = sample;
        rig.restart();
        let units = work(&mut rig, 1.0, cost(&root, 0) / 20.0);
        let replies = units.iter().map(|unit| unit.claim.position);
        HashSet::<_>::from_iter(replies.filter(|at| at.empties() == root.empties() - 2)).len()
    };
    let [plain, probing] = [0, 200].map(replies_reached);
    assert!(plain <= 2 && probing >= 5, "{plain} {probing}");
}

#[test]
fn a_restart_keeps_the_forecast_and_a_reader_of_the_database_sees_the_same() {
    let (mut rig, root) = large_job(4.0);
    work(&mut rig, 4.0, cost(&root, 0) / 10.0);
    let before = rig.job(1).job.left();
    assert_eq!(JobStatus::stored(&rig.transaction(), 1).unwrap().unwrap().job.left(), before);
    assert_eq!(Status::stored(&rig.transaction()).unwrap().left(), before);
    let tree = crate::tree::read(&rig.transaction(), &at_least_zero(root), 2, &Default::default());
    let tree = tree.unwrap();
    let replies = tree.branches[0].branches.iter().map(|branch| branch.work.nodes_left);
    assert!(tree.left == before && (replies.sum::<f64>() / before.nodes - 1.0).abs() < 1e-9);

    rig.restart();
    rig.round(None);
    let after = rig.job(1).job.left();
    let changes = [after.nodes / before.nodes, after.low / before.low, after.high / before.high];
    assert!(changes.iter().all(|it| (it - 1.0).abs() < 0.05), "{before:?} {after:?}");
}

#[test]
fn what_the_first_entries_of_a_long_list_take_is_applied_to_those_not_yet_read() {
    let (mut rig, positions) = (Rig::new(1e30), Vec::from_iter(games(30).take(400)));
    rig.submit(0, positions.iter().copied().map(at_least_zero));
    let (first, mut held) = (rig.job(1).job.left().nodes, rig.exchange(1, &[], Vec::new()).units);
    for _ in 0..2 {
        rig.now += LEASE / 8;
        let slowly = |&unit: &Unit| {
            let nodes = (5.0 * outlook(&unit.claim.position, 0).nodes) as u64;
            Report { nodes, ..report(unit, 1.0) }
        };
        held = rig.exchange(1, &[], held.iter().map(slowly).collect()).units;
    }
    let job = rig.job(1).job;
    let total = (job.nodes as f64 + job.left().nodes) / first;
    assert!(job.answered < 200 && (3.0..7.0).contains(&total), "{total}: {job:?}");
}
