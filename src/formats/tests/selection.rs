use super::{BOARD, games::wthor};
use crate::formats::{Empties, Entry, Provenance, ReadOptions, Reader, Selection, Source};

fn file(text: impl AsRef<[u8]>) -> Reader {
    let source = Source::Bytes { name: "test".into(), bytes: text.as_ref().into(), beside: vec![] };
    Reader::new(vec![source], ReadOptions::default(), Selection::default())
}

fn good(reader: Reader) -> Vec<Entry> {
    reader.entries().map(Result::unwrap).collect()
}

/// Each entry's id, and its empties unless it is bad.
fn places(reader: Reader) -> Vec<(u64, Option<u32>)> {
    let place = |entry: Entry| (entry.id, Some(entry.position.empties()));
    reader.entries().map(|entry| entry.map_or_else(|bad| (bad.id, None), place)).collect()
}

fn about(provenance: &Provenance) -> [&str; 4] {
    let Provenance { black, white, event, date, .. } = provenance;
    [black, white, event, date].map(|text| text.as_deref().unwrap_or("none"))
}

fn columns(entry: &Entry) -> Vec<String> {
    entry.provenance.columns.iter().map(|(name, cell)| format!("{name}:{cell}")).collect()
}

#[test]
fn empties_are_numbers_ranges_or_lists() {
    for text in ["10-12", "12-10", "10,11,12", " 10 - 11, 11–12"] {
        assert_eq!(text.parse::<Empties>().unwrap().numbers(), [12, 11, 10], "{text}");
    }
    for text in ["", "65", "-3", "10-", "1-2-3", "0-4000000000", "ten"] {
        assert!(text.parse::<Empties>().is_err(), "{text}");
    }
}

#[test]
fn a_selection_keeps_each_entry_s_id() {
    // The second game is a mirror image of the first, and ends sooner.
    let games = || file(format!("f5d6c3\ne6f4\n{BOARD}\n")).empties(57..=58).unwrap();
    let all = [(1, Some(58)), (2, Some(57)), (3, Some(58)), (4, None), (5, Some(14))];
    assert_eq!(places(games()), all);
    assert_eq!(places(games().skip_short()), [all[0], all[1], all[2], all[4]]);
    assert_eq!(places(games().skip_short().unique()), [all[0], all[1], all[4]]);
    assert_eq!(places(games().limit(3)), all[..3]);
    let windows = format!("board,alpha,beta\n{BOARD},0,2\n{BOARD},2,4\n{BOARD},0,2\n");
    assert_eq!(places(file(windows).unique()), [(1, Some(14)), (2, Some(14))]);
}

#[test]
fn game_records_name_their_players() {
    let text = "[Event \"The \\\"Open\\\"\"]\n[Date \"????.??.??\"]\n[Black \"Lee, Ann\"]\n\
                [White \"Bo\"]\n1. f5 d6 *\n\n(;GM[2]PB[Anna]PW[Émile Lee]EV[Cup]DT[2020-01-02];B[f5])";
    let entries = good(file(text));
    assert_eq!(about(&entries[0].provenance), ["Lee, Ann", "Bo", "The \"Open\"", "none"]);
    assert_eq!(about(&entries[1].provenance), ["Anna", "Émile Lee", "Cup", "2020-01-02"]);
    let Provenance { file: name, line, game, .. } = &*entries[1].provenance;
    assert_eq!((name.as_deref(), *line, *game), (Some("test"), Some(7), Some(2)));
    let ids = |name| Vec::from_iter(good(file(text).player(name).unwrap()).iter().map(|it| it.id));
    assert_eq!(["ann LEE", "émile", "lee", "An"].map(ids), [&[1][..], &[2], &[1, 2], &[]]);
}

#[test]
fn wthor_finds_its_names_beside_the_games() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    let names = |width: usize, names: &[&[u8]]| {
        let mut file = vec![20, 24, 1, 2, 0, 0, 0, 0, names.len() as u8, 0, 0, 0, 0, 0, 0, 0];
        names.iter().for_each(|name| file.extend(name.iter().chain(&[0; 26]).take(width)));
        file
    };
    let mut games = wthor(&["f5d6", "f5f6"]);
    // The first game's White is the second player, and the second game's is beyond the list.
    (games[20], games[88]) = (1, 9);
    write("games.wtb", &games);
    let read = || good(Reader::files([folder.path().join("games.wtb")]));
    assert_eq!(about(&read()[0].provenance), ["none", "none", "none", "2024"]);
    write("WTH.JOU", &names(20, &[b"Lee Ann", b"Andr\xe9 Bo"]));
    write("wthor.trn", &names(26, &[b"Cup"]));
    let entries = read();
    assert_eq!(about(&entries[0].provenance), ["Lee Ann", "André Bo", "Cup", "2024"]);
    assert_eq!(about(&entries[1].provenance), ["Lee Ann", "none", "Cup", "2024"]);
    assert_eq!((entries[1].provenance.game, entries[1].provenance.line), (Some(2), None));
}

#[test]
fn a_row_s_other_cells_are_carried_as_they_were_written() {
    let table = format!("Name,Board,n,n,,Black,,\n=SUM(\"a\"),{BOARD},-1,'=2,x,O'\nb,{BOARD}\n");
    let entries = good(file(table));
    assert_eq!(columns(&entries[0]), ["Name:=SUM(\"a\")", "n:-1", "n_4:=2", "5:x", "Black:O'"]);
    assert_eq!(columns(&entries[1]), ["Name:b", "n:", "n_4:", "5:", "Black:"]);
    assert_eq!(about(&entries[0].provenance)[0], "O'");
    let object = good(file(format!(r#"{{"position": "{BOARD}", "n": 1.5, "tags": ["a"]}}"#)));
    assert_eq!(columns(&object[0]), ["n:1.5", r#"tags:["a"]"#]);
}

/// The players of each game in `text`, where `@` stands for moves.
fn players(text: &str) -> Vec<[String; 2]> {
    let entries = good(file(text.replace('@', "f5d6c3")));
    Vec::from_iter(entries.iter().map(|it| [0, 1].map(|at| about(&it.provenance)[at].to_owned())))
}

#[test]
fn names_are_taken_wherever_a_record_gives_them() {
    for text in [
        "black,blackPlayerId,blackPlayerName,white,White Name,moves\n33,7,Ann,31,Nan,@\n0,8,Bo,9,Cy,@",
        "player_black;player_white;moves\nAnn;Nan;@\nBo;Cy;@",
        r#"{"players":[{"name":"Ann"},{"id":"Nan"}],"moves":"@"}{"players":["Bo","Cy"],"moves":"@"}"#,
        r#"{"black":{"name":"Ann"},"white":"Nan","moves":"@"}
           {"players":[{"name":"Cy","color":"white"},{"name":"Bo","color":"black"}],"moves":"@"}"#,
        r#"{"header":{"black":"Ann","white":"Nan"},"moves":"@"}
           {"players":{"white":{"name":"Cy"},"black":"Bo"},"moves":"@"}"#,
        "@\nBlack: Ann\nWhite: Nan\nYear: 2024\n\n@\nRound: 2\nWhite: Cy\nBlack: Bo",
        "Black: Ann\nWhite: Nan\n@\nBlack: Bo, White: Cy\n\n@",
        "@\n\nAnn (B) 25:39 (W) Nan\n\nBlack player: Bo\nWhite player: Cy\n@",
    ] {
        assert_eq!(players(text), [["Ann", "Nan"], ["Bo", "Cy"]], "{text}");
    }
}

#[test]
fn no_character_of_a_name_becomes_syntax() {
    for name in
        ["Ann [\"Ace\"]", "Ann [\"Ace\"] f5", "A\\\"]", "C:\\", "“Ace”] x", "甲（乙），＂丙＂］＼"]
    {
        let [quoted, bracketed] =
            ['"', ']'].map(|end| name.replace('\\', "\\\\").replace(end, &format!("\\{end}")));
        let cell = if name.contains('"') {
            format!("\"{}\"", name.replace('"', "\"\""))
        } else {
            name.into()
        };
        for text in [
            format!("[Black \"{quoted}\"] [White \"Bo\"]\n@ *"),
            format!("(;GM[2]PB[{bracketed}]PW[Bo];B[f5])"),
            format!(r#"{{"black": "{quoted}", "white": "Bo", "moves": "@"}}"#),
            format!("black,white,moves\n{cell},Bo,@"),
        ] {
            assert_eq!(players(&text), [[name, "Bo"]], "{text}");
        }
    }
}

#[test]
fn a_record_keeps_its_players_when_pandas_has_turned_its_json_into_csv() {
    let text = ",id,position,empties,lower,upper,nodes,settled,source\n\
                0,1,@,57,-64,64,0,False,\"{'line': 1, 'black': 'Ann', 'white': \"\"O'Hara\"\"}\"";
    assert_eq!(players(text), [["Ann", "O'Hara"]]);
}
