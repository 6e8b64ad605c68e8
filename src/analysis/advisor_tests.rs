use std::{collections::HashMap, time::Duration};

use super::*;
use crate::{
    game::{Score, Size, naive},
    search::{Control, Solver, SolverOptions},
};

pub(super) const NEVER: &(dyn Fn() -> bool + Sync) = &|| false;
const AT_ONCE: &(dyn Fn() -> bool + Sync) = &|| true;

pub(super) fn solver() -> Solver {
    let threads = 1.try_into().unwrap();
    Solver::new(&SolverOptions { threads, hash_bytes: 4 << 20, ..Default::default() }).unwrap()
}

/// A game from `start` to its end, with moves picked by `seed`.
pub(super) fn game(start: Position, seed: usize) -> Vec<Position> {
    let next = |position: &Position| {
        let index =
            (seed * position.empties() as usize).checked_rem(position.children().count())?;
        position.children().nth(index).map(|(_, child)| child)
    };
    std::iter::successors(Some(start), next).collect()
}

fn holds(bounds: Bounds, value: i32) -> bool {
    (bounds.lower().discs()..=bounds.upper().discs()).contains(&value)
}

/// A book of bounds without moves, as an import leaves them.
struct FixedBook(HashMap<Position, Bounds>);

impl Book for FixedBook {
    fn recall(&self, position: &Position) -> Result<Analysis, BookError> {
        let mut known = NoBook.recall(position)?;
        known.bounds = self.0.get(position).copied().unwrap_or(known.bounds);
        Ok(known)
    }
}

/// A review that solves up to `exact` empties, and has next to no budget beyond.
pub(super) fn exact_to(exact: u32) -> Effort {
    Effort { exact, decided: exact, time: Duration::ZERO }
}

#[test]
fn with_time_enough_advice_is_exact_and_with_none_it_is_an_estimate() {
    let mut advisor = Advisor { solver: &mut solver(), book: &mut NoBook };
    for position in naive::positions(21, 0..=64).take(300) {
        let hasty = advisor.advise(&position, Limits::new(Duration::MAX, AT_ONCE)).unwrap();
        assert_eq!(hasty.estimate.is_some(), hasty.proven.bounds.value().is_none());
        assert_eq!(hasty.best().is_some_and(|m| position.play(m).is_ok()), !position.is_over());
        if position.empties() <= 8 {
            let advice = advisor.advise(&position, Limits::new(Duration::MAX, NEVER)).unwrap();
            assert_eq!((advice.score(), advice.estimate), (naive::value(&position), None));
            let after = advice.best().map(|best| -naive::value(&position.play(best).unwrap()));
            assert_eq!(after.unwrap_or(advice.score()), advice.score(), "{position}");
        }
    }
}

#[test]
fn a_depth_limit_is_reached_and_not_passed() {
    let mut advisor = Advisor { solver: &mut solver(), book: &mut NoBook };
    for depth in 1..=7 {
        let limits = Limits { depth, ..Limits::new(Duration::MAX, NEVER) };
        let advice = advisor.advise(&"f5d6".parse().unwrap(), limits).unwrap();
        assert_eq!(advice.estimate.unwrap().depth, depth);
        assert_eq!(advice.proven.bounds, Bounds::unknown(Size::Eight));
    }
}

#[test]
fn a_review_calls_proven_only_what_is_true() {
    let mut advisor = Advisor { solver: &mut solver(), book: &mut NoBook };
    for (seed, start) in naive::positions(22, 7..=8).take(60).enumerate() {
        // At depth 2, the last four empties are solved and the rest estimated.
        let depth = if seed % 2 == 0 { u32::MAX } else { 2 };
        let limits = Limits { depth, ..Limits::new(Duration::MAX, NEVER) };
        let review = advisor.review(&game(start, seed), exact_to(0), limits, |_| {}).unwrap();
        let mut turn = None;
        for step in review.steps() {
            let before = naive::value(&step.position);
            let after = -naive::value(&step.position.play(step.played).unwrap());
            assert!(holds(step.advice.proven.bounds, before) && holds(step.bounds, after));
            assert!(step.loss().proven().map_or(depth == 2, |loss| loss == before - after));
            turn = (before.signum() != after.signum()).then_some(step.index).or(turn);
        }
        assert!(depth == 2 || review.turning_point.map(|it| it.index) == turn, "{start}");
        assert!(review.turning_point.is_none_or(|it| !it.is_proven || Some(it.index) == turn));
    }
}

#[test]
fn bounds_tightened_along_a_game_stay_true() {
    for (seed, start) in naive::positions(23, 6..=7).take(200).enumerate() {
        let game = game(start, seed);
        let loose = |(index, position): (usize, &Position)| {
            let all = Bounds::unknown(position.size());
            let value = Score::new(naive::value(position)).unwrap();
            let choices = [(all.lower(), value), (value, all.upper()), (value, value)];
            let (lower, upper) = *choices.get((seed + index * index) % 5)?;
            Some((*position, Bounds::new(lower, upper)?)).filter(|_| !position.is_over())
        };
        let book = FixedBook(game.iter().enumerate().filter_map(loose).collect());
        let mut known: Vec<_> = game.iter().map(|p| book.recall(p).unwrap()).collect();
        tighten(&game, &mut known).unwrap();
        for (position, known) in game.iter().zip(known) {
            let worth = |turn| -naive::value(&position.play(turn).unwrap());
            assert!(holds(known.bounds, naive::value(position)), "{position}");
            assert!(known.moves.iter().flatten().all(|&(turn, b)| holds(b, worth(turn))));
            assert!(known.best.is_none_or(|best| worth(best) >= known.bounds.lower().discs()));
        }
    }
}

#[test]
fn a_promise_is_kept_when_there_is_no_time_to_think() {
    let (mut solver, mut judge) = (solver(), solver());
    let mut value = |p: &Position| judge.solve(p, Goal::EXACT, &Control::default()).bounds;
    for start in naive::positions(24, 14..=15).filter(|p| !p.is_over()).take(20) {
        let promised = value(&start);
        let mut advisor =
            Advisor { solver: &mut solver, book: &mut FixedBook([(start, promised)].into()) };
        let advice = advisor.choose(&[start], Limits::new(Duration::ZERO, NEVER), Duration::MAX);
        let best = advice.unwrap().best().unwrap();
        assert_eq!(-value(&start.play(best).unwrap()), promised, "{start}");
    }
}
