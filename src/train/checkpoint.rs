//! Saving a run between stages: a line that names the recipe and the stages done, then the weights.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use xxhash_rust::xxh3::xxh3_64;

use super::{Recipe, Target, TrainError};
use crate::{eval::Model, game::Size, kernel::Pages, system::writing::replace_file};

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
        let Recipe { size, seed, samples, corpus, target } = recipe;
        let target = match target {
            Target::Values => String::new(),
            Target::Costs { from: None } => "costs ".to_owned(),
            Target::Costs { from: Some(model) } => {
                format!("costs from {:016x} ", xxh3_64(bytemuck::bytes_of(&model[0])))
            }
        };
        let games = corpus.digest();
        let recipe =
            format!("{target}{size} seed {seed} samples {samples} games {games:016x} stages ");
        Self { path: path.into(), out: out.into(), size: *size, recipe }
    }

    /// The number of stages done and their weights, if a run has begun.
    pub fn load<M: Model>(&self) -> Result<Option<(usize, Pages<M>)>, TrainError> {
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
        Ok(Some((stages, M::read(weights, self.size).map_err(failed)?)))
    }

    pub fn save(&self, stages: usize, weights: &impl Model) -> Result<(), TrainError> {
        replace(&self.path, |mut file| {
            writeln!(file, "{}{stages}", self.recipe)?;
            weights.write(file, self.size, 1)
        })
    }

    /// Writes the result and removes the checkpoint.
    pub fn finish(self, weights: &impl Model) -> Result<(), TrainError> {
        replace(&self.out, |file| weights.write(file, self.size, 15))?;
        fs::remove_file(&self.path).map_err(|error| TrainError::File(self.path, error))
    }
}

/// Puts a new file at `path`, whole or not at all.
fn replace(path: &Path, write: impl FnOnce(&fs::File) -> io::Result<()>) -> Result<(), TrainError> {
    replace_file(path, write).map_err(|error| TrainError::File(path.into(), error))
}
