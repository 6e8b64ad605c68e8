//! Where the lookahead keeps its nodes: a table of bounded size that all threads share.
//!
//! A node is found by its question, so transpositions meet. It is a cache: a new node displaces the
//! one of least worth in its bucket, and a move keeps its outlook when the node below it is gone.

use std::sync::{
    Arc, Mutex, MutexGuard, OnceLock, PoisonError,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use super::node::{Edge, Node, Question};

const WAYS: usize = 4;

/// The nominal bytes of a bucket. Large questions have more moves than this allows for, so a graph
/// that is full of them takes about twice its nominal size.
const BUCKET_BYTES: u64 = (size_of::<Mutex<Bucket>>() + WAYS * 4 * size_of::<Edge>()) as u64;

/// Each part of a graph has at least this many buckets, however little memory it is given.
const BUCKETS_MIN: u64 = 64;

/// Questions of up to this many empties are most of the lookahead, and are soon of no more use.
/// They have buckets of their own, few enough to stay in the CPU's caches.
const SMALL_MAX: u32 = 24;
const SMALL_BUCKETS_PER_THREAD: u64 = 128;

/// What finding and displacing a node need to know of it, so that they read one cache line.
#[derive(Clone, Copy, Default)]
struct Tag {
    hash: u32,
    effort: u32,
    visit: u32,
}

#[derive(Default)]
#[repr(C)]
struct Bucket {
    tags: [Tag; WAYS],
    nodes: [Option<Node>; WAYS],
}

/// Buckets that take no memory until they are used, so that a small search starts at once.
type Part = Box<[OnceLock<Box<Mutex<Bucket>>>]>;

fn part(buckets: u64) -> Part {
    (0..buckets.max(BUCKETS_MIN)).map(|_| OnceLock::new()).collect()
}

/// The nodes of a solver's lookahead.
pub(crate) struct Graph {
    small: Part,
    common: Arc<Common>,
    /// The graphs that have that in common.
    count: u32,
}

/// What the graphs of several solvers may share.
struct Common {
    large: Part,
    /// Goes up with each visit and each step.
    clock: AtomicU64,
}

impl Graph {
    /// An empty graph for `threads`, of a nominal size of `bytes`.
    #[cfg(any(test, feature = "cluster"))]
    pub fn new(bytes: u64, threads: usize) -> Self {
        Self::sharing(bytes, threads, 1).next().expect("one was asked for")
    }

    /// `count` empty graphs for `threads` each, which share their large questions and `bytes`.
    pub fn sharing(bytes: u64, threads: usize, count: usize) -> impl Iterator<Item = Self> {
        let (all, count) = (bytes / BUCKET_BYTES, count as u32);
        let small =
            (SMALL_BUCKETS_PER_THREAD * threads as u64).min(all / 2 / u64::from(count.max(1)));
        let common =
            Arc::new(Common { large: part(all - small * u64::from(count)), clock: 0.into() });
        (0..count).map(move |_| Self { small: part(small), common: common.clone(), count })
    }

    pub fn clear(&mut self) {
        let common = Arc::get_mut(&mut self.common).expect("a shared graph is never cleared");
        self.small.iter_mut().chain(&mut common.large).for_each(|bucket| drop(bucket.take()));
        common.clock = 0.into();
    }

    /// The time of a new visit, after `steps` that have not been counted yet. It wraps.
    pub(super) fn tick(&self, steps: u64) -> u32 {
        (self.common.clock.fetch_add(steps + 1, Relaxed) + steps + 1) as u32
    }

    /// The part for `question`, and the number of such parts that go by the clock.
    fn part(&self, question: Question) -> (&Part, u32) {
        match question.empties() <= SMALL_MAX {
            true => (&self.small, self.count),
            false => (&self.common.large, 1),
        }
    }

    /// The nodes like that of `question` that it has room for.
    pub(super) fn capacity(&self, question: Question) -> usize {
        self.part(question).0.len() * WAYS
    }

    /// Where the node of `question` is, or would be.
    pub(super) fn slot(&self, question: Question) -> Slot<'_> {
        let ((part, parts), hash) =
            (self.part(question), question.board.mixed(question.pivot as u64));
        let place = ((u128::from(hash) * part.len() as u128) >> 64) as usize;
        let bucket = part[place].get_or_init(Box::default);
        Slot { question, bucket, hash: hash as u32, lifetime: part.len() as u32 * parts }
    }
}

/// The place of one question in a [`Graph`].
pub(super) struct Slot<'a> {
    pub question: Question,
    bucket: &'a Mutex<Bucket>,
    hash: u32,
    /// The steps in which each bucket gets about one new node.
    lifetime: u32,
}

impl Slot<'_> {
    fn lock(&self) -> MutexGuard<'_, Bucket> {
        // Whatever a panic has left there is only advice.
        self.bucket.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Calls `act` on the question's node, if there is one. `act` must not use the graph.
    #[inline(always)]
    pub fn with<T>(&self, act: impl FnOnce(&mut Node) -> T) -> Option<T> {
        let Bucket { tags, nodes } = &mut *self.lock();
        let way = tags.iter().position(|tag| tag.hash == self.hash)?;
        let node = nodes[way].as_mut().filter(|node| node.question == self.question)?;
        let result = act(node);
        (tags[way].effort, tags[way].visit) = (node.effort, node.visit);
        Some(result)
    }

    /// Stores the question's `node`, unless another thread has just stored one.
    #[inline(always)]
    pub fn insert(&self, node: Node) {
        let Bucket { tags, nodes } = &mut *self.lock();
        // A node is worth its effort, over its age in turnovers of the buckets.
        let worth = |tag: &Tag| {
            let age = (node.visit.wrapping_sub(tag.visit) as i32).unsigned_abs();
            (tag.effort as f32 / (age as f32 + self.lifetime as f32)).to_bits()
        };
        let way = match tags.iter().position(|tag| tag.hash == self.hash) {
            Some(way) if nodes[way].as_ref().is_some_and(|it| it.question == node.question) => {
                return;
            }
            Some(way) => way,
            None => (0..WAYS).min_by_key(|&way| worth(&tags[way])).expect("a bucket has slots"),
        };
        tags[way] = Tag { hash: self.hash, effort: node.effort, visit: node.visit };
        nodes[way] = Some(node);
    }
}
