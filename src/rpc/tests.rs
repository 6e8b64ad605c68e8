use std::time::Duration;

use super::*;
use crate::{
    game::{Bounds, Goal, Position, Score, Size, naive},
    search::Estimate,
    work::{Call, Claim, Opinion, Prediction, Proof, Report, Unit, WorkerInfo},
};

fn call_about(position: Position) -> Call {
    let best = position.children().last().map(|(turn, _)| turn);
    let bounds = Bounds::exact(position.final_score().or(Score::new(2)).unwrap());
    let claim = Claim { position, goal: Goal::WIN_DRAW_LOSS };
    let unit = Unit { id: 1, claim, proof_nodes: 2, scout_nodes: 3 };
    let report = Report {
        unit,
        nodes: 4,
        time: Duration::from_micros(5),
        proofs: vec![Proof::new(position, bounds, best).unwrap()],
        opinions: vec![Opinion {
            prediction: Some(Prediction {
                threshold: -2,
                nodes_if_yes: 3e9,
                nodes_if_no: 8e9,
                chance: 0.75,
                effort: 5,
            }),
            ..Opinion::new(position, Estimate { discs: 0, best }, 9)
        }],
    };
    let worker = WorkerInfo { session: 6, name: "näme".into(), build: "build".into(), threads: 7 };
    let held = vec![(Unit { id: 8, ..unit }, 9)];
    let trail = vec![(position, best)];
    let checkpoint =
        Some(crate::work::Checkpoint { claim, nodes: 11, proofs: report.proofs.clone(), trail });
    Call { worker, sequence: 10, held, reports: vec![report], checkpoint, is_leaving: true }
}

#[test]
fn a_call_survives_the_wire() {
    for call in naive::positions(31, 0..=64).take(500).map(call_about) {
        assert_eq!(Call::try_from(wire::ExchangeRequest::from(call.clone())), Ok(call));
    }
}

#[test]
fn every_missing_or_impossible_field_of_a_call_is_refused() {
    type Request = wire::ExchangeRequest;
    fn proof(request: &mut Request) -> &mut wire::Proof {
        &mut request.reports[0].proofs[0]
    }
    fn bounds(request: &mut Request) -> &mut wire::Bounds {
        proof(request).bounds.as_mut().unwrap()
    }
    fn position(request: &mut Request) -> &mut wire::Position {
        proof(request).position.as_mut().unwrap()
    }
    fn goal(request: &mut Request) -> &mut wire::Goal {
        request.held[0].unit.as_mut().unwrap().goal.as_mut().unwrap()
    }
    type Fault = fn(&mut Request);
    let faults: [(Fault, &str); 22] = [
        (|r| r.worker = None, "`worker` is missing"),
        (|r| r.worker.as_mut().unwrap().session = 0, "`session` is missing"),
        (|r| r.worker.as_mut().unwrap().name.push('\x1b'), "control characters"),
        (|r| r.worker.as_mut().unwrap().build.clear(), "1 to 128 bytes"),
        (|r| r.held = vec![r.held[0]; 65], "more than 64"),
        (|r| r.held[0].unit = r.reports[0].unit, "listed twice"),
        (|r| r.reports[0].unit = None, "`unit` is missing"),
        (|r| r.reports[0].opinions[0].discs = None, "`discs` is missing"),
        (|r| goal(r).alpha = None, "`alpha` is missing"),
        (|r| goal(r).beta = Some(-1), "not below beta"),
        (|r| proof(r).bounds = None, "`bounds` is missing"),
        (|r| bounds(r).lower = None, "`lower` is missing"),
        (|r| bounds(r).upper = Some(3), "not two scores"),
        (|r| bounds(r).upper = Some(0), "not two scores"),
        (|r| bounds(r).upper = Some(258), "not two scores"),
        (|r| bounds(r).upper = Some(38), "beyond the size"),
        (|r| proof(r).r#move.clear(), "needs the move"),
        (|r| proof(r).r#move = "pass".into(), "not legal"),
        (|r| position(r).width = 262, "no board"),
        (|r| position(r).mover |= 1, "off the board"),
        (|r| position(r).mover |= position(r).opponent, "overlap"),
        (|r| (position(r).opponent, proof(r).r#move) = (0, String::new()), "finished game"),
    ];
    for (fault, expected) in faults {
        let mut request = Request::from(call_about(Position::start(Size::Six)));
        fault(&mut request);
        let Invalid(refusal) = Call::try_from(request).unwrap_err();
        assert!(refusal.contains(expected), "{refusal:?} lacks {expected:?}");
    }
}

#[test]
fn addresses_are_a_host_and_a_port() {
    for (text, read) in [
        ("node-7:80", "node-7:80"),
        ("http://[::1]:0/", "[::1]:0"),
        ("https://node", "node:443"),
        ("HTTPS://node:80", "node:80"),
    ] {
        assert_eq!(text.parse::<Address>().unwrap().to_string(), read);
    }
    for text in [
        "",
        "node",
        ":80",
        "node:99999",
        "ftp://node:80",
        "https://node:99999",
        "node:80/x",
        "me@node:80",
    ] {
        assert!(text.parse::<Address>().is_err(), "{text}");
    }
    assert_eq!(Address::of_listener(([0, 0, 0, 0], 80).into()).to_string(), "127.0.0.1:80");
}
