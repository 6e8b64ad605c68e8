//! What a job has left to do, what that forecast rests on, and how it has changed.

use prost::Message;

use crate::{
    game::{Bounds, Position},
    plan::NodeRange,
    store::{Job, JobId, JobState, Problem, StoreError, Transaction, transaction::Table},
};

/// A job's forecast at one time.
#[derive(Clone, Copy, PartialEq, Message)]
pub(crate) struct Moment {
    /// In milliseconds since 1970.
    #[prost(uint64, tag = "1")]
    pub date: u64,
    /// The nodes spent until then.
    #[prost(uint64, tag = "2")]
    pub nodes: u64,
    #[prost(message, required, tag = "3")]
    pub left: NodeRange,
    /// Real over predicted cost of the finished parts, once there are any.
    #[prost(double, optional, tag = "4")]
    pub cost_ratio: Option<f64>,
}

/// Sums over some parts of a proof, each weighted so that a large part's prediction counts as 1.
#[derive(Clone, Copy, PartialEq, Message)]
pub(crate) struct Stratum {
    /// Their costs as predicted before any work on them.
    #[prost(float, tag = "1")]
    pub predicted: f32,
    /// What they took until they were settled or split.
    #[prost(float, tag = "2")]
    pub spent: f32,
    /// The predicted costs of the parts into which they were split.
    #[prost(float, tag = "3")]
    pub passed_on: f32,
}

/// How a job's predictions have come true. `schedule/ratios.rs` draws the conclusions.
#[derive(Clone, PartialEq, Message)]
pub(crate) struct Measurements {
    /// All the parts that were measured, by their distance from the end of the game.
    #[prost(message, repeated, tag = "1")]
    pub levels: Vec<Stratum>,
    /// Those of them that were predicted to fit in a unit.
    #[prost(message, required, tag = "2")]
    pub units: Stratum,
    /// The latest forecast over the cost model's prediction for the same entries.
    #[prost(double, optional, tag = "3")]
    pub correction: Option<f64>,
    /// The nodes of the units that were timed, and their seconds times their workers' threads.
    #[prost(double, tag = "4")]
    pub timed_nodes: f64,
    #[prost(double, tag = "5")]
    pub core_seconds: f64,
}

impl Job {
    /// Whether it is running, or is stopped in a way that it may go on from.
    pub fn is_unfinished(&self) -> bool {
        !self.state().is_final() || self.is_out_of_budget
    }

    /// The search that it should still take. Every command and page shows this one figure.
    pub fn left(&self) -> NodeRange {
        if self.is_unfinished() { self.latest.left } else { NodeRange::default() }
    }

    /// The nodes a second of one of its workers' threads, once a unit has come back.
    pub fn core_speed(&self) -> Option<f64> {
        Some(self.measured.timed_nodes / self.measured.core_seconds).filter(|it| it.is_normal())
    }
}

fn history_key(job: JobId) -> Vec<u8> {
    [&b"history/"[..], &job.to_be_bytes()].concat()
}

impl Transaction<'_> {
    /// Adds to the history of `job`, in place of any moment with as many nodes spent.
    pub fn add_moment(&mut self, job: JobId, moment: &Moment) {
        let key = [history_key(job), moment.nodes.to_be_bytes().to_vec()].concat();
        self.write(Table::Meta, key, moment.encode_to_vec());
    }

    /// The forecasts of the job `id`, if there is one, ending in its latest.
    pub fn history(&self, id: JobId) -> Result<Option<Vec<Moment>>, StoreError> {
        let Some(Job { latest, .. }) = self.job(id)? else { return Ok(None) };
        let mut moments = Vec::new();
        for (_, value) in self.scan(Table::Meta, &history_key(id))? {
            let moment = Moment::decode(&*value)
                .map_err(|_| StoreError::Damaged(format!("the history of job {id}")))?;
            moments.extend((moment.nodes < latest.nodes).then_some(moment));
        }
        moments.extend((latest != Moment::default()).then_some(latest));
        Ok(Some(moments))
    }

    /// The unfinished jobs that have a forecast, the running ones first and then the newest.
    pub fn forecast_jobs(&self) -> Result<Vec<(JobId, Job)>, StoreError> {
        let mut jobs = Vec::new();
        for id in (1..=self.last_job()?).rev() {
            jobs.extend(self.job(id)?.filter(|job| job.left().nodes > 0.0).map(|job| (id, job)));
        }
        jobs.sort_by_key(|(_, job)| job.state() != JobState::Running);
        Ok(jobs)
    }

    /// The first of `jobs` whose entries ask just `problems`, up to symmetry and perfect lines.
    pub fn job_asking<'a>(
        &self,
        jobs: &'a [(JobId, Job)],
        problems: &[Problem],
    ) -> Result<Option<&'a (JobId, Job)>, StoreError> {
        let gist = |Problem { position, question }: &Problem| -> (Position, _, bool) {
            let thresholds = question.goal.open_thresholds(Bounds::unknown(position.size()));
            (position.canonical().0, thresholds, question.all_moves)
        };
        'jobs: for found @ (id, _) in jobs.iter().filter(|it| it.1.entries == problems.len() as u64)
        {
            for (index, problem) in (0..).zip(problems) {
                if gist(&self.entry(*id, index)?.problem) != gist(problem) {
                    continue 'jobs;
                }
            }
            return Ok(Some(found));
        }
        Ok(None)
    }
}
