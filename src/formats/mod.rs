//! Text and files to positions and games, and result records to tables.
//!
//! Input streams: time is linear in its length and memory is flat. Formats are recognised by
//! content. Nothing is guessed and nothing is dropped in silence: what cannot be read becomes a
//! [`BadEntry`] with its place and cause, and the entries after it are still read.

mod answer;
mod board;
#[cfg(feature = "cluster")]
pub(crate) mod book;
mod diagram;
mod entry;
#[cfg(feature = "cluster")]
mod export;
mod fault;
mod fields;
mod game;
mod lines;
mod notes;
mod obf;
mod options;
mod pgn;
mod player;
mod preamble;
mod provenance;
mod reader;
mod records;
mod selection;
mod sgf;
mod single;
mod source;
mod spreadsheet;
mod stream;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod transcript;
mod tree;
mod variations;
mod wrapped;
mod wthor;
mod wthor_names;

pub(crate) use answer::Answer;
pub(crate) use board::resembles as resembles_board;
#[cfg(feature = "cluster")]
pub(crate) use entry::Origin;
pub use entry::{BadEntry, Entry};
#[cfg(feature = "cluster")]
pub(crate) use export::{Exporter, Form, Listed};
pub use fault::ParsePositionError;
pub(crate) use game::Game;
pub(crate) use options::ReadOptions;
pub(crate) use player::{Player, Roster};
pub use provenance::Provenance;
pub use reader::{BadSetting, Reader};
pub(crate) use reader::{encoding, entries, games};
pub(crate) use records::RecordEncoder;
pub(crate) use selection::{Empties, Selection};
pub(crate) use source::Source;
pub(crate) use spreadsheet::BYTE_ORDER_MARK;
pub(crate) use stream::Unpacked;
#[cfg(feature = "cluster")]
pub(crate) use table::results::{Header, Layout, Results, Row};
#[cfg(feature = "cluster")]
pub(crate) use wthor_names::width_of_names;
