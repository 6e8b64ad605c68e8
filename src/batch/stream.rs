//! The loop behind every list of questions.
//!
//! No thread only reads or only prints. Each reads the next entry, answers it, and passes on all
//! the answers that are then in order. So an answer never waits for later input, and no thread has
//! to be woken for an entry that takes microseconds.

use std::{
    collections::BTreeMap,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::Instant,
};

use super::SearchBudget;
use crate::{
    analysis::{Analysis, Contradiction, Question, analyse},
    game::Position,
    search::{Control, Crew, Solver},
};

/// Up to this many empties, threads cannot cooperate on a position at all.
const TINY: u32 = 15;
/// Up to this many, an entry of a long list gets one thread, which takes about a tenth of a second.
const SMALL: u32 = 20;

const POISONED: &str = "another thread of the batch has panicked";

/// A position, and what is asked about it.
pub(crate) type Task = (Position, Question);

/// What came of a [`Task`].
pub(crate) struct Answered {
    pub analysis: Analysis,
    pub seconds: f64,
    /// Whether a budget or a cancel had stopped the search by its end.
    pub is_stopped: bool,
}

/// How a list is worked through.
pub(crate) struct Batch {
    /// The control of the whole list.
    pub control: Control,
    entry_nodes: u64,
    /// Whether the next entry may come only once this one is answered, so that each should have
    /// all the threads that it can use.
    pub is_interactive: bool,
    /// Whether every entry must go through the caller's own way to answer, such as a database.
    pub is_serial: bool,
}

/// The entries that no thread has taken.
struct Queue<I: Iterator> {
    items: I,
    /// Read, but left for the next thread to ask.
    next: Option<I::Item>,
    taken: usize,
}

/// Answers that wait for earlier ones.
struct Outbox<T, E, F> {
    waiting: BTreeMap<usize, Result<(T, Option<Answered>), E>>,
    due: usize,
    take: F,
    result: Result<(), E>,
}

impl<T, E, F: FnMut(T, Option<Answered>) -> Result<(), E>> Outbox<T, E, F> {
    fn put(&mut self, place: usize, answer: Result<(T, Option<Answered>), E>) {
        self.waiting.insert(place, answer);
        while self.result.is_ok()
            && let Some(answer) = self.waiting.remove(&self.due)
        {
            self.result = answer.and_then(|(item, answered)| (self.take)(item, answered));
            self.due += 1;
        }
    }
}

impl Batch {
    /// A list that starts now, as a part of `control`.
    pub fn new(budget: &SearchBudget, control: &Control) -> Self {
        let entry_nodes = budget.entry_nodes.unwrap_or(u64::MAX);
        Self {
            control: budget.for_run(control),
            entry_nodes,
            is_interactive: false,
            is_serial: false,
        }
    }

    /// Hands each of `items` to `take` in order, with the answer to its task if it has one.
    /// `together` answers a task with all of the solver's threads, and is called on this thread.
    /// It ends early at the first error, or once the control is cancelled.
    pub fn run<T: Send, E: From<Contradiction> + Send>(
        &self,
        solver: &mut Solver,
        items: impl Iterator<Item = (T, Option<Task>)> + Send,
        mut together: impl FnMut(&mut Solver, Task, &Control) -> Result<Analysis, E>,
        mut take: impl FnMut(T, Option<Answered>) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let mut queue = Queue { items: items.fuse(), next: None, taken: 0 };
        let threads = if self.is_serial { 1 } else { solver.threads() };
        while !self.control.is_cancelled()
            && let Some((item, task)) = queue.next.take().or_else(|| queue.items.next())
        {
            // Threads are started only from the second entry on, which one question does not have.
            if threads > 1 && queue.taken > 0 && self.is_small(task, queue.taken, threads) {
                queue.next = Some((item, task));
                self.side_by_side(solver.crew().split(), &mut queue, &mut take)?;
            } else {
                queue.taken += 1;
                let answer = |task| self.answer(|control| together(solver, task, control));
                take(item, task.map(answer).transpose()?)?;
            }
        }
        Ok(())
    }

    /// Whether the entry at `place` gets one thread of `threads`.
    fn is_small(&self, task: Option<Task>, place: usize, threads: usize) -> bool {
        let is_long_list = place >= threads && !self.is_interactive;
        let most = if is_long_list { SMALL } else { TINY };
        task.is_none_or(|(position, _)| position.empties() <= most)
    }

    fn answer<E>(&self, by: impl FnOnce(&Control) -> Result<Analysis, E>) -> Result<Answered, E> {
        let (control, started) = (self.control.part(self.entry_nodes, None), Instant::now());
        let analysis = by(&control)?;
        let seconds = started.elapsed().as_secs_f64();
        Ok(Answered { analysis, seconds, is_stopped: control.is_stopped() })
    }

    /// Has each crew of one take entries, until the queue is empty or the next entry is large.
    fn side_by_side<T: Send, E: From<Contradiction> + Send>(
        &self,
        mut crews: Vec<Crew<'_>>,
        queue: &mut Queue<impl Iterator<Item = (T, Option<Task>)> + Send>,
        take: impl FnMut(T, Option<Answered>) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let (threads, has_failed) = (crews.len(), AtomicBool::new(false));
        let outbox = Outbox { waiting: BTreeMap::new(), due: queue.taken, take, result: Ok(()) };
        let (queue, outbox) = (Mutex::new(queue), Mutex::new(outbox));
        let next = || {
            let mut queue = queue.lock().expect(POISONED);
            if has_failed.load(Relaxed) || self.control.is_cancelled() {
                return None;
            }
            let (item, task) = queue.next.take().or_else(|| queue.items.next())?;
            if !self.is_small(task, queue.taken, threads) {
                queue.next = Some((item, task));
                return None;
            }
            queue.taken += 1;
            Some((queue.taken - 1, item, task))
        };
        let work = |mut crew: Crew<'_>| {
            while !crew.is_due()
                && let Some((place, item, task)) = next()
            {
                let answer = |(position, question): Task| {
                    self.answer(|control| {
                        analyse(&position, question, |at: &_, goal| {
                            Ok(crew.solve(at, goal, control))
                        })
                    })
                };
                let answered = task.map(answer).transpose();
                let mut outbox = outbox.lock().expect(POISONED);
                outbox.put(place, answered.map(|answered| (item, answered)));
                has_failed.store(outbox.result.is_err(), Relaxed);
            }
        };
        let own = crews.pop().expect("a solver has a thread");
        thread::scope(|scope| {
            for crew in crews {
                let thread = thread::Builder::new().name("search".into());
                if let Err(error) = thread.spawn_scoped(scope, || work(crew)) {
                    tracing::warn!(%error, "searching with fewer threads");
                    break;
                }
            }
            work(own);
        });
        outbox.into_inner().expect(POISONED).result
    }
}
