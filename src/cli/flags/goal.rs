//! GOAL: what is asked about each position.

use crate::{analysis::Question, formats::Entry, game::Goal};

/// The question of a command, which may be about every move.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct GoalArgs {
    #[command(flatten)]
    target: TargetArgs,

    /// Apply the goal to every legal move
    #[arg(long, help_heading = HEADING)]
    pub all_moves: bool,
}

const HEADING: &str = "Goal (the exact value by default)";

/// The question about one position.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct TargetArgs {
    /// Ask only for win, draw or loss
    #[arg(long, group = "goal", help_heading = HEADING)]
    wld: bool,

    /// Ask only whether the value is at least N
    #[arg(long, value_name = "N", group = "goal", help_heading = HEADING, allow_negative_numbers = true, value_parser = discs())]
    at_least: Option<i32>,

    /// Ask only whether the value is at most N
    #[arg(long, value_name = "N", group = "goal", help_heading = HEADING, allow_negative_numbers = true, value_parser = discs())]
    at_most: Option<i32>,
}

fn discs() -> clap::builder::RangedI64ValueParser<i32> {
    clap::value_parser!(i32).range(-64..=64)
}

impl TargetArgs {
    /// The goal of `entry`: its own if it has one, or else that of the flags.
    pub fn goal(&self, entry: &Entry) -> Goal {
        let flag = self.wld.then_some(Goal::WIN_DRAW_LOSS);
        let flag = flag.or(self.at_least.map(Goal::at_least)).or(self.at_most.map(Goal::at_most));
        entry.goal.or(flag).unwrap_or(Goal::EXACT)
    }
}

impl GoalArgs {
    /// As [`TargetArgs::goal`].
    pub fn goal(&self, entry: &Entry) -> Goal {
        self.target.goal(entry)
    }

    /// The whole question about `entry`, for a command whose `--line` is `line`.
    pub fn question(&self, entry: &Entry, line: bool) -> Question {
        Question { goal: self.goal(entry), all_moves: self.all_moves, line }
    }
}
