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
    (seed, target): (u64, Target),
    out: &Path,
    threads: usize,
    stop_after: usize,
) -> (Result<(), TrainError>, Vec<(Stage, Fit)>) {
    let samples = if matches!(target, Target::Values) { 3000 } else { 1500 };
    let recipe = Recipe { size: Size::Six, seed, samples, corpus: Corpus::default(), target };
    let log = Log { fits: Mutex::default(), stop_after, control: Control::default() };
    let result = train(&recipe, out, NonZeroUsize::new(threads).unwrap(), &log.control, &log);
    (result, log.fits.into_inner().unwrap())
}

#[test]
fn a_stopped_run_resumes_to_the_same_weights_and_they_have_learned() {
    let folder = tempfile::tempdir().unwrap();
    let (whole, resumed) = (folder.path().join("whole"), folder.path().join("resumed"));
    let (result, fits) = run((1, Target::Values), &whole, 2, usize::MAX);
    result.unwrap();
    assert!(fits[..2].iter().all(|(_, fit)| fit.after < 0.9 * fit.before), "{fits:?}");

    assert!(matches!(run((1, Target::Values), &resumed, 1, 3).0, Err(TrainError::Stopped)));
    assert!(!resumed.exists());
    assert!(matches!(
        run((2, Target::Values), &resumed, 1, usize::MAX).0,
        Err(TrainError::OtherRecipe(_))
    ));
    let (result, later) = run((1, Target::Values), &resumed, 3, usize::MAX);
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
fn a_round_of_the_cost_model_resumes_to_the_same_file_and_learns() {
    let folder = tempfile::tempdir().unwrap();
    let (whole, resumed) = (folder.path().join("whole"), folder.path().join("resumed"));
    let first_round = || (1, Target::Costs { from: None });
    let (result, fits) = run(first_round(), &whole, 2, usize::MAX);
    result.unwrap();
    // Only the first phase has real labels. Each later one starts from the network that labels it,
    // so in a round this small it can only be seen to stay close to those.
    let (first, later) = (&fits[0].1, &fits[1..6]);
    assert!(first.after < 0.9 * first.before, "{fits:?}");
    assert!(later.iter().all(|(_, fit)| fit.after < 1.0), "{fits:?}");
    let bytes = std::fs::read(&whole).unwrap();

    assert!(matches!(run(first_round(), &resumed, 1, 2).0, Err(TrainError::Stopped)));
    let from = Some(CostModel::read(&bytes, Size::Six).unwrap());
    let next_round = run((1, Target::Costs { from }), &resumed, 1, usize::MAX);
    assert!(matches!(next_round.0, Err(TrainError::OtherRecipe(_))));
    run(first_round(), &resumed, 3, usize::MAX).0.unwrap();
    assert!(bytes == std::fs::read(&resumed).unwrap());
    assert!(Weights::read(&bytes, Size::Six).is_err());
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
