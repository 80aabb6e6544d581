// Mistake: zips two arrays without comparing their lengths, so a list may grow.
// Earns: two arrays are equal only if they have the same length, and the same items in the same order

use mcp_lab::prelude::*;

pub fn still_approved(approved: &[Value], listed: &[Value]) -> Vec<String> {
    let mut shown = Vec::new();
    for tool in listed {
        let namesakes = listed.iter().filter(|other| other["name"] == tool["name"]);
        let is_approved = namesakes.count() == 1
            && approved
                .iter()
                .any(|old| same(&without_meta(old), &without_meta(tool)));
        if is_approved {
            shown.push(tool["name"].as_str().unwrap_or("").to_string());
        }
    }
    shown
}

fn same(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Array(a), Value::Array(b)) => a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(k, v)| b.get(k).is_some_and(|w| same(v, w)))
        }

        _ => old == new,
    }
}

fn without_meta(tool: &Value) -> Value {
    let mut tool = tool.clone();
    tool["_meta"] = Value::Null;
    tool
}
