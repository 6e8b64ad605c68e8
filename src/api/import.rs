//! Reading tables of bounds and certificates into an [`Import`], on a thread of its own.

use std::{
    fmt,
    fs::File,
    path::{Path, PathBuf},
    sync::mpsc::{self, SyncSender},
    thread,
};

use crate::{
    certificate::{self, VerifyError},
    formats::{self, BadEntry, Layout, Origin, Results, Row},
    store::{Import, Intake, Place, Proof, Source, Store, StoreError},
    system::terminal::printable,
};

/// The rows that the reading thread hands over at once.
const BATCH: usize = 1 << 16;
/// It reads this far ahead while a run of rows is sorted.
const BATCHES_AHEAD: usize = 16;

/// What happens during an import.
pub(crate) enum ImportEvent {
    /// So many proven rows have been read.
    Read(u64),
    /// All have been read, and are being stored.
    Storing(u64),
    /// A file is a certificate, and its structure holds.
    Certificate(Caveat),
    /// A row or a whole file is left out.
    Bad(BadEntry),
    /// A row crosses what is stored, and has opened a dispute. Which row it was may be unknown.
    Contradicted(Option<Place>, StoreError),
}

/// What an import has come to.
pub(crate) struct Imported {
    pub intake: Intake,
    /// The rows that their files mark as estimates.
    pub unproven: u64,
}

/// What the reader of a certificate is to be told about it.
pub(crate) struct Caveat {
    name: String,
    leaves: u64,
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the structure of the certificate {} holds, but its {} leaves are vouched for and not \
             re-solved; `outflank verify` solves them",
            self.name, self.leaves
        )
    }
}

/// What the reading thread passes on.
enum Handover {
    Rows(Vec<(Place, Proof)>),
    /// The rows of this file do not count.
    Discard(usize),
    Event(ImportEvent),
}

/// Imports `files`, of which `-` is standard input. Their source is `name`, or else each file's
/// own. `layout` is what the user says about them.
pub(crate) fn import_files(
    store: &Store,
    files: &[PathBuf],
    name: Option<&str>,
    layout: Layout,
    mut tell: impl FnMut(ImportEvent),
) -> Result<Imported, StoreError> {
    let (inputs, sources): (Vec<_>, _) = files.iter().map(|file| sources(file, name)).unzip();
    let (mut import, mut rows) = (Import::new(store, sources), 0);
    let (sender, batches) = mpsc::sync_channel(BATCHES_AHEAD);
    let reader = thread::spawn(move || {
        let read = |(file, input)| {
            Outbox { file, batch: Vec::new(), sender: &sender }.read(input, &layout)
        };
        inputs.iter().enumerate().map(read).sum::<Option<u64>>()
    });
    for handover in batches {
        match handover {
            Handover::Event(event) => tell(event),
            Handover::Discard(file) => import.discard(file),
            Handover::Rows(batch) => {
                batch.iter().try_for_each(|(place, proof)| import.push(*place, proof))?;
                rows += batch.len() as u64;
                tell(ImportEvent::Read(rows));
            }
        }
    }
    let unproven = reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    tell(ImportEvent::Storing(rows));
    let intake = import.finish(|place, error| tell(ImportEvent::Contradicted(place, error)))?;
    Ok(Imported { intake, unproven: unproven.unwrap_or(0) })
}

/// Where to read `file`, and on whose word its bounds are stored.
fn sources(file: &Path, name: Option<&str>) -> (formats::Source, Source) {
    let (input, own_name) = match file.as_os_str() == "-" {
        true => (formats::Source::StandardInput, "standard input".into()),
        false => {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            (formats::Source::File(file.into()), name)
        }
    };
    (input, Source::import(name.unwrap_or(&own_name)))
}

/// Sends on what one file holds. Its methods give `None` if nobody takes that any more.
struct Outbox<'a> {
    file: usize,
    batch: Vec<(Place, Proof)>,
    sender: &'a SyncSender<Handover>,
}

impl Outbox<'_> {
    /// Returns the number of rows that are not proven.
    fn read(mut self, input: &formats::Source, layout: &Layout) -> Option<u64> {
        let unproven = match input {
            formats::Source::File(path) if certificate::is_certificate(path) => {
                self.read_certificate(path).map(|()| 0)
            }
            _ => self.read_table(input, layout),
        };
        self.flush().and(unproven)
    }

    fn read_table(&mut self, input: &formats::Source, layout: &Layout) -> Option<u64> {
        let rows = match Results::open(input, layout) {
            Ok(rows) => rows,
            Err(bad) => return self.tell(ImportEvent::Bad(bad)).map(|()| 0),
        };
        let mut unproven = 0;
        for row in rows {
            match row {
                Ok((origin, Row::Proven(position, bounds, best))) => {
                    match Proof::imported(position, bounds, best) {
                        Ok(proof) => self.push(origin.line(), proof)?,
                        Err(cause) => self.tell(ImportEvent::Bad(origin.refuse(cause)))?,
                    }
                }
                Ok((_, Row::Unproven)) => unproven += 1,
                Err(bad) => self.tell(ImportEvent::Bad(bad))?,
            }
        }
        Some(unproven)
    }

    /// A certificate counts whole or not at all.
    fn read_certificate(&mut self, path: &Path) -> Option<()> {
        let (file, name) = (File::open(path), printable(&path.to_string_lossy()));
        let read = |file| certificate::read_bounds(file, |line, proof| _ = self.push(line, proof));
        match file.map_err(VerifyError::Read).and_then(read) {
            Ok(counts) => {
                self.tell(ImportEvent::Certificate(Caveat { name, leaves: counts.leaves }))
            }
            Err(error) => {
                self.sender.send(Handover::Discard(self.file)).ok()?;
                self.tell(ImportEvent::Bad(Origin::from(name).refuse(&error.to_string())))
            }
        }
    }

    fn push(&mut self, line: u64, proof: Proof) -> Option<()> {
        self.batch.push(((self.file, line), proof));
        if self.batch.len() == BATCH { self.flush() } else { Some(()) }
    }

    fn flush(&mut self) -> Option<()> {
        self.sender.send(Handover::Rows(std::mem::take(&mut self.batch))).ok()
    }

    fn tell(&self, event: ImportEvent) -> Option<()> {
        self.sender.send(Handover::Event(event)).ok()
    }
}
