use super::*;
use crate::game::{Score, naive};

fn value(position: &Position) -> Score {
    Score::new(naive::value(position)).unwrap()
}

/// A prover that says as little as settles the goal, and names a move only if `with_moves`.
fn terse(with_moves: bool) -> impl Prover<Contradiction> {
    move |position: &Position, goal: Goal| {
        let (truth, highest) = (value(position), Score::highest(position.size()));
        let scores = || (-highest.discs()..=highest.discs()).filter_map(Score::new);
        let bounds = scores()
            .flat_map(|lower| scores().filter_map(move |upper| Bounds::new(lower, upper)))
            .filter(|&b| b.lower() <= truth && truth <= b.upper() && goal.is_settled_by(b))
            .max_by_key(|bounds| bounds.upper().discs() - bounds.lower().discs())
            .unwrap();
        let best = position.children().find(|(_, child)| -value(child) >= bounds.lower());
        Ok(Solution::proven(bounds, best.map(|best| best.0).filter(|_| with_moves), 1))
    }
}

#[test]
fn every_bound_and_every_move_of_a_line_is_right() {
    let goals = [Goal::EXACT, Goal::WIN_DRAW_LOSS, Goal::at_least(5), Goal::at_most(-64)];
    for (index, position) in naive::positions(11, 0..=6).take(320).enumerate() {
        let (all_moves, line) = (index & 4 != 0, index & 8 != 0);
        let question = Question { goal: goals[index % 4], all_moves, line };
        let analysis = analyse(&position, question, terse(index & 16 != 0)).unwrap();
        assert!(analysis.answers(question), "{position} {question:?}");
        let holds = |bounds: Bounds, value| bounds.lower() <= value && value <= bounds.upper();
        let worth = |turn| -value(&position.play(turn).unwrap());
        assert!(holds(analysis.bounds, value(&position)), "{position}");
        assert!(analysis.best.is_none_or(|best| worth(best) >= analysis.bounds.lower()));
        if let Some(moves) = &analysis.moves {
            assert_eq!(moves.len(), position.children().count());
            assert!(moves.iter().all(|&(turn, bounds)| holds(bounds, worth(turn))), "{position}");
        }
        if let Some(line) = &analysis.line {
            assert_eq!(analysis.best, line.first().copied());
            let end = line.iter().fold(position, |before, &turn| {
                let after = before.play(turn).unwrap();
                assert_eq!(value(&before), -value(&after), "{before}");
                after
            });
            assert!(end.is_over());
        }
    }
}

fn open_position() -> Position {
    let is_open = |p: &Position| p.children().count() > 1 && value(p).discs().abs() < 10;
    naive::positions(12, 6..=6).find(is_open).unwrap()
}

#[test]
fn a_stopped_prover_gives_no_line() {
    let root = open_position();
    let question = Question { goal: Goal::EXACT, all_moves: false, line: true };
    let analysis = analyse(&root, question, |position: &Position, _| {
        let bounds = match *position == root {
            true => Bounds::exact(value(position)),
            false => Bounds::unknown(position.size()),
        };
        Ok::<_, Contradiction>(Solution::proven(bounds, None, 0))
    });
    assert!(analysis.is_ok_and(|analysis| analysis.line.is_none() && !analysis.answers(question)));
}

#[test]
fn a_wrong_value_is_caught_by_its_line() {
    let root = open_position();
    let question = Question { goal: Goal::EXACT, all_moves: false, line: true };
    for error in [-2, 2] {
        let mut honest = terse(true);
        let analysis = analyse(&root, question, |position: &Position, goal| {
            let mut solution = honest(position, goal)?;
            if *position == root {
                solution.bounds = Bounds::exact(Score::new(value(&root).discs() + error).unwrap());
            }
            Ok::<_, Contradiction>(solution)
        });
        assert!(analysis.is_err(), "{root} {error}");
    }
}
