//! The names of WTHOR's players and tournaments, which are kept in two files beside the games.

use std::{fs::File, io::Read, path::Path};

use encoding_rs::WINDOWS_1252;

use super::{provenance::known, wthor};

/// Games refer to names by a 16-bit number.
const MOST_NAMES: usize = 1 << 16;

/// A list of names of one width, padded with zero bytes. A missing file is an empty list.
pub(super) struct Names {
    width: usize,
    bytes: Vec<u8>,
}

impl Names {
    /// The players that go with the file of `games`.
    pub fn players(games: Option<&Path>) -> Self {
        Self::beside(games, "jou", 20)
    }

    /// The tournaments that go with the file of `games`.
    pub fn events(games: Option<&Path>) -> Self {
        Self::beside(games, "trn", 26)
    }

    /// Collections call the file `WTH.JOU` or `WTHOR.JOU`, in either case.
    fn beside(games: Option<&Path>, extension: &str, width: usize) -> Self {
        let wanted = ["wth", "wthor"].map(|stem| format!("{stem}.{extension}"));
        let folder = games.and_then(Path::parent).map(|folder| Path::new(".").join(folder));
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
