//! Checks the disk after every commit, against what the workers have said and the true values.

use std::collections::{BTreeMap, BTreeSet};

use super::Setup;
use crate::{
    coordinator::Counts,
    game::Position,
    schedule::{Call, Report, Unit},
    simulation::{
        conduct::Conduct,
        invariants::{self, Violation, contains, is_fact, undisputed},
        world::World,
    },
    store::{MemoryTables, Proof, Source, Transaction},
};

/// Units that may spend this many nodes are checks, whose reports are votes and not results.
const CHECK_NODES: u64 = 100_000_000;
/// The chance that so many false proofs in a row escape an audit of a half is 1 in 4 billion.
const MOST_LUCKY_LIES: u32 = 32;

pub(super) struct Observer<'a> {
    setup: &'a Setup,
    /// Whether there are audits or faulty workers. Without them, far less needs checking.
    has_audits: bool,
    /// The positions of the false proofs that have been acknowledged.
    pub lies: Vec<Position>,
    /// The honest proofs that were facts when they were acknowledged.
    facts: Vec<Proof>,
    /// The positions that the operator has revoked. These and the next three are canonical.
    excused: BTreeSet<Position>,
    /// The positions of all proofs in votes that reached a run without audits, which may believe them.
    stray_votes: BTreeSet<Position>,
    /// How many of those proofs were false.
    pub stray_lies: u64,
    /// As of the last commit: the open audits, the disputes, and whether a sweep was under way.
    pending: BTreeSet<Position>,
    disputed: Vec<Position>,
    is_sweeping: bool,
    workers: BTreeMap<String, History>,
}

/// What one faulty worker has been through.
#[derive(Default)]
struct History {
    /// The summed sizes of all the units that it has been given.
    issued: u64,
    /// Its false proofs that have become facts since one was last audited.
    lucky_lies: u32,
}

impl<'a> Observer<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        let has_audits = setup.audit != [0.0; 2] || !setup.faulty().is_empty();
        let workers =
            setup.faulty().into_iter().map(|it| (it.to_owned(), History::default())).collect();
        let (lies, facts, excused, stray_votes, pending, disputed, is_sweeping) =
            Default::default();
        Self {
            setup,
            has_audits,
            lies,
            facts,
            excused,
            stray_votes,
            stray_lies: 0,
            pending,
            disputed,
            is_sweeping,
            workers,
        }
    }

    pub fn note_issued(&mut self, worker: &str, units: &[Unit]) {
        if let Some(history) = self.workers.get_mut(worker) {
            history.issued += units.iter().map(|it| 1 << it.claim.position.empties()).sum::<u64>();
        }
    }

    /// Lets the proofs of `position` be lost.
    pub fn excuse(&mut self, position: &Position) {
        self.excused.insert(position.canonical().0);
    }

    /// Checks `disk` after a round that audited the share `audit` and acknowledged `calls`.
    pub fn watch(
        &mut self,
        disk: &MemoryTables,
        calls: Vec<&Call>,
        counts: Counts,
        audit: f64,
        world: &mut World,
    ) -> Result<(), Violation> {
        let txn = &disk.transaction();
        let pending = txn.pending_results()?.into_iter().map(|it| *it.proof.position()).collect();
        let earlier = std::mem::replace(&mut self.pending, pending);
        let was_unsettled = self.is_sweeping || !self.disputed.is_empty();
        (self.disputed, self.is_sweeping) = (txn.disputed()?, txn.needs_sweep()?);
        // A round that withdraws nothing leaves all that it acknowledges on disk.
        let is_calm =
            !was_unsettled && !self.is_sweeping && counts.revocations + counts.disputes == 0;
        if let Some(&gone) = earlier.difference(&self.pending).next()
            && counts.reports + counts.revocations == 0
        {
            return Err(Violation::Dropped(gone));
        }
        for call in calls {
            for report in &call.reports {
                let is_audited = |it: &Position| earlier.contains(&it.canonical().0);
                if self.has_audits && report.unit.proof_nodes >= CHECK_NODES {
                    let strays = report.proofs.iter().filter(|_| audit == 0.0);
                    let is_false = |it: &&Proof| !contains(it.bounds(), world.value(it.position()));
                    self.stray_lies += strays.clone().filter(is_false).count() as u64;
                    self.stray_votes.extend(strays.map(|it| it.position().canonical().0));
                } else if self.workers.contains_key(&call.worker.name) {
                    let is_unseen = |it: &&Proof| !self.lies.contains(it.position());
                    let mut lies = Vec::from_iter(report.proofs.iter().filter(is_unseen));
                    lies.retain(|lie| !contains(lie.bounds(), world.value(lie.position())));
                    self.lies.extend(lies.iter().map(|lie| lie.position()));
                    lies.retain(|lie| audit > 0.0 && !is_audited(lie.position()));
                    lies.retain(|lie| !self.stray_votes.contains(&lie.position().canonical().0));
                    self.follow_lies(txn, &call.worker.name, &lies, is_calm)?;
                } else if is_calm && !is_audited(&report.unit.claim.position) {
                    self.require_kept(txn, report, audit)?;
                }
            }
        }
        if self.setup.is_foolproof() {
            for position in &self.lies {
                if !contains(txn.fact(position)?.bounds, world.value(position)) {
                    return Err(Violation::Fooled(*position));
                }
            }
        }
        if !is_calm && !txn.is_revoking()? {
            invariants::support(disk)?;
            if !self.is_sweeping {
                invariants::answered(txn)?;
            }
        }
        Ok(())
    }

    /// Checks that an honest report is on disk: all of it if nothing is audited, and otherwise its
    /// answer to its claim, as a fact or as an open audit.
    fn require_kept(
        &mut self,
        txn: &Transaction,
        report: &Report,
        audit: f64,
    ) -> Result<(), Violation> {
        let claim = report.unit.claim;
        for proof in &report.proofs {
            let position = *proof.position();
            if is_fact(txn, proof)? {
                // Otherwise it may only repeat another's fact, and go when that is revoked.
                self.facts.extend((audit == 0.0).then_some(*proof));
            } else if audit == 0.0
                || position == claim.position
                    && claim.goal.is_settled_by(proof.bounds())
                    && !claim.goal.is_settled_by(undisputed(txn, &position)?)
                    && !self.pending.contains(&position.canonical().0)
            {
                return Err(Violation::Lost(position, proof.bounds()));
            }
        }
        Ok(())
    }

    /// Checks that the `lies` of one report have faced probation, and an audit rate of a half or more.
    fn follow_lies(
        &mut self,
        txn: &Transaction,
        worker: &str,
        lies: &[&Proof],
        is_calm: bool,
    ) -> Result<(), Violation> {
        let history = self.workers.get_mut(worker).expect("the worker is faulty");
        let (mut largest_believed, mut smallest_dropped) = (0, u32::MAX);
        for lie in lies {
            let (position, empties) = (lie.position(), lie.position().empties());
            if self.pending.contains(&position.canonical().0) {
                history.lucky_lies = 0;
            } else if txn
                .fact(position)
                .is_ok_and(|it| it.bounds == lie.bounds() && !it.is_derived())
            {
                (history.lucky_lies, largest_believed) =
                    (history.lucky_lies + 1, largest_believed.max(empties));
                if history.issued < 10 << empties {
                    return Err(Violation::Unearned(worker.to_owned(), *position));
                }
            } else if !is_fact(txn, lie)? {
                smallest_dropped = smallest_dropped.min(empties);
            }
        }
        // Where a lie may be believed, one that is dropped in place of an audit costs the liar nothing.
        match history.lucky_lies >= MOST_LUCKY_LIES
            || is_calm && smallest_dropped <= largest_believed
        {
            true => Err(Violation::Unaudited(worker.to_owned())),
            false => Ok(()),
        }
    }

    /// Checks the disk at the end, when no faulty worker's word is left on it.
    pub fn finish(&self, disk: &MemoryTables, world: &mut World) -> Result<(), Violation> {
        let txn = disk.transaction();
        if self.has_audits || !self.excused.is_empty() {
            invariants::support(disk)?;
            invariants::facts(disk, world)?;
        }
        // Two faulty workers can outvote an honest one, whose results are then revoked.
        if self.workers.len() > 1 {
            return Ok(());
        }
        for slot in self.setup.slots.iter().filter(|slot| slot.conduct == Conduct::Honest) {
            if txn.ban(&Source::worker(&slot.name, "virtual"))?.is_some() {
                return Err(Violation::Slandered(slot.name.clone()));
            }
        }
        for proof in &self.facts {
            let canonical = proof.position().canonical().0;
            let may_lack = self.excused.contains(&canonical) || self.pending.contains(&canonical);
            if !may_lack && !is_fact(&txn, proof)? {
                return Err(Violation::Lost(*proof.position(), proof.bounds()));
            }
        }
        Ok(())
    }
}
