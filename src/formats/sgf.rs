//! What the properties of an SGF or GGF record mean. The two do not clash, so one reader has both.

use std::cmp::Ordering;

use super::{
    board::{self, Side},
    entry::{Found, Place},
    fault::{Fault, another_game, fault, quote},
    game::Game,
    lines::{Line, Lines},
    notes,
    table::names::Detail,
    tree::{self, Properties, Property},
    variations::{Branch, Variations},
};
use crate::game::{Color, Move, Position, Size, Square};

const DETAILS: [(&str, Detail); 5] = [
    ("PB", Detail::Name(Color::Black)),
    ("PW", Detail::Name(Color::White)),
    ("EV", Detail::Event),
    ("DT", Detail::Date),
    ("RU", Detail::Variant),
];

/// Reads the record that starts at `line`. `side` is to move in a set-up that names none.
pub(super) fn read(line: Line, lines: &mut Lines, side: Option<Color>) -> Found {
    let mut place = Place::Line(line.number);
    let game = tree::read(line, lines).and_then(|properties| {
        let mut game = replay(&properties.main, &mut place, side)?;
        game.variations = variations(&properties, game.positions()[0]);
        Ok(game)
    });
    (place, game.map(Into::into))
}

/// Moves `place` to the line of a move that is at fault.
fn replay(properties: &[Property], place: &mut Place, side: Option<Color>) -> Result<Game, Fault> {
    let value = |name: &str| properties.iter().find(|p| p.name == name).map(|p| p.value.trim());
    if properties.iter().filter(|property| property.name == "GM").count() > 1 {
        return Err(fault!("the game is cut off: another starts inside it"));
    }
    let size = size(value)?;
    let first_move = properties.iter().position(|property| mover(property).is_some());
    let (before, after) = properties.split_at(first_move.unwrap_or(properties.len()));
    let side = side.filter(|_| value("AB").or(value("AW")).is_some());
    let mut game = Game::new(start(before, size, after.first().and_then(mover).or(side))?);
    for (name, detail) in DETAILS {
        notes::take(&mut game, detail, value(name).unwrap_or_default());
    }
    for property in after {
        let played = match (mover(property), property.name.as_str()) {
            (None, "AB" | "AW" | "AE" | "BO") => {
                Err(fault!("discs are set up after the first move"))
            }
            (None, _) => Ok(()),
            (side, _) => {
                turn(&property.value, game.last().size()).and_then(|turn| game.play_as(side, turn))
            }
        };
        played.inspect_err(|_| *place = Place::Line(property.line))?;
    }
    if let Some(lead) = value("RE").and_then(winner) {
        game.note_winner(lead);
    }
    // SGF writers disagree about results, and GGF's include any komi.
    let has_komi = value("KM").is_some() || value("TY").is_some_and(|kind| kind.contains('k'));
    if let Some(result) = value("RE").filter(|_| value("BO").is_some() && !has_komi)
        && let Ok(discs @ -64.0..=64.0) = result.parse::<f32>()
        && discs.fract() == 0.0
    {
        game.claim_result(discs as i32);
    }
    Ok(game)
}

/// Black's result in `RE`. SGF has `B+R` or `0`, and GGF has Black's score, as `-64:r`.
fn winner(result: &str) -> Option<Ordering> {
    let lead = match result.to_ascii_uppercase().as_str() {
        text if text.starts_with("B+") => 1.0,
        text if text.starts_with("W+") => -1.0,
        "DRAW" => 0.0,
        text => text.split(':').next()?.parse::<f32>().ok()?,
    };
    lead.partial_cmp(&0.0)
}

/// The lines that end in a leaf of the tree, other than the first.
fn variations(Properties { main, asides, forks }: &Properties, start: Position) -> Variations {
    let mut found = Variations::default();
    if asides.iter().all(|property| property.name == ")") {
        return found;
    }
    let play = |found: &mut Variations, branch: &mut Branch, property: &Property| {
        found.extend(branch, |game| match (mover(property), property.name.as_str()) {
            (None, "AB" | "AW" | "AE") => Err(fault!("discs are set up in it")),
            (None, _) => Ok(()),
            (side, _) => game.play_as(side, turn(&property.value, start.size())?),
        });
    };
    let (mut branch, mut outer, mut played) = (Branch::new(start), Vec::new(), 0);
    for &fork in forks {
        let moves = main[played..fork].iter().filter(|property| mover(property).is_some());
        moves.for_each(|property| play(&mut found, &mut branch, property));
        outer.push(branch.clone());
        played = fork;
    }
    let mut is_leaf = false;
    for property in asides {
        match property.name.as_str() {
            "(" => {
                outer.push(branch.clone());
                is_leaf = true;
            }
            ")" => {
                if std::mem::take(&mut is_leaf) {
                    found.keep(found.lines.len(), &branch);
                }
                branch = outer.pop().unwrap_or(branch);
            }
            _ => play(&mut found, &mut branch, property),
        }
    }
    found
}

fn mover(Property { name, .. }: &Property) -> Option<Color> {
    Side::from_word(name).filter(|_| name.starts_with(['B', 'W'])).map(Side::color)
}

/// The size that the record states, if its game and its kind are standard Othello.
fn size<'a>(value: impl Fn(&str) -> Option<&'a str>) -> Result<Option<Size>, Fault> {
    let kind = value("TY");
    match value("GM").map(str::to_ascii_lowercase).as_deref() {
        None | Some("2" | "othello" | "reversi") => {}
        Some("1") => return Err(another_game("Go")),
        Some(other) => return Err(another_game(other)),
    }
    if kind.is_some_and(|kind| kind.contains(['a', 'A'])) {
        return Err(another_game("anti"));
    }
    let of_kind =
        kind.and_then(|kind| kind.split(|c: char| !c.is_ascii_digit()).find(|n| !n.is_empty()));
    if of_kind == Some("88") {
        return Err(another_game("the octagonal board"));
    }
    value("SZ").or(of_kind).map(board::size).transpose()
}

/// The position before the first move, which `first` plays.
fn start(setup: &[Property], size: Option<Size>, first: Option<Color>) -> Result<Position, Fault> {
    let value = |name: &str| setup.iter().rfind(|p| p.name == name).map(|p| p.value.trim());
    if let Some(text) = value("BO") {
        return board::parse_sized(text, size);
    }
    let size = size.unwrap_or_default();
    let side = match value("PL").map(str::to_ascii_uppercase).as_deref() {
        None => first,
        Some("B" | "1") => Some(Color::Black),
        Some("W" | "2") => Some(Color::White),
        Some(other) => return Err(fault!("{} in PL[…] is not a side to move", quote(other))),
    };
    let standard: Vec<_> = Position::start(size).cells().collect();
    let (cells, side) = match (set_up(setup, size)?, side) {
        (None, None) => return Err(fault!("the record has neither moves nor a board")),
        (None, Some(_)) if value("PL").is_none() => return Ok(Position::start(size)),
        (None, Some(side)) => (standard, side),
        (Some(cells), None) if cells == standard => (cells, Color::Black),
        (Some(_), None) => return Err(fault!("no side to move: add PL[B] or PL[W]")),
        (Some(cells), _)
            if standard.iter().zip(&cells).any(|(a, b)| a.is_some() && b.is_none()) =>
        {
            return Err(fault!(
                "the set-up is ambiguous: it leaves a centre square empty, so it may be meant to \
                 add to the four starting discs; list those too"
            ));
        }
        (Some(cells), Some(side)) => (cells, side),
    };
    Ok(Position::from_cells(&cells, side).expect("there is a cell for each square"))
}

/// The cells that `AB`, `AW` and `AE` set on an empty board, if any of them occurs.
fn set_up(setup: &[Property], size: Size) -> Result<Option<Vec<Option<Color>>>, Fault> {
    let mut cells = None;
    for Property { name, value, .. } in setup {
        let color = match name.as_str() {
            "AB" => Some(Color::Black),
            "AW" => Some(Color::White),
            "AE" => None,
            _ => continue,
        };
        let cells = cells.get_or_insert_with(|| vec![None; size.squares().into()]);
        let (from, to) = value.split_once(':').unwrap_or((value, value));
        let (from, to) = (point(from, size)?, point(to, size)?);
        for row in from.1.min(to.1)..=from.1.max(to.1) {
            for column in from.0.min(to.0)..=from.0.max(to.0) {
                cells[usize::from(row * size.width() + column)] = color;
            }
        }
    }
    Ok(cells)
}

/// The column and row of `f5`, or of `fe` as Go programs write it.
fn point(text: &str, size: Size) -> Result<(u8, u8), Fault> {
    let point = match *text.trim().to_ascii_lowercase().as_bytes() {
        [column @ b'a'..=b'z', row @ b'1'..=b'9'] => Some((column - b'a', row - b'1')),
        [column @ b'a'..=b'z', row @ b'a'..=b'z'] => Some((column - b'a', row - b'a')),
        _ => None,
    };
    point
        .filter(|&(column, row)| column.max(row) < size.width())
        .ok_or_else(|| fault!("{} is not a square of the {size} board", quote(text)))
}

/// A move, which in GGF may have an evaluation and a time after slashes.
fn turn(value: &str, size: Size) -> Result<Move, Fault> {
    let name = value.split('/').next().unwrap_or_default().trim();
    if ["", "pa", "ps", "pass", "tt", "--"].iter().any(|pass| pass.eq_ignore_ascii_case(name)) {
        return Ok(Move::Pass);
    }
    let (column, row) = point(name, size)?;
    Ok(Move::Place(Square::new(size, column, row).expect("the point is on the board")))
}
