use super::*;
use crate::game::Goal;

#[test]
fn the_column_of_positions_is_found() {
    let cells = &BOARD[..64];
    for text in [
        format!("position\n{BOARD}\nf5d6"),
        format!("Name,Board\n#1,{BOARD}\n# a comment\n,\nName,Board\n\"a, \"\"b\"\"\nc\",f5d6"),
        format!("Report, 2024\n,,\nsep=;\nid;obf;note\n1;\"{BOARD};\";a,b\n2;f5d6;"),
        format!("game\tposition\tmoves\nFinal\t1\t'{BOARD}\nSemi\t2\tf5 d6"),
        format!("nom,plateau\na,{BOARD}\nb,\"f5,d6\""),
        format!("plateau,meilleur\n{BOARD},g8\nf5d6,c3"),
        format!("```\n| board | player |\n|---|---|\n| {cells} | X |\n| f5d6 | Ann |\n```"),
        format!("1,{BOARD},7\n2,f5d6,8"),
        format!("board,side to move\n{cells},Black\nf5d6,"),
        format!("# board, then the side\n{BOARD}\nf5d6"),
    ] {
        assert_eq!(read(&text), [BOARD.to_owned(), after("f5d6")], "{text}");
    }
}

#[test]
fn alpha_and_beta_are_the_goal_of_their_row() {
    for header in ["obf,score,beta,alpha", "# OBF, Score, Beta, Alpha"] {
        let rows = items(&format!("{header}\n{BOARD};,4,+64,0\n{BOARD};,4,3.0,−3\n{BOARD};,,,"));
        let goals: Vec<_> = rows.iter().map(|row| row.goal).collect();
        assert_eq!(goals, [Goal::window(0, 64), Goal::window(-3, 3), None]);
        assert_eq!(rows[0].at(None).unwrap().1, None, "that score is an estimate");
    }
    let table = |row: &str| format!("position,alpha,beta\n{BOARD}{row}");
    assert_refused(table(",2,2"), "not below");
    assert_refused(table(",2,"), "both alpha and beta");
    assert_refused(table(",0.5,2"), "not a whole number");
    assert_refused(table(""), "1 cells");
    assert_refused(table(",0,2,4"), "4 cells");
}

#[test]
fn answers_come_from_their_columns() {
    let text =
        format!("position,lower,upper,value,result\n{BOARD},2,8,,\n{BOARD},,,4,\n{BOARD},,,,loss");
    let answers: Vec<_> = items(&text).into_iter().map(|row| row.answer.unwrap().value).collect();
    assert_eq!(answers, [2..=8, 4..=4, -64..=-1]);
}

#[test]
fn a_bad_row_hides_no_other() {
    let text = format!(
        "position,note\nrubbish,f5d6\n#NAME?,a\n{BOARD},\"open\n{BOARD},b\n,c\n{BOARD},\"d\""
    );
    let entries = read(text);
    let lines: Vec<_> = entries.iter().map(|entry| &entry[..7]).collect();
    assert_eq!(lines, ["Line(2)", "Line(3)", "Line(4)", &BOARD[..7], "Line(6)", &BOARD[..7]]);
    assert_refused(format!("board,side\n{BOARD},White"), "different sides");
}

#[test]
fn stray_quotes_and_marks_swallow_no_row() {
    let entries = read(format!("note,board\n\"a,{BOARD}\nb,{BOARD}\nc\",{BOARD}\n***,{BOARD}"));
    assert!(entries[0].contains("never closed") && entries[1..] == [BOARD; 3], "{entries:?}");
    assert_eq!(read(format!("a,b,board\n***,#1,{BOARD}")), [BOARD]);
    assert_eq!(read(format!("\tboard\tvalue\n\t{BOARD}\t18")), [BOARD]);
}

#[test]
fn the_rows_of_a_table_may_be_inside_one_object() {
    let cells = &BOARD[..64];
    for text in [
        r#"{"title": "t", "positions": [{"board": "% X"}, {"moves": ["f5", "d6"]}]}"#,
        r#"{"data": {"test": [{"id": 1, "state": "% X"}], "train": [{"moves": "f5d6"}]}}"#,
        r#"{"side": "black", "boards": ["%", "f5d6"]}"#,
        r#"{"id": {"2": 1, "10": 2}, "position": {"2": "'% X", "10": "f5d6"}}"#,
        r#"{"first": {"board": "% X"}, "second": {"board": "f5d6"}}"#,
        r#"{"games": [{"position": "% X"}, {"position": {"startPos": "f5", "moves": [{"m": "d6"}]}}]}"#,
    ] {
        assert_eq!(read(text.replace('%', cells)), [BOARD.to_owned(), after("f5d6")], "{text}");
    }
    let entries = read(format!(r#"{{"rows": [{{"id": 1}}, {{"board": "{BOARD}"}}]}}"#));
    assert!(entries[0].contains("no `position`") && entries[1] == BOARD, "{entries:?}");
}
