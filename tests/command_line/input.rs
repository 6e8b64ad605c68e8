//! Input as people and other programs write it, and the flags that go with it.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use outflank::Position;

use super::*;

/// A whole game, which ends 25-38 with a square empty.
const GAME: &str = "c4c5c6c3f5c7d3f3e3f2b3g5g3e2e1h3e6a3b5b4c2c1f4f1h5d2b7f7h4d1a4h6b1f6g1g2g8e7e8f8\
                    d7h8g4d6g6b6a5b8a6h2a2c8a8d8h1b2g7h7a7";

/// Each entry's position, or its error. Nothing is searched for long.
fn read_with(flags: &[&str], file: impl AsRef<[u8]>) -> Vec<String> {
    let arguments = [&["analyze", "-", "--json", "--time", "1ms"], flags].concat();
    let mut command = assert_cmd::Command::from_std(outflank(&arguments));
    let output = command.write_stdin(file.as_ref()).output().unwrap().stdout;
    let show = |line: &str| {
        let record: Value = serde_json::from_str(line).unwrap();
        record["position"].as_str().or(record["error"].as_str()).unwrap().to_owned()
    };
    String::from_utf8(output).unwrap().lines().map(show).collect()
}

fn read(file: impl AsRef<[u8]>) -> Vec<String> {
    read_with(&[], file)
}

#[track_caller]
fn assert_all(expected: &[&str], files: impl IntoIterator<Item = String>) {
    let expected = expected.iter().map(|text| text.parse::<Position>().unwrap().to_string());
    let expected: Vec<_> = expected.collect();
    let results = files.into_iter().map(|file| (read(&file), file));
    let wrong = results.filter(|(found, _)| *found != expected);
    let wrong: String = wrong.map(|(found, file)| format!("{file}\n{found:?}\n\n")).collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[track_caller]
fn assert_refused(file: impl AsRef<[u8]>, cause: &str) {
    let found = read(file);
    assert!(found[0].starts_with("standard input") && found[0].contains(cause), "{found:?}");
}

fn moves() -> Vec<&'static str> {
    (0..GAME.len()).step_by(2).map(|at| &GAME[at..at + 2]).collect()
}

/// Eight lines that `line` makes of a row's index and its `cells` joined by `gap`.
fn grid(cells: &[String], gap: &str, line: impl Fn(usize, String) -> String) -> String {
    cells.chunks(8).enumerate().map(|(row, cells)| line(row, cells.join(gap)) + "\n").collect()
}

/// The cells of [`BOARD`] in the symbols for Black, White and empty.
fn cells(symbols: [&str; 3]) -> Vec<String> {
    BOARD[..64].chars().map(|cell| symbols["XO-".find(cell).unwrap()].to_owned()).collect()
}

/// [`BOARD`] with a header and numbered rows, and with `beside` after its first rows.
fn diagram(symbols: [&str; 3], beside: &[&str]) -> String {
    let line = |row, cells| format!("{} {cells}    {}", row + 1, beside.get(row).unwrap_or(&""));
    format!("  a b c d e f g h\n{}", grid(&cells(symbols), " ", line))
}

#[test]
fn a_legend_says_which_symbol_is_black() {
    let (discs, letters) = (["○", "●", "."], ["O", "X", "-"]);
    let (dark, plain) = (diagram(letters, &[]), diagram(["X", "O", "-"], &[]));
    assert_all(
        &[BOARD],
        [
            diagram(discs, &["", "Black (○): 27", "White (●): 23", "Black to move"]),
            diagram(discs, &["○ Black", "● White"]) + "○ to move",
            diagram(letters, &["O = Black", "X = White"]) + "Black to move",
            format!("A title\nO = Black\nX = White\n\nBlack to move\n{dark}"),
            format!("Black to move\nBlack: O, White: X\n{dark}"),
            format!("{dark}Black to move\n\nLegend: O is Black, X is White."),
            format!("{dark}Score: 27-23\nO = Black, X = White, Black to move"),
            format!("{dark}Black (O) to move"),
            format!("{dark}Black to move (O)"),
            format!("黒=○ 白=●\n{}黒番", diagram(discs, &[])),
            format!("{plain}Black to move, O: 23, X: 27"),
            format!("{plain}Turn: Black  O: 23"),
            format!("Black: O. Smith\n{plain}Black to move\nBlack: 27 White: 23"),
        ],
    );
    let twice = format!("O = Black\n\n{dark}Black to move\n\n{dark}Black to move");
    assert_all(&[BOARD; 2], [twice]);
    assert_refused(format!("O = Black, X = Black\n{dark}Black to move"), "ambiguous");
    assert_refused(plain.replacen(" - ", " x ", 1) + "Black to move", "ambiguous");
}

#[test]
fn a_diagram_may_have_blanks_other_symbols_and_other_labels() {
    let (blanks, plain) = (cells(["*", "O", " "]), cells(["X", "O", "-"]));
    let rule = format!("  {}\n", "-".repeat(33));
    let unruled = diagram(["*", "O", " "], &["", "Black: Ann", "27 discs"]);
    let drawings = [
        unruled.clone(),
        format!("   a b c d e f g h\n\n{}", grid(&blanks, " ", |r, c| format!("{}  {c}", r + 1))),
        grid(&blanks, "|", |_, cells| format!("+-+-+-+-+-+-+-+-+\n|{cells}|")),
        grid(&blanks, " │ ", |row, cells| format!("{} │ {cells} │ {}", row + 1, row + 1)),
        grid(&blanks, " | ", |row, cells| format!("{rule}{} | {cells} |", row + 1)) + &rule,
        diagram(["●", "◯", "·"], &[]),
        grid(&cells(["⚫\u{fe0f}", "⚪\u{fe0f}", "🟩"]), "", |_, cells| cells),
        format!("  0 1 2 3 4 5 6 7\n{}", grid(&plain, " ", |row, cells| format!("{row} {cells}"))),
        format!("  1 2 3 4 5 6 7 8\n{}", grid(&plain, " ", |r, c| format!("{} {c}", r + 1))),
        grid(&plain, " ", |row, cells| format!("{row}|{cells}|{row}")),
    ];
    assert_all(&[BOARD], drawings.map(|drawing| drawing + "Black to move"));
    let wide =
        |row: usize, cells| format!("{}{cells}", "１２３４５６７８".chars().nth(row).unwrap());
    let japanese = grid(&cells(["●", "○", "・"]), "", wide);
    assert_all(
        &[BOARD],
        [format!("　ａｂｃｄｅｆｇｈ\n{japanese}黒番"), format!("手番：黒\n{japanese}")],
    );

    let squeezed = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ") + "\n";
    let squeezed: String = diagram(["*", "O", " "], &[]).lines().map(squeezed).collect();
    assert_refused(format!("  {squeezed}X"), "ambiguous");
    assert_refused(diagram(["X", "O", "-"], &[]).replacen("X -   ", "X", 1) + "X", "row 1");
}

#[test]
fn a_grid_of_move_numbers_is_a_game() {
    let numbers = |count: usize, empty: &str| {
        let mut cells = vec![empty.to_owned(); 64];
        for (square, disc) in [(27, "()"), (28, "##"), (35, "##"), (36, "()")] {
            cells[square] = disc.to_owned();
        }
        for (index, name) in moves()[..count].iter().map(|name| name.as_bytes()).enumerate() {
            cells[usize::from(8 * (name[1] - b'1') + name[0] - b'a')] = format!("{:2}", index + 1);
        }
        cells
    };
    let header = "   A  B  C  D  E  F  G  H\n";
    for count in [59, 20] {
        let (dots, blanks) = (numbers(count, " ."), numbers(count, "  "));
        let forms = [
            grid(&dots, " ", |_, cells| cells),
            grid(&dots, ",", |_, cells| cells),
            grid(&blanks, "|", |_, cells| format!("|{cells}|\n+--+--+--+--+--+--+--+--+")),
            header.to_owned() + &grid(&blanks, "|", |r, c| format!("{} |{c}| {}", r + 1, r + 1)),
            header.to_owned() + &grid(&blanks, " ", |row, cells| format!("{} {cells}", row + 1)),
        ];
        assert_all(&[&GAME[..2 * count]], forms);
    }
    let twice = grid(&numbers(59, " ."), " ", |_, cells| cells).replace("31", "30");
    assert_refused(twice, "one square numbered 30");
}

#[test]
fn an_entry_is_found_among_other_words() {
    let forms = [
        "・@",
        "• @",
        "* @",
        "Game #2: @",
        "Problem #1 @",
        "#12: @",
        "C# engine: @",
        "[3] @",
        "Ann vs Bob, round 2 @",
        "棋譜@",
        "@ # Game 2: f5d6",
        "Game #2\n@",
    ];
    for entry in [GAME, BOARD] {
        let lists = forms.map(|form| format!("{form}\n{GAME}\n{form}").replace('@', entry));
        assert_all(&[entry, GAME, entry], lists);
    }
    let names = ["    Parallel opening", " Tiger", "\tRose (9.g5)", " - X-square", ",Cow", " 虎"];
    assert_all(&["f5f6", "d3c3"], names.map(|name| format!("f5f6{name}\nd3c3{name}")));
    let (cells, numbers) = (&BOARD[..64], ["Black 63 -20", "X; 4; 1.5", "X\t1\t2\t3"]);
    assert_all(&[BOARD], numbers.map(|rest| format!("{cells} {rest}")));
    let bracketed = BOARD.replace('X', "*");
    assert_all(&[BOARD], [format!("[8 {bracketed}]"), format!("BO[8 {bracketed}]")]);
    assert_all(&["f5f6"], ["Openings after f5 d6\n# f5d6\n#1. f5 d6\nf5f6".to_owned()]);

    assert_refused(format!("[6 {bracketed}]"), "size");
    assert_refused("・f5d6a1\nf5f6", "move 3");
    assert_refused("f5 d6 oops c3", "at move 3");
    assert_refused(format!("{BOARD},4,G8,18"), "follows the side");
    assert_refused(format!("{BOARD} g8 18"), "follows the side");
    assert_refused(format!("O {BOARD}"), "cells");
    assert_refused("f5,d6,c", "at move 3");
    assert_refused(format!("Problem 3, White to move {BOARD}"), "neither");
}

#[test]
fn notes_below_a_game_are_no_entries() {
    let notes = [
        "Round: 2\nBlack: Bobo\nWhite: C3PO\nBlack disks: 25\nNotes: e3 was bad\nNotes: ",
        "\nAnn  (B)  25:39  (W)  Zebra-8/16/18\n",
        "Ann vs Bob\n2024-03-01\n25 - 39",
    ];
    assert_all(&[GAME, "f5d6"], notes.map(|notes| format!("{GAME}\n{notes}\nf5d6\n{notes}")));
    for bad in ["nonsense", "Game 2: f5 x6", "White to move", "xf5d6c3"] {
        assert!(read(format!("{GAME}\n{bad}"))[1].contains("line 2"), "{bad}");
    }
}

#[test]
fn moves_may_have_colours_or_fill_a_table() {
    let opening = &moves()[..20];
    let each = |line: fn(usize, usize, &str) -> String| -> String {
        opening.iter().enumerate().map(|(at, name)| line(at + 1, at % 2, name)).collect()
    };
    let pairs = |header: &str, row: &str| {
        let row = |(number, pair): (usize, &[&str])| {
            row.replace('N', &number.to_string()).replace('B', pair[0]).replace('W', pair[1])
        };
        header.to_owned() + &(1..).zip(opening.chunks(2)).map(row).collect::<String>()
    };
    let forms = [
        each(|_, side, name| format!("{}, {name}\n", ["BLACK", "WHITE"][side])),
        each(|_, side, name| format!("{}{name} ", ["●", "○"][side])),
        each(|number, side, name| format!("{number}. {name} ({})\n", ["B", "W"][side])),
        each(|n, side, name| format!("Move {n}: {} plays {name}\n", ["Black", "White"][side])),
        "ply,player,move,time\n".to_owned()
            + &each(|n, side, name| format!("{n},{},{name},0:03\n", ["Ann", "Bob"][side])),
        pairs("No,Black,White\n", "N,B,W\n"),
        pairs("Move;Black;White\n", "\"N\";\"B\";\"W\"\n"),
        pairs("Black,White,No\n", "B,W,N\n"),
        pairs("", "N\tB\tW\t+2\n"),
    ];
    assert_all(&[&GAME[..40]], forms);
    assert_refused("Black f5\nWhite d6\nWhite c3", "it is Black's turn");
}

#[test]
fn a_table_is_read_whatever_its_syntax() {
    let forms = [
        "board,player,next_player\n%,White,Black",
        "board,Player to move,side,turn\n%,Black,White,47",
        "board,color,winner\n%,Black,White",
        "study-1;%;b;From a sheet;",
        "%;X;a note",
        "1234,a long name of a study,% X,+4",
        "note,board,side\n\"Corner fight,\nsecond try\",%,Black",
        "\"first\nnote\",board,side\n\"a\n\nb\",%,Black",
        "obf,lower_bound,upper_bound\n% X;,0,64,1234",
        r#"{"id":1,"position":"% X","value":null,"moves":[{"move":"g8"}]}"#,
        "[\n  {\n    \"note\": \"}\\\"\",\n    \"board\": \"%\",\n    \"side\": \"black\"\n  }\n]",
    ];
    assert_all(&[BOARD], forms.map(|form| form.replace('%', &BOARD[..64])));
    let ambiguous = format!("board,current_player,next_player\n{},White,Black", &BOARD[..64]);
    assert_refused(ambiguous, "ambiguous");

    let turns = ["f5", "a3", "a1", "c1", "-", "e3"].map(|m| serde_json::json!({ "m": m, "t": 4 }));
    let quest = serde_json::json!({ "position": { "startPos": "d3c3b3b2", "moves": turns } });
    let twice = [
        format!("{quest}\n{quest}"),
        format!("{quest:#}\n{quest:#}"),
        format!("[{quest},{quest}]"),
    ];
    assert_all(&["d3c3b3b2f5a3a1c1e3"; 2], twice);
    let found = read(format!("{{\"position\":\n{{\"position\":\"{BOARD}\"}}\n{{\"id\":3}}"));
    assert!(found[0].contains("line 1") && found[1] == BOARD && found[2].contains("position"));
}

#[test]
fn a_declared_or_named_encoding_is_honoured() {
    // In Shift_JIS the second bytes of these two characters are `\` and `]`.
    let sgf = |charset: &str| {
        let moves = b"\n;B[f5]C[\x94\x5c];W[d6]C[\x83\x5d;B(];B[c3])";
        [format!("(;GM[2]{charset}").as_bytes(), moves].concat()
    };
    let expected = ["f5d6c3".parse::<Position>().unwrap().to_string()];
    assert_eq!(read(sgf("CA[Shift_JIS]")), expected);
    assert_eq!(read_with(&["--encoding", "sjis"], sgf("")), expected);
    assert_eq!(read("(;GM[2]CA[Shift_JIS];B[f5]C[あ];W[d6];B[c3])"), expected, "saved as UTF-8");
    assert_refused(b"(;GM[2];B[f5]C[\x94\x5c];W[d6])", "--encoding");
    assert_eq!(run(&["solve", "-", "--encoding", "klingon"], "").status, Some(2));
}

#[test]
fn the_side_flag_serves_only_boards_that_state_none() {
    let (cells, plain) = (&BOARD[..64], diagram(["X", "O", "-"], &[]));
    let expected = [format!("{cells} O"), BOARD.to_owned()];
    for file in [
        format!("{cells}\n{cells}\nBlack to move"),
        format!("board,side\n{cells},\n{cells},X"),
        format!("{plain}\n{plain}X to move"),
    ] {
        assert_eq!(read_with(&["--side", "white"], &file), expected, "{file}");
    }
    assert_eq!(records(&["solve", cells, "--side", "black"], "")[0]["value"], 18);
}

#[test]
fn each_line_is_answered_before_the_next_is_written() {
    let mut command = outflank(&["solve", "-", "--each-line", "--size", "4", "--json"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (line, words) in [
        ("b1", "\"empties\":11"),
        ("a title", "neither"),
        ("b1a1", "\"empties\":10"),
        ("-----OX--XO-----", "no side"),
        ("(;GM[2]", "cut off"),
        ("start", "\"value\":-10"),
    ] {
        writeln!(child.stdin.as_mut().unwrap(), "{line}").unwrap();
        let answer = answers.next().unwrap().unwrap();
        assert!(answer.contains(words), "{line}: {answer}");
    }
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn a_result_may_leave_out_the_empty_squares() {
    for (result, status) in [("25-39", 0), ("25-38", 0), ("38-25", 1), ("0-1", 2)] {
        let done = run(&["solve", "-", "--check"], &format!("[Result \"{result}\"]\n{GAME}"));
        assert_eq!(done.status, Some(status), "{result}: {}", done.messages);
    }
}

#[test]
fn a_file_may_be_named_after_a_board() {
    let (folder, name) = (tempfile::tempdir().unwrap(), format!("{}.csv", &BOARD[..64]));
    std::fs::write(folder.path().join(&name), format!("obf,alpha,beta\n{BOARD};,17,19")).unwrap();
    let done = outflank(&["solve", &name, "--json"]).current_dir(&folder).output().unwrap();
    assert!(String::from_utf8_lossy(&done.stdout).contains("\"value\":18"), "{done:?}");
}

#[test]
fn a_small_file_of_endless_blank_lines_is_refused() {
    let packed = |text: &str| zstd::encode_all(text.as_bytes(), 1).unwrap();
    let blanks = packed(&"\n".repeat(1 << 20)).repeat(32);
    for (command, start, status) in [("solve", "", 2), ("verify", "outflank-certificate 1\n", 1)] {
        let mut command = assert_cmd::Command::from_std(outflank(&[command, "-"]));
        let done = command.write_stdin([packed(start), blanks.clone()].concat()).output().unwrap();
        assert!(String::from_utf8_lossy(&done.stderr).contains("1000 times its size"), "{done:?}");
        assert_eq!(done.status.code(), Some(status));
    }
}
