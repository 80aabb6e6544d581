use mcp_lab::prelude::*;
use std::collections::HashSet;

pub fn answer_for_is_defined(_message: &Value, _expected_id: u64) -> bool {
    true
}

pub fn authorize_is_defined(_name: &str, _advertised: &[&str], _allowed: &[&str]) -> bool {
    true
}

pub fn offer_is_defined(tools: &[Value], _allowed: &[&str]) -> bool {
    let mut names = HashSet::new();
    tools.iter().all(|tool| {
        tool["name"].as_str().is_some_and(|name| names.insert(name))
            && tool["inputSchema"].is_object()
            && matches!(tool["description"], Value::Null | Value::String(_))
    })
}
