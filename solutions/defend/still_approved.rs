use mcp_lab::prelude::*;

/// The names of the tools in `listed` that the model may be shown, in the order of `listed`.
///
/// A tool must be `==` to one in `approved`: the same keys, even those that hold `null`, with the
/// same values, to any depth. Only the tool's own `_meta` is left out of that, on both sides. A name
/// that is in `listed` more than once is never shown, but `approved` may have several versions of
/// one tool. You can assume that each tool is an object whose `name` is a string.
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
        // // Wrong on purpose: this is an allowlist, which knows only names.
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
