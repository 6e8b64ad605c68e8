//! What the user says about input that does not say it itself.

use encoding_rs::Encoding;

use crate::game::{Color, Size};

/// How text and games become positions.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ReadOptions {
    /// The board of `start` and of move lists.
    pub size: Size,
    /// The side to move on boards that state none.
    pub side: Option<Color>,
    /// The encoding of files and standard input.
    pub encoding: Option<&'static Encoding>,
    /// Whether every line is a whole entry, so that none waits for the next.
    pub each_line: bool,
}

impl From<Size> for ReadOptions {
    fn from(size: Size) -> Self {
        Self { size, ..Self::default() }
    }
}
