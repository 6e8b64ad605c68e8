//! Reading files of bounds into an [`Import`], on a thread of its own.

use std::{
    path::{Path, PathBuf},
    sync::mpsc::{self, SyncSender},
    thread,
};

use crate::{
    formats::{self, BadEntry, Layout, Results, Row},
    store::{Import, Intake, Place, Proof, Source, Store, StoreError},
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

type Handover = Result<Vec<(Place, Proof)>, BadEntry>;

impl Store {
    /// Imports `files`, of which `-` is standard input. Their source is `name`, or else each file's
    /// own. `layout` is what the user says about them.
    pub fn import_files(
        &self,
        files: &[PathBuf],
        name: Option<&str>,
        layout: Layout,
        mut tell: impl FnMut(ImportEvent),
    ) -> Result<Imported, StoreError> {
        let (inputs, sources): (Vec<_>, _) = files.iter().map(|file| sources(file, name)).unzip();
        let (mut import, mut rows) = (Import::new(self, sources)?, 0);
        let (sender, batches) = mpsc::sync_channel(BATCHES_AHEAD);
        let reader = thread::spawn(move || {
            let read = |(file, input)| read(input, file, &layout, &sender);
            inputs.iter().enumerate().map(read).sum::<Option<u64>>()
        });
        for batch in batches {
            match batch {
                Err(bad) => tell(ImportEvent::Bad(bad)),
                Ok(batch) => {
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

/// Sends on the proven and the bad rows of one file, and counts the others. `None` if nobody takes
/// them any more.
fn read(
    input: &formats::Source,
    file: usize,
    layout: &Layout,
    sender: &SyncSender<Handover>,
) -> Option<u64> {
    let rows = match Results::open(input, layout) {
        Ok(rows) => rows,
        Err(bad) => return sender.send(Err(bad)).ok().map(|()| 0),
    };
    let (mut batch, mut unproven) = (Vec::new(), 0);
    for row in rows {
        match row {
            Ok((origin, Row::Proven(position, bounds, best))) => {
                match Proof::imported(position, bounds, best) {
                    Ok(proof) => batch.push(((file, origin.line()), proof)),
                    Err(cause) => sender.send(Err(origin.refuse(cause))).ok()?,
                }
            }
            Ok((_, Row::Unproven)) => unproven += 1,
            Err(bad) => sender.send(Err(bad)).ok()?,
        }
        if batch.len() == BATCH {
            sender.send(Ok(std::mem::take(&mut batch))).ok()?;
        }
    }
    sender.send(Ok(batch)).ok().map(|()| unproven)
}
