//! The one way out: the bounds of a position, as every reader gets them.
//!
//! They are what is stored for the position, tightened by what its stored children prove and by what
//! its stored parents imply. The bounds of a move are those of the position after it, found in the
//! same way. So they depend on the position alone, and not on how it was reached or who asks.

use super::{
    fact::{Fact, Record, Side},
    key::Key,
    records::{Few, Relative, add_blank},
};
use crate::{
    game::{Bounds, Goal, Move, Position, Score},
    search::Solution,
    store::{Claim, StoreError, Transaction},
};

/// Which of the bounds that parents imply are taken in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Implied {
    All,
    /// Those on which a job's answer may rest. What a searched lower bound says of its move is left
    /// out while that bound could rise, since the parent would then keep only the better move.
    Lasting,
}

/// All that the database says of one position.
pub(super) struct Standing {
    implied: Implied,
    position: Position,
    record: Option<Record>,
    children: Vec<Relative>,
    /// The facts after its moves, if they have been worked out.
    moves: Option<Vec<(Move, Fact)>>,
    /// What the position and its children say.
    own: Fact,
    /// That, with what its parents imply.
    pub fact: Fact,
    /// Whether it or one of its children rests on an import.
    pub is_imported: bool,
}

/// Those fields of a [`Standing`] that its relatives decide.
struct Gathered {
    own: Fact,
    fact: Fact,
    is_imported: bool,
}

impl Standing {
    pub fn solution(&self) -> Solution {
        self.solution_of(self.fact)
    }

    /// The same without a lower bound that only a parent implies, since that comes with no move.
    pub fn playable(&self) -> Solution {
        self.solution_of(Fact::joined(self.own, self.fact).expect("looser bounds do not cross"))
    }

    /// What must be searched for `goal` to be settled with a move, if anything.
    pub fn open_claim(&self, goal: Goal) -> Option<Claim> {
        // The move is to reach the lower bound that readers get, which a parent's proof has shown.
        let lower = self.fact.bounds.lower().discs();
        let goal = if lower >= goal.beta() { Goal::at_least(lower) } else { goal };
        let (playable, below) = (self.playable().bounds, Score::new(lower - 2));
        let open =
            below.and_then(|below| playable.intersect(Bounds::new(below, playable.upper())?));
        Claim { position: self.position, goal }.beyond(open.unwrap_or(playable))
    }

    fn solution_of(&self, fact: Fact) -> Solution {
        // When every move loses everything, any of them is best.
        let is_lost = fact.bounds.upper() == Bounds::unknown(self.position.size()).lower();
        let any_move = self.children.first().filter(|_| is_lost).map(|first| first.turn);
        let best = fact.best.or(any_move);
        Solution { bounds: fact.bounds, best, nodes: 0, is_imported: self.is_imported }
    }
}

impl Transaction<'_> {
    /// What is proven about `position`. An error if it, or what it draws on, is in dispute.
    pub fn solution(&self, position: &Position) -> Result<Solution, StoreError> {
        Ok(self.standing(position)?.solution())
    }

    /// As [`solution`](Self::solution), for one that is to prove the rest and needs a move.
    pub fn playable(&self, position: &Position) -> Result<Solution, StoreError> {
        Ok(self.standing(position)?.playable())
    }

    /// What a solver must search to settle `goal` at `position`, if anything.
    pub fn open_claim(&self, position: &Position, goal: Goal) -> Result<Option<Claim>, StoreError> {
        Ok(self.standing(position)?.open_claim(goal))
    }

    /// The record of `position` alone, or what the rules say, for those that build a proof from
    /// records. It is never tighter than the [`solution`](Self::solution).
    pub fn fact(&self, position: &Position) -> Result<Fact, StoreError> {
        self.trusted_or_rules(position, self.record_of(position)?)
    }

    /// The tightest bounds of `position` for which a search or an import vouches, of the position
    /// itself or of a parent.
    pub fn vouched(&self, position: &Position) -> Result<Fact, StoreError> {
        let own = self.fact(position)?.filter(position, |source| !source.is_derived());
        self.with_parents(position, own, None, Implied::All)
    }

    /// A bound that a source vouches for is given only if what it implies of each move holds up.
    /// That finds the contradictions for which no chain of stored positions exists.
    pub(super) fn standing(&self, position: &Position) -> Result<Standing, StoreError> {
        self.standing_by(position, Implied::All)
    }

    pub(super) fn standing_by(
        &self,
        position: &Position,
        implied: Implied,
    ) -> Result<Standing, StoreError> {
        let (record, children) = (self.record_of(position)?, self.children(position)?);
        let Gathered { own, fact, is_imported } =
            self.gather(position, record, &children, None, implied)?;
        let mut standing = Standing {
            implied,
            position: *position,
            record,
            children,
            moves: None,
            own,
            fact,
            is_imported,
        };
        if standing.record.is_some_and(|record| record.fact.is_vouched()) {
            standing.moves = Some(self.moves(&mut standing)?);
        }
        Ok(standing)
    }

    /// The fact of the position after each legal move, in reading order.
    pub(super) fn moves(&self, of: &mut Standing) -> Result<Vec<(Move, Fact)>, StoreError> {
        if let Some(moves) = of.moves.take() {
            return Ok(moves);
        }
        let mut moves = Vec::with_capacity(of.children.len());
        for &Relative { turn, ref position, record } in &of.children {
            let parent = Relative { turn, position: of.position, record: of.record };
            let mut children = self.known_children(position)?;
            // Where only the rules speak of a position and of all its moves, nothing is derived.
            if record.is_some() || !children.is_empty() {
                add_blank(position, &mut children);
            }
            let after = self.gather(position, record, &children, Some(&parent), of.implied)?;
            moves.push((turn, after.fact));
        }
        Ok(moves)
    }

    fn gather(
        &self,
        position: &Position,
        record: Option<Record>,
        children: &[Relative],
        known_parent: Option<&Relative>,
        implied: Implied,
    ) -> Result<Gathered, StoreError> {
        let mut own = self.trusted_or_rules(position, record)?;
        let moves = self.trusted_moves(children)?;
        if let Some(against) = record.and_then(|_| own.crossed_by(position, &moves)) {
            return Err(self.contradiction(position, own, against));
        }
        own =
            Fact::of_moves(position, &moves).and_then(|derived| own.merged(derived)).unwrap_or(own);
        let fact = self.with_parents(position, own, known_parent, implied)?;
        let is_imported =
            own.is_imported() || fact.is_imported() || moves.iter().any(|it| it.1.is_imported());
        Ok(Gathered { own, fact, is_imported })
    }

    /// `fact` with what the stored parents of `position` imply. One in dispute implies nothing,
    /// but may yet be right, so whatever crosses a word that was said of it is withheld too.
    fn with_parents(
        &self,
        position: &Position,
        mut fact: Fact,
        known_parent: Option<&Relative>,
        wanted: Implied,
    ) -> Result<Fact, StoreError> {
        // What is not wanted may cross all the same.
        let (mut doubted, mut all) = (Vec::new(), fact);
        for parent in &self.parents(position, known_parent)? {
            let said = match self.trusted_or_rules(&parent.position, parent.record) {
                Err(error) if error.is_contradiction() => {
                    doubted.push((*parent, error));
                    continue;
                }
                trusted => trusted?,
            };
            let mut implied = said.after(&parent.position, parent.turn);
            all = all.merged(implied).ok_or_else(|| self.contradiction(position, all, implied))?;
            if wanted == Implied::Lasting && said.bounds.value().is_none() && !said.is_imported() {
                implied = Side::Lower.of(position, implied).unwrap_or(implied);
            }
            let merged = fact.merged(implied).expect("looser bounds do not cross");
            // A move is worth more than the same bound without one.
            let keeps_move = fact.best.is_some() && merged.bounds.lower() == fact.bounds.lower();
            fact = Fact::joined(if keeps_move { fact } else { merged }, merged)
                .expect("they have merged");
        }
        for (Relative { turn, position: parent, record }, dispute) in doubted {
            let evidence = self.evidence(&Key::of(&parent))?.into_iter().map(|it| it.fact);
            let mut said = record.into_iter().flat_map(Record::facts).chain(evidence);
            if said.any(|said| said.after(&parent, turn).merged(fact).is_none()) {
                return Err(dispute);
            }
        }
        Ok(fact)
    }

    /// The fact of each of `children`. An error if one is in dispute.
    pub(super) fn trusted_moves(
        &self,
        children: &[Relative],
    ) -> Result<Few<(Move, Fact)>, StoreError> {
        let mut moves = Few::with_capacity(children.len());
        for child in children {
            moves.push((child.turn, self.trusted_or_rules(&child.position, child.record)?));
        }
        Ok(moves)
    }

    fn trusted_or_rules(
        &self,
        position: &Position,
        record: Option<Record>,
    ) -> Result<Fact, StoreError> {
        record.map_or_else(|| Ok(Fact::by_rules(position)), |record| self.trusted(position, record))
    }
}
