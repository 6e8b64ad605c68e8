//! The bytes of an input: unpacking zstd, and naming the kinds of file that cannot be read.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};

use super::fault::{Fault, fault};

pub(super) type Stream = Box<dyn Read + Send>;

const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
/// How a Parquet file starts.
pub(super) const PARQUET: &[u8] = b"PAR1";
const WINDOW_BITS: u32 = 27;
/// Unpacked bytes may exceed `GRACE` only while they are fewer than `MOST_RATIO` for each packed one.
const MOST_RATIO: u64 = 1000;
const GRACE: u64 = 64 << 20;
/// A line counts as at least this many bytes, since reading takes time for each one.
const LINE_BYTES: u64 = 64;

/// The first bytes of what `input` holds, and all of it.
pub(super) fn unpack(input: Stream) -> Result<(Vec<u8>, Stream), Fault> {
    let (start, input) = unzipped(input)?;
    foreign(&start).map_or(Ok((start, input)), |what| Err(fault!("this is {what}")))
}

/// What `input` holds, whatever kind of file that is.
pub(super) fn unzipped(input: Stream) -> Result<(Vec<u8>, Stream), Fault> {
    let (start, input) = peek(input)?;
    if !start.starts_with(ZSTD) {
        return Ok((start, input));
    }
    let (start, input) = peek(Box::new(Unpacked::new(BufReader::new(input), WINDOW_BITS)?))?;
    // Each layer of compression would multiply the limit on unpacked size.
    match start.starts_with(ZSTD) || start.starts_with(PARQUET) {
        true => Err(fault!("this is compressed twice; unpack it once with `zstd -d`")),
        false => Ok((start, input)),
    }
}

/// What a packed file of any format has unpacked to so far.
#[derive(Default)]
pub(super) struct Allowance {
    bytes: u64,
    lines: u64,
}

impl Allowance {
    /// Counts more `bytes` and `lines`, and fails once they are more than real data of `packed`
    /// bytes holds.
    pub fn spend(&mut self, bytes: u64, lines: u64, packed: u64) -> io::Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        self.lines = self.lines.saturating_add(lines);
        let spent = self.bytes.max(self.lines.saturating_mul(LINE_BYTES));
        if spent <= GRACE.max(packed.saturating_mul(MOST_RATIO)) {
            return Ok(());
        }
        let message = format!("it unpacks to more than the limit of {MOST_RATIO} times its size");
        Err(io::Error::new(ErrorKind::InvalidData, message + "; reading stops here"))
    }
}

/// zstd data, which ends with an error once it has expanded more than real text does.
pub(crate) struct Unpacked<R> {
    /// Its limit counts down the packed bytes.
    decoder: zstd::Decoder<'static, io::Take<R>>,
    allowance: Allowance,
}

impl<R: BufRead> Unpacked<R> {
    /// `window_bits` is the logarithm of the largest window, which has to be held in memory.
    pub fn new(packed: R, window_bits: u32) -> io::Result<Self> {
        let mut decoder = zstd::Decoder::with_buffer(packed.take(u64::MAX))?;
        decoder.window_log_max(window_bits)?;
        Ok(Self { decoder, allowance: Allowance::default() })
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
        let lines = buffer[..read].iter().filter(|byte| b"\n\r".contains(byte)).count();
        let packed = u64::MAX - self.decoder.get_ref().limit();
        self.allowance.spend(read as u64, lines as u64, packed).map(|()| read)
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
    const KINDS: [(&[u8], &str); 9] = [
        (b"\x1f\x8b", "a gzip file; pipe it in with `gzip -dc FILE | outflank … -`"),
        (b"\xfd7zXZ", "an xz file; pipe it in with `xz -dc FILE | outflank … -`"),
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
