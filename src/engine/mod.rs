//! Serving a graphical program or a referee, by the NBoard protocol or GTP.
//!
//! Commands are carried out one at a time and in order. Another thread reads ahead, so that a
//! command to stop reaches a search that is running.

mod clock;
mod ggf_clocks;
mod gtp;
mod hint;
mod inbox;
mod nboard;
mod player;

use std::{
    io::{self, Read, Write},
    time::Duration,
};

use crate::{
    analysis::{Advisor, BookError, Strength},
    formats::{self, Game, Source},
    game::Size,
};

const NAME: &str = "Outflank";

/// The language of the controlling program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Protocol {
    NBoard,
    Gtp,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    /// The board until the controller names another.
    pub size: Size,
    /// The longest search for a move or a hint.
    pub time: Duration,
    /// The longest search for a move that keeps what the book has promised.
    pub proof_time: Duration,
    /// Without one it plays at full strength, and never by chance.
    pub strength: Option<Strength>,
}

/// Why an engine cannot go on.
#[derive(Debug, thiserror::Error)]
pub(crate) enum EngineError {
    #[error("cannot talk to the controlling program: {0}")]
    Io(#[from] io::Error),
    #[error(transparent)]
    Book(#[from] BookError),
}

/// Answers the commands of `input` until it ends or says `quit`.
pub(crate) fn serve(
    protocol: Protocol,
    advisor: Advisor,
    settings: Settings,
    input: impl Read + Send + 'static,
    output: &mut dyn Write,
) -> Result<(), EngineError> {
    match protocol {
        Protocol::NBoard => nboard::serve(advisor, settings, input, output),
        Protocol::Gtp => gtp::serve(advisor, settings, input, output),
    }
}

/// Writes `text` and a line end, and sends them on their way.
fn say(output: &mut dyn Write, text: &str) -> io::Result<()> {
    output.write_all(format!("{text}\n").as_bytes())?;
    output.flush()
}

/// The first game of `source`, or why there is none.
fn read_game(source: Source, size: Size) -> Result<Game, String> {
    let first = formats::games(vec![source], size.into()).next();
    first.ok_or("there is no game here")?.map_err(|bad| bad.to_string())
}
