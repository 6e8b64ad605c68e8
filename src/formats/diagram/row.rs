//! One line of a diagram: a row of squares, or the names of the columns.

use super::caption;
use crate::formats::board;

/// No board that anyone plays on has more rows or columns.
pub(super) const WIDEST: usize = 12;

const BARS: [char; 4] = ['|', '│', '┃', '║'];

/// A square's symbol, and the number of the move that was played there or else 0. The symbol is a
/// space for a blank that no rulings enclose.
pub(super) type Cell = (char, u8);

pub(super) struct Row {
    pub number: Option<usize>,
    pub cells: Vec<Cell>,
    pub beside: String,
}

pub(super) fn is_gap(c: char) -> bool {
    !c.is_ascii_alphanumeric() && (c.is_whitespace() || BARS.contains(&c))
}

/// The first word of `text` and what follows it.
fn word(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches(is_gap);
    text.split_at(text.find(is_gap).unwrap_or(text.len()))
}

/// Whether `word` is all cells. A `1` is a row's number here, never a disc.
fn is_cells(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c != '1' && board::cell(c).is_some())
}

/// The lone symbols that start `text`, and what follows. One that opens a phrase, as in
/// `X to move` or `O = Black`, is no cell.
fn symbols(mut text: &str) -> (Vec<char>, &str) {
    let mut symbols = Vec::new();
    while let (symbol, after) = word(text)
        && is_cells(symbol)
        && symbol.chars().count() == 1
        && symbols.len() <= WIDEST
    {
        let next = word(after).0;
        let is_apart = text.starts_with("  ") && symbols.len() % 2 == 0;
        if ["to", "is", "="].iter().any(|verb| verb.eq_ignore_ascii_case(next))
            || is_apart && !caption::legend(&format!("{symbol} {next}")).is_empty()
        {
            break;
        }
        symbols.extend(symbol.chars());
        text = after;
    }
    (symbols, text)
}

/// A row that has a symbol for every square.
pub(super) fn of_symbols(text: &str) -> Option<Row> {
    let text = text.trim_start_matches(is_gap);
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = text[..text.len() - rest.len()].parse().ok();
    let rest = if number.is_some() { rest.trim_start_matches([':', ')']) } else { text };
    let (first, after_first) = word(rest);
    let (mut symbols, beside) = if is_cells(first) && first.chars().count() > 1 {
        // More rows on the same line make it a one-line board.
        let next = word(after_first).0;
        if next.chars().count() > 1 && next.chars().all(|c| board::cell(c).is_some()) {
            return None;
        }
        (first.chars().collect(), after_first)
    } else {
        symbols(rest)
    };
    symbols.pop_if(|&mut label| label == '0' && number == Some(0));
    let is_row = (3..=WIDEST).contains(&symbols.len()) && number.is_none_or(|n| n <= WIDEST);
    let cells = symbols.into_iter().map(|symbol| (symbol, 0)).collect();
    is_row.then(|| Row { number, cells, beside: beside.to_owned() })
}

fn cell(field: &str) -> Option<Cell> {
    let mut chars = field.chars();
    Some(match (field, chars.next(), chars.next()) {
        ("" | ".." | "--", ..) => ('-', 0),
        ("()", ..) => ('O', 0),
        ("##", ..) => ('X', 0),
        ("00", ..) => ('0', 0),
        (_, Some(symbol), None) if is_cells(field) => (symbol, 0),
        _ => ('-', field.parse().ok().filter(|number| (1..=64).contains(number))?),
    })
}

/// A row whose fields, between rulings or spaces, may be blank or hold move numbers. `width` is
/// that of the diagram, if it is known.
pub(super) fn of_fields(text: &str, width: Option<usize>) -> Option<Row> {
    let text = text.trim_matches(' ');
    let ruling = BARS.into_iter().chain(['\t', ',', ';']).find(|&c| text.matches(c).count() > 3);
    let fields: Vec<_> = match ruling {
        Some(bar) if BARS.contains(&bar) && text.contains("--") => return None,
        Some(bar) if BARS.contains(&bar) => {
            let text = text.strip_prefix(BARS).unwrap_or(text);
            text.strip_suffix(BARS).unwrap_or(text).split(BARS).map(str::trim).collect()
        }
        Some(delimiter) => text.split(delimiter).map(str::trim).collect(),
        None => text.split(is_gap).filter(|field| !field.is_empty()).collect(),
    };
    let count = fields.iter().map_while(|field| cell(field.trim_end_matches(':'))).count();
    let width = width.unwrap_or(count.min(8) & !1);
    let (label, rest) = fields.split_at(usize::from(count > width));
    let number = label.first().map(|label| label.trim_end_matches(':').parse()).transpose().ok()?;
    let cells = rest.get(..width)?.iter().map(|field| cell(field)).collect::<Option<Vec<_>>>()?;
    let is_row = width > 3 && count <= width + 2 && (ruling.is_some() || width > 4);
    is_row.then(|| Row { number, cells, beside: rest[width..].join(" ") })
}

/// A row with blanks and no rulings, whose cells stand under the offsets `columns`.
pub(super) fn of_places(text: &str, columns: &[usize]) -> Option<Row> {
    let (pitch, mut chars) = (columns.get(1)? - columns[0], text.chars());
    let mut field = |width| String::from_iter(chars.by_ref().take(width)).replace(is_gap, "");
    let label = field(columns[0].saturating_sub((pitch - 1) / 2)).replace([':', ')'], "");
    let number = (!label.is_empty()).then(|| label.parse()).transpose().ok()?;
    let read = |field: String| if field.is_empty() { Some((' ', 0)) } else { cell(&field) };
    let cells: Vec<_> = columns.iter().map(|_| read(field(pitch))).collect::<Option<_>>()?;
    // A square beyond the last column shows that the header does not line up with the rows.
    let (rest, next) = (chars.as_str(), word(chars.as_str()).0);
    let has_numbers = cells.iter().any(|cell| cell.1 > 0);
    let is_shifted = next != label
        && (!symbols(rest).0.is_empty() || has_numbers && cell(next).is_some_and(|it| it.1 > 0));
    let is_row = !is_shifted && !text.contains('\t') && text.matches(BARS).count() <= 3;
    let blanks = cells.iter().filter(|cell| cell.0 == ' ').count();
    let is_row = is_row && blanks > 0 && (number.is_some() || blanks < cells.len());
    is_row.then(|| Row { number, cells, beside: rest.to_owned() })
}

/// If `text` names the columns, the offset of each name. There are none if they run backwards.
pub(super) fn header(text: &str) -> Option<Vec<usize>> {
    let names = text.chars().enumerate().filter(|&(_, c)| !is_gap(c)).take(8);
    let (mut offsets, names): (Vec<_>, String) = names.unzip();
    let names = names.to_ascii_lowercase();
    let run = |order: &str| names.chars().zip(order.chars()).take_while(|(a, b)| a == b).count();
    // Digits are no header if they are the start of a number or of an entry.
    let is_digits =
        offsets.windows(2).take(3).all(|pair| pair[1] > pair[0] + 1) || text.trim().len() == 8;
    let count = ["abcdefgh", "01234567", "12345678"].map(run).into_iter().max()?;
    let is_backwards = ["hgfe", "fedc", "dcba", "8765", "7654"].map(run).contains(&4);
    offsets.truncate(count & !1);
    ((count > 3 || is_backwards) && (is_digits || names.starts_with(char::is_alphabetic)))
        .then_some(offsets)
}
