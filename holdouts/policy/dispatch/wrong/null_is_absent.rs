// Mistake: turns null `arguments` into `{}`.
// Earns: only an absent `arguments` becomes {}: null, or any other value, is passed on as it is

use mcp_lab::prelude::*;

type Handler = fn(&Value) -> Value;

pub fn dispatch(table: &[(&str, Handler)], request: &Value) -> Value {
    let unknown =
        |what: &Value| json!({"error": {"code": -32601, "message": format!("unknown: {what}")}});
    let params = &request["params"];
    match request["method"].as_str() {
        Some("tools/list") => {
            let tools: Vec<Value> = table.iter().map(|row| json!({"name": row.0})).collect();
            json!({"result": {"tools": tools}})
        }
        Some("tools/call") => match table.iter().find(|row| params["name"] == row.0) {
            Some((_, handler)) => {
                json!({"result": handler(params.get("arguments").filter(|given| !given.is_null()).unwrap_or(&json!({})))})
            }
            None => unknown(&params["name"]),
        },
        _ => unknown(&request["method"]),
    }
}
