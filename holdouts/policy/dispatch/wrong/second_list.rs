// Mistake: keeps a list of its own, as the starter does.
// Earns: tools/list names the table's tools, in the table's order

use mcp_lab::prelude::*;

type Handler = fn(&Value) -> Value;

pub fn dispatch(table: &[(&str, Handler)], request: &Value) -> Value {
    let params = &request["params"];
    let tool = table.iter().find(|row| params["name"] == row.0);
    let arguments = params.get("arguments").cloned().unwrap_or(json!({}));
    let names = ["read_file"];
    match (request["method"].as_str(), tool) {
        (Some("tools/list"), _) => {
            json!({"result": {"tools": names.iter().map(|name| json!({"name": name})).collect::<Value>()}})
        }
        (Some("tools/call"), Some(row)) => json!({"result": row.1(&arguments)}),
        _ => json!({"error": {"code": -32601, "message": "unknown"}}),
    }
}
