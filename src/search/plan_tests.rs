//! The lookahead of a real solver, and proofs under cost models that are wildly wrong.

use std::{num::NonZeroUsize, sync::Arc};

use rand::{RngCore, SeedableRng};
use rand_pcg::Pcg64;

use super::{predictor::outlook, *};
use crate::{
    eval::{
        COSTS_MIN, CostModel, Model,
        quick::{OUTPUT_STEP, STEP},
    },
    game::{Goal, Position, Size, naive},
    kernel::Pages,
};

fn solver(threads: usize, hash_bytes: u64) -> Solver {
    let threads = NonZeroUsize::new(threads).unwrap();
    Solver::new(&SolverOptions { threads, hash_bytes, ..SolverOptions::default() }).unwrap()
}

fn open_positions(seed: u64, empties: u32) -> impl Iterator<Item = Position> {
    let is_open = |at: &Position| at.size() == Size::Eight && at.children().count() > 2;
    naive::positions(seed, empties..=empties).filter(is_open)
}

/// A model whose outputs are the prior's plus these.
fn shifted(outputs: [f32; 3]) -> Arc<Pages<CostModel>> {
    let mut model = CostModel::untrained().unwrap();
    for network in &mut model[0].wide {
        network.head.second_bias[0] = 1.0;
        for (weights, output) in network.head.outputs.iter_mut().zip(outputs) {
            weights[0] = output;
        }
    }
    for network in &mut model[0].quick {
        network.is_trained[0] = 1;
        // The first unit is always 16.
        network.counts[0].iter_mut().for_each(|row| row[0] = (16.0 / STEP) as i16);
        for (weights, output) in network.outputs.iter_mut().zip(outputs) {
            weights[0] = (output / 16.0 / OUTPUT_STEP) as i16;
        }
    }
    Arc::new(model)
}

#[test]
fn a_lookahead_spends_what_it_reports_with_any_threads_and_even_when_its_graph_is_full() {
    let position = open_positions(63, 44).next().unwrap();
    let threshold = (outlook(&position, 0).discs as i32 - 12) & !1;
    for (threads, hash_bytes) in [(1, 1 << 26), (1, 1 << 16), (8, 1 << 26), (8, 1 << 16)] {
        let control = Control::default();
        let plan = solver(threads, hash_bytes).plan(&position, threshold, 1_000_000, &control);
        for nodes in [plan.effort, control.nodes()] {
            assert!((950_000..1_250_000).contains(&nodes), "{threads} {hash_bytes}: {nodes}");
        }
        assert_eq!(plan.moves.len(), position.children().count());
        assert!(plan.moves.is_sorted_by_key(|(_, outlook)| outlook.price()));
    }
}

#[test]
fn a_lookahead_that_runs_out_of_questions_reports_only_what_it_has_spent() {
    let (position, control) =
        (open_positions(60, COSTS_MIN + 6).next().unwrap(), Control::default());
    let plan = solver(1, 1 << 24).plan(&position, 0, 1 << 30, &control);
    assert!(plan.effort.max(control.nodes()) < 100_000, "{} {}", plan.effort, control.nodes());
}

#[test]
fn a_move_that_the_table_has_proved_comes_first_and_is_free() {
    let (mut solver, control) = (solver(1, 1 << 24), Control::default());
    let position = open_positions(61, 16).next().unwrap();
    let &(last, before) = solver.plan(&position, -62, 0, &control).moves.last().unwrap();
    assert!(before.nodes > 0.0);
    let reply = solver.solve(&position.play(last).unwrap(), Goal::at_most(62), &control);
    assert!(reply.bounds.upper().discs() <= 62);
    let (first, after) = solver.plan(&position, -62, 0, &control).moves[0];
    assert_eq!((first, after.nodes, after.chance), (last, 0.0, 1.0));
}

#[test]
fn no_cost_model_changes_an_answer() {
    let mut random = CostModel::untrained().unwrap();
    Pcg64::seed_from_u64(62).fill_bytes(bytemuck::bytes_of_mut(&mut random[0]));
    // Besides noise: so hopeful that its choices overrun, and so gloomy that it fills its graph.
    let models = [Arc::new(random), shifted([-1.5, -1.5, 30.0]), shifted([5.0, 5.0, 0.0])];
    let control = Control::default();
    // With costs this low nothing is planned.
    let mut plain = solver(1, 1 << 24).with_costs(shifted([-60.0, -60.0, 0.0]));
    for (i, position) in open_positions(62, 20).take(6).enumerate() {
        let value = plain.solve(&position, Goal::EXACT, &control).bounds.lower().discs();
        let mut planning = solver(1 + i / 3 * 2, 1 << 20).with_costs(models[i % 3].clone());
        for goal in [Goal::at_least(value - 16), Goal::at_most(value), Goal::at_least(value)] {
            let Solution { bounds, best, .. } = planning.solve(&position, goal, &control);
            let lower = bounds.lower().discs();
            assert!(goal.is_settled_by(bounds), "{position} {goal:?}");
            assert!((lower..=bounds.upper().discs()).contains(&value), "{position}: {bounds}");
            if let Some(best) = best {
                let reply =
                    plain.solve(&position.play(best).unwrap(), Goal::at_most(-lower), &control);
                assert!(reply.bounds.upper().discs() <= -lower, "{position} {best:?}");
            }
        }
    }
}
