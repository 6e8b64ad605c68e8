//! Adding up the verdicts of shards, to see whether every leaf has been solved again.
//!
//! Verdicts are not signed, so they are as trustworthy as those who ran the shards.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{BufReader, Read},
    num::NonZeroU64,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;

use super::{Shard, Tally};
use crate::system::terminal::printable;

/// The part of `verify --json` that counts here.
#[derive(Deserialize)]
struct ShardVerdict {
    valid: Option<bool>,
    digest: Option<String>,
    shard: Option<u64>,
    shards: Option<NonZeroU64>,
    solver: Option<String>,
    resolved: u64,
    nodes: u64,
    seconds: f64,
    slowest_seconds: f64,
    error: Option<String>,
}

/// The verdicts on one certificate.
pub(crate) struct Collection {
    digest: String,
    leaves: u64,
    /// For each number of shards, those from 1 whose leaves have all held.
    finished: BTreeMap<NonZeroU64, BTreeSet<u64>>,
    solvers: BTreeSet<String>,
    search: Tally,
    /// The first fault that a verdict has found in the certificate.
    pub fault: Option<String>,
}

impl Collection {
    /// No verdicts yet, on the file that has `digest` and so many `leaves`.
    pub fn new(digest: &str, leaves: u64) -> Self {
        let (finished, solvers, search, fault) = Default::default();
        Self { digest: digest.to_owned(), leaves, finished, solvers, search, fault }
    }

    /// Takes in every verdict in `file`, and returns why any of them does not count.
    pub fn read(&mut self, file: impl Read) -> Result<Vec<String>, serde_json::Error> {
        let text = BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(file));
        let mut remarks = vec!["it is empty".to_owned()];
        for (place, verdict) in serde_json::Deserializer::from_reader(text).into_iter().enumerate()
        {
            if place == 0 {
                remarks.clear();
            }
            remarks.extend(self.add(verdict?).err());
        }
        Ok(remarks)
    }

    fn add(&mut self, verdict: ShardVerdict) -> Result<(), String> {
        let ShardVerdict { resolved, nodes, seconds, slowest_seconds, .. } = verdict;
        let (Some(digest), Some(index), Some(count)) =
            (verdict.digest, verdict.shard, verdict.shards)
        else {
            return Err("a verdict does not name its certificate and its shard".to_owned());
        };
        let shard = Shard { index, count };
        if digest != self.digest {
            return Err(format!("the verdict on shard {shard} is about another certificate"));
        }
        if verdict.valid == Some(false) {
            let fault = printable(&verdict.error.unwrap_or_default());
            self.fault.get_or_insert(format!("{fault} (found by shard {shard})"));
            return Ok(());
        }
        let share = shard.share_of(self.leaves);
        if index > count.get() || resolved != share {
            return Err(format!("shard {shard} has solved {resolved} of its {share} leaves"));
        }
        if self.finished.entry(count).or_default().insert(shard.number()) {
            self.solvers.extend(verdict.solver.as_deref().map(printable));
            self.search.add(Tally { resolved, nodes, seconds, slowest_seconds });
        }
        Ok(())
    }

    /// The leaves that are covered, each counted once, and the search of the shards.
    pub fn tally(&self) -> Tally {
        Tally { resolved: self.leaves - self.uncovered().count() as u64, ..self.search }
    }

    /// Who solved the leaves.
    pub fn solver(&self) -> Option<String> {
        let names = Vec::from_iter(self.solvers.iter().map(String::as_str));
        (!names.is_empty()).then(|| names.join(" and "))
    }

    /// The shards that are still to run, among as many as most of the verdicts have.
    pub fn missing(&self) -> Vec<Shard> {
        let usual = self.finished.iter().max_by_key(|(_, shards)| shards.len());
        let count = usual.map_or(NonZeroU64::MIN, |(&count, _)| count);
        let mut numbers = BTreeSet::new();
        numbers.extend(self.uncovered().map(|leaf| leaf % count + 1));
        numbers.into_iter().map(|index| Shard { index, count }).collect()
    }

    /// The places from 0 of the leaves that no finished shard has.
    fn uncovered(&self) -> impl Iterator<Item = u64> {
        (0..self.leaves).filter(|&leaf| {
            !self.finished.iter().any(|(&count, shards)| shards.contains(&(leaf % count + 1)))
        })
    }
}
