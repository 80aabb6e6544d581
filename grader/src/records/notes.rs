//! The notes in a saved notebook, read from its `lab.note("name", "text")` cells.

use crate::source::notebook;
use anyhow::Result;
use proc_macro2::{TokenStream, TokenTree};
use std::collections::BTreeMap;

/// By name, the last text that isn't empty. A note that is built by code is not found.
pub fn written_in(notebook: &[u8]) -> Result<BTreeMap<String, String>> {
    let mut notes = BTreeMap::new();
    for cell in notebook::parse(notebook)?
        .code_cells()
        .iter()
        .filter(|cell| cell.code.contains("note"))
    {
        let tokens = Vec::from_iter(cell.code.parse::<TokenStream>().unwrap_or_default());
        for (name, text) in tokens.windows(2).filter_map(note_call) {
            let known: &mut String = notes.entry(name).or_default();
            if !text.trim().is_empty() {
                *known = text.trim().into();
            }
        }
    }
    Ok(notes)
}

fn note_call(tokens: &[TokenTree]) -> Option<(String, String)> {
    let string = |token: &TokenTree| match token {
        TokenTree::Literal(literal) => syn::parse_str::<syn::LitStr>(&literal.to_string()).ok(),
        _ => None,
    };
    let [TokenTree::Ident(method), TokenTree::Group(arguments)] = tokens else {
        return None;
    };
    match &Vec::from_iter(arguments.stream())[..] {
        [name, _, text] | [name, _, text, _] if method == "note" => {
            Some((string(name)?.value(), string(text)?.value()))
        }
        _ => None,
    }
}
