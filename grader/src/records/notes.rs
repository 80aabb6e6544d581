//! A learner's notes: as saved in `lab.note("name", "text")` cells, and as those cells ran.

use crate::source::notebook;
use anyhow::Result;
use proc_macro2::{TokenStream, TokenTree};
use serde_json::Value;
use std::collections::BTreeMap;

/// By name, the last text that isn't empty. A note that is built by code is not found.
pub fn written_in(notebook: &[u8]) -> Result<BTreeMap<String, String>> {
    let mut notes = BTreeMap::new();
    let cells = notebook::parse(notebook)?.code_cells();
    for cell in cells.iter().filter(|cell| cell.code.contains("note")) {
        for (name, text) in in_cell(&cell.code) {
            let known: &mut String = notes.entry(name).or_default();
            if !text.trim().is_empty() {
                *known = text.trim().into();
            }
        }
    }
    Ok(notes)
}

/// By name, the last text.
pub fn in_events(events: &[Value]) -> BTreeMap<String, String> {
    let note = |event: &Value| {
        let field = |key: &str| event[key].as_str().map(String::from);
        field("name").zip(field("text"))
    };
    let notes = events.iter().filter(|event| event["kind"] == "note");
    notes.filter_map(note).collect()
}

fn in_cell(code: &str) -> Vec<(String, String)> {
    let Ok(tokens) = code.parse::<TokenStream>() else {
        return Vec::from_iter(between_outer_quotes(code));
    };
    let tokens = Vec::from_iter(tokens);
    let is_note = |pair: &&[TokenTree]| matches!(&pair[0], TokenTree::Ident(id) if id == "note");
    let calls = Vec::from_iter(tokens.windows(2).filter(is_note));
    let notes = Vec::from_iter(calls.iter().filter_map(|pair| arguments(&pair[1])));
    match notes.is_empty() && !calls.is_empty() {
        true => Vec::from_iter(between_outer_quotes(code)),
        false => notes,
    }
}

fn arguments(group: &TokenTree) -> Option<(String, String)> {
    let string = |token: &TokenTree| match token {
        TokenTree::Literal(literal) => syn::parse_str::<syn::LitStr>(&literal.to_string()).ok(),
        _ => None,
    };
    let TokenTree::Group(group) = group else {
        return None;
    };
    match &Vec::from_iter(group.stream())[..] {
        [name, _, text] | [name, _, text, _] => {
            Some((string(name)?.value(), string(text)?.value()))
        }
        _ => None,
    }
}

/// A note that isn't Rust, because its text has `"#` in it or its last line is gone. The text runs
/// from the first quote to the last, as it does when the kit's kernel runs the cell.
fn between_outer_quotes(code: &str) -> Option<(String, String)> {
    let (name, rest) = code.split_once("lab.note(")?.1.split_once(',')?;
    let (opening, text) = rest.split_once('"')?;
    let hashes = opening.trim_start().strip_prefix('r')?;
    if hashes.contains(|mark| mark != '#') {
        return None;
    }
    let is_the_end = |after: &str| after.trim_start().starts_with([',', ')', '.']);
    let closed = text.rsplit_once(&format!("\"{hashes}"));
    let closed = closed.filter(|(_, after)| is_the_end(after) || after.trim().is_empty());
    let text = closed.map_or(text, |(text, _)| text);
    Some((name.trim().trim_matches('"').into(), text.into()))
}
