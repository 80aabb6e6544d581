//! Abacus's tools and resources. They trust their caller: nothing here asks a question or checks a token.
//!
//! Every change is a line that is added to a file, so several copies can share one folder.

use crate::rpc::{self, Answer, error};
use crate::settings::SETTINGS;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::thread::sleep;
use std::time::Duration;

const TALLIES: &str = "tallies.jsonl";
const URI_START: &str = "abacus://tallies/";
const MAX_NUMBER: u64 = 1000;

/// Adds a record to a file in the data folder. One write keeps it apart from other writers' lines.
pub fn append(file: &str, record: Value) {
    let mut options = OpenOptions::new();
    let opened = options.create(true).append(true);
    let line = format!("{record}\n");
    let file = opened.open(SETTINGS.data.join(file));
    let written = file.and_then(|mut file| file.write_all(line.as_bytes()));
    written.expect("ABACUS_DATA is a folder that can be written");
}

/// Returns a file's records, oldest first. A line that is still being written is left out.
pub fn records(file: &str) -> Vec<Value> {
    let bytes = fs::read(SETTINGS.data.join(file)).unwrap_or_default();
    let lines = bytes.split(|byte| *byte == b'\n');
    lines.flat_map(serde_json::from_slice).collect()
}

/// Returns the total of each of this user's tallies, by its name.
pub fn totals(user: &str) -> BTreeMap<String, u64> {
    let mut totals = BTreeMap::new();
    for record in records(TALLIES).iter().filter(|own| own["user"] == user) {
        let name = record["name"].as_str().unwrap_or_default().to_string();
        let amount = record["amount"].as_u64().unwrap_or(0);
        match record["change"].as_str() {
            Some("erase") => _ = totals.remove(&name),
            Some("reset") => _ = totals.insert(name, 0),
            _ => *totals.entry(name).or_default() += amount,
        }
    }
    totals
}

/// Answers `tools/list`, `tools/call`, `resources/list` and `resources/read` for this user.
pub fn answer(user: &str, request: &Value) -> Answer {
    let params = &request["params"];
    match request["method"].as_str().unwrap_or_default() {
        "tools/list" | "resources/list" if params.get("cursor").is_some() => {
            Err(error(-32602, "this list has one page"))
        }
        "tools/list" => Ok(rpc::public(json!({"tools": tools()}))),
        "tools/call" => call(user, params),
        "resources/list" => {
            let entry = |name| json!({"uri": format!("{URI_START}{name}"), "name": name});
            let resources: Vec<Value> = totals(user).into_keys().map(entry).collect();
            Ok(private(json!({"resources": resources})))
        }
        "resources/read" => {
            let uri = params["uri"].as_str().unwrap_or_default();
            let name = uri.strip_prefix(URI_START).unwrap_or_default();
            let unknown = rpc::error_with(-32602, "no such resource", json!({"uri": uri}));
            let total = totals(user).remove(name).ok_or(unknown)?;
            let contents = json!({"uri": uri, "text": total.to_string()});
            Ok(private(json!({"contents": [contents]})))
        }
        _ => Err(error(-32601, "no such method")),
    }
}

/// Runs the tool `count`, and returns its result. It calls `go_on` after each number, and stops
/// early if that returns false.
pub fn count(user: &str, arguments: &Value, mut go_on: impl FnMut(u64) -> bool) -> Value {
    let mut run = || {
        let name = tally_name(arguments)?;
        let to = number(arguments, "to")?;
        for reached in 1..=to {
            sleep(Duration::from_millis(100));
            change(user, name, "add", 1);
            if !go_on(reached) {
                return Ok(reached);
            }
        }
        Ok(to)
    };
    run().map_or_else(refusal, rpc::text)
}

fn call(user: &str, params: &Value) -> Answer {
    let arguments = &params["arguments"];
    let outcome = match params["name"].as_str().unwrap_or_default() {
        "multiply" => multiply(arguments),
        "add" => add(user, arguments),
        "count" => Ok(count(user, arguments, |_| true)),
        tool @ ("reset" | "erase") => destroy(user, tool, arguments),
        _ => return Err(error(-32602, "no such tool")),
    };
    Ok(outcome.unwrap_or_else(refusal))
}

fn multiply(arguments: &Value) -> Result<Value, String> {
    Ok(rpc::text(number(arguments, "a")? * number(arguments, "b")?))
}

fn add(user: &str, arguments: &Value) -> Result<Value, String> {
    let name = tally_name(arguments)?;
    change(user, name, "add", number(arguments, "amount")?);
    Ok(rpc::text(totals(user).remove(name).unwrap_or(0)))
}

fn destroy(user: &str, tool: &str, arguments: &Value) -> Result<Value, String> {
    let name = tally_name(arguments)?;
    if !totals(user).contains_key(name) {
        return Err(format!("there is no tally called {name}"));
    }
    change(user, name, tool, 0);
    Ok(rpc::text("Done."))
}

fn change(user: &str, name: &str, change: &str, amount: u64) {
    let record = json!({"user": user, "name": name, "change": change, "amount": amount});
    append(TALLIES, record);
}

fn tally_name(arguments: &Value) -> Result<&str, String> {
    let name = arguments["name"].as_str().unwrap_or_default();
    if (1..=30).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return Ok(name);
    }
    Err("`name` must be 1 to 30 letters from a to z".into())
}

fn number(arguments: &Value, key: &str) -> Result<u64, String> {
    let number = arguments[key].as_u64().filter(|n| *n <= MAX_NUMBER);
    number.ok_or(format!("`{key}` must be a whole number, 0 to {MAX_NUMBER}"))
}

fn refusal(reason: String) -> Value {
    let mut result = rpc::text(reason);
    result["isError"] = json!(true);
    result
}

/// Makes a final result that is for this user alone, and that may change at any time.
fn private(mut result: Value) -> Value {
    result["ttlMs"] = json!(0);
    result["cacheScope"] = json!("private");
    rpc::complete(result)
}

fn tools() -> Vec<Value> {
    let tool = |name: &str, arguments: &[&str], description: &str| {
        let mut schema = json!({"type": "object", "required": arguments});
        for key in arguments {
            schema["properties"][key] = match *key {
                "name" => json!({"type": "string", "pattern": "^[a-z]{1,30}$"}),
                _ => json!({"type": "integer", "minimum": 0, "maximum": MAX_NUMBER}),
            };
        }
        let annotations = json!({
            "readOnlyHint": name == "multiply",
            "destructiveHint": name == "reset" || name == "erase",
        });
        json!({"name": name, "description": description, "inputSchema": schema, "annotations": annotations})
    };
    vec![
        tool("multiply", &["a", "b"], "Multiply two whole numbers."),
        tool("add", &["name", "amount"], "Add to a tally, or start one."),
        tool("count", &["name", "to"], "Add to a tally slowly, by ones."),
        tool("reset", &["name"], "Set a tally back to 0."),
        tool("erase", &["name"], "Remove a tally for good."),
    ]
}
