//! What the writer makes of a database.

use std::fs;

use super::*;
use crate::{
    analysis::Question,
    game::Size,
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
        txn.admit(&proof, source).unwrap();
    }
    txn.fact(&position).unwrap().bounds
}

fn statement(tables: &MemoryTables, problems: &[Problem]) -> Result<Statement, WriteError> {
    let (txn, mut statement) = (Transaction::new(tables), Statement::default());
    problems.iter().try_for_each(|problem| statement.add(&txn, problem).map(drop))?;
    Ok(statement)
}

fn write(tables: &MemoryTables, problem: &Problem) -> Result<(Vec<u8>, Root, Counts), WriteError> {
    let (mut statement, folder) = (statement(tables, &[*problem])?, tempfile::tempdir()?);
    let path = folder.path().join("proof");
    let written = write::write(tables, &statement, &path, |_| true);
    assert_eq!(fs::read_dir(&folder)?.count(), usize::from(written.is_ok()));
    written.and_then(|counts| Ok((fs::read(path)?, statement.roots.remove(0), counts)))
}

fn problem(position: Position, goal: Goal, all_moves: bool) -> Problem {
    Problem { position, question: Question { goal, all_moves, line: false } }
}

#[test]
fn what_is_written_verifies_and_answers_the_question() {
    let (mut imported, mut searched, mut passes) = (0, 0, 0);
    for (index, position) in (0..120).zip(naive::positions(23, 0..=7)) {
        let mut tables = MemoryTables::default();
        let value = tables.update(|txn| prove(txn, position, index % 4)).lower().discs();
        let goals =
            [Goal::EXACT, Goal::WIN_DRAW_LOSS, Goal::at_least(value - 3), Goal::at_most(-40)];
        for (goal, all_moves) in goals.into_iter().flat_map(|goal| [(goal, false), (goal, true)]) {
            let (file, root, counts) = match write(&tables, &problem(position, goal, all_moves)) {
                Err(WriteError::Unproven(..)) if all_moves && index % 4 == 0 => continue,
                written => written.unwrap(),
            };
            let accepted = verify(&file, ALL).unwrap();
            assert_eq!((&accepted.roots[0], accepted.counts), (&root, counts));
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
    let (mut tables, start) = (MemoryTables::default(), Position::start(Size::Four));
    tables.update(|txn| prove(txn, start, 4));
    let written = |goal| write(&tables, &problem(start, goal, false)).unwrap();
    let (both, upper) = (written(Goal::EXACT), written(Goal::WIN_DRAW_LOSS));
    assert_eq!(upper.1.bounds.to_string(), "-16..-2");
    assert!(upper.2.records < both.2.records);
    assert_eq!(written(Goal::at_least(-16)).2, Counts::default());
}

#[test]
fn a_bound_that_is_open_or_has_lost_its_proof_is_refused() {
    let (mut tables, start) = (MemoryTables::default(), Position::start(Size::Four));
    let exactly = problem(start, Goal::EXACT, false);
    assert!(matches!(write(&tables, &exactly), Err(WriteError::Unproven(..))));
    tables.update(|txn| prove(txn, start, 1));
    tables.lose(&start.children().next().unwrap().1);
    assert!(matches!(write(&tables, &exactly), Err(WriteError::Unsupported(_))));
}

/// Roots on boards of every size, some of which lie inside the proofs of others.
fn many_roots(tables: &mut MemoryTables, plies: u32) -> Statement {
    let mut problems = Vec::new();
    for position in naive::positions(24, 5..=7).take(12) {
        tables.update(|txn| prove(txn, position, plies));
        problems.push(problem(position, Goal::EXACT, true));
        problems.extend(position.children().map(|it| problem(it.1, Goal::WIN_DRAW_LOSS, false)));
    }
    statement(tables, &problems).unwrap()
}

#[test]
fn a_draft_that_is_stopped_or_cut_anywhere_ends_as_the_same_certificate() {
    let (mut tables, folder) = (MemoryTables::default(), tempfile::tempdir().unwrap());
    let [path, draft] = ["proof", "proof.outflank-draft"].map(|name| folder.path().join(name));
    let statement = many_roots(&mut tables, 2);
    let counts = write::write(&tables, &statement, &path, |_| true).unwrap();
    let whole = fs::read(&path).unwrap();
    let accepted = verify(&whole, ALL).unwrap();
    assert_eq!((&accepted.roots, accepted.counts), (&statement.roots, counts));

    let stopped = write::write(&tables, &statement, &path, |so_far| so_far.leaves == 0);
    assert!(matches!(stopped, Err(WriteError::Stopped)) && fs::read(&path).unwrap() == whole);
    let mut drafts = vec![fs::read(&draft).unwrap()];
    drafts.extend((0..=12).map(|part| whole[..whole.len() * part / 12].to_vec()));
    let mut resumed = 0;
    for bytes in drafts {
        fs::write(&draft, bytes).unwrap();
        let mut least = u64::MAX;
        let go_on = |so_far: Counts| {
            least = least.min(if so_far.records > 0 { so_far.leaves } else { u64::MAX });
            true
        };
        assert_eq!(write::write(&tables, &statement, &path, go_on).unwrap(), counts);
        assert!(fs::read(&path).unwrap() == whole && !draft.exists());
        resumed += u32::from(least > 0);
    }
    assert!(resumed > 3, "{resumed}");
}

#[test]
fn a_draft_of_other_roots_or_of_leaves_that_are_gone_is_started_again() {
    let folder = tempfile::tempdir().unwrap();
    let [path, draft] = ["proof", "proof.outflank-draft"].map(|name| folder.path().join(name));
    let (mut deep, mut shallow) = (MemoryTables::default(), MemoryTables::default());
    let (of_deep, of_shallow) = (many_roots(&mut deep, 2), many_roots(&mut shallow, 1));
    assert_eq!(of_deep.roots, of_shallow.roots);
    write::write(&shallow, &of_shallow, &path, |_| true).unwrap();
    let expected = fs::read(&path).unwrap();
    write::write(&deep, &of_deep, &path, |_| true).unwrap();
    for stale in [&fs::read(&path).unwrap()[..], FORMAT_1] {
        fs::write(&draft, stale).unwrap();
        write::write(&shallow, &of_shallow, &path, |_| true).unwrap();
        assert!(fs::read(&path).unwrap() == expected);
    }
}
