//! The `notes` server: a numbered list, kept in one JSON file.

mod store;

use crate::server::{NoArguments, Resource, Server, Tool};
use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::json;
use std::path::Path;
use store::Store;

pub const MAX_NOTE_CHARS: usize = 100_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AddNote {
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DeleteNote {
    /// This is a float because JSON Schema counts `2.0` as an integer, and models do write that.
    number: f64,
}

pub fn server(file: &Path) -> Result<Server> {
    let store = Store::open(file)?;
    // Each handler owns a copy. A `Store` is only a path, so all the copies see the same notes.
    let store_for_add = store.clone();
    let store_for_list = store.clone();
    let store_for_delete = store.clone();
    let tools = vec![
        Tool::new(
            "add_note",
            "Saves a note at the end of the list.",
            json!({"text": {"type": "string", "minLength": 1, "maxLength": MAX_NOTE_CHARS}}),
            move |AddNote { text }| add(&store_for_add, text),
        ),
        Tool::new(
            "list_notes",
            "Lists every note, with its number.",
            json!({}),
            move |NoArguments {}| list(&store_for_list),
        ),
        Tool::new(
            "delete_note",
            "Deletes the note with this number. The notes after it move up.",
            json!({"number": {"type": "integer", "minimum": 1}}),
            move |DeleteNote { number }| delete(&store_for_delete, number),
        ),
    ];
    let all = Resource {
        uri: "notes://all",
        name: "All notes",
        read: Box::new(move || list(&store)),
    };
    Ok(Server {
        name: "notes",
        tools,
        resources: vec![all],
        ..Server::default()
    })
}

fn add(store: &Store, text: String) -> Result<String> {
    ensure!(!text.trim().is_empty(), "a note needs some text");
    ensure!(
        text.chars().count() <= MAX_NOTE_CHARS,
        "a note can have up to {MAX_NOTE_CHARS} characters. Split this one"
    );
    store.change(|notes| {
        notes.push(text);
        Ok(format!("Saved note {}.", notes.len()))
    })
}

fn list(store: &Store) -> Result<String> {
    let mut lines = Vec::new();
    for (index, note) in store.read()?.iter().enumerate() {
        // A note's later lines are indented, so that they can't be mistaken for another note.
        lines.push(format!("{}. {}", index + 1, note.replace('\n', "\n   ")));
    }
    Ok(if lines.is_empty() {
        "There are no notes.".into()
    } else {
        lines.join("\n")
    })
}

fn delete(store: &Store, number: f64) -> Result<String> {
    store.change(|notes| {
        let count = notes.len();
        ensure!(
            number.fract() == 0.0 && (1.0..=count as f64).contains(&number),
            "there is no note {number}. The list has {count}, numbered from 1"
        );
        Ok(format!(
            "Deleted note {number}: {}",
            notes.remove(number as usize - 1)
        ))
    })
}
