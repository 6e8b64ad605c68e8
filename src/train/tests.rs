//! A small run, from end to end.

use std::sync::Mutex;

use rand::SeedableRng;

use super::*;
use crate::game::{Position, Symmetry, naive};

/// Keeps the fits, and cancels once it has `stop_after` of them.
struct Log {
    fits: Mutex<Vec<(Stage, Fit)>>,
    stop_after: usize,
    control: Control,
}

impl Observer for Log {
    fn progress(&self, _: Stage, share: f64) {
        assert!((0.0..=1.0).contains(&share));
    }

    fn finished(&self, stage: Stage, fit: Fit) {
        let mut fits = self.fits.lock().unwrap();
        fits.push((stage, fit));
        if fits.len() == self.stop_after {
            self.control.cancel();
        }
    }
}

fn run(
    seed: u64,
    out: &Path,
    threads: usize,
    stop_after: usize,
) -> (Result<(), TrainError>, Vec<(Stage, Fit)>) {
    let recipe = Recipe {
        size: Size::Six,
        seed,
        samples: 3000,
        corpus: Corpus::default(),
        target: Target::Values,
    };
    let log = Log { fits: Mutex::default(), stop_after, control: Control::default() };
    let result = train(&recipe, out, NonZeroUsize::new(threads).unwrap(), &log.control, &log);
    (result, log.fits.into_inner().unwrap())
}

#[test]
fn a_stopped_run_resumes_to_the_same_weights_and_they_have_learned() {
    let folder = tempfile::tempdir().unwrap();
    let (whole, resumed) = (folder.path().join("whole"), folder.path().join("resumed"));
    let (result, fits) = run(1, &whole, 2, usize::MAX);
    result.unwrap();
    assert!(fits[..2].iter().all(|(_, fit)| fit.after < 0.9 * fit.before), "{fits:?}");

    assert!(matches!(run(1, &resumed, 1, 3).0, Err(TrainError::Stopped)));
    assert!(!resumed.exists());
    assert!(matches!(run(2, &resumed, 1, usize::MAX).0, Err(TrainError::OtherRecipe(_))));
    let (result, later) = run(1, &resumed, 3, usize::MAX);
    result.unwrap();
    assert_eq!((later[0].0, later.len()), (Stage::Values { phase: 3 }, fits.len() - 3));

    let bytes = std::fs::read(&whole).unwrap();
    assert!(bytes == std::fs::read(&resumed).unwrap());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
    assert!(Weights::read(&bytes, Size::Six).is_ok());
    assert!(Weights::read(&bytes, Size::Eight).is_err());
    assert!(Weights::read(&bytes[..bytes.len() - 1], Size::Six).is_err());
}

#[test]
fn a_game_through_an_excluded_position_is_left_out_however_it_is_turned() {
    let mut rng = rand_pcg::Pcg64::seed_from_u64(0);
    let [benchmark, other] =
        [30, 31].map(|empties| naive::random_game(&mut rng, Size::Eight, empties).unwrap());
    let mut corpus = Corpus::excluding([benchmark]);
    for symmetry in Symmetry::all() {
        let turned = Position::from_board(
            symmetry.of_board(benchmark.board()),
            Size::Eight,
            benchmark.side(),
        );
        assert!(!corpus.add(&[other, turned.unwrap()]));
    }
    assert!(corpus.add(&[other]));
}
