//! The bytes of an input: unpacking zstd, and naming the kinds of file that cannot be read.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};

use super::fault::{Fault, fault};

pub(super) type Stream = Box<dyn Read + Send>;

const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
const WINDOW_BITS: u32 = 27;
/// Unpacked bytes may exceed `GRACE` only while they are fewer than `MOST_RATIO` for each packed one.
const MOST_RATIO: u64 = 1000;
const GRACE: u64 = 64 << 20;
/// A line counts as at least this many bytes, since reading takes time for each one.
const LINE_BYTES: u64 = 64;

/// The first bytes of what `input` holds, and all of it.
pub(super) fn unpack(input: Stream) -> Result<(Vec<u8>, Stream), Fault> {
    let (mut start, mut input) = peek(input)?;
    if start.starts_with(ZSTD) {
        (start, input) = peek(Box::new(Unpacked::new(BufReader::new(input), WINDOW_BITS)?))?;
    }
    foreign(&start).map_or(Ok((start, input)), |what| Err(fault!("this is {what}")))
}

/// What `input` holds, whatever kind of file that is.
#[cfg(feature = "cluster")]
pub(super) fn unzipped(input: Stream) -> io::Result<Stream> {
    let (start, input) = peek(input)?;
    Ok(match start.starts_with(ZSTD) {
        true => Box::new(Unpacked::new(BufReader::new(input), WINDOW_BITS)?),
        false => input,
    })
}

/// zstd data, which ends with an error once it has expanded more than real text does.
pub(crate) struct Unpacked<R> {
    /// Its limit counts down the packed bytes.
    decoder: zstd::Decoder<'static, io::Take<R>>,
    bytes: u64,
    lines: u64,
}

impl<R: BufRead> Unpacked<R> {
    /// `window_bits` is the logarithm of the largest window, which has to be held in memory.
    pub fn new(packed: R, window_bits: u32) -> io::Result<Self> {
        let mut decoder = zstd::Decoder::with_buffer(packed.take(u64::MAX))?;
        decoder.window_log_max(window_bits)?;
        Ok(Self { decoder, bytes: 0, lines: 0 })
    }
}

impl<R: BufRead> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.decoder.read(buffer).map_err(|error| {
            let message = format!("the zstd data is cut off or damaged ({error})");
            match error.kind() {
                _ if error.raw_os_error().is_some() => error,
                kind @ ErrorKind::UnexpectedEof => io::Error::new(kind, message),
                _ => io::Error::new(ErrorKind::InvalidData, message),
            }
        })?;
        self.lines += buffer[..read].iter().filter(|byte| b"\n\r".contains(byte)).count() as u64;
        self.bytes += read as u64;
        let packed = u64::MAX - self.decoder.get_ref().limit();
        if self.bytes.max(self.lines * LINE_BYTES) > GRACE.max(packed.saturating_mul(MOST_RATIO)) {
            return Err(io::Error::new(
                ErrorKind::InvalidData,
                format!(
                    "it unpacks to more than the limit of {MOST_RATIO} times its size; reading stops here"
                ),
            ));
        }
        Ok(read)
    }
}

/// The first bytes of `input`, and all of it again. It does not wait for more after a whole line
/// of text, whose writer may be waiting for the answer.
fn peek(input: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let (mut input, mut start) = (BufReader::new(input), Vec::new());
    input.by_ref().take(8).read_until(b'\n', &mut start)?;
    let is_text = start.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let more = (8 - start.len()).min(if is_text { input.buffer().len() } else { 8 });
    input.by_ref().take(more as u64).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(input))))
}

/// What a file is that people may bring and that cannot be read, and what to do about it.
fn foreign(start: &[u8]) -> Option<&'static str> {
    const KINDS: [(&[u8], &str); 10] = [
        (b"\x1f\x8b", "a gzip file; pipe it in with `gzip -dc FILE | outflank … -`"),
        (b"\xfd7zXZ", "an xz file; pipe it in with `xz -dc FILE | outflank … -`"),
        (ZSTD, "compressed twice; unpack it once with `zstd -d`"),
        (b"BZh", "a bzip2 file; pipe it in with `bzip2 -dc FILE | outflank … -`"),
        (b"PK\x03\x04", "a zip archive or a workbook; unpack it, or save the sheet as CSV"),
        (b"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"),
        (b"\xff\xfe\0\0", "UTF-32 text; save it as UTF-8"),
        (b"\0\0\xfe\xff", "UTF-32 text; save it as UTF-8"),
        (b"XADEKOOB", "an Edax opening book, which `outflank book import` reads"),
        (b"DICUORAG", "an Egaroucid opening book, which `outflank book import` reads"),
    ];
    KINDS.into_iter().find(|(magic, _)| start.starts_with(magic)).map(|(_, what)| what)
}
