//! The scheduler's side of a worker's call: taking in reports, and handing out units.

use std::time::Duration;

use super::{
    Call, MAX_HELD, Orders, Report, Scheduler, SessionId, Unit, UnitSizes,
    descent::{Errand, Leaf},
    graph::NodeError,
    lease_holder::Purpose,
    node_info::NodeId,
    sample::probe_size,
    sizes::{Sizing, UnitLimits},
    step::Owner,
};
use crate::{
    game::Position,
    plan::{Retry, after_overrun},
    store::{Hint, Proof, SourceId, StoreError, Transaction},
};

impl Scheduler {
    /// Takes in a worker's call, except for its proofs: the caller passes those that it trusts to
    /// [`accept`](Self::accept). Returns `false` if a later call overtook it, so it gets no orders.
    pub fn hear(
        &mut self,
        txn: &mut Transaction,
        call: &Call,
        now: Duration,
    ) -> Result<bool, StoreError> {
        let is_current = !self.leases.is_overtaken(call);
        if is_current {
            let (finished, adopted) = self.leases.hear(call, now);
            for (report, purpose) in finished {
                self.calibrate(report, purpose);
                self.jobs.entry(purpose.owner.job).and_modify(|job| job.time(report, &call.worker));
            }
            for Unit { id, claim, .. } in adopted {
                self.trace(txn, call.worker.session, id)?;
                if !txn.is_open(claim)? || !self.is_any_job_running() {
                    self.leases.cancel(NodeId::of(&claim.position));
                }
            }
        }
        self.charge_call(txn, call)?;
        call.reports.iter().try_for_each(|report| self.absorb(txn, report))?;
        Ok(is_current)
    }

    /// Corrects the models by a unit that has run its course.
    fn calibrate(&mut self, report: &Report, Purpose { target, expectation, .. }: Purpose) {
        let Some(expected) = expectation else { return };
        let (model, nodes) = (&mut self.graph.planner.model, report.nodes as f64);
        if let Some(bounds) = report.verdict() {
            model.learn_cost(expected, nodes, target);
            model.learn_outcome(expected, bounds.lower().discs() >= report.unit.claim.goal.beta());
        } else if !report.opinions.is_empty() {
            model.learn_cost(expected, nodes + after_overrun(0.0, nodes, Retry::Elsewhere), target);
        }
    }

    /// Stores a report's opinions as hints.
    pub(super) fn absorb(
        &mut self,
        txn: &mut Transaction,
        report: &Report,
    ) -> Result<(), StoreError> {
        for (position, hint) in report.hints() {
            let hint = txn.hint(&position)?.map_or(hint, |older| older.merged(hint));
            txn.set_hint(&position, hint);
            self.graph.refresh(txn, &position).or_else(|fault| self.block(txn, None, fault))?;
        }
        self.keep_stopped_work(txn, report);
        Ok(())
    }

    /// Has a claim that is still wanted go on from the parts that its stopped unit has proved.
    fn keep_stopped_work(&mut self, txn: &mut Transaction, report: &Report) {
        let (unit, sizes) = (report.unit, self.graph.planner.sizing.sizes);
        let id = NodeId::of(&unit.claim.position);
        if unit.scout_nodes == 0
            && report.opinions.is_empty()
            && report.verdict().is_none()
            && report.nodes as f64 >= sizes.smallest
            && report.proofs.iter().any(|proof| *proof.position() != unit.claim.position)
            && let Some(node) = self.graph.nodes.get(&id).filter(|node| !node.pursuits.is_empty())
            && !unit.claim.goal.is_settled_by(node.info.bounds)
        {
            let hint = node.info.hint;
            self.graph.set_hint(txn, id, Hint { overrun: hint.overrun.max(report.nodes), ..hint });
            self.graph.wake_parents(id);
        }
    }

    /// Makes `proof` a fact, and tells the plan.
    pub fn accept(
        &mut self,
        txn: &mut Transaction,
        proof: &Proof,
        source: SourceId,
    ) -> Result<(), StoreError> {
        self.learn(txn, proof, source).or_else(|fault| self.block(txn, None, fault))
    }

    /// Tells the plan that the stored bounds of `position` have been tightened from outside.
    pub fn notice(&mut self, txn: &mut Transaction, position: &Position) -> Result<(), StoreError> {
        self.graph.refresh(txn, position).or_else(|fault| self.block(txn, None, fault))
    }

    fn learn(
        &mut self,
        txn: &mut Transaction,
        proof: &Proof,
        source: SourceId,
    ) -> Result<(), NodeError> {
        let node = NodeId::of(proof.position());
        let bounds = txn.admit(proof, source).map_err(NodeError::at(node))?;
        if self.leases.goal_at(node).is_some_and(|goal| goal.is_settled_by(bounds)) {
            self.leases.cancel(node);
        }
        self.graph.refresh(txn, proof.position())
    }

    /// Whether an idle worker would be given a unit.
    pub fn has_work(&self) -> bool {
        !self.queue.is_empty()
    }

    /// The workers that have units to cancel since they were last given orders.
    pub fn take_alerts(&mut self) -> impl Iterator<Item = SessionId> + use<> {
        std::mem::take(&mut self.leases.alerts).into_iter()
    }

    /// What to tell a worker, once `txn` is committed. It follows a [`replan`](Self::replan).
    pub fn orders(
        &mut self,
        txn: &mut Transaction,
        session: SessionId,
        now: Duration,
    ) -> Result<Orders, StoreError> {
        let mut units = Vec::new();
        let mut room = self.leases.is_idle(session).then_some(f64::INFINITY);
        while let Some(left) = room.filter(|&left| left > 0.0 && units.len() < MAX_HELD)
            && let Some((leaf, purpose)) = self.next_leaf(txn, session, now, units.is_empty())?
            && leaf.cost <= left
        {
            room = Some(left.min(self.graph.planner.sizing.bundle(purpose.target)) - leaf.cost);
            let UnitLimits { proof_nodes, scout_nodes } = leaf.limits;
            let unit = Unit { id: self.next_unit, claim: leaf.claim, proof_nodes, scout_nodes };
            self.next_unit = self.next_unit.wrapping_add(1);
            self.assign(txn, &unit, purpose.owner, &leaf.trail);
            if let Some(job) = self.jobs.get_mut(&purpose.owner.job) {
                job.start(purpose.owner.entry, &unit, now);
                let way = (&*leaf.trail, leaf.step);
                job.forecaster.trials.begin(&mut job.record, &self.graph, way, leaf.target);
            }
            self.leases.grant(session, &unit, purpose, leaf.trail);
            self.settle(txn, now, 1)?;
            units.push(unit);
            // What follows a scout depends on it, and is best left to a worker that knows the result.
            room = room.filter(|_| scout_nodes == 0);
        }
        Ok(self.orders_of(session, units))
    }

    /// The orders that give a worker `units`, and stop those that it should.
    pub fn orders_of(&mut self, session: SessionId, units: Vec<Unit>) -> Orders {
        let longest_unit = self.settings.unit_time.and_then(UnitSizes::longest);
        Orders { units, cancel: self.leases.cancellations(session), longest_unit }
    }

    /// The best free leaf for a worker in the most urgent job. Only the first of a bundle may be
    /// speculative.
    fn next_leaf(
        &mut self,
        txn: &mut Transaction,
        session: SessionId,
        now: Duration,
        is_first: bool,
    ) -> Result<Option<(Leaf, Purpose)>, StoreError> {
        let mut descents = 0;
        loop {
            descents += 1;
            self.settle(txn, now, 0)?;
            let urgent =
                self.queue.first().filter(|(is_speculative, ..)| is_first || !is_speculative);
            let Some(&(.., id)) = urgent else { return Ok(None) };
            let job = &self.jobs[&id];
            let last = self.leases.trail(session).filter(|(owner, _)| owner.job == id);
            let (entry, roots, most_doubt) = job.entry_for(last.map(|(owner, _)| owner.entry));
            let (sizing, spent) = (self.graph.planner.sizing, job.record.nodes as f64);
            let sizes = self.settings.unit_time.map_or(sizing.sizes, |time| {
                let (threads, speed) = self.leases.capacity(session);
                sizing.sizes.for_worker(threads, speed, time)
            });
            let (own, rival) = (Sizing { sizes, ..sizing }, job.rival_price(entry));
            let mut targets = own.targets(spent, job.nodes_left(&self.graph.planner.model));
            if rival.is_some() {
                targets = own.for_competitor(targets, job.nodes_left_of(entry));
            }
            let mut trail = last.map_or(&[][..], |(_, trail)| trail);
            let probe = probe_size(&job.record, self.settings.sample, own.least_target());
            if let Some(nodes) = probe {
                targets = targets.at_most(nodes);
                if !job.forecaster.trials.is_probing(&self.graph, trail) {
                    trail = &[];
                }
            }
            // A claim that the budget cannot finish is split, so that its parts are kept.
            let allowances = [job.allowance(), job.allowance_of(entry)].into_iter().flatten();
            let left =
                allowances.clone().fold(f64::INFINITY, |least, it| least.min(it.left as f64));
            let errand = Errand {
                trail,
                probe: probe.map(|_| self.next_unit),
                most_doubt,
                targets: targets.at_most(left.max(sizing.sizes.smallest)),
                prices_first: job.is_cheapest_first(),
                is_hurried: descents >= self.settings.most_descents,
            };
            match self.graph.descend(txn, &self.leases, roots, &errand) {
                Ok(Some(mut leaf)) => {
                    if let Some(price) = rival {
                        leaf.limits = leaf.limits.within(sizing.patience(leaf.cost, price));
                    }
                    for allowance in allowances {
                        let floor = sizing.least_limit();
                        leaf.limits = allowance.cap(leaf.limits, leaf.cost, sizing.workers, floor);
                    }
                    // An attempt that is cut short says nothing about the cost.
                    let is_fair = leaf.limits.proof_nodes as f64 >= leaf.cost;
                    let expectation = leaf.expectation.filter(|_| is_fair);
                    let owner = Owner { job: id, entry };
                    return Ok(Some((leaf, Purpose { owner, target: targets.sure, expectation })));
                }
                Ok(None) => {}
                Err(fault) => self.block(txn, Some(Owner { job: id, entry }), fault)?,
            }
        }
    }
}
