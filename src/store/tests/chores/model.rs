//! What a database should hold: everything that it has been told, less what has been revoked since.

use super::*;

type Ids = std::collections::BTreeSet<u64>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Revocable {
    Name(String),
    Position(Position),
}

impl Revocable {
    pub fn position(position: &Position) -> Self {
        Self::Position(position.canonical().0)
    }
}

#[derive(Clone)]
struct Statement {
    proof: Proof,
    /// Its source and its position, each with the revocations that it had had.
    stamps: [(Revocable, Ids); 2],
    /// Whether a repair may have lost it.
    is_excused: bool,
}

#[derive(Clone, Default)]
pub struct Model {
    statements: Vec<Statement>,
    revocations: BTreeMap<Revocable, Ids>,
}

impl Model {
    pub fn add(&mut self, source: Revocable, proof: Proof) {
        let stamp =
            |it: Revocable| (it.clone(), self.revocations.get(&it).cloned().unwrap_or_default());
        let stamps = [source, Revocable::position(proof.position())].map(stamp);
        self.statements.push(Statement { proof, stamps, is_excused: false });
    }

    pub fn revoke(&mut self, subject: Revocable) {
        self.revocations.entry(subject).or_default().insert(fastrand::u64(..));
        self.prune();
    }

    pub fn merge(&mut self, other: &Self) {
        self.statements.extend(other.statements.iter().cloned());
        for (subject, theirs) in &other.revocations {
            self.revocations.entry(subject.clone()).or_default().extend(theirs);
        }
        self.prune();
    }

    fn prune(&mut self) {
        let is_current =
            |(it, ids): &(Revocable, Ids)| self.revocations.get(it).is_none_or(|all| all == ids);
        self.statements.retain(|statement| statement.stamps.iter().all(is_current));
    }

    pub fn excuse_losses(&mut self) {
        self.statements.iter_mut().for_each(|statement| statement.is_excused = true);
    }

    /// What `name` has said and has not had revoked.
    pub fn said_by<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Proof> {
        self.by(name).map(|statement| statement.proof)
    }

    /// The honest worker's proofs, none of which may be lost.
    pub fn kept(&self) -> impl Iterator<Item = Proof> {
        self.by("honest").filter(|it| !it.is_excused).map(|it| it.proof)
    }

    fn by<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Statement> {
        self.statements.iter().filter(move |it| it.stamps[0].0 == Revocable::Name(name.to_owned()))
    }
}
