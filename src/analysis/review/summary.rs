//! What many reviewed games say about each of their players.

use std::cmp::{Ordering, Reverse};

use serde::Serialize;

use super::{Review, Step};
use crate::{
    formats::Roster,
    game::{Color, Position},
};

/// The most positions that a summary lists as a player's worst.
const WORST: usize = 10;

/// Some of a player's moves, and what they lost.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Losses {
    pub moves: u64,
    pub mistakes: u64,
    pub loss: u64,
    pub estimated_loss: u64,
}

/// The thirds of a game, which have 20 moves each on 8x8.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Phases {
    pub opening: Losses,
    pub midgame: Losses,
    pub endgame: Losses,
}

/// The mistakes that changed who wins, and how many of all those changes are proven.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct ThrownAway {
    pub win_to_draw: u64,
    pub win_to_loss: u64,
    pub draw_to_loss: u64,
    pub proven: u64,
}

/// A position in which a player went wrong.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Mistake {
    pub position: String,
    /// The `id` of its game.
    pub game: u64,
    pub number: i32,
    pub played: String,
    pub better: Option<String>,
    pub loss: i32,
    pub proven: bool,
}

/// One player's record over all games.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct PlayerSummary {
    pub player: String,
    pub games: u64,
    #[serde(flatten)]
    pub all: Losses,
    pub phases: Phases,
    pub thrown_away: ThrownAway,
    /// Largest loss first.
    pub worst: Vec<Mistake>,
}

/// The summaries of all players so far.
#[derive(Debug, Default)]
pub(crate) struct Summary {
    roster: Roster,
    /// By their numbers in the roster.
    players: Vec<PlayerSummary>,
}

impl Summary {
    /// Adds the moves that `player` made as `side` in game `id`.
    pub fn add(&mut self, player: &str, side: Color, id: u64, review: &Review) {
        let number = self.roster.enter(player);
        self.players.resize_with(self.players.len().max(number + 1), PlayerSummary::default);
        let summary = &mut self.players[number];
        self.roster.name(number).clone_into(&mut summary.player);
        summary.games += 1;
        for step in review.steps().filter(|step| step.position.side() == side) {
            if !step.position.must_pass() {
                summary.add(id, step);
            }
        }
        summary.worst.sort_by_key(|mistake| Reverse(mistake.loss));
        summary.worst.truncate(WORST);
    }

    /// In the order of their names.
    pub fn players(&self) -> impl Iterator<Item = &PlayerSummary> {
        let mut players = Vec::from_iter(&self.players);
        players.sort_by_cached_key(|summary| summary.player.to_lowercase());
        players.into_iter()
    }
}

impl Phases {
    fn of(&mut self, position: &Position) -> &mut Losses {
        let third = (u32::from(position.size().squares()) - 4).div_ceil(3);
        match position.empties().saturating_sub(1) / third {
            0 => &mut self.endgame,
            1 => &mut self.midgame,
            _ => &mut self.opening,
        }
    }
}

impl PlayerSummary {
    fn add(&mut self, game: u64, step: Step) {
        let (loss, size) = (step.loss(), step.position.size());
        for losses in [&mut self.all, self.phases.of(&step.position)] {
            losses.moves += 1;
            losses.mistakes += u64::from(step.is_mistake());
            losses.loss += loss.proven().unwrap_or(0) as u64;
            losses.estimated_loss += loss.estimated().unwrap_or(0) as u64;
        }
        if step.turns_result() {
            *match step.results() {
                [Ordering::Greater, Ordering::Equal] => &mut self.thrown_away.win_to_draw,
                [Ordering::Greater, _] => &mut self.thrown_away.win_to_loss,
                _ => &mut self.thrown_away.draw_to_loss,
            } += 1;
            self.thrown_away.proven += u64::from(step.has_proven_results());
        }
        if step.is_mistake() {
            self.worst.push(Mistake {
                position: step.position.to_string(),
                game,
                number: step.number(),
                played: step.played.name(size),
                better: step.better().map(|better| better.name(size)),
                loss: loss.count(),
                proven: loss.proven().is_some(),
            });
        }
    }
}
