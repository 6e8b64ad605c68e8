//! Trees of small databases that are written by hand.

use super::*;
use crate::{
    analysis::Question,
    game::{Score, Size, naive},
    search::Estimate,
    store::{Hint, MemoryTables, Proof, Source},
};

fn tree(tables: &MemoryTables, position: Position, goal: Goal, activity: &Activity) -> Tree {
    let question = Question { goal, all_moves: false, line: false };
    read(&Transaction::new(tables), &Problem { position, question }, 3, activity).unwrap()
}

fn states(branches: &[Branch]) -> Vec<State> {
    branches.iter().map(|branch| branch.state).collect()
}

fn solve(txn: &mut Transaction, position: Position) {
    let value = Bounds::exact(Score::new(naive::value(&position)).unwrap());
    let source = txn.source_id(&Source::import("oracle")).unwrap();
    txn.admit(&Proof::imported(position, value, None).unwrap(), source).unwrap();
}

#[test]
fn a_finished_proof_has_nothing_left_and_its_states_agree_with_the_values() {
    for position in naive::positions(31, 3..=7).filter(|it| !it.is_over()).take(60) {
        let (mut tables, value) = (MemoryTables::default(), naive::value(&position));
        tables.update(|txn| position.children().for_each(|(_, next)| solve(txn, next)));
        for goal in [Goal::EXACT, Goal::WIN_DRAW_LOSS, Goal::at_least(value - 4)] {
            let tree = tree(&tables, position, goal, &Activity::new());
            assert!(tree.is_settled && tree.trying.is_empty() && tree.work.nodes_left == 0.0);
            assert_eq!(tree.branches.len(), position.children().count());
            let asked = value.min(goal.beta());
            for Branch { bounds, state, .. } in &tree.branches {
                let score = bounds.value().unwrap().discs();
                match state {
                    State::Proven => assert!(score >= asked, "{position}"),
                    State::Refuted => assert!(score <= asked.max(goal.alpha()), "{position}"),
                    _ => assert!(asked <= -i32::from(position.size().squares()), "{position}"),
                }
            }
        }
    }
}

#[test]
fn an_open_proof_shows_its_line_its_workers_and_what_it_has_taken() {
    let (mut tables, start) = (MemoryTables::default(), Position::start(Size::Four));
    let (first, after) = start.children().nth(1).unwrap();
    let replies = Vec::from_iter(after.children());
    let split = |discs, chosen| Hint {
        is_split: true,
        chosen,
        ..Hint::new(Estimate { discs, best: None }, 1000)
    };
    tables.update(|txn| {
        txn.set_hint(&start, split(-10, Some(first)));
        txn.set_hint(&after, split(10, None));
        solve(txn, replies[0].1);
        [start, after, replies[2].1].iter().for_each(|it| txn.charge(it, 1, 700).unwrap());
    });
    let goal = Goal::at_least(-10);
    let stopped = tree(&tables, start, goal, &Activity::new());
    let [unneeded, waiting] = [State::Unneeded, State::Waiting];
    assert_eq!(states(&stopped.branches), [waiting, unneeded, unneeded, unneeded]);
    assert_eq!(states(&stopped.branches[0].branches), [waiting, waiting, State::Refuted]);
    assert_eq!(stopped.trying, [first, replies[2].0]);
    let spent = Vec::from_iter(stopped.branches.iter().map(|branch| branch.work.nodes_spent));
    assert_eq!((stopped.work.nodes_spent, spent), (700, vec![700, 0, 0, 0]));
    assert!(stopped.work.nodes_left > 0.0 && stopped.branches[0].work.estimate == Some(-10));

    let activity = [start, after, replies[1].1].map(|it| (it.canonical().0, 2)).into();
    let running = tree(&tables, start, goal, &activity);
    assert_eq!(states(&running.branches[0].branches), [State::Working, waiting, State::Refuted]);
    assert_eq!((running.trying, running.work.workers), (vec![first, replies[1].0], 2));
}
