//! Whole games between programs that speak GTP, with every move checked against the rules.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

use outflank::{Color, Move, Position, Size};

pub trait Player {
    fn begin(&mut self, _size: Size) {}

    /// The name of its move, which it takes as played.
    fn choose(&mut self, position: &Position) -> String;

    /// Tells it of a move that it did not choose.
    fn tell(&mut self, _position: &Position, _name: &str) {}
}

/// Plays by chance, from a seed.
pub struct Random(pub u64);

impl Player for Random {
    fn choose(&mut self, position: &Position) -> String {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let moves: Vec<_> = position.children().collect();
        moves[(self.0 >> 33) as usize % moves.len()].0.name(position.size())
    }
}

/// A program on pipes, which is killed when it is dropped.
pub struct Engine {
    pub child: Child,
    output: BufReader<ChildStdout>,
}

impl Engine {
    pub fn start(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()), child }
    }

    pub fn send(&mut self, lines: &str) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{lines}\n").as_bytes()).unwrap();
    }

    /// The next line that starts with `start`.
    pub fn skip_to(&mut self, start: &str) -> String {
        let mut lines = (&mut self.output).lines().map(Result::unwrap);
        lines.find(|line| line.starts_with(start)).expect("the program has ended")
    }

    /// The first line of the next GTP reply, which must be a success.
    pub fn reply(&mut self) -> String {
        let line = self.skip_to("");
        while !self.skip_to("").is_empty() {}
        line.strip_prefix('=').unwrap_or_else(|| panic!("refused: {line}")).trim().to_owned()
    }

    pub fn ask(&mut self, command: &str) -> String {
        self.send(command);
        self.reply()
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn colour(position: &Position) -> &'static str {
    if position.side() == Color::Black { "black" } else { "white" }
}

impl Player for Engine {
    fn begin(&mut self, size: Size) {
        self.ask(&format!("boardsize {}", size.width()));
        self.ask("clear_board");
    }

    fn choose(&mut self, position: &Position) -> String {
        self.ask(&format!("genmove {}", colour(position)))
    }

    fn tell(&mut self, position: &Position, name: &str) {
        self.ask(&format!("play {} {name}", colour(position)));
    }
}

#[derive(Debug, Default)]
pub struct Game {
    pub for_black: i32,
    pub passes: u32,
    pub moves: String,
}

/// A game between Black and White. Unless it `tells_passes`, the referee leaves them unspoken.
pub fn play(size: Size, mut players: [&mut dyn Player; 2], tells_passes: bool) -> Game {
    let (mut position, mut game) = (Position::start(size), Game::default());
    players.iter_mut().for_each(|player| player.begin(size));
    while !position.is_over() {
        let (mover, mut turn) = (usize::from(position.side() == Color::White), Move::Pass);
        if tells_passes || !position.must_pass() {
            let name = players[mover].choose(&position);
            turn = Move::from_name(&name, size).unwrap_or_else(|| panic!("{name} after {game:?}"));
            players[1 - mover].tell(&position, &name);
        }
        game.moves += &turn.name(size);
        game.passes += u32::from(turn == Move::Pass);
        position = position.play(turn).unwrap_or_else(|why| panic!("{why}: {game:?}"));
    }
    let discs = position.final_score().unwrap().discs();
    Game { for_black: if position.side() == Color::Black { discs } else { -discs }, ..game }
}
