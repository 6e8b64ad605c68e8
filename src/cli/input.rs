//! INPUT and its flags.

use std::{ffi::OsString, path::Path};

use encoding_rs::Encoding;

use crate::{
    formats::{self, BadEntry, Entry, Game, ReadOptions, Source},
    game::{Color, Position, Size},
};

/// The positions that a command works on.
#[derive(Clone, Debug, clap::Args)]
pub(super) struct InputArgs {
    /// `start`, a board and its side to move, a move list, a file, or - for standard input
    ///
    /// Files are recognised by content: boards, diagrams, move lists, OBF, Zebra scripts, GGF,
    /// PGN, SGF, WTHOR, CSV and JSON.
    #[arg(value_name = "INPUT", required = true, value_hint = clap::ValueHint::FilePath)]
    inputs: Vec<OsString>,

    #[command(flatten)]
    board: SizeArgs,

    /// Take each game at its position with N empty squares, rather than at its end
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=64))]
    pub empties: Option<u32>,

    /// The side to move on boards that state none
    #[arg(long, value_name = "black|white", value_parser = parse_side)]
    side: Option<Color>,

    /// The encoding of files and standard input, such as shift_jis [default: UTF-8, UTF-16 or Latin-1]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,

    /// Take every line as a whole entry, and do not wait for the next before answering it
    #[arg(long)]
    each_line: bool,

    /// Compare with the answers that the input holds, and exit with 1 if any differs
    #[arg(long)]
    pub check: bool,
}

impl InputArgs {
    /// The entries in order, read as they are asked for. Reading may block.
    pub fn entries(&self) -> impl Iterator<Item = Result<Entry, BadEntry>> + Send + use<> {
        formats::entries(self.sources(), self.options())
    }

    /// As [`entries`](Self::entries), each with the earlier positions of its game.
    #[cfg(feature = "cluster")]
    pub fn entries_with_history(
        &self,
    ) -> impl Iterator<Item = Result<(Entry, Vec<Position>), BadEntry>> + Send + use<> {
        formats::entries_with_history(self.sources(), self.options())
    }

    /// The entries as whole games.
    pub fn games(&self) -> impl Iterator<Item = Result<Game, BadEntry>> + use<> {
        formats::games(self.sources(), self.options())
    }

    /// Whether the user typed one position, rather than several or a file.
    pub fn is_one_position(&self) -> bool {
        self.inputs.len() <= 2 && matches!(self.sources()[..], [Source::Text(_)])
    }

    fn sources(&self) -> Vec<Source> {
        Source::from_arguments(&self.inputs, self.board.size)
    }

    fn options(&self) -> ReadOptions {
        let Self { board, empties, side, encoding, each_line, .. } = *self;
        ReadOptions { size: board.size, empties, side, encoding, each_line }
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

fn parse_side(text: &str) -> Result<Color, &'static str> {
    match &*text.to_ascii_lowercase() {
        "black" | "b" | "x" => Ok(Color::Black),
        "white" | "w" | "o" => Ok(Color::White),
        _ => Err("the sides are black and white"),
    }
}

fn parse_encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("give a name such as utf-8, utf-16le, windows-1252, shift_jis, euc-kr, gbk or big5")
}

/// Puts a space before a board that begins with hyphens, so that it is not taken for a flag.
/// Letting INPUT accept hyphens would instead swallow the flags after it, and mistyped ones too.
/// A file that is named after such a board, as the 2023 proof's are, gets `./` instead.
pub(super) fn shield_board(argument: OsString) -> OsString {
    match argument.to_str() {
        Some(text) if text.starts_with('-') && formats::resembles_board(text) => {
            let is_file = Path::new(text).is_file() && text.parse::<Position>().is_err();
            format!("{}{text}", if is_file { "./" } else { " " }).into()
        }
        _ => argument,
    }
}
