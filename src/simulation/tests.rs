use std::{collections::BTreeSet, num::NonZeroUsize};

use super::{cluster::Cluster, invariants::Violation, model::FITTED, planted::Planted, *};
use crate::{
    game::{Goal, Position},
    schedule::UnitSizes,
    search::{Solver, SolverOptions},
};

/// A perfect game of 8x8, up to `empties` empty squares.
fn game(empties: usize) -> Position {
    "f5d6c3d3c4f4f6f3e6e7d7c5b6d8c6c7d2b5a5a6a7g5e3b4c8g6g4c2e8d1f7e2"[..2 * (60 - empties)]
        .parse()
        .unwrap()
}

#[test]
fn through_faults_answers_are_right_and_nothing_acknowledged_is_lost() {
    let run = |seed| with_faults(seed).unwrap_or_else(|failure| panic!("seed {seed}: {failure}"));
    let runs = Vec::from_iter((1..=120).map(run));
    let sum = |field: fn(&RunTotals) -> u64| runs.iter().map(field).sum::<u64>();
    assert!(sum(|run| run.proofs) > 500 && sum(|run| run.disturbed_messages) > 500);
    assert!(sum(|run| run.worker_faults) > 40 && sum(|run| run.lost_rounds) > 20);
    assert!(
        sum(|run| run.lies) > 100
            && sum(|run| run.disputes) > 10
            && sum(|run| run.jobs_out_of_budget) > 3
    );
    assert!(
        sum(|run| run.crashes_in_audits.min(run.crashes_in_disputes)) > 0
            && sum(|run| run.crashes_in_revocations) > 5
    );
}

/// A change to the search or the scheduler can take a seed away from its event. `simulate faults
/// --json` counts each event, so run it on ever fewer seeds to find another.
#[test]
fn rare_turns_of_events_end_well() {
    type Count = fn(&RunTotals) -> u64;
    let events: [(&str, Count, &[u64]); 3] = [
        ("borrowed_steps", |run| run.borrowed_steps, &[7, 44]),
        ("late_first_reports", |run| run.late_first_reports, &[45]),
        ("stray_lies", |run| run.stray_lies, &[53, 67]),
    ];
    for (event, count, seeds) in events {
        for &seed in seeds {
            let run = with_faults(seed).unwrap_or_else(|failure| panic!("seed {seed}: {failure}"));
            assert!(count(&run) > 0, "seed {seed} no longer has any {event}");
        }
    }
}

/// A seed comes to this about once in 100,000, so here the jobs end before the liar can report.
#[test]
fn a_clean_up_that_finds_nobody_to_revoke_ends_the_run() {
    let has_liar = |(setup, _): &(cluster::Setup, _)| {
        setup.slots[0].conduct == conduct::Conduct::Lies && setup.audit == [0.0; 2]
    };
    let (mut setup, world) = (1..).map(scenario::draw).find(has_liar).unwrap();
    setup.faults = Default::default();
    setup.jobs.iter_mut().for_each(|job| job.budget.deadline = Some(0));
    assert_eq!(Cluster::run(&setup, &world).unwrap().0.empty_clean_ups, 1);
}

#[test]
fn a_seed_always_gives_the_same_run() {
    for seed in 41..=45 {
        assert_eq!(with_faults(seed).unwrap(), with_faults(seed).unwrap());
    }
    let [first, second] = [(); 2]
        .map(|()| Scale::new(game(28), Goal::EXACT, 1).run(50, UnitSizes::default()).unwrap());
    assert_eq!(first, second);
}

#[test]
fn the_checks_notice_a_disk_that_lies_and_answers_for_another_game() {
    let lies = |seed| {
        let (mut setup, world) = scenario::draw(seed);
        setup.faults.false_sync = 0.05;
        matches!(Cluster::run(&setup, &world), Err(Violation::Lost(..)))
    };
    assert!((1..=10).any(lies));

    let (setup, world) = scenario::draw(2);
    let (_, disk) = Cluster::run(&setup, &world).unwrap();
    let planted = world::Values::Planted(Planted::new(FITTED.child.clone(), 1));
    let audited = invariants::answers(&disk.transaction(), &mut world::World::new(planted, 1));
    assert!(matches!(audited, Err(Violation::Wrong(_))));
}

#[test]
fn more_workers_finish_sooner_even_ten_thousand() {
    let game = Scale::new(game(30), Goal::WIN_DRAW_LOSS, 1);
    let sizes = UnitSizes { smallest: 5e7, largest: 1e8 };
    let [one, few, crowd] = [1, 8, 10_000].map(|workers| game.run(workers, sizes).unwrap());
    assert!(one.busy <= one.elapsed && one.busy > one.elapsed.mul_f64(0.95), "{one:?}");
    assert!(few.elapsed.max(crowd.elapsed) < one.elapsed / 3, "{one:?} {few:?} {crowd:?}");
}

#[test]
fn a_virtual_scout_predicts_the_cost_of_each_move_of_a_clear_claim_and_of_a_close_one() {
    let planted = world::Values::Planted(Planted::new(FITTED.child.clone(), 1));
    let (mut world, position) = (world::World::new(planted, 1), game(40));
    let mut kinds = BTreeSet::new();
    for threshold in (-60..=60).step_by(2) {
        let claim = crate::store::Claim { position, goal: Goal::at_least(threshold) };
        let unit = crate::schedule::Unit { id: 1, claim, proof_nodes: 1, scout_nodes: 1 << 20 };
        let opinions = world.search(unit, 1e7).opinions;
        assert_eq!(opinions.len(), position.children().count() + 1);
        assert!(opinions.iter().all(|opinion| opinion.prediction.is_some()), "{opinions:?}");
        let own = opinions.last().unwrap();
        kinds.insert(own.prediction.unwrap().effort > own.effort);
    }
    assert_eq!(kinds.len(), 2, "some are scouted for their cost, and some for their value");
}

#[test]
fn planted_values_obey_the_minimax_rule_across_transpositions() {
    let mut planted = Planted::new(FITTED.child.clone(), 1);
    let (mut layer, mut transpositions) = (BTreeSet::from([game(40)]), 0);
    for _ in 0..4 {
        let mut next = BTreeSet::new();
        for position in &layer {
            let value = planted.settle(position);
            let best = position.children().map(|(_, child)| -planted.settle(&child)).max();
            assert_eq!(best, Some(value), "{position}");
            transpositions += position.children().filter(|(_, child)| !next.insert(*child)).count();
        }
        layer = next;
    }
    assert!(transpositions > 500, "{transpositions}");
}

#[test]
fn least_squares_finds_a_line_and_refuses_what_fixes_none() {
    let line = |x: f64, off: f64| ([1.0, x], 3.0 - 2.0 * x + off);
    let fit = fit::regress(vec![
        line(0.0, 1.0),
        line(0.0, -1.0),
        line(5.0, 1.0),
        line(5.0, -1.0),
        line(2.0, 0.0),
    ])
    .unwrap();
    assert_eq!((fit.coefficients, fit.spread), (vec![3.0, -2.0], 1.1547));
    assert!(fit::regress(vec![line(1.0, 0.0); 5]).is_none());
}

#[test]
fn a_small_survey_gives_a_model_whose_values_are_spread_like_real_ones() {
    let options = SolverOptions {
        threads: NonZeroUsize::MIN,
        hash_bytes: 1 << 20,
        ..SolverOptions::default()
    };
    let mut survey = Survey::new(Solver::new(&options).unwrap(), vec![game(28)], 15, 1);
    for _ in 0..20 {
        survey.add_claim();
        survey.add_family();
    }
    let fitted = fit(&survey).unwrap();
    assert!(fitted.model.cost.coefficients[1] > 0.3, "{:?}", fitted.model.cost);
    assert!((fitted.planted.mean_loss / fitted.real.mean_loss - 1.0).abs() < 0.3);
}
