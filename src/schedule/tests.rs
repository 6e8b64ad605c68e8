use std::{collections::HashSet, time::Duration};

use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;

use super::{rig::*, *};
use crate::{
    analysis::Question,
    coordinator::Event,
    game::{Bounds, Goal, Position, Size, naive},
    store::{Claim, JobState, Problem},
};

/// Units so large that nothing is split, and so small that all but the last moves are.
const LARGE: f64 = 1e9;
const TINY: f64 = 20.0;

fn game(seed: u64, empties: u32) -> Position {
    let mut rng = Pcg64::seed_from_u64(seed);
    let games = std::iter::repeat_with(|| naive::random_game(&mut rng, Size::Eight, empties));
    games.flatten().find(|position| position.children().count() > 2).unwrap()
}

fn random_problem(position: Position, rng: &mut Pcg64) -> Problem {
    let near = value(&position) + rng.random_range(-5..=5);
    let window = Goal::window(near - 4, near + 3).unwrap();
    let goals =
        [Goal::EXACT, Goal::WIN_DRAW_LOSS, Goal::at_least(near), Goal::at_most(near), window];
    let (all_moves, line) = (rng.random_bool(0.3), rng.random_bool(0.3));
    Problem { position, question: Question { goal: *goals.choose(rng).unwrap(), all_moves, line } }
}

#[derive(Default)]
struct Hand {
    session: SessionId,
    held: Vec<Unit>,
    reports: Vec<Report>,
}

/// Runs jobs to the end under every kind of fault. Returns the units in the order of their issue.
fn run_with_faults(seed: u64) -> Vec<Unit> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let mut rig = Rig::new(TINY);
    if seed % 10 == 9 {
        rig.config.scheduler.most_descents = 2;
        rig.restart();
    }
    let positions = naive::positions(seed, 0..=9).take(5).chain([game(seed, 9)]);
    let problems: Vec<_> = positions.map(|position| random_problem(position, &mut rng)).collect();
    // The jobs overlap, so each uses the other's results.
    let jobs = [rig.submit(0, problems[..4].to_vec()), rig.submit(1, problems[2..].to_vec())];
    let error = *[0, 4, 128].choose(&mut rng).unwrap();
    let mut hands: Vec<_> = (1..=4).map(|session| Hand { session, ..Hand::default() }).collect();
    let (mut in_flight, mut acknowledged, mut issued) =
        (Vec::<Call>::new(), Vec::new(), Vec::new());

    for step in 0.. {
        if jobs.iter().all(|&job| rig.job(job).job.state() == JobState::Done) {
            break;
        }
        assert!(step < 200_000, "seed {seed} does not finish");
        rig.now += Duration::from_millis(if rng.random_bool(0.005) { 20_000 } else { 100 });
        let hand = &mut hands[rng.random_range(0..4)];
        while !hand.held.is_empty() && rng.random_bool(0.7) {
            let unit = hand.held.remove(0);
            let proofs = vec![true_proof(unit.claim, 2 * rng.random_range(0..4))];
            hand.reports.push(
                match rng.random_bool(if unit.scout_nodes > 0 { 0.9 } else { 0.1 }) {
                    true => overrun(unit, error, &mut rng),
                    false => Report { proofs, ..settled(unit) },
                },
            );
        }
        let call = rig.call(hand.session, &hand.held, hand.reports.clone());
        match rng.random_range(0..100) {
            // The worker dies, and another takes its place.
            0..2 => *hand = Hand { session: 10 + step, ..Hand::default() },
            // The coordinator dies before its commit.
            2..4 => {
                let (event, time) =
                    (Event::Call { call, is_confined: false, ticket: () }, rig.time());
                rig.core.step(&rig.tables, [event], time).unwrap();
                rig.restart();
            }
            // The call is delayed, and the worker gives it up.
            4..12 => in_flight.push(call),
            // An old call arrives, perhaps not for the first time.
            12..20 => drop(in_flight.choose(&mut rng).map(|old| rig.deliver(old))),
            // The reply is lost.
            20..28 => drop(rig.deliver(&call)),
            _ => {
                let orders = rig.deliver(&call);
                acknowledged.extend(hand.reports.drain(..).flat_map(|report| report.proofs));
                for unit in &orders.units {
                    let known = rig.transaction().fact(&unit.claim.position).unwrap().bounds;
                    assert!(!unit.claim.goal.is_settled_by(known), "seed {seed} repeats work");
                }
                hand.held.retain(|unit| !orders.cancel.contains(&unit.id));
                hand.held.extend(&orders.units);
                issued.extend(orders.units);
            }
        }
    }

    problems.iter().for_each(|problem| rig.assert_answers(problem));
    for proof in acknowledged {
        let stored = rig.transaction().fact(proof.position()).unwrap().bounds;
        assert_eq!(stored.intersect(proof.bounds()), Some(stored), "seed {seed} lost a result");
    }
    for Unit { claim: Claim { position, .. }, .. } in &issued {
        let fact = rig.transaction().fact(position).unwrap();
        let reached =
            fact.best.map_or(value(position), |best| -value(&position.play(best).unwrap()));
        assert!(contains(fact.bounds, value(position)) && reached >= fact.bounds.lower().discs());
    }
    let again = rig.submit(0, problems);
    assert_eq!(rig.job(again).job.state(), JobState::Done, "seed {seed} would search again");
    rig.submit(0, [exact(Position::start(Size::Four))]);
    assert_eq!(rig.scheduler().graph.nodes.len(), 1, "seed {seed} keeps finished subtrees");
    issued
}

#[test]
fn answers_are_right_whatever_is_lost_repeated_reordered_or_misjudged() {
    let units: usize = (0..150).map(|seed| run_with_faults(seed).len()).sum();
    assert!(units > 150 * 50, "only {units} units: the positions are not being split");
}

#[test]
fn the_same_events_give_the_same_orders() {
    assert_eq!(run_with_faults(7), run_with_faults(7));
}

/// The units that one faultless worker is given for `position`, with a restart after each bundle
/// if `restarts`.
fn units_of(position: Position, restarts: bool) -> Vec<Unit> {
    let (mut rig, mut rng) = (Rig::new(TINY), Pcg64::seed_from_u64(0));
    rig.submit(0, [exact(position)]);
    let (mut all, mut reports) = (Vec::new(), Vec::new());
    loop {
        if restarts {
            rig.exchange(1, &[], std::mem::take(&mut reports));
            // The stand-in's costs are not real, and so neither is the correction learnt from them.
            let model = rig.scheduler().graph.planner.model.clone();
            rig.restart();
            rig.core.scheduler_mut().graph.planner.model = model;
        }
        let units = rig.exchange(1, &[], reports).units;
        if units.is_empty() {
            rig.assert_answers(&exact(position));
            return all;
        }
        let report = |&unit: &Unit| match unit.scout_nodes {
            0 => settled(unit),
            _ => overrun(unit, 0, &mut rng),
        };
        reports = units.iter().map(report).collect();
        all.extend(units);
    }
}

#[test]
fn restarts_repeat_no_finished_unit_and_symmetric_positions_are_searched_once() {
    let mut totals = (0, 0);
    for position in [Position::start(Size::Four), game(1, 10), game(2, 10)] {
        let (steady, restarted) = (units_of(position, false), units_of(position, true));
        let key =
            |unit: &Unit| (unit.claim.position.canonical().0, unit.claim.goal, unit.scout_nodes);
        for units in [&steady, &restarted] {
            assert_eq!(units.iter().map(key).collect::<HashSet<_>>().len(), units.len());
        }
        totals = (totals.0 + steady.len(), totals.1 + restarted.len());
    }
    assert!(totals.0 > 20 && totals.1 <= totals.0 * 5 / 4, "{totals:?}");
}

#[test]
fn a_silent_worker_loses_its_unit_and_its_late_result_still_counts() {
    let mut rig = Rig::new(LARGE);
    let job = rig.submit(0, [exact(game(3, 8))]);
    let first = rig.exchange(1, &[], Vec::new()).units[0];
    rig.now += LEASE;
    assert_eq!(rig.exchange(1, &[first], Vec::new()), Orders::default());
    rig.now += LEASE;
    assert_eq!(rig.exchange(2, &[], Vec::new()), Orders::default(), "the heartbeat renewed it");
    rig.now += Duration::from_secs(1);
    let second = rig.exchange(2, &[], Vec::new()).units[0];
    assert_eq!(second.claim, first.claim);

    rig.exchange(1, &[], vec![settled(first)]);
    assert_eq!(rig.job(job).job.state(), JobState::Done);
    assert_eq!(rig.exchange(2, &[second], Vec::new()).cancel, [second.id]);
}

#[test]
fn a_unit_in_flight_survives_a_restart_and_one_handed_back_is_reissued_at_once() {
    let mut rig = Rig::new(LARGE);
    rig.submit(0, [exact(game(4, 8))]);
    let unit = rig.exchange(1, &[], Vec::new()).units[0];
    rig.restart();
    assert_eq!(rig.exchange(1, &[unit], Vec::new()), Orders::default());
    assert_eq!(rig.exchange(2, &[], Vec::new()), Orders::default());

    let late_heartbeat = rig.call(1, &[unit], Vec::new());
    let goodbye = Call { is_leaving: true, ..rig.call(1, &[], Vec::new()) };
    assert_eq!(rig.deliver(&goodbye), Orders::default());
    assert_eq!(rig.deliver(&late_heartbeat), Orders::default());
    assert_eq!(rig.exchange(2, &[], Vec::new()).units[0].claim, unit.claim);
}

#[test]
fn priority_decides_and_pausing_takes_units_back() {
    let mut rig = Rig::new(LARGE);
    let (low, high) = (game(5, 8), game(6, 8));
    rig.submit(0, [exact(low)]);
    let urgent = rig.submit(1, [exact(high)]);
    let unit = rig.exchange(1, &[], Vec::new()).units[0];
    assert_eq!(unit.claim.position, high);

    rig.round(Event::SetState(urgent, JobState::Paused));
    assert_eq!(rig.exchange(1, &[unit], Vec::new()).cancel, [unit.id]);
    rig.restart();
    assert_eq!(rig.exchange(1, &[], Vec::new()).units[0].claim.position, low);
    assert_eq!(rig.exchange(2, &[], Vec::new()), Orders::default());
    rig.round(Event::SetState(urgent, JobState::Running));
    assert_eq!(rig.exchange(2, &[], Vec::new()).units[0].claim.position, high);
}

#[test]
fn a_long_batch_travels_in_bundles_through_a_small_window() {
    let mut rig = Rig::new(LARGE);
    let problems: Vec<_> = naive::positions(8, 3..=5).take(3000).map(exact).collect();
    let job = rig.submit(0, problems.clone());
    let (mut reports, mut calls) = (Vec::new(), 0);
    while rig.job(job).job.state() != JobState::Done {
        reports = rig.exchange(1, &[], reports).units.into_iter().map(settled).collect();
        calls += 1;
        assert!(calls < 60 && rig.scheduler().graph.nodes.len() < 400);
    }
    assert_eq!(rig.job(job).job.answered, 3000);
    problems.iter().for_each(|problem| rig.assert_answers(problem));
}

#[test]
fn a_bound_that_one_entry_derives_finishes_an_earlier_one_without_another_event() {
    let mut rig = Rig::new(LARGE);
    let parent = exact(game(9, 8));
    let job = rig.submit(0, [parent, Problem::lookup(parent.position, false)]);
    let reports = (0..).zip(parent.position.children()).map(|(id, (_, position))| {
        let claim = Claim { position, goal: Goal::EXACT };
        settled(Unit { id, claim, proof_nodes: 1, scout_nodes: 0 })
    });
    rig.exchange(1, &[], reports.collect());
    assert_eq!(rig.job(job).job.state(), JobState::Done);
}

#[test]
fn a_finished_proof_keeps_no_hints_but_its_roots_and_the_splits_of_dropped_lines() {
    for seed in 0..8 {
        let (mut rig, mut rng) = (Rig::new(TINY), Pcg64::seed_from_u64(seed));
        let (root, mut heard) = (game(seed, 9), HashSet::new());
        let job = rig.submit(0, [exact(root)]);
        let mut reports = Vec::new();
        while rig.job(job).job.state() != JobState::Done || rig.core.is_busy() {
            let units = rig.exchange(1, &[], reports).units.into_iter();
            reports = Vec::from_iter(units.map(|unit| match unit.scout_nodes {
                0 => settled(unit),
                _ => overrun(unit, 4, &mut rng),
            }));
            heard.extend(reports.iter().flat_map(|it| &it.opinions).map(|it| it.position));
        }
        assert!(heard.len() > 10, "seed {seed} was hardly split");
        let txn = rig.transaction();
        for position in heard.iter().filter(|&&position| position != root) {
            let is_open = txn.fact(position).unwrap().bounds == Bounds::unknown(Size::Eight);
            let hint = txn.hint(position).unwrap();
            assert!(hint.is_none_or(|hint| hint.is_split && is_open), "seed {seed}: {position}");
        }
    }
}
