//! Positions and moves as bytes.

use std::ops::Deref;

use crate::game::{Board, Color, Move, Position, Size, Square, Symmetry, bits};

const PASS: u8 = 64;
const NO_MOVE: u8 = 255;

/// Where a position's records are, and how its moves are written there.
pub(in crate::store) struct Key {
    /// The size and empties, the occupied squares, then one bit a disc for its owner.
    /// It holds the whole canonical position, so two positions never share a key by accident.
    pub bytes: Vec<u8>,
    orientation: Orientation,
}

/// A position, and how its moves are written in its records.
pub(in crate::store) struct Orientation {
    position: Position,
    to_canonical: Symmetry,
}

impl Deref for Key {
    type Target = Orientation;

    fn deref(&self) -> &Orientation {
        &self.orientation
    }
}

/// The first byte of the key of `position`. Its parents' is one more, unless they pass.
pub(super) fn layer_of(position: &Position) -> u8 {
    let first = match position.size() {
        Size::Eight => 0,
        Size::Six => 128,
        Size::Four => 192,
    };
    first + position.empties() as u8
}

/// The discs that `key` spells, whether or not they are canonical.
pub(super) fn board_of(key: &[u8]) -> Option<Board> {
    let (&occupied, rest) = key.get(1..)?.split_first_chunk()?;
    let owners = rest.iter().rfold(0, |owners, &byte| owners >> 8 | u64::from(byte) << 56);
    let occupied = Some(u64::from_be_bytes(occupied)).filter(|_| rest.len() <= 8)?;
    let (mut mover, mut owners, mut left) = (0, owners, occupied);
    while left != 0 {
        let others = left & (left - 1);
        mover |= (left ^ others) & (owners as i64 >> 63) as u64;
        (owners, left) = (owners << 1, others);
    }
    Some(Board { mover, opponent: occupied ^ mover })
}

impl Key {
    pub fn of(position: &Position) -> Self {
        let (canonical, to_canonical) = position.canonical();
        let board = canonical.board();
        let occupied = board.mover | board.opponent;
        let owners = bits(occupied)
            .zip((0..64).rev())
            .fold(0, |owners, (square, place)| owners | ((board.mover >> square) & 1) << place);
        let mut bytes = Vec::with_capacity(17);
        bytes.push(layer_of(position));
        bytes.extend(occupied.to_be_bytes());
        bytes.extend(&u64::to_be_bytes(owners)[..occupied.count_ones().div_ceil(8) as usize]);
        Self { bytes, orientation: Orientation { position: *position, to_canonical } }
    }

    /// The key that is exactly `bytes`, if any position has it.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let size = match bytes.first()? {
            ..128 => Size::Eight,
            128..192 => Size::Six,
            192.. => Size::Four,
        };
        let key = Self::of(&Position::from_board(board_of(bytes)?, size, Color::Black)?);
        (key.bytes == bytes).then_some(key)
    }
}

impl Orientation {
    pub fn of(position: &Position) -> Self {
        Self { position: *position, to_canonical: position.canonical().1 }
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    /// The byte for a move of the position.
    pub fn encode_move(&self, turn: Option<Move>) -> u8 {
        match turn.map(|turn| self.to_canonical.of_move(turn)) {
            Some(Move::Place(square)) => square.index(),
            Some(Move::Pass) => PASS,
            None => NO_MOVE,
        }
    }

    /// The move, if any, that `byte` stands for. The outer `None` means that it is not legal.
    pub fn decode_move(&self, byte: u8) -> Option<Option<Move>> {
        let canonical = match byte {
            NO_MOVE => return Some(None),
            PASS => Move::Pass,
            index => Move::Place(Square::from_index(index)?),
        };
        let turn = self.to_canonical.inverse().of_move(canonical);
        let is_legal = match turn {
            Move::Place(square) => {
                self.position.board().moves(self.position.size()) & square.bit() != 0
            }
            Move::Pass => self.position.must_pass(),
        };
        is_legal.then_some(Some(turn))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::game::naive;

    #[test]
    fn two_positions_share_a_key_exactly_when_they_are_symmetric() {
        let mut owners = HashMap::new();
        for position in naive::positions(11, 0..=64).take(20_000) {
            let canonical = position.canonical().0;
            let key = Key::of(&position).bytes;
            assert_eq!(key, Key::of(&canonical).bytes);
            assert_eq!(Key::decode(&key).unwrap().position, canonical);
            assert!(Key::decode(&key[..key.len() - 1]).is_none());
            assert!(Key::decode(&[&key[..], &[0]].concat()).is_none());
            assert_eq!(*owners.entry(key).or_insert(canonical), canonical);
        }
    }

    #[test]
    fn the_bytes_of_the_start_are_those_of_format_1() {
        let key = |size| Key::of(&Position::start(size)).bytes;
        assert_eq!(key(Size::Eight), [60, 0, 0, 0, 0x18, 0x18, 0, 0, 0, 0b0110_0000]);
        assert_eq!(key(Size::Six)[0], 128 + 32);
        assert_eq!(key(Size::Four)[0], 192 + 12);
    }

    #[test]
    fn only_legal_moves_are_read_back() {
        for position in naive::positions(12, 0..=64).take(300) {
            let key = Key::of(&position);
            let mut read: Vec<_> = (0..=255).filter_map(|byte| key.decode_move(byte)?).collect();
            read.sort();
            assert_eq!(read, position.children().map(|child| child.0).collect::<Vec<_>>());
            for turn in read.into_iter().map(Some).chain([None]) {
                assert_eq!(key.decode_move(key.encode_move(turn)), Some(turn));
            }
        }
    }
}
