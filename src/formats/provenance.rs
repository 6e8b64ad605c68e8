//! Where an entry came from, as its record tells it.

use serde::{Serialize, Serializer, ser::SerializeMap};

/// What the input says about an entry, apart from the position itself.
///
/// It is serialised as the fields `source` and `columns` of a result record, each only if it has
/// something to say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Provenance {
    /// The file as it was named, or `-` for standard input.
    pub file: Option<String>,
    /// The line of a text file on which the entry starts, from 1.
    pub line: Option<u64>,
    /// The place of its game among those of the file, from 1.
    pub game: Option<u64>,
    /// Who played Black.
    pub black: Option<String>,
    /// Who played White.
    pub white: Option<String>,
    /// The tournament.
    pub event: Option<String>,
    /// The date, as the input writes it. WTHOR has only the year.
    pub date: Option<String>,
    /// The other cells of a table's row, in its order, each under a name that no other has.
    pub columns: Vec<(String, String)>,
}

#[derive(Default, PartialEq, Serialize)]
struct SourceJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    game: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    black: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    white: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    date: Option<&'a str>,
}

struct ColumnsJson<'a>(&'a [(String, String)]);

impl Serialize for ColumnsJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, cell)| (name, cell)))
    }
}

impl Serialize for Provenance {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [file, black, white, event, date] =
            [&self.file, &self.black, &self.white, &self.event, &self.date].map(Option::as_deref);
        let source =
            SourceJson { file, line: self.line, game: self.game, black, white, event, date };
        let mut fields = serializer.serialize_map(None)?;
        if source != SourceJson::default() {
            fields.serialize_entry("source", &source)?;
        }
        if !self.columns.is_empty() {
            fields.serialize_entry("columns", &ColumnsJson(&self.columns))?;
        }
        fields.end()
    }
}

/// `text` as a name or a date, unless it is empty or PGN's mark for unknown, such as `????.??.??`.
pub(super) fn known(text: &str) -> Option<String> {
    // Every record of a game repeats these, and the explorer holds thousands of them at once.
    const LONGEST: usize = 500;
    text.contains(|c| !"?.- ".contains(c)).then(|| text.trim().chars().take(LONGEST).collect())
}

#[cfg(feature = "cluster")]
impl Provenance {
    /// The bytes that a job keeps for it: a JSON array of its fields. Databases depend on their
    /// order.
    pub(crate) fn to_annotation(&self) -> Vec<u8> {
        if *self == Self::default() {
            return Vec::new();
        }
        let Self { file, line, game, black, white, event, date, columns } = self;
        serde_json::to_vec(&(file, line, game, black, white, event, date, columns))
            .expect("text and numbers are valid JSON")
    }

    /// As [`to_annotation`](Self::to_annotation), but only its place if all of it would take more
    /// than `most` bytes.
    pub(crate) fn to_annotation_within(&self, most: usize) -> Vec<u8> {
        let fitting = |it: &Self| Some(it.to_annotation()).filter(|bytes| bytes.len() <= most);
        let place = || Self {
            file: self.file.clone(),
            line: self.line,
            game: self.game,
            ..Self::default()
        };
        fitting(self).or_else(|| fitting(&place())).unwrap_or_default()
    }

    /// The reverse of [`to_annotation`](Self::to_annotation). Other clients may annotate their
    /// jobs in other ways, which say nothing here.
    pub(crate) fn from_annotation(bytes: &[u8]) -> Self {
        let (file, line, game, black, white, event, date, columns) =
            serde_json::from_slice(bytes).unwrap_or_default();
        Self { file, line, game, black, white, event, date, columns }
    }
}
