//! The syntax that SGF and GGF share: `(;KEY[value]…)`, with variations in parentheses.

use super::{
    fault::{Fault, fault, quote},
    lines::{LONGEST, Line, Lines},
};

/// The most variations inside one another. SGF nests one at each move that has an alternative.
const DEEPEST: usize = 256;

/// One value of a property.
pub(super) struct Property {
    pub line: u64,
    pub name: String,
    pub value: String,
}

/// A record's properties.
#[derive(Default)]
pub(super) struct Properties {
    /// Those of the main line.
    pub main: Vec<Property>,
    /// Those that follow it. A parenthesis is among them as a name.
    pub asides: Vec<Property>,
    /// For each parenthesis that is open where the main line ends, the properties before it.
    pub forks: Vec<usize>,
}

/// `text` without the count that a GGF server puts before a game.
fn uncounted(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start()
}

/// Whether a record starts at `text`.
pub(super) fn starts(text: &str) -> bool {
    let rest = uncounted(text).strip_prefix('(').map(str::trim_start);
    rest.is_some_and(|rest| rest.starts_with(';') || rest.is_empty())
}

/// Whether `text` starts a record and cannot be a variation of another.
fn starts_root(text: &str) -> bool {
    ["(;GM[", "(;FF["].iter().any(|root| uncounted(text).starts_with(root))
}

/// Reads the record that starts at `line`.
pub(super) fn read(line: Line, lines: &mut Lines) -> Result<Properties, Fault> {
    let is_typed_plainly = starts(line.written().trim_start());
    let mut line = line.into_written(starts);
    line.skip(line.text().len() - uncounted(line.text()).len());
    let mut scanner = Scanner::default();
    loop {
        let text = line.text();
        let is_comment = scanner.value.is_none() && text.starts_with(['#', '%']);
        let mut chars = text.char_indices().take_while(|_| !is_comment);
        if let Some((end, _)) = chars.find(|&(_, c)| scanner.take(c, line.number)) {
            line.skip(end + 1);
            lines.put_back(line);
            return scanner.fault.map_or(Ok(scanner.properties), Err);
        }
        scanner.take('\n', line.number);
        let Some(next) = lines.next_if(|next| !starts_root(next.text())) else {
            return Err(scanner
                .fault
                .unwrap_or(fault!("the game is cut off: it has no closing `)`")));
        };
        line = next.into_written(|_| is_typed_plainly);
    }
}

#[derive(Default)]
struct Scanner {
    properties: Properties,
    name: String,
    /// Whether the name has had a value, so that another letter starts a new name.
    is_name_used: bool,
    /// The value being read.
    value: Option<String>,
    is_escaped: bool,
    depth: usize,
    /// Whether the first variation has ended, and with it the main line.
    is_aside: bool,
    bytes: usize,
    fault: Option<Fault>,
}

impl Scanner {
    /// Takes the next character, and tells whether it closes the record.
    fn take(&mut self, c: char, line: u64) -> bool {
        self.bytes += c.len_utf8();
        if self.bytes > LONGEST {
            self.fail(|| fault!("the game is longer than the limit of 1 MiB"));
        }
        let is_kept = self.fault.is_none();
        if let Some(value) = &mut self.value {
            match (std::mem::take(&mut self.is_escaped), c) {
                (false, '\\') => self.is_escaped = true,
                (false, ']') => self.close_value(line, is_kept),
                _ if is_kept => value.push(c),
                _ => {}
            }
            return false;
        }
        match c {
            '[' if self.name.is_empty() => {
                self.fail(|| fault!("a value on line {line} has no property name"));
                self.value = Some(String::new());
            }
            '[' => self.value = Some(String::new()),
            '(' | ')' | ';' => return self.punctuate(c, line),
            _ if c.is_whitespace() || self.fault.is_some() => {}
            _ if c.is_ascii_alphanumeric() => {
                if std::mem::take(&mut self.is_name_used) {
                    self.name.clear();
                }
                self.name.push(c.to_ascii_uppercase());
                if self.name.len() > 16 || self.name.len() > 1 && c.is_ascii_digit() {
                    let name = quote(&self.name);
                    self.fail(|| fault!("{name} on line {line} is no property name"));
                }
            }
            _ => self.fail(|| {
                fault!("{} on line {line} is outside any property", quote(&c.to_string()))
            }),
        }
        false
    }

    fn close_value(&mut self, line: u64, is_kept: bool) {
        let value = self.value.take().unwrap_or_default();
        self.is_name_used = true;
        let (before, after) = value.rsplit_once(']').unwrap_or_default();
        if !self.is_aside && before.ends_with(|c: char| !c.is_ascii()) && after.contains('[') {
            self.fail(|| fault!("a `\\` on line {line} may be half a character; give --encoding"));
        }
        let Properties { main, asides, .. } = &mut self.properties;
        if is_kept {
            let list = if self.is_aside { asides } else { main };
            list.push(Property { line, name: self.name.clone(), value });
        }
    }

    fn punctuate(&mut self, c: char, line: u64) -> bool {
        let name = std::mem::take(&mut self.name);
        if !std::mem::take(&mut self.is_name_used) && !name.is_empty() {
            self.fail(|| fault!("{} on line {line} has no value in brackets", quote(&name)));
        }
        match c {
            '(' => self.depth += 1,
            ')' => (self.depth, self.is_aside) = (self.depth - 1, true),
            _ => {}
        }
        let Properties { main, asides, forks } = &mut self.properties;
        match c {
            _ if c == ';' || self.fault.is_some() => {}
            _ if self.is_aside => {
                asides.push(Property { line, name: c.into(), value: String::new() })
            }
            _ => forks.push(main.len()),
        }
        if self.depth > DEEPEST {
            self.fail(|| fault!("variations are nested deeper than the limit of {DEEPEST}"));
        }
        self.depth == 0
    }

    fn fail(&mut self, fault: impl FnOnce() -> Fault) {
        self.fault.get_or_insert_with(fault);
    }
}
