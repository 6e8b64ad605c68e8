//! The Rust library's part in `benches/interfaces`, which runs and times it. It also makes that
//! benchmark's inputs.

#[path = "database/proof.rs"]
mod proof;

use std::{
    hint::black_box,
    io::{BufWriter, Write},
    path::Path,
};

use anyhow::{Result, bail};
use outflank::{
    Client, ClientOptions, Control, Database, Goal, Position, Question, Reader, SearchBudget, Size,
    Solver, SolverOptions,
};

/// The positions that go to a database at once.
const BATCH: usize = 4096;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|it| it != "--bench"));
    let control = Control::default();
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        [] => println!("this is run by `python3 benches/interfaces`"),
        ["rows", count, folder] => {
            proof::write(Path::new(folder), count.parse()?, &Path::new(folder).join("sample.txt"))?;
        }
        ["games", count] => games(count.parse()?)?,
        ["read", list] => _ = black_box(read(list)?),
        ["solve", list] => {
            let questions = read(list)?.into_iter().map(|at| (at, Question::new(Goal::EXACT)));
            let mut options = SolverOptions::default();
            options.threads = 1.try_into()?;
            let take = |outcome| _ = black_box(outcome);
            Solver::new(&options)?.solve_each(
                questions,
                &SearchBudget::default(),
                &control,
                take,
            )?;
        }
        ["stored", list, db] => {
            let database = Database::open_to_read(db)?;
            for position in read(list)? {
                black_box(database.stored(&position)?);
            }
        }
        ["query", list, db] => {
            let database = Database::open_to_read(db)?;
            for batch in read(list)?.chunks(BATCH) {
                black_box(database.look_up_each(batch, false)?);
            }
        }
        ["ask", list, address] => {
            let client = Client::new(address, &ClientOptions::default())?;
            black_box(client.query(&read(list)?, false, &control)?);
        }
        _ => bail!("no such task: {arguments:?}"),
    }
    Ok(())
}

fn read(list: &str) -> Result<Vec<Position>> {
    Reader::files([list]).entries().map(|entry| Ok(entry?.position)).collect()
}

/// Prints random games, which are the same on every run, as lists of moves.
fn games(count: usize) -> Result<()> {
    let (mut random, mut out) = (fastrand::Rng::with_seed(1), BufWriter::new(std::io::stdout()));
    for _ in 0..count {
        let mut position = Position::start(Size::Eight);
        while let Some((turn, next)) = random.choice(Vec::from_iter(position.children())) {
            if !position.must_pass() {
                write!(out, "{}", turn.name(Size::Eight))?;
            }
            position = next;
        }
        writeln!(out)?;
    }
    Ok(out.flush()?)
}
