//! The game as virtual workers find it: true values, and the fitted costs and errors of searches.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::{
    model::{self, Draw, FITTED, Luck},
    planted::Planted,
    sight::VirtualSight,
};
use crate::{
    game::{Bounds, Goal, Position, Score},
    schedule::{Report, Unit},
    search::{Control, Solver},
    store::{Claim, Proof},
    worker::{AFTERTHOUGHT, Scout},
};

/// Where values come from.
pub(super) enum Values {
    /// Othello's own, for small positions.
    Solved(Box<Solver>, FxHashMap<Position, i32>),
    Planted(Planted),
}

pub(super) struct World {
    pub values: Values,
    pub seed: u64,
    /// Multiplies every cost.
    pub cost_factor: f64,
    /// Multiplies the value in every estimate: -1 makes them all point the wrong way.
    pub sight: f64,
}

impl World {
    pub fn new(values: Values, seed: u64) -> Self {
        Self { values, seed, cost_factor: 1.0, sight: 1.0 }
    }

    /// The true value of `position`.
    pub fn value(&mut self, position: &Position) -> i32 {
        match &mut self.values {
            Values::Planted(planted) => planted.settle(position),
            Values::Solved(solver, known) => *known.entry(*position).or_insert_with(|| {
                solver.solve(position, Goal::EXACT, &Control::default()).bounds.lower().discs()
            }),
        }
    }

    /// The value for an estimate, which need not be final.
    fn peek(&mut self, position: &Position) -> i32 {
        match &self.values {
            Values::Planted(planted) => planted.peek(position),
            Values::Solved(..) => self.value(position),
        }
    }

    /// The standard error of an [`estimate`](Self::estimate), in discs.
    pub fn deviation(position: &Position, effort: u64) -> f64 {
        FITTED.error.mean(&model::error_terms(position, effort)).max(0.0)
    }

    /// What a search of `effort` nodes takes `position` to be worth. More effort shrinks the same
    /// error, rather than drawing a new one.
    pub fn estimate(&mut self, position: &Position, effort: u64) -> i32 {
        let error =
            Self::deviation(position, effort) * Luck::of(position, self.seed).normal(Draw::Error);
        let discs = self.sight * f64::from(self.peek(position)) + error;
        position.final_score().map_or((discs.round() as i32).clamp(-64, 64), Score::discs)
    }

    /// What a worker reports that does `unit` to its end at `speed` nodes a second.
    pub fn search(&mut self, unit: Unit, speed: f64) -> Report {
        let position = unit.claim.position;
        self.value(&position);
        let mut nodes = self.cost(unit.claim);
        let (mut proofs, mut opinions) = (Vec::new(), Vec::new());
        if nodes <= unit.proof_nodes {
            proofs.extend(self.prove(unit.claim));
        } else {
            proofs = self.salvage(unit);
            let has_overrun = unit.scout_nodes == 0;
            let effort =
                if has_overrun { unit.proof_nodes / AFTERTHOUGHT } else { unit.scout_nodes };
            let open = unit.claim.goal.open_thresholds(Bounds::unknown(position.size()));
            nodes = unit.proof_nodes;
            let sight = VirtualSight { world: self, nodes: &mut nodes };
            opinions = Scout { sight, position, effort, has_overrun }.run(open);
        }
        Report {
            unit,
            nodes,
            time: Duration::from_secs_f64(nodes as f64 / speed),
            proofs,
            opinions,
        }
    }

    /// The nodes that deciding `claim` takes: one yes-or-no question, or two around the value.
    fn cost(&mut self, Claim { position, goal }: Claim) -> u64 {
        let (value, luck) = (self.peek(&position), Luck::of(&position, self.seed));
        let bounds = needed(&position, goal, value);
        let all = Bounds::unknown(position.size());
        let nodes = |margin, draw| {
            FITTED.cost.draw(&model::cost_terms(&position, margin), luck.normal(draw)).exp()
        };
        let mut total = 0.0;
        if bounds.lower() > all.lower() {
            total += nodes(value - bounds.lower().discs() + 1, Draw::LowerCost);
        }
        if bounds.upper() < all.upper() {
            total += nodes(value - bounds.upper().discs() - 1, Draw::UpperCost);
        }
        (total * self.cost_factor).ceil() as u64
    }

    /// The proof that decides `claim`, unless the rules do.
    pub fn prove(&mut self, Claim { position, goal }: Claim) -> Option<Proof> {
        let bounds = needed(&position, goal, self.value(&position));
        let mut moves = Vec::from_iter(position.children());
        // Only moves whose value is final count, and making it so can lower it.
        moves.sort_by_cached_key(|(_, next)| self.peek(next));
        let has_move = bounds.lower() > Bounds::unknown(position.size()).lower();
        let reaches = |next: &Position| has_move && -self.value(next) >= bounds.lower().discs();
        let best = moves.iter().map(|(_, next)| next).position(reaches).map(|place| moves[place].0);
        let best = best.or(moves.first().filter(|_| has_move).map(|first| first.0));
        Proof::new(position, bounds, best).ok().filter(|_| !position.is_over())
    }

    /// Where every move has to be refuted, a stopped search has refuted those that it had time for.
    fn salvage(
        &mut self,
        Unit { claim: Claim { position, goal }, proof_nodes, .. }: Unit,
    ) -> Vec<Proof> {
        let (mut proofs, mut spent) = (Vec::new(), 0_u64);
        if self.peek(&position) <= goal.alpha() {
            for (_, position) in position.children() {
                let claim = Claim { position, goal: -goal };
                spent = spent.saturating_add(self.cost(claim));
                if spent > proof_nodes {
                    break;
                }
                proofs.extend(self.prove(claim));
            }
        }
        proofs
    }
}

/// The bounds by which a search settles `goal` if the position is worth `value`.
fn needed(position: &Position, goal: Goal, value: i32) -> Bounds {
    let value = Bounds::exact(Score::new(value).expect("a value is a score"));
    Claim { position: *position, goal }.weakest_answer(value).expect("the value settles any goal")
}
