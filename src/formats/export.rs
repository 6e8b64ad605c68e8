//! Writing proven bounds as text.

use std::io::{self, BufWriter, Write};

use crate::game::{Bounds, Move, Position};

const COLUMNS: [&str; 7] =
    ["position", "lower", "upper", "move", "imported", "lower_source", "upper_source"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Form {
    /// position,lower,upper,move and the sources; `db import` reads it
    Csv,
    /// A board a line, with its score if that is exact, as Edax reads it
    Obf,
}

/// One position of an export.
pub(crate) struct Listed<'a> {
    pub position: Position,
    pub bounds: Bounds,
    pub best: Option<Move>,
    pub is_imported: bool,
    /// For the lower and the upper bound. Each starts with a word of ours, so that a spreadsheet
    /// takes no name for a formula.
    pub sources: [&'a str; 2],
}

pub(crate) enum Exporter<W: Write> {
    Csv(Box<csv::Writer<W>>),
    Obf(BufWriter<W>),
}

impl<W: Write> Exporter<W> {
    pub fn new(form: Form, out: W) -> io::Result<Self> {
        if form == Form::Obf {
            return Ok(Self::Obf(BufWriter::new(out)));
        }
        let mut table = csv::Writer::from_writer(out);
        table.write_record(COLUMNS).map_err(cause)?;
        Ok(Self::Csv(Box::new(table)))
    }

    pub fn write(&mut self, listed: &Listed) -> io::Result<()> {
        let &Listed { position, bounds, best, is_imported, sources } = listed;
        let name = best.map(|best| best.name(position.size())).unwrap_or_default();
        match self {
            Self::Csv(table) => {
                let [lower, upper] =
                    [bounds.lower(), bounds.upper()].map(|s| s.discs().to_string());
                let row = [position.to_string(), lower, upper, name, is_imported.to_string()];
                table.write_record(row.iter().map(String::as_str).chain(sources)).map_err(cause)
            }
            Self::Obf(out) => {
                let turn = best.map_or("--", |best| if best == Move::Pass { "ps" } else { &name });
                let [exact, mark] =
                    if is_imported { [" % imported", ", imported"] } else { [""; 2] };
                match bounds.value() {
                    Some(v) => writeln!(out, "{position}; {turn}:{:+};{exact}", v.discs()),
                    None => writeln!(out, "{position}; % {bounds}{mark}"),
                }
            }
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Csv(mut table) => table.flush(),
            Self::Obf(mut out) => out.flush(),
        }
    }
}

/// Keeps the kind of the error, by which a closed pipe is known.
fn cause(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
