//! A row of any table, be it CSV, JSON or Parquet, and what its cells mean.

use std::sync::Arc;

use super::{
    Columns,
    names::{self, Names, key, side_rank},
};
use crate::{
    formats::{
        Answer, ReadOptions, board,
        entry::Item,
        fault::{Fault, fault, quote},
        lines::plain,
        notes, obf, single,
    },
    game::Goal,
};

/// The cells of a row.
#[derive(Clone, Debug, Default)]
pub(in crate::formats) struct Cells {
    /// Without what only typing or a spreadsheet added.
    pub clean: Vec<String>,
    /// Those that were written differently, by their index.
    written: Vec<(usize, String)>,
}

impl Cells {
    /// Adds a cell that means `text`, and is to be passed on as `written`.
    pub(super) fn push(&mut self, text: &str, written: &str) {
        let text = plain(text);
        let text = text.trim().trim_start_matches('=').trim_matches(['"', '\'', '“', '”']).trim();
        if text != written {
            self.written.push((self.clean.len(), written.to_owned()));
        }
        self.clean.push(text.to_owned());
    }
}

#[derive(Clone, Debug)]
pub(in crate::formats) struct Row {
    pub columns: Arc<Columns>,
    cells: Cells,
}

impl Row {
    /// The row of `cells`, unless there are too few or too many.
    pub(super) fn new(columns: Arc<Columns>, cells: Cells) -> Result<Self, Fault> {
        let (found, width) = (cells.clean.len(), columns.keys.len());
        match found < columns.needed || cells.clean.iter().skip(width).any(|it| !it.is_empty()) {
            true => Err(fault!("the row has {found} cells, and the table {width} columns")),
            false => Ok(Self { columns, cells }),
        }
    }

    pub fn cell(&self, index: usize) -> &str {
        self.cells.clean.get(index).map_or("", String::as_str)
    }

    /// A cell as text to pass on, with any `=` or quotation marks of its own.
    pub fn written(&self, index: usize) -> &str {
        let found = self.cells.written.binary_search_by_key(&index, |it| it.0);
        found.map_or_else(|_| self.cell(index), |at| &self.cells.written[at].1)
    }

    /// Each column's key with its cell.
    fn named(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        self.columns.keys.iter().zip(&self.cells.clean).map(|(key, cell)| (&**key, &**cell))
    }

    /// The cell of the column with one of `names`, unless it is empty.
    pub fn get(&self, names: Names) -> Result<Option<&str>, Fault> {
        let mut cells = self.named().filter(|(key, cell)| names.contains(key) && !cell.is_empty());
        match cells.next() {
            Some((key, first)) if cells.any(|(_, other)| other != first) => {
                Err(fault!("the row is ambiguous: two columns give its `{key}`"))
            }
            first => Ok(first.map(|(_, cell)| cell)),
        }
    }

    pub fn number(&self, names: Names) -> Result<Option<i32>, Fault> {
        let not_whole =
            |cell| fault!("{} in the column `{}` is not a whole number", quote(cell), names[0]);
        self.get(names)?.map(|cell| obf::score(cell).ok_or_else(|| not_whole(cell))).transpose()
    }

    /// Names the columns of `file` that have a number in this row, and none of the names in `used`.
    #[cfg(feature = "cluster")]
    pub fn warn_of_unused(&self, file: &str, used: &[Names]) {
        let is_unused = |&&(at, _): &&(usize, String)| {
            let key = self.columns.keys[at].as_str();
            // pandas numbers the rows in a first column with no name.
            let is_index = at == 0 && ["", "unnamed0"].contains(&key);
            obf::real(self.cell(at)).is_some()
                && !is_index
                && !used.iter().any(|names| names.contains(&key))
                && side_rank(key, self.cell(at)).is_none()
        };
        let unused = self.columns.carried.iter().filter(is_unused);
        let unused = Vec::from_iter(unused.map(|(_, name)| quote(name)));
        if !unused.is_empty() {
            tracing::warn!(
                "{file}: the numbers in these columns are not kept: {}",
                unused.join(", ")
            );
        }
    }

    /// Its position or game, and nothing about it.
    pub fn entry(&self, options: ReadOptions) -> Result<Item, Fault> {
        let text = self.cell(self.columns.position);
        let opening = self.columns.dealt.map(|at| self.cell(at)).filter(|it| !it.is_empty());
        if let Some(opening) = opening {
            let dealt = single::parse(opening, options.size)?.game;
            let mut item = single::parse(&format!("{opening} {text}"), options.size)?;
            item.game.deal(dealt.positions()[0].empties() - dealt.last().empties());
            return Ok(item);
        }
        let printed = single::printed(text).map(|position| Item::board(position, None));
        let side = if printed.is_none() && board::lacks_side(text) { self.side()? } else { None };
        let item = printed.map_or_else(|| single::parse_with(text, side, options), Ok)?;
        let stated = if side.is_none() && item.is_board { self.get(names::SIDE)? } else { None };
        let stated = stated.filter(|side| side.parse::<u8>().is_err()).and_then(board::side);
        match stated.is_some_and(|(side, _)| side.color() != item.game.last().side()) {
            true => Err(fault!("the board and its row give different sides to move")),
            false => Ok(item),
        }
    }

    /// Its entry, with its goal, its answer and its other cells.
    pub fn item(self, options: ReadOptions) -> Result<Item, Fault> {
        let mut item = self.entry(options)?;
        item.goal = self.goal()?;
        if item.is_board {
            item.answer = self.answer().or(item.answer);
        } else if let Ok(Some(value)) = self.number(names::VALUE) {
            // A game's `result` or `score` could be for either side, so only `value` is its answer.
            item.game.claim_last(value);
        }
        for &(detail, at) in &self.columns.details {
            notes::take(&mut item.game, detail, self.written(at));
        }
        let carry = |(at, name): &(usize, String)| (name.clone(), self.written(*at).to_owned());
        item.game.provenance.columns = self.columns.carried.iter().map(carry).collect();
        Ok(Item { row: Some(self), ..item })
    }

    /// The cell that gives the side to move.
    fn side(&self) -> Result<Option<&str>, Fault> {
        let ranked = self.named().filter_map(|(key, cell)| Some((side_rank(key, cell)?, cell)));
        let Some((rank, side)) = ranked.clone().min() else { return Ok(None) };
        let color = |cell| board::side(cell).map(|(side, _)| side.color());
        match ranked.into_iter().any(|other| other.0 == rank && color(other.1) != color(side)) {
            true => Err(fault!("the row is ambiguous: two columns give different sides to move")),
            false => Ok(Some(side)),
        }
    }

    fn goal(&self) -> Result<Option<Goal>, Fault> {
        match (self.number(names::ALPHA)?, self.number(names::BETA)?) {
            (None, None) => Ok(None),
            (Some(alpha), Some(beta)) => Goal::window(alpha, beta)
                .map(Some)
                .ok_or_else(|| fault!("alpha, {alpha}, is not below beta, {beta}")),
            _ => Err(fault!("the row needs both alpha and beta, or neither")),
        }
    }

    /// The answer, if the row holds one. Cells that are no answer are not a fault, since these
    /// names are common and only `--check` reads them; it counts the rows that have none.
    fn answer(&self) -> Option<Answer> {
        let number = |names| self.number(names).ok().flatten();
        // Beside a window, a score is the estimate that it was centred on.
        let score = number(names::SCORE).filter(|_| self.columns.needed == 0);
        // Without a header, one number after the board is its score, as on a line of text.
        let is_bare = self.columns.keys == ["", ""] && self.columns.position == 0;
        let score = score.or_else(|| obf::score(self.cell(1)).filter(|_| is_bare));
        let bounds = number(names::LOWER).zip(number(names::UPPER)).map(|(low, high)| low..=high);
        let outcome = match self.get(names::RESULT).ok().flatten().map(key).as_deref() {
            Some("win") => Some(1..=64),
            Some("draw") => Some(0..=0),
            Some("loss") => Some(-64..=-1),
            _ => None,
        };
        let exact = |value: Option<i32>| value.map(|value| value..=value);
        let value = exact(number(names::VALUE)).or(bounds).or(exact(score)).or(outcome)?;
        Some(Answer { value, moves: Vec::new() })
    }
}
