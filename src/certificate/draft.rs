//! A certificate that is being written: zstd frames of whole lines, in a file beside its final place.
//!
//! Each frame has a checksum, so whatever stopped the writer, the frames that are whole are the
//! start of a certificate.

use std::{
    fs::{self, File, TryLockError},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use rayon::prelude::*;

const SUFFIX: &str = ".outflank-draft";
const COMPRESSION_LEVEL: i32 = 9;
/// The lines of a frame. Frames are compressed side by side.
const FRAME_LINES: usize = 2048;

pub(super) struct Draft {
    file: File,
    path: PathBuf,
    target: PathBuf,
}

impl Draft {
    /// Locks the draft of `target`, which it creates if there is none, and cuts off any damage.
    pub fn open(target: &Path) -> io::Result<Self> {
        let mut path = target.as_os_str().to_owned();
        path.push(SUFFIX);
        let file = File::options().read(true).append(true).create(true).open(&path)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => io::Error::other("another process is writing it"),
            TryLockError::Error(cause) => cause,
        })?;
        file.set_len(whole_frames(&file)?)?;
        Ok(Self { file, path: path.into(), target: target.to_owned() })
    }

    /// All that it holds.
    pub fn contents(&self) -> io::Result<impl Read> {
        (&self.file).seek(SeekFrom::Start(0)).map(|_| &self.file)
    }

    pub fn clear(&mut self) -> io::Result<()> {
        self.file.set_len(0)
    }

    /// Adds `lines`, each of which has its line end.
    pub fn append(&mut self, lines: &[String]) -> io::Result<()> {
        let compress = |lines: &[String]| {
            let mut compressor = zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?;
            compressor.include_checksum(true)?;
            compressor.compress(lines.concat().as_bytes())
        };
        let frames = lines.par_chunks(FRAME_LINES).map(compress).collect::<io::Result<Vec<_>>>()?;
        self.file.write_all(&frames.concat())
    }

    /// Gives it its final name.
    pub fn publish(self) -> io::Result<()> {
        self.file.sync_all()?;
        fs::rename(&self.path, &self.target)
    }

    pub fn discard(self) -> io::Result<()> {
        fs::remove_file(&self.path)
    }
}

/// The bytes of `file` before its first frame that is cut off or damaged.
fn whole_frames(file: &File) -> io::Result<u64> {
    let (mut input, mut whole) = (BufReader::new(file), 0);
    while !input.fill_buf()?.is_empty() {
        let mut frame = zstd::Decoder::with_buffer(&mut input)?.single_frame();
        match io::copy(&mut frame, &mut io::sink()) {
            Err(error) if error.raw_os_error().is_some() => return Err(error),
            Err(_) => break,
            Ok(_) => whole = frame.finish().stream_position()?,
        }
    }
    Ok(whole)
}
