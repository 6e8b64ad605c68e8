//! INPUT and its flags.

use std::ffi::OsString;

use crate::{
    formats::{self, BadEntry, Entry, Game, ReadOptions, Source},
    game::Size,
};

/// The positions that a command works on.
#[derive(Clone, Debug, clap::Args)]
pub(super) struct InputArgs {
    /// `start`, a board and its side to move, a move list, a file, or - for standard input
    ///
    /// Files are recognised by content: boards, diagrams, move lists, OBF, Zebra scripts, GGF,
    /// PGN, SGF, WTHOR and CSV.
    #[arg(value_name = "INPUT", required = true, value_hint = clap::ValueHint::FilePath)]
    inputs: Vec<OsString>,

    #[command(flatten)]
    board: SizeArgs,

    /// Take each game at its position with N empty squares, rather than at its end
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=64))]
    pub empties: Option<u32>,

    /// Compare with the answers that the input holds, and exit with 1 if any differs
    #[arg(long)]
    pub check: bool,
}

impl InputArgs {
    /// The entries in order, read as they are asked for. Reading may block.
    pub fn entries(&self) -> impl Iterator<Item = Result<Entry, BadEntry>> + Send + use<> {
        let size = self.board.size;
        let sources = Source::from_arguments(&self.inputs, size);
        formats::entries(sources, ReadOptions { size, empties: self.empties })
    }

    /// As [`entries`](Self::entries), each with the earlier positions of its game.
    #[cfg(feature = "cluster")]
    pub fn entries_with_history(
        &self,
    ) -> impl Iterator<Item = Result<(Entry, Vec<crate::game::Position>), BadEntry>> + Send + use<>
    {
        let options = ReadOptions { size: self.board.size, empties: self.empties };
        formats::entries_with_history(Source::from_arguments(&self.inputs, options.size), options)
    }

    /// The entries as whole games.
    pub fn games(&self) -> impl Iterator<Item = Result<Game, BadEntry>> + use<> {
        formats::games(Source::from_arguments(&self.inputs, self.board.size), self.board.size)
    }

    /// Whether the user typed one position, rather than several or a file.
    pub fn is_one_position(&self) -> bool {
        let size = self.board.size;
        self.inputs.len() <= 2
            && matches!(Source::from_arguments(&self.inputs, size)[..], [Source::Text(_)])
    }
}

/// The `--size` flag.
#[derive(Clone, Copy, Debug, clap::Args)]
pub(super) struct SizeArgs {
    /// The board for `start` and move lists
    #[arg(long, value_name = "4|6|8", default_value = "8", value_parser = parse_size)]
    pub size: Size,
}

fn parse_size(text: &str) -> Result<Size, &'static str> {
    let width = text.split_once('x').filter(|(a, b)| a == b).map_or(text, |(width, _)| width);
    width.parse().ok().and_then(Size::from_width).ok_or("the board sizes are 4, 6 and 8")
}

/// Puts a space before a board that begins with hyphens, so that it is not taken for a flag.
/// Letting INPUT accept hyphens would instead swallow the flags after it, and mistyped ones too.
pub(super) fn shield_board(argument: OsString) -> OsString {
    match argument.to_str() {
        Some(text) if text.starts_with('-') && formats::resembles_board(text) => {
            format!(" {text}").into()
        }
        _ => argument,
    }
}
