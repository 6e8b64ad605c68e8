//! Which column holds what, and what a row's cells mean.

use crate::{
    formats::{
        Answer, board,
        entry::{Content, Item},
        fault::{Fault, fault, quote},
        obf, single,
    },
    game::{Goal, Size},
};

/// The names of a column of positions or games, the preferred one first.
const POSITIONS: [&str; 12] = [
    "position",
    "positions",
    "board",
    "boards",
    "obf",
    "fen",
    "moves",
    "movelist",
    "transcript",
    "kifu",
    "game",
    "games",
];
const SIDES: [&str; 4] = ["side", "sidetomove", "tomove", "turn"];
/// These may mean something else, so they count only beside a board that has no side.
const VAGUE_SIDES: [&str; 3] = ["player", "colour", "color"];
const GOALS: [&str; 2] = ["alpha", "beta"];
pub(super) const LOWERS: [&str; 2] = ["lower", "lowerbound"];
pub(super) const UPPERS: [&str; 2] = ["upper", "upperbound"];

/// A name without case, spacing or punctuation.
pub(super) fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether `name` is that of a column of positions or games.
pub(in crate::formats) fn is_position_name(name: &str) -> bool {
    name.len() < 20 && POSITIONS.contains(&key(name).as_str())
}

/// Whether a column among `names` is part of a goal.
pub(super) fn has_goal(names: &[String]) -> bool {
    names.iter().any(|name| GOALS.contains(&key(name).as_str()))
}

pub(super) struct Columns {
    /// Each as its [`key`].
    names: Vec<String>,
    position: usize,
    /// The cells that a row needs so as to reach its goal; 0 if the table has no goals.
    goal_end: usize,
    warning: Option<String>,
}

impl Columns {
    /// Finds the positions by the columns' `names`, or else by the `first` row's cells.
    pub fn new(names: &[String], first: &[String]) -> Option<Self> {
        let keys: Vec<_> = names.iter().map(|name| key(name)).collect();
        let cell = |index: usize| first.get(index).map_or("", String::as_str);
        let found: Vec<_> = (0..keys.len()).filter(|&i| single::is_unmistakable(cell(i))).collect();
        // A column called `position` may hold a rank, and one called `game` a title.
        let is_plausible = |&index: &usize| match keys[index].as_str() {
            _ if found.is_empty() || single::is_entry(cell(index)) => true,
            "game" | "games" => false,
            _ => cell(index).parse::<f64>().is_err(),
        };
        let mut named = POSITIONS.iter().filter_map(|name| keys.iter().position(|key| key == name));
        let position = named.find(is_plausible).or(found.first().copied())?;
        let number = position + 1;
        let warning = if keys.iter().all(String::is_empty) {
            Some(format!("the table has no header, so only column {number} is read"))
        } else {
            let name = quote(&names[position]);
            let is_in_doubt = found.iter().any(|&other| other != position);
            is_in_doubt.then(|| format!("several columns hold boards or moves; reading {name}"))
        };
        let goal_end =
            keys.iter().rposition(|key| GOALS.contains(&key.as_str())).map_or(0, |last| last + 1);
        Some(Self { names: keys, position, goal_end, warning })
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    /// Whether `cells` repeat the header.
    pub fn are_named(&self, cells: &[String]) -> bool {
        cells.iter().map(|cell| key(cell)).eq(self.names.iter().cloned())
            && !self.names[self.position].is_empty()
    }

    /// The entry of a row.
    pub fn item(&self, cells: &[String], size: Size) -> Result<Item, Fault> {
        let is_short = cells.len() < self.goal_end;
        if is_short || cells.iter().skip(self.len()).any(|cell| !cell.is_empty()) {
            return Err(fault!(
                "the row has {} cells, and the table {} columns",
                cells.len(),
                self.len()
            ));
        }
        let row = Row { names: &self.names, cells };
        let text = cells.get(self.position).map_or("", String::as_str);
        let side = row.get(&SIDES)?;
        let mut item = match side.or(row.get(&VAGUE_SIDES).ok().flatten()) {
            Some(side) if board::lacks_side(text) => {
                single::parse(&format!("{} {side}", text.trim_end_matches(';')), size)?
            }
            _ => single::parse(text, size)?,
        };
        item.goal = row.goal()?;
        match &mut item.content {
            Content::Board(position, answer) => {
                let stated = side.filter(|side| side.parse::<u8>().is_err()).and_then(board::side);
                if stated.is_some_and(|(side, _)| side.color() != Some(position.side())) {
                    return Err(fault!("the board and its row give different sides to move"));
                }
                *answer = row.answer(self.goal_end > 0).or(answer.take());
            }
            // A game's `result` or `score` could be for either side, so only `value` is its answer.
            Content::Game(game) => {
                if let Ok(Some(value)) = row.number(&["value"]) {
                    game.claim_last(value);
                }
            }
        }
        Ok(item)
    }
}

struct Row<'a> {
    names: &'a [String],
    cells: &'a [String],
}

impl Row<'_> {
    /// The cell of the column with one of `names`, unless it is empty.
    fn get(&self, names: &[&str]) -> Result<Option<&str>, Fault> {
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

    fn number(&self, names: &[&str]) -> Result<Option<i32>, Fault> {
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
        exact(number(&["value"])).or(bounds).or(exact(score)).or(outcome).map(Answer::within)
    }
}
