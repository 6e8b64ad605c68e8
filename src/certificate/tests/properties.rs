//! Seeded damage: whatever is done to a file, the verifier accepts only what is true.

use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};

use super::*;

const WORDS: &str = "(root|move|source|end|play|all|search|import|pass|<=|>=|[XO]|[a-e][0-5]|\
                     -?[0-9]{1,2}|[0-9]{20,22}|[XO-]{15,16}|[\\x00\\x1b\\r\\né]|X{1100}|)";

fn assert_true_or_refused(file: &[u8]) {
    match verify(file, ALL) {
        Ok(Accepted { roots, .. }) => {
            for root in roots {
                assert!(root.bounds.intersect(exact(naive::value(&root.position))).is_some());
            }
        }
        Err(error) => {
            assert!(
                matches!(error, VerifyError::Invalid { .. } | VerifyError::Newer(_)),
                "{error}"
            );
            assert!(!error.to_string().contains(char::is_control), "{error:?}");
        }
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn changed_words_never_prove_a_falsehood(
        edits in prop::collection::vec((any::<Index>(), any::<Index>(), WORDS), 1..3),
    ) {
        let text = text_of(FORMAT_1);
        let mut lines: Vec<Vec<_>> = text.lines().map(|line| line.split(' ').collect()).collect();
        for (line, word, new) in &edits {
            let words: &mut Vec<_> = line.get_mut(&mut lines);
*word.get_mut(words) = new;
        }
        let lines: Vec<_> = lines.iter().map(|words| words.join(" ")).collect();
        assert_true_or_refused(lines.join("\n").as_bytes());
    }

    #[test]
    fn changed_bytes_never_prove_a_falsehood(
        is_compressed: bool,
        edits in prop::collection::vec(any::<(Index, u8)>(), 1..4),
    ) {
        let mut file = if is_compressed { FORMAT_1.to_vec() } else { text_of(FORMAT_1).into() };
        for (place, byte) in edits {
            *place.get_mut(&mut file) = byte;
        }
        assert_true_or_refused(&file);
    }

    #[test]
    fn spacing_line_ends_frames_and_memory_change_nothing(
        space in "[ \t]{1,3}",
        end in " ?(\r?\n){1,2}",
        cut: Index,
        capacity in 2..20_usize,
    ) {
        let text = text_of(FORMAT_1).replace(' ', &space).replace('\n', &end);
        let (head, tail) = text.as_bytes().split_at(cut.index(text.len()));
        let file = [head, tail].map(|part| zstd::encode_all(part, 1).unwrap()).concat();
        let summary = |accepted: Accepted| (accepted.roots, accepted.counts);
        let expected = summary(verify(FORMAT_1, NONE).unwrap());
        prop_assert_eq!(summary(verify_in(&file, NONE, capacity).unwrap()), expected);
    }
}
