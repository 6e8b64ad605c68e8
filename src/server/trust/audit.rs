//! The checking of one result. Two workers must agree, and the one that gave it counts as one.

use crate::{
    game::{Bounds, Goal, Position, Score},
    schedule::{Report, WorkerInfo},
    store::{Claim, PendingResult, Source},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    True,
    False,
    /// A check ran out of nodes, which blames nobody.
    TooLarge,
}

/// That `position` is worth at most `most`.
///
/// A lower bound is checked as an upper bound after its move, so that the move is checked too.
pub(super) struct Check {
    position: Position,
    most: Score,
    votes: Vec<Vote>,
}

struct Vote {
    auditor: Source,
    verdict: Verdict,
    nodes: u64,
}

pub(super) struct Audit {
    pub pending: PendingResult,
    pub checks: Vec<Check>,
}

impl Check {
    pub fn claim(&self) -> Claim {
        Claim { position: self.position, goal: Goal::at_most(self.most.discs()) }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        let count = |verdict| self.votes.iter().filter(|vote| vote.verdict == verdict).count();
        match self.position.final_score() {
            Some(score) if score <= self.most => Some(Verdict::True),
            Some(_) => Some(Verdict::False),
            None if count(Verdict::True) > 0 => Some(Verdict::True),
            None if count(Verdict::False) > 1 => Some(Verdict::False),
            None => (count(Verdict::TooLarge) > 0).then_some(Verdict::TooLarge),
        }
    }
}

impl Audit {
    pub fn new(pending: PendingResult) -> Self {
        let proof = pending.proof;
        let (position, bounds) = (*proof.position(), proof.bounds());
        let after = proof.best().and_then(|best| position.play(best).ok());
        let claims = [Some((position, bounds.upper())), after.map(|next| (next, -bounds.lower()))];
        let claims = claims.into_iter().flatten();
        let claims = claims.filter(|&(_, most)| most < Bounds::unknown(position.size()).upper());
        let checks = claims.map(|(position, most)| Check { position, most, votes: Vec::new() });
        Self { pending, checks: checks.collect() }
    }

    /// Whether the word of `name` on the check at `place` is still wanted.
    pub fn wants(&self, place: usize, name: &str) -> bool {
        let check = &self.checks[place];
        check.verdict().is_none()
            && self.pending.worker != name
            && check.votes.iter().all(|vote| vote.auditor.name != name)
    }

    /// Counts a report on the check at `place`, unless it was handed back unfinished.
    pub fn vote(&mut self, place: usize, worker: &WorkerInfo, report: &Report) {
        if !self.wants(place, &worker.name) {
            return;
        }
        let check = &mut self.checks[place];
        let own = report.proofs.iter().find(|proof| *proof.position() == check.position);
        let verdict = match own.map(|proof| proof.bounds()) {
            Some(bounds) if bounds.upper() <= check.most => Verdict::True,
            Some(bounds) if bounds.lower() > check.most => Verdict::False,
            _ if report.opinions.is_empty() => return,
            _ => Verdict::TooLarge,
        };
        let auditor = Source::worker(&worker.name, &worker.build);
        check.votes.push(Vote { auditor, verdict, nodes: report.nodes });
    }

    pub fn verdict(&self) -> Option<Verdict> {
        let any = |verdict| self.checks.iter().any(|check| check.verdict() == verdict);
        let mut verdicts = [Some(Verdict::False), None, Some(Verdict::TooLarge)].into_iter();
        verdicts.find(|&verdict| any(verdict)).unwrap_or(Some(Verdict::True))
    }

    /// The workers whom two others, or the rules, have contradicted.
    pub fn liars(&self) -> Vec<&str> {
        let mut liars = Vec::new();
        for check in &self.checks {
            let doubters = check.votes.iter().filter(|vote| vote.verdict == Verdict::False);
            match check.verdict() {
                Some(Verdict::True) => liars.extend(doubters.map(|vote| &*vote.auditor.name)),
                Some(Verdict::False) => liars.push(&*self.pending.worker),
                _ => {}
            }
        }
        liars.sort_unstable();
        liars.dedup();
        liars
    }

    /// Who has searched what for it, and for how many nodes.
    pub fn searches(&self) -> impl Iterator<Item = (&Source, Position, u64)> {
        self.checks.iter().flat_map(|check| {
            check.votes.iter().map(|vote| (&vote.auditor, check.position, vote.nodes))
        })
    }
}
