//! What comes before a file's first entry: titles, and the header of a table.

use super::{
    ReadOptions,
    diagram::{self, starts_record},
    fault::quote,
    lines::{Line, Lines},
    notes, single,
    table::{self, MOST_TITLES, Table},
};

/// Reads up to the first entry, and returns the table that it belongs to, if any.
///
/// A title cannot be told from a hopelessly broken first entry, so each gets a warning. Lines
/// that no entry follows are left in `lines`, to be reported as bad entries.
pub(super) fn read(lines: &mut Lines, options: ReadOptions, name: &str) -> Option<Table> {
    let (mut titles, mut comment) = (Vec::<Line>::new(), None);
    let first = loop {
        let Some(mut line) = lines.next() else { break None };
        if starts_record(&line) || diagram::starts(line.content()) {
            // The last line above a diagram is its caption, and so are those with its side or legend.
            let caption = titles.iter().position(diagram::is_caption);
            let caption = caption.unwrap_or(titles.len().saturating_sub(1));
            let kept = titles.split_off(if starts_record(&line) { titles.len() } else { caption });
            warn(&titles, name);
            lines.put_all_back([kept, vec![line]].concat());
            return None;
        }
        let header = titles.last().filter(|title| table::is_header(title));
        table::join_quoted(&mut line, lines);
        let (text, is_header) = (line.content(), table::is_header(&line));
        if is_header && text.is_empty() {
            comment = Some(line);
        } else if is_header || table::is_position_name(text) {
            titles.push(line);
        } else if line.ends_script()
            || header.is_some_and(|header| table::is_row_of(header, &line))
            || !single::is_rule(text) && (line.is_formula_error() || single::holds_entry(text))
        {
            break Some(line);
        } else if !single::is_rule(text) && !text.starts_with("sep=") {
            titles.push(line);
        }
        if titles.len() > MOST_TITLES {
            break None;
        }
    };
    let Some(first) = first else {
        titles.pop_if(|title| table::is_header(title));
        lines.put_all_back(titles);
        return None;
    };
    let titled = titles.last().and_then(|header| Table::with_header(header, &first, options.size));
    if titled.is_some() {
        titles.pop();
    }
    let table = titled
        .or_else(|| Table::with_header(comment.as_ref()?, &first, options.size))
        .or_else(|| Table::without_header(&first, options));
    let (notes, titles): (Vec<_>, Vec<_>) =
        titles.into_iter().partition(|it| table.is_none() && !notes::details(it).is_empty());
    warn(&titles, name);
    if let Some(warning) = table.as_ref().and_then(|table| table.columns.warning.as_ref()) {
        tracing::warn!("{name}: {warning}");
    }
    lines.put_all_back([notes, vec![first]].concat());
    table
}

fn warn(titles: &[Line], name: &str) {
    for title in titles.iter().filter(|title| !table::is_position_name(title.content())) {
        let (number, text) = (title.number, quote(title.text()));
        tracing::warn!("{name}, line {number}: taking {text} for a title");
    }
}
