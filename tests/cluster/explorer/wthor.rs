//! A small WTHOR collection of our own making.

use std::fs;

use outflank::Position;

use crate::{Site, game};

const PLAYERS: [&str; 3] = ["Première Ann", "Second Bo", "Third Cy"];

/// White's third move is a blunder.
pub const BAD_OPENING: &str = "f5f6e6f4c3b2";

/// `moves`, and then the first legal move each time, to the end of the game.
pub fn played_out(moves: &str) -> String {
    let (mut moves, mut position) = (moves.to_owned(), moves.parse::<Position>().unwrap());
    while let Some((turn, next)) = position.children().next() {
        moves += &turn.name(position.size()).replace("pass", "");
        position = next;
    }
    moves
}

fn file(games: u32, names: u16, records: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let counts = [&games.to_le_bytes()[..], &names.to_le_bytes(), &2020_u16.to_le_bytes()].concat();
    let header = [&[20, 20, 1, 1][..], &counts, &[8, 0, 0, 0]].concat();
    [header].into_iter().chain(records).flatten().collect()
}

fn names(names: &[&str], width: usize) -> Vec<u8> {
    let padded = |name: &&str| name.chars().map(|c| c as u8).chain([0; 26]).take(width).collect();
    file(0, names.len() as u16, names.iter().map(padded))
}

/// Writes `club.wtb` with its names. The first player has White in three games that share
/// [`BAD_OPENING`], and Black in one that is perfect until c1 at 14 empties. A fifth is a perfect game.
pub fn write(site: &Site) {
    let games = [
        (1, 0, format!("{BAD_OPENING}g4")),
        (2, 0, format!("{BAD_OPENING}g5")),
        (1, 0, format!("{BAD_OPENING}e3")),
        (0, 2, format!("{}c1", game(14))),
        (1, 2, game(0).to_owned()),
    ];
    let record = |(black, white, moves): (u8, u8, String)| {
        let moves = played_out(&moves);
        let codes = moves.as_bytes().chunks(2).map(|it| 10 * (it[1] - b'0') + it[0] - b'a' + 1);
        [0, 0, black, 0, white, 0, 32, 32]
            .into_iter()
            .chain(codes)
            .chain([0; 60])
            .take(68)
            .collect()
    };
    fs::write(site.path("club.wtb"), file(5, 0, games.map(record))).unwrap();
    fs::write(site.path("WTH.JOU"), names(&PLAYERS, 20)).unwrap();
    fs::write(site.path("WTH.TRN"), names(&["Club night"], 26)).unwrap();
}
