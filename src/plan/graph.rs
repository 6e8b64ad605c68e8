//! Where the lookahead keeps its nodes: a table of bounded size that all threads share.
//!
//! A node is found by its question, so transpositions meet. It is a cache: a new node displaces the
//! one of least worth in its bucket, and a move keeps its outlook when the node below it is gone.

use std::sync::{
    Mutex, MutexGuard, OnceLock, PoisonError,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::node::{Edge, Node, Question};

const WAYS: usize = 4;

/// The bytes of a bucket whose nodes have a usual number of moves.
const BUCKET_BYTES: u64 = (size_of::<Mutex<Bucket>>() + WAYS * 8 * size_of::<Edge>()) as u64;

/// Each part of a graph has at least this many buckets, however little memory it is given.
const BUCKETS_MIN: u64 = 64;

/// Questions of up to this many empties are most of the lookahead, and are soon of no more use.
/// They have buckets of their own, few enough to stay in the CPU's caches.
const SMALL_MAX: u32 = 20;
const SMALL_BUCKETS_PER_THREAD: u64 = 512;

type Bucket = [Option<Node>; WAYS];

/// Buckets that take no memory until one is used.
struct Part {
    len: usize,
    buckets: OnceLock<Box<[Mutex<Bucket>]>>,
}

/// The nodes of a solver's lookahead.
pub(crate) struct Graph {
    small: Part,
    large: Part,
    /// Goes up with each visit and each step.
    clock: AtomicU64,
}

impl Graph {
    /// An empty graph for `threads`, which will take up to about `bytes`.
    pub fn new(bytes: u64, threads: usize) -> Self {
        let part = |len: u64| Part { len: len.max(BUCKETS_MIN) as usize, buckets: OnceLock::new() };
        let all = bytes / BUCKET_BYTES;
        let small = (SMALL_BUCKETS_PER_THREAD * threads as u64).min(all / 2);
        Self { small: part(small), large: part(all - small), clock: 0.into() }
    }

    pub fn clear(&mut self) {
        self.small.buckets.take();
        self.large.buckets.take();
        self.clock = 0.into();
    }

    /// The time of a new visit, after `steps` that have not been counted yet. It wraps.
    pub(super) fn tick(&self, steps: u64) -> u32 {
        (self.clock.fetch_add(steps + 1, Relaxed) + steps + 1) as u32
    }

    fn part(&self, question: Question) -> &Part {
        if question.empties() <= SMALL_MAX { &self.small } else { &self.large }
    }

    /// The nodes like that of `question` that it has room for.
    pub(super) fn capacity(&self, question: Question) -> usize {
        self.part(question).len * WAYS
    }

    fn bucket(&self, question: Question) -> MutexGuard<'_, Bucket> {
        let Part { len, buckets } = self.part(question);
        let buckets = buckets.get_or_init(|| (0..*len).map(|_| Mutex::default()).collect());
        let words = [question.board.mover, question.board.opponent];
        let hash = xxh3_64_with_seed(bytemuck::bytes_of(&words), question.pivot as u64);
        let bucket = &buckets[((u128::from(hash) * *len as u128) >> 64) as usize];
        // Whatever a panic has left there is only advice.
        bucket.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Calls `act` on the node of `question`, if there is one. `act` must not use the graph.
    pub(super) fn with<T>(
        &self,
        question: Question,
        act: impl FnOnce(&mut Node) -> T,
    ) -> Option<T> {
        self.bucket(question).iter_mut().flatten().find(|node| node.question == question).map(act)
    }

    /// Stores `node`, unless another thread has just stored one for its question.
    pub(super) fn insert(&self, node: Node) {
        let lifetime = self.part(node.question).len.ilog2();
        let mut bucket = self.bucket(node.question);
        if bucket.iter().flatten().any(|other| other.question == node.question) {
            return;
        }
        // A node is worth its effort, over its age in turnovers of the buckets.
        let worth = |slot: &&mut Option<Node>| {
            let other = slot.as_ref()?;
            let age = (node.visit.wrapping_sub(other.visit) as i32).unsigned_abs();
            Some((u64::from(other.effort) << 32) / (u64::from(age) + (1 << lifetime)))
        };
        let slot = bucket.iter_mut().min_by_key(worth).expect("a bucket has slots");
        *slot = Some(node);
    }
}
