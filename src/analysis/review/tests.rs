use std::time::Duration;

use super::*;
use crate::{
    analysis::{
        advisor_tests::{NEVER, exact_to, game, solver},
        *,
    },
    game::{Score, Size, naive},
    search::{Control, Solution},
};

/// Deterministic limits.
fn to_depth(depth: u32) -> Limits<'static> {
    Limits { depth, exact: depth, ..Limits::new(Duration::MAX, NEVER) }
}

/// Limits that allow only the first search of each position, which is never stopped.
fn at_once() -> Limits<'static> {
    Limits::new(Duration::ZERO, NEVER)
}

fn opening(moves: &str) -> Vec<Position> {
    let after = |plies: usize| moves[..2 * plies].parse().unwrap();
    [Position::start(Size::Eight)].into_iter().chain((1..=moves.len() / 2).map(after)).collect()
}

#[test]
fn a_perfect_opening_has_no_mistake_in_any_orientation() {
    let mut advisor = Advisor { solver: &mut solver(), book: &mut NoBook };
    let orientations = [
        "f5d6c3d3c4f4f6f3e6e7",
        "e6f4c3c4d3d6f6c6f5g5",
        "c4e3f6e6f5c5c3c6d3d2",
        "d3c5f6f5e6e3c3f3c4b4",
    ];
    for moves in orientations {
        let review = advisor.review(&opening(moves), exact_to(0), at_once(), |_| {}).unwrap();
        assert!(review.turning_point.is_none() && review.largest_mistakes().is_empty());
        assert_eq!(review.steps().next().unwrap().loss(), Discs::Proven(0), "{moves}");
    }
}

#[test]
fn an_estimated_blunder_is_a_mistake_with_a_better_move_at_the_same_depth() {
    let mut advisor = Advisor { solver: &mut solver(), book: &mut NoBook };
    // Black's g7 gives up a corner.
    let review = advisor.review(&opening("f5f6e6f4g7"), exact_to(0), at_once(), |_| {}).unwrap();
    let worst = review.largest_mistakes()[0];
    assert_eq!((worst.number(), worst.position.side()), (5, Color::Black));
    assert!(f64::from(worst.loss().estimated().unwrap()) > worst.loss_error().unwrap());
    assert!(worst.better().is_some_and(|it| it != worst.played && worst.position.play(it).is_ok()));
    assert_eq!(worst.estimate.unwrap().depth, worst.advice.estimate.unwrap().depth);
}

/// Whole games of 8x8 with moves at random.
fn random_games() -> impl Iterator<Item = Vec<Position>> {
    (0..).map(|seed| game(Position::start(Size::Eight), seed))
}

#[test]
fn every_lost_game_has_a_losing_move_which_threads_and_tables_do_not_change() {
    let options = crate::SolverOptions { hash_bytes: 4 << 20, ..Default::default() };
    let mut used = crate::Solver::new(&options).unwrap();
    let effort = Effort { time: Duration::from_millis(20), ..exact_to(8) };
    for game in random_games().take(12) {
        let [first, second] = [&mut solver(), &mut used].map(|solver| {
            Advisor { solver, book: &mut NoBook }.review(&game, effort, at_once(), |_| {}).unwrap()
        });
        assert_eq!((first.turning_point, &first.rivals), (second.turning_point, &second.rivals));
        assert_eq!(Rivals::read(&first.rivals.spell(Size::Eight), &game).unwrap(), first.rivals);
        let Some(result) = first.result().filter(|&result| result != 0) else { continue };
        let turn = first.turning_point.unwrap();
        assert_eq!(turn.position.side(), if result < 0 { Color::Black } else { Color::White });
        assert!(turn.to.is_lt() && !are_alike(&turn.position, turn.better, turn.played));
        assert_eq!(first.steps().nth(turn.index).unwrap().better(), Some(turn.better));
    }
}

#[test]
fn a_proof_moves_the_losing_move_and_never_erases_it() {
    let game = opening("f5d6c3d3c4f4");
    let turn = |text: &str, proven: &[Analysis]| {
        let turn = TurningPoint::of(&game, proven, &Rivals::read(text, &game).unwrap());
        turn.map(|it| (it.number(), it.better.name(Size::Eight), it.is_proven))
    };
    let mut proven = Vec::from_iter(game.iter().map(|at| NoBook.recall(at).unwrap()));
    assert_eq!(turn("__c5-4__c22__-20", &proven), Some((5, "c2".into(), false)));
    assert_eq!(turn("_f60_c5-4__c22__20", &proven), Some((2, "f6".into(), false)));
    assert_eq!(turn("__c5-4__c22__0", &proven), None);

    let lost = Bounds::new(Score::new(-64).unwrap(), Score::new(-2).unwrap()).unwrap();
    proven[4].narrow(&game[4], Solution::proven(lost, None, 0)).unwrap();
    assert_eq!(turn("__c5-4__c22__-20", &proven), Some((3, "c5".into(), false)));
    for bad in ["", "0", "a10______0", "______65", "x______0", "é0______0"] {
        assert_eq!(Rivals::read(bad, &game), None, "{bad}");
    }
}

#[test]
fn puzzles_are_the_thrown_results_that_few_moves_keep() {
    let mut advisor = Advisor { solver: &mut solver(), book: &mut NoBook };
    let (rules, mut count) = (PuzzleRules { is_wanted: &|_| true, solutions: 2 }, 0);
    for (seed, start) in naive::positions(27, 7..=8).take(100).enumerate() {
        let game = game(start, seed);
        let expected = game.windows(2).filter_map(|pair| {
            let keeps =
                |next: &Position| naive::value(next).signum() == -naive::value(&pair[0]).signum();
            let keeping =
                Vec::from_iter(pair[0].children().filter(|it| keeps(&it.1)).map(|it| it.0));
            let is_few = keeping.len() <= 2 && 2 * keeping.len() <= pair[0].children().count();
            (is_few && !keeps(&pair[1])).then_some((pair[0], keeping))
        });
        let mut found = advisor.puzzles(&game, &rules, &Control::default()).unwrap().unwrap();
        found.iter_mut().for_each(|puzzle| puzzle.solutions.sort());
        count += found.len();
        assert!(found.into_iter().map(|it| (it.position, it.solutions)).eq(expected), "{start}");
    }
    assert!(count > 10);
}

#[test]
fn a_summary_adds_up_a_players_proven_losses_and_lists_the_worst() {
    let mut advisor = Advisor { solver: &mut solver(), book: &mut NoBook };
    let (mut summary, mut losses, mut turns) = (Summary::default(), Vec::new(), 0);
    let starts = naive::positions(25, 8..=8).filter(|start| start.size() == Size::Eight);
    for (seed, start) in starts.take(20).enumerate() {
        let game = game(start, seed);
        let review = advisor.review(&game, exact_to(64), to_depth(64), |_| {}).unwrap();
        summary.add(["Ann", "ANN"][seed % 2], Color::White, seed as u64, &review);
        for pair in game.windows(2).filter(|pair| pair[0].side() == Color::White) {
            let (before, after) = (naive::value(&pair[0]), -naive::value(&pair[1]));
            losses.push(before - after);
            turns += u64::from(before.signum() != after.signum());
        }
    }
    losses.sort_by(|a, b| b.cmp(a));
    let [ann] = Vec::from_iter(summary.players())[..] else { panic!("{summary:?}") };
    assert_eq!((&*ann.player, ann.games, ann.thrown_away.proven), ("Ann", 20, turns));
    assert_eq!(ann.phases.endgame.loss as i32, losses.iter().sum::<i32>());
    assert_eq!(Vec::from_iter(ann.worst.iter().map(|mistake| mistake.loss)), losses[..10]);
}

#[test]
fn a_survey_proves_every_move_or_estimates_them_all_at_one_depth() {
    let mut advisor = Advisor { solver: &mut solver(), book: &mut NoBook };
    for position in naive::positions(26, 0..=8).take(150) {
        let survey = advisor.survey(&position, to_depth(64), |_| {}).unwrap();
        assert_eq!(
            (survey.advice.score(), survey.advice.estimate),
            (naive::value(&position), None)
        );
        assert_eq!(survey.moves.len(), position.children().count());
        for it in &survey.moves {
            let truth = -naive::value(&position.play(it.turn).unwrap());
            assert_eq!((it.bounds.value().map(|it| it.discs()), it.estimate), (Some(truth), None));
        }
    }
    let (start, mut depths) = (Position::start(Size::Eight), Vec::new());
    let note = |so_far: &Survey| depths.push(so_far.advice.estimate.unwrap().depth);
    let survey = advisor.survey(&start, to_depth(7), note).unwrap();
    assert_eq!(depths, [2, 4, 6]);
    let record = serde_json::to_value(survey.record(1, start, 0.0)).unwrap();
    for it in record["moves"].as_array().unwrap() {
        assert!(it["lower"] == -64 && it["estimate"]["depth"] == 7, "{it}");
        assert_eq!(it["estimate"]["score"], record["estimate"]["score"]);
    }
}

#[test]
fn a_level_beats_one_well_below_it_and_a_seed_decides_the_game() {
    let mut advisor = Advisor { solver: &mut solver(), book: &mut NoBook };
    let mut play = |levels: [u8; 2], seed| {
        let mut game = vec![Position::start(Size::Eight)];
        while let Some(&position) = game.last().filter(|position| !position.is_over()) {
            let level = Level::new(levels[position.side() as usize]).unwrap();
            let advice = advisor.play(&game, Strength { level, seed }, to_depth(4), Duration::ZERO);
            game.push(position.play(advice.unwrap().best().unwrap()).unwrap());
        }
        game
    };
    assert_eq!(play([3, 5], 1), play([3, 5], 1));
    for levels in [[1, 1], [10, 10]] {
        assert_ne!(play(levels, 1), play(levels, 2));
    }
    for (weak, strong) in [(1, 4), (3, 7), (5, 10)] {
        let is_won = |&seed: &u64| {
            let end = *play([weak, strong], seed).last().unwrap();
            (end.final_score().unwrap().discs() > 0) == (end.side() == Color::White)
        };
        assert!((0..10).filter(is_won).count() >= 8, "{weak} against {strong}");
    }
}
