//! A *pack*: consecutive facts of one layer, as one string of bits. `docs/storage.md` gives the layout.
//!
//! Neighbouring keys agree in most of their bits, and neighbouring values draw on few bytes. A pack
//! keeps only the bits that vary, and is searched as it is, with nothing to decompress.

use std::{io, ops::Range};

use bitstream_io::{BigEndian, BitWrite, BitWriter};
use smallvec::SmallVec;

use crate::store::{
    engine::rocks::Pair,
    transaction::{INLINE_BYTES, Inline, InlinePair},
};

/// The most records in a pack. The format allows twice as many, but a lookup reads half of them.
pub(in crate::store) const RECORDS: usize = 64;

/// The bytes of a key that follow its layer's, at most.
const KEY_BYTES: usize = 16;

/// A key without its layer, padded with zeros.
pub(in crate::store) fn number_of(key: &[u8]) -> Option<u128> {
    let (rest, mut bytes) = (key.get(1..)?, [0; KEY_BYTES]);
    bytes.get_mut(..rest.len())?.copy_from_slice(rest);
    Some(u128::from_be_bytes(bytes))
}

/// The bits in which the keys of a pack differ, as runs: the place of each one's lowest bit, the
/// place that this has once they are closed up, and as many low bits as the run is long.
struct Mask(SmallVec<[(u32, u32, u128); 32]>);

impl Mask {
    fn new(mut bits: u128) -> Self {
        let (mut runs, mut closed) = (SmallVec::new(), 0);
        while bits != 0 {
            let place = bits.trailing_zeros();
            let length = (bits >> place).trailing_ones();
            let run = u128::MAX >> (u128::BITS - length);
            runs.push((place, closed, run));
            (bits, closed) = (bits ^ run << place, closed + length);
        }
        Self(runs)
    }

    /// Its bits of `number`, closed up. It keeps the order of numbers that differ only there.
    fn squeeze(&self, number: u128) -> u128 {
        self.0.iter().fold(0, |all, &(place, closed, run)| all | (number >> place & run) << closed)
    }

    /// The reverse.
    fn spread(&self, number: u128) -> u128 {
        self.0.iter().fold(0, |all, &(place, closed, run)| all | (number >> closed & run) << place)
    }
}

/// The bits that `number` needs.
fn width(number: u128) -> u32 {
    u128::BITS - number.leading_zeros()
}

/// A value as columns: its length, and then its bytes, with zeros beyond them.
fn cell(value: &[u8], column: usize) -> u8 {
    column.checked_sub(1).map_or(value.len() as u8, |at| value.get(at).copied().unwrap_or(0))
}

/// Whether a record may be the next in a pack that has `records`.
pub(in crate::store) fn has_room(records: &[Pair], (key, _): &Pair) -> bool {
    let is_alike = |(first, _): &Pair| (first.first(), first.len()) == (key.first(), key.len());
    records.len() < RECORDS && records.first().is_none_or(is_alike)
}

/// The pack of `records`, which are in order and [had room](has_room). There is at least one.
pub(in crate::store) fn encode(records: &[Pair]) -> io::Result<Vec<u8>> {
    let numbers = records.iter().map(|(key, value)| number_of(key).filter(|_| value.len() < 256));
    let numbers: Vec<_> = numbers.collect::<Option<_>>().ok_or(io::ErrorKind::InvalidData)?;
    let varying = numbers.iter().fold(0, |all, number| all | number ^ numbers[0]);
    let mut out = BitWriter::endian(Vec::new(), BigEndian);
    out.write_var(7, records.len() as u8 - 1)?;
    out.write_var(u128::BITS, varying)?;

    let longest = records.iter().map(|(_, value)| value.len()).max().unwrap_or(0);
    let mut columns = Vec::new();
    for column in 0..=longest {
        let mut bytes = Vec::from_iter(records.iter().map(|(_, value)| cell(value, column)));
        bytes.sort_unstable();
        bytes.dedup();
        write_gamma(&mut out, bytes.len() as u32)?;
        let mut next = 0;
        for byte in bytes.iter().map(|&byte| u32::from(byte) + 1) {
            write_gamma(&mut out, byte - std::mem::replace(&mut next, byte))?;
        }
        columns.push(bytes);
    }

    let (mask, mut before) = (Mask::new(varying), 0);
    for (number, (_, value)) in numbers.into_iter().zip(records) {
        let number = mask.squeeze(number);
        let gap = number - std::mem::replace(&mut before, number);
        out.write_var(width(varying.count_ones().into()), width(gap))?;
        // The leading bit goes without saying.
        let rest = width(gap).saturating_sub(1);
        out.write_var(rest, gap & !(1 << rest))?;
        for (column, bytes) in columns.iter().enumerate() {
            let place = bytes.partition_point(|&byte| byte < cell(value, column));
            out.write_var(width(bytes.len() as u128 - 1), place as u8)?;
        }
    }
    out.byte_align()?;
    Ok(out.into_writer())
}

/// Elias's gamma code of a positive number.
fn write_gamma(out: &mut impl BitWrite, number: u32) -> io::Result<()> {
    out.write_unary::<1>(number.ilog2())?;
    out.write_var(number.ilog2(), number ^ 1 << number.ilog2())
}

/// Reads bits, most significant first. Lookups spend much of their time here, and a reader over
/// `io::Read` takes several times as long.
struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Bits<'_> {
    /// The most that one load always holds.
    const MOST: u32 = 56;

    /// The next bits at the top of a word, with zeros beyond the end.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.at / 8..).unwrap_or_default();
        let tail = || rest.iter().rfold(0, |word, &byte| word >> 8 | u64::from(byte) << 56);
        rest.first_chunk().map_or_else(tail, |&word| u64::from_be_bytes(word)) << (self.at % 8)
    }

    #[inline]
    fn skip(&mut self, count: u32) -> Option<()> {
        self.at += count as usize;
        (self.at <= 8 * self.bytes.len()).then_some(())
    }

    /// Up to [`MOST`](Self::MOST) bits.
    #[inline]
    fn take(&mut self, count: u32) -> Option<u64> {
        let bits = self.peek() >> 1 >> (63 - count);
        self.skip(count).map(|()| bits)
    }

    #[inline]
    fn take_wide(&mut self, mut count: u32) -> Option<u128> {
        let mut bits = 0;
        while count > Self::MOST {
            bits = bits << Self::MOST | u128::from(self.take(Self::MOST)?);
            count -= Self::MOST;
        }
        Some(bits << count | u128::from(self.take(count)?))
    }

    /// The gamma code of a number under 512.
    fn gamma(&mut self) -> Option<u32> {
        let zeros = Some(self.peek().leading_zeros()).filter(|&zeros| zeros <= 8)?;
        self.take(2 * zeros + 1).map(|number| number as u32)
    }
}

/// One column of a pack: where its bytes are among those of all, and the bits of a place in it.
struct Column {
    bytes: Range<usize>,
    bits: u32,
}

/// A pack that is being read. Its methods give `None` if it is malformed.
pub(in crate::store) struct Pack<'a> {
    /// The key of its last record, which has the bits that all share.
    last: &'a [u8],
    varying: u128,
    /// The bits of a gap's width.
    width_bits: u32,
    columns: SmallVec<[Column; 8]>,
    /// The bytes that occur in each column.
    symbols: SmallVec<[u8; 256]>,
    bits: Bits<'a>,
    left: u32,
    /// The varying bits of the last key that was read.
    number: u128,
}

impl<'a> Pack<'a> {
    pub fn open(last: &'a [u8], bytes: &'a [u8]) -> Option<Self> {
        let mut bits = Bits { bytes, at: 0 };
        let (left, varying) = (bits.take(7)? as u32 + 1, bits.take_wide(u128::BITS)?);
        let (mut columns, mut symbols, mut longest) = (SmallVec::new(), SmallVec::new(), 0);
        while columns.len() <= longest {
            let (count, start, mut next) = (bits.gamma()?, symbols.len(), 0);
            for _ in 0..count {
                next += bits.gamma()?;
                symbols.push(u8::try_from(next - 1).ok()?);
            }
            longest = if columns.is_empty() { next as usize - 1 } else { longest };
            columns.push(Column { bytes: start..symbols.len(), bits: width((count - 1).into()) });
        }
        let width_bits = width(varying.count_ones().into());
        Some(Self { last, varying, width_bits, columns, symbols, bits, left, number: 0 })
    }

    /// The value under `key`, if it has that.
    pub fn find(mut self, key: &[u8]) -> Option<Option<Vec<u8>>> {
        let is_alike = (key.first(), key.len()) == (self.last.first(), self.last.len());
        if !is_alike || (number_of(key)? ^ number_of(self.last)?) & !self.varying != 0 {
            return Some(None);
        }
        let wanted = Mask::new(self.varying).squeeze(number_of(key)?);
        let value_bits = self.columns.iter().map(|column| column.bits).sum();
        while self.left > 0 && self.next_number()? <= wanted {
            if self.number == wanted {
                return self.value().map(|value| Some(value.to_vec()));
            }
            self.bits.skip(value_bits)?;
        }
        Some(None)
    }

    /// All its records, in order.
    pub fn records(mut self) -> Option<Vec<InlinePair>> {
        let (last, mask) = (number_of(self.last)?, Mask::new(self.varying));
        let (mut records, mut before) = (Vec::with_capacity(self.left as usize), None);
        while self.left > 0 {
            let number = last & !self.varying | mask.spread(self.next_number()?);
            (before.replace(number) < Some(number)).then_some(())?;
            let mut key = [self.last[0]; INLINE_BYTES];
            key[1..=KEY_BYTES].copy_from_slice(&number.to_be_bytes());
            // Bits beyond the length of the keys would be lost.
            (number.trailing_zeros() as usize >= 8 * (KEY_BYTES + 1 - self.last.len()))
                .then_some(())?;
            records.push((Inline::from_buf_and_len(key, self.last.len()), self.value()?));
        }
        (before == Some(last)).then_some(records)
    }

    #[inline]
    fn next_number(&mut self) -> Option<u128> {
        self.left -= 1;
        if let Some(rest) = (self.bits.take(self.width_bits)? as u32).checked_sub(1) {
            let gap = 1_u128.checked_shl(rest)? | self.bits.take_wide(rest)?;
            self.number = self.number.checked_add(gap)?;
        }
        Some(self.number)
    }

    #[inline]
    fn value(&mut self) -> Option<Inline> {
        let mut cell = |column: &Column| {
            self.symbols[column.bytes.clone()].get(self.bits.take(column.bits)? as usize).copied()
        };
        let (length, rest) = self.columns.split_first()?;
        let (length, mut value) = (cell(length)?, Inline::from_buf([0; INLINE_BYTES]));
        if rest.len() > INLINE_BYTES {
            value.resize(rest.len(), 0);
        }
        for (byte, column) in value.iter_mut().zip(rest) {
            *byte = cell(column)?;
        }
        value.truncate(length.into());
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::store::engine::packed::boxed;

    /// Keys of one layer that vary in few bits or in all, with values of mixed lengths.
    fn random_records(random: &mut fastrand::Rng) -> Vec<Pair> {
        let [keys, values] = [(); 2].map(|()| random.choice([0, 1, 0x24, 0xff]).unwrap());
        let (length, longest) = (random.usize(9..=17), random.usize(1..=40));
        let mut records = BTreeMap::new();
        for _ in 0..random.choice([1, 2, RECORDS, 128]).unwrap() {
            let key = (0..length).map(|at| 36 ^ if at == 0 { 0 } else { random.u8(..) & keys });
            let key = Box::from_iter(key);
            let value = (0..random.usize(1..=longest)).map(|_| !(random.u8(..) & values));
            records.insert(key, Box::from_iter(value));
        }
        records.into_iter().collect()
    }

    #[test]
    fn a_pack_has_exactly_the_records_that_went_into_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let records = random_records(&mut random);
            let (bytes, last) = (encode(&records).unwrap(), &records.last().unwrap().0);
            let pack = || Pack::open(last, &bytes).unwrap();
            assert!(pack().records().unwrap().into_iter().map(boxed).eq(records.clone()));
            for (key, _) in &records {
                let mut near = key.to_vec();
                near[random.usize(..key.len())] ^= 1 << random.u8(..8);
                for key in [&key[..], &near, &key[..key.len() - 1], &[key, &[0][..]].concat()] {
                    let stored = records.iter().find(|record| *record.0 == *key);
                    assert_eq!(pack().find(key), Some(stored.map(|record| record.1.to_vec())));
                }
            }
        }
    }

    #[test]
    fn a_pack_that_is_cut_short_is_refused_and_no_alteration_makes_it_panic() {
        let (mut random, mut refused) = (fastrand::Rng::with_seed(2), 0);
        for _ in 0..2000 {
            let records = random_records(&mut random);
            let (mut bytes, last) = (encode(&records).unwrap(), &records.last().unwrap().0);
            let at = random.usize(..bytes.len());
            assert_eq!(Pack::open(last, &bytes[..at]).and_then(Pack::records), None);
            bytes[at] ^= random.u8(1..);
            Pack::open(last, &bytes).and_then(|pack| pack.find(last));
            refused += u32::from(Pack::open(last, &bytes).and_then(Pack::records).is_none());
        }
        assert!(refused > 500, "{refused}");
    }

    #[test]
    fn the_bytes_of_a_pack_are_those_of_format_4() {
        let record = |end: u8, value: &[u8]| ([60, 0x80, end].into(), value.into());
        let records = [record(0b0001, &[2]), record(0b0100, &[0]), record(0b0101, &[2])];
        let mask = format!("{:0128b}", 0b0101_u128 << 112);
        // One length, of 1; two bytes, 0 and 2; and the numbers 1, 2 and 3, each with its byte's place.
        let bits =
            format!("0000010 {mask} 1 010  010 1 010  01 1  01 0  01 1 00000").replace(' ', "");
        let written = encode(&records).unwrap().into_iter().map(|byte| format!("{byte:08b}"));
        assert_eq!(String::from_iter(written), bits);
    }
}
