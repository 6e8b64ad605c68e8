//! Saving a run between stages: a line that names the recipe and the stages done, then the weights.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{Recipe, TrainError};
use crate::{eval::Weights, formats::replace_file, game::Size, kernel::Pages};

pub(super) struct Checkpoint {
    path: PathBuf,
    out: PathBuf,
    size: Size,
    recipe: String,
}

impl Checkpoint {
    /// The checkpoint of a run that will write `out`.
    pub fn beside(out: &Path, recipe: &Recipe) -> Self {
        let mut path = out.as_os_str().to_owned();
        path.push(".partial");
        let Recipe { size, seed, samples, corpus } = recipe;
        let recipe =
            format!("{size} seed {seed} samples {samples} games {:016x} stages ", corpus.digest());
        Self { path: path.into(), out: out.into(), size: *size, recipe }
    }

    /// The number of stages done and their weights, if a run has begun.
    pub fn load(&self) -> Result<Option<(usize, Pages<Weights>)>, TrainError> {
        let failed = |error| TrainError::File(self.path.clone(), error);
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(failed)?,
        };
        let parts = bytes.strip_prefix(self.recipe.as_bytes()).and_then(|rest| {
            let (stages, weights) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')?);
            Some((str::from_utf8(stages).ok()?.parse().ok()?, &weights[1..]))
        });
        let (stages, weights) = parts.ok_or_else(|| TrainError::OtherRecipe(self.path.clone()))?;
        Ok(Some((stages, Weights::read(weights, self.size).map_err(failed)?)))
    }

    pub fn save(&self, stages: usize, weights: &Weights) -> Result<(), TrainError> {
        replace(&self.path, |mut file| {
            writeln!(file, "{}{stages}", self.recipe)?;
            weights.write(file, self.size, 1)
        })
    }

    /// Writes the result and removes the checkpoint.
    pub fn finish(self, weights: &Weights) -> Result<(), TrainError> {
        replace(&self.out, |file| weights.write(file, self.size, 15))?;
        fs::remove_file(&self.path).map_err(|error| TrainError::File(self.path, error))
    }
}

/// Puts a new file at `path`, whole or not at all.
fn replace(path: &Path, write: impl FnOnce(&fs::File) -> io::Result<()>) -> Result<(), TrainError> {
    replace_file(path, write).map_err(|error| TrainError::File(path.into(), error))
}
