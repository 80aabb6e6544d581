use mcp_lab::prelude::*;
use std::collections::HashSet;

/// `route` may cut a longer name short before it quotes it.
const LONGEST_NAME: usize = 200;

pub fn to_our_shape_is_defined(tool: &Value) -> bool {
    tool["name"].is_string()
        && tool["inputSchema"].is_object()
        && matches!(tool["description"], Value::Null | Value::String(_))
}

pub fn merge_menus_is_defined(local: &[Value], remote: &[Value]) -> bool {
    let is_our_shape = |tool: &Value| {
        tool.as_object().is_some_and(|fields| fields.len() == 3)
            && tool["description"].is_string()
            && tool["input_schema"].is_object()
    };
    local.iter().chain(remote).all(is_our_shape) && are_real_names(&names(local), &names(remote))
}

/// Of several clashes, a reason may name any.
pub fn merge_menus_wording(local: &[Value], remote: &[Value]) -> Value {
    json!({"$names": clashes(&names(local), &names(remote))})
}

pub fn route_is_defined(_name: &str, local: &[&str], remote: &[&str]) -> bool {
    are_real_names(local, remote) && clashes(local, remote).is_empty()
}

pub fn route_wording(name: &str, _local: &[&str], _remote: &[&str]) -> Value {
    if name.len() > LONGEST_NAME {
        return json!({"$contains": ""});
    }
    json!({"$names": [name]})
}

/// A text piece has its text. Any other piece is to be skipped, whatever it holds.
pub fn tool_message_is_defined(_call_id: &str, result: &Value) -> bool {
    let is_piece = |piece: &Value| piece["type"] != "text" || piece["text"].is_string();
    let pieces = result["content"].as_array();
    pieces.is_some_and(|pieces| pieces.iter().all(is_piece))
}

fn names(tools: &[Value]) -> Vec<&str> {
    let names = tools.iter().map(|tool| tool["name"].as_str());
    names.map(Option::unwrap_or_default).collect()
}

/// A local name has no dot, and a remote one is `server.tool`.
fn are_real_names(local: &[&str], remote: &[&str]) -> bool {
    let is_name = |name: &str| !name.is_empty();
    let is_qualified = |name: &&str| {
        let parts = name.split_once('.');
        parts.is_some_and(|(server, tool)| is_name(server) && is_name(tool))
    };
    local
        .iter()
        .all(|name| is_name(name) && !name.contains('.'))
        && remote.iter().all(is_qualified)
}

fn clashes(local: &[&str], remote: &[&str]) -> Vec<String> {
    let mut seen = HashSet::new();
    let menu = local
        .iter()
        .chain(remote)
        .map(|name| name.replace('.', "__"));
    menu.filter(|name| !seen.insert(name.clone())).collect()
}
