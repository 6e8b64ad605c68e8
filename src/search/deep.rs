//! The exact search far from the end: ordered with care, shared between threads, and stoppable.

use super::{
    limits::CLOSE_PLANNED_MIN,
    ranking::restricting,
    searcher::{NO_SCORE, Searcher, Stopped},
    shallow::Node,
    split::{Agenda, Outcome, Proving},
    tables::{Hint, Proof},
};
use crate::{
    eval::Eval,
    game::Board,
    kernel::{Children, Kernel, frame},
};

/// A hint's move goes first, unranked, if it comes from a search of this many plies.
const TRUSTED_DEPTH: u32 = 4;

/// So does that of a search that stopped no more than this many plies short of the end.
const TRUSTED_SHORTFALL: u32 = 10;

/// The fewest empties at which every child is looked up before any is searched.
const RECALL_MIN: u32 = 14;

impl<K: Kernel, const WIDTH: u8> Searcher<'_, K, WIDTH> {
    /// The exact search of any board with these legal `moves`: a lower bound above `pivot`, or an
    /// upper bound below it.
    #[inline(always)]
    pub fn prove(&mut self, board: Board, pivot: i32, moves: u64) -> Result<i32, Stopped> {
        frame!(self.kernel, (self, board, pivot, moves), |this, board, pivot, moves| {
            let empties = Self::empties(board);
            if empties < this.lead.deep_min {
                return Ok(this.prove_small(board, pivot, moves, empties));
            }
            this.check_stop()?;
            this.nodes += 1;
            if moves == 0 {
                return match this.moves(board.passed()) {
                    0 => Ok(board.final_score(Self::SIZE)),
                    moves => Ok(-this.prove(board.passed(), -pivot, moves)?),
                };
            }
            let key = Self::key(board);
            this.tables.hints.prefetch(this.kernel, &key);
            if let Some(upper) = this.stability_cutoff(board, pivot, empties) {
                return Ok(upper);
            }
            let known = this.tables.proofs.get(&key).unwrap_or(Proof::NOTHING);
            match known.answer(pivot) {
                Some(bound) => Ok(bound),
                None => Ok(this.prove_moves(board, pivot, moves, known.square)?.best),
            }
        })
    }

    /// Searches the legal `moves`, of which there is at least one, and stores the result.
    /// `proven` is the move behind a lower bound that is already known.
    #[inline(always)]
    pub fn prove_moves(
        &mut self,
        board: Board,
        pivot: i32,
        moves: u64,
        proven: Option<u32>,
    ) -> Result<Outcome<i32>, Stopped> {
        frame!(
            self.kernel,
            (self, board, (pivot, moves), proven),
            |this, board, (pivot, moves), proven| {
                let nodes_before = this.nodes;
                let journal = this.team.journal(Self::empties(board));
                journal.inspect(|journal| journal.begin(board, Self::SIZE));
                let mut children = Children::<64>::new();
                this.kernel.expand(board, moves, Self::SIZE, &mut children);
                let (mut outcome, open) = this.recall_children(board, &children, pivot);
                if outcome.cutoff.is_none() {
                    let outer = this.lead;
                    let agenda = this.agenda(board, pivot, open, proven);
                    let node = this.shallow.node(board, moves);
                    let result = if this.is_worth_planning(&node, pivot, &agenda) {
                        this.prove_by_plan(board, pivot, &children, open, outcome)
                    } else {
                        this.prove_by_rank(&node, pivot, &children, agenda, outcome)
                    };
                    this.lead = outer;
                    outcome = result?;
                }
                let proof = Proof::new(outcome.best, outcome.cutoff, this.nodes - nodes_before);
                this.tables.proofs.put(&Self::key(board), proof);
                journal.inspect(|journal| journal.finish(board, proof, this.nodes - nodes_before));
                Ok(outcome)
            }
        )
    }

    /// Searches the children on the `agenda` of a `node` that is not planned. A small one that should
    /// be won first tries the moves that leave the fewest replies, which spares evaluating the rest.
    #[inline(always)]
    fn prove_by_rank(
        &mut self,
        node: &Node,
        pivot: i32,
        children: &Children<64>,
        mut agenda: Agenda,
        mut outcome: Outcome<i32>,
    ) -> Result<Outcome<i32>, Stopped> {
        let mut later = 0;
        if self.lead.favours(pivot) && Self::empties(node.board) < CLOSE_PLANNED_MIN {
            later = agenda.open ^ restricting(children, agenda.open, Self::SIZE);
        }
        agenda.open ^= later;
        loop {
            outcome = self.search_children(Proving { pivot }, node, children, agenda, outcome)?;
            agenda.open = std::mem::take(&mut later);
            if agenda.open == 0 || outcome.cutoff.is_some() {
                return Ok(outcome);
            }
        }
    }

    /// What selective searches have found out about the `open` moves of `board`. `proven` is the
    /// move behind a lower bound that is already known.
    #[inline(always)]
    pub fn agenda(&self, board: Board, pivot: i32, open: u64, proven: Option<u32>) -> Agenda {
        let hint = self.trusted_hint(board);
        let pivot = Eval::pivot_at(pivot);
        Agenda {
            open,
            favourite: hint.and_then(|hint| hint.square).or(proven),
            hopeless: hint.and_then(|hint| hint.answer(pivot)).is_some_and(|value| value < pivot),
        }
    }

    /// The hint about `board`, if it comes from a search that saw more than the ordering does.
    #[inline(always)]
    pub fn trusted_hint(&self, board: Board) -> Option<Hint> {
        self.tables.hints.get(&Self::key(board)).filter(|hint| {
            hint.draft.depth + TRUSTED_SHORTFALL >= Self::empties(board)
                || hint.draft.depth >= TRUSTED_DEPTH
                || hint.value == Eval::from_discs(Self::SQUARES)
        })
    }

    /// What the table says of `children`, and the places of those that it does not settle.
    #[inline(always)]
    fn recall_children(
        &mut self,
        board: Board,
        children: &Children<64>,
        pivot: i32,
    ) -> (Outcome<i32>, u64) {
        let mut outcome = Outcome { best: NO_SCORE, cutoff: None };
        let mut open = children.places();
        let empties = Self::empties(board);
        if empties <= self.lead.table_min {
            return (outcome, open);
        }
        for i in 0..children.len() {
            self.tables.proofs.prefetch(self.kernel, &Self::key(children.board(i)));
        }
        if empties < RECALL_MIN {
            return (outcome, open);
        }
        for i in 0..children.len() {
            self.nodes += 1;
            let child = children.board(i);
            let known =
                self.tables.proofs.get(&Self::key(child)).and_then(|proof| proof.answer(-pivot));
            let Some(bound) = known.or_else(
                #[inline(always)]
                || self.stability_cutoff(child, -pivot, empties - 1),
            ) else {
                continue;
            };
            open ^= 1 << i;
            if outcome.add(-bound, children.square(i), pivot) {
                break;
            }
        }
        (outcome, open)
    }
}
