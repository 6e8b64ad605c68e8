//! A list that may be too long for memory.
//!
//! All but its last page are in a temporary file that has no name, so that it goes however the
//! process ends. Pages have checksums and items are counted, so none is altered or lost in silence.

use std::{
    fs::File,
    io::{self, ErrorKind, Read, Seek, SeekFrom, Write},
    marker::PhantomData,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

const PAGE_BYTES: usize = 256 << 10;

/// What a [`Spool`] can hold.
pub(crate) trait Spooled: Sized {
    fn put(&self, page: &mut Vec<u8>);

    /// Reads the item at the start of `page`, and moves past it.
    fn take(page: &mut &[u8]) -> Option<Self>;
}

impl<const N: usize> Spooled for [u8; N] {
    fn put(&self, page: &mut Vec<u8>) {
        page.extend(self);
    }

    fn take(page: &mut &[u8]) -> Option<Self> {
        page.split_off(..N)?.try_into().ok()
    }
}

pub(crate) struct Spool<T> {
    folder: PathBuf,
    /// Each page is its length and a zstd frame.
    file: Option<Arc<Mutex<File>>>,
    file_bytes: u64,
    tail: Vec<u8>,
    count: u64,
    kind: PhantomData<fn() -> T>,
}

impl<T: Spooled> Spool<T> {
    /// One whose file, if it needs any, is under `TMPDIR`.
    pub fn new() -> Self {
        Self::in_folder(&std::env::temp_dir())
    }

    pub fn in_folder(folder: &Path) -> Self {
        let (file, file_bytes, tail, count, kind) = Default::default();
        Self { folder: folder.into(), file, file_bytes, tail, count, kind }
    }

    pub fn push(&mut self, item: &T) -> io::Result<()> {
        item.put(&mut self.tail);
        self.count += 1;
        if self.tail.len() < PAGE_BYTES {
            return Ok(());
        }
        self.write_page().map_err(|cause| {
            let text =
                format!("cannot write a temporary file in {}: {cause}", self.folder.display());
            io::Error::new(cause.kind(), text)
        })
    }

    fn write_page(&mut self) -> io::Result<()> {
        let mut compressor = zstd::bulk::Compressor::new(1)?;
        compressor.include_checksum(true)?;
        let frame = compressor.compress(&self.tail)?;
        let page = [&(frame.len() as u64).to_le_bytes()[..], &frame].concat();
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(Arc::new(tempfile::tempfile_in(&self.folder)?.into())),
        };
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.file_bytes))?;
        file.write_all(&page)?;
        self.file_bytes += page.len() as u64;
        self.tail.clear();
        Ok(())
    }

    /// The items so far, from the first.
    pub fn read(&self) -> Replay<T> {
        let (file, unread, tail) = (self.file.clone(), 0..self.file_bytes, self.tail.clone());
        Replay { file, unread, tail, page: Vec::new(), at: 0, left: self.count, kind: PhantomData }
    }
}

/// The items of a [`Spool`]. It ends after an error.
pub(crate) struct Replay<T> {
    file: Option<Arc<Mutex<File>>>,
    unread: std::ops::Range<u64>,
    tail: Vec<u8>,
    page: Vec<u8>,
    /// Where the next item is in that page.
    at: usize,
    left: u64,
    kind: PhantomData<fn() -> T>,
}

impl<T: Spooled> Replay<T> {
    pub fn left(&self) -> u64 {
        self.left
    }

    fn next_page(&mut self) -> io::Result<Vec<u8>> {
        let Some(file) = self.file.as_ref().filter(|_| !self.unread.is_empty()) else {
            return Ok(std::mem::take(&mut self.tail));
        };
        let (mut file, mut length) = (file.lock().unwrap_or_else(PoisonError::into_inner), [0; 8]);
        file.seek(SeekFrom::Start(self.unread.start))?;
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        self.unread.start = (self.unread.start + 8).saturating_add(length);
        zstd::decode_all(Read::take(&*file, length))
    }

    fn next_item(&mut self) -> io::Result<T> {
        if self.at == self.page.len() {
            (self.page, self.at) = (self.next_page()?, 0);
        }
        let (mut rest, damaged) = (&self.page[self.at..], ErrorKind::InvalidData);
        let item = T::take(&mut rest);
        self.at = self.page.len() - rest.len();
        item.ok_or_else(|| io::Error::new(damaged, "a temporary file is damaged"))
    }
}

impl<T: Spooled> Iterator for Replay<T> {
    type Item = io::Result<T>;

    fn next(&mut self) -> Option<io::Result<T>> {
        self.left = self.left.checked_sub(1)?;
        Some(self.next_item().inspect_err(|_| self.left = 0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_back_any_number_of_pages_any_number_of_times() {
        let (mut spool, mut pushed) = (Spool::new(), 0);
        for count in [0, 1, 32_768, 200_000_u64] {
            (pushed..count).for_each(|number| spool.push(&number.to_be_bytes()).unwrap());
            pushed = count;
            assert!(spool.read().map(|it| u64::from_be_bytes(it.unwrap())).eq(0..count));
        }
        assert!(spool.file.is_some() && spool.read().left() == 200_000);
    }

    #[test]
    fn a_file_that_is_altered_or_cut_is_an_error() {
        let damages: [fn(&File, u64); 2] = [
            |file, bytes| file.set_len(bytes / 2).unwrap(),
            |mut file, bytes| {
                file.seek(SeekFrom::Start(bytes / 2))
                    .and_then(|_| file.write_all(b"junk"))
                    .unwrap();
            },
        ];
        for damage in damages {
            let mut spool = Spool::new();
            (0..100_000_u64).for_each(|number| spool.push(&number.to_be_bytes()).unwrap());
            damage(&spool.file.as_ref().unwrap().lock().unwrap(), spool.file_bytes);
            assert!(spool.read().last().unwrap().is_err());
        }
    }
}
