//! A coordinator whose units take longer than the default.

use super::*;
use crate::{search::Estimate, work::Opinion};

const UNIT_TIME: Duration = Duration::from_secs(600);

fn patient_rig() -> Rig {
    let mut rig = Rig::new(1e5);
    (rig.config.scheduler.unit_time, rig.config.long_poll) =
        (Some(UNIT_TIME), Duration::from_secs(1));
    rig.restart();
    rig
}

#[test]
fn a_call_without_news_is_held_back() {
    let mut rig = patient_rig();
    let call = rig.call(1, &[], Vec::new());
    assert!(rig.round(Event::Call { call, is_confined: false, ticket: () }).is_none());
    rig.now += rig.config.long_poll;
    let Some(Reply::Orders(orders)) = rig.round(None) else { panic!("the call is due") };
    assert_eq!((orders.units, orders.longest_unit), (Vec::new(), Some(4 * UNIT_TIME)));
}

#[test]
fn scouts_grow_with_the_units() {
    let mut rig = patient_rig();
    rig.submit(0, [exact(Position::start(Size::Eight))]);
    let mut unit = rig.work(1, Vec::new())[0];
    for _ in 0..2 {
        let estimate = Estimate { discs: 0, best: None };
        let opinions = vec![Opinion::new(unit.claim.position, estimate, unit.scout_nodes)];
        let (nodes, time) = (unit.scout_nodes, Duration::from_secs(1));
        unit = rig.work(1, vec![Report { unit, nodes, time, proofs: Vec::new(), opinions }])[0];
    }
    assert!(unit.scout_nodes as f64 > 100.0 * rig.config.scheduler.sizes.largest, "{unit:?}");
}
