//! Measures a database of many positions: size, import, lookups, queries over gRPC, revocation.
//!
//! `scripts/cargo bench --bench database -- [POSITIONS [DIR]]`. It makes 50 million positions by
//! default, in about 2 GB of scratch space. A given DIR keeps the rows for the next run.

mod process;
mod proof;
mod remote;

use std::{
    fs,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use outflank::{Bounds, Database, Position};
use process::{outflank, run};

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let rows: u64 = arguments.next().map_or(Ok(50_000_000), |rows| rows.parse())?;
    let scratch = tempfile::tempdir()?;
    let folder = arguments.next().map_or(scratch.path().to_owned(), PathBuf::from);
    let (db, sample) = (scratch.path().join("db"), folder.join("sample.txt"));
    if !sample.exists() {
        fs::create_dir_all(&folder)?;
        proof::write(&folder, rows, &sample)?;
    }
    let import =
        run(outflank().args(["db", "import", "--db"]).arg(&db).args(proof::files(&folder)))?;
    println!("import: {:.0} rows/s, {}", rows as f64 / import.seconds, import.memory);
    print_size(&db)?;

    let text = fs::read_to_string(&sample)?;
    let mut positions = text.lines().map(str::parse).collect::<Result<Vec<Position>, _>>()?;
    drop(text);
    let query =
        |input: &Path| run(outflank().args(["query", "--json", "--db"]).arg(&db).arg(input));
    let first = query(positions[0].to_string().as_ref())?;
    println!("first answer: {:.3} s from start to exit", first.seconds);
    fastrand::Rng::with_seed(2).shuffle(&mut positions);
    positions.truncate(500_000);
    look_up(&db, &positions)?;
    let revoked = &proof::files(&folder)[0];
    let name = revoked.file_name().context("a file has a name")?;
    remote::measure(&db, &positions[..positions.len().min(10_000)], name)
}

fn print_size(db: &Path) -> Result<()> {
    let stats = outflank().args(["db", "stats", "--json", "--db"]).arg(db).output()?;
    let stats: serde_json::Value = serde_json::from_slice(&stats.stdout)?;
    let [positions, bytes] = ["positions", "bytes"].map(|name| stats[name].as_f64());
    let (positions, bytes) = positions.zip(bytes).context("`db stats` gave no figures")?;
    println!("size: {positions} positions, {:.2} bytes each", bytes / positions);
    Ok(())
}

/// Times lookups of stored positions from all over the database, in random order: first with an
/// empty cache, then of other positions, and last of a few whose blocks stay in the cache.
fn look_up(db: &Path, positions: &[Position]) -> Result<()> {
    let database = Database::open_to_read(db)?;
    let (warming, timed) = positions.split_at(positions.len() / 2);
    let few = &timed[..timed.len().min(10_000)];
    let passes =
        [("cold", warming.to_vec()), ("scattered", timed.to_vec()), ("warm", few.repeat(25))];
    for (name, positions) in passes {
        let started = Instant::now();
        for position in &positions {
            ensure!(
                database.stored(position)? != Bounds::unknown(position.size()),
                "{position} is lost"
            );
        }
        let rate = positions.len() as f64 / started.elapsed().as_secs_f64();
        println!("{name} lookups on one thread: {rate:.0}/s");
    }
    println!("lookups: {}", process::peak_memory(std::process::id()).unwrap_or_default());
    Ok(())
}
