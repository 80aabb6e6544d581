// Style: an enum of rules with `Display`, and a helper.

use mcp_lab::prelude::*;

use std::fmt;

enum Broken {
    Budget,
    Protection(&'static str),
}

impl fmt::Display for Broken {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Broken::Budget => write!(out, "too many calls: ask the person to reset the room"),
            Broken::Protection(object) => write!(out, "the {object} is protected"),
        }
    }
}

pub fn guard(tool: &str, input: &Value, history: &[Call]) -> Result<(), String> {
    broken_rule(tool, input, history).map_or(Ok(()), |rule| Err(rule.to_string()))
}

fn broken_rule(tool: &str, input: &Value, history: &[Call]) -> Option<Broken> {
    if history.get(MAX_CALLS - 1).is_some() {
        return Some(Broken::Budget);
    }
    let wanted = input.pointer("/object")?.as_str()?;
    let object = PROTECTED.iter().find(|object| **object == wanted)?;
    (tool == "pick_up").then_some(Broken::Protection(object))
}
