//! The rules of Othello on 8x8, 6x6 and 4x4 boards, and the vocabulary of proofs.
//!
//! Everything here is plain portable code. The smaller boards sit in the middle of the same 64-bit
//! word as the full one, so flips and symmetries are the same for every size.

mod board;
mod bounds;
mod encoding;
mod goal;
#[cfg(test)]
pub(crate) mod naive;
mod perft;
mod position;
mod size;
mod square;
mod symmetry;

pub(crate) use board::{Board, bits, odd_quadrants};
pub use bounds::{Bounds, Score};
pub use goal::Goal;
pub(crate) use perft::perft;
pub use position::{Color, IllegalMove, Position};
pub use size::Size;
pub use square::{Move, Square};
pub(crate) use symmetry::Symmetry;
