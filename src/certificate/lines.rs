//! The lines of a certificate, a batch at a time: only the claims that the roots need, each no
//! stronger than it has to be.

use std::{
    collections::{BTreeMap, HashMap},
    io::Read,
};

use super::{
    Counts, FORMAT, MAGIC, Root, Statement, Verifier, VerifyError, WriteError,
    backlog::{self, Backlog},
    claim::{Cited, Claim},
    error::ScratchError,
    read::Reason,
    reasons::{self, Grounds},
    verify::Found,
};
use crate::{
    game::Bounds,
    store::{SourceId, Transaction},
    system::terminal::printable,
};

/// The claims that are looked up at once.
pub(super) const BATCH: usize = 1 << 15;

pub(super) struct Writer<'a> {
    txn: &'a Transaction<'a>,
    backlog: Backlog,
    /// The number that the certificate has for each source, by its description and by its id.
    sources: HashMap<String, usize>,
    numbers: BTreeMap<SourceId, usize>,
    pub counts: Counts,
    pub has_end: bool,
}

impl<'a> Writer<'a> {
    /// A writer, and the first line.
    pub fn start(txn: &'a Transaction<'a>) -> (Self, String) {
        let (sources, numbers, counts, has_end) = Default::default();
        let backlog = Backlog::new(backlog::CAPACITY);
        (Self { txn, backlog, sources, numbers, counts, has_end }, format!("{MAGIC} {FORMAT}\n"))
    }

    /// The writer that goes on from the lines of `draft`, unless they are about other roots or
    /// have a leaf that has been revoked since. Checking them gives the claims that are still open.
    pub fn resume(
        txn: &'a Transaction<'a>,
        statement: &Statement,
        draft: impl Read,
        go_on: &mut impl FnMut(Counts) -> bool,
    ) -> Result<Option<Self>, WriteError> {
        let Ok(mut verifier) = Verifier::open(draft) else { return Ok(None) };
        let (mut names, mut failure) = (Vec::new(), None);
        let read = verifier.read(|found| {
            let checked = match found {
                _ if !go_on(Counts::default()) => Err(WriteError::Stopped),
                Found::Source(name) => {
                    names.push(name);
                    Ok(())
                }
                Found::Record(_, Reason::Play(_) | Reason::All) => Ok(()),
                Found::Record(Cited { claim, .. }, Reason::Leaf { source: cited, .. }) => {
                    statement.source(txn, &claim).and_then(|source| {
                        let is_same = names[cited as usize - 1] == describe(txn, source);
                        is_same.then_some(()).ok_or(WriteError::Unsupported(claim.to_string()))
                    })
                }
            };
            checked.map_err(|error| VerifyError::at(0, failure.insert(error)))
        });
        let has_end = match (read, failure) {
            (Ok(has_end), _) if verifier.roots() == statement.roots => has_end,
            (Err(VerifyError::Read(cause)), _) => return Err(cause.into()),
            (Err(VerifyError::Scratch(cause)), _) => return Err(cause.into()),
            (_, None | Some(WriteError::Unsupported(_))) => return Ok(None),
            (_, Some(error)) => return Err(error),
        };
        let (sources, counts) = (names.into_iter().zip(1..).collect(), verifier.counts());
        tracing::info!("going on from a draft of {} records", counts.records);
        let (backlog, numbers) = (verifier.into_backlog(), BTreeMap::new());
        Ok(Some(Writer { txn, backlog, sources, numbers, counts, has_end }))
    }

    /// The lines of the next root.
    pub fn root(&mut self, root: &Root) -> Result<String, WriteError> {
        self.need(reasons::needs(root)?)?;
        let pair = |it: Bounds| format!("{} {}", it.lower().discs(), it.upper().discs());
        let mut lines = format!("root {} {}\n", root.position, pair(root.bounds));
        lines.extend(root.moves.iter().map(|(name, it)| format!("move {name} {}\n", pair(*it))));
        Ok(lines)
    }

    /// The next records, whose grounds `look_up` finds, or else the last line.
    pub fn records(
        &mut self,
        look_up: impl FnOnce(&[Claim]) -> Result<Vec<Grounds>, WriteError>,
    ) -> Result<Vec<String>, WriteError> {
        let claims = self.next_batch()?;
        self.has_end = claims.is_empty();
        if self.has_end {
            return Ok(vec![format!("end {}\n", self.counts.records)]);
        }
        let records = claims.iter().zip(look_up(&claims)?);
        records.map(|(claim, grounds)| Ok(self.record(claim, grounds)?)).collect()
    }

    /// The next claims, none of which rests on another.
    fn next_batch(&mut self) -> Result<Vec<Claim>, ScratchError> {
        let mut claims: Vec<Claim> = Vec::new();
        while claims.len() < BATCH
            && let Some(next) = self.backlog.pop()?
        {
            if claims.first().is_some_and(|first| !first.is_level_with(&next.claim)) {
                self.backlog.push(next)?;
                break;
            }
            claims.push(next.claim);
        }
        Ok(claims)
    }

    /// The line of `claim`, after that of its source if it is the first to cite it.
    fn record(&mut self, claim: &Claim, grounds: Grounds) -> Result<String, ScratchError> {
        self.counts.records += 1;
        let source = match grounds {
            Grounds::Leaf(source) => source,
            Grounds::Moves(turn, needs) => {
                self.need(needs)?;
                return Ok(match turn {
                    Some(turn) => format!("{claim} play {}\n", turn.name(claim.position().size())),
                    None => format!("{claim} all\n"),
                });
            }
        };
        let mut declaration = String::new();
        let number = *self.numbers.entry(source).or_insert_with(|| {
            let (name, next) = (describe(self.txn, source), self.sources.len() + 1);
            *self.sources.entry(name).or_insert_with_key(|name| {
                declaration = format!("source {next} {name}\n");
                next
            })
        });
        self.counts.leaves += 1;
        self.counts.imported += u64::from(source.is_imported());
        let kind = if source.is_imported() { "import" } else { "search" };
        Ok(format!("{declaration}{claim} {kind} {number}\n"))
    }

    fn need(&mut self, claims: Vec<Claim>) -> Result<(), ScratchError> {
        claims.into_iter().try_for_each(|claim| self.backlog.push(Cited { claim, line: 0 }))
    }
}

/// `source` in words that fit a line, as a reader gives them back.
fn describe(txn: &Transaction, source: SourceId) -> String {
    let name = format!("{:.240}", printable(&txn.describe_source(source)));
    Vec::from_iter(name.split_ascii_whitespace()).join(" ")
}
