//! Every format is read through the same door that files come through.

mod boards;
mod games;
mod properties;
#[cfg(feature = "cluster")]
mod results;
mod selection;
mod streams;
mod tables;
mod variations;

use std::io::Cursor;

use super::{
    entry::{Found, Item, Place},
    source::recognise,
    wthor_names::Beside,
};
use crate::game::{Position, Size};

/// A position with 14 empties and Black to move.
const BOARD: &str = "--XXXXX--OOOXX-O-OOOXXOX-OXOXOXXOXXXOXXX--XOXOXX-XXXOOO--OOOOO-- X";

fn found(bytes: impl AsRef<[u8]>) -> Vec<Found> {
    let input = Box::new(Cursor::new(bytes.as_ref().to_vec()));
    recognise(input, Size::Eight.into(), Some("test".into()), Beside::Memory(&[]))
        .map_or_else(|fault| vec![(Place::Whole, Err(fault))], Iterator::collect)
}

/// Each entry's position, or its line and fault.
fn read(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let show = |(place, item): Found| match item.and_then(|item| item.at(None)) {
        Ok((position, _)) => position.to_string(),
        Err(fault) => format!("{place:?}: {fault}"),
    };
    found(bytes).into_iter().map(show).collect()
}

fn items(text: &str) -> Vec<Item> {
    found(text).into_iter().map(|(_, item)| item.unwrap()).collect()
}

/// The position after `moves`, which are joined and have no passes.
fn after(moves: &str) -> String {
    moves.parse::<Position>().unwrap().to_string()
}

/// Asserts that `text` yields no position, and a fault that contains `cause`.
#[track_caller]
fn assert_refused(text: impl AsRef<[u8]>, cause: &str) {
    assert!(found(&text).iter().all(|(_, item)| item.is_err()), "{:?}", read(&text));
    assert!(read(&text).iter().any(|fault| fault.contains(cause)), "{:?}", read(&text));
}
