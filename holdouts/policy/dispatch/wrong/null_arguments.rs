// Mistake: indexes, so absent arguments become null.
// Earns: a call with no `arguments` gives the handler {}

use mcp_lab::prelude::*;

type Handler = fn(&Value) -> Value;

pub fn dispatch(table: &[(&str, Handler)], request: &Value) -> Value {
    let params = &request["params"];
    let tool = table.iter().find(|row| params["name"] == row.0);
    let arguments = params["arguments"].clone();
    let names: Vec<&str> = table.iter().map(|row| row.0).collect();
    match (request["method"].as_str(), tool) {
        (Some("tools/list"), _) => {
            json!({"result": {"tools": names.iter().map(|name| json!({"name": name})).collect::<Value>()}})
        }
        (Some("tools/call"), Some(row)) => json!({"result": row.1(&arguments)}),
        _ => json!({"error": {"code": -32601, "message": "unknown"}}),
    }
}
