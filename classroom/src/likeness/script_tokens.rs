//! Reduces Python, TypeScript or JavaScript to the tokens that a copier cannot change easily.

use crate::interpreters::Runtime;
use crate::script::{Kind, Token, tokens};
use std::collections::BTreeSet;
use std::ops::Range;

/// The keywords of these languages, and the names that nearly every program takes from them.
const FIXED_WORDS: &str = "and as async await break case catch class continue def del elif else \
    except false False finally for function if in instanceof is lambda new None not null of or raise \
    return switch throw true True try typeof undefined while with yield \
    dict int isinstance len list print range str JSON Number Object String console process";
/// A formatter adds and removes the signs, and the words can be swapped or left out at will.
const IGNORED: [&str; 11] = [
    ",", ";", "(", ")", "{", "}", "const", "export", "let", "pass", "var",
];

/// Each token's plain form, with its place in the code.
pub fn plain_tokens(code: &str, runtime: Runtime) -> Vec<(&str, Range<usize>)> {
    let all = tokens(code, runtime);
    let lines = all.chunk_by(|before, next| next.indent.is_none() && !before.is(";"));
    let kept: Vec<&Token> = lines
        .filter(|line| !is_import_or_docstring(line))
        .flatten()
        .collect();
    let is = |index: usize, text: &str| kept.get(index).is_some_and(|token| token.is(text));
    // These are the student's own functions and methods, which they could rename.
    let is_definition = |index: &usize| {
        let before = index.wrapping_sub(1);
        is(index + 1, "(") && !is(before, ".") && (runtime == Runtime::Node || is(before, "def"))
    };
    let own: BTreeSet<&str> = (0..kept.len())
        .filter(is_definition)
        .map(|at| kept[at].text)
        .collect();
    let fixed: BTreeSet<&str> = FIXED_WORDS.split_whitespace().collect();

    let mut plain = Vec::new();
    let mut brackets = Vec::new();
    for (index, token) in kept.iter().enumerate() {
        let before = index.wrapping_sub(1);
        let is_method = is(before, ".") && is(index + 1, "(") && !own.contains(token.text);
        // JavaScript lets a key go without its quotes.
        let is_key = runtime == Runtime::Node
            && brackets.last() == Some(&"{")
            && (is(before, "{") || is(before, ","))
            && is(index + 1, ":");
        let is_number = token.text.starts_with(|first: char| first.is_ascii_digit());
        let form = match token.kind {
            Kind::Text if token.text.contains([' ', '{']) => "message",
            Kind::Word if is_method || is_key || is_number || fixed.contains(token.text) => {
                token.text
            }
            Kind::Word => "name",
            Kind::Text | Kind::Sign => token.text,
        };
        match token.text {
            "(" | "[" | "{" if token.kind == Kind::Sign => brackets.push(token.text),
            ")" | "]" | "}" if token.kind == Kind::Sign => _ = brackets.pop(),
            _ => {}
        }
        if !IGNORED.iter().any(|text| token.is(text)) {
            plain.push((form, token.span.clone()));
        }
    }
    plain
}

fn is_import_or_docstring(line: &[Token]) -> bool {
    line[0].is("import") || line[0].is("from") || line.iter().all(|token| token.kind == Kind::Text)
}
