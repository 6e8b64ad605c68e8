//! Claims in a temporary file that has no name, so that it goes however the process ends.

use std::{
    fs::File,
    io::{self, BufReader, BufWriter, ErrorKind, Read, Seek, Write},
};

use super::{
    claim::{Cited, Claim, Relation},
    error::ScratchError,
    rules::Grid,
};

/// Claims being written.
pub(super) struct Spool {
    file: BufWriter<zstd::Encoder<'static, File>>,
    count: u64,
}

impl Spool {
    pub fn new() -> Result<Self, ScratchError> {
        let mut encoder = zstd::Encoder::new(tempfile::tempfile()?, 1)?;
        encoder.include_checksum(true)?;
        Ok(Self { file: BufWriter::new(encoder), count: 0 })
    }

    pub fn push(&mut self, Cited { claim, line }: &Cited) -> Result<(), ScratchError> {
        let is_lower = u8::from(claim.relation == Relation::AtLeast);
        self.file.write_all(&[claim.grid.squares() as u8, is_lower, claim.discs as u8])?;
        self.file.write_all(claim.grid.cells())?;
        self.file.write_all(&line.to_le_bytes())?;
        self.count += 1;
        Ok(())
    }

    pub fn replay(self) -> Result<Replay, ScratchError> {
        let mut file = self.file.into_inner().map_err(io::Error::from)?.finish()?;
        file.rewind()?;
        Ok(Replay { file: BufReader::new(zstd::Decoder::new(file)?), left: self.count })
    }
}

/// Claims being read back. It counts them, so that none is lost in silence.
pub(super) struct Replay {
    file: BufReader<zstd::Decoder<'static, BufReader<File>>>,
    left: u64,
}

impl Replay {
    pub fn left(&self) -> u64 {
        self.left
    }

    pub fn pop(&mut self) -> Result<Option<Cited>, ScratchError> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        let damaged = || io::Error::from(ErrorKind::InvalidData);
        let (mut head, mut cells, mut line) = ([0; 3], [0; 64], [0; 8]);
        self.file.read_exact(&mut head)?;
        let [squares, is_lower, discs] = head;
        let cells = cells.get_mut(..squares.into()).ok_or_else(damaged)?;
        self.file.read_exact(cells)?;
        self.file.read_exact(&mut line)?;
        // Reading on to the end has the checksum compared.
        if left == 0 && self.file.read(&mut head)? > 0 {
            return Err(damaged().into());
        }
        let relation = if is_lower == 1 { Relation::AtLeast } else { Relation::AtMost };
        let claim =
            Claim::new(Grid::new(cells).ok_or_else(damaged)?, relation, (discs as i8).into());
        Ok(Some(Cited { claim, line: u64::from_le_bytes(line) }))
    }
}
