//! From a database to a certificate: only the claims that the root needs, each no stronger than
//! it has to be.

use std::{
    collections::HashMap,
    io::{self, BufWriter, Write},
};

use super::{
    Counts, FORMAT, MAGIC, Root,
    backlog::{self, Backlog},
    claim::{Cited, Claim, Relation},
    error::ScratchError,
    rules::Grid,
};
use crate::{
    analysis::Question,
    game::{Bounds, Position},
    search::Control,
    store::{self, Problem, SourceId, StoreError, Transaction},
    terminal::printable,
};

const COMPRESSION_LEVEL: i32 = 9;

/// Why there is no certificate.
#[derive(Debug, thiserror::Error)]
pub(crate) enum WriteError {
    #[error("the database proves only {1} for {0}; run `outflank prove` with the same goal first")]
    Unproven(String, Bounds),
    #[error("the database has lost the proof of `{0}`; restore it from a backup")]
    Unsupported(String),
    #[error("stopped")]
    Stopped,
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Scratch(#[from] ScratchError),
    #[error(transparent)]
    Output(#[from] io::Error),
}

/// A certificate that is ready to be written.
pub(crate) struct Writer<'a> {
    txn: &'a Transaction<'a>,
    root: Root,
    backlog: Backlog,
    /// Claims about the root's moves that a search of the root has proved without storing them.
    implied: Vec<(Claim, SourceId)>,
    /// The number that the certificate has for each source, by its description.
    sources: HashMap<String, usize>,
    counts: Counts,
}

impl<'a> Writer<'a> {
    /// Finds the weakest bounds that answer `problem`, unless the database does not.
    pub fn new(txn: &'a Transaction<'a>, problem: &Problem) -> Result<Self, WriteError> {
        let Problem { position, question: Question { goal, .. } } = *problem;
        let answer = txn.answer(problem)?;
        let weaken = |what: String, bounds| {
            store::Claim { position, goal }
                .weakest_answer(bounds)
                .ok_or(WriteError::Unproven(what, bounds))
        };
        let bounds = weaken("the position".to_owned(), answer.bounds)?;
        let mut this = Self {
            txn,
            root: Root { position, bounds, moves: Vec::new() },
            backlog: Backlog::new(backlog::CAPACITY),
            implied: Vec::new(),
            sources: HashMap::new(),
            counts: Counts::default(),
        };
        let mut claims = Vec::from(Claim::both(&grid(&position), bounds));
        let fact = txn.fact(&position)?;
        for (turn, bounds) in answer.moves.into_iter().flatten() {
            let name = turn.name(position.size());
            let bounds = weaken(format!("the move {name}"), bounds)?;
            let next = position.play(turn).expect("an answer has only legal moves");
            let [upper, lower] = Claim::both(&grid(&next), -bounds);
            if fact.best == Some(turn) && upper.follows_from(-fact.bounds) {
                this.implied.push((upper, fact.lower_source));
            }
            if lower.follows_from(-fact.bounds) {
                this.implied.push((lower, fact.upper_source));
            }
            claims.extend([upper, lower]);
            this.root.moves.push((name, bounds));
        }
        claims.into_iter().try_for_each(|claim| this.need(claim))?;
        Ok(this)
    }

    /// Writes the compressed certificate to `file`, unless `control` stops it.
    pub fn write(
        mut self,
        file: impl Write,
        control: &Control,
    ) -> Result<(Root, Counts), WriteError> {
        let mut encoder = zstd::Encoder::new(file, COMPRESSION_LEVEL)?;
        encoder.include_checksum(true)?;
        let mut out = BufWriter::new(encoder);
        let pair =
            |bounds: Bounds| format!("{} {}", bounds.lower().discs(), bounds.upper().discs());
        writeln!(out, "{MAGIC} {FORMAT}")?;
        writeln!(out, "root {} {}", self.root.position, pair(self.root.bounds))?;
        for (name, bounds) in &self.root.moves {
            writeln!(out, "move {name} {}", pair(*bounds))?;
        }
        while let Some(Cited { claim, .. }) = self.backlog.pop()? {
            if control.is_cancelled() {
                return Err(WriteError::Stopped);
            }
            let reason = match self.reduce(&claim)? {
                Some(reason) => reason,
                None => self.cite(&claim, &mut out)?,
            };
            writeln!(out, "{claim} {reason}")?;
            self.counts.records += 1;
        }
        writeln!(out, "end {}", self.counts.records)?;
        out.into_inner().map_err(io::Error::from)?.finish()?;
        Ok((self.root, self.counts))
    }

    /// The reason for `claim` if the stored bounds of its moves give one. That is preferred to a
    /// leaf, which is harder to check.
    fn reduce(&mut self, claim: &Claim) -> Result<Option<String>, WriteError> {
        let position = claim.position();
        let best = self.txn.solution(&position)?.best;
        let mut moves: Vec<_> = position.children().collect();
        moves.sort_by_key(|&(turn, _)| Some(turn) != best);
        for (turn, next) in &moves {
            let holds = claim.follows_from(-self.txn.fact(next)?.bounds);
            match claim.relation {
                Relation::AtLeast if holds => {
                    self.need(claim.after(&grid(next)))?;
                    return Ok(Some(format!("play {}", turn.name(position.size()))));
                }
                Relation::AtMost if !holds => return Ok(None),
                _ => {}
            }
        }
        if claim.relation == Relation::AtLeast {
            return Ok(None);
        }
        moves.iter().try_for_each(|(_, next)| self.need(claim.after(&grid(next))))?;
        Ok(Some("all".to_owned()))
    }

    /// The reason for `claim` as a leaf. Its source is declared first if it is new.
    fn cite(&mut self, claim: &Claim, out: &mut impl Write) -> Result<String, WriteError> {
        let fact = self.txn.fact(&claim.position())?;
        let source = match claim.relation {
            _ if !claim.follows_from(fact.bounds) => {
                self.implied.iter().find(|(implied, _)| implied == claim).map(|found| found.1)
            }
            Relation::AtLeast => Some(fact.lower_source),
            Relation::AtMost => Some(fact.upper_source),
        };
        let source = source.filter(|source| source.is_outside());
        let source = source.ok_or_else(|| WriteError::Unsupported(claim.to_string()))?;
        let (description, next) = (self.txn.describe_source(source), self.sources.len() + 1);
        if !self.sources.contains_key(&description) {
            writeln!(out, "source {next} {:.240}", printable(&description))?;
        }
        let number = *self.sources.entry(description).or_insert(next);
        let is_imported = source.is_imported();
        self.counts.leaves += 1;
        self.counts.imported += u64::from(is_imported);
        Ok(format!("{} {number}", if is_imported { "import" } else { "search" }))
    }

    fn need(&mut self, claim: Claim) -> Result<(), WriteError> {
        match claim.by_rules() {
            Some(true) => Ok(()),
            Some(false) => Err(WriteError::Unsupported(claim.to_string())),
            None => Ok(self.backlog.push(Cited { claim, line: 0 })?),
        }
    }
}

/// `position` with `X` for the side to move.
fn grid(position: &Position) -> Grid {
    let symbol = |color| if color == position.side() { b'X' } else { b'O' };
    let cells: Vec<_> = position.cells().map(|cell| cell.map_or(b'-', symbol)).collect();
    Grid::new(&cells).expect("a position has the cells of a board")
}
