//! Asking every kind of reader, and judging what they say.

use super::*;
use crate::{
    Database,
    analysis::{Analysis, Book},
    certificate::{self, Selection, Shard, Verifier},
    schedule::rig::contains,
    store::facts::fact::Fact,
    tree,
};

/// An answer, or `None` if it is withheld.
fn given<T>(answer: Result<T, impl ToString>) -> Option<T> {
    let is_contradiction = |message: String| assert!(message.contains("contradict"), "{message}");
    answer.map_err(|error| is_contradiction(error.to_string())).ok()
}

fn is_true(proof: &Proof) -> bool {
    let (position, bounds) = (proof.position(), proof.bounds());
    let reaches = |best| -value(&position.play(best).unwrap()) >= bounds.lower().discs();
    contains(bounds, value(position)) && proof.best().is_none_or(reaches)
}

pub fn compare(main: &Copy, follower: &Follower, positions: &[Position], reached: &mut Reached) {
    let (Copy { store, model }, txn) = (main, main.store.transaction());
    let library = Database::open_to_read(&store.path).unwrap();
    let stored = stored_facts(store);
    let has_lies = ["liar", "false.csv"].iter().any(|it| model.said_by(it).any(|it| !is_true(&it)));
    assert!(has_lies || txn.disputed().unwrap().is_empty());
    require_no_revoked_bound(&txn, model, &stored);
    for (position, fact) in &stored {
        let below = position.children().map(|(turn, child)| (turn, -proved(&stored, &child)));
        let below = Vec::from_iter(below);
        let all = Bounds::of_moves(below.iter().map(|it| it.1)).unwrap();
        let falls_short = |&(turn, bounds): &(_, Bounds)| {
            fact.best == Some(turn) && bounds.upper() < fact.bounds.lower()
        };
        assert!(all.intersect(fact.bounds).is_some(), "{position} is refuted, and not disputed");
        assert!(!below.iter().any(falls_short), "the move of {position} is refuted");
    }

    for position in positions {
        let answer = given(txn.answer(&Problem::lookup(*position, false)));
        assert_eq!(answer, given(follower.recall(position)), "{position}");
        let known = given(library.query(position)).map(|it| (it.bounds, it.best, it.moves));
        assert_eq!(known, answer.clone().map(|it| (it.bounds, it.best, it.moves.unwrap())));
        assert!(has_lies || answer.is_some(), "{position}");
        reached.note("an answer was withheld", answer.is_none().into());
        let Some(solution) = given(txn.solution(position)) else { continue };
        judge(model, position, solution.bounds);
        assert_eq!(txn.solution(&position.canonical().0).unwrap().bounds, solution.bounds);
        let is_false = !contains(solution.bounds, value(position));
        let has_liar = model.said_by("liar").any(|it| !is_true(&it));
        assert!(!is_false || has_liar || has_lies && solution.is_imported, "{position}");
        reached.note("a false bound was given, with nothing to refute it", is_false.into());
        let own = library.stored(position).unwrap();
        assert_eq!(own.intersect(solution.bounds), Some(solution.bounds));
        if let Some(answer) = answer {
            assert_eq!(answer.bounds, solution.bounds);
            compare_with_moves(&txn, position, &answer);
            reached.note("a value was certified", certify(&txn, position, answer.bounds).into());
        }
    }
}

/// The records that are not in dispute, by canonical position.
fn stored_facts(store: &Store) -> BTreeMap<Position, Fact> {
    let undisputed =
        store.records().map(Result::unwrap).filter(|(_, record)| record.rival.is_none());
    undisputed.map(|(position, record)| (position, record.fact)).collect()
}

/// All that follows for `position` from its record and from the stored positions below it.
fn proved(stored: &BTreeMap<Position, Fact>, position: &Position) -> Bounds {
    let Some(fact) = stored.get(&position.canonical().0) else {
        return Fact::by_rules(position).bounds;
    };
    let below = Bounds::of_moves(position.children().map(|(_, child)| -proved(stored, &child)));
    below.unwrap().intersect(fact.bounds).unwrap_or(fact.bounds)
}

/// Each bound that cites a false source is one that it has stated since it was last revoked.
fn require_no_revoked_bound(txn: &Transaction, model: &Model, stored: &BTreeMap<Position, Fact>) {
    for (id, Source { name, .. }) in txn.sources().unwrap() {
        for (position, fact) in stored.iter().filter(|_| ["liar", "false.csv"].contains(&&*name)) {
            let said = model.said_by(&name).filter(|it| it.position().canonical().0 == *position);
            let said = Vec::from_iter(said.map(|proof| proof.bounds()));
            let is_lower = said.iter().any(|it| it.lower() == fact.bounds.lower());
            let is_upper = said.iter().any(|it| it.upper() == fact.bounds.upper());
            assert!(fact.lower_source != id || is_lower, "{position} has a revoked bound");
            assert!(fact.upper_source != id || is_upper, "{position} has a revoked bound");
        }
    }
}

/// The `bounds` of `position` say all that the honest worker has of it, and cross nothing that it
/// has said of a child or a parent.
fn judge(model: &Model, position: &Position, bounds: Bounds) {
    let is_same = |one: &Position, other: &Position| one.canonical().0 == other.canonical().0;
    for proof in model.kept() {
        let (about, said) = (proof.position(), proof.bounds());
        if is_same(about, position) {
            assert_eq!(bounds.intersect(said), Some(bounds), "a proof of {position} is lost");
        }
        if position.children().any(|(_, child)| is_same(&child, about)) {
            assert!(bounds.upper() >= -said.upper(), "a child refutes {position}");
        }
        if about.children().any(|(_, child)| is_same(&child, position)) {
            assert!(-bounds.upper() <= said.upper(), "a parent refutes {position}");
        }
    }
}

fn compare_with_moves(txn: &Transaction, position: &Position, answer: &Analysis) {
    let moves = answer.moves.as_ref().unwrap();
    for &(turn, bounds) in moves {
        let after = given(txn.solution(&position.play(turn).unwrap()));
        assert!(after.is_none_or(|after| bounds == -after.bounds), "{position}");
    }
    let tree = tree::read(txn, &Problem::lookup(*position, false), 1, &Default::default()).unwrap();
    assert_eq!(tree.analysis.bounds, answer.bounds);
    assert!(tree.branches.iter().all(|branch| moves.contains(&(branch.turn, branch.bounds))));
}

/// Whether an exact value has been written as a certificate, as it must be unless a dispute is open.
fn certify(txn: &Transaction, position: &Position, bounds: Bounds) -> bool {
    let problem = Problem { position: *position, question: Question::new(Goal::EXACT) };
    let Some(text) = bounds.value().and_then(|_| given(certificate::text(txn, &problem))) else {
        return false;
    };
    let none = Selection { shard: Shard::WHOLE, most: 0, seed: 0 };
    Verifier::open(text.as_bytes()).unwrap().check(none, drop).map(|_| true).unwrap()
}
