//! GOAL: what is asked about each position.

use crate::{analysis::Question, formats::Entry, game::Goal};

/// The question of a command. The exact value is the default.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Goal (the exact value by default)")]
pub(super) struct GoalArgs {
    /// Ask only for win, draw or loss
    #[arg(long, group = "goal")]
    wld: bool,

    /// Ask only whether the value is at least N
    #[arg(long, value_name = "N", group = "goal", allow_negative_numbers = true, value_parser = discs())]
    at_least: Option<i32>,

    /// Ask only whether the value is at most N
    #[arg(long, value_name = "N", group = "goal", allow_negative_numbers = true, value_parser = discs())]
    at_most: Option<i32>,

    /// Apply the goal to every legal move
    #[arg(long)]
    pub all_moves: bool,
}

fn discs() -> clap::builder::RangedI64ValueParser<i32> {
    clap::value_parser!(i32).range(-64..=64)
}

impl GoalArgs {
    /// The goal of `entry`: its own if it has one, or else that of the flags.
    pub fn goal(&self, entry: &Entry) -> Goal {
        let flag = self.wld.then_some(Goal::WIN_DRAW_LOSS);
        let flag = flag.or(self.at_least.map(Goal::at_least)).or(self.at_most.map(Goal::at_most));
        entry.goal.or(flag).unwrap_or(Goal::EXACT)
    }

    /// The whole question about `entry`, for a command whose `--line` is `line`.
    pub fn question(&self, entry: &Entry, line: bool) -> Question {
        Question { goal: self.goal(entry), all_moves: self.all_moves, line }
    }
}
