//! The messages between a notebook and a program that plays scenes.
//!
//! A *scene* is a short run of clients and servers that stops at each decision and asks the
//! learner's function. The notebook starts one process for each scene, and sends it a [`Play`].
//! The program answers with a [`Turn::Decide`] for each decision, and at last with a [`Report`] of
//! what the cell is to show.

use super::{Message, receive, send};
use crate::{json_enum, json_struct};
use serde_json::Value;
use std::io;

/// The notebook's request to play one scene.
pub struct Play {
    /// The scene's name.
    pub scene: String,
    /// The input that the cell gives to the scene, or null.
    pub input: Value,
    /// The file in which the scene logs its calls. A log of every message may go beside it, with
    /// `.wire` added to the name.
    pub log: String,
}
json_struct!(Play { scene, input, log });

/// A message from the program to the notebook.
pub enum Turn {
    /// Asks the notebook to run this function on this list of arguments, and to answer with a
    /// [`Decision`].
    Decide(String, Value),
    /// Ends the scene with its report, or with the reason why it could not be played.
    Done(Result<Report, String>),
}
json_enum!(Turn { Decide(function, arguments), Done(report) });

/// What the learner's function returned. It is `Ok(None)` if the cell has switched the function
/// off, and an error if the function crashed or is not written yet.
pub type Decision<T> = Result<Option<T>, String>;

/// The outcome of a scene.
pub struct Report {
    /// What the cell shows, from top to bottom.
    pub blocks: Vec<Block>,
    /// The tool calls that go in the learner's evidence.
    pub calls: Vec<CallRecord>,
}
json_struct!(Report { blocks, calls });

/// One tool call, as it is recorded in the learner's evidence.
pub struct CallRecord {
    /// The tool's name.
    pub tool: String,
    /// The arguments, or null if they may hold a secret.
    pub arguments: Value,
    /// The text of the result, or the reason why there is none.
    pub outcome: Result<String, String>,
}
json_struct!(CallRecord {
    tool,
    arguments,
    outcome
});

impl CallRecord {
    /// The record of a call that was found in a server's own log.
    pub fn from_server_log(tool: &str, arguments: Value) -> CallRecord {
        CallRecord {
            tool: tool.into(),
            arguments,
            outcome: Ok("the server ran it".into()),
        }
    }
}

/// One part of a report. In a sentence, backticks mark code.
pub enum Block {
    /// A heading.
    Title(String),
    /// A sentence.
    Say(String),
    /// A sentence after a tick (`true`) or a cross (`false`).
    Verdict(bool, String),
    /// Text that is shown exactly as it is.
    Listing(String),
    /// A summary, and a listing that opens when the summary is clicked.
    Folded(String, String),
    /// A request, and under it how the request ended.
    Request {
        /// The request in short, such as a tool's name and its arguments.
        summary: String,
        /// A few words that introduce the text, such as `Result:`.
        label: String,
        /// The result, or the reason why there is none.
        text: String,
    },
    /// A sequence diagram.
    Diagram(Diagram),
    /// The headings of a table, and its rows.
    Table(Vec<String>, Vec<Vec<Cell>>),
}
json_enum!(Block {
    Title(text),
    Say(text),
    Verdict(is_good, text),
    Listing(text),
    Folded(summary, text),
    Request { summary, label, text },
    Diagram(diagram),
    Table(headings, rows),
});

/// One cell of a table.
pub enum Cell {
    /// A tick (`true`) or a cross (`false`).
    Mark(bool),
    /// A sentence, in which backticks mark code.
    Prose(String),
    /// Text that is shown exactly as it is.
    Code(String),
}
json_enum!(Cell { Mark(is_good), Prose(text), Code(text) });

/// A sequence diagram. Each party has a vertical line, its *lifeline*, and time runs downwards.
pub struct Diagram {
    /// The names of the parties, from left to right. A row refers to a party by its index here.
    pub parties: Vec<String>,
    /// The rows, each with the tone of its background if it is highlighted.
    pub rows: Vec<(Option<Tone>, DiagramRow)>,
}
json_struct!(Diagram { parties, rows });

/// One event in a [`Diagram`].
pub enum DiagramRow {
    /// A message from one party to another.
    Arrow {
        /// The sender.
        from: usize,
        /// The receiver.
        to: usize,
        /// The message in short.
        label: String,
    },
    /// Something that one party does by itself.
    Action {
        /// The party that acts.
        party: usize,
        /// The symbol that is drawn on its lifeline.
        symbol: char,
        /// What it does.
        label: String,
    },
    /// A remark about the row above.
    Note(String),
    /// Stands for this many messages that are left out.
    Gap(usize),
}
json_enum!(DiagramRow {
    Arrow { from, to, label },
    Action { party, symbol, label },
    Note(text),
    Gap(count),
});

/// The colour and the symbol with which something is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    /// Green, with a tick.
    Good,
    /// Red, with a cross.
    Bad,
    /// Amber, for something that is unfinished or late.
    Waiting,
}
json_enum!(Tone { Good, Bad, Waiting });

/// Plays the one scene that the notebook asks for. A scene's program calls this from `main`.
pub fn serve(play: fn(&Play) -> Result<Report, String>) -> io::Result<()> {
    match receive()? {
        Some(request) => send(&Turn::Done(play(&request))),
        None => Ok(()),
    }
}

/// Asks the notebook to run a learner's function on a list of arguments, and waits for the answer.
/// Only one thread may ask at a time.
pub fn decide<T: Message>(function: &str, arguments: Value) -> Decision<T> {
    let answer = send(&Turn::Decide(function.into(), arguments)).and_then(|()| receive());
    match answer {
        Ok(Some(decision)) => decision,
        _ => Err(format!("`{function}` gave no answer")),
    }
}
