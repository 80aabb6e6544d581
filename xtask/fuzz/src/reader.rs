//! Any file is read or refused, every item is where it says, and re-saving changes nothing.

use grader::Submission;
use grader::compile::needed_items;
use grader::source::{Item, Kind, decode};
use grader::text::words;
use serde_json::{Value, json};
use std::collections::HashSet;

/// Cuts the input into cells, so that the fuzzer need not keep JSON valid to reach the parser.
pub const CELL_BREAK: char = '\x0c';
const TARGETS: [&str; 3] = ["answer_for", "authorize", "offer"];

pub fn check(bytes: &[u8]) {
    let file = Submission::from_bytes("file.rs", bytes);
    assert!(file.unreadable.is_none() || file.items.is_empty());
    check_selection(&file);
    let Ok(text) = decode(bytes) else { return };
    if file.file.is_some() {
        file.items.iter().for_each(|item| check_place(item, &text));
    }

    let cells: Vec<&str> = text.split(CELL_BREAK).collect();
    let saved = read(notebook(&cells, |code| json!(code)).to_string().as_bytes());
    for item in &saved.items {
        let number: usize = item.label["cell ".len()..].parse().unwrap();
        check_place(item, cells[number - 1]);
    }
    check_selection(&saved);
    assert_eq!(outline(&read(&saved_again(&cells, bytes))), outline(&saved));
    check_locating(file, &saved);
}

fn read(bytes: &[u8]) -> Submission {
    Submission::from_bytes("unit.ipynb", bytes)
}

fn notebook(cells: &[&str], source: impl Fn(&str) -> Value) -> Value {
    let cell = |code: &&str| json!({"cell_type": "code", "source": source(code)});
    json!({"cells": cells.iter().map(cell).collect::<Vec<_>>()})
}

/// Saves the same cells as another program might: as lists of lines with CRLF, with added prose and
/// outputs, and sometimes in UTF-16.
fn saved_again(cells: &[&str], bytes: &[u8]) -> Vec<u8> {
    let lines = |code: &str| {
        code.replace('\n', "\r\n")
            .split_inclusive('\n')
            .collect::<Value>()
    };
    let mut saved = notebook(cells, lines);
    saved["cells"][0]["outputs"] = json!([{"text": "fn authorize() {}"}]);
    let prose = json!({"cell_type": "markdown", "source": "fn offer() {}"});
    saved["cells"].as_array_mut().unwrap().push(prose);
    let text = format!("\u{feff}{saved:#}");
    match super::choices_for(bytes).u8(..8) {
        0 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        1 => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into_bytes(),
    }
}

fn outline(submission: &Submission) -> Vec<String> {
    let items = submission.items.iter().map(|item| format!("{item:?}"));
    items.chain(submission.unreadable.clone()).collect()
}

/// Checks that the item's code really is at the lines of `source` that it claims.
fn check_place(item: &Item, source: &str) {
    let mut lines = source.split('\n').skip(item.first_line - 1);
    if item.kind == Kind::Import {
        // An import is written anew, at the line of its `use` or of an attribute on it.
        let line = lines.next().unwrap();
        return assert!(
            ["use", "#", "/", "pub"]
                .iter()
                .any(|start| line.contains(start)),
            "{item:?}"
        );
    }
    for (own, number) in item.code.lines().zip(item.first_line..) {
        let line = lines.next().unwrap();
        assert!(
            line.contains(own.trim_end_matches('\r')),
            "line {number} of {item:?}"
        );
    }
    let last = item.first_line + item.code.lines().count().max(1) - 1;
    for (asked, given) in [(0, item.first_line), (last, last), (usize::MAX, last)] {
        let place = item.place(asked);
        assert_eq!((&place.source, place.line), (&item.label, given));
        assert!(!place.code.contains(char::is_control));
    }
}

/// Checks that each name has only one chosen definition, and that every item which a chosen item
/// mentions is chosen too.
fn check_selection(submission: &Submission) {
    let needed = needed_items(submission, &TARGETS);
    let mut keys = HashSet::new();
    for item in needed.iter().filter(|item| item.kind == Kind::Named) {
        assert!(keys.insert(&item.key), "{} is chosen twice", item.key);
    }
    let mentioned = needed.iter().flat_map(|item| words(&item.code));
    let mut mentioned: HashSet<&str> = mentioned.chain(TARGETS).collect();
    mentioned.remove("main");
    for item in &submission.items {
        if item.kind == Kind::Named && mentioned.contains(item.key.as_str()) {
            let stands_for_it = |other: &&Item| other.key == item.key || other.defines(&item.key);
            assert!(needed.iter().any(stands_for_it), "{} is left out", item.key);
        }
    }
}

/// An item that ran as it was saved gets the cell of its last saved copy.
fn check_locating(mut live: Submission, saved: &Submission) {
    live.locate_in(saved);
    for item in &live.items {
        assert!(item.place(0).line >= 1);
        let copy = saved.items.iter().rfind(|copy| copy.ran_as(item));
        if let Some(copy) = copy.filter(|copy| copy.code == item.code && copy.names == item.names) {
            assert_eq!(
                (&item.label, item.first_line),
                (&copy.label, copy.first_line)
            );
        }
    }
}
