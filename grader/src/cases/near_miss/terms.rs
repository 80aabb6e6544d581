//! The words that the reference answer spells out, which tell a contract's terms from mere data.
//!
//! In `{"servers": {"files": {"tools": []}}}`, the reference names `servers` and `tools`. It does
//! not name `files`, so any other server's name plays the same part.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Terms {
    /// Each string literal, under its lower case, since a header's name may come in any case.
    literals: BTreeMap<String, String>,
    /// A struct's fields and an enum's variants are among these.
    identifiers: BTreeSet<String>,
}

impl Terms {
    pub fn of(code: &str) -> Terms {
        let mut terms = Terms::default();
        terms.gather(code.parse().unwrap_or_default());
        terms
    }

    fn gather(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => self.gather(group.stream()),
                TokenTree::Ident(name) => {
                    self.identifiers.insert(name.to_string());
                }
                TokenTree::Literal(literal) => {
                    if let syn::Lit::Str(text) = syn::Lit::new(literal) {
                        let text = text.value();
                        self.literals.insert(text.to_lowercase(), text);
                    }
                }
                TokenTree::Punct(_) => {}
            }
        }
    }

    /// The reference's own spelling of `text`, if it has that as a string literal.
    pub fn literal(&self, text: &str) -> Option<&str> {
        let found = self.literals.get(&text.to_lowercase());
        found.map(String::as_str).filter(|text| !text.is_empty())
    }

    /// The reference's own spelling of an object's key, if it names that key in any way. One letter
    /// is more likely to be a variable that happens to match.
    pub fn key(&self, key: &str) -> Option<&str> {
        let identifier = self.identifiers.get(key).filter(|name| name.len() > 1);
        self.literal(key).or(identifier.map(String::as_str))
    }
}
