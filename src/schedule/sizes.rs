//! How large units are, and whether a claim is proved whole, scouted or split.
//!
//! A predicted cost is often wrong by a factor of three. Too high, and a claim is split needlessly;
//! too low, and its unit overruns and is split then.

use std::time::Duration;

use crate::{game::Size, plan::is_unlikely, store::Hint};

/// What is left of a job is cut into about this many full-sized units for each worker.
const UNITS_PER_WORKER: f64 = 4.0;
/// A target is at least this part of what each worker has spent on the job. A close proof looks
/// nearly finished many times before it is, and would be cut into ever more units each time.
const SPENT_SHARE: f64 = 1.0 / 32.0;
/// Beyond this many workers the smallest target grows with them, or reports would swamp the scheduler.
const CROWD: f64 = 20.0;
/// Speculative units are this many times smaller.
const SPECULATIVE_SHRINKAGE: f64 = 4.0;
/// A unit may cost this many times the target before it is stopped.
const OVERRUN_FACTOR: f64 = 4.0;
/// Where entries compete by cost, a unit is stopped at this many times its own predicted cost, or
/// the price of the next entry if that is more.
const YIELD_FACTOR: f64 = 3.0;
/// There, an entry whose outcome is clear is cut into about this many units. Its price is then kept
/// up to date, and little is lost if it yields.
const UNITS_PER_ENTRY: f64 = 16.0;
/// That takes no target below this many times the smallest, which is about a second of search.
const LEAST_CUT: f64 = 16.0;
/// The largest target stays within these, whatever speed a worker reports.
const LEAST_NODES: f64 = 1e3;
const MOST_NODES: f64 = 1e16;
/// Units travel together up to this share of the target.
const BUNDLE_SHARE: f64 = 0.25;

/// The share of a claim's cost that goes into scouting it: for a whole window, which costs two
/// questions, for a single question, and for one that clearly leaves no move to choose.
const WINDOW_SHARE: f64 = 1.0 / 128.0;
const SINGLE_SHARE: f64 = 1.0 / 64.0;
const REFUTATION_SHARE: f64 = 1.0 / 256.0;
/// No proof is attempted with less than this part of its predicted cost.
const HOPELESS: f64 = 2048.0;
/// A position is scouted again only for this many times the effort.
const RESCOUT_FACTOR: u64 = 4;
/// A cost that rests on a quick estimate may be far too high, so effort grows by at most this.
const MOST_GROWTH: f64 = 256.0;
/// A claim that deserves this many times the largest scout gains little from a long one. It gets
/// one only from a cluster of `AMPLE_WORKERS`, and a proportionate one from fewer.
const OUT_OF_SIGHT: f64 = 16.0;
const AMPLE_WORKERS: f64 = 16.0;

/// The range of the target cost of a unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UnitSizes {
    pub smallest: f64,
    pub largest: f64,
}

impl UnitSizes {
    /// The default time that a full-sized unit should take.
    pub const TIME: Duration = Duration::from_secs(30);

    /// These sizes for a worker of `threads` that searches `speed` nodes a second.
    pub(super) fn for_worker(self, threads: u32, speed: f64, time: Duration) -> Self {
        let largest = (speed * time.as_secs_f64()).clamp(LEAST_NODES, MOST_NODES);
        Self { smallest: (self.smallest * f64::from(threads.max(1))).min(largest), largest }
    }

    /// The time after which a unit that should take `time` is stopped, unless a worker's own limit,
    /// which suits the default, is enough.
    pub(super) fn longest(time: Duration) -> Option<Duration> {
        (time > Self::TIME).then(|| time.mul_f64(OVERRUN_FACTOR))
    }

    /// The target at the start of a job of `nodes`, for so many `workers`.
    pub(super) fn usual(self, nodes: f64, workers: usize) -> f64 {
        Sizing { sizes: self, workers }.targets(0.0, nodes).sure
    }
}

impl Default for UnitSizes {
    /// From a twentieth of a second to half a minute of one thread.
    fn default() -> Self {
        Self { smallest: 2e6, largest: 1e9 }
    }
}

/// The limits of a unit, in nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct UnitLimits {
    pub proof_nodes: u64,
    pub scout_nodes: u64,
}

impl UnitLimits {
    /// An attempt at a claim that should take no more than `target` nodes.
    pub fn to_prove(target: f64) -> Self {
        Self { proof_nodes: (target * OVERRUN_FACTOR) as u64, scout_nodes: 0 }
    }

    /// A scout of a claim of `cost`. It starts with a short attempt at the proof, in case that cost
    /// is far too high, unless the attempt would be hopeless even so.
    pub fn to_scout(scout_nodes: u64, cost: f64) -> Self {
        let attempt = scout_nodes.div_ceil(4);
        Self {
            proof_nodes: if cost < attempt as f64 * HOPELESS { attempt } else { 1 },
            scout_nodes,
        }
    }

    /// The same kind of unit, cut down to `nodes` in all.
    pub fn within(self, nodes: u64) -> Self {
        match self.scout_nodes {
            _ if self.proof_nodes.saturating_add(self.scout_nodes) <= nodes => self,
            0 => Self { proof_nodes: nodes, scout_nodes: 0 },
            // An estimate may take twice its nodes.
            _ => Self {
                proof_nodes: self.proof_nodes.min(nodes / 8).max(1),
                scout_nodes: (nodes / 2).clamp(1, self.scout_nodes),
            },
        }
    }
}

/// The costs above which a job's claims are split.
#[derive(Clone, Copy, Debug)]
pub(super) struct Targets {
    pub sure: f64,
    /// For speculation, which must not hold up surer work for long.
    pub speculative: f64,
    /// For a sure claim whose outcome is clear. A solver plans that as well as a scheduler could,
    /// and nothing is learnt by splitting it, so a few workers take theirs in larger pieces.
    pub clear: f64,
}

impl Targets {
    pub fn at_most(self, nodes: f64) -> Self {
        let [sure, speculative, clear] =
            [self.sure, self.speculative, self.clear].map(|it| it.min(nodes));
        Self { sure, speculative, clear }
    }
}

/// The sizes of units for one cluster.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sizing {
    pub sizes: UnitSizes,
    pub workers: usize,
}

impl Sizing {
    /// The targets for a job that has taken `nodes_spent`, and seems to have `nodes_left` to go.
    pub fn targets(self, nodes_spent: f64, nodes_left: f64) -> Targets {
        let (workers, largest) = (self.workers.max(2) as f64, self.sizes.largest);
        let least = (nodes_spent * SPENT_SHARE / workers).clamp(self.least_target(), largest);
        let sure = (nodes_left / (UNITS_PER_WORKER * workers)).clamp(least, largest);
        let clear = (sure * (2.0 * UNITS_PER_WORKER / workers).max(1.0)).min(largest);
        Targets { sure, speculative: (sure / SPECULATIVE_SHRINKAGE).max(least), clear }
    }

    /// The `targets` of a job whose entries compete by cost, for one with `nodes_left` to go.
    pub fn for_competitor(self, targets: Targets, nodes_left: f64) -> Targets {
        let least = (self.sizes.smallest * LEAST_CUT).max(self.least_target());
        Targets { clear: targets.clear.min((nodes_left / UNITS_PER_ENTRY).max(least)), ..targets }
    }

    /// The target for the parts of a split position. Even the start of 6x6 takes only seconds, so
    /// on small boards the parts are of the least size, and its certificate has hundreds of leaves.
    pub fn for_parts(self, target: f64, size: Size) -> f64 {
        if size == Size::Eight { target } else { self.least_target() }
    }

    pub fn least_target(self) -> f64 {
        let crowding = (self.workers as f64 / CROWD).max(1.0);
        (self.sizes.smallest * crowding).min(self.sizes.largest)
    }

    /// The predicted cost up to which units travel together.
    pub fn bundle(self, target: f64) -> f64 {
        (target * BUNDLE_SHARE).max(self.sizes.smallest)
    }

    /// The nodes that scouting a claim of `cost` deserves. `chance` is `None` for a whole window.
    pub fn scouting(self, cost: f64, chance: Option<f64>, hint: &Hint) -> u64 {
        let share = match chance {
            None => WINDOW_SHARE,
            Some(chance) if is_unlikely(chance) => REFUTATION_SHARE,
            Some(_) => SINGLE_SHARE,
        };
        let deserved = cost * share;
        let UnitSizes { smallest, mut largest } = self.sizes;
        if deserved > largest * OUT_OF_SIGHT {
            largest *= (self.workers.max(1) as f64 / AMPLE_WORKERS).min(1.0);
        }
        deserved.min(largest).min(smallest.max(hint.most_effort() as f64 * MOST_GROWTH)).max(1.0)
            as u64
    }

    /// Whether a position with `hint` would gain from a scout of `effort`.
    pub fn lacks(effort: u64, hint: &Hint) -> bool {
        !hint.is_scouted || Self::exceeds(effort, hint)
    }

    /// Whether a scout of `effort` would see much more than is behind `hint`.
    pub fn exceeds(effort: u64, hint: &Hint) -> bool {
        hint.most_effort().saturating_mul(RESCOUT_FACTOR) < effort
    }

    /// The limit of a unit of the least target. No share of a budget is made smaller.
    pub fn least_limit(self) -> f64 {
        self.sizes.smallest * OVERRUN_FACTOR
    }

    /// The nodes after which a unit of `cost` yields to an entry of `price`.
    pub fn patience(self, cost: f64, price: f64) -> u64 {
        (YIELD_FACTOR * cost.max(price)).max(self.least_limit()) as u64
    }

    /// The scout that an entry's claim of `cost` still needs, where entries compete by cost.
    pub fn pricing(self, cost: f64, chance: Option<f64>, hint: &Hint) -> Option<u64> {
        let effort = self.scouting(cost, chance, hint);
        (cost > self.least_limit() && !hint.is_split && Self::lacks(effort, hint)).then_some(effort)
    }

    /// The unit that a claim of `cost` needs next, or `None` if it is to be proved move by move.
    pub fn limits(
        self,
        cost: f64,
        chance: Option<f64>,
        hint: &Hint,
        target: f64,
    ) -> Option<UnitLimits> {
        if hint.is_split {
            return None;
        }
        // What a stopped attempt has proved is of use only to the parts.
        if cost <= target && hint.overrun == 0 {
            return Some(UnitLimits::to_prove(target));
        }
        let effort = self.scouting(cost, chance, hint);
        Self::lacks(effort, hint).then(|| UnitLimits::to_scout(effort, cost))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_sized_unit_takes_any_worker_the_same_time() {
        for (threads, speed) in [(1, 1e6), (1, 4e7), (64, 2e9)] {
            let sizes = UnitSizes::default().for_worker(threads, speed, UnitSizes::TIME);
            assert_eq!(Sizing { sizes, workers: 100 }.targets(0.0, 1e18).sure / speed, 30.0);
            assert_eq!(sizes.smallest, 2e6 * f64::from(threads));
        }
    }

    #[test]
    fn a_clear_entry_that_competes_by_cost_is_cut_by_its_own_size_and_not_its_jobs() {
        let sizing = Sizing { sizes: UnitSizes::default(), workers: 2 };
        let of_job = sizing.targets(0.0, 1e16);
        let targets = [1e6, 1.6e9, 1e13].map(|nodes| sizing.for_competitor(of_job, nodes));
        assert_eq!(targets.map(|it| it.clear), [3.2e7, 1e8, 1e9]);
        assert!(targets.iter().all(|it| it.sure == of_job.sure));
    }

    #[test]
    fn a_larger_cluster_ends_a_job_with_no_more_reports_a_second() {
        let reports = |workers| {
            let sizing = Sizing { sizes: UnitSizes::default(), workers };
            workers as f64 / sizing.targets(0.0, 0.0).speculative
        };
        assert!([100, 1000, 10_000].iter().all(|&workers| reports(workers) < 1.01 * reports(20)));
    }

    #[test]
    fn a_job_that_always_looks_nearly_finished_takes_few_units_for_each_worker() {
        let sizes = UnitSizes { largest: 1e12, ..UnitSizes::default() };
        let (sizing, mut spent, mut rounds) = (Sizing { sizes, workers: 1000 }, 0.0, 0);
        while spent < 1e15 {
            spent += 1000.0 * sizing.targets(spent, 1e9).speculative;
            rounds += 1;
        }
        assert!(rounds < 300, "{rounds}");
    }
}
