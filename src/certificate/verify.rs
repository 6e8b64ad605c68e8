//! Checking that the root follows from the leaves: one pass, which joins the records with the
//! claims that earlier lines need.

use std::{cmp::Ordering, io::Read};

use super::{
    Counts, Root, Selection, VerifyError,
    backlog::{self, Backlog},
    claim::{self, Cited, Claim},
    leaves::{Collector, Leaves},
    read::{Line, Lines, Reason},
    rules::Grid,
};
use crate::game::Bounds;

/// A certificate whose root has been read.
pub(crate) struct Verifier<'a> {
    lines: Lines<'a>,
    root: Root,
    grid: Grid,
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
        let root = Root { position: claim::position(&grid, side), bounds, moves: Vec::new() };
        let (backlog, counts) = (Backlog::new(capacity), Counts::default());
        let mut this = Self { lines, root, grid, backlog, counts, sources: 0, previous: None };
        this.need_bounds(&grid, bounds)?;
        Ok(this)
    }

    /// What the certificate claims. Its moves are complete once [`check`](Self::check) succeeds.
    pub fn root(&self) -> &Root {
        &self.root
    }

    /// What has been read so far.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// Reads the rest of the file. If that succeeds, the root's bounds are true provided that all
    /// the leaves are, and those of `selection` are returned to be solved again.
    pub fn check(&mut self, selection: Selection) -> Result<Leaves, VerifyError> {
        let mut leaves = Collector::new(selection)?;
        let records = loop {
            match self.lines.next()? {
                Some(Line::Move(name, bounds)) => self.root_move(name, bounds)?,
                Some(Line::Source(source)) if source == self.sources + 1 => self.sources = source,
                Some(Line::Source(_)) => return Err(self.lines.fault("a source is out of order")),
                Some(Line::Record(claim, reason)) => self.record(claim, reason, &mut leaves)?,
                Some(Line::End(records)) => break records,
                Some(Line::Root(..)) => return Err(self.lines.fault("there is a second root")),
                None => return Err(self.lines.fault("the file is cut off")),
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
        Ok(leaves.finish()?)
    }

    fn root_move(&mut self, name: String, bounds: Bounds) -> Result<(), VerifyError> {
        if self.previous.is_some() || self.root.moves.iter().any(|known| known.0 == name) {
            return Err(self.lines.fault("a move of the root comes once, before the records"));
        }
        self.need_bounds(&self.play(&self.grid, &name)?, -bounds)?;
        self.root.moves.push((name, bounds));
        Ok(())
    }

    fn record(
        &mut self,
        claim: Claim,
        reason: Reason,
        leaves: &mut Collector,
    ) -> Result<(), VerifyError> {
        self.meet_need(claim)?;
        self.counts.records += 1;
        match reason {
            Reason::Play(name) => self.need(claim.after(&self.play(&claim.grid, &name)?)),
            // There is a move, because a finished game is never in the backlog.
            Reason::All => {
                claim.grid.moves().iter().try_for_each(|(_, next)| self.need(claim.after(next)))
            }
            Reason::Leaf { source, .. } if !(1..=self.sources).contains(&source) => {
                Err(self.lines.fault(format!("source {source} has not been declared")))
            }
            Reason::Leaf { is_imported, .. } => {
                self.counts.leaves += 1;
                self.counts.imported += u64::from(is_imported);
                Ok(leaves.offer(&Cited { claim, line: self.lines.number })?)
            }
        }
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

    fn need_bounds(&mut self, grid: &Grid, bounds: Bounds) -> Result<(), VerifyError> {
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
