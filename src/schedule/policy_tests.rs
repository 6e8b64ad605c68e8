//! Which work the scheduler chooses. `tests` checks that its answers are right whatever it chooses.

use super::{rig::*, *};
use crate::{
    analysis::Question,
    game::{Bounds, Goal, Position, Score, Size},
    search::{Estimate, outlook},
    store::{Prediction, Problem, Proof},
    work::Opinion,
};

/// A position far from the end, with moves that are not symmetric.
fn opening() -> Position {
    let last_child = |position: Position, _| position.children().last().unwrap().1;
    (0..6).fold(Position::start(Size::Eight), last_child)
}

fn children(position: Position) -> Vec<Position> {
    position.children().map(|(_, child)| child).collect()
}

fn at_least_zero(position: Position) -> Problem {
    Problem {
        position,
        question: Question { goal: Goal::at_least(0), all_moves: false, line: false },
    }
}

/// A report that `unit` ran out of nodes, and that its moves look worth `moves`, in their order.
fn scouted(unit: Unit, moves: impl Fn(usize) -> i32) -> Report {
    let (position, effort) = (unit.claim.position, unit.scout_nodes.max(unit.proof_nodes));
    let opinion =
        |position, discs, best, effort| Opinion::new(position, Estimate { discs, best }, effort);
    let scored = || {
        position.children().enumerate().map(|(place, (turn, child))| (moves(place), turn, child))
    };
    let (discs, best, _) = scored().max_by_key(|scored| scored.0).unwrap();
    let below = scored().map(|(discs, _, child)| opinion(child, -discs, None, effort / 80));
    let opinions = below.chain([opinion(position, discs, Some(best), effort)]).collect();
    Report { unit, nodes: unit.proof_nodes, time: LEASE, proofs: Vec::new(), opinions }
}

/// As [`scouted`], with the same cost for every move, so that only their values tell them apart.
fn valued(unit: Unit, moves: impl Fn(usize) -> i32) -> Report {
    let (mut report, asked) = (scouted(unit, moves), unit.claim.goal.beta());
    for Opinion { position, prediction, .. } in &mut report.opinions {
        let threshold = if *position == unit.claim.position { asked } else { 2 - asked };
        let nodes = 10_f32.powi(position.empties() as i32 - 30);
        *prediction = Some(Prediction {
            threshold,
            nodes_if_yes: nodes,
            nodes_if_no: nodes,
            chance: 0.5,
            effort: 0,
        });
    }
    report
}

/// A report that `unit` was scouted by lookahead, and that its `moves` have these costs and chances.
fn planned(unit: Unit, moves: impl Fn(usize) -> (f32, f32)) -> Report {
    let (position, threshold) = (unit.claim.position, unit.claim.goal.beta());
    let opinion = |position, threshold, (nodes, chance): (f32, f32), effort| {
        let estimate = Estimate { discs: if chance > 0.5 { 20 } else { -20 }, best: None };
        let prediction =
            Some(Prediction { threshold, nodes_if_yes: nodes, nodes_if_no: nodes, chance, effort });
        Opinion { prediction, ..Opinion::new(position, estimate, 0) }
    };
    let all = Vec::from_iter((0..position.children().count()).map(moves));
    let likely = all.iter().copied().filter(|it| it.1 > 0.5).min_by(|a, b| a.0.total_cmp(&b.0));
    let own = likely.unwrap_or((all.iter().map(|it| it.0).sum(), 0.01));
    let below = children(position).into_iter().zip(all).map(|(child, (nodes, chance))| {
        opinion(child, 2 - threshold, (nodes, 1.0 - chance), u64::MAX / 8)
    });
    let opinions = below.chain([opinion(position, threshold, own, u64::MAX / 8)]).collect();
    Report { opinions, nodes: 1, ..scouted(unit, |_| 0) }
}

/// Asks whether the opening is worth 0, and has worker 1 say that its first moves have `costs` and
/// chances, and the rest no chance. Returns the first unit below it.
fn split_by_cost(rig: &mut Rig, costs: &[(f32, f32)]) -> Unit {
    rig.submit(0, [at_least_zero(opening())]);
    // As an overrun, so that it is split however cheap it looks.
    let unit = Unit { scout_nodes: 0, ..rig.exchange(1, &[], Vec::new()).units[0] };
    let report = planned(unit, |place| costs.get(place).copied().unwrap_or((1e15, 0.001)));
    rig.exchange(1, &[], vec![report]).units[0]
}

/// Has worker 1 say that the replies to the move of `unit` all fail, and cost `nodes` in all.
/// Returns its next unit.
fn refutable(rig: &mut Rig, unit: Unit, nodes: f32) -> Unit {
    let each = nodes / unit.claim.position.children().count() as f32;
    let mut report = planned(unit, |_| (each, 0.001));
    // The scout's own sum is beside the point: the scheduler backs up the replies.
    report.opinions.last_mut().unwrap().prediction = None;
    rig.exchange(1, &[], vec![report]).units[0]
}

/// A report that settles `unit` as if its position were worth `discs`.
fn proved(unit: Unit, discs: i32) -> Report {
    let position = unit.claim.position;
    let best = position.children().next().map(|(turn, _)| turn);
    let proof = Proof::new(position, Bounds::exact(Score::new(discs).unwrap()), best).unwrap();
    Report { proofs: vec![proof], opinions: Vec::new(), ..scouted(unit, |_| 0) }
}

/// Asks whether `root` is worth 0, and has worker 1 say that its moves look worth `moves`. Returns
/// the first unit below it.
fn split(rig: &mut Rig, root: Position, moves: impl Fn(usize) -> i32) -> Unit {
    rig.submit(0, [at_least_zero(root)]);
    let mut unit = rig.exchange(1, &[], Vec::new()).units[0];
    while unit.claim.position == root {
        unit = rig.exchange(1, &[], vec![valued(unit, &moves)]).units[0];
    }
    unit
}

#[test]
fn the_move_of_least_cost_for_its_chance_is_tried_and_prices_the_job() {
    for (chance, chosen) in [(0.6, 1), (0.1, 0)] {
        let mut rig = Rig::new(1e6);
        let unit = split_by_cost(&mut rig, &[(4e12, 0.999), (1e12, chance)]);
        assert_eq!(unit.claim.position, children(opening())[chosen]);
        assert!((2e12..6e12).contains(&rig.job(1).job.left().nodes), "{:?}", rig.job(1));
    }
}

#[test]
fn a_choice_is_kept_across_a_restart_until_its_parts_cost_twice_a_rival() {
    for (nodes, is_kept) in [(3e12, true), (6e12, false)] {
        let (mut rig, moves) = (Rig::new(1e6), children(opening()));
        let first = split_by_cost(&mut rig, &[(1e12, 0.999), (2e12, 0.999)]);
        let next = refutable(&mut rig, first, nodes);
        assert_eq!(children(moves[0]).contains(&next.claim.position), is_kept);
        assert_eq!(next.claim.position == moves[1], !is_kept);

        let before = rig.job(1).job.left().nodes;
        rig.restart();
        rig.round(None);
        assert!((rig.job(1).job.left().nodes / before - 1.0).abs() < 0.2);
        assert_eq!(rig.exchange(2, &[], Vec::new()).units[0].claim, next.claim);
    }
}

#[test]
fn a_move_that_overruns_is_left_for_a_rival() {
    let (mut rig, moves) = (Rig::new(1e9), children(opening()));
    let first = split_by_cost(&mut rig, &[(1e8, 0.999), (9e8, 0.999)]);
    assert_eq!((first.claim.position, first.scout_nodes), (moves[0], 0));
    let overrun = Report { nodes: first.proof_nodes, ..planned(first, |_| (1e7, 0.001)) };
    let next = rig.exchange(1, &[], vec![overrun]).units[0].claim.position;
    assert!(next == moves[1] || children(moves[1]).contains(&next));
}

#[test]
fn a_claim_that_another_job_needs_is_preferred_to_one_a_little_cheaper() {
    let (mut rig, moves) = (Rig::new(1e6), children(opening()));
    let question = Question { goal: Goal::at_least(2), all_moves: false, line: false };
    rig.submit(-1, [Problem { position: moves[1], question }]);
    let unit = split_by_cost(&mut rig, &[(2e12, 0.999), (3e12, 0.999)]);
    assert_eq!(unit.claim.position, moves[1]);
}

#[test]
fn a_move_that_turns_out_badly_is_dropped_before_it_is_disproved() {
    let mut rig = Rig::new(1e6);
    let first = split(&mut rig, opening(), |place| [20, 10].get(place).copied().unwrap_or(-40));
    assert_eq!(first.claim.position, children(opening())[0]);
    let second = rig.exchange(1, &[], vec![valued(first, |_| 30)]).units[0];
    assert_eq!(second.claim.position, children(opening())[1]);
}

#[test]
fn a_rival_that_may_be_cheaper_is_scouted_before_the_favourite_is_split() {
    // A close rival is looked at, and a distant one is not.
    for (rival, is_scouted) in [(1.5e12, true), (3e12, false)] {
        let (mut rig, moves) = (Rig::new(1e6), children(opening()));
        rig.submit(0, [at_least_zero(opening())]);
        let root = rig.exchange(1, &[], Vec::new()).units[0];
        let mut brief =
            planned(root, |place| ([1e12, rival].get(place).copied().unwrap_or(1e15), 0.999));
        for child in &mut brief.opinions[..moves.len()] {
            child.prediction.as_mut().unwrap().effort = 1;
        }
        let first = rig.exchange(1, &[], vec![brief]).units[0];
        assert_eq!(first.claim.position, moves[0]);
        let each = 1e12 / children(moves[0]).len() as f32;
        let next = rig.exchange(1, &[], vec![planned(first, |_| (each, 0.001))]).units[0];
        assert_eq!(next.claim.position == moves[1], is_scouted);
    }
}

#[test]
fn a_second_move_goes_only_to_a_worker_that_no_job_needs() {
    let mut rig = Rig::new(1e6);
    let first = split(&mut rig, opening(), |place| if place < 2 { 0 } else { -40 });
    let chore = Position::start(Size::Six);
    rig.submit(-1, [at_least_zero(chore)]);
    assert_eq!(rig.exchange(2, &[], Vec::new()).units[0].claim.position, chore);
    let second = rig.exchange(3, &[], Vec::new()).units[0];
    assert!(
        children(opening())[..2].contains(&second.claim.position) && second.claim != first.claim
    );
    assert!(!rig.scheduler().has_work());

    rig.exchange(1, &[], vec![proved(first, 0)]);

    assert_eq!(rig.exchange(3, &[second], Vec::new()).cancel, [second.id]);
}

#[test]
fn the_likeliest_exception_goes_first_and_each_worker_stays_in_its_subtree() {
    let mut rig = Rig::new(1e6);
    let mut units = vec![split(&mut rig, opening(), |place| if place == 2 { -10 } else { -30 })];
    assert_eq!(units[0].claim.position, children(opening())[2]);
    units.push(rig.exchange(2, &[], Vec::new()).units[0]);
    for round in 0..6 {
        for (session, unit) in (1..).zip(&mut units) {
            let value = if round % 2 == 0 { 30 } else { -30 };
            let report = valued(*unit, |place| if place == 0 { value } else { -30 });
            let next = rig.exchange(session, &[], vec![report]).units[0];
            assert!(children(unit.claim.position).contains(&next.claim.position));
            *unit = next;
        }
    }
}

#[test]
fn an_overrun_is_split_and_what_it_proved_is_not_asked_again() {
    let mut rig = Rig::new(1e30);
    let job = rig.submit(0, [at_least_zero(opening())]);
    let whole = rig.exchange(1, &[], Vec::new()).units[0];
    assert_eq!(whole.scout_nodes, 0);
    let moves = children(opening());
    let refuted = |&position| {
        proved(Unit { claim: crate::store::Claim { position, ..whole.claim }, ..whole }, 30)
    };
    let proofs = moves[1..].iter().flat_map(|child| refuted(child).proofs).collect();
    let rest =
        rig.exchange(1, &[], vec![Report { proofs, nodes: 1000, ..scouted(whole, |_| -30) }]).units;
    assert_eq!(Vec::from_iter(rest.iter().map(|unit| unit.claim.position)), moves[..1]);
    assert!(rig.transaction().hint(&moves[0]).unwrap().is_some());

    rig.exchange(1, &[], vec![proved(rest[0], 30)]);
    assert_eq!((rig.job(job).job.answered, rig.job(job).job.proved), (1, 1));
    assert!(moves.iter().all(|child| rig.transaction().hint(child).unwrap().is_none()));
}

#[test]
fn memory_stays_bounded_in_a_proof_without_end() {
    let mut rig = Rig::new(outlook(&opening(), -20).nodes / 1e6);
    let job = rig.submit(0, [at_least_zero(opening())]);
    let (mut held, mut most) = (vec![Vec::<Unit>::new(); 4], 0);
    for call in 0..4000 {
        let report = |&unit: &Unit| {
            // The side that asks for 0 is 20 discs ahead everywhere.
            let discs = if unit.claim.goal.beta() == 0 { 20 } else { -20 };
            if unit.scout_nodes > 0 { scouted(unit, |_| discs) } else { proved(unit, discs) }
        };
        let reports = held[call % 4].iter().map(report).collect();
        held[call % 4] = rig.exchange(1 + call as u64 % 4, &[], reports).units;
        most = most.max(rig.scheduler().graph.nodes.len());
        // These made-up proofs contradict the rules now and then, so the job meets disputes too.
        assert!(rig.job(job).job.left().nodes > 0.0, "no forecast after call {call}");
    }
    let job = rig.job(job).job;
    assert!(job.proved > 1500 && job.answered == 0 && most < 2000, "{job:?}, {most} nodes");
}
