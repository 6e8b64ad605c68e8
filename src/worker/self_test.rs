//! Positions of known value, which a worker must get right before it is given work.
//!
//! It takes a few hundredths of a second, and finds a broken build, kernel or CPU. It cannot find a
//! fault that is rare.

use crate::{
    game::{Bounds, Goal, Position},
    search::{Control, Solver},
};

/// Two sizes of board, and enough empties that all the threads take part.
const KNOWN: [(&str, i32); 5] = [
    ("XX----XXXOO-XOOXOOXOOXO-X-XOOX---XOO X", 10),
    ("-X--XX-OX-XXXXOXXOOOOXO-OXOOXXOOOOXXOXOOOOOXXXOXOOOOXXXX-OOO-X-X O", 8),
    ("-XXXX-O-OXXOXO--OX-XOOOOOXXXOOOOOXXXOOOOOOOOOXO---XOXXX--XOX-X-- X", -12),
    ("-X--XO---OX--XXXX-OOOXXX-XXOOXXXXXXXOXXXOOOOOOXXOXXXXX-X---XXX-- X", -20),
    ("--XO-----XOO-X---XOOOXXXOOXOOOXXOOOOOXOOXOXOXOO-XXOXX---XXXXX--- X", 8),
];

#[derive(Debug, thiserror::Error)]
#[error(
    "the self-test failed: {position} is worth {value:+}, but this worker finds {found}. Do not \
     use this machine or build; --kernel portable tells whether its vector instructions are at fault"
)]
pub(crate) struct SelfTestError {
    position: Position,
    value: i32,
    found: Bounds,
}

pub(crate) fn self_test(solver: &mut Solver) -> Result<(), SelfTestError> {
    KNOWN.into_iter().try_for_each(|(board, value)| check(solver, board, value))
}

fn check(solver: &mut Solver, board: &str, value: i32) -> Result<(), SelfTestError> {
    let position = board.parse().expect("the known positions are boards");
    let found = solver.solve(&position, Goal::EXACT, &Control::default()).bounds;
    let is_right = found.value().is_some_and(|score| score.discs() == value);
    if is_right { Ok(()) } else { Err(SelfTestError { position, value, found }) }
}

#[test]
fn it_passes_a_sound_solver_and_names_a_wrong_answer() {
    let options = crate::SolverOptions { hash_bytes: 1 << 20, ..Default::default() };
    let mut solver = Solver::new(&options).unwrap();
    self_test(&mut solver).unwrap();
    let failure = check(&mut solver, KNOWN[0].0, 12).unwrap_err().to_string();
    assert!(failure.contains("worth +12, but this worker finds +10"), "{failure}");
}
