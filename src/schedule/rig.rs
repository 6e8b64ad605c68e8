//! A coordinator with tables in memory, and stand-in workers that get their answers from the oracle.

use std::{cell::RefCell, collections::HashMap, time::Duration};

use rand::{Rng, seq::IteratorRandom};
use rand_pcg::Pcg64;

use super::*;
use crate::{
    analysis::{Analysis, Question},
    coordinator::{AuditRate, Config, Core, Event, Reply, Ticket, Time},
    game::{Bounds, Goal, Position, Score, naive},
    search::Estimate,
    store::{Budget, Claim, JobId, MemoryTables, Problem, Proof, Submission, Transaction},
    work::Opinion,
};

pub const LEASE: Duration = Duration::from_secs(10);

/// The oracle's value.
pub fn value(position: &Position) -> i32 {
    thread_local!(static VALUES: RefCell<HashMap<Position, i32>> = RefCell::default());
    VALUES
        .with_borrow_mut(|known| *known.entry(*position).or_insert_with(|| naive::value(position)))
}

pub fn contains(bounds: Bounds, discs: i32) -> bool {
    (bounds.lower().discs()..=bounds.upper().discs()).contains(&discs)
}

/// A true proof that settles `claim`, and says `slack` discs less than it could where it may.
pub fn true_proof(Claim { position, goal }: Claim, slack: i32) -> Proof {
    let (truth, unknown) = (value(&position), Bounds::unknown(position.size()));
    let (lower, upper) = match truth {
        _ if truth >= goal.beta() => ((truth - slack).max((goal.beta() + 1) & !1), 64),
        _ if truth <= goal.alpha() => (-64, (truth + slack).min(goal.alpha() & !1)),
        _ => (truth, truth),
    };
    let bounds = Bounds::new(Score::new(lower).unwrap(), Score::new(upper).unwrap()).unwrap();
    let best = position.children().find(|(_, child)| -value(child) >= lower);
    Proof::new(position, bounds.intersect(unknown).unwrap(), best.map(|best| best.0)).unwrap()
}

/// A report that settles `unit`.
pub fn settled(unit: Unit) -> Report {
    let proofs = vec![true_proof(unit.claim, 0)];
    Report { unit, nodes: 10, time: Duration::from_secs(1), proofs, opinions: Vec::new() }
}

/// A report that `unit` ran out of nodes, with opinions that are wrong by up to `error` discs.
pub fn overrun(unit: Unit, error: i32, rng: &mut Pcg64) -> Report {
    let children = || unit.claim.position.children().map(|(_, child)| child);
    let opinions = children().chain([unit.claim.position]).map(|position| {
        let discs = (value(&position) + rng.random_range(-error..=error)).clamp(-64, 64);
        let best = match error {
            0 => position.children().min_by_key(|(_, child)| value(child)),
            _ => position.children().choose(rng),
        };
        Opinion::new(position, Estimate { discs, best: best.map(|best| best.0) }, 1)
    });
    Report { proofs: Vec::new(), opinions: opinions.collect(), ..settled(unit) }
}

pub fn exact(position: Position) -> Problem {
    Problem { position, question: Question { goal: Goal::EXACT, all_moves: false, line: false } }
}

/// The calls of a test are answered in the round that takes them, so they need no ticket.
impl Ticket for () {}

/// Drives the real [`Core`] one event at a time.
pub struct Rig {
    pub tables: MemoryTables,
    pub core: Core<()>,
    pub now: Duration,
    /// It applies from the next restart.
    pub config: Config,
    sequence: u64,
}

impl Rig {
    /// A rig whose units are about `unit_nodes` by the cost model.
    pub fn new(unit_nodes: f64) -> Self {
        let mut config = Config::new(LEASE, 1);
        (config.long_poll, config.audit) = (Duration::ZERO, AuditRate::required(0.0));
        config.scheduler.sizes = UnitSizes { smallest: unit_nodes, largest: unit_nodes * 4.0 };
        (config.scheduler.fold_from, config.scheduler.sample) = (64, 0);
        let tables = MemoryTables::default();
        let core = Core::new(config, shallow_eval, &tables).unwrap();
        Self { tables, core, now: Duration::ZERO, config, sequence: 0 }
    }

    pub fn transaction(&self) -> Transaction<'_> {
        self.tables.transaction()
    }

    pub fn scheduler(&self) -> &Scheduler {
        self.core.scheduler()
    }

    /// Loses everything but the committed tables.
    pub fn restart(&mut self) {
        self.config.scheduler.first_unit += 1 << 32;
        self.config.seed += 1;
        self.core = Core::new(self.config, shallow_eval, &self.tables).unwrap();
    }

    pub fn time(&self) -> Time {
        Time { now: self.now, date: self.now.as_millis() as u64 }
    }

    /// One round and its commit. Returns its last reply.
    pub fn round(&mut self, event: impl Into<Option<Event<()>>>) -> Option<Reply> {
        let time = self.time();
        let mut round = self.core.step(&self.tables, event.into(), time).unwrap();
        self.tables.commit(round.writes);
        round.replies.pop().map(|((), reply)| reply)
    }

    pub fn submit(&mut self, priority: i32, problems: impl IntoIterator<Item = Problem>) -> JobId {
        self.submit_within(priority, Budget::default(), problems)
    }

    pub fn submit_within(
        &mut self,
        priority: i32,
        budget: Budget,
        problems: impl IntoIterator<Item = Problem>,
    ) -> JobId {
        let problems = (1..).zip(problems).collect();
        let job = Submission { request: String::new(), priority, budget, problems };
        let id = self.tables.update(|txn| txn.add_job(&job).unwrap());
        self.round(Event::TakeUp(id));
        id
    }

    /// A call that is newer than every one before it.
    pub fn call(&mut self, session: SessionId, held: &[Unit], reports: Vec<Report>) -> Call {
        self.sequence += 1;
        let name = format!("worker-{session}");
        let worker = WorkerInfo { session, name, build: "test".to_owned(), threads: 1 };
        let held = held.iter().map(|&unit| (unit, 0)).collect();
        Call { worker, sequence: self.sequence, held, reports, checkpoint: None, is_leaving: false }
    }

    pub fn deliver(&mut self, call: &Call) -> Orders {
        match self.round(Event::Call { call: call.clone(), is_confined: false, ticket: () }) {
            Some(Reply::Orders(orders)) => orders,
            other => panic!("a call got {other:?}"),
        }
    }

    pub fn exchange(&mut self, session: SessionId, held: &[Unit], reports: Vec<Report>) -> Orders {
        let call = self.call(session, held, reports);
        self.deliver(&call)
    }

    pub fn job(&self, id: JobId) -> JobStatus {
        self.scheduler().job(&self.transaction(), id).unwrap().unwrap()
    }

    /// Checks every part of the stored answer to `problem` against the oracle.
    pub fn assert_answers(&self, problem: &Problem) {
        let (Problem { position, question }, answer) =
            (*problem, self.transaction().answer(problem).unwrap());
        assert!(answer.answers(question), "{problem:?} {answer:?}");
        let Analysis { bounds, best, line, moves, .. } = answer;
        let value_of = |turn| -value(&position.play(turn).unwrap());
        assert!(contains(bounds, value(&position)), "{position}");
        assert!(best.is_none_or(|best| value_of(best) >= bounds.lower().discs()), "{position}");
        assert!(best.is_some() || bounds.value().is_none() || position.is_over(), "{position}");
        for (turn, bounds) in moves.into_iter().flatten() {
            assert!(contains(bounds, value_of(turn)), "{position}");
        }
        let mut reached = position;
        for &turn in line.iter().flatten() {
            let next = reached.play(turn).unwrap();
            assert_eq!(-value(&next), value(&reached), "{position}");
            reached = next;
        }
        assert!(line.is_none() || reached.is_over(), "{position}");
    }
}
