//! Where input comes from: telling an argument from a file, opening it and finding its format.

use std::{
    ffi::{OsStr, OsString},
    fs::File,
    io::{self, Cursor},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    ReadOptions, board,
    entry::Found,
    fault::{Fault, quote, until_hopeless},
    lines::Lines,
    single,
    stream::{self, Stream},
    table::{self, Row},
    text, wthor,
    wthor_names::Beside,
};
use crate::{game::Size, system::terminal::printable};

/// One INPUT of a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// The text itself: `start`, a board, a move list or a game record.
    Text(String),
    File(PathBuf),
    StandardInput,
    /// The contents of a file, which are in memory.
    #[cfg_attr(not(feature = "cluster"), allow(dead_code))]
    Bytes {
        name: String,
        bytes: Arc<[u8]>,
        /// The files that came with it, among which may be WTHOR's names.
        beside: Vec<Arc<[u8]>>,
    },
}

pub(super) type Items = Box<dyn Iterator<Item = Found> + Send>;

impl Source {
    /// What each of a command's `arguments` means. A board whose side to move became the next
    /// argument, for want of quotes, is put together again.
    pub fn from_arguments(arguments: &[OsString], size: Size) -> Vec<Self> {
        let mut sources = Vec::with_capacity(arguments.len());
        for argument in arguments {
            let side = argument.to_str().filter(|word| board::is_side(word));
            match (sources.last_mut(), side) {
                (Some(Self::Text(text)), Some(side)) if board::lacks_side(text) => {
                    *text = format!("{text} {side}");
                }
                _ => sources.push(Self::from_argument(argument, size)),
            }
        }
        sources
    }

    fn from_argument(argument: &OsStr, size: Size) -> Self {
        let path = Path::new(argument);
        let Some(text) = argument.to_str() else { return Self::File(path.into()) };
        if text == "-" {
            return Self::StandardInput;
        }
        let is_position = single::parse(text, size).is_ok();
        if is_position && path.is_file() {
            tracing::warn!("reading `{text}` as a position; write `./{text}` for the file");
        }
        let is_record = board::resembles(text) || text.contains(['\n', '[']);
        let has_extension = path.extension().and_then(OsStr::to_str).is_some_and(|extension| {
            extension.len() > 2
                && extension.chars().take(2).all(|c| c.is_ascii_alphabetic())
                && !extension.contains(' ')
        });
        let looks_like_path = has_extension || text.contains(['/', '\\']);
        if !is_position && (path.exists() || looks_like_path && !is_record) {
            Self::File(path.into())
        } else {
            Self::Text(text.trim().to_owned())
        }
    }

    /// Whether it can only be a mistyped name: a file that is not there, or a word that is no entry.
    pub fn is_missing(&self) -> bool {
        match self {
            Self::File(path) => !path.exists() || path.is_dir(),
            Self::Text(text) => !text.contains(['\n', '[', '{']) && !single::holds_entry(text),
            Self::StandardInput | Self::Bytes { .. } => false,
        }
    }

    /// Its name in messages.
    pub fn name(&self) -> Arc<str> {
        match self {
            Self::Text(text) => quote(text).into(),
            Self::File(path) => printable(&path.to_string_lossy()).into(),
            Self::StandardInput => "standard input".into(),
            Self::Bytes { name, .. } => printable(name).into(),
        }
    }

    /// Its name in records, if it is a file.
    pub(super) fn file(&self) -> Option<String> {
        match self {
            Self::Text(_) => None,
            Self::File(path) => Some(path.to_string_lossy().into_owned()),
            Self::StandardInput => Some("-".to_owned()),
            Self::Bytes { name, .. } => Some(name.clone()),
        }
    }

    /// Starts reading.
    pub(super) fn open(&self, mut options: ReadOptions) -> Result<Items, Fault> {
        let file = (!matches!(self, Self::Text(_))).then(|| self.name());
        options.encoding = options.encoding.filter(|_| file.is_some());
        recognise(self.stream()?, options, file, self.beside())
    }

    pub(super) fn beside(&self) -> Beside<'_> {
        match self {
            Self::File(path) => Beside::File(path),
            Self::Bytes { beside, .. } => Beside::Memory(beside),
            Self::Text(_) | Self::StandardInput => Beside::Memory(&[]),
        }
    }

    pub(super) fn stream(&self) -> Result<Stream, Fault> {
        Ok(match self {
            Self::Text(text) => Box::new(Cursor::new(text.clone())),
            Self::File(path) => Box::new(File::open(path)?),
            Self::StandardInput => Box::new(io::stdin()),
            Self::Bytes { bytes, .. } => Box::new(Cursor::new(Arc::clone(bytes))),
        })
    }
}

/// The items of `input`, by the format that its first bytes show. `file` names it, if it is one.
pub(super) fn recognise(
    input: Stream,
    options: ReadOptions,
    file: Option<Arc<str>>,
    beside: Beside,
) -> Result<Items, Fault> {
    let (start, input) = stream::unpack(input)?;
    let items: Items = if wthor::resembles(&start) {
        Box::new(wthor::games(input, beside)?)
    } else if start.starts_with(stream::PARQUET) {
        let item =
            move |(place, row): (_, Result<Row, _>)| (place, row.and_then(|it| it.item(options)));
        Box::new(table::parquet_rows(input)?.map(item))
    } else {
        Box::new(text::Records::new(Lines::new(input, &start, options.encoding), options, file))
    };
    // A program that writes a line at a time waits for an answer to each.
    Ok(if options.each_line { items } else { Box::new(until_hopeless(items)) })
}
