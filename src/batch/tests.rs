use std::{collections::HashSet, num::NonZeroUsize, sync::mpsc, thread};

use super::*;
use crate::{
    analysis::Analysis,
    game::{Goal, Size, naive},
    search::SolverOptions,
};

fn solver(threads: usize, hash_bytes: u64) -> Solver {
    let threads = NonZeroUsize::new(threads).unwrap();
    Solver::new(&SolverOptions { threads, hash_bytes, ..SolverOptions::default() }).unwrap()
}

fn outcomes(solver: &mut Solver, tasks: &[Task], budget: SearchBudget) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    let take = |outcome| outcomes.push(outcome);
    solver.solve_each(tasks.iter().copied(), &budget, &Control::default(), take).unwrap();
    outcomes
}

fn unreachable(_: &mut Solver, _: Task, _: &Control) -> Result<Analysis, Contradiction> {
    panic!("a small entry was given all the threads")
}

#[test]
fn threads_change_neither_the_values_nor_their_order() {
    let question = Question::new(Goal::EXACT).with_all_moves().with_line();
    let tasks: Vec<_> = naive::positions(7, 0..=11).take(400).map(|at| (at, question)).collect();
    let values = |outcomes: &[Outcome]| {
        Vec::from_iter(outcomes.iter().map(|it| (it.position, it.bounds, it.moves.clone())))
    };
    let alone = outcomes(&mut solver(1, 1 << 20), &tasks, SearchBudget::default());
    assert!(alone.iter().zip(&tasks).all(|(it, task)| it.position == task.0 && it.is_settled));
    // The smaller table fills, so that the threads are given back many times.
    for hash_bytes in [1 << 10, 1 << 20] {
        let together = outcomes(&mut solver(3, hash_bytes), &tasks, SearchBudget::default());
        assert_eq!(values(&together), values(&alone));
        assert!(together.iter().all(|outcome| outcome.is_settled));
    }
}

#[test]
fn a_large_entry_takes_its_turn_and_a_budget_leaves_it_unsettled() {
    let question = Question::new(Goal::EXACT);
    let mut tasks: Vec<_> = naive::positions(8, 4..=8).take(30).map(|at| (at, question)).collect();
    tasks[11].0 = Position::start(Size::Eight);
    let budget = SearchBudget { entry_nodes: Some(100_000), ..SearchBudget::default() };
    let outcomes = outcomes(&mut solver(2, 1 << 20), &tasks, budget);
    assert!(outcomes.iter().map(|it| it.position).eq(tasks.iter().map(|task| task.0)));
    assert!(outcomes.iter().map(|it| it.is_settled).eq((0..30).map(|place| place != 11)));
}

#[test]
fn an_answer_never_waits_for_the_next_entry() {
    let task = (naive::positions(9, 8..=8).next().unwrap(), Question::new(Goal::EXACT));
    let (answered, answers) = mpsc::channel();
    let items = (0..50).map(move |place| {
        if place > 0 {
            assert_eq!(answers.recv_timeout(Duration::from_secs(120)), Ok(place - 1));
        }
        (place, (place > 0).then_some(task))
    });
    let mut taken = 0;
    let take = |place, _| {
        taken += 1;
        let _ = answered.send(place);
        Ok(())
    };
    let batch = Batch::new(&SearchBudget::default(), &Control::default());
    batch.run(&mut solver(3, 1 << 20), items, unreachable, take).unwrap();
    assert_eq!(taken, 50);
}

#[test]
fn small_entries_are_spread_over_the_threads_until_a_cancel() {
    let task = (naive::positions(9, 8..=8).next().unwrap(), Question::new(Goal::EXACT));
    let (control, mut readers) = (Control::default(), HashSet::new());
    let endless = std::iter::from_fn(|| {
        readers.insert(thread::current().id());
        if readers.len() == 3 {
            control.cancel();
        }
        Some(((), Some(task)))
    });
    let items = [((), None)].into_iter().chain(endless.take(10_000_000));
    let batch = Batch::new(&SearchBudget::default(), &control);
    batch.run(&mut solver(3, 1 << 20), items, unreachable, |(), _| Ok(())).unwrap();
    assert_eq!(readers.len(), 3);
}
