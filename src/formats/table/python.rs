//! Nested values in a cell, which pandas writes to CSV in Python's notation.

use serde_json::Value;

/// The list or object in `text`, which is JSON or what Python prints.
pub(in crate::formats) fn nested(text: &str) -> Option<Value> {
    let text = Some(text).filter(|text| text.starts_with(['[', '{']))?;
    serde_json::from_str(text).ok().or_else(|| serde_json::from_str(&as_json(text)?).ok())
}

fn as_json(text: &str) -> Option<String> {
    let (mut chars, mut json) = (text.chars().peekable(), String::new());
    while let Some(c) = chars.next() {
        // NumPy puts no comma between the items of an array.
        if matches!(c, '{' | '\'' | '"') && json.ends_with(['}', '"']) {
            json.push(',');
        }
        match c {
            '\'' | '"' => {
                let mut string = String::new();
                while let Some(next) = chars.next().filter(|&next| next != c) {
                    string.push(if next == '\\' { unescape(&mut chars)? } else { next });
                }
                json += &Value::from(string).to_string();
            }
            'A'..='Z' | 'n' => {
                let mut word = String::from(c);
                word.extend(std::iter::from_fn(|| chars.next_if(char::is_ascii_alphabetic)));
                let is_null = word == "None" || word == "nan";
                json += &if is_null { "null".to_owned() } else { word.to_lowercase() };
            }
            _ if c.is_whitespace() => {}
            _ => json.push(c),
        }
    }
    Some(json)
}

/// The character that the escape after a backslash stands for.
fn unescape(chars: &mut impl Iterator<Item = char>) -> Option<char> {
    let digits = match chars.next()? {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        other => return Some(other),
    };
    char::from_u32(u32::from_str_radix(&String::from_iter(chars.take(digits)), 16).ok()?)
}

#[test]
fn what_python_prints_is_read_as_the_json_that_it_came_from() {
    let printed = r#"[{'name': "O'Hara\xa0", 'other': None}
        {'name': '\'"', 'score': -1.5e-05, 'book': True}]"#;
    let json = serde_json::json!([
        {"name": "O'Hara\u{a0}", "other": null},
        {"name": "'\"", "score": -1.5e-5, "book": true},
    ]);
    assert_eq!(nested(printed), Some(json));
    assert_eq!([nested("[Ace] Lee"), nested("12")], [None, None]);
}
