//! How far the solving of leaves has come, kept in a file so that a stopped run can go on.

use std::{
    fs::File,
    io::{self, BufReader, ErrorKind, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::{Selection, Shard};
use crate::system::writing::replace_file;

/// Leaves that hold sooner than this after the last save wait for the next.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);

/// The leaves that were solved again and held, and the search that they took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub resolved: u64,
    pub nodes: u64,
    pub seconds: f64,
    /// The time of the hardest leaf.
    pub slowest_seconds: f64,
}

impl Tally {
    pub fn add(&mut self, other: Self) {
        self.resolved = self.resolved.saturating_add(other.resolved);
        self.nodes = self.nodes.saturating_add(other.nodes);
        self.seconds += other.seconds;
        self.slowest_seconds = self.slowest_seconds.max(other.slowest_seconds);
    }
}

/// All that decides which leaves a run solves, in which order, and on whose word.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Task {
    digest: String,
    #[serde(flatten)]
    shard: Shard,
    /// The size and the seed of a sample.
    sample: Option<(u64, u64)>,
    solver: String,
    batch: usize,
}

impl Task {
    pub fn new(digest: &str, selection: Selection, solver: &str, batch: usize) -> Self {
        let Selection { shard, most, seed } = selection;
        let (digest, solver) = (digest.to_owned(), solver.to_owned());
        let shard = Shard { index: shard.number(), ..shard };
        Self { digest, shard, sample: (most < u64::MAX).then_some((most, seed)), solver, batch }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ProgressError {
    #[error("{0} is not a file of progress; name a new one, or one that `--progress` wrote")]
    Foreign(PathBuf),
    #[error("{0} holds the progress of another {1}; give each run a file of its own")]
    Mismatch(PathBuf, &'static str),
    #[error("cannot keep progress in {0}: {1}")]
    Io(PathBuf, io::Error),
}

#[derive(Serialize, Deserialize)]
struct Saved {
    task: Task,
    done: Tally,
}

pub(crate) struct ProgressFile {
    path: PathBuf,
    saved: Option<Saved>,
    saved_at: Instant,
}

impl ProgressFile {
    /// Reads the file at `path`, which may be absent or empty.
    pub fn open(path: &Path) -> Result<Self, ProgressError> {
        let foreign = || ProgressError::Foreign(path.into());
        let failed = |cause| ProgressError::Io(path.into(), cause);
        let saved = match path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(failed(error)),
            Ok(found) if !found.is_file() => return Err(foreign()),
            Ok(found) if found.len() == 0 => None,
            Ok(_) => {
                let file = BufReader::new(File::open(path).map_err(failed)?);
                Some(serde_json::from_reader(file).map_err(|_| foreign())?)
            }
        };
        Ok(Self { path: path.into(), saved, saved_at: Instant::now() })
    }

    /// The seed of the sample that an earlier run began.
    pub fn seed(&self) -> Option<u64> {
        Some(self.saved.as_ref()?.task.sample?.1)
    }

    /// Takes up `task`, and returns what earlier runs have done of it.
    pub fn begin(&mut self, task: Task) -> Result<Tally, ProgressError> {
        let saved = self.saved.get_or_insert(Saved { task: task.clone(), done: Tally::default() });
        let difference = match &saved.task {
            earlier if earlier.digest != task.digest => "certificate",
            earlier if earlier.shard != task.shard => "shard",
            earlier if earlier.sample != task.sample => "sample",
            earlier if *earlier != task => "solver",
            _ => {
                let done = saved.done;
                return self.save(done).map(|()| done);
            }
        };
        Err(ProgressError::Mismatch(self.path.clone(), difference))
    }

    /// As [`save`](Self::save), unless that was done a moment ago.
    pub fn note(&mut self, done: Tally) -> Result<(), ProgressError> {
        if self.saved_at.elapsed() < SAVE_INTERVAL { Ok(()) } else { self.save(done) }
    }

    /// Records what is done of the task that has begun.
    pub fn save(&mut self, done: Tally) -> Result<(), ProgressError> {
        let saved = self.saved.as_mut().expect("a task has begun");
        saved.done = done;
        self.saved_at = Instant::now();
        replace_file(&self.path, |mut file| writeln!(file, "{}", serde_json::to_string(saved)?))
            .map_err(|cause| ProgressError::Io(self.path.clone(), cause))
    }
}
