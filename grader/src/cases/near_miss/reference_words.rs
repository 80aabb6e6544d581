//! The words in the reference answer's code. They separate the keys that a contract names from data.
//!
//! In `{"servers": {"files": {"tools": []}}}`, the reference names `servers` and `tools`. It does
//! not name `files`, so any other server's name is at the same place.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct ReferenceWords {
    /// Each string literal, under its lower case, since a header's name may come in any case.
    literals: BTreeMap<String, String>,
    /// A struct's fields and an enum's variants are among these.
    identifiers: BTreeSet<String>,
}

impl ReferenceWords {
    pub fn of(code: &str) -> ReferenceWords {
        let mut reference_words = ReferenceWords::default();
        reference_words.gather(code.parse().unwrap_or_default());
        reference_words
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
