// Mistake: takes a key that holds `null` for one that is absent.
// Earns: a key that holds `null` is still a key, and the model reads its name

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
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().chain(b.keys()).all(|k| same(&old[k], &new[k]))
        }

        _ => old == new,
    }
}

fn without_meta(tool: &Value) -> Value {
    let mut tool = tool.clone();
    tool["_meta"] = Value::Null;
    tool
}
