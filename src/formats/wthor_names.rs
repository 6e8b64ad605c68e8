//! The names of WTHOR's players and tournaments, which are kept in two files beside the games.

use std::{fs::File, io::Read, path::Path, sync::Arc};

use encoding_rs::WINDOWS_1252;

use super::{provenance::known, wthor};

/// Games refer to names by a 16-bit number.
const MOST_NAMES: usize = 1 << 16;

/// Where the names that go with a file of games may be.
#[derive(Clone, Copy)]
pub(super) enum Beside<'a> {
    /// In the folder of this file.
    File(&'a Path),
    /// Among the contents of these files.
    Memory(&'a [Arc<[u8]>]),
}

/// The width of the names in `file`, if it is a file of names: its header counts them, and no games.
pub(crate) fn width_of_names(file: &[u8]) -> Option<usize> {
    let (header, names) = file.split_first_chunk::<{ wthor::HEADER_BYTES }>()?;
    let count = usize::from(u16::from_le_bytes([header[8], header[9]]));
    names.len().checked_div(count).filter(|_| wthor::resembles(file) && header[4..8] == [0; 4])
}

/// A list of names of one width, padded with zero bytes. A missing file is an empty list.
pub(super) struct Names {
    width: usize,
    bytes: Vec<u8>,
}

impl Names {
    /// The players that go with the file of `games`.
    pub fn players(games: Beside) -> Self {
        Self::beside(games, "jou", 20)
    }

    /// The tournaments that go with the file of `games`.
    pub fn events(games: Beside) -> Self {
        Self::beside(games, "trn", 26)
    }

    fn beside(games: Beside, extension: &str, width: usize) -> Self {
        match games {
            Beside::File(path) => Self::in_folder(path, extension, width),
            Beside::Memory(files) => {
                let file = files.iter().rfind(|file| width_of_names(file) == Some(width));
                Self { width, bytes: file.map_or(Vec::new(), |file| file.to_vec()) }
            }
        }
    }

    /// Collections call the file `WTH.JOU` or `WTHOR.JOU`, in either case.
    fn in_folder(games: &Path, extension: &str, width: usize) -> Self {
        let wanted = ["wth", "wthor"].map(|stem| format!("{stem}.{extension}"));
        let folder = games.parent().map(|folder| Path::new(".").join(folder));
        let files =
            folder.and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let path = files
            .filter(|file| wanted.iter().any(|name| file.file_name().eq_ignore_ascii_case(name)))
            .map(|file| file.path())
            .filter(|path| path.is_file())
            .min();
        let mut bytes = Vec::new();
        if let Some(path) = path {
            let most = (wthor::HEADER_BYTES + MOST_NAMES * width) as u64;
            let read = File::open(&path).and_then(|file| file.take(most).read_to_end(&mut bytes));
            if read.is_err() || !wthor::resembles(&bytes) {
                tracing::warn!("{path:?} cannot be read as WTHOR names, so the games go without");
                bytes.clear();
            }
        }
        Self { width, bytes }
    }

    pub fn get(&self, index: u16) -> Option<String> {
        let start = wthor::HEADER_BYTES + usize::from(index) * self.width;
        let name = self.bytes.get(start..start + self.width)?.split(|&byte| byte == 0).next()?;
        known(&WINDOWS_1252.decode_without_bom_handling(name).0)
    }
}
