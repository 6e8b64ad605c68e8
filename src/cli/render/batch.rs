//! Making a job of a command's input, and printing its results beside the entries that they answer.

use std::{io, iter::Peekable};

use anyhow::{Result, bail};

use super::{follow, output, report::Report};
use crate::{
    analysis::Record,
    cli::{
        flags::{
            budget::{self, LimitArgs},
            goal::GoalArgs,
            input::InputArgs,
        },
        process::status::{Status, UsageError},
    },
    formats::{Answer, BadEntry, Entry, Provenance},
    game::{Goal, Move, Position},
    rpc::{Client, Framed, JobResult, MAX_ANNOTATION, MAX_QUESTIONS, Upload, wire},
    store::{Budget, JobId, Order, Problem},
    system::spool::Spool,
};

/// What a job may spend, and on which entries first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::Args)]
pub struct JobBudgetArgs {
    #[command(flatten)]
    limits: LimitArgs,

    /// Which entries get work first; records stay in input order
    #[arg(long, default_value = "input", help_heading = budget::HEADING)]
    order: OrderArg,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
enum OrderArg {
    /// As they come
    #[default]
    Input,
    /// Those with the least predicted work left, to settle as many as the budget allows
    Cheapest,
}

impl JobBudgetArgs {
    /// The budget of a run that starts now.
    pub fn start(&self) -> Budget {
        let LimitArgs { max_nodes, time, entry_nodes } = self.limits;
        let order = match self.order {
            OrderArg::Input => Order::Input,
            OrderArg::Cheapest => Order::Cheapest,
        };
        let deadline = time.map(Budget::deadline_in);
        Budget { max_nodes, entry_nodes, deadline, order: order.into() }
    }

    /// Words that tell it from any other budget, and none for the default.
    pub fn name(&self) -> String {
        if *self == Self::default() {
            return String::new();
        }
        let LimitArgs { max_nodes, time, entry_nodes } = self.limits;
        format!(" {:?}", (max_nodes, time, entry_nodes, self.order))
    }
}

/// A command's entries, good and bad, that have not been reported yet. They wait on disk.
pub struct Batch(Peekable<Box<dyn Iterator<Item = io::Result<Kept>>>>);

impl Batch {
    /// Reads all of `input`, and makes a job of its good entries unless there are none.
    pub fn read(input: &InputArgs, goal: &GoalArgs, line: bool) -> Result<(Self, Option<Upload>)> {
        let (mut kept, mut job) = (Spool::new(), Upload::new(String::new(), 0));
        let mut has_warned = false;
        for (place, entry) in input.entries().enumerate() {
            if place == MAX_QUESTIONS {
                let limit = output::count(MAX_QUESTIONS as u64);
                bail!(UsageError(format!("a job holds at most {limit} entries; split the input")));
            }
            let entry = match entry {
                Ok(entry) => entry,
                Err(bad) => {
                    kept.push(&Framed(Kept::bad(bad)))?;
                    continue;
                }
            };
            let whole = entry.provenance.to_annotation();
            let annotation = entry.provenance.to_annotation_within(MAX_ANNOTATION);
            if annotation != whole && !std::mem::replace(&mut has_warned, true) {
                tracing::warn!(
                    "{}: a job keeps at most {MAX_ANNOTATION} bytes of an entry's names and \
                     columns, so `jobs results` will give only the place of this one and its like",
                    entry.origin
                );
            }
            let problem =
                Problem { position: entry.position, question: goal.question(&entry, line) };
            job.push_annotated((entry.id, problem), annotation)?;
            kept.push(&Framed(Kept { provenance: whole, ..Kept::good(entry, input.check) }))?;
        }
        let entries: Box<dyn Iterator<Item = _>> = Box::new(kept.read().map(|it| Ok(it?.0)));
        Ok((Self(entries.peekable()), (job.count() > 0).then_some(job)))
    }

    /// Waits for `job`, reporting each entry in its turn.
    pub async fn follow(&mut self, client: &Client, job: JobId, report: &mut Report) -> Result<()> {
        self.report_bad(report)?;
        follow::follow(client, job, |result| {
            let entry = self.0.next().transpose()?.and_then(|kept| kept.entry_of(&result));
            let Some(entry) = entry else { bail!("job {job} is not the one that was submitted") };
            let (window, provenance) = (entry.goal, Some(&*entry.provenance));
            report.record(Record { window, provenance, ..result.record() })?;
            report.check(&entry, &result.analysis);
            self.report_bad(report)
        })
        .await
    }

    /// Reports every bad entry, for a command that will see no results.
    pub fn finish(mut self, report: &mut Report) -> Result<()> {
        self.0.try_for_each(|kept| kept?.report_if_bad(report))
    }

    fn report_bad(&mut self, report: &mut Report) -> Result<()> {
        while let Some(bad) = self.0.next_if(|kept| !kept.as_ref().is_ok_and(Kept::is_good)) {
            bad?.report_if_bad(report)?;
        }
        Ok(())
    }
}

/// What a [`Report`] needs of an entry.
#[derive(prost::Message)]
struct Kept {
    #[prost(uint64, tag = "1")]
    id: u64,
    /// A bad entry has none.
    #[prost(message, optional, tag = "2")]
    position: Option<wire::Position>,
    /// The origin of an entry that is to be checked, or the fault of a bad one.
    #[prost(string, tag = "3")]
    text: String,
    #[prost(bool, tag = "4")]
    is_io: bool,
    /// The two ends of the answer's value, and then the value of each of `moves`.
    #[prost(sint32, repeated, tag = "5")]
    scores: Vec<i32>,
    #[prost(string, repeated, tag = "6")]
    moves: Vec<String>,
    /// The entry's own goal.
    #[prost(message, optional, tag = "7")]
    goal: Option<wire::Goal>,
    /// As an annotation, but of any length.
    #[prost(bytes = "vec", tag = "8")]
    provenance: Vec<u8>,
}

impl Kept {
    fn good(Entry { id, origin, position, goal, answer, .. }: Entry, is_checked: bool) -> Self {
        let mut kept = Self {
            id,
            position: Some(position.into()),
            goal: goal.map(Into::into),
            ..Self::default()
        };
        if is_checked {
            kept.text = origin.to_string();
            if let Some(Answer { value, moves }) = answer {
                kept.scores.extend([*value.start(), *value.end()]);
                kept.scores.extend(moves.iter().map(|&(_, score)| score));
                kept.moves.extend(moves.iter().map(|(turn, _)| turn.name(position.size())));
            }
        }
        kept
    }

    fn bad(bad: BadEntry) -> Self {
        Self { id: bad.id, text: bad.to_string(), is_io: bad.is_io(), ..Self::default() }
    }

    fn is_good(&self) -> bool {
        self.position.is_some()
    }

    /// The entry, if it is the one that `result` answers.
    fn entry_of(self, result: &JobResult) -> Option<Entry> {
        let position = Position::try_from(self.position?).ok()?;
        let answer = self.scores.split_first_chunk().map(|(&[low, high], scores)| {
            let turns = self.moves.iter().map(|name| Move::from_name(name, position.size()));
            let moves = turns.zip(scores).filter_map(|(turn, &score)| Some((turn?, score)));
            Answer { value: low..=high, moves: moves.collect() }
        });
        let goal = self.goal.map(Goal::try_from).transpose().ok()?;
        let provenance = Provenance::from_annotation(&self.provenance).into();
        let entry =
            Entry { id: self.id, origin: self.text.into(), position, goal, answer, provenance };
        ((entry.id, position) == (result.id, result.position)).then_some(entry)
    }

    fn report_if_bad(self, report: &mut Report) -> Result<()> {
        let status = if self.is_io { Status::Failed } else { Status::BadInput };
        if self.is_good() { Ok(()) } else { report.error(self.id, self.text, status) }
    }
}
