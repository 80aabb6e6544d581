//! A learner's notes: as saved in `lab.note("name", "text")` cells, and as those cells ran.

use crate::editor;
use crate::source::{decode, notebook};
use anyhow::Result;
use proc_macro2::{TokenStream, TokenTree};
use serde_json::Value;
use std::collections::BTreeMap;

/// The notes in a notebook or a `.rs` file, by name. If a note is there twice, the last text that
/// is not empty counts. A note whose text is built by code is not found.
pub fn written_in(file: &[u8]) -> Result<BTreeMap<String, String>> {
    let text = decode(file)?;
    let found = if editor::is_editor_file(&text) {
        // Each cell is also read by itself, so that a syntax error in one cell loses no note in
        // another.
        let cells = editor::cells(&text).into_iter();
        let mut found: Vec<_> = cells.flat_map(|(_, code)| in_cell(&code, true)).collect();
        found.extend(calls(&text, true).into_iter().flatten().flatten());
        found
    } else {
        let cells = notebook::parse(file)?.code_cells().into_iter();
        let cells = cells.filter(|cell| cell.code.contains("note"));
        cells.flat_map(|cell| in_cell(&cell.code, false)).collect()
    };
    let mut notes = BTreeMap::new();
    for (name, text) in found {
        let known: &mut String = notes.entry(name).or_default();
        if !text.trim().is_empty() {
            *known = text.trim().into();
        }
    }
    Ok(notes)
}

/// The notes that ran in an attempt, by name, each with its last text.
pub fn in_events(events: &[Value]) -> BTreeMap<String, String> {
    let note = |event: &Value| {
        let field = |key: &str| event[key].as_str().map(String::from);
        field("name").zip(field("text"))
    };
    let notes = events.iter().filter(|event| event["kind"] == "note");
    notes.filter_map(note).collect()
}

fn in_cell(code: &str, at_any_depth: bool) -> Vec<(String, String)> {
    match calls(code, at_any_depth) {
        Some(calls) if calls.is_empty() || calls.iter().any(Option::is_some) => {
            calls.into_iter().flatten().collect()
        }
        _ => between_outer_quotes(code).into_iter().collect(),
    }
}

/// Finds each call of `note`, with its arguments if they are two string literals. It returns `None`
/// if the code is not valid Rust.
fn calls(code: &str, at_any_depth: bool) -> Option<Vec<Option<(String, String)>>> {
    let mut levels = vec![code.parse::<TokenStream>().ok()?.into_iter()];
    let mut calls = Vec::new();
    let mut follows_note = false;
    while let Some(level) = levels.last_mut() {
        let token = level.next();
        match &token {
            None => drop(levels.pop()),
            Some(token) if follows_note => calls.push(arguments(token)),
            Some(TokenTree::Group(group)) if at_any_depth => {
                levels.push(group.stream().into_iter())
            }
            _ => {}
        }
        follows_note = matches!(token, Some(TokenTree::Ident(name)) if name == "note");
    }
    Some(calls)
}

fn arguments(group: &TokenTree) -> Option<(String, String)> {
    let string = |token: &TokenTree| match token {
        TokenTree::Literal(literal) => syn::parse_str::<syn::LitStr>(&literal.to_string()).ok(),
        _ => None,
    };
    let TokenTree::Group(group) = group else {
        return None;
    };
    match &group.stream().into_iter().collect::<Vec<_>>()[..] {
        [name, _, text] | [name, _, text, _] => {
            Some((string(name)?.value(), string(text)?.value()))
        }
        _ => None,
    }
}

/// Reads a note that is not valid Rust, because its text has `"#` in it or its last line is gone.
/// The text runs from the first quote to the last, as it does when the kit's kernel runs the cell.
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
