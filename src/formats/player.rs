//! One key for players' names, by which games are both selected and grouped.
//!
//! Archives spell one player in many ways. WTHOR puts the family name first, has no accents, and
//! cuts a name off at 19 characters.

use std::{collections::HashMap, str::FromStr};

use unicode_normalization::UnicodeNormalization;

/// The longest name that WTHOR holds.
const WTHOR_LENGTH: usize = 19;
/// So few letters of a word that was cut off do not identify it by themselves.
const SHORTEST_STUB: usize = 3;

/// A name as its words, without case, accents or order.
#[derive(Clone, Debug)]
pub(crate) struct Player {
    /// In the order in which they were written.
    words: Vec<String>,
    /// The number of characters that were written.
    length: usize,
}

impl Player {
    fn new(name: &str) -> Self {
        let mut plain = String::new();
        for c in name.nfkd().flat_map(char::to_lowercase) {
            match c {
                '\u{300}'..='\u{36f}' | '\'' | '’' => {}
                ',' | '.' | '-' | '‐' | '–' | '・' => plain.push(' '),
                // Unicode does not take these letters apart.
                'ß' => plain.push_str("ss"),
                'æ' => plain.push_str("ae"),
                'œ' => plain.push_str("oe"),
                'ø' => plain.push('o'),
                'ł' => plain.push('l'),
                'đ' | 'ð' => plain.push('d'),
                'ı' => plain.push('i'),
                _ => plain.push(c),
            }
        }
        let words = plain.split_whitespace().map(str::to_owned).collect();
        Self { words, length: name.trim().nfc().count() }
    }

    fn key(&self) -> Vec<String> {
        let mut words = self.words.clone();
        words.sort();
        words
    }

    /// Whether WTHOR may have cut it off, inside its last word or at the space after it.
    fn may_be_cut(&self) -> bool {
        (WTHOR_LENGTH - 1..=WTHOR_LENGTH).contains(&self.length)
    }

    /// Whether its word at `index` is `word`, or what is left of it.
    fn has_at(&self, index: usize, word: &str) -> bool {
        let is_stub = self.length == WTHOR_LENGTH && index + 1 == self.words.len();
        word == self.words[index] || is_stub && word.starts_with(&self.words[index])
    }

    /// Whether it is what WTHOR keeps of the `whole` name.
    fn is_cut_from(&self, whole: &Self) -> bool {
        let mut rest = Vec::from_iter(&whole.words);
        self.may_be_cut()
            && whole.length > WTHOR_LENGTH
            && (0..self.words.len()).all(|index| {
                let found = rest.iter().position(|word| self.has_at(index, word));
                found.map(|at| rest.remove(at)).is_some()
            })
    }

    /// Whether `name` has every word of this one, or would but for WTHOR's limit.
    pub fn matches(&self, name: &str) -> bool {
        let name = Self::new(name);
        let is_found = |word: &String| {
            let is_telling = |found: &String| {
                found == word || self.words.len() > 1 || found.chars().count() >= SHORTEST_STUB
            };
            name.words.iter().enumerate().any(|(at, it)| name.has_at(at, word) && is_telling(it))
        };
        self.words.iter().all(is_found) || name.is_cut_from(self) || self.is_cut_from(&name)
    }
}

impl FromStr for Player {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Some(Self::new(name)).filter(|player| !player.words.is_empty()).ok_or("the name is empty")
    }
}

/// The players met so far, each once however the name was spelt.
#[derive(Debug, Default)]
pub(crate) struct Roster {
    numbers: HashMap<Vec<String>, usize>,
    /// Each player's fullest spelling.
    players: Vec<(Player, String)>,
    /// The numbers of those whose names are long enough to be cut off.
    long: Vec<usize>,
}

impl Roster {
    /// The number of the player called `name`. Players are numbered from 0 as they first appear.
    pub fn enter(&mut self, name: &str) -> usize {
        let player = Player::new(name);
        if let Some(&number) = self.numbers.get(&player.key()) {
            return number;
        }
        let is_long = player.length >= WTHOR_LENGTH - 1;
        let is_same = |&number: &usize| {
            let known = &self.players[number].0;
            player.is_cut_from(known) || known.is_cut_from(&player)
        };
        let known = is_long.then(|| self.long.iter().copied().find(is_same)).flatten();
        let number = known.unwrap_or(self.players.len());
        self.numbers.insert(player.key(), number);
        match self.players.get_mut(number) {
            Some(known) if known.0.length < player.length => *known = (player, name.to_owned()),
            Some(_) => {}
            None => {
                self.long.extend(is_long.then_some(number));
                self.players.push((player, name.to_owned()));
            }
        }
        number
    }

    /// The first spelling of the player with `number` that was not cut off.
    pub fn name(&self, number: usize) -> &str {
        &self.players[number].1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_that_select_one_another_are_one_player() {
        let players: [&[&str]; 6] = [
            &["Renée Faucon", "Faucon Renee", "FAUCON, Rene\u{301}e"],
            &["Vandersteen Maximil", "Maximilian Vandersteen", "vandersteen, maximilian"],
            &["Anna-Lena Großmann Berg", "Grossmann Berg Anna"],
            &["Oberhausen Leopold", "Leopold Jan Oberhausen"],
            &["Søren O'Hara", "OHara Soren"],
            &["Vandersteen Max"],
        ];
        let mut roster = Roster::default();
        for (number, spellings) in players.into_iter().enumerate() {
            for name in spellings {
                assert_eq!(roster.enter(name), number, "{name}");
                let player: Player = name.parse().unwrap();
                for (other, spellings) in players.into_iter().enumerate() {
                    let is_right = |it: &&str| player.matches(it) == (other == number);
                    assert!(spellings.iter().all(is_right), "{name}, {spellings:?}");
                }
            }
        }
        assert_eq!([roster.name(0), roster.name(1)], ["Renée Faucon", "Maximilian Vandersteen"]);
        assert_eq!(roster.enter("Maximilla Vandersteen"), players.len());
    }

    #[test]
    fn one_word_finds_a_name_that_was_cut_off_unless_too_little_is_left() {
        let finds = |word: &str, name| word.parse::<Player>().unwrap().matches(name);
        assert!(finds("Maximilian", "Vandersteen Maximil"));
        assert!(!finds("Maximilian", "Vandersteen-Bergs M") && !finds("Ann", "Anna Lee"));
        assert!(finds("Maximilian Vandersteen", "Vandersteen-Bergs M"));
    }
}
