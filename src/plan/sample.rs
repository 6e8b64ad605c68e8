//! Weighted questions that stand for a whole ply of a proof, and their resampling.

use rand::Rng;

use super::{Failures, Plan, back_up, is_clear, is_likely, is_unlikely};
use crate::game::Position;

/// A chance below this is a rounding error.
const NEGLIGIBLE: f64 = 1e-9;

/// The question "is `position` worth at least `threshold`?", standing for `weight` like it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Particle {
    pub position: Position,
    /// An even score.
    pub threshold: i32,
    /// The answer that the sampled proof supposes it to have. At the top that is left to its plan.
    pub holds: Option<bool>,
    pub weight: f64,
    /// Its predicted cost, given that answer.
    pub nodes: f64,
}

impl Particle {
    /// The predicted cost of all the questions that it stands for.
    pub fn mass(&self) -> f64 {
        self.weight * self.nodes
    }

    /// The questions after the moves of its `plan`, each with the place of its move there.
    ///
    /// If it fails, so does every move. If it holds, each move is weighted by the chance that it is
    /// the first to succeed, and again by the chance that it fails before a later one succeeds. So
    /// a first choice that may be false brings in a share of its repair.
    ///
    /// An unlikely answer is not followed, since the search gives up a move long before it has proved
    /// one. It could cost a thousand times as much as the likely answer, which stands in for it.
    pub fn children(&self, plan: &Plan) -> Vec<(usize, Self)> {
        let chance = back_up(&plan.moves).chance;
        // What the plan rules out is not supposed.
        let supposed = self.holds.filter(|_| 0.0 < chance && chance < 1.0);
        let share = match supposed.or(is_clear(chance).then_some(chance > 0.5)) {
            Some(holds) => u8::from(holds).into(),
            None => chance,
        };
        let scale = if chance > 0.0 { share / chance } else { 0.0 };
        let (mut failures, mut children) = (Failures::default(), Vec::new());
        for (place, &(turn, outlook)) in plan.moves.iter().enumerate() {
            let mut succeeds = scale * failures.then(outlook.chance);
            let mut fails = 1.0 - scale * (1.0 - failures.chance());
            let position = self.position.play(turn).expect("a plan's moves are legal");
            let [if_yes, if_no] = outlook.by_answer();
            if is_likely(outlook.chance) {
                (succeeds, fails) = (succeeds + fails, 0.0);
            } else if is_unlikely(outlook.chance) {
                (succeeds, fails) = (0.0, fails + succeeds);
            }
            for (holds, share, nodes) in [(false, succeeds, if_yes), (true, fails, if_no)] {
                let (threshold, holds, weight) =
                    (2 - self.threshold, Some(holds), self.weight * share);
                if share > NEGLIGIBLE {
                    children.push((place, Self { position, threshold, holds, weight, nodes }));
                }
            }
        }
        children
    }
}

/// At most `width` of `items`, each with a `particle`, reweighted so that the expected value of any
/// weighted sum is unchanged. The greater its mass, the likelier one is kept; none is kept twice.
///
/// This is systematic resampling of all but the heaviest, which are kept for certain.
pub(crate) fn resample<T: AsMut<Particle>>(
    mut items: Vec<T>,
    width: usize,
    rng: &mut impl Rng,
) -> Vec<T> {
    items.retain_mut(|item| item.as_mut().mass() > 0.0);
    if items.len() <= width {
        return items;
    }
    let mut masses = Vec::from_iter(items.iter_mut().map(|item| item.as_mut().mass()));
    masses.sort_by(f64::total_cmp);
    let sums = masses.iter().scan(0.0, |sum, mass| {
        *sum += mass;
        Some(*sum)
    });
    // The stride is the mass from which an item is certain, when the others share the room left.
    let lightest = Vec::from_iter(masses.iter().zip(sums));
    let strides = lightest.iter().rev().zip((1..=width).rev());
    let stride = strides
        .map(|(&(&heaviest, sum), room)| (heaviest, sum / room as f64))
        .find_map(|(heaviest, stride)| (heaviest <= stride).then_some(stride))
        .expect("a sum over one is at least each of its terms");

    // In their given order, so that the survivors are spread over the branches of the proof.
    let mut point = rng.random::<f64>() * stride;
    items.retain_mut(|item| {
        let particle = item.as_mut();
        if particle.mass() > stride {
            return true;
        }
        point -= particle.mass();
        let is_kept = point < 0.0;
        if is_kept {
            point += stride;
            particle.weight = stride / particle.nodes;
        }
        is_kept
    });
    items
}

impl AsMut<Self> for Particle {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_pcg::Pcg64;

    use super::*;
    use crate::{game::Size, plan::Outlook};

    #[test]
    fn the_unlikely_answer_of_a_clear_question_is_not_followed() {
        let position = Position::start(Size::Six);
        let (cheap, dear) = (Outlook::new([1e6; 2], 0.98, 0.0), Outlook::new([1e9; 2], 0.01, 0.0));
        let turns = position.children().map(|(turn, _)| turn);
        let moves = Vec::from_iter(turns.zip([cheap, dear, dear, dear]));
        let plan = Plan { outlook: back_up(&moves), moves, effort: 0 };
        for holds in [None, Some(true)] {
            let particle = Particle { position, threshold: 0, holds, weight: 1.0, nodes: 1.0 };
            let mass: f64 = particle.children(&plan).iter().map(|(_, child)| child.mass()).sum();
            assert!((1e6..1.01e6).contains(&mass), "{holds:?}: {mass}");
        }
    }

    #[test]
    fn resampling_keeps_the_mass_and_the_expected_count() {
        let position = Position::start(Size::Six);
        let particle = |nodes| Particle { position, threshold: 0, holds: None, weight: 2.0, nodes };
        let all = Vec::from_iter((10..40).map(f64::from).chain([900.0, 2000.0]).map(particle));
        let mass = |particles: &[Particle]| particles.iter().map(Particle::mass).sum::<f64>();
        let mut rng = Pcg64::seed_from_u64(1);
        for width in [1, 2, 5, 31, 32, 100] {
            let mut count = || {
                let kept = resample(all.clone(), width, &mut rng);
                assert_eq!(kept.len(), width.min(32));
                assert!((mass(&kept) / mass(&all) - 1.0).abs() < 1e-9);
                kept.iter().map(|particle| particle.weight).sum::<f64>()
            };
            let mean = (0..10_000).map(|_| count()).sum::<f64>() / 10_000.0;
            assert!((mean / 64.0 - 1.0).abs() < 0.1, "{width}: {mean}");
        }
    }
}
