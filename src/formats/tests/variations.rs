use super::*;

/// The main line of each game of `text`, and then its variations.
fn lines(text: &str) -> Vec<String> {
    let spell = |Item { game, .. }| {
        let lines = [Vec::from_iter(game.moves())].into_iter().chain(game.variations.lines);
        let words = lines.map(|it| String::from_iter(it.iter().map(|it| it.name(Size::Eight))));
        Vec::from_iter(words.chain(game.variations.fault)).join(" ")
    };
    items(text).into_iter().map(spell).collect()
}

#[test]
fn variations_are_read_from_pgn_with_and_without_tags_and_from_sgf() {
    const TREE: &str = "f5d6c3d3 f5f6e6 f5f6c4";
    for text in [
        "[Event \"?\"]\n\n1. F5 D6 (1... F6 2. E6 (2. C4)) 2. C3 D3 *",
        "1. F5 D6 (1... F6 2. E6 (2. C4)) 2. C3 D3 *",
        "f5d6(f6e6(c4))c3d3",
        "1. f5 d6?! {a (bad) idea}\n(1... f6\n2. e6 $1\n\n(2. c4))\n2. c3 d3",
        "f5\nd6\n(f6 e6 (c4))\nc3\nd3",
        "(;GM[2]SZ[8];B[f5](;W[d6];B[c3];W[d3])(;W[f6](;B[e6])(;B[c4]C[(])))",
    ] {
        assert_eq!(lines(text), [TREE], "{text}");
        assert_eq!(lines(&format!("{text}\n\n{text}\n")), [TREE, TREE], "{text}");
    }
    assert_eq!(after("f5d6(f6e6(c4))c3d3"), after("f5d6c3d3"));
    let nested = "(;GM[2];B[f5](;W[d6](;B[c3])(;B[c5]))(;W[f4]))";
    assert_eq!(lines(nested), ["f5d6c3 f5d6c5 f5f4"]);
}

#[test]
fn parentheses_that_hold_no_alternative_are_no_variation() {
    for text in ["(1) f5 (2) d6 (3) c3 (4) d3", "f5 (d6) c3 (d3)", "(f5, d6) (c3, d3)"] {
        assert_eq!(lines(text), ["f5d6c3d3"], "{text}");
    }
}

#[test]
fn a_record_below_a_move_list_is_none_of_its_asides() {
    for above in ["f5d6", "f5 d6 (f6)"] {
        for below in ["{\"moves\": \"d3\"}", "(;GM[2];B[d3])"] {
            assert_eq!(read(format!("{above}\n{below}\n")), [after("f5d6"), after("d3")]);
        }
    }
}

#[test]
fn a_bad_variation_is_kept_as_far_as_it_is_legal_and_spoils_no_game() {
    for text in ["1. f5 d6 (1... f6 2. a1) 2. c3", "(;GM[2];B[f5](;W[d6];B[c3])(;W[f6];B[a1]))"] {
        assert_eq!(lines(text), ["f5d6c3 f5f6 move 3, a1, is illegal: it flips no disc"]);
    }
    assert_refused("1. f5 d6 (1... f6 2. e6", "never closed");
}

#[test]
fn the_recorded_result_is_kept_as_pgn_spells_it() {
    for (text, result) in [
        ("[Result \"0-1\"]\n1. f5 d6", Some("0-1")),
        ("f5d6 40-24", Some("40-24")),
        ("f5d6 1/2-1/2", Some("1/2-1/2")),
        ("f5d6 *", None),
        ("(;GM[2]RE[B+R];B[f5])", Some("1-0")),
        ("(;GM[Othello]RE[-64.00:r]B[f5];)", Some("0-1")),
    ] {
        assert_eq!(items(text)[0].game.result.as_deref(), result, "{text}");
    }
}
