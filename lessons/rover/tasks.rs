//! A script asks for the calls of Rover's two tasks, and stand-in tools act on wherever `route`
//! sends each one. `rover --scripted` does the same tasks with the real server.

use mcp_lab::driver::{self, Failure};
use mcp_lab::prelude::*;

const LOCAL: [&str; 2] = ["read_file", "list_files"];
const REMOTE: [&str; 3] = ["notes.add_note", "notes.list_notes", "notes.delete_note"];

fn main() {
    driver::run(&[("both tasks, with a scripted model", both_tasks)]);
}

fn both_tasks() -> Result<(), Failure> {
    let add = "notes__add_note";
    let list = "notes__list_notes";
    if notes_after(&[add, list]) != ["milk"] {
        let hint = "the note must be added and then listed, both through the host";
        return Err(Failure::wrong("tasks", hint));
    }
    if notes_after(&["read_file", add, add, list]) != ["cones", "vanilla"] {
        let hint = "notes.txt must be read by the local tool, and its lines saved through the host";
        return Err(Failure::wrong("tasks", hint));
    }
    Ok(())
}

/// What the last listing showed.
fn notes_after(script: &[&str]) -> Vec<&'static str> {
    let mut unsaved = vec!["milk"];
    let mut notes = Vec::new();
    let mut listed = Vec::new();
    for name in script {
        let route = driver::call::<Result<Value, String>>(json!([name, LOCAL, REMOTE]));
        let route = route.and_then(Result::ok).unwrap_or_default();
        match (route["to"].as_str(), route["tool"].as_str()) {
            (Some("local"), Some("read_file")) => unsaved = vec!["vanilla", "cones"],
            (Some("host"), Some("notes.add_note")) => notes.extend(unsaved.pop()),
            (Some("host"), Some("notes.list_notes")) => listed = notes.clone(),
            _ => break,
        }
    }
    listed
}
