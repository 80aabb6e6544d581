//! Abacus, an MCP server. `notebooks/server.md` has the stages.

// ANSWER
use serde_json::{Value, json};
use std::collections::HashSet;
use std::io::{BufRead, stdin};
use std::sync::{LazyLock, Mutex};
use std::thread;
use std::time::Duration;

const OLD: &str = "2025-11-25";
const NEW: &str = "2026-07-28";
const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
const MAX_NUMBER: u64 = 1000;
const TABLES: u64 = 99;
const PAGE_SIZE: u64 = 20;

/// The ids of the counts that are running and have not been cancelled.
static COUNTING: LazyLock<Mutex<HashSet<Value>>> = LazyLock::new(Mutex::default);

/// A result, or a JSON-RPC error.
type Answer = Result<Value, Value>;

fn main() {
    for line in stdin().lock().split(b'\n').map_while(Result::ok) {
        match serde_json::from_slice::<Value>(&line) {
            Ok(message) => receive(message),
            Err(_) => reply(&Value::Null, Err(error(-32700, "that line is not JSON"))),
        }
    }
}

/// Handles one message. A count gets a thread of its own, so that we can go on reading.
fn receive(message: Value) {
    let Some(id) = message.get("id") else {
        if message["method"] == "notifications/cancelled" {
            COUNTING
                .lock()
                .unwrap()
                .remove(&message["params"]["requestId"]);
        }
        return;
    };
    if message["method"] == "tools/call" && message["params"]["name"] == "count" {
        // The id is added before the thread starts, or a quick cancellation would find nothing to remove.
        COUNTING.lock().unwrap().insert(id.clone());
        thread::spawn(move || {
            let answer = answer(&message);
            if COUNTING.lock().unwrap().remove(&message["id"]) {
                reply(&message, answer);
            }
        });
    } else {
        reply(&message, answer(&message));
    }
}

/// One `println!` locks stdout for its whole line, so threads can't mix their messages.
fn send(message: Value) {
    println!("{message}");
}

/// A request is of the newer era exactly when its `_meta` has a version.
fn is_newer_era(request: &Value) -> bool {
    request["params"]["_meta"].get(VERSION).is_some()
}

/// Sends the answer to a request, and adds the fields that the newer era needs in a result.
fn reply(request: &Value, answer: Answer) {
    let id = &request["id"];
    match answer {
        Ok(mut result) => {
            if is_newer_era(request) {
                result["resultType"] = json!("complete");
                result["_meta"]["io.modelcontextprotocol/serverInfo"] = server_info();
                if request["method"] != "tools/call" && request["method"] != "prompts/get" {
                    result["ttlMs"] = json!(60_000);
                    result["cacheScope"] = json!("public");
                }
            }
            send(json!({"jsonrpc": "2.0", "id": id, "result": result}));
        }
        Err(error) => send(json!({"jsonrpc": "2.0", "id": id, "error": error})),
    }
}

fn error(code: i64, message: &str) -> Value {
    json!({"code": code, "message": message})
}

fn server_info() -> Value {
    json!({"name": "abacus", "version": env!("CARGO_PKG_VERSION")})
}

fn answer(request: &Value) -> Answer {
    let params = &request["params"];
    if is_newer_era(request) {
        check_meta(&params["_meta"])?;
    }
    let capabilities = json!({"tools": {}, "resources": {}, "prompts": {}});
    match request["method"].as_str() {
        Some("ping") => Ok(json!({})),
        Some("initialize") => Ok(
            json!({"protocolVersion": OLD, "capabilities": capabilities, "serverInfo": server_info()}),
        ),
        Some("server/discover") => {
            Ok(json!({"supportedVersions": [NEW, OLD], "capabilities": capabilities}))
        }
        Some("tools/list" | "prompts/list") if params.get("cursor").is_some() => {
            Err(error(-32602, "this list has one page"))
        }
        Some("tools/list") => Ok(json!({"tools": tools()})),
        Some("tools/call") => call(request),
        Some("resources/list") => list_tables(params),
        Some("resources/read") => read_table(request),
        Some("prompts/list") => Ok(json!({"prompts": [{
            "name": "quiz",
            "description": "Be quizzed on a topic.",
            "arguments": [{"name": "topic", "required": true}],
        }]})),
        Some("prompts/get") => quiz(params),
        Some(_) => Err(error(-32601, "no such method")),
        None => Err(error(-32600, "a request has a method")),
    }
}

fn check_meta(meta: &Value) -> Result<(), Value> {
    if meta[VERSION] != NEW {
        let mut refusal = error(-32022, "unsupported protocol version");
        refusal["data"] = json!({"supported": [NEW, OLD], "requested": meta[VERSION]});
        return Err(refusal);
    }
    if !meta[CAPABILITIES].is_object() {
        return Err(error(-32602, "_meta lacks clientCapabilities"));
    }
    Ok(())
}

fn tools() -> Value {
    let number = json!({"type": "integer", "minimum": 0, "maximum": MAX_NUMBER});
    let pair =
        json!({"type": "object", "properties": {"a": number, "b": number}, "required": ["a", "b"]});
    json!([
        {
            "name": "multiply",
            "description": "Multiply two whole numbers, exactly.",
            "inputSchema": pair,
        },
        {
            "name": "divide",
            "description": "Divide a by b, and give the quotient and the remainder.",
            "inputSchema": pair,
            "outputSchema": {
                "type": "object",
                "properties": {"quotient": number, "remainder": number},
                "required": ["quotient", "remainder"],
            },
            "annotations": {"readOnlyHint": true},
        },
        {
            "name": "count",
            "description": "Count up to a number, ten numbers a second.",
            "inputSchema": {"type": "object", "properties": {"to": number}, "required": ["to"]},
        },
    ])
}

/// An unknown tool gets a JSON-RPC error. A bad argument gets a result, which the model can read.
fn call(request: &Value) -> Answer {
    let arguments = &request["params"]["arguments"];
    let outcome = match request["params"]["name"].as_str() {
        Some("multiply") => multiply(arguments),
        Some("divide") => divide(arguments),
        Some("count") => count(request),
        _ => return Err(error(-32602, "no such tool")),
    };
    Ok(outcome.unwrap_or_else(|reason| json!({"content": text(reason), "isError": true})))
}

fn text(text: impl ToString) -> Value {
    json!([{"type": "text", "text": text.to_string()}])
}

/// Reads one argument. The error is a sentence that tells the model what to change.
fn number(arguments: &Value, name: &str) -> Result<u64, String> {
    let number = arguments[name]
        .as_u64()
        .filter(|number| *number <= MAX_NUMBER);
    number.ok_or(format!(
        "`{name}` must be a whole number from 0 to {MAX_NUMBER}"
    ))
}

fn multiply(arguments: &Value) -> Result<Value, String> {
    let product = number(arguments, "a")? * number(arguments, "b")?;
    Ok(json!({"content": text(product)}))
}

fn divide(arguments: &Value) -> Result<Value, String> {
    let a = number(arguments, "a")?;
    let b = number(arguments, "b")?;
    if b == 0 {
        return Err("nothing can be divided by 0".into());
    }
    let parts = json!({"quotient": a / b, "remainder": a % b});
    Ok(json!({"content": text(&parts), "structuredContent": parts}))
}

fn count(request: &Value) -> Result<Value, String> {
    let to = number(&request["params"]["arguments"], "to")?;
    let token = &request["params"]["_meta"]["progressToken"];
    for reached in 1..=to {
        thread::sleep(Duration::from_millis(100));
        if !COUNTING.lock().unwrap().contains(&request["id"]) {
            break;
        }
        if !token.is_null() {
            let params = json!({"progressToken": token, "progress": reached, "total": to});
            send(json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": params}));
        }
    }
    Ok(json!({"content": text(to)}))
}

fn uri(table: u64) -> String {
    format!("abacus://tables/{table}")
}

/// A cursor is the number of the first table on its page.
fn list_tables(params: &Value) -> Answer {
    let first = match params.get("cursor") {
        None => Some(1),
        Some(cursor) => (1..=TABLES).find(|table| *cursor == table.to_string().as_str()),
    };
    let first = first.ok_or(error(-32602, "that cursor is not from this server"))?;
    let last = TABLES.min(first + PAGE_SIZE - 1);
    let entry = |table| json!({"uri": uri(table), "name": format!("The {table} times table")});
    let resources: Vec<Value> = (first..=last).map(entry).collect();
    let mut page = json!({"resources": resources});
    if last < TABLES {
        page["nextCursor"] = json!((last + 1).to_string());
    }
    Ok(page)
}

fn read_table(request: &Value) -> Answer {
    let wanted = &request["params"]["uri"];
    let not_found = if is_newer_era(request) {
        -32602
    } else {
        -32002
    };
    let table = (1..=TABLES).find(|table| *wanted == uri(*table).as_str());
    let table = table.ok_or(error(not_found, "no such resource"))?;
    let multiples: Vec<String> = (1..=10).map(|times| (times * table).to_string()).collect();
    let contents = json!({"uri": wanted, "mimeType": "text/plain", "text": multiples.join(" ")});
    Ok(json!({"contents": [contents]}))
}

fn quiz(params: &Value) -> Answer {
    if params["name"] != "quiz" {
        return Err(error(-32602, "no such prompt"));
    }
    let topic = params["arguments"]["topic"].as_str();
    let topic = topic.ok_or(error(-32602, "quiz needs a topic"))?;
    let words = format!(
        "Ask me five questions on {topic}, one at a time. Check my answers with the abacus."
    );
    Ok(json!({"messages": [{"role": "user", "content": {"type": "text", "text": words}}]}))
}
// STARTER
// fn main() {
//     todo!()
// }
// END
