//! Adds a missing `pub`. A learner may leave it out, but their file is compiled as a module, and
//! its functions are called from outside that module.

use crate::tokens::tokens;

const QUALIFIERS: [&str; 3] = ["async", "unsafe", "extern"];
const KEYWORDS: [&str; 11] = [
    "fn", "struct", "enum", "union", "const", "static", "type", "trait", "mod", "use", "crate",
];

/// `source`, with every item visible to the whole crate if one of `functions` is not, or if it
/// reaches its own items through `crate::`. Each line keeps its number.
pub fn with_public(source: &str, functions: &[&str]) -> String {
    let tokens = tokens(source);
    let texts: Vec<_> = tokens.iter().map(|token| token.text).collect();
    let is_public = |name: &&str| {
        let mut triples = texts.windows(3).zip(&tokens);
        triples.any(|(words, first)| words == ["pub", "fn", name] && first.depth == 0)
    };
    if functions.iter().all(is_public) && !texts.windows(2).any(|pair| pair == ["crate", ":"]) {
        return source.into();
    }
    let mut copy = String::new();
    let mut copied = 0;
    let mut in_macro = false;
    for (index, token) in tokens.iter().enumerate() {
        let (before, rest) = texts.split_at(index);
        let may_start_item = matches!(before, [] | [.., ";" | "{" | "}" | "]"]);
        if may_start_item && token.depth == 0 {
            in_macro = rest.get(1) == Some(&"!");
        }
        let is_private = match rest {
            _ if !may_start_item => false,
            _ if token.depth == 0 => starts_private_item(rest),
            ["fn", name, ..] => in_macro && functions.contains(name),
            _ => false,
        };
        let (new, replaced) = match (before, token.text) {
            _ if is_private => ("pub(crate) ", ""),
            ([.., "pub", "("], "self" | "super") if rest.get(1) == Some(&")") => {
                ("crate", token.text)
            }
            _ => continue,
        };
        copy.extend([&source[copied..token.start], new]);
        copied = token.start + replaced.len();
    }
    copy + &source[copied..]
}

/// Whether `source` has a function `name` that can't be called from outside it.
pub fn is_private(source: &str, name: &str) -> bool {
    let tokens = tokens(source);
    let outermost = tokens.iter().filter(|token| token.depth == 0);
    let texts: Vec<_> = outermost.map(|token| token.text).collect();
    let mut items = texts.split(|text| [";", "}", "]"].contains(text));
    items.any(|item| starts_private_item(item) && item.windows(2).any(|pair| pair == ["fn", name]))
}

fn starts_private_item(texts: &[&str]) -> bool {
    // The string is the "C" of `extern "C" fn`.
    let is_qualifier = |text: &&&str| QUALIFIERS.contains(text) || text.starts_with('"');
    match texts {
        ["crate", ..] => false,
        _ => texts
            .iter()
            .find(|text| !is_qualifier(text))
            .is_some_and(|t| KEYWORDS.contains(t)),
    }
}

#[cfg(test)]
mod tests {
    use super::with_public;

    #[test]
    fn a_file_that_needs_nothing_is_unchanged() {
        let source = "fn helper() {} // crate::\npub fn f() { \"crate::\"; }";
        assert_eq!(with_public(source, &["f"]), source);
    }

    /// Each `@` is a place that needs a `pub`.
    #[test]
    fn only_items_that_may_be_public_are_made_so() {
        for marked in [
            "#!/bin/it's\n@fn f() { fn inner() {} const { 1 }; } // fn f\n@use a::{b};",
            "#![allow(x)] /// Doc.\n#[inline] @const fn f() {} @static S: &str = \"; fn f\";",
            "@struct A { a: fn() } unsafe impl B for A { fn f() {} } pub(crate) fn g() {}",
            "unsafe extern \"C\" { fn f(); } @extern \"C\" fn g() {} @extern crate x; crate::m!();",
            "macro_rules! m { () => { @fn f() {} fn g() {} } } @mod n { pub fn f() {} }",
            "@const C: char = '}'; @const R: &str = r#\"\"}\"#; @fn f<'a>() {} }} /* fn",
        ] {
            let expected = marked.replace('@', "pub(crate) ");
            assert_eq!(with_public(&marked.replace('@', ""), &["f"]), expected);
        }
        assert_eq!(
            with_public("pub(self) fn f() {}", &["f"]),
            "pub(crate) fn f() {}"
        );
    }
}
