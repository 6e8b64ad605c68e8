//! The moves that a player makes again and again, and the discs that they lose.

use std::{cmp::Reverse, collections::HashMap};

use serde::Serialize;

use super::{Discs, Step, move_number};
use crate::{
    analysis::{Advisor, BookError, Limits, move_between},
    game::{Color, Move, Position},
};

/// The most habits that are judged.
const MOST: usize = 60;

/// A move that was played in several games.
#[derive(Clone, Debug)]
pub(crate) struct Habit {
    /// From the first position to the one after the move, as one of those games went.
    pub line: Vec<Position>,
    pub games: u64,
    /// The games in which the player had that position.
    pub reached: u64,
}

/// A habit that is a mistake.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct BadHabit {
    pub position: String,
    /// The moves that lead to it.
    pub line: Vec<String>,
    pub number: i32,
    pub played: String,
    pub better: Option<String>,
    pub loss: i32,
    pub proven: bool,
    pub games: u64,
    pub reached: u64,
}

impl Habit {
    /// The moves that occur in more than one of `games`, most frequent first. Each game starts at
    /// `root`, up to symmetry, and comes with the player's side at `root`, if only one is wanted.
    pub fn of_games(root: &Position, games: &[(Vec<Position>, Option<Color>)]) -> Vec<Self> {
        let (mut habits, mut reached) = (HashMap::new(), HashMap::new());
        for (index, (game, side)) in games.iter().enumerate() {
            for (ply, pair) in game.windows(2).enumerate().filter(|(_, pair)| !pair[0].must_pass())
            {
                let is_roots = pair[0].side() == game[0].side();
                if side.is_none_or(|side| (side == root.side()) == is_roots) {
                    let [position, next] = [pair[0], pair[1]].map(|it| it.canonical().0);
                    *reached.entry(position).or_insert(0) += 1;
                    habits.entry((position, next)).or_insert((ply, index, 0)).2 += 1;
                }
            }
        }
        let mut usual = Vec::from_iter(habits.into_iter().filter(|(_, (.., count))| *count > 1));
        usual.sort_by_key(|&(_, (ply, index, count))| (Reverse(count), ply, index));
        let habit = |((position, _), (ply, index, count)): (_, (usize, usize, u64))| Self {
            line: turned(root, &games[index].0[1..ply + 2]),
            games: count,
            reached: reached[&position],
        };
        usual.into_iter().take(MOST).map(habit).collect()
    }
}

/// `root`, and the positions that follow it up to symmetry, in its own orientation.
fn turned(root: &Position, following: &[Position]) -> Vec<Position> {
    let mut following = following.iter();
    let next = |position: &Position| {
        let (wanted, children) = (following.next()?, position.children().map(|(_, child)| child));
        let alike = children.filter(|child| child.canonical().0 == wanted.canonical().0);
        alike.min_by_key(|child| child != wanted)
    };
    std::iter::successors(Some(*root), next).collect()
}

impl BadHabit {
    /// Puts first those that have lost the most discs over all their games.
    pub fn sort(habits: &mut [Self]) {
        habits.sort_by_key(|habit| Reverse(habit.games * habit.loss as u64));
    }
}

impl Advisor<'_> {
    /// Compares `habit` with the best move, as a review does.
    pub fn judge(&mut self, habit: &Habit, limits: Limits) -> Result<Option<BadHabit>, BookError> {
        let Habit { line, games, reached } = habit;
        let [.., position, next] = &line[..] else { return Ok(None) };
        let found = self.compare(position, (next, self.book.recall(next)?), limits, limits.time)?;
        let name = |turn: Move| turn.name(position.size());
        let moves = line[..line.len() - 1].windows(2).filter_map(|it| move_between(&it[0], &it[1]));
        Ok(found.with_step(|step: Step| {
            step.is_mistake().then(|| BadHabit {
                position: position.to_string(),
                line: moves.map(name).collect(),
                number: move_number(position),
                played: name(step.played),
                better: step.better().map(name),
                loss: step.loss().count(),
                proven: matches!(step.loss(), Discs::Proven(_)),
                games: *games,
                reached: *reached,
            })
        }))
    }
}
