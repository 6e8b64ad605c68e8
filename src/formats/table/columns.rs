//! Which column of a table holds what.

use std::collections::HashSet;

use super::names::{self, Detail, Names, are_records, key};
use crate::formats::{fault::quote, single};

#[derive(Debug)]
pub(in crate::formats) struct Columns {
    /// As the header writes them.
    pub names: Vec<String>,
    /// Each as its [`key`].
    pub keys: Vec<String>,
    pub position: usize,
    /// The column of the opening that was dealt before the moves in `position`.
    pub(super) dealt: Option<usize>,
    /// The cells that a row must have: those up to its goal, if the table has goals.
    pub(super) needed: usize,
    /// Whether they are those of our own result records.
    pub are_records: bool,
    /// The columns that go into a record as they are, each under a name that no other has.
    pub(super) carried: Vec<(usize, String)>,
    /// The columns that say something about the game, the surest first.
    pub(super) details: Vec<(Detail, usize)>,
    /// What the user should know about how they were understood.
    pub warning: Option<String>,
}

/// The [`key`] of each column. The 2023 proof's trees have a last column that their header lacks.
fn keys(names: &[String]) -> Vec<String> {
    let keys: Vec<_> = names.iter().map(|name| key(name)).collect();
    let nodes = (keys == ["obf", "lowerbound", "upperbound"]).then(|| "nodes".to_owned());
    keys.into_iter().chain(nodes).collect()
}

/// The index of the first of `names` that is among `keys`.
fn find(keys: &[String], names: Names) -> Option<usize> {
    names.iter().find_map(|name| keys.iter().position(|key| key == name))
}

impl Columns {
    /// Finds the positions by the columns' `names`, or else by the `first` row's cells.
    pub fn new(names: &[String], first: &[String]) -> Option<Self> {
        let keys = keys(names);
        let cell = |index: usize| first.get(index).map_or("", String::as_str);
        let found: Vec<_> = (0..keys.len()).filter(|&i| single::is_unmistakable(cell(i))).collect();
        // A column called `position` may hold a rank, and one called `game` a title.
        let is_plausible = |&index: &usize| match keys[index].as_str() {
            "game" if cell(index).parse::<u32>().is_ok() => false,
            _ if found.is_empty() || single::is_entry(cell(index)) => true,
            "game" | "games" => false,
            _ => cell(index).parse::<f64>().is_err(),
        };
        let mut named =
            names::POSITION.iter().filter_map(|name| keys.iter().position(|key| key == name));
        let position = named.find(is_plausible).or(found.first().copied())?;
        let dealt = find(&keys, names::DEALT).filter(|_| names::MOVES.contains(&&*keys[position]));
        let (number, are_records) = (position + 1, are_records(names));
        let warning = if keys.iter().all(String::is_empty) {
            Some(format!("the table has no header; reading positions from column {number}"))
        } else {
            let name = quote(names.get(position)?);
            // A result record's `line` and `moves` follow from its position.
            let is_rival = |&other: &usize| other != position && Some(other) != dealt;
            let is_in_doubt = found.iter().any(is_rival) && !are_records;
            is_in_doubt.then(|| format!("several columns hold boards or moves; reading {name}"))
        };
        let goal = [find(&keys, names::ALPHA), find(&keys, names::BETA)];
        let needed = goal.into_iter().max().flatten().map_or(0, |at| at + 1);
        let carried = carried(names, &keys, &[goal[0], goal[1], dealt, Some(position)]);
        let details = keys.iter().enumerate().filter_map(|(at, key)| Some((Detail::of(key)?, at)));
        let mut details = Vec::from_iter(details);
        details.sort();
        let names = names.to_vec();
        Some(Self { names, keys, position, dealt, needed, are_records, carried, details, warning })
    }

    /// The index of the column that has the earliest of `names`.
    #[cfg(feature = "cluster")]
    pub fn find(&self, names: Names) -> Option<usize> {
        find(&self.keys, names)
    }

    /// Whether `cells` are a whole row, with an entry.
    pub fn is_row(&self, cells: &[String]) -> bool {
        cells.len() >= self.names.len() && single::is_entry(&cells[self.position])
    }

    /// Whether `cells` repeat the header.
    pub fn are_named(&self, cells: &[String]) -> bool {
        let name = &self.keys[self.position];
        cells.get(self.position).is_some_and(|cell| cell.len() < 60 && key(cell) == *name)
            && !name.is_empty()
            && keys(cells) == self.keys
    }
}

/// Each column to carry into a record, with its name there. Those that make the `entry` are not.
fn carried(names: &[String], keys: &[String], entry: &[Option<usize>]) -> Vec<(usize, String)> {
    // The results in our own records are about to be worked out again, so only the cells that
    // they carried are carried on.
    let (is_ours, mut taken) = (are_records(names), HashSet::new());
    // Spreadsheets pad a header with empty cells.
    let width = names.iter().rposition(|name| !key(name).is_empty()).map(|last| last + 1);
    let is_padding = |index| width.is_some_and(|width| (width..names.len()).contains(&index));
    let carried = keys.iter().enumerate().filter_map(|(index, known_as)| {
        let name = match names.get(index).unwrap_or(known_as) {
            _ if entry.contains(&Some(index)) || is_padding(index) => return None,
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
    carried.collect()
}
