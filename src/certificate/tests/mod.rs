//! Certificates are tested as text, which is what the verifier reads once it has decompressed.

mod collecting;
mod forgeries;
mod properties;
mod referee;
mod rules;
#[cfg(feature = "cluster")]
mod writing;

use super::*;
use crate::game::{Bounds, Goal, Position, Score, naive};

/// That the start of 4x4 is -10, with every kind of line. Every later release must verify it.
const FORMAT_1: &[u8] = include_bytes!("../../../tests/data/format-1.cert");

/// The start of 4x4 and the position after b1, as text.
const FORMAT_2: &str = include_str!("../../../tests/data/format-2.cert");

const ALL: Selection = Selection { shard: Shard::WHOLE, most: u64::MAX, seed: 0 };
const NONE: Selection = Selection { most: 0, ..ALL };

fn text_of(file: &[u8]) -> String {
    String::from_utf8(zstd::decode_all(file).unwrap()).unwrap()
}

fn exact(discs: i32) -> Bounds {
    Bounds::exact(Score::new(discs).unwrap())
}

/// A certificate that was accepted, with the leaves that the oracle solved again.
#[derive(Debug, PartialEq)]
struct Accepted {
    roots: Vec<Root>,
    counts: Counts,
    resolved: Vec<(Position, Goal)>,
}

/// Verifies `file` with `capacity` claims in memory.
fn verify_in(file: &[u8], selection: Selection, capacity: usize) -> Result<Accepted, VerifyError> {
    let mut verifier = Verifier::with_capacity(file, capacity)?;
    let (mut confirmed, mut resolved) = (0, Vec::new());
    let solve = |positions: &[Position], goal| {
        resolved.extend(positions.iter().map(|&position| (position, goal)));
        Ok::<_, VerifyError>(positions.iter().map(|leaf| exact(naive::value(leaf))).collect())
    };
    verifier.check(selection, drop)?.resolve(3, 0, solve, |count| {
        confirmed = count;
        Ok(())
    })?;
    assert_eq!(confirmed, resolved.len() as u64);
    Ok(Accepted { roots: verifier.roots().to_vec(), counts: verifier.counts(), resolved })
}

/// Every text that a test verifies is also given to the checker in Python.
fn verify(file: &[u8], selection: Selection) -> Result<Accepted, VerifyError> {
    referee::assert_agrees(file);
    verify_in(file, selection, backlog::CAPACITY)
}

#[test]
fn a_certificate_of_format_1_verifies() {
    let Accepted { roots, counts, resolved } = verify(FORMAT_1, ALL).unwrap();
    let [root] = &roots[..] else { panic!("{roots:?}") };
    assert_eq!((root.position, root.bounds), (Position::start(crate::Size::Four), exact(-10)));
    assert_eq!(counts, Counts { records: 81, leaves: 34, imported: 4 });
    assert_eq!(resolved.len() as u64, counts.leaves);
}

#[test]
fn a_certificate_of_format_2_verifies() {
    let Accepted { roots, counts, resolved } = verify(FORMAT_2.as_bytes(), ALL).unwrap();
    let claims =
        Vec::from_iter(roots.iter().map(|root| (root.bounds.to_string(), root.moves.len())));
    assert_eq!(claims, [("-10..+16".to_owned(), 0), ("-16..+10".to_owned(), 1)]);
    assert_eq!((counts.records, resolved.len()), (5, 3));
}

#[test]
fn a_run_that_goes_on_solves_exactly_the_leaves_that_are_left() {
    let run = |done| {
        let (mut solved, mut marks) = (Vec::new(), Vec::new());
        let leaves = Verifier::open(FORMAT_1).unwrap().check(ALL, drop).unwrap();
        let solve = |positions: &[Position], _| {
            solved.extend_from_slice(positions);
            Ok::<_, VerifyError>(positions.iter().map(|leaf| exact(naive::value(leaf))).collect())
        };
        let confirm = |count| {
            marks.push(count);
            Ok(())
        };
        leaves.resolve(3, done, solve, confirm).unwrap();
        (solved, marks)
    };
    let (all, marks) = run(0);
    assert_eq!(marks.last(), Some(&34));
    marks.into_iter().for_each(|done| assert_eq!(run(done).0, all[done as usize..]));
}

#[test]
fn shards_share_out_the_leaves_however_they_are_numbered() {
    let of_shard = |index, count| {
        let shard = format!("{index}/{count}").parse().unwrap();
        verify(FORMAT_1, Selection { shard, ..ALL }).unwrap().resolved
    };
    let whole = of_shard(1, 1);
    for indices in [0..=2, 1..=3] {
        let parts: Vec<_> = indices.flat_map(|index| of_shard(index, 3)).collect();
        assert!(parts.len() == whole.len() && whole.iter().all(|leaf| parts.contains(leaf)));
    }
    for text in ["4/3", "0/0", "1", "-1/3", "1/3/5", ""] {
        assert!(text.parse::<Shard>().is_err(), "{text}");
    }
}

#[test]
fn a_sample_has_the_size_asked_and_can_draw_any_leaf() {
    let mut undrawn = verify(FORMAT_1, ALL).unwrap().resolved;
    for seed in 0..60 {
        let sample = verify(FORMAT_1, Selection { most: 4, seed, ..ALL }).unwrap().resolved;
        assert_eq!(sample.len(), 4);
        undrawn.retain(|leaf| !sample.contains(leaf));
    }
    assert_eq!(undrawn, []);
}

#[test]
fn the_backlog_gives_the_strongest_claims_in_order_whatever_overflows() {
    use claim::{Cited, Claim, Relation};
    use rand::{Rng, SeedableRng, seq::IndexedRandom};

    let grids: Vec<_> = naive::positions(5, 0..=30).take(150).map(|p| rules::grid(&p)).collect();
    let mut rng = rand_pcg::Pcg64::seed_from_u64(1);
    let (mut backlog, mut model) = (backlog::Backlog::new(5), Vec::new());
    for step in 0..2000 {
        if step < 1200 && step % 5 > 0 {
            let relation = *[Relation::AtMost, Relation::AtLeast].choose(&mut rng).unwrap();
            let discs = 2 * rng.random_range(-8..=8);
            model.push(Claim::new(*grids.choose(&mut rng).unwrap(), relation, discs));
            backlog.push(Cited { claim: model[model.len() - 1], line: step }).unwrap();
            continue;
        }
        let least = model.iter().min().copied();
        let alike: Vec<_> = model.extract_if(.., |claim| claim.is_like(&least.unwrap())).collect();
        let strongest = alike.iter().find(|one| alike.iter().all(|other| other.allows(one.discs)));
        assert_eq!(backlog.pop().unwrap().map(|cited| cited.claim), strongest.copied());
    }
    assert_eq!(model, []);
}
