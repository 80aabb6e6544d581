// Mistake: has an empty description.
// Earns: memory_search has the contract's four keys, requires only query, and gives query and k a description and just the keywords listed

use mcp_lab::prelude::*;

const KINDS: [&str; 3] = ["episodic", "semantic", "procedural"];

pub fn memory_schema(tool: &str) -> Option<Value> {
    match tool {
        "memory_search" => Some(json!({
            "type": "object",
            "properties": {
                "query": {
                    "type": "string", "minLength": 1, "maxLength": 1000,
                    "description": "What to look for, in words that the memory is likely to use.",
                },
                "k": {
                    "type": "integer", "minimum": 1, "maximum": 50, "default": 5,
                    "description": "",
                },
            },
            "required": ["query"],
            "additionalProperties": false,
        })),
        "memory_save" => Some(json!({
            "type": "object",
            "properties": {
                "text": {
                    "type": "string", "minLength": 1, "maxLength": 4000,
                    "description": "One thing to remember, worded to make sense on its own.",
                },
                "kind": {
                    "type": "string", "enum": KINDS,
                    "description": "episodic: an event. semantic: a fact. procedural: a method.",
                },
                "importance": {
                    "type": "integer", "minimum": 1, "maximum": 10, "default": 5,
                    "description": "From 1 (trivia) to 10 (must not be lost).",
                },
            },
            "required": ["text", "kind"],
            "additionalProperties": false,
        })),
        _ => None,
    }
}
