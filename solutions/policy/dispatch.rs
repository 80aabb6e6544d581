use mcp_lab::prelude::*;

type Handler = fn(&Value) -> Value;

/// Answers `request` from `table`, whose rows are a tool's name and its handler.
///
/// - `tools/list`: `{"result": {"tools": [{"name": …}, …]}}`, in the table's order
/// - `tools/call`: `{"result": …}`, with what the handler of `params.name` returns.
///   It is given `params.arguments` as it is, even a null, or `{}` if that key is absent
/// - any other method or tool: `{"error": {"code": -32601, "message": …}}`, in your own words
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
            // // Wrong on purpose: a second list, which nothing keeps in step with the table.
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
            // // Wrong on purpose, both of these.
            // Some((_, handler)) => json!({"result": handler(&json!({}))}),
            // None => json!({"result": null}),
            // END
        },
        _ => unknown(&request["method"]),
    }
}
