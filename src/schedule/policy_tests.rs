//! Which work the scheduler chooses. `tests` checks that its answers are right whatever it chooses.

use rand::SeedableRng;
use rand_pcg::Pcg64;

use super::{model::*, simulation::*, *};
use crate::{
    analysis::Question,
    game::{Bounds, Goal, Position, Score, Size, naive},
    search::Estimate,
    store::{Problem, Proof},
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
    let opinion = |position, discs, best, effort| Opinion {
        position,
        estimate: Estimate { discs, best },
        effort,
    };
    let scored = || {
        position.children().enumerate().map(|(place, (turn, child))| (moves(place), turn, child))
    };
    let (discs, best, _) = scored().max_by_key(|scored| scored.0).unwrap();
    let below = scored().map(|(discs, _, child)| opinion(child, -discs, None, effort / 80));
    let opinions = below.chain([opinion(position, discs, Some(best), effort)]).collect();
    Report { unit, nodes: unit.proof_nodes, time: LEASE, proofs: Vec::new(), opinions }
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
        unit = rig.exchange(1, &[], vec![scouted(unit, &moves)]).units[0];
    }
    unit
}

#[test]
fn the_cheapest_likely_move_is_tried_and_not_the_best() {
    let cost = |child: Position| Model::default().nodes(Shape::of(&child), -21.0);
    let contrasts = naive::positions(3, 28..=30).filter(|root| root.size() == Size::Eight);
    let mut contrasts = contrasts.take(1000).filter_map(|root| {
        let costs = Vec::from_iter(children(root).into_iter().map(cost));
        let by_cost = |a: &usize, b: &usize| costs[*a].total_cmp(&costs[*b]);
        let (cheap, dear) = ((0..costs.len()).min_by(by_cost)?, (0..costs.len()).max_by(by_cost)?);
        (costs[dear] > 3.0 * costs[cheap]).then_some((root, cheap, dear))
    });
    let (root, cheap, dear) = contrasts.next().unwrap();
    for (values, chosen) in [([20, 22], cheap), ([-6, 6], dear)] {
        let value =
            |place| [cheap, dear].iter().position(|&p| p == place).map_or(-40, |i| values[i]);
        assert_eq!(split(&mut Rig::new(2.0), root, value).claim.position, children(root)[chosen]);
    }
}

#[test]
fn a_move_that_turns_out_badly_is_dropped_before_it_is_disproved() {
    let mut rig = Rig::new(1e6);
    let first = split(&mut rig, opening(), |place| [20, 10].get(place).copied().unwrap_or(-40));
    assert_eq!(first.claim.position, children(opening())[0]);
    let second = rig.exchange(1, &[], vec![scouted(first, |_| 30)]).units[0];
    assert_eq!(second.claim.position, children(opening())[1]);
}

#[test]
fn a_rival_that_may_be_cheaper_is_scouted_before_the_favourite_is_split() {
    // The first two moves of this root would cost the same for the same value.
    let cost = |child: &Position| Model::default().nodes(Shape::of(child), -5.0);
    let mut rng = Pcg64::seed_from_u64(1);
    let mut roots =
        std::iter::repeat_with(|| naive::random_game(&mut rng, Size::Eight, 54)).flatten();
    let is_even = |root: &Position| matches!(&children(*root)[..], [a, b, ..] if (cost(a) / cost(b) - 1.0).abs() < 0.01);
    let root = roots.find(is_even).unwrap();
    // A close rival is looked at, and a distant one is not.
    for (rival, expected) in [(6, &[1, 0][..]), (-10, &[1])] {
        let (mut rig, moves) = (Rig::new(1e6), children(root));
        let mut unit = split(&mut rig, root, |place| [rival, 6].get(place).copied().unwrap_or(-40));
        let mut seen = Vec::new();
        while let Some(place) = moves.iter().position(|&child| child == unit.claim.position) {
            seen.push(place);
            unit = rig.exchange(1, &[], vec![scouted(unit, |_| -4)]).units[0];
        }
        seen.dedup();
        assert_eq!(seen, expected);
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
    assert!(!rig.scheduler.has_work());

    rig.exchange(1, &[], vec![proved(first, 0)]);
    assert_eq!(Vec::from_iter(rig.scheduler.take_alerts()), [3]);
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
            let report = scouted(*unit, |place| value - 20 * place.min(1) as i32);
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
    assert!(rig.ledger().hint(&moves[0]).unwrap().is_some());

    rig.exchange(1, &[], vec![proved(rest[0], 30)]);
    assert_eq!((rig.job(job).job.answered, rig.job(job).job.proved), (1, 1));
    assert!(moves.iter().all(|child| rig.ledger().hint(child).unwrap().is_none()));
}

#[test]
fn memory_stays_bounded_in_a_proof_without_end() {
    let mut rig = Rig::new(Model::default().nodes(Shape::of(&opening()), 21.0) / 1e6);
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
        most = most.max(rig.scheduler.graph.nodes.len());
    }
    let job = rig.job(job).job;
    assert!(job.proved > 2000 && job.answered == 0 && most < 2000, "{job:?}, {most} nodes");
}
