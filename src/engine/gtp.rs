//! The Go Text Protocol, version 2, as Othello programs speak it.

use std::{
    io::{Read, Write},
    str::FromStr,
    time::{Duration, Instant},
};

use super::{
    EngineError, NAME, Settings,
    clock::Clock,
    inbox::{Inbox, Urgency},
    read_game, say,
};
use crate::{
    analysis::{Advisor, Limits, diagram},
    formats::Source,
    game::{Color, Move, Position, Size},
    system::terminal::printable,
};

const COMMANDS: &str = "protocol_version name version known_command list_commands quit boardsize \
    clear_board komi play genmove reg_genmove undo showboard final_score time_settings time_left \
    loadsgf list_games set_game gogui-interrupt gogui-rules_game_id gogui-rules_board \
    gogui-rules_board_size gogui-rules_legal_moves gogui-rules_side_to_move \
    gogui-rules_final_result";

/// The text of a success, or of a failure.
type Reply = Result<String, String>;

const SYNTAX: &str = "syntax error";
const ILLEGAL: &str = "illegal move";

/// The number, if any, and the words of a command.
fn split(line: &str) -> (&str, Vec<&str>) {
    let mut words: Vec<_> = line.split('#').next().unwrap_or(line).split_whitespace().collect();
    let is_numbered = words.first().is_some_and(|word| word.bytes().all(|b| b.is_ascii_digit()));
    (if is_numbered { words.remove(0) } else { "" }, words)
}

fn urgency(line: &str) -> Urgency {
    match split(line).1.first() {
        Some(&"quit") => Urgency::Quits,
        None if line == "# interrupt" => Urgency::Interrupts,
        _ => Urgency::Waits,
    }
}

pub(super) fn serve(
    advisor: Advisor,
    settings: Settings,
    input: impl Read + Send + 'static,
    output: &mut dyn Write,
) -> Result<(), EngineError> {
    let inbox = Inbox::new(input, urgency)?;
    let (game, undos) = (vec![Position::start(settings.size)], Vec::new());
    let mut session = Session { advisor, settings, game, undos, rules: None, clocks: [None; 2] };
    while let Some(line) = inbox.next()? {
        let (id, words) = split(&line);
        if id.is_empty() && words.is_empty() {
            continue;
        }
        let (mark, text) = match session.answer(&words, &inbox) {
            Ok(text) => ('=', text),
            Err(text) => ('?', printable(&text)),
        };
        say(output, &format!("{mark}{id} {text}\n"))?;
    }
    Ok(())
}

struct Session<'a> {
    advisor: Advisor<'a>,
    settings: Settings,
    /// The start, then the position after each move.
    game: Vec<Position>,
    /// The length of the game before each command that played a move.
    undos: Vec<usize>,
    /// A clock as it is at the start of a game.
    rules: Option<Clock>,
    clocks: [Option<Clock>; 2],
}

impl Session<'_> {
    fn position(&self) -> Position {
        *self.game.last().expect("a game has a start")
    }

    fn answer(&mut self, words: &[&str], inbox: &Inbox) -> Reply {
        let (position, commands) = (self.position(), || COMMANDS.split_whitespace());
        let (size, done) = (position.size(), String::new());
        Ok(match *words {
            ["protocol_version"] => "2".to_owned(),
            ["name"] => NAME.to_owned(),
            ["version"] => env!("CARGO_PKG_VERSION").to_owned(),
            ["known_command", name] => commands().any(|known| known == name).to_string(),
            ["list_commands"] => Vec::from_iter(commands()).join("\n"),
            ["list_games" | "gogui-rules_game_id"] => "Othello".to_owned(),
            ["set_game", name] if name.eq_ignore_ascii_case("othello") => done,
            ["set_game", _, ..] => return Err("unsupported game".to_owned()),
            ["quit" | "gogui-interrupt", ..] => done,
            ["komi", komi] => number::<f64>(komi).map(|_| done)?,
            ["boardsize", width] => {
                let size = u8::try_from(number::<i64>(width)?).ok().and_then(Size::from_width);
                self.set_up(&[Position::start(size.ok_or("unacceptable size")?)])
            }
            ["clear_board"] => self.set_up(&[Position::start(size)]),
            ["loadsgf", file] => self.load(file, usize::MAX)?,
            ["loadsgf", file, before] => self.load(file, number(before)?)?,
            ["play", side, turn] => {
                self.play(colour(side)?, Move::from_name(turn, size).ok_or(ILLEGAL)?)?
            }
            ["genmove", side] => {
                let turn = self.choose(colour(side)?, inbox)?;
                self.play(colour(side)?, turn)?;
                name(turn, size)
            }
            ["reg_genmove", side] => name(self.choose(colour(side)?, inbox)?, size),
            ["undo"] => {
                self.game.truncate(self.undos.pop().ok_or("cannot undo")?);
                done
            }
            ["time_settings", main, period, moves] => {
                self.rules = Clock::new(seconds(main)?, seconds(period)?, number(moves)?);
                self.clocks = [self.rules; 2];
                done
            }
            ["time_left", side, left, moves] => {
                let clock = &mut self.clocks[colour(side)? as usize];
                *clock = Some(Clock::corrected(*clock, seconds(left)?, number(moves)?));
                done
            }
            ["showboard"] => format!("\n{}", diagram(&position).trim_end()),
            ["gogui-rules_board"] => bare_rows(&position),
            ["final_score"] => result(&position).ok_or("cannot score")?,
            ["gogui-rules_final_result"] => result(&position).unwrap_or("unknown".to_owned()),
            ["gogui-rules_board_size"] => size.width().to_string(),
            ["gogui-rules_side_to_move"] => format!("{:?}", position.side()).to_lowercase(),
            ["gogui-rules_legal_moves"] => {
                Vec::from_iter(position.children().map(|(turn, _)| name(turn, size))).join(" ")
            }
            [command, ..] if commands().any(|known| known == command) => Err(SYNTAX)?,
            _ => Err("unknown command")?,
        })
    }

    fn set_up(&mut self, game: &[Position]) -> String {
        (self.game, self.undos) = (game.to_vec(), Vec::from_iter(1..game.len()));
        self.clocks = [self.rules; 2];
        String::new()
    }

    /// Sets up the first game of `file`, as it stands before move `before`, from 1.
    fn load(&mut self, file: &str, before: usize) -> Reply {
        let game = read_game(Source::File(file.into()), self.position().size())
            .map_err(|why| format!("cannot load file: {why}"))?;
        Ok(self.set_up(&game.positions()[..before.clamp(1, game.positions().len())]))
    }

    /// The game with `side` to move. A controller may leave out a pass, but only a forced one.
    fn turn_of(&self, side: Color) -> Option<Vec<Position>> {
        let (mut game, position) = (self.game.clone(), self.position());
        if position.side() != side && !position.is_over() {
            game.push(position.play(Move::Pass).ok()?);
        }
        Some(game)
    }

    fn play(&mut self, side: Color, turn: Move) -> Reply {
        let mut game = self.turn_of(side).ok_or(ILLEGAL)?;
        let position = game[game.len() - 1];
        // Controllers end a game with a pass by each side.
        if !(turn == Move::Pass && position.is_over()) {
            game.push(position.play(turn).map_err(|_| ILLEGAL)?);
        }
        self.undos.push(std::mem::replace(&mut self.game, game).len());
        Ok(String::new())
    }

    fn choose(&mut self, side: Color, inbox: &Inbox) -> Result<Move, String> {
        let game = self.turn_of(side).ok_or(format!("it is {:?}'s turn", side.other()))?;
        let (position, started) = (game[game.len() - 1], Instant::now());
        if position.children().count() < 2 {
            return Ok(position.children().next().map_or(Move::Pass, |(only, _)| only));
        }
        let (clock, is_stopped) = (&mut self.clocks[side as usize], inbox.watch());
        let limits = Limits::new(self.settings.time, &is_stopped);
        let allowance = clock.map(|clock| clock.allowance(position.empties()));
        let advice = self.settings.choose(&mut self.advisor, &game, limits, allowance);
        clock.iter_mut().for_each(|clock| clock.spend(started.elapsed()));
        Ok(advice.map_err(|error| error.to_string())?.best().ok_or("no move was found")?)
    }
}

fn number<T: FromStr>(word: &str) -> Result<T, &'static str> {
    word.parse().map_err(|_| SYNTAX)
}

/// A clock that has run out may be given as a negative time.
fn seconds(word: &str) -> Result<Duration, &'static str> {
    Duration::try_from_secs_f64(number::<f64>(word)?.max(0.0)).map_err(|_| SYNTAX)
}

fn colour(word: &str) -> Result<Color, &'static str> {
    match &*word.to_ascii_lowercase() {
        "b" | "black" => Ok(Color::Black),
        "w" | "white" => Ok(Color::White),
        _ => Err(SYNTAX),
    }
}

fn name(turn: Move, size: Size) -> String {
    if turn == Move::Pass { turn.name(size) } else { turn.name(size).to_uppercase() }
}

/// The board as GoGui reads it. It takes every `X`, `O` and `.` for a cell, and as in Go, its first
/// row is the one with the highest number.
fn bare_rows(position: &Position) -> String {
    let cells = Vec::from_iter(position.cells().map(|cell| cell.map_or('.', Color::symbol)));
    let rows = cells.rchunks(position.size().width().into());
    Vec::from_iter(rows.map(String::from_iter)).join("\n")
}

/// The result of a finished game, such as `B+4` or `0`.
fn result(position: &Position) -> Option<String> {
    let discs = position.final_score()?.discs();
    let winner = if (discs > 0) == (position.side() == Color::Black) { 'B' } else { 'W' };
    Some(if discs == 0 { "0".to_owned() } else { format!("{winner}+{}", discs.abs()) })
}
