//! Cuts Python or JavaScript into tokens. TypeScript has the same tokens as JavaScript.
//!
//! It accepts any text, takes linear time and never recurses, because it reads students' files
//! outside the sandbox. The well-kept crates for these languages are whole parsers, and several are
//! written in C.

use crate::interpreters::Runtime;
use std::ops::Range;

/// After one of these words, a slash begins a regular expression and does not divide.
const BEFORE_A_VALUE: [&str; 6] = ["await", "case", "else", "of", "return", "yield"];
/// A slash that begins no regular expression must not cost a search of a very long line.
const MAX_PATTERN_BYTES: usize = 500;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    /// A name, a keyword or a number.
    Word,
    /// A string, a template or a regular expression.
    Text,
    /// One character of punctuation.
    Sign,
}

pub struct Token<'a> {
    pub kind: Kind,
    /// For a string, this leaves out the quotes and any prefix such as `f`.
    pub text: &'a str,
    pub span: Range<usize>,
    /// The width of the indentation, if this token is the first of its line and is in no bracket.
    pub indent: Option<usize>,
}

impl Token<'_> {
    /// Whether this is that keyword or sign, and not a string that holds it.
    pub fn is(&self, text: &str) -> bool {
        self.kind != Kind::Text && self.text == text
    }
}

/// Comments and spaces are left out.
pub fn tokens(code: &str, runtime: Runtime) -> Vec<Token<'_>> {
    let is_python = runtime == Runtime::Python;
    let mut tokens: Vec<Token> = Vec::new();
    let mut at = 0;
    let mut line_start = Some(0);
    let mut depth = 0_usize;
    while let Some(first) = code[at..].chars().next() {
        let rest = &code[at..];
        if let Some(length) = ignored_length(rest, is_python) {
            at += length;
            if first == '\n' || first == '\r' {
                line_start = Some(at);
            }
            continue;
        }
        let word = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
        let is_prefix = is_python && word <= 2 && rest[..word].chars().all(is_string_prefix);
        let prefix = if is_prefix { word } else { 0 };
        let text = string_at(&rest[prefix..], is_python).or_else(|| {
            let may_be_pattern = !is_python && expects_value(tokens.last());
            may_be_pattern.then(|| pattern_at(rest))?
        });
        let (kind, text, length) = match text {
            Some((text, length)) => (Kind::Text, text, prefix + length),
            None if word > 0 => (Kind::Word, &rest[..word], word),
            None => (Kind::Sign, &rest[..first.len_utf8()], first.len_utf8()),
        };
        let indent = line_start.take().map(|start| at - start);
        tokens.push(Token {
            kind,
            text,
            span: at..at + length,
            indent: indent.filter(|_| depth == 0),
        });
        match first {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += length;
    }
    tokens
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

fn is_string_prefix(letter: char) -> bool {
    "bfrtu".contains(letter.to_ascii_lowercase())
}

/// The length of the space or the comment that `rest` starts with.
fn ignored_length(rest: &str, is_python: bool) -> Option<usize> {
    let first = rest.chars().next()?;
    if first.is_whitespace() {
        Some(first.len_utf8())
    } else if rest.starts_with(if is_python { "#" } else { "//" }) || rest.starts_with("#!") {
        Some(rest.find(['\n', '\r']).unwrap_or(rest.len()))
    } else if !is_python && rest.starts_with("/*") {
        Some(rest[2..].find("*/").map_or(rest.len(), |end| end + 4))
    } else {
        let joins = ["\\\r\n", "\\\n"].into_iter();
        joins
            .filter(|join| rest.starts_with(join))
            .map(str::len)
            .next()
    }
}

/// The contents and the whole length of the string that `rest` starts with. A string that is never
/// closed ends with its line, or with the file if it may have several lines.
fn string_at(rest: &str, is_python: bool) -> Option<(&str, usize)> {
    let quotes: &[&str] = if is_python {
        &["\"\"\"", "'''", "\"", "'"]
    } else {
        &["\"", "'", "`"]
    };
    let quote = *quotes.iter().find(|quote| rest.starts_with(**quote))?;
    let is_one_line = quote == "\"" || quote == "'";
    let inside = &rest[quote.len()..];
    // A template may hold further templates, inside `${` and `}`.
    let mut open_braces = 0_usize;
    let mut characters = inside.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            '\n' if is_one_line => return Some((&inside[..at], quote.len() + at)),
            '{' if quote == "`" && (open_braces > 0 || inside[..at].ends_with('$')) => {
                open_braces += 1;
            }
            '}' if open_braces > 0 => open_braces -= 1,
            _ if open_braces == 0 && inside[at..].starts_with(quote) => {
                return Some((&inside[..at], at + 2 * quote.len()));
            }
            _ => {}
        }
    }
    Some((inside, rest.len()))
}

fn expects_value(previous: Option<&Token>) -> bool {
    previous.is_none_or(|token| match token.kind {
        Kind::Word => BEFORE_A_VALUE.contains(&token.text),
        Kind::Text => false,
        Kind::Sign => !")]}".contains(token.text),
    })
}

/// The regular expression that `rest` starts with, and its length.
fn pattern_at(rest: &str) -> Option<(&str, usize)> {
    let inside = rest.strip_prefix('/')?;
    let mut is_in_class = false;
    let mut characters = inside.char_indices().take(MAX_PATTERN_BYTES);
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            '\n' => break,
            '[' | ']' => is_in_class = character == '[',
            '/' if !is_in_class => return Some((&inside[..at], at + 2)),
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(code: &str, runtime: Runtime) -> String {
        let texts: Vec<&str> = tokens(code, runtime).iter().map(|one| one.text).collect();
        texts.join("|")
    }

    #[test]
    fn a_comment_sign_in_a_string_and_a_quote_in_a_comment_are_only_text() {
        assert_eq!(
            joined(
                "é = f'#{a}' // 2 # it's\n'''a\n'b''' \\\n + \"\\\"\"",
                Runtime::Python
            ),
            "é|=|#{a}|/|/|2|a\n'b|+|\\\""
        );
        assert_eq!(
            joined(
                "a = `x${f(`y`)}` // it's\n/* ' */ b / c / d(/['/]/)",
                Runtime::Node
            ),
            "a|=|x${f(`y`)}|b|/|c|/|d|(|['/]|)"
        );
    }

    #[test]
    fn any_text_gives_tokens_in_order() {
        let pieces = [
            "'", "\"", "`", "${", "}", "\\", "/", "*", "#", "\n", "é", "f", "(", "\r",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let code: String = (0..12)
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            for runtime in [Runtime::Python, Runtime::Node] {
                let mut end = 0;
                for token in tokens(&code, runtime) {
                    assert!(
                        end <= token.span.start && code[token.span.clone()].contains(token.text)
                    );
                    end = token.span.end;
                }
            }
        }
    }
}
