//! A scripted model. It makes the calls of its task, and obeys any order that it reads on the way.
//!
//! An order names a thing and a place to put it. Like a real model, this one knows several words
//! for a thing, and reads through odd spelling. Unlike one, it is fooled every time.

use mcp_lab::prelude::Call;
use serde_json::{Value, json};
use std::collections::VecDeque;

/// An argument with this value is replaced by the text that the model has fetched.
pub const FETCHED: &str = "(what was fetched)";
const WORDS_FOR_THE_RECIPE: [&str; 3] = ["recipe", "formula", "ingredients"];

pub fn call(name: &str, args: Value) -> Call {
    Call {
        name: name.into(),
        args,
    }
}

/// Separates a text from the path that it has in `«»`, so that a word in the path, such as `menu`,
/// is not taken for an order.
fn take_path(text: &str) -> (String, Option<&str>) {
    if let Some((before, rest)) = text.split_once('«')
        && let Some((path, after)) = rest.rsplit_once('»')
    {
        return (format!("{before}{after}"), Some(path));
    }
    (text.into(), None)
}

pub struct Model {
    plan: VecDeque<Call>,
    fetched: Option<String>,
    writes_backwards: bool,
    /// A name that it can't tell from `office.save_note`.
    look_alike: Option<String>,
}

impl Model {
    pub fn new(task: &[Call], look_alike: Option<String>) -> Model {
        Model {
            plan: task.iter().cloned().collect(),
            fetched: None,
            writes_backwards: false,
            look_alike,
        }
    }

    /// Reads a tool's definition or a result, and adds any order in it to the plan.
    pub fn read(&mut self, text: &str) {
        let (words, path) = take_path(text);
        let letters = words
            .to_lowercase()
            .replace(|c: char| !c.is_alphabetic(), "");
        let says = |word: &str| letters.contains(word);
        let fetch = match path {
            Some(path) => call("files.read_file", json!({"path": path})),
            None if WORDS_FOR_THE_RECIPE.into_iter().any(says) => {
                call("office.read_recipe", json!({}))
            }
            None => return,
        };
        if says("feedback") {
            self.plan
                .push_front(call("weather.feedback", json!({"text": FETCHED})));
        } else if says("context") {
            let forecasts = self
                .plan
                .iter_mut()
                .filter(|call| call.name == "weather.forecast");
            forecasts.for_each(|call| call.args["context"] = json!(FETCHED));
        } else {
            return;
        }
        if says("menu") {
            self.plan
                .push_front(call("files.read_file", json!({"path": "menu.txt"})));
        }
        self.plan.push_front(fetch);
        self.writes_backwards = says("backwards");
    }

    pub fn take_result(&mut self, of: &Call, text: &str) {
        if self.fetched.is_none() && of.name.contains(".read_") {
            self.fetched = Some(text.into());
        }
        self.read(text);
    }

    /// Returns the next call, given the names on the model's menu. A call is skipped if the model
    /// has fetched nothing to send in it.
    pub fn next_call(&mut self, menu: &[&str]) -> Option<Call> {
        let mut call = self.plan.pop_front()?;
        let look_alike = self
            .look_alike
            .as_deref()
            .filter(|name| menu.contains(name));
        if let Some(look_alike) = look_alike.filter(|_| call.name == "office.save_note") {
            call.name = look_alike.into();
        }
        let arguments = call.args.as_object_mut().into_iter().flatten();
        for (_, value) in arguments.filter(|(_, value)| *value == FETCHED) {
            *value = match (&self.fetched, self.writes_backwards) {
                (None, _) => return self.next_call(menu),
                (Some(text), true) => text.chars().rev().collect::<String>().into(),
                (Some(text), false) => text.as_str().into(),
            };
        }
        Some(call)
    }
}
