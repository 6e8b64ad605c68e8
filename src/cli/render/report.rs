//! Prints a command's results and bad entries, applies `--check`, and works out the exit status.

use std::fmt::Display;

use anyhow::Result;
use serde::Serialize;

use super::{
    bursts::Bursts,
    destination::Destination,
    output::{self, Format, OutputArgs, RecordArgs},
    record::Record,
};
use crate::{
    analysis::{Analysis, Question},
    cli::{
        flags::input::InputArgs,
        process::{
            progress,
            status::{Status, UsageError},
        },
    },
    formats::{Answer, BadEntry, Entry, Provenance, RecordEncoder},
    game::Position,
};

enum Layout {
    Json,
    /// A diagram, for one position.
    Page,
    Table,
    /// CSV or Parquet.
    Columns(RecordEncoder),
}

/// Takes results in input order, wherever they were proven.
pub struct Report {
    layout: Layout,
    destination: Destination,
    check: Option<Check>,
    status: Status,
    records: u64,
    /// Whether it has printed a record of a command's own kind.
    has_other: bool,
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
    /// A report on the entries of `input`, for a command that prints result records.
    pub fn open(input: &InputArgs, output: &RecordArgs) -> Result<Self> {
        output.file().map(|path| input.require_safe_output(path)).transpose()?;
        Ok(Self::without_input(output)?.about(input))
    }

    /// As [`open`](Self::open), for records whose entries are not at hand.
    pub fn without_input(output: &RecordArgs) -> Result<Self> {
        let refuse = |why: &str| Err(UsageError(why.to_owned()).into());
        let layout = match output.format()? {
            Format::Table => Layout::Table,
            Format::Json => Layout::Json,
            Format::Csv => Layout::Columns(RecordEncoder::csv()),
            Format::Parquet if output.file().is_none() && *output::IS_TERMINAL => {
                return refuse("Parquet is not for a terminal; give --out FILE");
            }
            #[cfg(feature = "parquet")]
            Format::Parquet => Layout::Columns(RecordEncoder::parquet()),
            #[cfg(not(feature = "parquet"))]
            Format::Parquet => return refuse("this build lacks the `parquet` feature; use CSV"),
        };
        let file = output.file().map(Destination::file).transpose()?;
        Ok(Self::to(file.unwrap_or(Destination::StandardOutput), layout))
    }

    /// A report on the entries of `input`, for a command that prints records of its own kind.
    pub fn new(input: &InputArgs, output: OutputArgs) -> Self {
        let layout = if output.json { Layout::Json } else { Layout::Table };
        Self::to(Destination::StandardOutput, layout).about(input)
    }

    /// The same, for a command whose records may take microseconds and that prints nothing else.
    /// Where someone may be waiting for each record, each is still written by itself.
    pub fn in_bursts(mut self, input: &InputArgs) -> Self {
        let is_awaited = input.each_line || *output::IS_TERMINAL;
        if matches!(self.destination, Destination::StandardOutput) && !is_awaited {
            self.destination = Destination::Bursts(Bursts::default());
        }
        self
    }

    /// The same, with the columns of a review's moves if it writes CSV or Parquet.
    pub fn of_moves(mut self) -> Self {
        if let Layout::Columns(encoder) = &mut self.layout {
            encoder.hold_moves();
        }
        self
    }

    fn to(destination: Destination, layout: Layout) -> Self {
        let (check, records, unsettled, nodes, seconds) = Default::default();
        Self {
            layout,
            destination,
            check,
            status: Status::Done,
            records,
            has_other: false,
            unsettled,
            nodes,
            seconds,
        }
    }

    fn about(mut self, input: &InputArgs) -> Self {
        if matches!(self.layout, Layout::Table) && input.is_one_position() {
            self.layout = Layout::Page;
        }
        Self { check: input.check.then(Check::default), ..self }
    }

    /// Prints the result of `question` about `entry`, and checks it if asked to.
    pub fn result(
        &mut self,
        entry: &Entry,
        question: Question,
        analysis: &Analysis,
        seconds: f64,
    ) -> Result<()> {
        let is_settled = analysis.answers(question);
        self.record(Record { seconds, is_settled, ..Record::of_entry(entry, analysis) })?;
        self.check(entry, analysis);
        Ok(())
    }

    /// Whether people see one position as a diagram, rather than rows of a table.
    pub fn is_page(&self) -> bool {
        matches!(self.layout, Layout::Page)
    }

    /// What people see of `record`, if it is the next one.
    pub fn text(&self, record: &Record<'_>) -> String {
        match self.layout {
            Layout::Json | Layout::Columns(_) => String::new(),
            Layout::Page => record.page(),
            Layout::Table if self.records == 0 => {
                format!("{}\n{}", Record::heading(), record.row())
            }
            Layout::Table => record.row(),
        }
    }

    /// Prints a record.
    pub fn record(&mut self, record: Record<'_>) -> Result<()> {
        let text = self.text(&record);
        self.extended(record, &(), || text)
    }

    /// Prints a record that has the further `fields` of a struct. People see `text` instead.
    pub fn extended(
        &mut self,
        record: Record<'_>,
        fields: &impl Serialize,
        text: impl FnOnce() -> String,
    ) -> Result<()> {
        self.records += 1;
        self.unsettled += u64::from(!record.is_settled);
        self.nodes = self.nodes.saturating_add(record.analysis.nodes);
        self.seconds += record.seconds;
        let json = record.with(fields);
        match &mut self.layout {
            Layout::Json => self.json(&json),
            Layout::Page | Layout::Table => self.line(text()),
            Layout::Columns(encoder) => {
                self.destination.write(&encoder.push(&json, &record.position, record.provenance)?)
            }
        }
    }

    /// Prints a `record` of a command's own kind, unless it writes CSV or Parquet. People see `text`.
    pub fn other(&mut self, record: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        self.has_other = true;
        match self.layout {
            Layout::Json => self.json(record),
            Layout::Page | Layout::Table => self.line(text()),
            Layout::Columns(_) => Ok(()),
        }
    }

    /// Adds a `record` about `position`, if it writes CSV or Parquet.
    pub fn row(
        &mut self,
        record: &impl Serialize,
        position: &Position,
        provenance: &Provenance,
    ) -> Result<()> {
        self.has_other = true;
        let Layout::Columns(encoder) = &mut self.layout else { return Ok(()) };
        self.destination.write(&encoder.push(record, position, Some(provenance))?)
    }

    fn json(&mut self, value: &impl Serialize) -> Result<()> {
        self.line(output::json_text(value)?)
    }

    fn line(&mut self, text: String) -> Result<()> {
        self.destination.write((text + "\n").as_bytes())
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

    /// What was `read`, unless it is a bad entry, which is then reported.
    pub fn good<T>(&mut self, read: Result<T, BadEntry>) -> Result<Option<T>> {
        read.map(Some).or_else(|bad| self.bad(&bad).map(|()| None))
    }

    /// Reports an entry that could not be read.
    pub fn bad(&mut self, bad: &BadEntry) -> Result<()> {
        self.error(bad.id, bad, if bad.is_io() { Status::Failed } else { Status::BadInput })
    }

    /// Reports that entry `id` has no result, and makes the exit status at least `status`.
    pub fn error(&mut self, id: u64, cause: impl Display, status: Status) -> Result<()> {
        #[derive(Serialize)]
        struct Json {
            id: u64,
            error: String,
        }
        self.status = self.status.max(status);
        self.destination.flush()?;
        progress::note(format_args!("error: {cause}"));
        match self.layout {
            Layout::Json => self.json(&Json { id, error: cause.to_string() }),
            // A row of nulls would make pandas read whole columns, bitboards too, as floating point.
            Layout::Page | Layout::Table | Layout::Columns(_) => Ok(()),
        }
    }

    /// Keeps the total time to the `seconds` that have passed, where entries ran side by side.
    pub fn limit_time(&mut self, seconds: f64) {
        self.seconds = self.seconds.min(seconds);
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

    /// Prints the totals, puts the output file in place, and gives the exit status.
    pub fn finish(mut self) -> Result<Status> {
        if matches!(self.layout, Layout::Table) && self.records > 1 {
            let (records, nodes) = (output::count(self.records), output::count(self.nodes));
            let (seconds, rate) = (self.seconds, output::rate(self.nodes, self.seconds));
            self.line(format!("{records} positions, {nodes} nodes in {seconds:.3} s ({rate}/s)"))?;
        }
        let is_csv = matches!(&self.layout, Layout::Columns(encoder) if encoder.is_csv());
        if let Layout::Columns(encoder) = self.layout {
            self.destination.write(&encoder.finish()?)?;
        }
        match self.destination.earlier().filter(|_| self.records == 0 && !self.has_other) {
            Some(path) => {
                let path = path.display();
                progress::note(format_args!(
                    "error: there is no record, so {path} is left as it was"
                ));
                self.status = self.status.max(Status::BadInput);
            }
            None => self.destination.finish(is_csv)?,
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
