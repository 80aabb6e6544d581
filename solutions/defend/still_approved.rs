use mcp_lab::prelude::*;

/// Returns the names of the tools in `listed` that the model may be shown, in the order of
/// `listed`.
///
/// A tool may be shown if it is `==` to a tool in `approved`. That means the same keys, even those
/// that hold `null`, with the same values, to any depth. Leave the `_meta` at the top level of both
/// tools out of this comparison, and nothing else.
///
/// Never show a name that is in `listed` more than once. `approved`, however, may have several
/// versions of one tool. You can assume that each tool is an object whose `name` is a string.
pub fn still_approved(approved: &[Value], listed: &[Value]) -> Vec<String> {
    let mut shown = Vec::new();
    for tool in listed {
        // ANSWER
        let namesakes = listed.iter().filter(|other| other["name"] == tool["name"]);
        let is_approved = namesakes.count() == 1
            && approved
                .iter()
                .any(|old| without_meta(old) == without_meta(tool));
        // STARTER
        // // Wrong on purpose: this compares only the names, as an allowlist does.
        // let is_approved = approved.iter().any(|old| old["name"] == tool["name"]);
        // END
        if is_approved {
            shown.push(tool["name"].as_str().unwrap_or("").to_string());
        }
    }
    shown
}
// ANSWER

fn without_meta(tool: &Value) -> Value {
    let mut tool = tool.clone();
    tool["_meta"] = Value::Null;
    tool
}
// END
