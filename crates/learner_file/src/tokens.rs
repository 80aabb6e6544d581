//! Splits Rust into tokens. Unlike a parser, this also reads code that has a mistake in it.

use rustc_lexer::TokenKind;

pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    /// How many brackets are open around it.
    pub depth: usize,
}

/// The tokens of `source`, leaving out comments and spaces.
pub fn tokens(source: &str) -> Vec<Token<'_>> {
    use TokenKind::*;
    let shebang = source.starts_with("#!").then_some(source);
    let mut start = shebang.and_then(rustc_lexer::strip_shebang).unwrap_or(0);
    let mut tokens = Vec::new();
    let mut depth = 0_usize;
    for token in rustc_lexer::tokenize(&source[start..]) {
        if matches!(token.kind, CloseParen | CloseBracket | CloseBrace) {
            depth = depth.saturating_sub(1);
        }
        if !matches!(token.kind, Whitespace | LineComment | BlockComment { .. }) {
            let text = &source[start..start + token.len];
            tokens.push(Token { text, start, depth });
        }
        if matches!(token.kind, OpenParen | OpenBracket | OpenBrace) {
            depth += 1;
        }
        start += token.len;
    }
    tokens
}
