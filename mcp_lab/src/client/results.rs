//! Reads the `result` of a reply. A reply with the right id can still hold anything, so the shape
//! of each result is checked.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::error::ClientError;
use crate::message::{excerpt, input_wanted};

/// Reads the result of `tools/list`. The tools must have distinct names, and each must have a
/// schema for its arguments.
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

/// Reads the result of `tools/call`, and joins its pieces of text with newlines. A tool that fails
/// still sends a `result`, with `isError` set.
pub(super) fn text(result: &Value) -> Result<String, ClientError> {
    joined(result, |_| None)
}

/// Reads a result as [`text`] does, but describes a piece that is not text instead of refusing it.
pub(super) fn any_content(result: &Value) -> Result<String, ClientError> {
    if let Some(wanted) = input_wanted(result) {
        return Err(ClientError::Malformed(format!(
            "{wanted}. That is a question, not a failure, but this client answers none"
        )));
    }
    if !is_complete(result) {
        return Err(malformed(
            "the resultType is unknown",
            &result["resultType"],
        ));
    }
    let has_no_content = result["content"].is_null() || result["content"] == json!([]);
    let data = &result["structuredContent"];
    if has_no_content && !data.is_null() {
        let content = json!([{"type": "text", "text": data.to_string()}]);
        return text(&json!({"content": content, "isError": result["isError"] == true}));
    }
    joined(result, describe)
}

/// Whether the tool has finished, and says that it did what was asked.
pub(super) fn is_success(result: &Value) -> bool {
    is_complete(result) && result["isError"] != true
}

/// Whether the tool has finished. A result of the legacy era has no `resultType`, and is always
/// complete.
fn is_complete(result: &Value) -> bool {
    result["resultType"].is_null() || result["resultType"] == "complete"
}

/// A line such as `[image: image/png]`, for a piece of content that is not text.
fn describe(piece: &Value) -> Option<String> {
    let kind = piece["type"].as_str().filter(|kind| *kind != "text")?;
    let resource = &piece["resource"];
    let about = [&resource["uri"], &piece["uri"], &piece["mimeType"]]
        .into_iter()
        .find_map(Value::as_str);
    let heading = about.map_or(format!("[{kind}]"), |about| format!("[{kind}: {about}]"));
    match resource["text"].as_str() {
        Some(text) => Some(format!("{heading}\n{text}")),
        None => Some(heading),
    }
}

/// Joins the pieces of a result's content. `other` describes a piece that is not text, or refuses
/// it.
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
