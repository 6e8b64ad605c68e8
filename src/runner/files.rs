//! Lent files and files of results: a JSON object a line, each complete in itself and with a checksum.
//!
//! So files may be joined or appended to, and one that is cut loses only its last line. The checksum
//! is of the line's values and not of its spelling. It finds accidents, and audits find lies.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::rpc::{Invalid, LentUnit, OfflineResult, wire};

/// No loan or its results come near this.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// What a line holds.
pub(crate) trait Item: Clone + TryFrom<Self::Wire, Error = Invalid> {
    type Wire: From<Self> + prost::Message + Serialize + DeserializeOwned;
    /// What a file of them is, for a message.
    const FILE: &str;
}

impl Item for LentUnit {
    type Wire = wire::LentUnit;
    const FILE: &str = "a file from `jobs lend`";
}

impl Item for OfflineResult {
    type Wire = wire::OfflineResult;
    const FILE: &str = "a file of results from `worker --offline`";
}

#[derive(Serialize, Deserialize)]
struct Line<W> {
    #[serde(flatten)]
    values: W,
    checksum: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("it is cut short")]
    Cut,
    #[error("its checksum is wrong, so it has been changed or damaged")]
    Changed,
    #[error("it is no line of {0}: {1}")]
    Foreign(&'static str, String),
}

/// A file's sound lines, and the others with their numbers.
pub(crate) struct Contents<T> {
    pub items: Vec<T>,
    pub faults: Vec<(u64, Fault)>,
}

fn checksum(values: &impl prost::Message) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&values.encode_to_vec()))
}

/// `item` as a line, with its end.
pub(crate) fn line<T: Item>(item: &T) -> String {
    let values = T::Wire::from(item.clone());
    let line = Line { checksum: checksum(&values), values };
    serde_json::to_string(&line).expect("it has only numbers and text") + "\n"
}

fn parse<T: Item>(text: &[u8]) -> Result<T, Fault> {
    let line: Line<T::Wire> =
        serde_json::from_slice(text).map_err(|error| match error.is_eof() {
            true => Fault::Cut,
            false => Fault::Foreign(T::FILE, error.to_string().replace("line 1 ", "")),
        })?;
    if line.checksum != checksum(&line.values) {
        return Err(Fault::Changed);
    }
    line.values.try_into().map_err(|Invalid(cause)| Fault::Foreign(T::FILE, cause))
}

pub(crate) fn read<T: Item>(path: &Path) -> io::Result<Contents<T>> {
    let file = File::open(path)?;
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    } else if file.metadata()?.len() > MAX_FILE_BYTES {
        return Err(io::Error::other("it is larger than the limit of 1 GiB"));
    }
    let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(file.take(MAX_FILE_BYTES));
    let mut contents = Contents { items: Vec::new(), faults: Vec::new() };
    for (number, line) in (1..).zip(BufReader::new(text).split(b'\n')) {
        match line?.trim_ascii() {
            [] => {}
            line => match parse(line) {
                Ok(item) => contents.items.push(item),
                Err(fault) => contents.faults.push((number, fault)),
            },
        }
    }
    Ok(contents)
}
