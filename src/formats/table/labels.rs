//! The cells of a row that are no part of its entry, and what they say about its game.

use std::collections::HashSet;

use super::columns::key;
use crate::formats::{Provenance, board, provenance::known};

/// The keys of the columns that name Black, White, the event and the date.
const ABOUT_THE_GAME: [&[&str]; 4] = [
    &["sourceblack", "black", "blackplayer", "playerblack", "blackname"],
    &["sourcewhite", "white", "whiteplayer", "playerwhite", "whitename"],
    &["sourceevent", "event", "tournament"],
    &["sourcedate", "date"],
];

/// Whether `names` are the columns of our own result records.
pub(super) fn are_records(names: &[String]) -> bool {
    let ours = ["id", "position", "empties", "lower", "upper", "nodes", "settled"];
    ours.iter().all(|ours| names.iter().any(|name| name == ours))
}

/// Which cells of a table's rows go to their [`Provenance`].
pub(super) struct Labels {
    /// Each column to carry, with its name.
    carried: Vec<(usize, String)>,
    about_the_game: [Option<usize>; 4],
}

impl Labels {
    /// The labels of the columns with `names` and these `keys`, of which `position` holds the entry.
    pub fn new(names: &[String], keys: &[String], position: usize) -> Self {
        // The results in our own records are about to be worked out again, so only the cells that
        // they carried are carried on.
        let is_ours = are_records(names);
        let mut taken = HashSet::new();
        let carried = keys.iter().enumerate().filter_map(|(index, known_as)| {
            let name = match names.get(index).unwrap_or(known_as) {
                _ if index == position || known_as == "alpha" || known_as == "beta" => return None,
                name if is_ours => name.strip_prefix("columns.")?,
                name => name,
            };
            let number = index + 1;
            let mut name = if name.is_empty() { number.to_string() } else { name.to_owned() };
            while !taken.insert(name.clone()) {
                name = format!("{name}_{number}");
            }
            Some((index, name))
        });
        // Spreadsheets pad a header with empty cells.
        let width = names.iter().rposition(|name| !key(name).is_empty()).map(|last| last + 1);
        let is_padding = |index| width.is_some_and(|width| (width..names.len()).contains(&index));
        Self {
            carried: carried.filter(|(index, _)| !is_padding(*index)).collect(),
            about_the_game: ABOUT_THE_GAME
                .map(|wanted| keys.iter().position(|key| wanted.contains(&key.as_str()))),
        }
    }

    pub fn provenance(&self, cells: &[String]) -> Provenance {
        let cell = |index: usize| cells.get(index).map_or("", String::as_str);
        let [black, white, event, date] = self.about_the_game.map(|index| known(cell(index?)));
        // A column called `black` may also count discs, or hold a bitboard.
        let is_name = |text: &String| text.parse::<f64>().is_err() && !board::resembles(text);
        let carry = |(index, name): &(usize, String)| (name.clone(), cell(*index).to_owned());
        Provenance {
            black: black.filter(is_name),
            white: white.filter(is_name),
            event,
            date,
            columns: self.carried.iter().map(carry).collect(),
            ..Provenance::default()
        }
    }
}
