//! Reads the smallest parts of an example: marks, words, numbers and quoted texts.

use crate::text::one_line;
use serde_json::Number;

/// Each opening quote, with those that may close it. Some editors curl quotes as they are typed.
const QUOTES: [(char, &[char]); 4] = [
    ('"', &['"']),
    ('\'', &['\'']),
    ('“', &['”', '“', '"']),
    ('‘', &['’', '\'']),
];

/// Why an example can't be read.
pub struct Typo {
    /// How many bytes were still unread. This gives the line.
    pub unread: usize,
    pub message: String,
}

pub type Parsed<T> = Result<T, Typo>;

#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    pub rest: &'a str,
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl<'a> Scanner<'a> {
    /// The unread text, from its first character that is neither a space nor in a comment.
    pub fn ahead(&self) -> &'a str {
        let mut rest = self.rest.trim_start();
        while rest.starts_with("//") || rest.starts_with('#') {
            rest = rest
                .split_once('\n')
                .map_or("", |(_, next)| next.trim_start());
        }
        rest
    }

    /// Reads `token` if it is next. A word must be whole.
    pub fn eat(&mut self, token: &str) -> bool {
        let after = self.ahead().strip_prefix(token);
        let after =
            after.filter(|after| !token.ends_with(is_in_word) || !after.starts_with(is_in_word));
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    /// Reads all the tokens that `phrase` has between its spaces, or else none of them.
    pub fn eat_all(&mut self, phrase: &str) -> bool {
        let mut further = *self;
        let is_there = phrase.split(' ').all(|token| further.eat(token));
        if is_there {
            *self = further;
        }
        is_there
    }

    pub fn require(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) {
            return Ok(());
        }
        Err(self.expected(&format!("`{token}`")))
    }

    /// Reads the next word, which is empty if something else comes first.
    pub fn word(&mut self) -> &'a str {
        let ahead = self.ahead();
        let after = ahead.trim_start_matches(is_in_word);
        if after.len() < ahead.len() {
            self.rest = after;
        }
        &ahead[..ahead.len() - after.len()]
    }

    pub fn number(&mut self) -> Option<Number> {
        let ahead = self.ahead();
        let after = ahead.trim_start_matches(|c| is_in_word(c) || "+-.".contains(c));
        let digits = ahead[..ahead.len() - after.len()].replace('_', "");
        let number = digits.parse().ok()?;
        self.rest = after;
        Some(number)
    }

    /// Reads a text in quotes, with the escapes of both Rust and JSON. It gives bytes, since `\xe9`
    /// is one byte and not a character.
    pub fn quoted(&mut self) -> Parsed<Option<Vec<u8>>> {
        let ahead = self.ahead();
        let mut characters = ahead.strip_prefix('b').unwrap_or(ahead).chars();
        let opening = characters.next();
        let Some((_, closing)) = QUOTES.iter().find(|(quote, _)| Some(*quote) == opening) else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        loop {
            match characters.next() {
                None | Some('\n') => {
                    return Err(self.typo("a text has no closing quote. End it on the same line"));
                }
                Some(quote) if closing.contains(&quote) => break,
                Some('\\') => {
                    let after = unescape(characters.as_str(), &mut bytes).ok_or_else(|| {
                        self.typo(
                            "a text has a `\\` that starts no escape. Write `\\\\` for a backslash",
                        )
                    })?;
                    characters = after.chars();
                }
                Some(plain) => bytes.extend(plain.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        self.rest = characters.as_str();
        Ok(Some(bytes))
    }

    /// A typo at the next token, or just after the last one if nothing follows.
    pub fn typo(&self, message: &str) -> Typo {
        let ahead = self.ahead();
        Typo {
            unread: if ahead.is_empty() { self.rest } else { ahead }.len(),
            message: message.into(),
        }
    }

    pub fn expected(&self, what: &str) -> Typo {
        let word = { *self }.word();
        let is_constant = word.len() > 3
            && word.starts_with(|c: char| c.is_ascii_uppercase())
            && !word.contains(char::is_lowercase);
        if is_constant {
            let name = one_line(word, 40);
            return self.typo(&format!(
                "{what} should come next. An example can't use a constant, so write the value of `{name}`"
            ));
        }
        self.typo(&match self.ahead().lines().next() {
            Some(next) => format!(
                "{what} should come next, and not `{}`",
                one_line(next.trim_end(), 20)
            ),
            None => format!("{what} should come next, but it stops here"),
        })
    }
}

/// Adds what the escape at the start of `text` stands for, and returns the text after it.
fn unescape<'a>(text: &'a str, bytes: &mut Vec<u8>) -> Option<&'a str> {
    let (letter, rest) = text.split_at_checked(1)?;
    let (character, rest) = match letter {
        "x" => {
            let (digits, rest) = rest.split_at_checked(2)?;
            bytes.push(u8::from_str_radix(digits, 16).ok()?);
            return Some(rest);
        }
        "u" if rest.starts_with('{') => {
            let (digits, rest) = rest[1..].split_once('}')?;
            (char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest)
        }
        "0" => ('\0', rest),
        "'" => ('\'', rest),
        // These are JSON's: one letter, `u` with four digits, or a pair of the latter.
        _ => [1, 5, 11].into_iter().find_map(|length| {
            let (escape, rest) = text.split_at_checked(length)?;
            Some((serde_json::from_str(&format!("\"\\{escape}\"")).ok()?, rest))
        })?,
    };
    bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes());
    Some(rest)
}
