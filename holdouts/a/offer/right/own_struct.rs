// Style: a struct of its own, with `From` in both directions.

use mcp_lab::prelude::*;

struct Tool {
    name: String,
    description: String,
    schema: Value,
}

impl From<&Value> for Tool {
    fn from(listed: &Value) -> Self {
        let text = |key: &str| match &listed[key] {
            Value::String(text) => text.clone(),
            _ => String::new(),
        };
        Tool {
            name: text("name"),
            description: text("description"),
            schema: listed["inputSchema"].clone(),
        }
    }
}

impl From<Tool> for Value {
    fn from(tool: Tool) -> Self {
        let fields = [
            ("name", Value::from(tool.name)),
            ("description", Value::from(tool.description)),
            ("parameters", tool.schema),
        ];
        let function: Value = fields.into_iter().collect();
        json!({"type": "function", "function": function})
    }
}

pub fn offer(tools: &[Value], allowed: &[&str]) -> Vec<Value> {
    let mut tools: Vec<Tool> = tools.iter().map(Tool::from).collect();
    tools.sort_by(|left, right| left.name.as_bytes().cmp(right.name.as_bytes()));
    tools.retain(|tool| allowed.contains(&tool.name.as_str()));
    tools.into_iter().map(Value::from).collect()
}
