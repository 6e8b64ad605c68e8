use super::*;
use crate::formats::Answer;

fn cells() -> &'static str {
    &BOARD[..64]
}

fn rows() -> impl DoubleEndedIterator<Item = (usize, &'static str)> {
    (1..9).map(|number| (number, &BOARD[number * 8 - 8..number * 8]))
}

fn spaced(row: &str) -> String {
    row.chars().map(String::from).collect::<Vec<_>>().join(" ")
}

fn draw(row: impl Fn(usize, &str) -> String) -> String {
    rows().map(|(number, cells)| row(number, cells) + "\n").collect()
}

#[test]
fn every_spelling_of_a_board_is_the_same_position() {
    let cells = cells();
    for text in [
        format!("{cells}X"),
        format!("{cells}X;"),
        format!("  {cells}\tblack % a comment"),
        format!("{cells} to move: Black"),
        format!("{cells} (X to move)"),
        format!("{cells},X"),
        format!("\"{cells} X;\",,"),
        format!("{cells}\nBlack to move"),
        format!("Puzzle: {BOARD}"),
        format!("X {cells}"),
        format!("Black to move: {cells}"),
        format!("12. {BOARD}"),
        format!("1 {BOARD}"),
        BOARD.to_lowercase().replace('-', "."),
        BOARD.replace('X', "*"),
        BOARD.replace('X', "b").replace('O', "w"),
        BOARD.replace('X', "0").replace('O', "1"),
        BOARD.replace('X', "●").replace('O', "○"),
        BOARD.replace('X', "Ｘ").replace(' ', "\u{a0}"),
        spaced(cells) + " X",
        rows().map(|(_, row)| format!("{row} ")).collect::<String>() + "X",
        "1PPPPP2/1pppPPP1/2pPpPpp/PpppPppp/1PpPpPpp/1PPPppPp/1PPPpp1P/2ppppp1 b - - 0 1".into(),
    ] {
        assert_eq!(read(&text), [BOARD], "{text}");
    }
    assert_eq!(read(format!("{cells} to move: White")), [format!("{cells} O")]);
    assert_eq!(read("---- -O*- -*O- ---- *"), ["-----OX--XO----- X"]);
}

#[test]
fn a_board_that_could_be_misread_is_refused() {
    let cells = cells();
    assert_refused(cells, "no side to move");
    assert_refused(format!("{cells} Y"), "`Y` is not a side");
    assert_refused(&BOARD[1..], "63 cells");
    assert_refused(format!("{} Black", &cells[1..]), "63 cells");
    assert_refused(format!("{cells}X O"), "65 cells");
    assert_refused(&cells[..37], "37 cells");
    assert_refused(spaced(&cells[1..]) + " X", "no side to move");
    assert_refused(BOARD.replacen('O', "Z", 1), "cell 10");
    assert_refused(BOARD.replace('O', "0"), "`0` as a colour");
    assert_refused(format!("{cells} 0"), "`0` as a colour");
    assert_refused(BOARD.replacen('-', "*", 1), "ambiguous");
    assert_refused(format!("{BOARD} O"), "follows the side");
    assert_refused(format!("{BOARD}; g8:many;"), "not a move and its score");
    assert_refused("-".repeat(98) + "XO X", "10x10");
    assert_refused("XXOO X", "too little for a board");
}

#[test]
fn diagrams_are_read_with_whatever_surrounds_them() {
    let bare = draw(|_, row| spaced(row).replace('-', "."));
    let numbered = draw(|n, row| format!("{n} {}", spaced(row)));
    let edax = draw(|n, row| {
        let beside = ["", " * to move", " *: discs = 27    moves =  8", " O: discs = 23"];
        format!("{n} {} {n}{}", spaced(row).replace('X', "*"), beside.get(n - 1).unwrap_or(&""))
    });
    let boxed =
        draw(|n, row| format!("{n} |{}|\n  +-+-+-+-+-+-+-+-+", spaced(row).replace(' ', "|")));
    let upwards: String = rows().rev().map(|(n, row)| format!("{n} {row}\n")).collect();
    for text in [
        format!("{bare}BLACK to move"),
        format!("{bare}\nX\n"),
        format!("A title\nProblem 3: Black to play\n\n{bare}"),
        format!("  a b c d e f g h\n{numbered}Black to move (X), 14 empties"),
        format!("  A B C D E F G H\n{edax}  A B C D E F G H\n"),
        format!("   a b c d e f g h\n  +-+-+-+-+-+-+-+-+\n{boxed}Turn: black"),
        format!("{}X", draw(|_, row| row.to_owned())),
        format!("{upwards}It is Black's turn"),
    ] {
        assert_eq!(read(&text), [BOARD], "{text}");
        assert_eq!(read(format!("{text}\n{BOARD}")), [BOARD; 2], "{text}");
    }
    let both = [BOARD.to_owned(), format!("{} O", cells())];
    assert_eq!(read(format!("{bare}X to move\n{bare}O to move")), both);
    assert_eq!(read(format!("X to move\n{bare}O to move\n{bare}")), both);

    assert_eq!(read(format!("see {BOARD}\n{bare}X")).len(), 2, "a board is no caption");
    assert_refused(&bare, "no side to move");
    assert_refused(format!("{}X to move", &bare[16..]), "7 rows");
    assert_refused(format!("X to move\n{bare}{}", &bare[..16]), "9 rows");
    assert_refused(
        format!("{}X to move", bare.replacen(". O O O X X . O", ". O O O X X .", 1)),
        "row 2",
    );
    assert_refused(format!("O to move\n{edax}"), "both sides");
    assert_refused(format!("h g f e d c b a\n{bare}X"), "backwards");
    assert_refused("X O . . . . . . . .\n".repeat(10) + "X", "10x10");
}

#[test]
fn obf_scores_are_the_answer() {
    let answer = |scores: &str| items(&format!("{BOARD}; {scores}"))[0].at(None).unwrap().1;
    let scored = answer("H1:+12; G8:+18; --:-127;").unwrap();
    assert_eq!((scored.value, scored.moves.len()), (18..=18, 2));
    assert_eq!(answer("+4;"), Some(Answer::exact(4)));
    assert_eq!(answer("H1:+12; G8:-127;").unwrap().value, 12..=64);
    assert_eq!([answer(""), answer("-127;"), answer("--:-127;")], [None, None, None]);
    assert_eq!(read(format!("{}; f5 d6", Position::start(Size::Eight))), [after("f5d6")]);
}

#[test]
fn a_bad_line_is_reported_and_the_rest_are_read() {
    let entries = read(format!("My problems\n=====\n% x\n{BOARD}\n\nnonsense\nGame 2\n{BOARD}"));
    assert_eq!(entries, [BOARD, "Line(6): `nonsense` is neither a board nor a move list", BOARD]);
    assert_refused("only\nprose", "`prose` is neither");
    assert_refused("\x1b[2J", "\\u{1b}");
    assert_refused("#NAME?", "spreadsheet");
}

#[test]
fn a_zebra_script_stops_at_its_end_mark() {
    let script = format!("% Script\n{BOARD} % first\n% End of the endgame script\nleftovers");
    assert_eq!(read(script), [BOARD]);
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let text = format!("% Été\n{BOARD}\n\nf5d6\nbad\n");
    let expected = read(&text);
    let units = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    };
    let marked = format!("\u{feff}{text}");
    let forms: [Vec<u8>; 7] = [
        marked.clone().into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("{text}\x1a").into(),
        text.chars().map(|c| c as u8).collect(),
        units(&marked, u16::to_le_bytes),
        units(&marked, u16::to_be_bytes),
    ];
    assert_eq!(expected[..2], [BOARD.to_owned(), after("f5d6")]);
    for form in forms {
        assert_eq!(read(form), expected);
    }
    assert_refused(units(&text, u16::to_le_bytes), "--encoding utf-16le");
}

#[test]
fn endless_and_binary_input_is_refused_at_once() {
    for (byte, cause) in [(b'X', "1 MiB"), (0, "binary")] {
        let items = recognise(
            Box::new(std::io::repeat(byte)),
            Size::Eight.into(),
            Some("test".into()),
            Beside::Memory(&[]),
        );
        let faults: Vec<_> =
            items.unwrap().map(|(_, item)| item.unwrap_err().to_string()).collect();
        assert!(matches!(&faults[..], [fault] if fault.contains(cause)), "{faults:?}");
    }
    assert_refused(b"\x1f\x8b\x08\0\0\0\0\0", "gzip");
}

#[test]
fn a_line_that_only_resembles_a_row_is_one_fault_and_reading_goes_on() {
    let input = Box::new(Cursor::new(format!("{BOARD}\nX,O,,,X,O,\n{BOARD}\n")));
    let items =
        recognise(input, Size::Eight.into(), Some("test".into()), Beside::Memory(&[])).unwrap();
    let are_good: Vec<_> = items.take(4).map(|(_, item)| item.is_ok()).collect();
    assert_eq!(are_good, [true, false, true]);
}

#[test]
fn what_follows_a_whole_board_is_its_score_or_its_label() {
    let black =
        crate::formats::ReadOptions { side: Some(crate::game::Color::Black), ..Default::default() };
    let read = |text: &str| {
        let items =
            recognise(Box::new(Cursor::new(text.to_owned())), black, None, Beside::Memory(&[]))
                .unwrap();
        Vec::from_iter(items.map(|(_, item)| item.and_then(|it| it.at(None)).ok()))
    };
    let position: Position = BOARD.parse().unwrap();
    for (rest, score) in [
        (" Corner trap", None),
        (" X Corner trap", None),
        (" X; Rose (g8)", None),
        (" Black to move, quiet move", None),
        ("X:0.8125", None),
        (" X: 0.5", None),
        (" -32", Some(-32)),
        (" 0", Some(0)),
        (" X; +18; Corner trap", Some(18)),
    ] {
        let expected = Some((position, score.map(Answer::exact)));
        assert_eq!(read(&format!("{}{rest}", cells())), [expected], "{rest}");
    }
    assert_eq!(read(&format!("Corner trap {}", cells())), [Some((position, None))]);
    for rest in [" White wins", " trap for O", " X but White to move", " Y", " X g8 h7 oops"] {
        assert_eq!(read(&format!("{}{rest}", cells())), [None], "{rest}");
    }
}
