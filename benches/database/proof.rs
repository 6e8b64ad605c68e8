//! Files of bounds that are shaped like a proof's. The bounds are made up.
//!
//! Each root is a random opening with 50 empties. One side plays one move, the other plays all,
//! down to 36 empties. Each position goes to one of [`SOURCES`] files at random.

use std::{
    collections::HashSet,
    fs::File,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::Result;
use fastrand::Rng;
use outflank::{Position, Size};

const SOURCES: usize = 64;
const ROOT_EMPTIES: u32 = 50;
const LEAF_EMPTIES: u32 = 36;

struct Writer {
    files: Vec<BufWriter<zstd::Encoder<'static, File>>>,
    random: Rng,
    /// The positions below the current root.
    seen: HashSet<Position>,
    sample: BufWriter<File>,
    /// One position in this many goes to the sample.
    stride: u64,
    left: u64,
}

/// The files in `folder` with the rows.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    (0..SOURCES).map(|index| folder.join(format!("{index}.csv.zst"))).collect()
}

/// Writes `rows` rows, and a list of about a million of their positions to `sample`.
pub fn write(folder: &Path, rows: u64, sample: &Path) -> Result<()> {
    let open = |path| Ok(BufWriter::new(zstd::Encoder::new(File::create(path)?, 1)?));
    let mut writer = Writer {
        files: files(folder).into_iter().map(open).collect::<Result<_>>()?,
        random: Rng::with_seed(1),
        seen: HashSet::new(),
        sample: BufWriter::new(File::create(sample)?),
        stride: rows.div_ceil(1_000_000),
        left: rows,
    };
    writer.files.iter_mut().try_for_each(|file| writeln!(file, "position,lower,upper,move"))?;
    while writer.left > 0 {
        let mut root = Position::start(Size::Eight);
        while root.empties() > ROOT_EMPTIES && !root.is_over() {
            root = writer.random.choice(Vec::from_iter(root.children())).expect("a move").1;
        }
        writer.seen.clear();
        writer.descend(root)?;
    }
    for file in writer.files {
        file.into_inner().map_err(|error| error.into_error())?.finish()?;
    }
    Ok(writer.sample.flush()?)
}

impl Writer {
    fn descend(&mut self, position: Position) -> Result<()> {
        // The score of a finished game would contradict bounds that are made up.
        let can_end = |at: &Position| at.children().any(|(_, child)| child.is_over());
        let (mut moves, is_chooser) =
            (Vec::from_iter(position.children()), position.empties() % 2 == ROOT_EMPTIES % 2);
        moves.retain(|(_, child)| !(is_chooser && can_end(child)));
        let is_dead_end = moves.is_empty() || position.must_pass() || can_end(&position);
        if self.left == 0 || is_dead_end || !self.seen.insert(position) {
            return Ok(());
        }
        self.left -= 1;
        if self.left.is_multiple_of(self.stride) {
            writeln!(self.sample, "{position}")?;
        }
        // A search overshoots its bound by a few discs.
        let margin = 2 * self.random.u16(..).trailing_zeros();
        let is_leaf = position.empties() == LEAF_EMPTIES;
        let file = &mut self.files[self.random.usize(..SOURCES)];
        if is_chooser {
            // A cheap proof prefers moves that leave few replies.
            self.random.shuffle(&mut moves);
            moves.truncate(if is_leaf { 1 } else { 4 });
            moves.sort_by_cached_key(|(_, child)| child.children().count());
            moves.truncate(1);
            writeln!(file, "{position},{margin},64,{}", moves[0].0.name(Size::Eight))?;
        } else {
            writeln!(file, "{position},-64,-{margin},")?;
        }
        moves.into_iter().filter(|_| !is_leaf).try_for_each(|(_, child)| self.descend(child))
    }
}
