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
    assert!(four["workers"] == 4 && four["speed_up"].as_f64() > Some(1.0), "{four}");
    for command in [&scale, "simulate faults --seeds 1"] {
        assert!(site.start(command).ends_with(0).output().starts_with("Simulated:"));
    }
    site.assert_fails("simulate scale start --size 6", 2, "8x8 only");
    site.assert_fails(&format!("simulate fit {} --sample 2", game(12)), 1, "too small");
}
