// Style: loops and early returns, with an alias for the handler.

use mcp_lab::prelude::*;

type Handler = fn(&Value) -> Value;

pub fn dispatch(table: &[(&str, Handler)], request: &Value) -> Value {
    let mut tools = Vec::new();
    for (name, handler) in table {
        if request["method"] == "tools/call" && request["params"]["name"] == *name {
            let arguments = &request["params"]["arguments"];
            let result = if request["params"].get("arguments").is_none() {
                handler(&json!({}))
            } else {
                handler(arguments)
            };
            return json!({"result": result});
        }
        tools.push(json!({"name": name}));
    }
    if request["method"] == "tools/list" {
        return json!({"result": {"tools": tools}});
    }
    json!({"error": {"code": -32601, "message": "Method not found"}})
}
