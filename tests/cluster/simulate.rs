//! `simulate`, whose figures must never pass for measurements.

use super::*;

#[test]
fn every_figure_is_labelled_as_simulated() {
    let site = Site::new();
    let faults = site.record("simulate faults --seeds 3 --seed 100");
    assert!(faults["simulated"] == true && faults["seeds"] == 3 && faults["failed"] == 0);
    let scale = format!("simulate scale {} --workers 1,4", game(26));
    let [one, four] = site.records(&scale).try_into().unwrap();
    assert!(one["simulated"] == true && one["speed_up"] == 1.0, "{one}");
    assert!(four["simulated"] == true && four["workers"] == 4, "{four}");
    // One lucky choice can make a lone worker the faster, so speed is judged over several seeds.
    let mut hours = [0.0; 2];
    for seed in 0..4 {
        for (sum, run) in hours.iter_mut().zip(site.records(&format!("{scale} --seed {seed}"))) {
            *sum += run["hours"].as_f64().unwrap();
        }
    }
    assert!(hours[0] > 1.5 * hours[1], "{hours:?}");
    for command in [&scale, "simulate faults --seeds 1"] {
        assert!(site.start(command).ends_with(0).output().starts_with("Simulated:"));
    }
    site.assert_fails("simulate scale start --size 6", 2, "8x8 only");
    site.assert_fails(&format!("simulate fit {} --sample 2", game(12)), 1, "too small");
}
