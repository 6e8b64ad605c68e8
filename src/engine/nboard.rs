//! The NBoard protocol, version 2. Lines that it does not know are ignored, as the protocol asks.

use std::{
    io::{Read, Write},
    time::{Duration, Instant},
};

use super::{
    EngineError, NAME, Settings,
    ggf_clocks::{GgfClocks, time_of},
    hint::{self, name},
    inbox::{Inbox, Urgency},
    read_game, say,
};
use crate::{
    analysis::{Advice, Advisor, Limits, Survey},
    formats::Source,
    game::{Color, Move, Position},
    system::terminal::printable,
};

/// The protocol has no mark for a value, so the status line says it.
const IMPORTED: &str = "status rests on imported values";

/// Hints are shown as they improve only once a search has lasted this long.
const QUIET: Duration = Duration::from_millis(200);

/// A move gets this long whatever the clock says. NBoard always sends a clock and charges a person's
/// study of a position to it, so it has often run out where nobody is playing against time.
const LEAST_TIME: Duration = Duration::from_millis(250);

/// `analyze` gives each position this fraction of the time of a move.
const REVIEW_SHARE: u32 = 4;

fn urgency(line: &str) -> Urgency {
    match line.split_whitespace().next() {
        Some("ping") => Urgency::Interrupts,
        Some("quit") => Urgency::Quits,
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
    let game = Ok(vec![Position::start(settings.size)]);
    let (clocks, thought) = Default::default();
    let mut session = Session { advisor, settings, output, game, depth: u32::MAX, clocks, thought };
    while let Some(line) = inbox.next()? {
        session.obey(&line, &inbox)?;
    }
    Ok(())
}

struct Session<'a, 'b> {
    advisor: Advisor<'a>,
    settings: Settings,
    output: &'b mut dyn Write,
    /// The start and the position after each move, or why the controller's game is unknown.
    game: Result<Vec<Position>, String>,
    depth: u32,
    clocks: GgfClocks,
    /// The seconds of the last `go`, for a controller that does not say how long that move took.
    thought: f64,
}

impl Session<'_, '_> {
    fn say(&mut self, text: &str) -> Result<(), EngineError> {
        Ok(say(self.output, text)?)
    }

    fn obey(&mut self, line: &str, inbox: &Inbox) -> Result<(), EngineError> {
        let is_stopped = inbox.watch();
        let limits = Limits { depth: self.depth, ..Limits::new(self.settings.time, &is_stopped) };
        let words: Vec<_> = line.split_whitespace().collect();
        match (&words[..], self.game.clone()) {
            (["nboard", ..], _) => self.say(&format!("set myname {NAME}")),
            (["ping", number @ ..], _) => self.say(format!("pong {}", number.join(" ")).trim_end()),
            (["learn"], game) => {
                if let Ok(Err(why)) = game.map(|game| self.advisor.book.learn(&game)) {
                    self.say(&format!("status not learned: {}", printable(&why.to_string())))?;
                }
                self.say("learned")
            }
            (["set", "depth", depth], _) => {
                self.depth = depth.parse().unwrap_or(self.depth);
                Ok(())
            }
            (["set", "game", record @ ..], _) => {
                let record = record.join(" ");
                (self.clocks, self.thought) = (GgfClocks::after(&record), 0.0);
                let game = read_game(Source::Text(record), self.settings.size);
                self.set_game(game.map(|game| game.positions().to_vec()))
            }
            (["move", turn, ..], Ok(game)) => {
                let (game, thought) = (after(game, turn), std::mem::take(&mut self.thought));
                if let Ok([.., before, _]) = game.as_deref() {
                    self.clocks.spend(before.side(), time_of(turn).unwrap_or(thought));
                }
                self.set_game(game)
            }
            // An answer about the last good game would be taken for one about the controller's.
            (["go" | "hint" | "analyze", ..], Err(why)) => self.set_game(Err(why)),
            (["go"], Ok(game)) => self.go(&game, limits),
            (["hint", count], Ok(game)) => match count.parse() {
                Ok(count) => self.hint(&game[game.len() - 1], count, limits),
                Err(_) => Ok(()),
            },
            (["analyze"], Ok(game)) => self.analyze(&game, limits),
            _ => Ok(()),
        }
    }

    fn set_game(&mut self, game: Result<Vec<Position>, String>) -> Result<(), EngineError> {
        if let Err(why) = &game {
            self.say(&format!("status error: {}", printable(why)))?;
        }
        self.game = game;
        Ok(())
    }

    fn go(&mut self, game: &[Position], limits: Limits) -> Result<(), EngineError> {
        let (position, started) = (game[game.len() - 1], Instant::now());
        let allowance = self.clocks.of(position.side()).map(|clock| {
            let (ordinary, most) = clock.allowance(position.empties());
            (ordinary.max(LEAST_TIME), most.max(LEAST_TIME))
        });
        let advice = self.settings.choose(&mut self.advisor, game, limits, allowance)?;
        let is_hurried = advice.estimate.is_some()
            && allowance.is_some_and(|it| it.0 < limits.time && it.0 <= started.elapsed());
        let turn = name(advice.best().unwrap_or(Move::Pass), &game[0]);
        let seconds = started.elapsed().as_secs_f64();
        self.thought = seconds;
        self.say(&format!("nodestats {} {seconds:.3}", advice.proven.nodes))?;
        self.say(&format!("=== {turn}/{}/{seconds:.3}", advice.score()))?;
        // NBoard clears its status line when it gets a move, so this comes after.
        let hurried = format!("the game's clock cut the search to {seconds:.1} s");
        match (advice.proven.is_imported, is_hurried) {
            (true, true) => self.say(&format!("{IMPORTED}; {hurried}")),
            (true, false) => self.say(IMPORTED),
            (false, true) => self.say(&format!("status {hurried}")),
            (false, false) => Ok(()),
        }
    }

    fn hint(
        &mut self,
        position: &Position,
        count: usize,
        limits: Limits,
    ) -> Result<(), EngineError> {
        let (started, known) = (Instant::now(), self.advisor.book.recall(position)?);
        // A failure shows again when the last lines are written.
        let mut show = |lines: Vec<String>| {
            for line in lines.iter().filter(|_| started.elapsed() > QUIET) {
                let _ = say(self.output, line);
            }
        };
        // One move needs a search of the position alone, which is much cheaper.
        let is_whole = count == 1 && (known.best.is_some() || known.bounds.value().is_none());
        let (lines, proven) = if is_whole {
            let lines = |advice: &Advice| Vec::from_iter(hint::of_position(position, advice));
            let advice = self.advisor.advise_aloud(position, limits, |it| show(lines(it)))?;
            (lines(&advice), advice.proven)
        } else {
            let lines = |survey: &Survey| hint::of_moves(position, survey, &known, count);
            let survey = self.advisor.survey(position, limits, |it| show(lines(it)))?;
            (lines(&survey), survey.advice.proven)
        };
        lines.iter().try_for_each(|line| self.say(line))?;
        self.say(&format!("nodestats {} {:.3}", proven.nodes, started.elapsed().as_secs_f64()))?;
        self.say(if proven.is_imported { IMPORTED } else { "status" })
    }

    fn analyze(&mut self, game: &[Position], limits: Limits) -> Result<(), EngineError> {
        let limits = Limits { time: limits.time / REVIEW_SHARE, ..limits };
        let mut status = "status";
        for (made, position) in game.iter().enumerate().rev() {
            let advice = self.advisor.advise(position, limits)?;
            if (limits.is_stopped)() {
                break;
            }
            // NBoard plots these as they come, on a graph of Black's score.
            let sign = if position.side() == Color::Black { 1 } else { -1 };
            self.say(&format!("analysis {made} {}", sign * advice.score()))?;
            if advice.proven.is_imported {
                status = IMPORTED;
            }
        }
        self.say(status)
    }
}

/// `game` after `text`, which is a move and perhaps `/eval/time`.
fn after(mut game: Vec<Position>, text: &str) -> Result<Vec<Position>, String> {
    let (mut position, word) = (game[game.len() - 1], text.split('/').next().unwrap_or(text));
    let turn = match word.eq_ignore_ascii_case("pa") {
        true => Move::Pass,
        false => Move::from_name(word, position.size()).ok_or(format!("{word} is not a move"))?,
    };
    if turn == Move::Pass && position.is_over() {
        return Ok(game);
    }
    if let Some(passed) = position.play(Move::Pass).ok().filter(|_| turn != Move::Pass) {
        position = passed;
        game.push(passed);
    }
    game.push(position.play(turn).map_err(|why| format!("{word} is illegal: {why}"))?);
    Ok(game)
}
