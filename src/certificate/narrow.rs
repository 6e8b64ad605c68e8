//! Following a disagreement between two solvers down the game, to a case that a third can decide.

use super::Leaf;
use crate::game::{Bounds, Goal, Move, Position};

/// A claim that our solver proves and the other denies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Disagreement {
    pub claim: Leaf,
    pub ours: Bounds,
    pub theirs: Bounds,
}

/// The last claim on which the solvers differ, along our proof of `claim`. It is `None` if they do
/// not differ on that.
///
/// A lower bound rests on one move and an upper bound on all. If `theirs` accepts all that a claim
/// rests on, the way ends there.
pub(crate) fn narrow<E>(
    claim: Leaf,
    mut ours: impl FnMut(&Position, Goal) -> Result<(Bounds, Option<Move>), E>,
    mut theirs: impl FnMut(&[Position], Goal) -> Result<Vec<Bounds>, E>,
) -> Result<Option<Disagreement>, E> {
    let (mut claims, mut smallest) = (vec![claim], None);
    while let Some(first) = claims.first() {
        let answers = theirs(&Vec::from_iter(claims.iter().map(|it| it.position)), first.goal)?;
        let denied = claims.into_iter().zip(answers).find(|(it, found)| !it.follows_from(*found));
        let Some((claim, denial)) = denied else { break };
        let (proven, best) = ours(&claim.position, claim.goal)?;
        if !claim.follows_from(proven) {
            break;
        }
        smallest = Some(Disagreement { claim, ours: proven, theirs: denial });
        let is_needed = |turn| !claim.is_lower() || Some(turn) == best;
        let below =
            claim.position.children().filter(|(turn, it)| is_needed(*turn) && !it.is_over());
        let (bounds, goal) = (-claim.bounds, -claim.goal);
        claims = below.map(|(_, position)| Leaf { position, bounds, goal }).collect();
    }
    Ok(smallest)
}

#[test]
fn it_ends_at_the_position_that_the_other_solver_gets_wrong() {
    use crate::game::{Score, Size, naive};

    /// Minimax, except that `blind` gives one position a false value.
    fn value(position: &Position, blind: Option<(Position, i32)>) -> i32 {
        let moves = || position.children().map(|(_, next)| -value(&next, blind)).max();
        let own = blind.filter(|it| it.0 == *position).map(|it| it.1);
        own.or_else(moves).unwrap_or_else(|| naive::value(position))
    }
    let exact = |discs| Bounds::exact(Score::new(discs).unwrap());
    let best = |at: &Position| at.children().min_by_key(|(_, next)| naive::value(next));
    let ours = |at: &Position, _| Ok::<_, ()>((exact(naive::value(at)), best(at).map(|it| it.0)));
    let mut cases = 0;
    for root in naive::positions(7, 6..=7).filter(|it| it.size() == Size::Four).take(60) {
        let Some((_, blind)) = best(&root).and_then(|it| best(&it.1)) else { continue };
        let (truth, wrong) = (naive::value(&root), Some((blind, -16)));
        if blind.is_over() || value(&root, wrong) == truth {
            continue;
        }
        let bounds = Bounds::new(Score::new(truth).unwrap(), Score::new(16).unwrap()).unwrap();
        let claim = Leaf { position: root, bounds, goal: Goal::at_least(truth) };
        let theirs = |fault| {
            move |all: &[Position], _| Ok(all.iter().map(|at| exact(value(at, fault))).collect())
        };
        let found = narrow(claim, ours, theirs(wrong)).unwrap().unwrap();
        assert_eq!(
            (found.claim.position, found.ours, found.theirs),
            (blind, exact(truth), exact(-16))
        );
        assert_eq!(narrow(claim, ours, theirs(None)), Ok(None));
        cases += 1;
    }
    assert!(cases >= 5, "{cases}");
}
