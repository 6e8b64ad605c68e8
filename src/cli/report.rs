//! Prints a command's results and bad entries, applies `--check`, and works out the exit status.

use std::fmt::Display;

use anyhow::Result;

use super::{
    input::InputArgs,
    output::{self, OutputArgs},
    progress,
    record::{Record, describe},
    status::Status,
};
use crate::{
    analysis::{Advice, Analysis, Question},
    formats::{Answer, BadEntry, Entry},
    game::Position,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Json,
    /// A diagram, for one position.
    Page,
    Table,
}

/// Takes results in input order, wherever they were proven.
pub(super) struct Report {
    layout: Layout,
    check: Option<Check>,
    status: Status,
    records: u64,
    /// The records that are not settled.
    unsettled: u64,
    nodes: u64,
    seconds: f64,
}

/// The tally of `--check`.
#[derive(Default)]
struct Check {
    right: u64,
    wrong: u64,
    unanswered: u64,
}

impl Report {
    /// A report on the entries of `input`.
    pub fn new(input: &InputArgs, output: OutputArgs) -> Self {
        let mut report = Self::without_input(output);
        if !output.json && input.is_one_position() {
            report.layout = Layout::Page;
        }
        report.check = input.check.then(Check::default);
        report
    }

    /// A report on records whose entries are not at hand.
    pub fn without_input(output: OutputArgs) -> Self {
        let layout = if output.json { Layout::Json } else { Layout::Table };
        Self {
            layout,
            check: None,
            status: Status::Done,
            records: 0,
            unsettled: 0,
            nodes: 0,
            seconds: 0.0,
        }
    }

    /// Prints the result of `question` about `entry`, and checks it if asked to.
    pub fn result(
        &mut self,
        entry: &Entry,
        question: Question,
        analysis: &Analysis,
        seconds: f64,
    ) -> Result<()> {
        let (is_settled, window) = (analysis.answers(question), entry.goal);
        let record = Record::new(entry.id, entry.position, analysis);
        self.record(Record { seconds, is_settled, window, ..record })?;
        self.check(entry, analysis);
        Ok(())
    }

    /// As [`result`](Self::result), with the estimate if the value is not proven.
    pub fn advice(&mut self, entry: &Entry, advice: &Advice, seconds: f64) -> Result<()> {
        #[derive(serde::Serialize)]
        struct Json<'a, E> {
            #[serde(flatten)]
            record: Record<'a>,
            estimate: Option<E>,
        }
        let (position, analysis) =
            (entry.position, &Analysis { moves: None, ..advice.proven.clone() });
        let record = Record { seconds, ..Record::new(entry.id, position, analysis) };
        if self.layout == Layout::Json {
            let estimate = advice.estimate.map(|estimate| estimate.json(position.size()));
            output::json(&Json { record, estimate })?;
        } else {
            self.record(record)?;
            if let Some(estimate) = advice.estimate {
                let label =
                    if self.layout == Layout::Page { "Estimate:" } else { "      estimate" };
                output::line(format_args!("{label} {}", describe(estimate, &position)))?;
            }
        }
        self.check(entry, analysis);
        Ok(())
    }

    /// Prints a record.
    pub fn record(&mut self, record: Record<'_>) -> Result<()> {
        self.records += 1;
        self.unsettled += u64::from(!record.is_settled);
        self.nodes = self.nodes.saturating_add(record.analysis.nodes);
        self.seconds += record.seconds;
        match self.layout {
            Layout::Json => output::json(&record),
            Layout::Page => output::line(record.page()),
            Layout::Table if self.records == 1 => {
                output::line(format_args!("{}\n{}", Record::heading(), record.row()))
            }
            Layout::Table => output::line(record.row()),
        }
    }

    /// Under `--check`, compares `analysis` with the answer that `entry` holds.
    pub fn check(&mut self, entry: &Entry, analysis: &Analysis) {
        let claim = entry.answer.as_ref().map(|answer| (&entry.position, answer, analysis));
        self.compare(&entry.origin, claim);
    }

    /// Under `--check`, compares an answer from `origin` with what is proven of its position.
    pub fn compare(
        &mut self,
        origin: impl Display,
        claim: Option<(&Position, &Answer, &Analysis)>,
    ) {
        let Some(check) = &mut self.check else { return };
        let Some((position, answer, analysis)) = claim else {
            check.unanswered += 1;
            if check.unanswered == 1 {
                progress::note(format_args!("warning: {origin}: no answer to check"));
            }
            return;
        };
        let moves = analysis.moves.as_deref().unwrap_or_default();
        match answer.contradiction(position, analysis.bounds, analysis.best, moves) {
            None => check.right += 1,
            Some(how) => {
                check.wrong += 1;
                progress::note(format_args!("mismatch: {origin}: {how}"));
                self.status = self.status.max(Status::Failed);
            }
        }
    }

    /// Reports an entry that could not be read.
    pub fn bad(&mut self, bad: &BadEntry) -> Result<()> {
        self.error(bad.id, bad, if bad.is_io() { Status::Failed } else { Status::BadInput })
    }

    /// Reports that entry `id` has no result, and makes the exit status at least `status`.
    pub fn error(&mut self, id: u64, cause: impl Display, status: Status) -> Result<()> {
        #[derive(serde::Serialize)]
        struct Json {
            id: u64,
            error: String,
        }
        self.status = self.status.max(status);
        progress::note(format_args!("error: {cause}"));
        match self.layout {
            Layout::Json => output::json(&Json { id, error: cause.to_string() }),
            Layout::Page | Layout::Table => Ok(()),
        }
    }

    /// As [`finish`](Self::finish), for a command that settles every entry if its budget allows.
    pub fn finish_within_budget(self) -> Result<Status> {
        let (unsettled, records) = (self.unsettled, self.records);
        let status = self.finish()?;
        if unsettled == 0 {
            return Ok(status);
        }
        let [unsettled, records] = [unsettled, records].map(output::count);
        progress::note(format_args!("the budget ran out with {unsettled} of {records} unsettled"));
        Ok(status.max(Status::Unsettled))
    }

    /// Prints the totals, and gives the exit status.
    pub fn finish(self) -> Result<Status> {
        if self.layout == Layout::Table && self.records > 1 {
            let (records, nodes) = (output::count(self.records), output::count(self.nodes));
            let (seconds, rate) = (self.seconds, output::rate(self.nodes, self.seconds));
            output::line(format!(
                "{records} positions, {nodes} nodes in {seconds:.3} s ({rate}/s)"
            ))?;
        }
        let Some(Check { right, wrong, unanswered }) = self.check else { return Ok(self.status) };
        if right + wrong == 0 && unanswered > 0 {
            progress::note(
                "error: --check found no answer in the input (a WTHOR file has them at one \
                 number of empties, usually --empties 24)",
            );
            return Ok(self.status.max(Status::BadInput));
        }
        progress::note(format!("check: {right} right, {wrong} wrong, {unanswered} with no answer"));
        Ok(self.status)
    }
}
