//! A table that many threads use at once, with three entries to a cache line.
//!
//! Each bucket is a sequence lock: its version is odd during a write, and a reader that sees it
//! change discards what it read. So one position is never paired with another's data. Nobody waits:
//! a contended read misses, and a contended write is dropped.

use std::{
    io,
    marker::PhantomData,
    sync::atomic::{
        AtomicU32, AtomicU64,
        Ordering::{Acquire, Relaxed, Release},
        fence,
    },
};

use bytemuck::Zeroable;

use super::Key;
use crate::kernel::{Kernel, Pages};

const WAYS: usize = 3;

/// The low bits of an entry's word hold its record, and the rest the generation that wrote it.
const RECORD_BITS: u32 = 28;
const GENERATIONS: u32 = 1 << (32 - RECORD_BITS);

/// What a table holds for a position.
pub(in crate::search) trait Record: Copy {
    /// As at most 28 bits. Unused entries hold zero, under the key of a board with no disc.
    fn pack(self) -> u32;
    /// From the low 28 bits.
    fn unpack(bits: u32) -> Self;
    /// What to keep when `newer` arrives for the same position.
    fn updated(self, newer: Self) -> Self;
    /// About the logarithm of the work that it saves.
    fn worth(self) -> u32;
}

#[derive(Zeroable)]
#[repr(C, align(64))]
struct Bucket {
    keys: [[AtomicU64; 2]; WAYS],
    records: [AtomicU32; WAYS],
    version: AtomicU32,
}

impl Bucket {
    #[inline(always)]
    fn holds(&self, way: usize, key: &Key) -> bool {
        let [mover, opponent] = &self.keys[way];
        (mover.load(Relaxed) ^ key.words[0]) | (opponent.load(Relaxed) ^ key.words[1]) == 0
    }

    #[inline(always)]
    fn way_of(&self, key: &Key) -> Option<usize> {
        (0..WAYS).find(|&way| self.holds(way, key))
    }
}

pub(in crate::search) struct Buckets<R> {
    buckets: Pages<Bucket>,
    generation: AtomicU32,
    record: PhantomData<R>,
}

impl<R: Record> Buckets<R> {
    /// An empty table of `bytes`, and of one bucket at least.
    pub fn new(bytes: u64) -> io::Result<Self> {
        let len = usize::try_from(bytes / size_of::<Bucket>() as u64).unwrap_or(usize::MAX);
        Ok(Self { buckets: Pages::new(len.max(1))?, generation: 0.into(), record: PhantomData })
    }

    /// The entries that it has room for.
    pub fn capacity(&self) -> u64 {
        (self.buckets.len() * WAYS) as u64
    }

    pub fn clear(&mut self) {
        self.buckets.clear();
        self.generation = 0.into();
    }

    pub fn grow_older(&self) {
        self.generation.store((self.generation.load(Relaxed) + 1) % GENERATIONS, Relaxed);
    }

    #[inline(always)]
    fn bucket(&self, key: &Key) -> &Bucket {
        &self.buckets[((u128::from(key.hash) * self.buckets.len() as u128) >> 64) as usize]
    }

    #[inline(always)]
    pub fn prefetch(&self, kernel: impl Kernel, key: &Key) {
        kernel.prefetch(self.bucket(key));
    }

    #[inline(always)]
    pub fn get(&self, key: &Key) -> Option<R> {
        let bucket = self.bucket(key);
        let version = bucket.version.load(Acquire);
        let bits = bucket.records[bucket.way_of(key)?].load(Relaxed);
        fence(Acquire);
        // Clearing the low bit makes an odd version, a write in progress, match nothing.
        (bucket.version.load(Relaxed) == version & !1).then(|| R::unpack(bits))
    }

    /// Stores `record`, in place of the entry that is cheapest and oldest if the position is new.
    #[inline(always)]
    pub fn put(&self, key: &Key, mut record: R) {
        let bucket = self.bucket(key);
        let version = bucket.version.load(Relaxed) & !1;
        if bucket.version.compare_exchange(version, version + 1, Acquire, Relaxed).is_err() {
            return;
        }
        fence(Release);
        let generation = self.generation.load(Relaxed);
        let way = if let Some(way) = bucket.way_of(key) {
            record = R::unpack(bucket.records[way].load(Relaxed)).updated(record);
            way
        } else {
            let way = Self::victim(bucket, generation);
            bucket.keys[way][0].store(key.words[0], Relaxed);
            bucket.keys[way][1].store(key.words[1], Relaxed);
            way
        };
        bucket.records[way].store(record.pack() | generation << RECORD_BITS, Relaxed);
        bucket.version.store(version.wrapping_add(2), Release);
    }

    #[inline(always)]
    fn victim(bucket: &Bucket, generation: u32) -> usize {
        let mut lowest = u32::MAX;
        for (way, word) in (0..).zip(&bucket.records) {
            let bits = word.load(Relaxed);
            let age = generation.wrapping_sub(bits >> RECORD_BITS) % GENERATIONS;
            let priority = R::unpack(bits).worth() + 4 * (GENERATIONS - age);
            lowest = lowest.min(if bits == 0 { way } else { priority << 2 | way });
        }
        (lowest as usize & 3).min(WAYS - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Board, Size};

    impl Record for u32 {
        fn pack(self) -> u32 {
            self
        }
        fn unpack(bits: u32) -> Self {
            bits % (1 << RECORD_BITS)
        }
        fn updated(self, newer: Self) -> Self {
            newer
        }
        fn worth(self) -> u32 {
            self
        }
    }

    fn key(n: u32) -> Key {
        Key::new(
            Board { mover: u64::from(n % 4), opponent: u64::from(n / 4 + 1) << 32 },
            Size::Eight,
        )
    }

    #[test]
    fn the_cheapest_entry_is_replaced_unless_another_is_much_older() {
        let table = Buckets::<u32>::new(0).unwrap();
        let held =
            |table: &Buckets<u32>| (1..10).filter_map(|n| table.get(&key(n))).collect::<Vec<_>>();
        for n in [5, 2, 7, 3] {
            table.put(&key(n), n);
        }
        assert_eq!(held(&table), [3, 5, 7]);
        table.grow_older();
        for n in [2, 4] {
            table.put(&key(n), n);
        }
        assert_eq!(held(&table), [2, 4, 7]);
    }

    #[test]
    fn racing_threads_never_read_another_positions_record() {
        let table = Buckets::<u32>::new(0).unwrap();
        std::thread::scope(|scope| {
            for thread in 0..4 {
                let table = &table;
                scope.spawn(move || {
                    for i in 0..500_000 {
                        let (written, read) = (1 + (i + thread) % 7, 1 + i % 5);
                        table.put(&key(written), written);
                        assert!(table.get(&key(read)).is_none_or(|record| record == read));
                    }
                });
            }
        });
    }
}
