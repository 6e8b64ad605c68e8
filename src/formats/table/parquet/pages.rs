//! A limit on what the pages of a Parquet file unpack to.
//!
//! The library sets aside as much memory as a page's header asks for, and has no limit of its own.
//! It reads each header through [`ChunkReader::get_read`], which is where this one looks first.

use std::{
    fs::File,
    io::Read,
    sync::{Arc, Mutex, MutexGuard},
};

use bytes::Bytes;
use parquet::{
    errors::{ParquetError, Result},
    file::reader::{ChunkReader, Length},
};

use crate::formats::{
    fault::{Fault, fault},
    stream::Allowance,
};

/// The most bytes of pages that one batch of rows may need.
const MOST_AT_ONCE: u64 = 128 << 20;

#[derive(Clone)]
pub(super) struct Pages {
    file: Arc<File>,
    length: u64,
    spent: Arc<Mutex<Spent>>,
}

#[derive(Default)]
struct Spent {
    allowance: Allowance,
    in_batch: u64,
    fault: Option<Fault>,
}

impl Pages {
    pub fn new(file: File) -> Self {
        Self { length: file.len(), file: Arc::new(file), spent: Arc::default() }
    }

    /// The file itself, for what is no page.
    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn start_batch(&self) {
        self.spent().in_batch = 0;
    }

    /// The limit that a page has passed, if one has.
    pub fn fault(&self) -> Option<Fault> {
        self.spent().fault.clone()
    }

    fn spent(&self) -> MutexGuard<'_, Spent> {
        self.spent.lock().expect("nothing panics under it")
    }
}

impl Length for Pages {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for Pages {
    type T = <File as ChunkReader>::T;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut header = Vec::new();
        self.file.get_read(start)?.take(64).read_to_end(&mut header)?;
        let unreadable = || ParquetError::General("a page has no valid header".to_owned());
        let (bytes, spent) = (unpacked_bytes(&header).ok_or_else(unreadable)?, &mut *self.spent());
        spent.in_batch += bytes;
        spent.fault = match spent.allowance.spend(bytes, 0, self.length) {
            Err(error) => Some(error.into()),
            Ok(()) if spent.in_batch > MOST_AT_ONCE => {
                Some(fault!("its pages unpack to more than the limit of 128 MiB at once"))
            }
            Ok(()) => return self.file.get_read(start),
        };
        Err(ParquetError::General("a page is too large".to_owned()))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        match start.saturating_add(length as u64) <= self.length {
            true => self.file.get_bytes(start, length),
            false => Err(ParquetError::EOF("a page goes on past the end".to_owned())),
        }
    }
}

/// The memory that the page with `header` needs: its unpacked size, or what its values take if that
/// is more.
///
/// In Thrift's compact protocol a field starts with a byte whose low half is its type. A header has
/// three or four integers, of which the second is the size, and then a struct whose first integer is
/// the number of values.
fn unpacked_bytes(header: &[u8]) -> Option<u64> {
    const INTEGER: u8 = 5;
    const STRUCT: u8 = 12;
    const VALUE_BYTES: u64 = 16;
    let (mut bytes, mut integers, mut is_inside) = (header.iter(), Vec::new(), false);
    loop {
        match bytes.next()? & 15 {
            STRUCT => is_inside = true,
            INTEGER => {
                // Seven bits to a byte, the lowest first, and the sign in the lowest bit.
                let length = 1 + bytes.clone().take(5).position(|byte| byte & 128 == 0)?;
                let digits = Vec::from_iter(bytes.by_ref().take(length));
                let number = digits.iter().rfold(0, |n, &&byte| n << 7 | u64::from(byte & 127)) / 2;
                if is_inside {
                    return Some((number * VALUE_BYTES).max(*integers.get(1)?));
                }
                integers.push(number);
            }
            _ => return None,
        }
    }
}
