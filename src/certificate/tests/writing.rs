//! What the writer makes of a database.

use super::*;
use crate::certificate::write::WriteError;
use crate::{
    analysis::Question,
    game::Size,
    search::Control,
    store::{MemoryTables, Problem, Proof, Source, SourceId, Transaction},
};

/// Stores the value of `position`: derived down to `plies` moves below it, and there on the word
/// of a worker or, if the mover has an odd number of discs, of an import.
fn prove(txn: &mut Transaction, position: Position, plies: u32) -> Bounds {
    let mut bounds_of = |next: Position| match plies {
        0 => exact(naive::value(&next)),
        _ => prove(txn, next, plies - 1),
    };
    let moves: Vec<_> = position.children().map(|(turn, next)| (turn, -bounds_of(next))).collect();
    let source = match position.board().mover.count_ones() % 2 {
        _ if plies > 0 => SourceId::DERIVED,
        0 => txn.source_id(&Source::worker("two\nlines", "test")).unwrap(),
        _ => txn.source_id(&Source::import(&"é".repeat(2000))).unwrap(),
    };
    if let Some(proof) = Proof::of_moves(position, &moves) {
        txn.learn(&proof, source).unwrap();
    }
    txn.fact(&position).unwrap().bounds
}

fn write(txn: &Transaction, problem: &Problem) -> Result<(Vec<u8>, Root, Counts), WriteError> {
    let mut file = Vec::new();
    let (root, counts) = Writer::new(txn, problem)?.write(&mut file, &Control::default())?;
    Ok((file, root, counts))
}

fn problem(position: Position, goal: Goal, all_moves: bool) -> Problem {
    Problem { position, question: Question { goal, all_moves, line: false } }
}

#[test]
fn what_is_written_verifies_and_answers_the_question() {
    let (mut imported, mut searched, mut passes) = (0, 0, 0);
    for (index, position) in (0..120).zip(naive::positions(23, 0..=7)) {
        let tables = MemoryTables::default();
        let mut txn = Transaction::new(&tables);
        let value = prove(&mut txn, position, index % 4).lower().discs();
        let goals =
            [Goal::EXACT, Goal::WIN_DRAW_LOSS, Goal::at_least(value - 3), Goal::at_most(-40)];
        for (goal, all_moves) in goals.into_iter().flat_map(|goal| [(goal, false), (goal, true)]) {
            let (file, root, counts) = match write(&txn, &problem(position, goal, all_moves)) {
                Err(WriteError::Unproven(..)) if all_moves && index % 4 == 0 => continue,
                written => written.unwrap(),
            };
            let accepted = verify(&file, ALL).unwrap();
            assert_eq!((&accepted.root, accepted.counts), (&root, counts));
            assert!(root.position == position && root.bounds.intersect(exact(value)).is_some());
            assert!(goal.is_settled_by(root.bounds), "{position}");
            assert_eq!(root.moves.len(), position.children().filter(|_| all_moves).count());
            assert!(root.moves.iter().all(|(_, bounds)| goal.is_settled_by(*bounds)));
            imported += counts.imported;
            searched += counts.leaves - counts.imported;
            passes += text_of(&file).matches("play pass").count();
        }
    }
    assert!(imported > 100 && searched > 100 && passes > 10, "{imported} {searched} {passes}");
}

#[test]
fn only_what_the_goal_needs_is_written() {
    let (tables, start) = (MemoryTables::default(), Position::start(Size::Four));
    let mut txn = Transaction::new(&tables);
    prove(&mut txn, start, 4);
    let written = |goal| write(&txn, &problem(start, goal, false)).unwrap();
    let (both, upper) = (written(Goal::EXACT), written(Goal::WIN_DRAW_LOSS));
    assert_eq!(upper.1.bounds.to_string(), "-16..-2");
    assert!(upper.2.records < both.2.records);
    assert_eq!(written(Goal::at_least(-16)).2, Counts::default());
}

#[test]
fn a_bound_that_is_open_or_has_lost_its_proof_is_refused() {
    let (tables, start) = (MemoryTables::default(), Position::start(Size::Four));
    let mut txn = Transaction::new(&tables);
    let exactly = problem(start, Goal::EXACT, false);
    assert!(matches!(write(&txn, &exactly), Err(WriteError::Unproven(..))));
    let moves: Vec<_> = start.children().map(|(turn, _)| (turn, exact(-10))).collect();
    txn.learn(&Proof::of_moves(start, &moves).unwrap(), SourceId::DERIVED).unwrap();
    assert!(matches!(write(&txn, &exactly), Err(WriteError::Unsupported(_))));
}
