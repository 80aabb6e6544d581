// Style: finds the tool first, then matches on the method and the tool together.

use mcp_lab::prelude::*;

type Handler = fn(&Value) -> Value;

pub fn dispatch(table: &[(&str, Handler)], request: &Value) -> Value {
    let params = &request["params"];
    let tool = table.iter().find(|row| params["name"] == row.0);
    let arguments = params.get("arguments").cloned().unwrap_or(json!({}));
    let names: Vec<&str> = table.iter().map(|row| row.0).collect();
    match (request["method"].as_str(), tool) {
        (Some("tools/list"), _) => {
            json!({"result": {"tools": names.iter().map(|name| json!({"name": name})).collect::<Value>()}})
        }
        (Some("tools/call"), Some(row)) => json!({"result": row.1(&arguments)}),
        _ => json!({"error": {"code": -32601, "message": "unknown"}}),
    }
}
