use mcp_lab::prelude::*;

type Handler = fn(&Value) -> Value;

/// Answers `request` from `table`, whose rows are a tool's name and its handler.
///
/// - For `tools/list`, return `{"result": {"tools": [{"name": …}, …]}}`, in the table's order.
/// - For `tools/call`, return `{"result": …}`, with what the handler of `params.name` returns. Give
///   the handler `params.arguments` unchanged, even a null. If that key is absent, give it `{}`.
/// - For any other method or tool, return `{"error": {"code": -32601, "message": …}}`, with a
///   message in your own words.
///
/// A name matches only if it is exactly the same.
pub fn dispatch(table: &[(&str, Handler)], request: &Value) -> Value {
    let unknown =
        |what: &Value| json!({"error": {"code": -32601, "message": format!("unknown: {what}")}});
    let params = &request["params"];
    match request["method"].as_str() {
        Some("tools/list") => {
            // ANSWER
            let tools: Vec<Value> = table.iter().map(|row| json!({"name": row.0})).collect();
            // STARTER
            // // Wrong on purpose: this list is written by hand, so it can differ from the table.
            // let tools: Vec<Value> = vec![json!({"name": "read_file"})];
            // END
            json!({"result": {"tools": tools}})
        }
        Some("tools/call") => match table.iter().find(|row| params["name"] == row.0) {
            // ANSWER
            Some((_, handler)) => {
                json!({"result": handler(params.get("arguments").unwrap_or(&json!({})))})
            }
            None => unknown(&params["name"]),
            // STARTER
            // // Wrong on purpose: each of these two arms has a mistake.
            // Some((_, handler)) => json!({"result": handler(&json!({}))}),
            // None => json!({"result": null}),
            // END
        },
        _ => unknown(&request["method"]),
    }
}
