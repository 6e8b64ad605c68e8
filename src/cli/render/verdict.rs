//! What `verify` found, as JSON and for people.

use anyhow::Result;
use serde::Serialize;

use super::output::{self, OutputArgs, count};
use crate::{
    certificate::{Counts, Root, Shard, Tally},
    game::Bounds,
};

/// The most roots, and the most missing shards, that people are shown.
const MOST_SHOWN: usize = 20;

pub struct Verdict {
    /// Why the certificate is invalid, if it is.
    pub fault: Option<String>,
    pub roots: Vec<Root>,
    pub counts: Counts,
    /// That of the file, if it was read to its end.
    pub digest: Option<String>,
    pub shard: Shard,
    pub tally: Tally,
    pub solver: Option<String>,
    /// The seed of a sample.
    pub seed: Option<u64>,
    /// Under `--collect`, the shards that are still to run.
    pub missing: Option<Vec<Shard>>,
}

/// What a certificate says, which `certificate` and `verify` both print.
#[derive(Serialize)]
pub struct Summary<'a> {
    /// The root, if there is only one.
    #[serde(flatten)]
    root: RootJson<'a>,
    records: u64,
    leaves: u64,
    imported: u64,
    #[serde(serialize_with = "serialize_roots")]
    roots: &'a [Root],
}

#[derive(Default, Serialize)]
struct RootJson<'a> {
    position: Option<String>,
    #[serde(flatten)]
    bounds: BoundsJson,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    moves: Vec<MoveJson<'a>>,
}

#[derive(Default, Serialize)]
struct BoundsJson {
    lower: Option<i32>,
    upper: Option<i32>,
}

#[derive(Serialize)]
struct MoveJson<'a> {
    r#move: &'a str,
    #[serde(flatten)]
    bounds: BoundsJson,
}

impl From<Bounds> for BoundsJson {
    fn from(bounds: Bounds) -> Self {
        Self { lower: Some(bounds.lower().discs()), upper: Some(bounds.upper().discs()) }
    }
}

impl<'a> From<&'a Root> for RootJson<'a> {
    fn from(root: &'a Root) -> Self {
        let moves = root.moves.iter();
        Self {
            position: Some(root.position.to_string()),
            bounds: root.bounds.into(),
            moves: moves
                .map(|(name, it)| MoveJson { r#move: name, bounds: (*it).into() })
                .collect(),
        }
    }
}

fn serialize_roots<S: serde::Serializer>(roots: &[Root], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(roots.iter().map(RootJson::from))
}

impl<'a> Summary<'a> {
    pub fn new(roots: &'a [Root], Counts { records, leaves, imported }: Counts) -> Self {
        let root = if let [only] = roots { only.into() } else { RootJson::default() };
        Self { root, records, leaves, imported, roots }
    }
}

/// The same for people.
pub fn describe(roots: &[Root], Counts { records, leaves, imported }: Counts) -> String {
    let mut lines = Vec::new();
    if let [root] = roots {
        lines.push(format!("Position  {}\nValue     {}", root.position, root.bounds));
        lines.extend(root.moves.iter().map(|(name, bounds)| format!("Move {name:<5}{bounds}")));
    } else {
        lines.push(format!("Roots     {}", count(roots.len() as u64)));
        let shown = roots.iter().take(MOST_SHOWN);
        lines.extend(shown.map(|root| format!("          {} {:>8}", root.position, root.bounds)));
        lines.extend((roots.len() > MOST_SHOWN).then(|| "          … (--json lists all)".into()));
    }
    let [records, leaves, imported] = [records, leaves, imported].map(count);
    lines.push(format!("Records   {records}\nLeaves    {leaves}, of which {imported} imported"));
    lines.join("\n")
}

#[derive(Serialize)]
struct Json<'a> {
    /// `None` if nothing is wrong so far, but some leaves of the shard are unchecked.
    valid: Option<bool>,
    complete: bool,
    digest: Option<&'a str>,
    #[serde(flatten)]
    shard: Shard,
    solver: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    #[serde(flatten)]
    tally: Tally,
    #[serde(skip_serializing_if = "Option::is_none")]
    missing: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    #[serde(flatten)]
    summary: Summary<'a>,
}

impl Verdict {
    /// The verdict on `shard` before anything is read.
    pub fn new(shard: Shard) -> Self {
        let (fault, roots, counts, digest, tally, solver, seed, missing) = Default::default();
        Self { fault, roots, counts, digest, shard, tally, solver, seed, missing }
    }

    /// The leaves that were not solved again.
    fn assumed(&self) -> u64 {
        self.counts.leaves.saturating_sub(self.tally.resolved)
    }

    /// The leaves of its own shard that were not solved again.
    pub fn unchecked(&self) -> u64 {
        self.shard.share_of(self.counts.leaves).saturating_sub(self.tally.resolved)
    }

    pub fn print(&self, format: OutputArgs) -> Result<()> {
        let valid = self.fault.is_none();
        if !format.json {
            return if valid { output::line(self.page()) } else { Ok(()) };
        }
        let mut summary = Summary::new(&self.roots, self.counts);
        if !valid {
            // The bounds of an invalid certificate are not shown, lest they be taken for proven.
            summary.root = RootJson { position: summary.root.position, ..RootJson::default() };
            summary.roots = &[];
        }
        let [seconds, slowest_seconds] =
            [self.tally.seconds, self.tally.slowest_seconds].map(|it| (it * 1e6).round() / 1e6);
        output::json(&Json {
            valid: (!valid || self.unchecked() == 0).then_some(valid),
            complete: valid && self.assumed() == 0,
            digest: self.digest.as_deref(),
            shard: self.shard,
            solver: self.solver.as_deref(),
            seed: self.seed,
            tally: Tally { seconds, slowest_seconds, ..self.tally },
            missing: self.missing.as_ref().map(|it| it.iter().map(Shard::to_string).collect()),
            error: self.fault.as_deref(),
            summary,
        })
    }

    fn page(&self) -> String {
        let Tally { resolved, nodes, seconds, slowest_seconds } = self.tally;
        let verdict = match self.assumed() {
            0 => "proven: the structure is valid, and every leaf was solved again".to_owned(),
            _ if self.unchecked() == 0 => format!(
                "shard {} holds, and so does the structure; --collect makes all the shards a proof",
                self.shard
            ),
            _ if resolved == 0 => "not yet a proof: the structure is valid, but no leaf was \
                                   solved again: all are assumed"
                .to_owned(),
            assumed => format!(
                "not yet a proof: the structure is valid, but {} of the leaves are assumed, and a \
                 part is not a proof",
                count(assumed)
            ),
        };
        let mut lines = vec![format!("Verdict   {verdict}"), describe(&self.roots, self.counts)];
        lines.extend(self.digest.iter().map(|digest| format!("SHA-256   {digest}")));
        lines.extend((self.shard != Shard::WHOLE).then(|| format!("Shard     {}", self.shard)));
        if let Some(solver) = &self.solver {
            let (resolved, nodes) = (count(resolved), count(nodes));
            let sample = self.seed.map(|seed| format!(", drawn with --seed {seed}"));
            lines.push(format!(
                "Resolved  {resolved} by {solver}{}: {nodes} nodes in {seconds:.3} s, the slowest \
                 in {slowest_seconds:.3} s",
                sample.unwrap_or_default(),
            ));
        }
        if let Some(missing) = self.missing.as_ref().filter(|missing| !missing.is_empty()) {
            let shown = Vec::from_iter(missing.iter().take(MOST_SHOWN).map(Shard::to_string));
            let more = if missing.len() > MOST_SHOWN { " … (--json lists all)" } else { "" };
            lines.push(format!("Missing   {}{more}", shown.join(" ")));
        }
        lines.join("\n")
    }
}
