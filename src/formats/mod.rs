//! Text and files to positions and games.
//!
//! Input streams: time is linear in its length and memory is flat. Formats are recognised by
//! content. Nothing is guessed and nothing is dropped in silence: what cannot be read becomes a
//! [`BadEntry`] with its place and cause, and the entries after it are still read.

mod answer;
mod board;
mod diagram;
mod entry;
#[cfg(feature = "cluster")]
mod export;
mod fault;
mod fields;
mod game;
mod lines;
mod obf;
mod options;
mod pgn;
mod preamble;
mod reader;
mod sgf;
mod single;
mod source;
mod stream;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod transcript;
mod tree;
mod wrapped;
mod wthor;

pub(crate) use answer::Answer;
pub(crate) use board::resembles as resembles_board;
pub(crate) use entry::{BadEntry, Entry};
#[cfg(feature = "cluster")]
pub(crate) use export::{Exporter, Form, Listed};
pub use fault::ParsePositionError;
pub(crate) use game::Game;
pub(crate) use options::ReadOptions;
#[cfg(feature = "cluster")]
pub(crate) use reader::entries_with_history;
pub(crate) use reader::{entries, games};
pub(crate) use source::Source;
pub(crate) use stream::Unpacked;
#[cfg(feature = "cluster")]
pub(crate) use table::results::{Results, Row};
