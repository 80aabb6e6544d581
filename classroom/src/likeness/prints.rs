//! Turns code and prose into runs of tokens that survive renaming and reformatting.

use rustc_lexer::{LiteralKind, TokenKind};
use std::ops::Range;

const CODE_RUN: usize = 10;
const PROSE_RUN: usize = 6;
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;
const KEYWORDS: &str = "as break const continue else enum false fn for if impl in let loop match \
    mut return self struct true while";

/// Each run's digest, with its place in the text.
pub type Runs = Vec<(u64, Range<usize>)>;

/// Without comments, imports, layout, the wording of messages, or any name that its author chose.
pub fn of_code(code: &str) -> Runs {
    let mut spans = Vec::new();
    let mut start = 0;
    let mut in_import = false;
    for token in rustc_lexer::tokenize(code) {
        let span = start..start + token.len;
        let kind = token.kind;
        start = span.end;
        let word = &code[span.clone()];
        in_import = in_import && kind != TokenKind::Semi || word == "use";
        match kind {
            TokenKind::Whitespace | TokenKind::LineComment | TokenKind::BlockComment { .. } => {}
            // A formatter adds and removes these.
            TokenKind::Comma | TokenKind::Semi | TokenKind::OpenBrace | TokenKind::CloseBrace => {}
            _ if in_import || word == "pub" => {}
            _ => spans.push((kind, span)),
        }
    }
    let keywords: Vec<_> = KEYWORDS.split(' ').collect();
    let text = |at: usize| spans.get(at).map_or("", |(_, span)| &code[span.clone()]);
    let tokens = spans.iter().enumerate().map(|(at, (kind, span))| {
        let word = text(at);
        let is_method = text(at.wrapping_sub(1)) == "." && ["(", ":"].contains(&text(at + 1));
        let is_type = word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
        let is_macro = text(at + 1) == "!" && text(at + 2) != "=";
        let plain = match kind {
            TokenKind::Ident if is_method || is_type || is_macro || keywords.contains(&word) => {
                word
            }
            TokenKind::Ident | TokenKind::RawIdent | TokenKind::Lifetime { .. } => "name",
            TokenKind::Literal {
                kind: LiteralKind::Str { .. } | LiteralKind::RawStr { .. },
                ..
            } if word.contains([' ', '{']) => "message",
            _ => word,
        };
        (digest(plain), span.clone())
    });
    runs(&tokens.into_iter().collect::<Vec<_>>(), CODE_RUN)
}

/// Without case or punctuation. Where words have no spaces between them, each character is one.
pub fn of_prose(text: &str) -> Runs {
    let mut words: Vec<Range<usize>> = Vec::new();
    for (at, letter) in text.char_indices().filter(|(_, c)| c.is_alphanumeric()) {
        let end = at + letter.len_utf8();
        let is_ideograph = ('\u{3040}'..='\u{9fff}').contains(&letter);
        match words.last_mut() {
            Some(word) if word.end == at && !is_ideograph => word.end = end,
            _ => words.push(at..end),
        }
    }
    let word = |span: Range<usize>| (digest(&text[span.clone()].to_lowercase()), span);
    runs(&words.into_iter().map(word).collect::<Vec<_>>(), PROSE_RUN)
}

/// Each digest is rolled on from the last. `cargo run` doesn't optimise, and hashing every run
/// afresh would take most of the report's time.
fn runs(tokens: &[(u64, Range<usize>)], length: usize) -> Runs {
    // A text that is shorter than a run is one run, or it would be unlike even itself.
    let length = length.min(tokens.len()).max(1);
    let mut runs = Runs::new();
    let mut sum = 0_u64;
    let oldest = BASE.wrapping_pow(length as u32 - 1);
    for (at, (token, span)) in tokens.iter().enumerate() {
        sum = sum.wrapping_mul(BASE).wrapping_add(*token);
        if at + 1 >= length {
            let (first, start) = &tokens[at + 1 - length];
            runs.push((sum, start.start..span.end));
            sum = sum.wrapping_sub(first.wrapping_mul(oldest));
        }
    }
    runs
}

fn digest(word: &str) -> u64 {
    let mut sum = 1_u64;
    for &byte in word.as_bytes() {
        sum = (sum ^ (sum >> 29) ^ byte as u64).wrapping_mul(BASE);
    }
    sum ^ (sum >> 32)
}

/// In order, each once, and without those of `known`, which is in order too.
pub fn set(runs: &Runs, known: &[u64]) -> Vec<u64> {
    let mut set: Vec<_> = runs.iter().map(|(run, _)| *run).collect();
    set.sort_unstable();
    set.dedup();
    set.retain(|run| known.binary_search(run).is_err());
    set
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_layout_comments_and_messages_change_nothing_and_logic_does() {
        let prints = |code| set(&of_code(code), &[]);
        let original = r#"fn f(items: &[u8]) -> Result<u8, String> { match items.first() { Some(x) => Ok(*x), None => Err("no items".into()) } }"#;
        let disguised = "use std::fmt;\npub fn g(\n  list: &[u8],\n) -> Result<u8, String> {\n // mine\n match list\n.first() {\n Some(head) => { Ok(*head) }\n None => Err(\"it is empty\".into()),\n}\n}";
        assert!(prints(original).len() > 20);
        assert_eq!(prints(original), prints(disguised));
        assert_ne!(
            prints(original),
            set(&of_code(&original.replace("first", "last")), &[])
        );
    }
}
