//! Jobs that have a budget, or go in order of cost.

use std::time::Duration;

use rand::SeedableRng;
use rand_pcg::Pcg64;

use super::{rig::*, *};
use crate::{
    game::{Position, Size, naive},
    store::{Budget, JobId, JobState, Order},
    work::Opinion,
};

/// Different positions of 8x8 with a choice of moves.
fn games(seed: u64, empties: u32) -> impl Iterator<Item = Position> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let games = std::iter::repeat_with(move || naive::random_game(&mut rng, Size::Eight, empties));
    games.flatten().filter(|position| position.children().count() > 2)
}

/// A report that `unit` has used all its nodes in vain. Those near the end are settled instead.
fn outcome(unit: Unit) -> Report {
    let position = unit.claim.position;
    if position.empties() <= 6 {
        return settled(unit);
    }
    let estimate = crate::search::Estimate { discs: 0, best: None };
    let opinions = vec![Opinion::new(position, estimate, unit.scout_nodes)];
    let nodes = unit.proof_nodes + unit.scout_nodes;
    Report { unit, nodes, time: Duration::from_secs(1), proofs: Vec::new(), opinions }
}

/// Has three workers do `job` to its end, with a restart after every `period` rounds of calls.
/// Returns the units.
fn run(rig: &mut Rig, job: JobId, period: usize) -> Vec<Unit> {
    let (mut held, mut all) = ([const { Vec::<Unit>::new() }; 3], Vec::new());
    for round in 1..10_000 {
        if rig.job(job).job.state().is_final() {
            return all;
        }
        for (session, held) in (1..).zip(&mut held) {
            let mut call = rig.call(session, &[], held.drain(..).map(outcome).collect());
            call.is_leaving = round % period == 0;
            *held = rig.deliver(&call).units;
            all.extend(held.iter().copied());
        }
        if round % period == 0 {
            rig.restart();
        }
    }
    panic!("the job does not end: {:?}", rig.job(job));
}

#[test]
fn a_job_spends_its_nodes_and_no_more_however_often_it_restarts() {
    for (order, period) in [(Order::Input, 2), (Order::Cheapest, 3), (Order::Input, usize::MAX)] {
        let mut rig = Rig::new(1e6);
        let budget =
            Budget { max_nodes: Some(300_000_000), order: order.into(), ..Budget::default() };
        let job = rig.submit_within(0, budget, games(1, 40).take(3).map(exact));
        let units = run(&mut rig, job, period);
        let job = rig.job(job).job;
        assert!(job.state() == JobState::Cancelled && job.is_out_of_budget, "{job:?}");
        assert_eq!(job.nodes, units.into_iter().map(|unit| outcome(unit).nodes).sum::<u64>());
        assert!((300_000_000..300_000_010).contains(&job.nodes), "{job:?}");
        assert!(rig.scheduler().graph.nodes.is_empty() && !rig.scheduler().has_work());
    }
}

#[test]
fn an_entry_is_given_up_at_its_own_limit_and_the_others_are_answered() {
    for period in [2, usize::MAX] {
        let mut rig = Rig::new(1e6);
        let positions = games(1, 40).zip(games(2, 5)).take(35).flat_map(<[_; 2]>::from);
        let budget = Budget { entry_nodes: Some(20_000_000), ..Budget::default() };
        let id = rig.submit_within(0, budget, positions.map(exact));
        run(&mut rig, id, period);
        let job = rig.job(id).job;
        assert_eq!((job.answered, job.first_open, job.is_out_of_budget), (35, 70, true));
        for index in (0..70).step_by(2) {
            let spent = rig.transaction().entry(id, index).unwrap().spent.nodes;
            assert!((20_000_000..20_000_010).contains(&spent), "{index}: {spent}");
        }
    }
}

#[test]
fn a_budget_that_suffices_leaves_the_job_done() {
    let mut rig = Rig::new(1e6);
    let (max_nodes, entry_nodes) = (Some(30), Some(10));
    let budget = Budget { max_nodes, entry_nodes, deadline: Some(1), ..Budget::default() };
    let job = rig.submit_within(0, budget, games(3, 5).take(3).map(exact));
    run(&mut rig, job, usize::MAX);
    let job = rig.job(job).job;
    assert_eq!((job.state(), job.nodes, job.is_out_of_budget), (JobState::Done, 30, false));
}

#[test]
fn a_deadline_stops_the_units_waits_a_moment_for_them_and_outlasts_a_restart() {
    let start = || {
        let mut rig = Rig::new(1e30);
        let budget = Budget { deadline: Some(5000), ..Budget::default() };
        let job = rig.submit_within(0, budget, games(1, 40).take(1).map(exact));
        let unit = rig.exchange(1, &[], Vec::new()).units[0];
        rig.now += Duration::from_secs(5);
        (rig, job, unit)
    };
    let (mut rig, job, unit) = start();
    assert_eq!(rig.exchange(1, &[unit], Vec::new()).cancel, [unit.id]);
    assert_eq!(rig.exchange(2, &[], Vec::new()), Orders::default());
    assert_eq!(rig.job(job).job.state(), JobState::Running);
    let stopped = Report { unit, nodes: 77, time: LEASE, proofs: Vec::new(), opinions: Vec::new() };
    assert_eq!(rig.exchange(1, &[], vec![stopped]), Orders::default());
    assert!(rig.job(job).job.is_out_of_budget);
    assert_eq!(rig.transaction().entry(job, 0).unwrap().spent.nodes, 77);

    let (mut rig, job, _) = start();
    rig.now += Duration::from_secs(2);
    rig.round(None);
    assert!(rig.job(job).job.is_out_of_budget, "a silent worker holds the job up");

    let (mut rig, job, unit) = start();
    rig.restart();
    assert_eq!(rig.exchange(1, &[unit], Vec::new()).cancel, [unit.id]);
    assert!(rig.job(job).job.is_out_of_budget);
}

#[test]
fn the_cheap_entries_of_a_long_list_come_first_through_a_small_window() {
    for period in [40, usize::MAX] {
        let mut rig = Rig::new(1e6);
        let positions = games(1, 44).take(1500).chain(games(2, 5).take(300));
        let order = Order::Cheapest.into();
        let budget = Budget { max_nodes: Some(3000), order, ..Budget::default() };
        let job = rig.submit_within(0, budget, positions.map(exact));
        assert!(!rig.scheduler().has_work() && rig.scheduler().graph.nodes.len() < 200);
        run(&mut rig, job, period);
        assert_eq!(rig.job(job).job.answered, 300);
    }
}

#[test]
fn of_two_entries_whose_scouts_cost_the_same_the_cheaper_is_scouted_first() {
    let predicted = |position| {
        let mut rig = Rig::new(1e6);
        let job = rig.submit(0, [exact(position)]);
        rig.job(job).job.left().nodes
    };
    let costing = |nodes: std::ops::Range<f64>| {
        let mut positions = (26..36).flat_map(|empties| games(1, empties).take(100));
        positions.find(|&position| nodes.contains(&predicted(position))).unwrap()
    };
    let (dear, cheap) = (costing(1.2e9..2e9), costing(1.5e8..3e8));
    for positions in [[dear, cheap], [cheap, dear]] {
        let mut rig = Rig::new(1e6);
        let budget = Budget { order: Order::Cheapest.into(), ..Budget::default() };
        rig.submit_within(0, budget, positions.map(exact));
        let first = rig.exchange(1, &[], Vec::new()).units[0];
        assert!(first.scout_nodes > 0);
        assert_eq!(first.claim.position.canonical().0, cheap.canonical().0);
    }
}

#[test]
fn an_entry_that_turns_out_dear_yields_to_the_next() {
    let mut rig = Rig::new(1e6);
    let budget = Budget { order: Order::Cheapest.into(), ..Budget::default() };
    let positions = Vec::from_iter(games(1, 16).take(4));
    rig.submit_within(0, budget, positions.iter().copied().map(exact));
    let mut units = rig.exchange(1, &[], Vec::new()).units;
    // The first is left open, and so are all that travelled with it.
    let first = units.remove(0);
    let next = rig.exchange(1, &[], vec![Report { nodes: 1 << 30, ..outcome(first) }]).units[0];
    assert!(next.claim != first.claim && positions.contains(&next.claim.position));
}

#[test]
fn a_claim_whose_unit_was_handed_back_goes_on_from_the_parts_that_it_proved() {
    let (mut rig, mut rng) = (Rig::new(1e9), Pcg64::seed_from_u64(1));
    let root = games(4, 8).next().unwrap();
    rig.submit(0, [exact(root)]);
    let whole = rig.exchange(1, &[], Vec::new()).units[0];
    let part = root.children().next().unwrap().1;
    let proofs = vec![true_proof(crate::store::Claim { position: part, ..whole.claim }, 0)];
    let scout =
        rig.exchange(1, &[], vec![Report { proofs, nodes: 1 << 31, ..settled(whole) }]).units[0];
    assert!(scout.claim.position == root && scout.scout_nodes > 0);
    let units = rig.exchange(1, &[], vec![overrun(scout, 0, &mut rng)]).units;
    assert!(
        !units.is_empty() && units.iter().all(|unit| ![root, part].contains(&unit.claim.position))
    );
}
