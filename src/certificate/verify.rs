//! Checking that the roots follow from the leaves: one pass, which joins the records with the
//! claims that earlier lines need.

use std::{cmp::Ordering, io::Read};

use super::{
    Counts, Leaf, MOST_ROOT_LINES, Root, Selection, VerifyError,
    backlog::{self, Backlog},
    claim::{self, Cited, Claim},
    leaves::{Collector, Leaves},
    read::{Line, Lines, Reason},
    rules::Grid,
};
use crate::game::{Bounds, Color};

/// What [`Verifier::read`] passes on.
#[cfg_attr(not(feature = "cluster"), allow(dead_code, reason = "only a writer needs sources"))]
pub(super) enum Found {
    Source(String),
    /// A leaf's source has been declared.
    Record(Cited, Reason),
}

/// A certificate whose first root has been read.
pub(crate) struct Verifier<'a> {
    lines: Lines<'a>,
    roots: Vec<Root>,
    /// The board of the latest root.
    grid: Grid,
    root_lines: usize,
    backlog: Backlog,
    counts: Counts,
    sources: u64,
    previous: Option<Claim>,
}

impl<'a> Verifier<'a> {
    pub fn open(file: impl Read + 'a) -> Result<Self, VerifyError> {
        Self::with_capacity(file, backlog::CAPACITY)
    }

    /// As [`open`](Self::open), with at most `capacity` claims in memory.
    pub(super) fn with_capacity(
        file: impl Read + 'a,
        capacity: usize,
    ) -> Result<Self, VerifyError> {
        let mut lines = Lines::open(file)?;
        let Some(Line::Root(grid, side, bounds)) = lines.next()? else {
            return Err(lines.fault("the root is missing"));
        };
        let (roots, root_lines, counts, sources, previous) = Default::default();
        let backlog = Backlog::new(capacity);
        let mut this = Self { lines, roots, grid, root_lines, backlog, counts, sources, previous };
        this.root(grid, side, bounds)?;
        Ok(this)
    }

    /// What the certificate claims. It is complete once [`check`](Self::check) succeeds.
    pub fn roots(&self) -> &[Root] {
        &self.roots
    }

    /// As [`roots`](Self::roots), without a copy.
    pub fn into_roots(self) -> Vec<Root> {
        self.roots
    }

    /// The claims that have no record yet.
    #[cfg(feature = "cluster")]
    pub(super) fn into_backlog(self) -> Backlog {
        self.backlog
    }

    /// What has been read so far.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// Reads the rest of the file. If that succeeds, the roots' bounds are true provided that all
    /// the leaves are, and those of `selection` are returned to be solved again. `visit` sees
    /// each leaf of the shard on the way, whether it is selected or not.
    pub fn check(
        &mut self,
        selection: Selection,
        mut visit: impl FnMut(Leaf),
    ) -> Result<Leaves, VerifyError> {
        let mut leaves = Collector::new(selection);
        self.read_whole(|found| {
            if let Found::Record(leaf, Reason::Leaf { .. }) = found
                && leaves.offer(&leaf)?
            {
                visit(leaf.claim.into());
            }
            Ok(())
        })?;
        Ok(leaves.finish())
    }

    /// Checks the rest of the file, which must be all there.
    pub(super) fn read_whole(
        &mut self,
        visit: impl FnMut(Found) -> Result<(), VerifyError>,
    ) -> Result<(), VerifyError> {
        self.read(visit)?.then_some(()).ok_or_else(|| self.lines.fault("the file is cut off"))
    }

    /// Checks all the lines that there are, and returns whether they include the `end`.
    pub(super) fn read(
        &mut self,
        mut visit: impl FnMut(Found) -> Result<(), VerifyError>,
    ) -> Result<bool, VerifyError> {
        let records = loop {
            match self.lines.next()? {
                Some(Line::Root(..)) if self.lines.format == 1 => {
                    return Err(self.lines.fault("there is a second root"));
                }
                Some(Line::Root(grid, side, bounds)) => self.root(grid, side, bounds)?,
                Some(Line::Move(name, bounds)) => self.root_move(name, bounds)?,
                Some(Line::Source(source, name)) if source == self.sources + 1 => {
                    self.sources = source;
                    visit(Found::Source(name))?;
                }
                Some(Line::Source(..)) => return Err(self.lines.fault("a source is out of order")),
                Some(Line::Record(claim, reason)) => self.record(claim, reason, &mut visit)?,
                Some(Line::End(records)) => break records,
                None => return Ok(false),
            }
        };
        if let Some(needed) = self.backlog.pop()? {
            return Err(missing(needed));
        }
        if records != self.counts.records {
            let found = self.counts.records;
            return Err(self.lines.fault(format!("it counts {records} records, not {found}")));
        }
        if self.lines.next()?.is_some() {
            return Err(self.lines.fault("the file goes on after its end"));
        }
        Ok(true)
    }

    fn root(&mut self, grid: Grid, side: Color, bounds: Bounds) -> Result<(), VerifyError> {
        if self.previous.is_some() {
            return Err(self.lines.fault("a root comes before the records"));
        }
        self.grid = grid;
        self.roots.push(Root { position: claim::position(&grid, side), bounds, moves: Vec::new() });
        self.need_bounds(&grid, bounds)
    }

    fn root_move(&mut self, name: String, bounds: Bounds) -> Result<(), VerifyError> {
        let moves = &mut self.roots.last_mut().expect("a root was read on opening").moves;
        if self.previous.is_some() || moves.iter().any(|known| known.0 == name) {
            return Err(self.lines.fault("a move of a root comes once, before the records"));
        }
        moves.push((name.clone(), bounds));
        self.need_bounds(&self.play(&self.grid, &name)?, -bounds)
    }

    fn record(
        &mut self,
        claim: Claim,
        reason: Reason,
        visit: &mut impl FnMut(Found) -> Result<(), VerifyError>,
    ) -> Result<(), VerifyError> {
        self.meet_need(claim)?;
        self.counts.records += 1;
        match reason {
            Reason::Play(ref name) => self.need(claim.after(&self.play(&claim.grid, name)?))?,
            // There is a move, because a finished game is never in the backlog.
            Reason::All => {
                claim.grid.moves().iter().try_for_each(|(_, next)| self.need(claim.after(next)))?;
            }
            Reason::Leaf { source, .. } if !(1..=self.sources).contains(&source) => {
                return Err(self.lines.fault(format!("source {source} has not been declared")));
            }
            Reason::Leaf { is_imported, .. } => {
                self.counts.leaves += 1;
                self.counts.imported += u64::from(is_imported);
            }
        }
        visit(Found::Record(Cited { claim, line: self.lines.number }, reason))
    }

    /// Checks that `claim` is exactly the next one needed.
    fn meet_need(&mut self, claim: Claim) -> Result<(), VerifyError> {
        match self.backlog.pop()?.map(|needed| (needed.claim.cmp(&claim), needed)) {
            Some((Ordering::Equal, _)) => {}
            Some((_, Cited { claim: needed, line })) if needed.is_like(&claim) => {
                let (claimed, needed) = (claim.discs, needed.discs);
                let fault = format!("the bound is {claimed}, but line {line} needs {needed}");
                return Err(self.lines.fault(fault));
            }
            Some((Ordering::Less, needed)) => return Err(missing(needed)),
            _ => return Err(self.lines.fault(format!("no earlier line needs `{claim}` here"))),
        }
        match self.previous.replace(claim) {
            Some(upper) if upper.grid == claim.grid && !upper.allows(claim.discs) => {
                Err(self.lines.fault(format!("`{claim}` contradicts the record before it")))
            }
            _ => Ok(()),
        }
    }

    fn play(&self, grid: &Grid, name: &str) -> Result<Grid, VerifyError> {
        grid.after(name).ok_or_else(|| self.lines.fault(format!("the move {name} is illegal")))
    }

    /// Notes that the current line, of a root or its move, rests on `bounds`.
    fn need_bounds(&mut self, grid: &Grid, bounds: Bounds) -> Result<(), VerifyError> {
        self.root_lines += 1;
        if self.root_lines > MOST_ROOT_LINES {
            let fault = format!("there are more than {MOST_ROOT_LINES} roots and moves of roots");
            return Err(self.lines.fault(fault));
        }
        if bounds.lower().discs() < -grid.squares() || bounds.upper().discs() > grid.squares() {
            return Err(self.lines.fault("a bound is beyond the size of the board"));
        }
        Claim::both(grid, bounds).into_iter().try_for_each(|claim| self.need(claim))
    }

    /// Notes that the current line rests on `claim`.
    fn need(&mut self, claim: Claim) -> Result<(), VerifyError> {
        match claim.by_rules() {
            Some(true) => Ok(()),
            Some(false) => {
                Err(self.lines.fault(format!("it needs `{claim}`, but that game ends otherwise")))
            }
            None => Ok(self.backlog.push(Cited { claim, line: self.lines.number })?),
        }
    }
}

fn missing(Cited { claim, line }: Cited) -> VerifyError {
    VerifyError::at(line, format!("it needs `{claim}`, which has no record in its place"))
}
