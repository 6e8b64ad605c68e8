//! INPUT and its flags.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use encoding_rs::Encoding;

use crate::{
    cli::process::status::UsageError,
    formats::{
        self, BadEntry, Empties, Entry, Game, Player, ReadOptions, Reader, Selection, Source,
    },
    game::{Color, Position, Size},
};

const SELECTION: &str = "Selection";

/// The positions that a command works on.
#[derive(Clone, Debug, clap::Args)]
pub struct InputArgs {
    /// `start`, a board and its side to move, a move list, a file, or - for standard input
    ///
    /// Files are recognised by content: boards, diagrams, move lists, OBF, Zebra scripts, GGF,
    /// PGN, SGF, WTHOR, CSV and JSON.
    #[arg(value_name = "INPUT", required = true, value_hint = clap::ValueHint::FilePath)]
    inputs: Vec<OsString>,

    #[command(flatten)]
    read: ReadArgs,

    /// Take every line as a whole entry, and do not wait for the next before answering it
    #[arg(long)]
    pub each_line: bool,

    /// Compare with the answers that the input holds, and exit with 1 if any differs
    #[arg(long)]
    pub check: bool,
}

impl InputArgs {
    /// The player whose games are wanted, if only one's are.
    pub fn player(&self) -> Option<&Player> {
        self.read.player.as_ref()
    }

    /// The entries in order, read as they are asked for. Reading may block.
    pub fn entries(&self) -> impl Iterator<Item = Result<Entry, BadEntry>> + Send + use<> {
        self.reader().entries()
    }

    /// As [`entries`](Self::entries), each with the earlier positions of its game.
    #[cfg(feature = "cluster")]
    pub fn entries_with_history(
        &self,
    ) -> impl Iterator<Item = Result<(Entry, Vec<Position>), BadEntry>> + Send + use<> {
        self.reader().entries_with_history()
    }

    /// The entries as whole games.
    pub fn games(&self) -> impl Iterator<Item = Result<Game, BadEntry>> + use<> {
        self.reader().games()
    }

    pub fn empties(&self) -> Option<&Empties> {
        self.read.empties.as_ref()
    }

    /// The value of `--empties`, for a command that takes only one number.
    pub fn single_empties(&self) -> Result<Option<u32>, UsageError> {
        match self.read.empties.as_ref().map(Empties::numbers) {
            None => Ok(None),
            Some(&[number]) => Ok(Some(number)),
            Some(_) => Err(UsageError("this command takes one number for --empties".to_owned())),
        }
    }

    /// Checks that writing to `out` would lose neither an input nor, for a mistyped name, the
    /// results of an earlier run.
    pub fn require_safe_output(&self, out: &Path) -> Result<(), UsageError> {
        let out_name = out.display();
        if self.includes(out) {
            return Err(UsageError(format!("--out {out_name} would replace the input")));
        }
        match self.sources().iter().find(|source| out.exists() && source.is_missing()) {
            Some(missing) => Err(UsageError(format!(
                "{}: no such file, so {out_name} is left as it was",
                missing.name()
            ))),
            None => Ok(()),
        }
    }

    /// Whether the file at `path` is among the inputs, by whatever name.
    fn includes(&self, path: &Path) -> bool {
        let is_input = |path: PathBuf| {
            self.inputs.iter().any(|it| Path::new(it).canonicalize().is_ok_and(|it| it == path))
        };
        path.canonicalize().is_ok_and(is_input)
    }

    /// Whether the user typed one position, rather than several or a file.
    pub fn is_one_position(&self) -> bool {
        let is_range = self.single_empties().is_err();
        self.inputs.len() <= 2 && !is_range && matches!(self.sources()[..], [Source::Text(_)])
    }

    fn sources(&self) -> Vec<Source> {
        Source::from_arguments(&self.inputs, self.read.options().size)
    }

    fn reader(&self) -> Reader {
        self.read.reader(&self.inputs, self.each_line)
    }
}

/// How to read input, and which of its entries to take. Every command that reads input has these.
#[derive(Clone, Debug, clap::Args)]
pub struct ReadArgs {
    #[command(flatten)]
    text: TextArgs,

    /// Take each game at its position with N empty squares, rather than at its end; with 10-14 or 10,12, at each of those
    #[arg(long, value_name = "N", help_heading = SELECTION)]
    empties: Option<Empties>,

    /// Pass over games where they never have those --empties, which is otherwise an error
    #[arg(long, requires = "empties", help_heading = SELECTION)]
    skip_short: bool,

    /// Drop entries that equal an earlier one up to symmetry and colour
    #[arg(long, help_heading = SELECTION)]
    unique: bool,

    /// Take only the games of a player whose name has these words, whatever their case, accents and order
    #[arg(long, value_name = "NAME", help_heading = SELECTION)]
    player: Option<Player>,

    /// Stop reading after N good entries
    #[arg(long, value_name = "N", help_heading = SELECTION, value_parser = super::budget::parse_count)]
    limit: Option<u64>,
}

impl ReadArgs {
    pub fn options(&self) -> ReadOptions {
        self.text.options()
    }

    pub fn selection(&self) -> Selection {
        let Self { skip_short, unique, limit, .. } = *self;
        let (empties, player) = (self.empties.clone(), self.player.clone());
        Selection { empties, skip_short, unique, player, side: self.text.side, limit }
    }

    /// A reader of `inputs`, each of which is an INPUT.
    pub fn reader(&self, inputs: &[OsString], each_line: bool) -> Reader {
        let options = ReadOptions { each_line, ..self.options() };
        Reader::new(Source::from_arguments(inputs, options.size), options, self.selection())
    }
}

/// What the user says about input that does not say it itself.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct TextArgs {
    #[command(flatten)]
    board: SizeArgs,

    /// The side to move on boards that state none; with --player, the colour that the player had in whole games
    #[arg(long, value_name = "black|white", value_parser = parse_side)]
    side: Option<Color>,

    /// The encoding of files and standard input, such as shift_jis [default: by a byte-order mark, else UTF-8 or Latin-1]
    #[arg(long, value_name = "NAME", value_parser = formats::encoding)]
    encoding: Option<&'static Encoding>,
}

impl TextArgs {
    pub fn options(self) -> ReadOptions {
        ReadOptions { side: self.side, encoding: self.encoding, ..self.board.size.into() }
    }
}

/// The `--size` flag.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct SizeArgs {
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

/// Puts a space before a board that begins with hyphens, so that it is not taken for a flag.
/// Letting INPUT accept hyphens would instead swallow the flags after it, and mistyped ones too.
/// A file that is named after such a board, as the 2023 proof's are, gets `./` instead.
pub fn shield_board(argument: OsString) -> OsString {
    match argument.to_str() {
        Some(text) if text.starts_with('-') && formats::resembles_board(text) => {
            let is_file = Path::new(text).is_file() && text.parse::<Position>().is_err();
            format!("{}{text}", if is_file { "./" } else { " " }).into()
        }
        _ => argument,
    }
}
