//! A model as the loop sees it, and the tool calls in its replies.

use anyhow::Result;
use host::connection::reply;
use serde_json::{Value, json};

pub trait Model {
    /// Returns the model's next message, in the shape of OpenAI's chat API. Each tool in `menu` has
    /// the shape that `to_our_shape` gives it.
    fn reply(&mut self, messages: &[Value], menu: &[Value]) -> Result<Value>;
}

/// Returns the text that a message has for the user. Its `content` is either a string or a list of
/// parts, of which only some are text.
pub fn text_of(message: &Value) -> String {
    let content = &message["content"];
    let parts = content
        .as_array()
        .map_or(std::slice::from_ref(content), Vec::as_slice);
    let texts = parts.iter().filter_map(|part| match part["type"].as_str() {
        None | Some("text" | "output_text") => part.as_str().or(part["text"].as_str()),
        Some("refusal") => part["refusal"].as_str(),
        // Other parts, such as Mistral's `thinking`, are not meant for the user.
        Some(_) => None,
    });
    texts.chain(message["refusal"].as_str()).collect()
}

/// One call that the model has asked for.
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// A model writes its arguments as text, which need not be JSON.
    pub arguments: Result<Value, String>,
}

impl ToolCall {
    /// Reads a message's `tool_calls`. It also repairs them in `message`, for example by adding a
    /// missing id, so that the endpoint will accept the message when we send it back.
    ///
    /// Unknown fields are kept, because Gemini refuses a history that has lost its `extra_content`.
    pub fn read_all(message: &mut Value, turn: usize) -> Vec<ToolCall> {
        let written = message.get_mut("tool_calls").and_then(Value::as_array_mut);
        let mut calls: Vec<ToolCall> = Vec::new();
        for (index, written) in written.into_iter().flatten().enumerate() {
            let mut call = ToolCall::read(written);
            if call.id.is_empty() || calls.iter().any(|other| other.id == call.id) {
                // Mistral's chat templates require an id of exactly nine letters and digits.
                call.id = format!("call{turn:02}{index:03}");
            }
            call.write_to(written);
            calls.push(call);
        }
        calls
    }

    fn read(call: &Value) -> ToolCall {
        let arguments = match &call["function"]["arguments"] {
            Value::Null => Ok(json!({})),
            Value::String(text) if matches!(text.trim(), "" | "null") => Ok(json!({})),
            Value::String(text) => reply::parse(text.as_bytes())
                .map_err(|error| format!("invalid arguments: they are not JSON ({error})")),
            parsed => Ok(parsed.clone()),
        };
        ToolCall {
            id: call["id"].as_str().unwrap_or("").into(),
            name: call["function"]["name"].as_str().unwrap_or("").into(),
            arguments,
        }
    }

    /// An endpoint may refuse a history that holds broken arguments, so those become `{}`.
    fn write_to(&self, call: &mut Value) {
        let arguments = self.arguments.as_ref().ok();
        let arguments = arguments.filter(|arguments| arguments.is_object());
        if !call["function"].is_object() {
            *call = json!({});
        }
        call["id"] = json!(self.id);
        call["type"] = json!("function");
        call["function"]["name"] = json!(self.name);
        call["function"]["arguments"] = json!(arguments.map_or("{}".into(), Value::to_string));
    }
}
