//! Boards drawn a row to a line, and games drawn as a grid of move numbers.

mod caption;
mod drawing;
mod row;

pub(super) use caption::sides;
use drawing::Drawing;

use super::{
    entry::{Found, Place},
    lines::{Line, Lines},
    pgn, single,
    table::json,
    tree,
};
use crate::game::Color;

/// The most lines of prose that belong to a diagram, above it or below.
const MOST_PROSE: usize = 21;

/// Whether a diagram starts at `text`. A row of hyphens that no board is as wide as is a rule.
pub(super) fn starts(text: &str) -> bool {
    let is_plausible = |row: row::Row| {
        matches!(row.cells.len(), 4 | 6 | 8)
            || row.number.is_some()
            || row.cells.iter().any(|&c| c != row.cells[0])
            || text.contains(' ') && row.beside.is_empty()
    };
    let is_grid = |row: row::Row| {
        row.cells.len() > 4 && !text.starts_with([',', ';']) && !single::holds_entry(&row.beside)
    };
    row::header(text).is_some()
        || row::of_symbols(text).is_some_and(is_plausible)
        || row::of_fields(text, None).is_some_and(is_grid)
}

/// Whether a record with a syntax of its own starts at `line`, which is then no diagram or caption.
pub(super) fn starts_record(line: &Line) -> bool {
    [tree::starts, pgn::starts, json::starts].iter().any(|starts| starts(line.text()))
}

/// Whether `line` gives a side to move or a legend.
pub(super) fn is_caption(line: &Line) -> bool {
    !sides(line.content()).is_empty() || !caption::legend(line.content()).is_empty()
}

/// Reads a diagram with its captions, if one comes next. `side` is to move if it states none, and
/// the file's last `legend` holds until there is another.
pub(super) fn read(
    lines: &mut Lines,
    side: Option<Color>,
    legend: &mut Vec<(char, Color)>,
) -> Option<Found> {
    let (above, first) = prose(lines);
    let Some((number, _)) = first.filter(|_| above.len() < 2 || is_caption(&above[0])) else {
        lines.put_all_back(above);
        return None;
    };
    let mut drawing = Drawing::default();
    // A side that other prose parts from the diagram may be a title's, so it comes last.
    let (mut distant, mut is_near) = (None, true);
    for text in above.iter().rev().map(Line::content) {
        let (legend, sides) = (caption::legend(text), sides(text));
        distant = distant.or(sides.first().copied());
        if is_near && drawing.sides.is_empty() {
            drawing.sides = sides;
        }
        is_near &= !legend.is_empty() || single::is_rule(text);
        drawing.legend.extend(legend);
    }
    // The first line is used up even if it proves to be no row, so that reading always moves on.
    drawing.take(&lines.next_content()?);
    while lines.next_content_if(|line| drawing.take(line)).is_some() {}
    read_below(&mut drawing, lines);
    if drawing.legend.is_empty() {
        drawing.legend.clone_from(legend);
    }
    legend.clone_from(&drawing.legend);
    let side = distant.or(side.map(super::board::Side::Named));
    Some((Place::Line(number), drawing.finish(side)))
}

/// Takes the lines below a diagram, as far as they add to what is known of it.
fn read_below(drawing: &mut Drawing, lines: &mut Lines) {
    let (mut below, next) = prose(lines);
    // A paragraph that has a diagram right below it is that one's caption.
    let paragraph = below.iter().rposition(|line| line.is_after_gap);
    let end = paragraph.filter(|_| matches!(next, Some((_, false)))).unwrap_or(below.len());
    let (wants_legend, mut taken) = (next.is_none() || drawing.legend.is_empty(), 0);
    for (index, text) in below[..end].iter().map(Line::content).enumerate() {
        let (legend, sides) = (caption::legend(text), sides(text));
        let is_silent = legend.is_empty() && sides.is_empty();
        let is_ours = if sides.is_empty() { wants_legend } else { drawing.sides.is_empty() };
        if !is_silent && is_ours {
            drawing.legend.extend(legend);
            drawing.sides.extend(sides);
            taken = index + 1;
        } else if next.is_some() && !single::is_rule(text) {
            break;
        }
    }
    lines.put_all_back(below.split_off(taken));
}

/// Takes the prose that comes next. If a diagram follows, also gives its first line's number
/// and whether a gap comes before that.
fn prose(lines: &mut Lines) -> (Vec<Line>, Option<(u64, bool)>) {
    let mut diagram = None;
    let mut is_prose = |line: &Line| {
        let text = line.content();
        diagram = starts(text).then_some((line.number, line.is_after_gap));
        let is_entry = single::holds_entry(text) || single::label(text).is_some();
        let is_other = line.ends_script() || line.is_formula_error() || starts_record(line);
        diagram.is_none() && !is_other && (!is_entry || single::is_rule(text))
    };
    let prose =
        std::iter::from_fn(|| lines.next_content_if(&mut is_prose)).take(MOST_PROSE).collect();
    (prose, diagram)
}
