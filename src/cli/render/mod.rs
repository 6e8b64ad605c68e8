//! What commands print: records, tables and the progress of a job.

#[cfg(feature = "cluster")]
pub mod batch;
pub mod bench_table;
mod bursts;
pub mod destination;
#[cfg(feature = "cluster")]
pub mod follow;
#[cfg(feature = "cluster")]
pub mod job_table;
pub mod output;
#[cfg(feature = "cluster")]
pub mod plan_report;
pub mod record;
pub mod report;
pub mod review_table;
pub mod rough;
pub mod summary_table;
pub mod survey_table;
pub mod verdict;
