//! A game's variations: lines that its record gives beside the one that was played.
//!
//! A fault in one never spoils the game. The variation is kept as far as it is legal.

use super::{
    fault::{Fault, fault},
    game::Game,
    transcript::Transcript,
};
use crate::game::{Move, Position};

/// The most variations of one game that are kept.
const MOST: usize = 2000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Variations {
    /// Each from the game's start, with its passes, and after any line that it branches from.
    pub lines: Vec<Vec<Move>>,
    /// Why some were not read whole.
    pub fault: Option<String>,
}

/// A line that is being replayed. It takes no more moves after a fault.
#[derive(Clone)]
pub(super) struct Branch {
    game: Game,
    is_broken: bool,
}

impl Branch {
    pub fn new(start: Position) -> Self {
        Self { game: Game::new(start), is_broken: false }
    }
}

impl Variations {
    /// Lets `play` carry `branch` on.
    pub(super) fn extend(
        &mut self,
        branch: &mut Branch,
        play: impl FnOnce(&mut Game) -> Result<(), Fault>,
    ) {
        if let Some(Err(fault)) = (!branch.is_broken).then(|| play(&mut branch.game)) {
            branch.is_broken = true;
            self.fault.get_or_insert_with(|| fault.to_string());
        }
    }

    /// Keeps `branch` at `place` among the lines.
    pub(super) fn keep(&mut self, place: usize, branch: &Branch) {
        if self.lines.len() < MOST {
            self.lines.insert(place, branch.game.moves().collect());
        } else {
            self.fault.get_or_insert_with(|| fault!("there are more than {MOST}").to_string());
        }
    }

    /// Those of PGN's `movetext`, which has no comments, for a game from `start`. Each stands in
    /// parentheses after the move that it replaces.
    fn of_movetext(movetext: &str, start: Position) -> Self {
        let (mut found, mut branch, mut outer) = (Self::default(), Branch::new(start), Vec::new());
        for piece in movetext.split_inclusive(['(', ')']) {
            let moves = Transcript::scan(piece);
            // The main line's faults are the game's.
            let mut unheard = Self::default();
            let hearer = if outer.is_empty() { &mut unheard } else { &mut found };
            hearer.extend(&mut branch, |game| moves.play(game));
            if piece.ends_with('(') && outer.len() < MOST {
                outer.push((found.lines.len(), branch.clone()));
                branch.game.take_back();
            } else if let Some((place, resumed)) = outer.pop_if(|_| piece.ends_with(')')) {
                found.keep(place, &std::mem::replace(&mut branch, resumed));
            }
        }
        found
    }
}

/// Takes comments, variations and annotations out of PGN's movetext, a line at a time.
#[derive(Clone, Default)]
pub(super) struct Asides {
    in_comment: bool,
    depth: usize,
}

impl Asides {
    /// Whether a comment or a variation has begun and not ended.
    pub fn is_open(&self) -> bool {
        self.in_comment || self.depth > 0
    }

    /// The main line's part of `text`, and that part with its variations.
    pub fn strip(&mut self, text: &str) -> (String, String) {
        let (mut main, mut all, mut in_glyph) = (String::new(), String::new(), false);
        for (index, c) in text.char_indices() {
            in_glyph = c == '$' || in_glyph && c.is_ascii_digit();
            let (is_aside, is_comment) = (self.depth > 0 || c == '(', self.in_comment || c == '{');
            match c {
                _ if self.in_comment => self.in_comment = c != '}',
                ';' | '%' | '#' => break,
                '/' if text[index..].starts_with("//") => break,
                '{' => self.in_comment = true,
                '(' => self.depth += 1,
                ')' if self.depth > 0 => self.depth -= 1,
                _ => {}
            }
            let kept = if is_comment || in_glyph || matches!(c, '!' | '?') { ' ' } else { c };
            main.push(if is_aside { ' ' } else { kept });
            all.push(kept);
        }
        all.push(' ');
        (main, all)
    }
}

/// Whether the line `text`, which carries on `game`, has PGN's asides. Some lists put parentheses
/// round numbers or round one side's moves, so these count only where they start with an
/// alternative to the move before them.
pub(super) fn has_asides(text: &str, game: &Game) -> bool {
    let Some((before, after)) = text.split_once(['(', '{']) else { return false };
    let (mut game, inside) = (game.clone(), after.split([')', '(', '{']).next().unwrap_or(after));
    text[before.len()..].starts_with('{')
        || Transcript::scan(&Asides::default().strip(before).0).play(&mut game).is_ok()
            && game.take_back()
            && {
                let empties = game.last().empties();
                drop(Transcript::scan(&Asides::default().strip(inside).0).play(&mut game));
                game.last().empties() < empties
            }
}

impl Game {
    /// Notes the variations in `movetext`, which is all that [`Asides::strip`] left of its record.
    pub(super) fn read_variations(&mut self, movetext: &str) {
        if movetext.contains('(') {
            self.variations = Variations::of_movetext(movetext, self.positions()[0]);
        }
    }
}
