//! What MCP puts inside a `result`. A reply with the right id can still hold anything.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::error::ClientError;
use crate::message::{excerpt, input_wanted};

/// For `tools/list`: tools with distinct names, each with a schema for its arguments.
pub(super) fn tools(result: &Value, most: usize) -> Result<Vec<Value>, ClientError> {
    let Some(tools) = result["tools"].as_array() else {
        return Err(malformed(
            "the result of tools/list has no list of tools",
            result,
        ));
    };
    if tools.len() > most {
        return Err(ClientError::Malformed(format!(
            "the server lists {} tools, and the limit is {most}",
            tools.len()
        )));
    }
    let mut names = HashSet::new();
    for tool in tools {
        let (Some(name), true) = (tool["name"].as_str(), tool["inputSchema"].is_object()) else {
            return Err(malformed("a tool lacks a name or an inputSchema", tool));
        };
        if !names.insert(name) {
            return Err(malformed("two tools share a name", &tool["name"]));
        }
    }
    Ok(tools.clone())
}

/// For `tools/call`: the pieces of text, a line each. A tool that fails still sends a `result`.
pub(super) fn text(result: &Value) -> Result<String, ClientError> {
    joined(result, |_| None)
}

/// As [`text`], with a line that describes each piece of another kind.
pub(super) fn any_content(result: &Value) -> Result<String, ClientError> {
    if let Some(wanted) = input_wanted(result) {
        return Err(ClientError::Malformed(format!(
            "{wanted}. That is a question, not a failure, but this client answers none"
        )));
    }
    let has_no_content = result["content"].is_null() || result["content"] == json!([]);
    match (&result["resultType"], &result["structuredContent"]) {
        (kind, _) if !is_complete(result) => Err(malformed("the resultType is unknown", kind)),
        (_, data) if !data.is_null() && has_no_content => text(
            &json!({"content": [{"type": "text", "text": data.to_string()}], "isError": result["isError"] == true}),
        ),
        _ => joined(result, describe),
    }
}

/// Whether the tool has finished, and says that it did what was asked.
pub(super) fn is_success(result: &Value) -> bool {
    is_complete(result) && result["isError"] != true
}

/// The older era has no `resultType`.
fn is_complete(result: &Value) -> bool {
    result["resultType"].is_null() || result["resultType"] == "complete"
}

fn describe(piece: &Value) -> Option<String> {
    let kind = piece["type"].as_str().filter(|kind| *kind != "text")?;
    let resource = &piece["resource"];
    let about = [&resource["uri"], &piece["uri"], &piece["mimeType"]]
        .into_iter()
        .find_map(Value::as_str);
    let heading = about.map_or(format!("[{kind}]"), |about| format!("[{kind}: {about}]"));
    Some(
        resource["text"]
            .as_str()
            .map_or(heading.clone(), |text| format!("{heading}\n{text}")),
    )
}

fn joined(result: &Value, other: fn(&Value) -> Option<String>) -> Result<String, ClientError> {
    let Some(content) = result["content"].as_array() else {
        return Err(malformed(
            "the result of tools/call has no list of content",
            result,
        ));
    };
    let pieces = content.iter().map(|piece| match piece["text"].as_str() {
        Some(text) if piece["type"] == "text" => Ok(text.to_string()),
        _ => other(piece)
            .ok_or_else(|| malformed("the tool returned content that is not text", piece)),
    });
    let text = pieces.collect::<Result<Vec<_>, _>>()?.join("\n");
    match result.get("isError") {
        None | Some(Value::Bool(false)) => Ok(text),
        Some(Value::Bool(true)) => Err(ClientError::Tool(text)),
        Some(other) => Err(malformed("isError is neither true nor false", other)),
    }
}

pub(super) fn malformed(problem: &str, value: &Value) -> ClientError {
    ClientError::Malformed(format!("{problem} (got {})", excerpt(&value.to_string())))
}
