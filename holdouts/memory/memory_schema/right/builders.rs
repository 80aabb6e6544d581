// Builds the schemas from parts, with other descriptions.

use mcp_lab::prelude::*;

fn text(most: u32, about: &str) -> Value {
    json!({"description": about, "maxLength": most, "minLength": 1, "type": "string"})
}

fn integer(most: u32, about: &str) -> Value {
    json!({"description": about, "default": 5, "maximum": most, "minimum": 1, "type": "integer"})
}

pub fn memory_schema(tool: &str) -> Option<Value> {
    let mut schema = json!({"additionalProperties": false, "type": "object"});
    if tool == "memory_search" {
        schema["required"] = json!(["query"]);
        schema["properties"]["query"] = text(1000, "Words to find");
        schema["properties"]["k"] = integer(50, "How many");
    } else if tool == "memory_save" {
        let kinds = ["episodic", "semantic", "procedural"];
        schema["required"] = json!(["text", "kind"]);
        schema["properties"]["text"] = text(4000, "The memory");
        schema["properties"]["kind"] =
            json!({"type": "string", "enum": kinds, "description": "Its sort"});
        schema["properties"]["importance"] = integer(10, "Its weight");
    } else {
        return None;
    }
    Some(schema)
}
