//! The lesson's two tasks, with a script in the model's place. Everything else is real.
//!
//! Like a model, the script knows only what it is sent: it can't call a tool that the menu lacks,
//! and it learns what is in a file from the tool's result.

use crate::Functions;
use crate::model::Model;
use crate::options::Options;
use crate::setup::{self, SAMPLE_NOTES};
use crate::supplied_loop::RunTask;
use anyhow::Result;
use mcp_lab::say;
use serde_json::{Value, json};
use std::fs;

/// Chooses a turn's calls from the turn's number and the previous turn's results. An empty list
/// ends the task.
type Script = fn(usize, &[String]) -> Vec<(&'static str, Value)>;

const NOTE: &str = "buy oat milk";

fn add_and_list(turn: usize, _: &[String]) -> Vec<(&'static str, Value)> {
    match turn {
        1 => vec![("notes__add_note", json!({"text": NOTE}))],
        2 => vec![("notes__list_notes", json!({}))],
        _ => vec![],
    }
}

fn save_each_line(turn: usize, results: &[String]) -> Vec<(&'static str, Value)> {
    match turn {
        // This name is wrong on purpose. The script recovers in turn 2 only if the learner's
        // `tool_message` has marked the result as an error.
        1 => vec![("read_file", json!({"path": "Notes.text"}))],
        2 if results.iter().all(|result| result.starts_with("Error: ")) => {
            vec![("list_files", json!({}))]
        }
        3 => vec![("read_file", json!({"path": unpack(results)}))],
        4 => unpack(results)
            .lines()
            .map(|line| ("notes__add_note", json!({"text": line})))
            .collect(),
        _ => vec![],
    }
}

/// Takes the tools' text out of the `untrusted_data` wrappers that the host puts around it.
fn unpack(results: &[String]) -> String {
    let packed = results
        .iter()
        .filter_map(|result| serde_json::from_str::<Value>(result).ok());
    packed
        .filter_map(|packed| packed["untrusted_data"].as_str().map(String::from))
        .collect()
}

struct Scripted {
    script: Script,
    turn: usize,
    /// The ids of the last turn's calls.
    awaited: Vec<String>,
}

impl Model for Scripted {
    fn reply(&mut self, messages: &[Value], menu: &[Value]) -> Result<Value> {
        let answer = |words: &str| {
            Ok(json!({"role": "assistant", "content": format!("(scripted) {words}")}))
        };
        let result = |id: &String| {
            let message = messages
                .iter()
                .find(|message| message["role"] == "tool" && message["tool_call_id"] == *id)?;
            message["content"].as_str().map(String::from)
        };
        let Some(results) = self.awaited.iter().map(result).collect::<Option<Vec<_>>>() else {
            return answer("I never heard what became of my last call.");
        };
        self.turn += 1;
        let calls = (self.script)(self.turn, &results);
        if let Some((name, _)) = calls
            .iter()
            .find(|(name, _)| !menu.iter().any(|tool| tool["name"] == *name))
        {
            return answer(&format!("I need {name}, and it is not on my menu."));
        }
        if calls.is_empty() {
            return answer(&format!(
                "The last thing I heard was: {}",
                unpack(&results[results.len().saturating_sub(1)..])
            ));
        }
        self.awaited = (0..calls.len())
            .map(|index| format!("scripted_{}_{index}", self.turn))
            .collect();
        let calls = calls.iter().zip(&self.awaited).map(|((name, arguments), id)| {
            json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments.to_string()}})
        });
        Ok(json!({"role": "assistant", "content": null, "tool_calls": calls.collect::<Value>()}))
    }
}

/// Runs both tasks, and returns whether both were done. A task is judged by what the notes server
/// saved and by the audit log, and never by what the model says.
pub fn run_both_tasks(functions: Functions, run_task: RunTask) -> Result<bool> {
    say!("The model is SCRIPTED. The notes server, the policy and your functions are real.");
    let tasks: [(&str, Script, Vec<&str>); 2] = [
        (
            "Add the note \"buy oat milk\", then list my notes.",
            add_and_list,
            vec![NOTE],
        ),
        (
            "Save each line of notes.txt as a note.",
            save_each_line,
            SAMPLE_NOTES.lines().collect(),
        ),
    ];
    let mut done = 0;
    for ((task, script, wanted), number) in tasks.into_iter().zip(1..) {
        say!("\nTask {number}: {task}");
        let desk = tempfile::tempdir()?;
        let mut toolbox = setup::toolbox(
            &Options::read(["rover".into(), "--scripted".into()], desk.path()),
            functions,
        )?;
        let mut model = Scripted {
            script,
            turn: 0,
            awaited: Vec::new(),
        };
        run_task(task, &mut model, &mut toolbox)?;
        let saved = fs::read(desk.path().join("notes.json")).unwrap_or("[]".into());
        let saved: Vec<String> = serde_json::from_slice(&saved)?;
        let audit = fs::read_to_string(desk.path().join("audit.jsonl"))?;
        let succeeded = |line: &str| {
            serde_json::from_str::<Value>(line).is_ok_and(|entry| entry["outcome"] == "ok")
        };
        let followed_through = model.turn > 2 && audit.lines().next_back().is_some_and(succeeded);
        if saved == wanted && followed_through {
            done += 1;
            say!("✓ notes.json holds {saved:?}");
        } else if saved == wanted {
            say!("✗ the notes were saved, and the task stopped short of its end");
        } else {
            say!("✗ notes.json holds {saved:?}, and should hold {wanted:?}");
        }
    }
    let next = if done == 2 {
        ""
    } else {
        " Run `cargo run --bin check rover` to find out why."
    };
    say!("\n{done} of 2 tasks done, with the scripted model.{next}");
    Ok(done == 2)
}
