//! A record, kept outside RocksDB, of how much its manifest and its logs hold.
//!
//! RocksDB takes either file's end for the place where a crash stopped it, so it opens without a
//! word when one has been cut short. Both only grow, so the length and digest of what was once
//! synced tell a cut from a crash. The watermark may lag behind the files, but never leads them.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    fs::{self, File},
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use rocksdb::{DB, properties};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{
    files::{self, WATERMARK},
    framing::whole_records,
};

/// How far the watermark lags behind a writer.
const INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::store) struct Watermark {
    pub manifest: Prefix,
    pub logs: Vec<Prefix>,
    /// Whether the last writer moved everything into table files, so that no log is needed.
    pub closed: bool,
}

/// The beginning of a file.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::store) struct Prefix {
    pub number: u64,
    name: String,
    bytes: u64,
    xxh3: u64,
}

impl Watermark {
    /// The watermark of the database at `path`, if it has one. One that is damaged is
    /// [`InvalidData`](ErrorKind::InvalidData).
    pub fn read(path: &Path) -> io::Result<Option<Self>> {
        match fs::read(path.join(WATERMARK)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            text => {
                serde_json::from_slice(&text?).map(Some).map_err(|_| ErrorKind::InvalidData.into())
            }
        }
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        let draft = path.join(WATERMARK).with_extension("new");
        let mut file = File::create(&draft)?;
        file.write_all((serde_json::to_string(self)? + "\n").as_bytes())?;
        file.sync_data()?;
        fs::rename(draft, path.join(WATERMARK))?;
        files::sync_folder(path)
    }
}

impl Prefix {
    /// How the file in the database at `path` differs from this, if it does.
    pub fn fault(&self, path: &Path) -> io::Result<Option<String>> {
        let (Self { name, bytes, xxh3, .. }, mut found) = (self, Vec::new());
        let length = match File::open(path.join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Some(format!("{name} is missing")));
            }
            file => file?.take(*bytes).read_to_end(&mut found)? as u64,
        };
        Ok(match length < *bytes {
            true => Some(format!("{name} is cut short, to {length} of {bytes} bytes")),
            false => (xxh3_64(&found) != *xxh3).then(|| format!("{name} has been altered")),
        })
    }
}

/// A file that is read as it grows.
struct Tail {
    file: File,
    hasher: Xxh3,
    whole: Prefix,
    /// The start of the record after that.
    rest: Vec<u8>,
}

impl Tail {
    fn open(path: &Path, number: u64, name: &str) -> io::Result<Self> {
        let whole = Prefix { number, name: name.to_owned(), bytes: 0, xxh3: 0 };
        Ok(Self {
            file: File::open(path.join(name))?,
            hasher: Xxh3::new(),
            whole,
            rest: Vec::new(),
        })
    }

    /// The file's whole records. Part of one does not count, because RocksDB cuts that off again if
    /// the disk fills up.
    fn advance(&mut self) -> io::Result<Prefix> {
        self.file.read_to_end(&mut self.rest)?;
        let added = whole_records(&self.rest, self.whole.bytes);
        self.hasher.update(&self.rest[..added]);
        self.rest = self.rest.split_off(added);
        self.whole.bytes += added as u64;
        self.whole.xxh3 = self.hasher.digest();
        Ok(self.whole.clone())
    }
}

/// Follows the files of a database that is open for writing.
struct Tracker {
    db: Arc<DB>,
    path: PathBuf,
    manifest: Tail,
    /// A log stays here for as long as RocksDB needs it, even if somebody deletes it.
    logs: BTreeMap<u64, Tail>,
    written: Option<Watermark>,
}

impl Tracker {
    fn record(&mut self, closed: bool) -> io::Result<()> {
        // The logs go first, so that the manifest accounts for any that are no longer needed.
        let oldest = oldest_needed_log(&self.db).map_err(io::Error::other)?;
        for (number, name) in files::logs(&self.path)?.split_off(&oldest) {
            if let Entry::Vacant(place) = self.logs.entry(number) {
                match Tail::open(&self.path, number, &name) {
                    Err(error) if error.kind() == ErrorKind::NotFound => {}
                    log => _ = place.insert(log?),
                }
            }
        }
        self.logs.retain(|&number, _| number >= oldest && !closed);
        let logs = self.logs.values_mut().map(Tail::advance);
        let logs = logs.collect::<Result<_, _>>()?;
        let (number, name) = files::manifest(&self.path)?;
        if number != self.manifest.whole.number {
            self.manifest = Tail::open(&self.path, number, &name)?;
        }
        let watermark = Watermark { manifest: self.manifest.advance()?, logs, closed };
        if self.written.as_ref() != Some(&watermark) {
            // RocksDB may not have synced the last bytes yet, and a power cut could take them back.
            self.logs
                .values()
                .chain([&self.manifest])
                .try_for_each(|tail| tail.file.sync_data())?;
            watermark.write(&self.path)?;
            self.written = Some(watermark);
        }
        Ok(())
    }
}

/// The number below which logs hold nothing that the table files lack.
pub(in crate::store) fn oldest_needed_log(db: &DB) -> Result<u64, rocksdb::Error> {
    Ok(db.property_int_value(properties::MIN_LOG_NUMBER_TO_KEEP)?.unwrap_or(0))
}

/// The thread that keeps a writer's watermark up to date.
pub(in crate::store) struct Recorder {
    stop: mpsc::Sender<bool>,
    thread: JoinHandle<()>,
}

impl Recorder {
    /// Records that `db` is open, and goes on to record its growth.
    pub fn start(db: Arc<DB>, path: &Path) -> io::Result<Self> {
        let (number, name) = files::manifest(path)?;
        let (manifest, logs) = (Tail::open(path, number, &name)?, BTreeMap::new());
        let mut tracker = Tracker { db, path: path.to_owned(), manifest, logs, written: None };
        tracker.record(false)?;
        let (stop, stopped) = mpsc::channel();
        let thread = thread::Builder::new().name("watermark".to_owned()).spawn(move || {
            let mut was_failing = false;
            loop {
                let message = stopped.recv_timeout(INTERVAL);
                // A failure leaves the last watermark, which is still true.
                let recorded = tracker.record(message == Ok(true));
                if let (Err(error), false) = (&recorded, was_failing) {
                    tracing::warn!("cannot update {WATERMARK} in {:?}: {error}", tracker.path);
                }
                was_failing = recorded.is_err();
                if message != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
        })?;
        Ok(Self { stop, thread })
    }

    /// Writes the last watermark. `is_flushed` says that all records are in table files.
    pub fn finish(self, is_flushed: bool) {
        let _ = self.stop.send(is_flushed);
        let _ = self.thread.join();
    }
}
