//! What the server says, on either transport.

use crate::{edits, is, questions, subscriptions};
use serde_json::{Value, json};
use std::process::exit;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::sleep;
use std::time::Duration;

pub const NEW: &str = "2026-07-28";
pub const VERSION: &str = "io.modelcontextprotocol/protocolVersion";

static REQUESTS: AtomicUsize = AtomicUsize::new(0);
static DISCOVERIES: AtomicUsize = AtomicUsize::new(0);
static FIRST_PAGES: AtomicUsize = AtomicUsize::new(0);
static SECOND_PAGES: AtomicUsize = AtomicUsize::new(0);

fn error(id: &Value, code: i64) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": "no"}})
}

pub fn to_line(line: &str) -> Vec<Value> {
    let Ok(message) = line.parse::<Value>() else {
        return match () {
            _ if is("bad-line-survived") || is("like-go") => exit(1),
            _ if is("parse-error") => vec![],
            _ => vec![error(&Value::Null, -32700)],
        };
    };
    let params = &message["params"];
    let method = message["method"].as_str().unwrap_or_default();
    let Some(mut id) = message
        .get("id")
        .cloned()
        .filter(|id| !is("id-zero") || *id != 0)
    else {
        let is_unknown = method.contains("no-such");
        return match () {
            _ if is("notification-survived") && is_unknown
                || is("cancel-unknown") && params["requestId"] == "never-sent" =>
            {
                exit(1)
            }
            _ if is("notification-silence") && is_unknown => vec![error(&Value::Null, -32601)],
            _ => vec![],
        };
    };
    // These faults strike after a number of requests, whatever those are. The numbers are chosen to
    // fall among the probes of ids and of framing.
    let count = REQUESTS.fetch_add(1, SeqCst);
    if is("stays-up") && count == 25 || is("crashes-midway") && count == 33 {
        eprintln!("Error: out of handles");
        exit(1);
    } else if is("sticks-midway") && count >= 25 {
        return vec![];
    }
    if message.get("method").is_none()
        || is("any-spelling") && line.starts_with(' ')
        || is("answered") && method == "prompts/list"
    {
        return vec![];
    } else if method.is_empty() {
        return vec![error(
            &id,
            if is("invalid-request") {
                -32601
            } else {
                -32600
            },
        )];
    } else if is("refuses-text-ids") && id.is_string() {
        return vec![error(&id, -32600)];
    } else if is("id-text") && id == "90210" {
        id = json!(90210);
    } else if is("id-range") && id.is_number() {
        id = json!(id.as_i64().map(|number| number as i32));
    }
    let is_new = params["_meta"].get(VERSION).is_some();
    if is_new && is("batches") {
        return vec![error(&id, -32601)];
    } else if method == "initialize"
        && is("failing-initialize")
        && params["protocolVersion"] == "2025-06-18"
    {
        return vec![error(&id, -32603)];
    } else if method == "subscriptions/listen" && is("no-subscriptions") {
        return vec![error(&id, -32601)];
    } else if is_new && is("exits-on-discover") {
        exit(1);
    } else if is_new && is("ignores-discover") {
        return vec![];
    } else if method == "subscriptions/listen" {
        return subscriptions::open(&id, &params["notifications"]);
    } else if is("serves-while-listening") && subscriptions::is_any_open() {
        return vec![];
    }
    let mut reply =
        match refusal(&message, is_new).map_or_else(|| result(method, params, is_new), Err) {
            Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
            Err(code) => error(&id, code),
        };
    if reply["error"]["code"] == -32022 {
        reply["error"]["data"] = json!({"supported": [if is("supports-another") { "2025-11-25" } else { NEW }], "requested": params["_meta"][VERSION]});
    } else if is("only-post") && method == "initialize" {
        reply["error"]["data"] = json!({"supported": [NEW]});
    } else if let Some(result) = reply.get_mut("result").filter(|_| is_new) {
        let scope = if is("cache-scope") && params.get("cursor").is_some() {
            "private"
        } else {
            "public"
        };
        if result.get("resultType").is_none() {
            result["resultType"] = "complete".into();
        }
        result["ttlMs"] = 0.into();
        result["cacheScope"] = scope.into();
    }
    let mut messages = edits::applied(if is_new { "new" } else { "old" }, method, reply.clone());
    if is("needs-a-second-round")
        && is_new
        && params["name"] == "echo"
        && params["requestState"] != "s"
    {
        messages[0]["result"] = json!({"resultType": "input_required", "requestState": "s"});
        return messages;
    } else if is("in-between") && !is_new {
        messages.insert(
            0,
            json!({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}),
        );
    }
    if let Some(token) = params["_meta"].get("progressToken") {
        let progress = |step| json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": {"progressToken": token, "progress": step}});
        messages.splice(
            ..0,
            [
                progress(1),
                progress(if is("progress-rises") { 1 } else { 2 }),
            ],
        );
        messages.extend(is("progress-stops").then(|| progress(3)));
    }
    if is_new && params["name"] == "echo" {
        messages.extend(subscriptions::after_call());
    }
    messages.extend((is("one-reply") && method == "prompts/list").then_some(reply));
    messages
}

fn refusal(request: &Value, is_new: bool) -> Option<i64> {
    let meta = &request["params"]["_meta"];
    let method = &request["method"];
    let lacks = |key: &str| is_new && meta.get(format!("io.modelcontextprotocol/{key}")).is_none();
    match () {
        _ if is("initialize-refusal") && method == "server/discover" && !is_new => Some(-32602),
        _ if is("opens") || is("initialize-refusal") && !is_new => Some(-32601),
        _ if is("only-post") && !is_new => Some(-32601),
        _ if is_new && meta[VERSION] != NEW && !is("unsupported-version") => Some(-32022),
        _ if lacks("clientCapabilities") && !is("meta-required")
            || lacks("clientInfo") && is("client-info-optional") =>
        {
            Some(-32602)
        }
        _ if is("stateless")
            && is_new
            && method != "server/discover"
            && DISCOVERIES.load(SeqCst) == 0 =>
        {
            Some(-32600)
        }
        _ if is("no-params") && request.get("params").is_none()
            || is("extra-meta") && meta.get("org.example/note").is_some() =>
        {
            Some(-32602)
        }
        _ if is("ping") && method == "ping"
            || is("logging-level") && method == "logging/setLevel"
            || is("declared-served") && method == "prompts/list" =>
        {
            Some(-32601)
        }
        _ => None,
    }
}

fn result(method: &str, params: &Value, is_new: bool) -> Result<Value, i64> {
    let about = json!({"name": "one-fault", "version": "1"});
    let capabilities = json!({"tools": {"listChanged": true}, "resources": {}, "prompts": {}, "logging": {}, "completions": {}});
    let text = json!({"type": "text", "text": "~"});
    let cursor = params["cursor"].as_str();
    Ok(match method {
        _ if cursor.is_some_and(|cursor| cursor != "2" || is("cursor-accepted"))
            && !is("cursor-invalid") =>
        {
            return Err(-32602);
        }
        "initialize" => {
            json!({"protocolVersion": agreed(params["protocolVersion"].as_str().unwrap_or_default()), "capabilities": capabilities, "serverInfo": about})
        }
        "server/discover" => {
            DISCOVERIES.fetch_add(1, SeqCst);
            json!({"supportedVersions": [NEW], "capabilities": capabilities, "_meta": {"io.modelcontextprotocol/serverInfo": about}})
        }
        "ping" | "logging/setLevel" if !is_new || is("removed-methods") => json!({}),
        "tools/list" => tools(cursor),
        "tools/call" => {
            if let Some(outcome) = questions::before_running(params) {
                return outcome;
            }
            eprintln!("called {}", params["name"]);
            if params["name"] == "echo" && is("slow-tool") {
                sleep(Duration::from_secs(17));
            }
            let is_listed = ["echo", "delete_everything", "third", "fourth"]
                .iter()
                .any(|name| params["name"] == *name);
            match is_listed || is("unknown-tool") {
                true => json!({"content": [text], "structuredContent": params["arguments"]}),
                false => return Err(-32602),
            }
        }
        "resources/list" if is("one-resource-gone") => {
            json!({"resources": [{"uri": "test://gone", "name": "gone"}, {"uri": "test://a", "name": "a"}]})
        }
        "resources/list" if is("last-resource-dies") || is("last-resource-odd") => {
            let resources = ["a", "b", "last"]
                .map(|name| json!({"uri": format!("test://{name}"), "name": name}));
            json!({"resources": resources})
        }
        "resources/list" => json!({"resources": [{"uri": "test://a", "name": "a"}]}),
        "resources/templates/list" => {
            json!({"resourceTemplates": [{"uriTemplate": "test://{x}", "name": "x"}]})
        }
        "resources/read" if params["uri"] == "test://a" || params["uri"] == "test://b" => {
            json!({"contents": [{"uri": params["uri"], "text": "~"}]})
        }
        "resources/read" if params["uri"] == "test://last" => {
            return Err(if is("last-resource-odd") { 0 } else { -32603 });
        }
        "resources/read" => return Err(if is_new { -32602 } else { -32002 }),
        "prompts/list" if is("last-prompt-dies") || is("last-prompt-brittle") => {
            let arguments = json!([{"name": "x", "required": is("last-prompt-brittle")}]);
            json!({"prompts": [{"name": "a"}, {"name": "b"}, {"name": "last", "arguments": arguments}]})
        }
        "prompts/get" if params["name"] == "last" => return Err(-32603),
        "prompts/get" if params["name"] == "a" || params["name"] == "b" => {
            json!({"messages": [{"role": "user", "content": text}]})
        }
        "prompts/list" => {
            json!({"prompts": [{"name": "p", "arguments": [{"name": "x", "required": true}]}]})
        }
        "prompts/get" if params["name"] != "p" => {
            return Err(if is("unknown-prompt") { -32603 } else { -32602 });
        }
        "prompts/get" if params["arguments"]["x"].is_null() && !is("prompt-arguments") => {
            return Err(-32602);
        }
        "prompts/get" if is("picky-prompt") && params["arguments"]["x"] != "real" => {
            return Err(-32602);
        }
        "prompts/get" if is("brittle-prompt") && params["arguments"]["x"] != "real" => {
            return Err(-32603);
        }
        "prompts/get" if is("completed-prompt") && params["arguments"]["x"] != "a" => {
            return Err(-32603);
        }
        "prompts/get" => json!({"messages": [{"role": "user", "content": text}]}),
        "completion/complete" => json!({"completion": {"values": ["a"]}}),
        _ if is("unknown-method") => json!({}),
        _ => return Err(-32601),
    })
}

fn agreed(asked: &str) -> &str {
    let spoken: &[&str] = match () {
        _ if is("batches") => &["2025-03-26"],
        _ if is("content-kinds") || is("oldest-too") => &["2025-11-25", "2025-03-26"],
        _ => &["2025-11-25", "2025-06-18"],
    };
    match spoken.iter().position(|own| *own == asked) {
        Some(place) if is("version-kept") => spoken[1 - place],
        Some(_) => asked,
        None if is("version-honest") => asked,
        None => spoken[usize::from(is("version-latest"))],
    }
}

/// Three tools on the first page, and one on the second.
fn tools(cursor: Option<&str>) -> Value {
    let plain = |name: &str| json!({"name": name, "inputSchema": {"type": "object"}});
    if cursor == Some("2") && !is("pages-end") {
        let is_other = is("cursor-stable") && SECOND_PAGES.fetch_add(1, SeqCst) % 2 == 1;
        let mut tool = plain(if is_other { "fifth" } else { "fourth" });
        tool["annotations"] = json!({"destructiveHint": true, "idempotentHint": true});
        return json!({"tools": [tool]});
    }
    let echo = json!({
        "name": "echo",
        "inputSchema": {"type": "object", "properties": {"text": {"type": "string", "x-mcp-header": "Text"}}},
        "outputSchema": {"type": "object", "properties": {"text": {"type": "string", "pattern": "^[a-zé]+$"}}},
        "annotations": {"readOnlyHint": true},
    });
    let mut tools = vec![echo, plain("delete_everything"), plain("third")];
    tools.extend(subscriptions::has_tools_changed().then(|| plain("added")));
    tools[1]["annotations"] = json!({"destructiveHint": true});
    if is("tool-order") && FIRST_PAGES.fetch_add(1, SeqCst) % 2 == 1 {
        tools.reverse();
    }
    json!({"tools": tools, "nextCursor": "2"})
}
