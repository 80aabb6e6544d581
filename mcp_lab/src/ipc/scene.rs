//! Between a notebook and a program that plays scenes: one scene a process.
//!
//! The notebook sends a [`Play`]. The program asks for each of the learner's decisions as it needs
//! it, and ends with what the cell is to show.

use super::{Message, receive, send};
use crate::decisions::Call;
use crate::{json_enum, json_struct};
use serde_json::Value;
use std::io;

pub struct Play {
    pub scene: String,
    /// The learner's own input, or null.
    pub input: Value,
    /// The file for the calls that its servers run. Every message goes beside it, in a `.wire` file.
    pub log: String,
}
json_struct!(Play { scene, input, log });

pub enum Turn {
    /// The notebook answers with a [`Decision`].
    Decide(String, Value),
    Done(Result<Report, String>),
}
json_enum!(Turn { Decide(function, arguments), Done(report) });

/// What the function returned, `None` if the cell has switched it off, or why it gave no answer.
pub type Decision<T> = Result<Option<T>, String>;

pub struct Report {
    pub blocks: Vec<Block>,
    /// The last tool call that a server ran, for the record.
    pub called: Option<Call>,
}
json_struct!(Report { blocks, called });

pub enum Block {
    Title(String),
    Say(String),
    Verdict(bool, String),
    Listing(String),
    /// A listing that opens at a click on its summary.
    Folded(String, String),
    /// Rows of one width, each with whether it is marked in red.
    Drawing(Vec<(bool, String)>),
    Table(Vec<String>, Vec<Vec<Cell>>),
}
json_enum!(Block {
    Title(text),
    Say(text),
    Verdict(is_good, text),
    Listing(text),
    Folded(summary, text),
    Drawing(rows),
    Table(headings, rows),
});

pub enum Cell {
    Mark(bool),
    Prose(String),
    Code(String),
}
json_enum!(Cell { Mark(is_good), Prose(text), Code(text) });

/// The program's side: plays the one scene that the notebook asks for.
pub fn serve(play: fn(&Play) -> Result<Report, String>) -> io::Result<()> {
    receive()?.map_or(Ok(()), |asked| send(&Turn::Done(play(&asked))))
}

/// The program's side: has the notebook run a learner's function. Only one thread may ask at a time.
pub fn decide<T: Message>(function: &str, arguments: Value) -> Decision<T> {
    let answer = send(&Turn::Decide(function.into(), arguments)).and_then(|()| receive());
    (answer.ok().flatten()).unwrap_or_else(|| Err(format!("`{function}` gave no answer")))
}
