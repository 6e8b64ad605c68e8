use super::*;
use crate::formats::Answer;

const OPENING: &str = "f5d6c3d3c4f4";

/// Black must pass after these moves.
const BEFORE_PASS: &str = "d3c3b3b2f5a3a1c1";

/// Black wins by 64 with the ninth move.
const WIPE_OUT: &str = "f5d6c5f6e7f4g5e6e3";

const START: &str =
    "BO[8 -------- -------- -------- ---O*--- ---*O--- -------- -------- -------- *]";

#[test]
fn every_style_of_move_list_is_the_same_game() {
    for text in [
        "F5D6C3D3C4F4",
        "F5d6C3d3C4f4",
        "f5 d6, c3; d3\tc4 f4",
        "f5-d6-c3-d3-c4-f4",
        "f5 - d6 - c3 - d3 - c4 - f4",
        "1. f5 d6 2. c3 d3 3. c4 f4",
        "1.f5d62.c3d33.c4f4 *",
        "1 f5 2 d6 3 c3 4 d3 5 c4 6 f4",
        "1. f5 d6\n3. c3 d3\n5. c4 f4\n1-0",
        "1. f5 d6 2.\nc3 d3 3. c4\nf4",
        "f5d6c\n3d3c4\nf4",
        "f5d6\n\nc3d3\n% comment\nc4f4",
        "f5\nd6\nc3\nd3\nc4\nf4",
        "P@f5 P@d6 P@c3 P@d3 P@c4 P@f4",
        "Tiger: f5d6c3d3c4f4",
    ] {
        assert_eq!(read(text), [after(OPENING)], "{text}");
    }
}

#[test]
fn passes_may_be_written_or_not_and_a_last_one_counts() {
    let before = after(BEFORE_PASS);
    let passed = before.replace(" X", " O");
    assert!(before.parse::<Position>().unwrap().must_pass());
    for pass in ["pa", "PS", " pass", " --", "@@@@", " -", "\nPASS"] {
        assert_eq!(read(format!("{BEFORE_PASS}{pass}")), [&*passed], "{pass}");
        assert_eq!(read(format!("{BEFORE_PASS}{pass} e3")), [after(&format!("{BEFORE_PASS}e3"))]);
    }
    assert_eq!(read(format!("{WIPE_OUT} pass pass")), [after(WIPE_OUT)]);
}

#[test]
fn an_illegal_move_is_named_with_its_line_and_number() {
    assert_refused("f5d6a1", "Line(1): move 3, a1, is illegal: it flips no disc");
    assert_refused("1. f5 d6\n2. c3 a1\n3. c4 f4", "Line(2): move 4, a1");
    assert_refused("f5 d6\nc3 d3\nc? f4\nf6 f3", "Line(3): at move 5");
    assert_refused("f5 pass", "move 2, pass, is illegal");
    assert_refused("f5 d9", "move 2, d9, is off the 8x8 board");
    assert_refused("f5 d6 c", "at move 3, `c` is not a move");
    assert_refused("f5 d6 33", "`33` is not a move");
    assert_refused("f5d63", "`d63` is not a move");
    assert_refused(format!("{WIPE_OUT}a1"), "the game is over");
}

#[test]
fn games_on_lines_of_their_own_stay_apart() {
    let games = ["f5d6", "f5f6", "d3c3", "c4e3", "e6", OPENING];
    assert_eq!(read(games.join("\n")), games.map(after));
    let entries = read("f5d6c3\nf5f5\na1\nf5f4");
    assert_eq!([&entries[0], &entries[3]], [&after("f5d6c3"), &after("f5f4")]);
    assert!(entries[1].starts_with("Line(2)") && entries[2].starts_with("Line(3)"));
    assert_refused("f5f6\nd3c3", "ambiguous");
    assert_eq!(read("f5f6\n\nd3c3"), ["f5f6", "d3c3"].map(after));
}

#[test]
fn ggf_is_read() {
    let moves = "B[f5//0.01]W[D6/2.39/1]B[c3]W[d3]B[c4]W[f4]";
    let game = format!("(;GM[Othello]PB[a(b]TY[8k]KB[B3/2.00]KW[B3]KM[-3]{START}{moves};)");
    assert_eq!(read(format!("2 {game}{game}\n{game}")), [OPENING; 3].map(after));
    assert_eq!(read("(;GM[othello]BO[4 ---- -O*- -*O- ---- *]B[A2];)"), ["----XXX--XO----- O"]);
    assert_eq!(read(format!("(;GM[Othello]BO[8 {BOARD}];)")), [BOARD]);

    assert_refused(game.replace("8k", "8a"), "anti-Othello");
    assert_refused(game.replace("8k", "s10r20"), "10x10");
    assert_refused(game.replace("Othello", "Amazons"), "another game");
    assert_refused(game.replace("B[c3]", "W[c3]"), "it is Black's turn");
    let entries = read(format!("{}\n{game}", &game[..game.len() - 9]));
    assert!(entries[0].contains("cut off") && entries[1..] == [after(OPENING)], "{entries:?}");
}

#[test]
fn sgf_is_read_along_its_main_line() {
    for text in [
        "(;FF[4]GM[2]SZ[8]AB[e4][d5]AW[d4][e5]PL[B]\nB[f5];W[d6];\nB[c3];W[d3];B[c4];W[f4];)",
        "(\n;GM[2]C[a \\] b)\n(;B[a1\\]];B[fe];W[df](;B[cc];W[dc](;B[cd];W[fd])(;B[a1]))(;B[c5]))",
    ] {
        assert_eq!(read(text), [after(OPENING)], "{text}");
    }
    assert_refused("(;GM[1]SZ[19];B[dd])", "Go");
    assert_refused("(;GM[2]SZ[10];B[f5])", "10x10");
    assert_refused("(;GM[2]\n;B[f5]\n;W[a1])", "Line(3): move 2");
    assert_refused("(;GM[2]AB[a1][d5][e4]AW[d4][e5])", "no side to move");
    assert_refused("(;GM[2]AB[a1]PL[B])", "ambiguous");
    assert_refused("(;GM[2];B[f5];AB[a1])", "after the first move");
    assert_refused("(;GM[2];B[f5];W d6)", "line 1");
    assert_refused(format!("(;GM[2]{}", "(;".repeat(300)), "limit of 256");
}

#[test]
fn pgn_is_read() {
    let game = "[Event \"A \\\"b\\\" [c]\"]\n\n[Black \"#1\"] [Result \"*\"]\n\
                1. f5! {a long\ncomment} d6 $2 (1... f6 (1... f4)) 2.\nc3?! d3 ; aside\n3. c4 f4\n";
    assert_eq!(read(format!("{game}{game}1-0\n\n{game}")), [OPENING; 3].map(after));
    let fen = "[FEN \"8/8/8/3pP3/3Pp3/8/8/8 b - - 0 1\"]\n1. f5 {end} 1/2-1/2";
    assert_eq!(read(fen), [after("f5")]);

    assert_refused(format!("[Variant \"anti\"]\n{game}"), "anti-Othello");
    assert_refused(format!("[BoardSize \"10\"]\n{game}"), "10x10");
    assert_refused("[Event \"x\"]\n1. f5 {d6", "never closed");
    assert_refused("[Event \"x\"]\n", "no moves");
    let entries = read(format!("{}{game}", game.replace("d3", "a1")));
    assert!(entries[0].starts_with("Line(6): move 4") && entries[1..] == [after(OPENING)]);
}

#[test]
fn the_result_of_a_finished_game_is_its_answer() {
    let answer = |text: &str| items(text)[0].at(None).unwrap().1;
    let lost = Some(Answer::exact(-64));
    assert_eq!(answer(&format!("[Result \"64-0\"]\n{WIPE_OUT}")), lost);
    assert_eq!(answer(&format!("{WIPE_OUT} 64-0")), lost);
    assert_eq!(answer(&format!("{WIPE_OUT} 1-0")), None);
    assert_eq!(answer(&format!("{OPENING} 64-0")), None);
}

/// A WTHOR file of `games`, each with 41 as its theoretical score at 55 empties.
pub(super) fn wthor(games: &[&str]) -> Vec<u8> {
    let mut file = vec![20, 24, 1, 2, games.len() as u8, 0, 0, 0, 0, 0, 0xe8, 7, 8, 0, 55, 0];
    for game in games {
        let end = file.len() + 68;
        file.extend([0, 0, 0, 0, 0, 0, 64, 41]);
        file.extend(game.as_bytes().chunks(2).map(|m| 10 * (m[1] - b'0') + m[0] - b'a' + 1));
        file.resize(end, 0);
    }
    file
}

#[test]
fn wthor_is_read_with_its_scores() {
    let file = wthor(&[OPENING, "f5a1", WIPE_OUT]);
    let illegal = "Game(2): move 2, a1, is illegal: it flips no disc";
    assert_eq!(read(&file), [after(OPENING), illegal.to_owned(), after(WIPE_OUT)]);
    let at = |empties| found(&file).remove(0).1.unwrap().at(Some(empties));
    assert_eq!(at(55), Ok((OPENING[..10].parse().unwrap(), Some(Answer::exact(-18)))));
    assert_eq!(at(56).unwrap().1, None);
    assert!(at(53).unwrap_err().to_string().contains("never has 53 empties"));

    assert!(read(&file[..100])[1].contains("cut off after 1 of its 3"));
    assert!(read([&file[..], &[0]].concat())[3].contains("goes on"));
    assert_refused([&file[..12], &[10], &file[13..]].concat(), "10x10");
    assert_refused([20, 24, 1, 2, 0, 0, 0, 0, 9, 0, 0, 0, 0, 0, 0, 0], "names of players");
}

#[test]
fn a_label_may_name_a_square() {
    for form in
        ["b7 Heron = @", "Heron (g2) = @", "f5 line: @", "b7 = @", "@ Heron (g2)", "@\tb7 Heron"]
    {
        let text = format!("{form}\n{form}").replace('@', OPENING);
        assert_eq!(read(&text), [OPENING; 2].map(after), "{text}");
    }
    let long = "f5d6c3d3c4f4f6f3e6e7";
    for form in ["b7 Heron,@", "Heron (g2, h1, a8) = @", "@ (b7 Heron)", "@ +4", "@:0.5"] {
        assert_eq!(read(form.replace('@', long)), [after(long)], "{form}");
    }
    assert_eq!(read(format!("g8 trap = {BOARD}")), [BOARD]);
    assert_refused("1: f5 2: x6 3: c4 c3", "move 2");
}

#[test]
fn a_sign_before_a_move_is_its_colour() {
    let signed = "+f5-d6+c5-f6+e7-f4+g5-e6+e3";
    for ending in ["", ": +64 10", ": +13 10"] {
        let (position, answer) = items(&format!("{signed}{ending}"))[0].at(None).unwrap();
        assert_eq!(position.to_string(), after(WIPE_OUT));
        assert_eq!(answer, (!ending.is_empty()).then_some(Answer::exact(-64)), "{ending}");
    }
    assert_refused("+f5+d6", "it is White's turn");
}

#[test]
fn the_moves_of_an_opening_that_was_dealt_are_marked() {
    let (opening, rest) = ("f5d6c3d3c4f4f6f3", "e6e7");
    let dealt = |text: &str| items(&text.replace('@', &format!("{opening}{rest}")))[0].game.dealt();
    for text in [
        "[Variant \"XOT\"]\n@",
        "[Event \"Club xot night\"]\n@",
        "@\nXOT: true",
        "moves,variant\n@,xot",
        &format!("startPos,moves\n{opening},{rest}"),
        &format!(r#"{{"position": {{"startPos": "{opening}", "moves": [{{"m": "e6"}}]}}}}"#),
    ] {
        assert_eq!(dealt(text), 8, "{text}");
    }
    let from_board = format!("[Variant \"xot\"]\n[FEN \"{}\"]\n{rest}", after(opening));
    for text in ["@", "[Event \"Exotic\"]\n@", "moves,xot\n@,0", &from_board] {
        assert_eq!(dealt(text), 0, "{text}");
    }
}
