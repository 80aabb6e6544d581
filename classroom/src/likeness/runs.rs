//! Cuts code and prose into runs. A run is a fixed number of consecutive tokens or words, and it is
//! ignored by its hash. The runs of a text stay the same when it is reformatted or its names change.

use super::script_tokens::plain_tokens;
use crate::interpreters::Runtime;
use rustc_lexer::{LiteralKind, TokenKind};
use std::ops::Range;

const TOKENS_IN_A_RUN: usize = 10;
const WORDS_IN_A_RUN: usize = 6;
const HASH_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
const KEYWORDS: &str = "as break const continue else enum false fn for if impl in let loop match \
    mut return self struct true while";

/// Each run's hash, with its place in the text.
pub type Runs = Vec<(u64, Range<usize>)>;

/// This ignores comments, imports, layout, the wording of messages, and names that the author chose.
pub fn in_code(code: &str) -> Runs {
    let mut spans = Vec::new();
    let mut start = 0;
    let mut in_import = false;
    for token in rustc_lexer::tokenize(code) {
        let span = start..start + token.len;
        let kind = token.kind;
        start = span.end;
        let word = &code[span.clone()];
        in_import = (in_import && kind != TokenKind::Semi) || word == "use";
        match kind {
            TokenKind::Whitespace | TokenKind::LineComment | TokenKind::BlockComment { .. } => {}
            // A formatter adds and removes these.
            TokenKind::Comma | TokenKind::Semi | TokenKind::OpenBrace | TokenKind::CloseBrace => {}
            _ if in_import || word == "pub" => {}
            _ => spans.push((kind, span)),
        }
    }
    let keywords: Vec<_> = KEYWORDS.split(' ').collect();
    let text = |index: usize| spans.get(index).map_or("", |(_, span)| &code[span.clone()]);
    let tokens = spans.iter().enumerate().map(|(index, (kind, span))| {
        let word = text(index);
        let is_method = text(index.wrapping_sub(1)) == "." && ["(", ":"].contains(&text(index + 1));
        let is_type = word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
        let is_macro = text(index + 1) == "!" && text(index + 2) != "=";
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
        (hash(plain), span.clone())
    });
    let tokens: Vec<_> = tokens.collect();
    hash_runs(&tokens, TOKENS_IN_A_RUN)
}

/// The same, for Python, TypeScript or JavaScript.
pub fn in_script(code: &str, runtime: Runtime) -> Runs {
    let tokens = plain_tokens(code, runtime).into_iter();
    let tokens: Vec<_> = tokens.map(|(form, span)| (hash(form), span)).collect();
    hash_runs(&tokens, TOKENS_IN_A_RUN)
}

/// This ignores case and punctuation. Chinese and Japanese have no spaces between words, so each of
/// their characters counts as a word.
pub fn in_prose(text: &str) -> Runs {
    let mut words: Vec<Range<usize>> = Vec::new();
    for (start, letter) in text.char_indices().filter(|(_, c)| c.is_alphanumeric()) {
        let end = start + letter.len_utf8();
        let is_ideograph = ('\u{3040}'..='\u{9fff}').contains(&letter);
        match words.last_mut() {
            Some(word) if word.end == start && !is_ideograph => word.end = end,
            _ => words.push(start..end),
        }
    }
    let word = |span: Range<usize>| (hash(&text[span.clone()].to_lowercase()), span);
    let words: Vec<_> = words.into_iter().map(word).collect();
    hash_runs(&words, WORDS_IN_A_RUN)
}

/// This is a rolling hash: each run's is made from the last by adding one token and removing one.
/// In an unoptimised build, hashing every run afresh would take most of the report's time.
fn hash_runs(tokens: &[(u64, Range<usize>)], length: usize) -> Runs {
    // A text that is shorter than a run counts as one run, so that its copies still match.
    let length = length.min(tokens.len()).max(1);
    let mut runs = Runs::new();
    let mut sum = 0_u64;
    let weight_of_first = HASH_MULTIPLIER.wrapping_pow(length as u32 - 1);
    for (index, (token, span)) in tokens.iter().enumerate() {
        sum = sum.wrapping_mul(HASH_MULTIPLIER).wrapping_add(*token);
        if index + 1 >= length {
            let (first, start) = &tokens[index + 1 - length];
            runs.push((sum, start.start..span.end));
            sum = sum.wrapping_sub(first.wrapping_mul(weight_of_first));
        }
    }
    runs
}

fn hash(word: &str) -> u64 {
    let mut sum = 1_u64;
    for &byte in word.as_bytes() {
        sum = (sum ^ (sum >> 29) ^ byte as u64).wrapping_mul(HASH_MULTIPLIER);
    }
    sum ^ (sum >> 32)
}

/// The distinct hashes of `runs` in sorted order, without any that are in `ignored`, which must be
/// sorted too.
pub fn distinct(runs: &Runs, ignored: &[u64]) -> Vec<u64> {
    let mut set: Vec<_> = runs.iter().map(|(run, _)| *run).collect();
    set.sort_unstable();
    set.dedup();
    set.retain(|run| ignored.binary_search(run).is_err());
    set
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disguise_changes_nothing_in_a_script_and_logic_does() {
        let python = [
            "def f(items, box):\n    if not items: raise Bad('no items')\n    return box.f([x.strip() for x in items[1:]], {'id': 0})",
            "import os\ndef g(\n\trows,\n\tcrate,\n):\n\t\"\"\"Mine.\"\"\"\n\tif (not rows):  # it's\n\t\traise Oops(f\"it is empty\")\n\treturn crate.g([r.strip() for r in rows[1:]], {\"id\": 0,})",
        ];
        let node = [
            "function f(items) { if (!items) throw new Bad('no items'); const y = items.map(x => x.strip()); return { id: y[0] } }",
            "import {\n a } from 'b'\nexport function g(rows) {\n /* mine */ if (!rows) {\n throw new Oops(`it is ${a}`)\n }\n let all = rows\n.map((r) => r.strip())\n return { \"id\": all[0], } // end\n}",
        ];
        for (runtime, [original, disguised]) in [(Runtime::Python, python), (Runtime::Node, node)] {
            let hashes = |code: &str| distinct(&in_script(code, runtime), &[]);
            assert!(hashes(original).len() > 15);
            assert_eq!(hashes(original), hashes(disguised));
            assert_ne!(
                hashes(original),
                hashes(&original.replace("strip", "lower"))
            );
        }
    }

    #[test]
    fn names_layout_comments_and_messages_change_nothing_and_logic_does() {
        let hashes = |code| distinct(&in_code(code), &[]);
        let original = r#"fn f(items: &[u8]) -> Result<u8, String> { match items.first() { Some(x) => Ok(*x), None => Err("no items".into()) } }"#;
        let disguised = "use std::fmt;\npub fn g(\n  list: &[u8],\n) -> Result<u8, String> {\n // mine\n match list\n.first() {\n Some(head) => { Ok(*head) }\n None => Err(\"it is empty\".into()),\n}\n}";
        assert!(hashes(original).len() > 20);
        assert_eq!(hashes(original), hashes(disguised));
        assert_ne!(
            hashes(original),
            distinct(&in_code(&original.replace("first", "last")), &[])
        );
    }
}
