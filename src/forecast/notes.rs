//! What a pilot writes down, so that one which is cut off goes on where it was.
//!
//! A walk follows from its start and from the results of its searches. A pilot notes each of those
//! as it comes, and the next run walks the same way again without repeating them. It must not merely
//! start afresh: it would meet its own leaves, find them free, and count each for millions of others.

use std::time::Duration;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{pass::Member, visit::Visit};
use crate::{
    game::{Goal, Position},
    plan::{Outlook, Particle, Plan, back_up},
    search::{Control, Solution},
};

/// The solver and the database of a pilot.
pub(crate) trait Pilot<E> {
    /// Solves a leaf with all the threads of the process, and keeps what that proves.
    fn prove(&mut self, position: &Position, goal: Goal, control: &Control) -> Result<Solution, E>;
    /// The time that its earlier runs took, up to their last notes.
    fn earlier(&self) -> Duration;
    /// The note that this run or an earlier one has written under `key`.
    fn read(&self, key: &str) -> Result<Option<Vec<u8>>, E>;
    fn write(&mut self, key: &str, note: Vec<u8>) -> Result<(), E>;
}

/// The notes of a pilot. Any other forecast has none.
pub(super) struct Notes<'a, E>(pub Option<&'a mut dyn Pilot<E>>);

impl<E> Notes<'_, E> {
    /// The note under `key`. If there is none, `make` gives it.
    pub fn once<T: Serialize + DeserializeOwned>(
        &mut self,
        key: &str,
        make: impl FnOnce() -> T,
    ) -> Result<T, E> {
        if let Some(note) = self.read(key)? {
            return Ok(note);
        }
        let note = make();
        self.write(key, &note).map(|()| note)
    }

    /// What became of the question of `member`, if an earlier run visited it.
    pub fn visit(&self, member: &Member) -> Result<Option<Visit>, E> {
        let note = self.read::<VisitNote>(&key(member))?;
        Ok(note.and_then(|note| note.restore(&member.particle.position)))
    }

    pub fn add_visit(&mut self, member: &Member, visit: &Visit) -> Result<(), E> {
        self.write(&key(member), &VisitNote::new(visit, &member.particle.position))
    }

    /// A note that another release has written may not be readable. Its work is then done again.
    fn read<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, E> {
        let Some(pilot) = &self.0 else { return Ok(None) };
        Ok(pilot.read(key)?.and_then(|note| serde_json::from_slice(&note).ok()))
    }

    fn write(&mut self, key: &str, note: &impl Serialize) -> Result<(), E> {
        let Some(pilot) = &mut self.0 else { return Ok(()) };
        pilot.write(key, serde_json::to_vec(note).expect("a note is plain data"))
    }
}

fn key(member: &Member) -> String {
    format!("{} {}", member.particle.position, member.particle.threshold)
}

/// How a walk begins.
#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    pub seed: u64,
    pub width: usize,
    pub roots: Vec<Root>,
}

/// A question at the top of the proof.
#[derive(Serialize, Deserialize)]
pub(super) struct Root {
    /// The place of its claim among those of the forecast.
    pub claim: usize,
    pub threshold: i32,
    pub holds: Option<bool>,
    pub nodes: f64,
}

impl Root {
    pub fn member(&self, claims: &[(Position, Goal)]) -> Option<Member> {
        let (&Self { threshold, holds, nodes, .. }, position) = (self, claims.get(self.claim)?.0);
        Member::new(Particle { position, threshold, holds, weight: 1.0, nodes }, false)
    }
}

#[derive(Serialize, Deserialize)]
struct VisitNote {
    nodes: f64,
    seconds: f64,
    rest: f64,
    /// Those of its plan, each by its place among the legal moves and with its outlook.
    moves: Option<Vec<(usize, [f64; 4])>>,
}

impl VisitNote {
    fn new(&Visit { nodes, seconds, rest, ref plan }: &Visit, position: &Position) -> Self {
        let note = |&(turn, Outlook { nodes, chance, discs, no_over_yes }): &(_, _)| {
            let place = position.children().position(|(legal, _)| legal == turn);
            (place.expect("a plan's moves are legal"), [nodes, chance, discs, no_over_yes])
        };
        let moves = plan.as_ref().map(|plan| plan.moves.iter().map(note).collect());
        Self { nodes, seconds, rest, moves }
    }

    fn restore(self, position: &Position) -> Option<Visit> {
        let (Self { nodes, seconds, rest, moves }, mut plan) = (self, None);
        if let Some(moves) = moves {
            let restore = |(place, [nodes, chance, discs, no_over_yes]): (usize, [f64; 4])| {
                let (turn, _) = position.children().nth(place)?;
                Some((turn, Outlook { nodes, chance, discs, no_over_yes }))
            };
            let moves: Vec<_> = moves.into_iter().map(restore).collect::<Option<_>>()?;
            plan = Some(Plan { outlook: back_up(&moves), moves, effort: nodes as u64 });
        }
        Some(Visit { nodes, seconds, rest, plan })
    }
}
