//! Where result records go: standard output, or a file that appears whole or not at all.

use std::{
    fs::File,
    io::{self, BufWriter, IntoInnerError, Seek, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::{bursts::Bursts, output};
use crate::{
    cli::process::status::UsageError,
    formats::BYTE_ORDER_MARK,
    system::writing::{replace_file, require_outside_database},
};

pub enum Destination {
    StandardOutput,
    /// Standard output too.
    Bursts(Bursts),
    /// The draft has no name, so that nothing is left of it however the process ends.
    File {
        path: PathBuf,
        draft: BufWriter<File>,
        is_ascii: bool,
    },
}

fn failure(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

impl Destination {
    /// The file at `path`, which is checked now so that no work is done in vain.
    pub fn file(path: &Path) -> Result<Self> {
        require_outside_database(path)?;
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let refusal = |why| UsageError(format!("{}: {why}", failure(path)));
        ensure!(folder.is_dir(), refusal("its folder does not exist"));
        let is_special = path.metadata().is_ok_and(|found| !found.is_file());
        ensure!(!is_special, refusal("it is not a regular file"));
        let draft = tempfile::tempfile_in(folder).with_context(|| failure(path))?;
        Ok(Self::File { path: path.into(), draft: BufWriter::new(draft), is_ascii: true })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        match self {
            Self::StandardOutput => output::bytes(bytes),
            Self::Bursts(bursts) => bursts.write(bytes),
            Self::File { path, draft, is_ascii } => {
                *is_ascii &= bytes.is_ascii();
                draft.write_all(bytes).with_context(|| failure(path))
            }
        }
    }

    /// Prints what is waiting, so that a message can follow it.
    pub fn flush(&mut self) -> Result<()> {
        if let Self::Bursts(bursts) = self { bursts.flush() } else { Ok(()) }
    }

    /// The file that [`finish`](Self::finish) would replace, if there is one with anything in it.
    pub fn earlier(&self) -> Option<&Path> {
        let Self::File { path, .. } = self else { return None };
        path.metadata().is_ok_and(|found| found.len() > 0).then_some(path)
    }

    /// Puts the file in place. One that `is_for_spreadsheets` is marked as UTF-8 if that matters.
    pub fn finish(mut self, is_for_spreadsheets: bool) -> Result<()> {
        self.flush()?;
        let Self::File { path, draft, is_ascii } = self else { return Ok(()) };
        let publish = |mut file: &File| {
            let mut draft = draft.into_inner().map_err(IntoInnerError::into_error)?;
            draft.rewind()?;
            if is_for_spreadsheets && !is_ascii {
                file.write_all(BYTE_ORDER_MARK)?;
            }
            io::copy(&mut draft, &mut file).map(drop)
        };
        replace_file(&path, publish).with_context(|| failure(&path))
    }
}
