//! Seeded properties of every parser: what is written is read back, and damage never panics.

use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};

use super::*;
use crate::{
    formats::single,
    game::{Color, Move},
};

/// The moves of a game with who plays them, and where it ends.
#[derive(Clone, Debug)]
struct Played(Vec<(Color, Move)>, Position);

fn played() -> impl Strategy<Value = Played> {
    prop::collection::vec(any::<Index>(), 8..70).prop_map(|choices| {
        let (mut moves, mut position) = (Vec::new(), Position::start(Size::Eight));
        for choice in choices {
            let children: Vec<_> = position.children().collect();
            if children.is_empty() {
                break;
            }
            let &(turn, child) = choice.get(&children);
            moves.push((position.side(), turn));
            position = child;
        }
        // Formats without passes cannot end with one.
        if let Some((side, _)) = moves.pop_if(|(_, turn)| *turn == Move::Pass) {
            position = Position::from_cells(&position.cells().collect::<Vec<_>>(), side).unwrap();
        }
        Played(moves, position)
    })
}

const FORMATS: usize = 14;

/// `games` as a file in one of the formats.
fn write(format: usize, games: &[Played]) -> Vec<u8> {
    let name = |turn: Move| turn.name(Size::Eight);
    let joined =
        |game: &Played| game.0.iter().map(|m| name(m.1)).collect::<String>().replace("pass", "");
    let tagged = |game: &Played, gap: &str| -> String {
        let side = |side| if side == Color::Black { 'B' } else { 'W' };
        game.0
            .iter()
            .map(|&(color, turn)| format!("{gap}{}[{}]", side(color), name(turn)))
            .collect()
    };
    let numbered = |game: &Played| -> String {
        (1..).zip(&game.0).map(|(number, m)| format!("{number}. {}\n", name(m.1))).collect()
    };
    let chunks = |text: &str, width: usize| -> String {
        text.as_bytes()
            .chunks(width)
            .map(|row| format!("{}\n", String::from_utf8_lossy(row)))
            .collect()
    };
    let record = |game: &Played| match format {
        0 => format!("{}; +2;\n", game.1),
        1 => format!("{}\n", chunks(&game.1.to_string(), 8)),
        2 => format!("{}\n", joined(game).to_uppercase()),
        3 => format!("{}\n", chunks(&joined(game), 25)),
        4 => numbered(game),
        5 => format!("[Event \"e\"]\n{}*\n", numbered(game)),
        6 => format!("(;GM[Othello]BO[8 {}]{};)\n", Position::start(Size::Eight), tagged(game, "")),
        7 => format!("(;GM[2]SZ[8]{})", tagged(game, "\n;")),
        10 => format!("{{\"id\": 1,\n\"position\": {{\"moves\": [\"{}\"]}}}}\n", joined(game)),
        11 => format!("・Game #2: {}  Tiger\nBlack: Ann\n", joined(game)),
        12 => tagged(game, "\n") + "\n",
        13 => {
            let text = game.1.to_string();
            let row = |(number, row): (u8, &str)| format!("{number}{}\n", row.replace("", "|"));
            let cells = chunks(&text[..64].replace('-', " "), 8);
            let rows = String::from_iter((1..).zip(cells.lines()).map(row));
            format!("  a b c d e f g h\n{rows}X = Black\n{} to move\n\n", &text[65..])
        }
        _ => format!("\"a,b\",{},-1,1\n", joined(game)),
    };
    let header = if format == 8 { "name,moves,alpha,beta\n" } else { "" };
    match format {
        9 => {
            let lists: Vec<_> = games.iter().map(joined).collect();
            super::games::wthor(&lists.iter().map(String::as_str).collect::<Vec<_>>())
        }
        _ => (header.to_owned() + &games.iter().map(record).collect::<String>()).into(),
    }
}

/// Where to change a file, how many bytes to remove there, and what to insert.
type Edit = (Index, usize, String);

pub(super) fn edits() -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec(
        (
            any::<Index>(),
            0..9_usize,
            r#"[\[\](){};:,"\\ \n\r\t#%/=@*|.・黒a-hpBWXO0-9é●“\x00\x1b-]{0,4}"#,
        ),
        1..6,
    )
}

pub(super) fn apply(edits: Vec<Edit>, file: &mut Vec<u8>) {
    for (place, removed, inserted) in edits {
        let start = place.index(file.len() + 1);
        file.splice(start..file.len().min(start + removed), inserted.into_bytes());
    }
}

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer run of it.
pub(super) fn seeded() -> Config {
    Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn what_is_written_is_read_back(format in 0..FORMATS, games in prop::collection::vec(played(), 1..4)) {
        let expected: Vec<_> = games.iter().map(|game| game.1.to_string()).collect();
        let file = write(format, &games);
        prop_assert_eq!(read(&file), expected, "{}", String::from_utf8_lossy(&file));
    }

    #[test]
    fn damage_gives_entries_or_printable_faults(
        format in 0..FORMATS,
        games in prop::collection::vec(played(), 1..3),
        edits in edits(),
    ) {
        let mut file = write(format, &games);
        apply(edits, &mut file);
        let entries = read(&file);
        prop_assert!(entries.len() <= file.len());
        prop_assert!(entries.iter().all(|entry| !entry.contains(char::is_control)), "{:?}", entries);
    }

    #[test]
    fn a_cell_more_or_less_never_gives_a_position(
        format in 0..2_usize, game in played(), place in any::<Index>(), extra in "[XO-]?",
    ) {
        let mut file = write(format, &[game]);
        let cells: Vec<_> = (0..file.len()).filter(|&i| b"XO-".contains(&file[i])).take(64).collect();
        let at = *place.get(&cells);
        file.splice(at..at + usize::from(extra.is_empty()), extra.into_bytes());
        prop_assert!(found(&file).iter().all(|(_, item)| item.is_err()), "{}", String::from_utf8_lossy(&file));
    }

    #[test]
    fn the_quick_reading_of_a_board_is_that_of_the_slow_one(text in "([XO-]{64}|[-]{60}[XOx0.-]{4}) [XOb];?") {
        let slow = single::parse_slowly(&text, Size::Eight).and_then(|item| item.at(None));
        let is_plain = !text.contains(['x', '0', '.', 'b']);
        prop_assert_eq!(single::printed(&text), slow.ok().map(|found| found.0).filter(|_| is_plain));
    }

    #[test]
    fn any_text_that_parses_as_a_position_is_printed_as_one(text in r"[XOxo*01pP/. -]{0,70}( [XOb])?|([a-h][1-8]|pa| |[0-9]\.|é){0,6}") {
        if let Ok(position) = text.parse::<Position>() {
            prop_assert_eq!(position.to_string().parse::<Position>().ok(), Some(position));
        }
    }
}
