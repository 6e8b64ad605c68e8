//! Tables of proven bounds.

use proptest::prelude::*;

use super::BOARD;
use crate::{
    formats::{Exporter, Form, Layout, Listed, Results, Row, Source},
    game::{Bounds, Score, Size, naive},
};

/// Each row as its bounds and move, `unproven`, or its fault.
fn rows(text: &str) -> Vec<String> {
    rows_with(text, &Layout::default())
}

fn rows_with(text: &str, layout: &Layout) -> Vec<String> {
    let show = |row| match row {
        Ok((_, Row::Proven(position, bounds, best))) => {
            assert_eq!(position.to_string(), BOARD);
            format!(
                "{bounds}{}",
                best.map_or(String::new(), |m| format!(" {}", m.name(Size::Eight)))
            )
        }
        Ok((_, Row::Unproven)) => "unproven".to_owned(),
        Err(bad) => format!("{bad}"),
    };
    match Results::open(&Source::Text(text.replace('@', BOARD)), layout) {
        Ok(rows) => rows.map(show).collect(),
        Err(bad) => vec![bad.to_string()],
    }
}

#[test]
fn a_table_is_read_however_a_spreadsheet_saved_it() {
    for text in [
        "position,lower,upper,move\n@,-2,18,g8",
        "\u{feff}My results\r\n\r\n# exported\r\nPosition;Lower;Upper;Move;\r\n\"@\";-2;+18;G8;\r\n;;;;\r\n",
        "note\tupper\tmove\tlower\tboard\n\"two\nlines\"\t18.0\tg8\t−2\t@\n",
        "# position,lower,upper,move\n@,-3,19,g8\n#@,0,0,g8\n",
        "plateau,lower,upper,move\n@,-2,18,g8\n",
        r#"{"position": "@", "lower": -2, "upper": 18, "move": "g8"}"#,
        "name,position,lower,upper,move\n# a comment\n#40,@,-2,18,g8\n",
    ] {
        assert_eq!(rows(text), ["-2..+18 g8"], "{text}");
    }
    assert_eq!(rows("position,lower,upper\n@,,4\n@,-6.5E+01,127\n"), ["-64..+4", "-64..+64"]);
}

#[test]
fn only_the_proven_rows_of_the_2023_proof_are_taken() {
    let header = "obf,depth,accuracy,score_lowerbound,score_upperbound,nodes";
    let text = format!(
        "{header}\n@;,14,100,2,64,-9\n@;,14,98,4,4,9\n{header}\n@;,13,100,4,4,9\n@;,36,100,18,18,9\n"
    );
    assert_eq!(rows(&text), ["+2..+64", "unproven", "unproven", "+18"]);
    let text = "obf,is_exact,score_lowerbound,score_upperbound\n@;,1,0,64\n@;,False,0,0\n";
    assert_eq!(rows(text), ["0..+64", "unproven"]);
    assert_eq!(rows("@;,12,73,4,4,9,\n@;,36,100,2,64,1.2E+12,\n"), ["unproven", "+2..+64"]);
    let joined = rows("obf,lower_bound,upper_bound\n@;,0,64,\nobf,alpha,beta,guess\n@;,-1,1,36\n");
    assert!(joined.len() == 2 && joined[1].contains("other columns"), "{joined:?}");
    assert!(rows("# obf,alpha,beta\n@;,-1,1\n")[0].contains("claims, not results"));
    assert!(rows("plateau,alpha,beta\n@;,-1,1\n")[0].contains("claims, not results"));
    assert!(rows("obf,count,score,alpha,beta\n@;,1,0,-64,0\n")[0].contains("claims, not results"));
}

#[test]
fn only_a_header_or_the_user_says_that_numbers_are_bounds() {
    let given = Layout { columns: "board, upper,lower".parse().ok(), ..Layout::default() };
    for above in ["", "claim,a,b\n", "pos,estimate,depth\n", "# position,estimate,error\n"] {
        let text = format!("{above}@,18,2\n");
        assert!(matches!(&rows(&text)[..], [it] if it.contains("--columns")), "{text}");
        assert_eq!(rows_with(&text, &given), ["+2..+18"], "{text}");
    }
    for text in [
        "# position,lower,upper\npos,estimate,depth\n@,2,12\n",
        "board,depth,percent,alpha2,beta2,nodes\n@;,36,100,-1,1,9\n",
        "@,36,100,-1,1,9\n",
        r#"{"position": "@", "a": -1, "b": 1}"#,
    ] {
        assert!(matches!(&rows(text)[..], [it] if it.contains("no header")), "{text}");
    }
    let joined = rows("position,lower,upper\n@,0,64\nclaim,a,b\n@,-1,1\n");
    assert!(joined.len() == 2 && joined[1].contains("other columns"), "{joined:?}");
    assert_eq!(rows_with("position,lower,upper\n@,2,18\n", &given), ["+2..+18"]);
    assert!(rows_with("position,alpha,beta\n@,-1,1\n", &given)[0].contains("claims"));
    assert!("position,lower".parse::<crate::formats::Header>().is_err());
}

#[test]
fn a_bad_row_is_named_and_the_next_is_read() {
    for (row, words) in [
        ("@,4,2,", "no score lies from 4 to 2"),
        ("@,3,3,", "scores are even"),
        ("@,66,66,", "no score lies"),
        ("@,,,g8", "no bound"),
        ("@,-4,2", "3 cells"),
        ("@,0,two,", "not a whole number"),
        ("@,0,2,z9", "not a move"),
        ("@,0,2,\"g8", "never closed"),
        ("f5f5,0,2,", "f5"),
    ] {
        let found = rows(&format!("position,lower,upper,move\n{row}\n@,0,0,\n"));
        assert!(found[0].contains("line 2") && found[0].contains(words), "{row}: {found:?}");
        assert_eq!(found[1..], ["0"]);
    }
    assert!(rows("@\n")[0].contains("no header"));
    assert!(rows("position,lower,lower,upper\n")[0].contains("ambiguous"));
}

#[test]
fn an_export_is_read_back_as_results_and_as_input() {
    let mut random = fastrand::Rng::with_seed(5);
    let truth = Vec::from_iter(naive::positions(36, 0..=60).take(300).map(|position| {
        let mut scores = [0; 2].map(|_| Score::new(2 * random.i32(-2..=2)).unwrap());
        scores.sort();
        let best = position.children().next().map(|child| child.0).filter(|_| random.bool());
        (position, Bounds::new(scores[0], scores[1]).unwrap(), best)
    }));
    let export = |form| {
        let mut text = Vec::new();
        let mut exporter = Exporter::new(form, &mut text).unwrap();
        for &(position, bounds, best) in &truth {
            let (is_imported, sources) = (best.is_some(), ["import:=a,\"b\"", ""]);
            exporter.write(&Listed { position, bounds, best, is_imported, sources }).unwrap();
        }
        exporter.finish().unwrap();
        String::from_utf8(text).unwrap()
    };
    let read = Results::open(&Source::Text(export(Form::Csv)), &Layout::default()).unwrap();
    let rows = truth.iter().map(|&(position, bounds, best)| Row::Proven(position, bounds, best));
    assert!(read.map(|row| row.unwrap().1).eq(rows));
    for form in [Form::Csv, Form::Obf] {
        let items = super::items(&export(form));
        assert_eq!(items.len(), truth.len());
        for (item, (position, bounds, _)) in items.iter().zip(&truth) {
            let (read, answer) = item.at(None).unwrap();
            let expected = bounds.lower().discs()..=bounds.upper().discs();
            let is_stated = form == Form::Csv || bounds.value().is_some();
            assert_eq!((read, answer.map(|a| a.value)), (*position, is_stated.then_some(expected)));
        }
    }
}

proptest! {
    #![proptest_config(super::properties::seeded())]

    #[test]
    fn damage_gives_rows_or_printable_faults(is_packed: bool, edits in super::properties::edits()) {
        let text = format!(
            "position,lower,upper,move,note\n{BOARD},-2,18,g8,\"a,b\"\nf5d6,0,64,c3,\n{BOARD};,,4,,\n"
        );
        let mut file = if is_packed { zstd::encode_all(text.as_bytes(), 1).unwrap() } else { text.into() };
        super::properties::apply(edits, &mut file);
        let saved = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&saved, &file).unwrap();
        let rows = Results::open(&Source::File(saved.path().into()), &Layout::default());
        let rows = rows.map_or_else(|bad| vec![Err(bad)], Iterator::collect);
        prop_assert!(rows.len() <= file.len());
        prop_assert!(rows.iter().filter_map(|row| row.as_ref().err()).all(|bad| !bad.to_string().contains(char::is_control)));
    }
}
