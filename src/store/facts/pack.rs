//! A *pack*: consecutive facts of one layer, as one string of bits. `docs/storage.md` gives the layout.
//!
//! Neighbouring keys agree in most of their bits, and neighbouring values draw on few bytes. A pack
//! keeps only the bits that vary, and is searched as it is, with nothing to decompress.

use std::io;

use bitstream_io::{BigEndian, BitRead, BitReader, BitWrite, BitWriter};

use crate::store::engine::rocks::Pair;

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

/// The single bits of `mask`, lowest first.
fn bits_of(mask: u128) -> impl Iterator<Item = u128> {
    let rest = std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    rest.map(|rest| rest & rest.wrapping_neg()).take_while(|&bit| bit != 0)
}

/// The bits of `number` that `mask` has, closed up. It keeps the order of numbers that differ only there.
fn squeezed(number: u128, mask: u128) -> u128 {
    bits_of(mask).zip(0..).map(|(bit, place)| u128::from(number & bit != 0) << place).sum()
}

/// The reverse of [`squeezed`].
fn spread(number: u128, mask: u128) -> u128 {
    bits_of(mask).zip(0..).map(|(bit, place)| bit * (number >> place & 1)).sum()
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

    let mut before = 0;
    for (number, (_, value)) in numbers.into_iter().zip(records) {
        let number = squeezed(number, varying);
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

/// The reverse, for a number up to 256.
fn read_gamma(bits: &mut impl BitRead) -> Option<u32> {
    let rest = bits.read_unary::<1>().ok().filter(|&rest| rest <= 8)?;
    Some(1 << rest | bits.read_var::<u32>(rest).ok()?)
}

/// A pack that is being read. Its methods give `None` if it is malformed.
pub(in crate::store) struct Pack<'a> {
    /// The key of its last record, which has the bits that all share.
    last: &'a [u8],
    varying: u128,
    /// The bytes that occur in each column.
    columns: Vec<Vec<u8>>,
    bits: BitReader<&'a [u8], BigEndian>,
    left: u32,
    /// The varying bits of the last key that was read.
    number: u128,
}

impl<'a> Pack<'a> {
    pub fn open(last: &'a [u8], bytes: &'a [u8]) -> Option<Self> {
        let mut bits = BitReader::endian(bytes, BigEndian);
        let left = bits.read_var::<u32>(7).ok()? + 1;
        let varying = bits.read_var(u128::BITS).ok()?;
        let mut column = || {
            let (count, mut next) = (read_gamma(&mut bits)?, 0);
            let mut bytes = Vec::with_capacity(count as usize);
            for _ in 0..count {
                next += read_gamma(&mut bits)?;
                bytes.push(u8::try_from(next - 1).ok()?);
            }
            Some(bytes)
        };
        let mut columns = vec![column()?];
        for _ in 0..*columns[0].last()? {
            columns.push(column()?);
        }
        Some(Self { last, varying, columns, bits, left, number: 0 })
    }

    /// The value under `key`, if it has that.
    pub fn find(mut self, key: &[u8]) -> Option<Option<Vec<u8>>> {
        let is_alike = (key.first(), key.len()) == (self.last.first(), self.last.len());
        if !is_alike || (number_of(key)? ^ number_of(self.last)?) & !self.varying != 0 {
            return Some(None);
        }
        let wanted = squeezed(number_of(key)?, self.varying);
        let value_bits = self.columns.iter().map(|bytes| width(bytes.len() as u128 - 1)).sum();
        while self.left > 0 && self.next_number()? <= wanted {
            if self.number == wanted {
                return self.value().map(Some);
            }
            self.bits.skip(value_bits).ok()?;
        }
        Some(None)
    }

    /// All its records, in order.
    pub fn records(mut self) -> Option<Vec<Pair>> {
        let (shared, mut records) = (number_of(self.last)? & !self.varying, Vec::<Pair>::new());
        while self.left > 0 {
            let number = shared | spread(self.next_number()?, self.varying);
            let key = [&self.last[..1], &number.to_be_bytes()[..self.last.len() - 1]].concat();
            records.push((key.into(), self.value()?.into()));
        }
        let is_sorted = records.is_sorted_by(|a, b| a.0 < b.0);
        (is_sorted && *records.last()?.0 == *self.last).then_some(records)
    }

    fn next_number(&mut self) -> Option<u128> {
        self.left -= 1;
        let gap_bits: u32 = self.bits.read_var(width(self.varying.count_ones().into())).ok()?;
        if let Some(rest) = gap_bits.checked_sub(1) {
            let gap = 1_u128.checked_shl(rest)? | self.bits.read_var::<u128>(rest).ok()?;
            self.number = self.number.checked_add(gap)?;
        }
        Some(self.number)
    }

    fn value(&mut self) -> Option<Vec<u8>> {
        let mut cells = Vec::with_capacity(self.columns.len());
        for bytes in &self.columns {
            let place: u8 = self.bits.read_var(width(bytes.len() as u128 - 1)).ok()?;
            cells.push(*bytes.get(usize::from(place))?);
        }
        let length = cells.remove(0);
        cells.truncate(length.into());
        Some(cells)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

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
            assert_eq!(pack().records().unwrap(), records);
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
