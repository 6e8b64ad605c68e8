//! Running an Edax binary on a batch of positions.

use std::{
    fs::{self, File},
    io,
    num::NonZeroUsize,
    ops::RangeInclusive,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use super::{Timing, report};
use crate::{
    game::{Goal, Position},
    search::Control,
    system::terminal::printable,
};

/// The bytes of Edax's three tables together for each unit of `2^h`.
const BYTES_PER_SLOT: u64 = 27;

/// The values of `-h` that Edax accepts.
const HASH_BITS: RangeInclusive<u32> = 10..=30;

/// Why the peer gave no usable answer.
#[derive(Debug, thiserror::Error)]
pub(crate) enum PeerError {
    #[error("cannot run the peer {0}: {1}")]
    Run(String, io::Error),
    #[error("the peer failed ({0}): {1}")]
    Failed(std::process::ExitStatus, String),
    #[error("the peer cannot use the same settings, so the comparison would be unfair: {0}")]
    Unfair(String),
    #[error("the peer answered {answered} of {asked} positions; is it Edax?")]
    Count { answered: usize, asked: usize },
    #[error("the peer's answer for {position} {problem}: `{row}`")]
    Answer { position: Position, problem: &'static str, row: String },
}

/// An Edax binary and its settings.
#[derive(Clone, Debug)]
pub(crate) struct Peer {
    program: PathBuf,
    weights: Option<PathBuf>,
    threads: NonZeroUsize,
    hash_bits: u32,
}

impl Peer {
    /// A peer with the largest table that fits in `hash_bytes`, unless even its smallest does not.
    /// Without `weights`, they are looked for where Edax's releases have them.
    pub fn new(
        program: &Path,
        weights: Option<&Path>,
        threads: NonZeroUsize,
        hash_bytes: u64,
    ) -> Option<Self> {
        let hash_bits = HASH_BITS.rev().find(|bits| BYTES_PER_SLOT << bits <= hash_bytes)?;
        let beside = program.ancestors().skip(1).take(2).map(|folder| folder.join("data/eval.dat"));
        let weights =
            weights.map(Path::to_owned).or_else(|| beside.into_iter().find(|path| path.is_file()));
        Some(Self { program: program.to_owned(), weights, threads, hash_bits })
    }

    /// The size of its tables.
    pub fn hash_bytes(&self) -> u64 {
        BYTES_PER_SLOT << self.hash_bits
    }

    /// Its answers for 8x8 `positions`, or `None` if `control` stopped it.
    pub fn solve(
        &self,
        positions: &[Position],
        goal: Goal,
        control: &Control,
    ) -> Result<Option<Vec<Timing>>, PeerError> {
        let run = self.run(positions, goal, control);
        let Some((status, output, messages)) =
            run.map_err(|error| PeerError::Run(self.program.display().to_string(), error))?
        else {
            return Ok(None);
        };
        if let Some(line) = messages.lines().find(|line| line.contains("out of range")) {
            return Err(PeerError::Unfair(printable(line.trim())));
        }
        if !status.success() {
            let last =
                messages.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("no message");
            let hint =
                if last.contains("eval") { "; name its weights with --peer-eval" } else { "" };
            return Err(PeerError::Failed(status, printable(last.trim()) + hint));
        }
        report::parse(&output, positions, goal).map(Some)
    }

    /// Its exit status, standard output and standard error.
    fn run(
        &self,
        positions: &[Position],
        goal: Goal,
        control: &Control,
    ) -> io::Result<Option<(std::process::ExitStatus, String, String)>> {
        if control.is_cancelled() {
            return Ok(None);
        }
        let folder = tempfile::tempdir()?;
        let [problems, output, messages] =
            ["problems.obf", "output", "messages"].map(|name| folder.path().join(name));
        fs::write(
            &problems,
            positions.iter().map(|position| format!("{position};\n")).collect::<String>(),
        )?;
        let (alpha, beta) = report::window(goal);
        let mut command = Command::new(&self.program);
        if let Some(weights) = &self.weights {
            command.arg("-eval-file").arg(weights);
        }
        command.args([
            "-l",
            "60",
            "-n",
            &self.threads.to_string(),
            "-h",
            &self.hash_bits.to_string(),
        ]);
        command
            .args(["-alpha", &alpha.to_string(), "-beta", &beta.to_string(), "-solve"])
            .arg(&problems);
        command
            .stdin(Stdio::null())
            .stdout(File::create(&output)?)
            .stderr(File::create(&messages)?);
        let mut child = command.spawn()?;
        let status = loop {
            if control.is_cancelled() {
                child.kill()?;
                return child.wait().map(|_| None);
            }
            let status = child.try_wait()?;
            // The pause also lets a Ctrl-C that ended the peer reach this process's handler.
            std::thread::sleep(Duration::from_millis(50));
            if let Some(status) = status.filter(|_| !control.is_cancelled()) {
                break status;
            }
        };
        let read = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Some((status, read(&output)?, read(&messages)?)))
    }
}

#[test]
fn the_table_is_the_largest_that_fits() {
    let bytes = |hash| {
        Peer::new("edax".as_ref(), None, NonZeroUsize::MIN, hash).map(|peer| peer.hash_bytes())
    };
    assert_eq!(bytes(512 << 20), Some(432 << 20));
    assert_eq!(bytes(432 << 20), Some(432 << 20));
    assert_eq!(bytes((432 << 20) - 1), Some(216 << 20));
    assert_eq!(bytes(20_000), None);
}
