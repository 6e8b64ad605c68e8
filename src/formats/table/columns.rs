//! Which column holds what, and what a row's cells mean.

use super::labels::{Labels, are_records};
use crate::{
    formats::{
        Answer, ReadOptions, board,
        entry::Item,
        fault::{Fault, fault, quote},
        obf, single,
    },
    game::Goal,
};

/// The names of a column of positions or games, the preferred one first.
const POSITIONS: &str =
    "position positions board boards obf fen moves movelist transcript kifu game games";
const SIDES: [&str; 4] = ["side", "sidetomove", "tomove", "turn"];
/// The words for a side, and those that make it the one to move, from the surest.
const PLAYERS: [&str; 8] = ["", "side", "turn", "手番", "player", "mover", "colour", "color"];
const TO_MOVE: [&[&str]; 2] =
    [&["tomove", "toplay", "stm"], &["next", "current", "active", "whose"]];
const LOWERS: [&str; 2] = ["lower", "lowerbound"];
const UPPERS: [&str; 2] = ["upper", "upperbound"];

/// A name without case, spacing or punctuation.
pub(super) fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The [`key`] of each column. The 2023 proof's trees have a last column that their header lacks.
fn keys(names: &[String]) -> Vec<String> {
    let keys: Vec<_> = names.iter().map(|name| key(name)).collect();
    let nodes = (keys == ["obf", "lowerbound", "upperbound"]).then(|| "nodes".to_owned());
    keys.into_iter().chain(nodes).collect()
}

/// How surely `cell`, in the column `name`, is the side to move: 0 is the surest. A `player` may
/// be the one who moved last, so a `next_player` goes before it.
fn side_rank(name: &str, cell: &str) -> Option<usize> {
    let (is_side, number) = (board::is_side(cell), cell.parse::<u32>().ok());
    let names_side = |word: &&str| {
        name.contains(word)
            && (is_side && number.is_none() || PLAYERS.contains(&&*name.replace(word, "")))
    };
    match TO_MOVE.iter().position(|words| words.iter().any(names_side)) {
        _ if cell.is_empty() || number > Some(1) => None,
        None if name.is_empty() => (is_side && number.is_none()).then_some(4),
        None => PLAYERS.iter().position(|&player| player == name).map(|at| 2 + at / 4),
        rank => rank,
    }
}

/// Whether `name` is that of a column of positions or games.
pub(in crate::formats) fn is_position_name(name: &str) -> bool {
    name.len() < 20 && POSITIONS.split(' ').any(|known| known == key(name))
}

pub(in crate::formats) struct Columns {
    /// Each as its [`key`].
    pub names: Vec<String>,
    pub position: usize,
    /// The cells that a row must have: those up to its goal, if the table has goals.
    pub needed: usize,
    /// What the user should know about how they were understood.
    pub warning: Option<String>,
    pub(super) labels: Labels,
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
            POSITIONS.split(' ').filter_map(|name| keys.iter().position(|key| key == name));
        let position = named.find(is_plausible).or(found.first().copied())?;
        let number = position + 1;
        let warning = if keys.iter().all(String::is_empty) {
            Some(format!("the table has no header; reading positions from column {number}"))
        } else {
            let name = quote(names.get(position)?);
            // A result record's `line` and `moves` follow from its position.
            let is_in_doubt = found.iter().any(|&other| other != position) && !are_records(names);
            is_in_doubt.then(|| format!("several columns hold boards or moves; reading {name}"))
        };
        let needed =
            keys.iter().rposition(|key| key == "alpha" || key == "beta").map_or(0, |at| at + 1);
        let labels = Labels::new(names, &keys, position);
        Some(Self { names: keys, position, needed, warning, labels })
    }

    /// Whether `cells` are a whole row, with an entry.
    pub fn is_row(&self, cells: &[String]) -> bool {
        cells.len() >= self.names.len() && single::is_entry(&cells[self.position])
    }

    /// Whether `cells` repeat the header.
    pub fn are_named(&self, cells: &[String]) -> bool {
        let name = &self.names[self.position];
        cells.get(self.position).is_some_and(|cell| cell.len() < 60 && key(cell) == *name)
            && !name.is_empty()
            && keys(cells) == self.names
    }

    /// `cells` by their names, unless there are too few or too many.
    pub(super) fn row<'a>(&'a self, cells: &'a [String]) -> Result<Row<'a>, Fault> {
        let (found, width) = (cells.len(), self.names.len());
        match found < self.needed || cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            true => Err(fault!("the row has {found} cells, and the table {width} columns")),
            false => Ok(Row { names: &self.names, cells }),
        }
    }

    /// The entry of a row.
    pub fn item(&self, cells: &[String], options: ReadOptions) -> Result<Item, Fault> {
        let row = self.row(cells)?;
        let text = cells.get(self.position).map_or("", String::as_str);
        let side = if board::lacks_side(text) { row.side()? } else { None };
        let mut item = single::parse_with(text, side, options)?;
        item.goal = row.goal()?;
        if item.is_board {
            let stated = if side.is_none() { row.get(&SIDES)? } else { None };
            let stated = stated.filter(|side| side.parse::<u8>().is_err()).and_then(board::side);
            if stated.is_some_and(|(side, _)| side.color() != item.game.last().side()) {
                return Err(fault!("the board and its row give different sides to move"));
            }
            item.answer = row.answer(self.needed > 0).or(item.answer);
        } else if let Ok(Some(value)) = row.number(&["value"]) {
            // A game's `result` or `score` could be for either side, so only `value` is its answer.
            item.game.claim_last(value);
        }
        Ok(item)
    }
}

pub(super) struct Row<'a> {
    names: &'a [String],
    cells: &'a [String],
}

impl Row<'_> {
    /// The cell of the column with one of `names`, unless it is empty.
    pub fn get(&self, names: &[&str]) -> Result<Option<&str>, Fault> {
        let columns = self.names.iter().zip(self.cells);
        let mut cells =
            columns.filter(|(name, cell)| names.contains(&name.as_str()) && !cell.is_empty());
        match cells.next() {
            Some((name, first)) if cells.any(|(_, other)| other != first) => {
                Err(fault!("the row is ambiguous: two columns give its `{name}`"))
            }
            first => Ok(first.map(|(_, cell)| cell.as_str())),
        }
    }

    /// The cell that gives the side to move.
    fn side(&self) -> Result<Option<&str>, Fault> {
        let ranked = self.names.iter().zip(self.cells);
        let ranked =
            ranked.filter_map(|(name, cell)| Some((side_rank(name, cell)?, cell.as_str())));
        let Some((rank, side)) = ranked.clone().min() else { return Ok(None) };
        let color = |cell| board::side(cell).map(|(side, _)| side.color());
        match ranked.into_iter().any(|other| other.0 == rank && color(other.1) != color(side)) {
            true => Err(fault!("the row is ambiguous: two columns give different sides to move")),
            false => Ok(Some(side)),
        }
    }

    pub fn number(&self, names: &[&str]) -> Result<Option<i32>, Fault> {
        let not_whole =
            |cell| fault!("{} in the column `{}` is not a whole number", quote(cell), names[0]);
        self.get(names)?.map(|cell| obf::score(cell).ok_or_else(|| not_whole(cell))).transpose()
    }

    fn goal(&self) -> Result<Option<Goal>, Fault> {
        match (self.number(&["alpha"])?, self.number(&["beta"])?) {
            (None, None) => Ok(None),
            (Some(alpha), Some(beta)) => Goal::window(alpha, beta)
                .map(Some)
                .ok_or_else(|| fault!("alpha, {alpha}, is not below beta, {beta}")),
            _ => Err(fault!("the row needs both alpha and beta, or neither")),
        }
    }

    /// The answer, if the row holds one. Cells that are no answer are not a fault, since these
    /// names are common and only `--check` reads them; it counts the rows that have none.
    fn answer(&self, has_window: bool) -> Option<Answer> {
        let number = |names: &[&str]| self.number(names).ok().flatten();
        // Beside a window, a score is the estimate that it was centred on.
        let score = number(&["score"]).filter(|_| !has_window);
        let bounds = number(&LOWERS).zip(number(&UPPERS)).map(|(lower, upper)| lower..=upper);
        let outcome = match self.get(&["result"]).ok().flatten().map(key).as_deref() {
            Some("win") => Some(1..=64),
            Some("draw") => Some(0..=0),
            Some("loss") => Some(-64..=-1),
            _ => None,
        };
        let exact = |value: Option<i32>| value.map(|value| value..=value);
        let value = exact(number(&["value"])).or(bounds).or(exact(score)).or(outcome)?;
        Some(Answer { value, moves: Vec::new() })
    }
}
