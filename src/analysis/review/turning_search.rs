//! The search for a game's turning point. It goes back from the end, proving that the loser was lost
//! at each turn, until it proves a position that was not. Where the proofs become too dear, it goes
//! on by estimates.
//!
//! It has a solver of its own with one thread, and its budget is in nodes. So a game gets the same
//! answer wherever it is reviewed, whatever the load and whatever was searched before.

use std::{num::NonZeroUsize, time::Duration};

use super::{
    are_alike, excused,
    turning::{Rival, Rivals, decided, needed, outcome},
};
use crate::{
    analysis::{
        Advisor, Analysis, BookError, Contradiction, Limits, move_between,
        path::join,
        study::{Pass, Study},
    },
    game::{Goal, Move, Position},
    search::{Control, Solver, SolverOptions, outlook},
};

const HASH_BYTES: u64 = 32 << 20;

/// The budgets of proofs and of estimates, in nodes for each second of a review. Each takes one core
/// about a fifth of that second.
const PROOF_NODES: f64 = 7e6;
const ESTIMATE_NODES: f64 = 2e6;

/// A proof is not tried if it should take more than this many times the nodes that are left.
const HOPELESS: f64 = 3.0;

/// An estimate that may decide gets one part in this many of what is left. One that matters only
/// if later proofs overturn the answer gets one part in the second number of the whole budget.
const CLOSE_LOOK: u64 = 5;
const GLANCE: u64 = 300;

/// An estimate this many errors short of what is needed is deepened no further.
const CLEAR_ERRORS: f64 = 2.5;

/// A move's rivals are not searched apart from it if it is itself this many discs short.
const FAR_SHORT: i32 = 6;

/// How much a review proves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    /// Positions of up to this many empties are solved, however long that takes.
    pub exact: u32,
    /// Up to this many, the proofs that the turning point needs are outside its budget.
    pub decided: u32,
    /// About how long the whole review is to take, which sets that budget.
    pub time: Duration,
}

/// What the search for a game's turning point has found.
pub(crate) struct Leads {
    pub(super) rivals: Rivals,
    /// What was proved of each position on the way.
    pub(super) proven: Vec<Analysis>,
}

struct Hunt<'a> {
    advisor: Advisor<'a>,
    limits: Limits<'a>,
    control: &'a Control,
    decided: u32,
    /// What is left of the two budgets.
    proof_nodes: u64,
    estimate_nodes: u64,
    glance_nodes: u64,
}

impl Advisor<'_> {
    /// Looks for the turning point of `game`. Only the depth and the stop in `limits` count.
    pub fn find_leads(
        &mut self,
        game: &[Position],
        effort: Effort,
        limits: Limits,
    ) -> Result<Leads, BookError> {
        let kernel = self.solver.kernel();
        let options = SolverOptions { threads: NonZeroUsize::MIN, hash_bytes: HASH_BYTES, kernel };
        let solver = &mut Solver::new(&options).map_err(|error| BookError(error.into()))?;
        let budget = |nodes: f64| (effort.time.as_secs_f64() * nodes) as u64;
        let [proof_nodes, estimate_nodes] = [PROOF_NODES, ESTIMATE_NODES].map(budget);
        let (decided, glance_nodes) = (effort.decided, estimate_nodes / GLANCE);
        Limits { time: Duration::MAX, ..limits }.enforce(|control| {
            let advisor = Advisor { solver, book: &mut *self.book };
            Hunt { advisor, limits, control, decided, proof_nodes, estimate_nodes, glance_nodes }
                .run(game)
        })
    }
}

impl Hunt<'_> {
    fn run(&mut self, game: &[Position]) -> Result<Leads, BookError> {
        let studies: Result<Vec<_>, _> = game.iter().map(|at| self.advisor.begin(at)).collect();
        let (mut studies, last) = (studies?, game.len() - 1);
        let is_end_proven = self.prove(&mut studies[last])?;
        let mut rivals = Rivals { moves: vec![None; last], end: self.end(&mut studies[last])? };
        let (mut is_proving, mut is_found) = (is_end_proven, false);
        for index in (0..last).rev() {
            let played = move_between(&game[index], &game[index + 1]).expect("a game is legal");
            let [study, next] = &mut studies[index..index + 2] else { unreachable!() };
            join(&mut study.proven, played, &mut next.proven).ok_or(Contradiction(game[index]))?;
            let result = outcome(game, rivals.end, &game[index]);
            if result.is_gt() && is_end_proven {
                continue;
            }
            is_proving = is_proving && self.prove(study)?;
            let proven = &study.proven;
            if proven.bounds.upper().discs() < 0 {
                continue;
            }
            if is_proving {
                let score = proven.bounds.lower().discs();
                if score.cmp(&0) > result {
                    rivals.moves[index] = proven.best.map(|turn| Rival { turn, score });
                    break;
                }
                continue;
            }
            let is_close = !is_found && result.is_le();
            let rival = self.rival(study, played, needed(result), is_close)?;
            is_found |= is_close && rival.is_some_and(|it| it.score >= needed(result));
            rivals.moves[index] = rival;
        }
        Ok(Leads { rivals, proven: studies.into_iter().map(|study| study.proven).collect() })
    }

    /// Tries to prove who wins `study` within the budget, and tells whether that is known.
    fn prove(&mut self, study: &mut Study) -> Result<bool, BookError> {
        let Study { position, proven, .. } = study;
        let is_free = position.empties() <= self.decided;
        let left = if is_free { u64::MAX } else { self.proof_nodes };
        if decided(proven.bounds).is_none()
            && position.empties() <= self.limits.endgame()
            && (is_free || outlook(position, 0).nodes < HOPELESS * left as f64)
        {
            let part = self.control.part(left, None);
            self.advisor.narrow(position, proven, Goal::WIN_DRAW_LOSS, &part)?;
            proven.nodes += part.nodes();
            self.proof_nodes -= if is_free { 0 } else { part.nodes().min(left) };
        }
        Ok(decided(proven.bounds).is_some())
    }

    /// The likely score of the game's last position, which is 0 if neither side is clearly ahead.
    fn end(&mut self, study: &mut Study) -> Result<i32, BookError> {
        if decided(study.proven.bounds).is_none() {
            let passes = Pass::series(study.position.empties(), &self.limits);
            self.deepen(std::slice::from_mut(study), &passes, true, |_| false)?;
        }
        let (advice, bounds) = (study.advice(), study.proven.bounds);
        let is_clear = advice.estimate.filter(|it| f64::from(it.score.abs()) > excused(it.error));
        Ok(is_clear.map_or(0, |it| it.score).clamp(bounds.lower().discs(), bounds.upper().discs()))
    }

    /// The best move of `study` besides `played`, unless all seem far short of `needed`.
    fn rival(
        &mut self,
        study: &mut Study,
        played: Move,
        needed: i32,
        is_close: bool,
    ) -> Result<Option<Rival>, BookError> {
        let position = study.position;
        let others =
            Vec::from_iter(position.children().filter(|it| !are_alike(&position, it.0, played)));
        if others.is_empty() {
            return Ok(None);
        }
        let passes = Pass::series(position.empties(), &self.limits);
        let is_short = |it: &Study| {
            it.search.is_some_and(|it| f64::from(needed - it.score) > CLEAR_ERRORS * it.error)
        };
        self.deepen(std::slice::from_mut(study), &passes, is_close, is_short)?;
        let advice = study.advice();
        match advice.best() {
            Some(turn) if !are_alike(&position, turn, played) => {
                return Ok(Some(Rival { turn, score: advice.score() }));
            }
            _ if advice.score() <= needed - FAR_SHORT => return Ok(None),
            _ => {}
        }
        // The search prefers the game's move, of which the later positions have told more.
        let replies: Result<Vec<_>, _> =
            others.iter().map(|it| self.advisor.begin(&it.1)).collect();
        let (mut replies, passes) = (replies?, passes.iter().map(|pass| pass.after(played)));
        self.deepen(&mut replies, &Vec::from_iter(passes), is_close, |_| false)?;
        study.proven.nodes += replies.iter().map(|reply| reply.proven.nodes).sum::<u64>();
        let rivals = others.iter().zip(&replies).map(|(&(turn, _), reply)| Rival {
            turn,
            score: advice.score().min(-reply.advice().score()),
        });
        Ok(rivals.max_by_key(|rival| rival.score))
    }

    /// Estimates all `studies` to one depth, until their share of the budget is spent or all are clear.
    fn deepen(
        &mut self,
        studies: &mut [Study],
        passes: &[Pass],
        is_close: bool,
        is_clear: impl Fn(&Study) -> bool,
    ) -> Result<(), BookError> {
        let close = if is_close { self.estimate_nodes / CLOSE_LOOK } else { 0 };
        let part = self.control.part(close.max(self.glance_nodes), None);
        // The first pass is never stopped, or there would be no estimate.
        let mut control = &Control::default();
        for &pass in passes.iter().filter(|pass| !matches!(pass, Pass::Prove)) {
            let earlier = Vec::from_iter(studies.iter().map(|study| study.search));
            studies.iter_mut().try_for_each(|study| self.advisor.deepen(study, pass, control))?;
            if control.is_stopped() {
                studies.iter_mut().zip(earlier).for_each(|(study, search)| study.search = search);
                break;
            }
            if studies.iter().all(&is_clear) {
                break;
            }
            control = &part;
        }
        self.estimate_nodes = self.estimate_nodes.saturating_sub(part.nodes());
        Ok(())
    }
}
