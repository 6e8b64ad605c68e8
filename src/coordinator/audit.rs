//! The checking of one result. Two workers must agree, and the one that gave it counts as one.

use crate::{
    game::{Bounds, Goal, Position, Score},
    schedule::{Report, WorkerInfo},
    store::{Claim, Dispute, PendingResult, Source, Suspect},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AuditVerdict {
    True,
    False,
    /// A check ran out of nodes, which blames nobody.
    TooLarge,
}

/// That `position` is worth at most `most`.
///
/// A lower bound is checked as an upper bound after its move, so that the move is checked too.
pub(super) struct AuditCheck {
    position: Position,
    most: Score,
    votes: Vec<Vote>,
    /// Whether a stored bound says otherwise, which counts as one vote against.
    is_opposed: bool,
}

struct Vote {
    auditor: Source,
    verdict: AuditVerdict,
    nodes: u64,
}

/// How a result came to be audited.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// It answers a unit that this coordinator gave its worker. Only such a result earns trust.
    Issued,
    Unsolicited,
    /// It is one side of this dispute.
    Dispute(Box<Dispute>),
}

pub(super) struct Audit {
    pub origin: Origin,
    pub pending: PendingResult,
    pub checks: Vec<AuditCheck>,
}

impl AuditCheck {
    pub fn claim(&self) -> Claim {
        Claim { position: self.position, goal: Goal::at_most(self.most.discs()) }
    }

    pub fn verdict(&self) -> Option<AuditVerdict> {
        let count = |verdict| self.votes.iter().filter(|vote| vote.verdict == verdict).count();
        match self.position.final_score() {
            Some(score) if score <= self.most => Some(AuditVerdict::True),
            Some(_) => Some(AuditVerdict::False),
            None if count(AuditVerdict::True) > 0 => Some(AuditVerdict::True),
            None if count(AuditVerdict::False) + usize::from(self.is_opposed) > 1 => {
                Some(AuditVerdict::False)
            }
            None => (count(AuditVerdict::TooLarge) > 0).then_some(AuditVerdict::TooLarge),
        }
    }
}

impl Audit {
    pub fn new(pending: PendingResult, origin: Origin) -> Self {
        // A derived bound is no vote: it may rest on the very worker that votes next.
        let is_opposed = matches!(&origin, Origin::Dispute(dispute) if dispute.opponent.is_some());
        let proof = pending.proof;
        let (position, bounds) = (*proof.position(), proof.bounds());
        let after = proof.best().and_then(|best| position.play(best).ok());
        let claims = [Some((position, bounds.upper())), after.map(|next| (next, -bounds.lower()))];
        let claims = claims.into_iter().flatten();
        let claims = claims.filter(|&(_, most)| most < Bounds::unknown(position.size()).upper());
        let checks = claims.map(|(position, most)| AuditCheck {
            position,
            most,
            votes: Vec::new(),
            is_opposed,
        });
        Self { origin, pending, checks: checks.collect() }
    }

    pub fn dispute(&self) -> Option<&Dispute> {
        if let Origin::Dispute(dispute) = &self.origin { Some(dispute) } else { None }
    }

    /// The worker that gave the other bound of its dispute.
    fn opponent(&self) -> Option<&str> {
        let opponent = self.dispute()?.opponent.as_ref();
        opponent.filter(|source| !source.is_import()).map(|source| &*source.name)
    }

    /// Whether `suspect` gave the result, opposes it or has voted on it.
    pub fn involves(&self, suspect: &Suspect) -> bool {
        let opponent = self.dispute().and_then(|dispute| dispute.opponent.as_ref());
        let mut others = self.searches().map(|(auditor, ..)| auditor).chain(opponent);
        suspect.includes(&self.pending.source()) || others.any(|source| suspect.includes(source))
    }

    /// Whether the word of `name` on the check at `place` is still wanted.
    pub fn wants(&self, place: usize, name: &str) -> bool {
        let check = &self.checks[place];
        check.verdict().is_none()
            && self.pending.worker != name
            && self.opponent() != Some(name)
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
            Some(bounds) if bounds.upper() <= check.most => AuditVerdict::True,
            Some(bounds) if bounds.lower() > check.most => AuditVerdict::False,
            _ if report.opinions.is_empty() => return,
            _ => AuditVerdict::TooLarge,
        };
        let auditor = Source::worker(&worker.name, &worker.build);
        check.votes.push(Vote { auditor, verdict, nodes: report.nodes });
    }

    pub fn verdict(&self) -> Option<AuditVerdict> {
        let any = |verdict| self.checks.iter().any(|check| check.verdict() == verdict);
        let mut verdicts =
            [Some(AuditVerdict::False), None, Some(AuditVerdict::TooLarge)].into_iter();
        verdicts.find(|&verdict| any(verdict)).unwrap_or(Some(AuditVerdict::True))
    }

    /// Whether a worker has found the opposite.
    pub fn is_doubted(&self) -> bool {
        self.checks.iter().flat_map(|it| &it.votes).any(|vote| vote.verdict == AuditVerdict::False)
    }

    /// The workers whom two others, or the rules, have contradicted.
    pub fn liars(&self) -> Vec<&str> {
        let mut liars = Vec::new();
        for check in &self.checks {
            let doubters = check.votes.iter().filter(|vote| vote.verdict == AuditVerdict::False);
            match check.verdict() {
                Some(AuditVerdict::True) => {
                    liars.extend(doubters.map(|vote| &*vote.auditor.name).chain(self.opponent()))
                }
                Some(AuditVerdict::False) => liars.push(&*self.pending.worker),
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
