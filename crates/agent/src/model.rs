//! A model as the loop sees it, and the tool calls in its replies.

use anyhow::Result;
use serde_json::{Value, json};

pub trait Model {
    /// The next message, in the shape of OpenAI's chat API. `menu` is in our shape.
    fn reply(&mut self, messages: &[Value], menu: &[Value]) -> Result<Value>;
}

pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// A model writes its arguments as text, which need not be JSON.
    pub arguments: Result<Value, String>,
}

impl ToolCall {
    /// Reads one of a message's `tool_calls`. Not every endpoint gives it an id.
    pub fn read(call: &Value, spare_id: String) -> ToolCall {
        let arguments = match &call["function"]["arguments"] {
            Value::Null => Ok(json!({})),
            Value::String(text) if text.trim().is_empty() => Ok(json!({})),
            Value::String(text) => serde_json::from_str(text)
                .map_err(|error| format!("invalid arguments: they are not JSON ({error})")),
            parsed => Ok(parsed.clone()),
        };
        ToolCall {
            id: call["id"]
                .as_str()
                .filter(|id| !id.is_empty())
                .map_or(spare_id, String::from),
            name: call["function"]["name"].as_str().unwrap_or("").into(),
            arguments,
        }
    }

    /// As it goes back in the conversation. An endpoint may refuse a history that holds broken
    /// arguments, so those become `{}`.
    pub fn to_json(&self) -> Value {
        let arguments = self
            .arguments
            .as_ref()
            .ok()
            .filter(|arguments| arguments.is_object());
        let arguments = arguments.map_or("{}".into(), Value::to_string);
        json!({"id": self.id, "type": "function", "function": {"name": self.name, "arguments": arguments}})
    }
}
