//! Abacus on the web. `notebooks/remote.md` has the stages.

pub mod rpc;
pub mod settings;
pub mod tallies;
pub mod web;

// ANSWER
use base64::prelude::{BASE64_STANDARD, Engine};
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use rpc::{Answer, CAPABILITIES_KEY, VERSION_KEY, error};
use serde_json::{Value, json};
use settings::SETTINGS;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant, SystemTime};
use web::Exchange;

const METADATA_PATH: &str = "/.well-known/oauth-protected-resource/mcp";
const READ: &str = "abacus:read";
const WRITE: &str = "abacus:write";
const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";
const TASKS_FILE: &str = "tasks.jsonl";

/// A request, and the user who sent it.
struct Call<'a> {
    user: &'a str,
    request: &'a Value,
    method: &'a str,
    params: &'a Value,
}

impl Call<'_> {
    fn is_tool(&self, names: &[&str]) -> bool {
        self.method == "tools/call" && names.iter().any(|name| self.params["name"] == *name)
    }

    fn client_capabilities(&self) -> &Value {
        &self.params["_meta"][CAPABILITIES_KEY]
    }
}

fn main() {
    web::serve(SETTINGS.port, handle);
}

fn capabilities() -> Value {
    json!({"tools": {}, "resources": {"listChanged": true}, "extensions": {TASKS_EXTENSION: {}}})
}

fn handle(exchange: &Exchange) {
    if !is_for_us(exchange) {
        return exchange.reply(403, None, &[]);
    }
    match (exchange.method.as_str(), exchange.path.as_str()) {
        ("POST", "/mcp") => post(exchange),
        (_, "/mcp") => exchange.reply(405, None, &[("Allow", "POST")]),
        ("GET", METADATA_PATH) if SETTINGS.issuer.is_some() => {
            exchange.reply(200, Some(&metadata()), &[]);
        }
        _ => exchange.reply(404, None, &[]),
    }
}

/// Whether the request is addressed to us, and does not come from another site's page.
fn is_for_us(exchange: &Exchange) -> bool {
    let local = ["127.0.0.1", "localhost"].map(|name| format!("{name}:{}", SETTINGS.port));
    let is_our_host = |host: &str| host == SETTINGS.host || local.iter().any(|own| host == own);
    let is_our_origin = |origin: &str| {
        origin == SETTINGS.origin || local.iter().any(|own| origin == format!("http://{own}"))
    };
    exchange.header("Host").is_some_and(is_our_host)
        && exchange.header("Origin").is_none_or(is_our_origin)
}

fn post(exchange: &Exchange) {
    let grant = match authenticate(exchange) {
        Ok(grant) => grant,
        Err(problem) => return challenge(exchange, 401, problem, &[READ]),
    };
    let refuse = |code, message| send(exchange, &Value::Null, Err(error(code, message)));
    let Ok(request) = serde_json::from_slice::<Value>(&exchange.body) else {
        return refuse(-32700, "the body is not JSON");
    };
    let Some(method) = request["method"].as_str() else {
        return refuse(-32600, "the body must be one request or notification");
    };
    let call = Call {
        user: &grant.user,
        request: &request,
        method,
        params: &request["params"],
    };
    let needed = scopes_for(&call);
    if !needed.iter().all(|scope| grant.has(scope)) {
        return challenge(exchange, 403, Some("insufficient_scope"), needed);
    }
    let Some(id) = request.get("id") else {
        return exchange.reply(202, None, &[]);
    };
    let checked = rpc::require_meta(&request)
        .and_then(|()| require_headers(exchange, &call))
        .and_then(|()| rpc::require_version(&request));
    match checked {
        Ok(()) => dispatch(exchange, &call),
        Err(refusal) => send(exchange, id, Err(refusal)),
    }
}

/// Sends a reply as plain JSON, with the status that goes with it.
fn send(exchange: &Exchange, id: &Value, answer: Answer) {
    let status = match &answer {
        Ok(_) => 200,
        Err(error) if error["code"] == -32601 => 404,
        Err(_) => 400,
    };
    exchange.reply(status, Some(&rpc::reply(id, answer)), &[]);
}

fn require_headers(exchange: &Exchange, call: &Call) -> Result<(), Value> {
    let name_key = match call.method {
        "tools/call" | "prompts/get" => Some("name"),
        "resources/read" => Some("uri"),
        "tasks/get" | "tasks/update" | "tasks/cancel" => Some("taskId"),
        _ => None,
    };
    let mut mirrored = vec![
        ("MCP-Protocol-Version", &call.params["_meta"][VERSION_KEY]),
        ("Mcp-Method", &call.request["method"]),
    ];
    mirrored.extend(name_key.map(|key| ("Mcp-Name", &call.params[key])));
    for (header, in_body) in mirrored {
        let sent = match exchange.header(header) {
            Some(value) if header == "Mcp-Name" => decoded(value),
            other => other.map(String::from),
        };
        if sent.as_deref() != in_body.as_str() {
            return Err(error(-32020, &format!("{header} must agree with the body")));
        }
    }
    Ok(())
}

fn decoded(value: &str) -> Option<String> {
    let inside = value.strip_prefix("=?base64?");
    match inside.and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
        None => Some(value.into()),
    }
}

/// Chooses between a stream and plain JSON.
fn dispatch(exchange: &Exchange, call: &Call) {
    let wants_progress = call.params["_meta"].get("progressToken").is_some();
    if call.method == "subscriptions/listen" {
        listen(exchange, call);
    } else if call.is_tool(&["count"]) && wants_progress && !has_tasks(call) {
        count_aloud(exchange, call);
    } else {
        send(exchange, &call.request["id"], answer(call));
    }
}

fn answer(call: &Call) -> Answer {
    match call.method {
        "server/discover" => Ok(rpc::discovery(capabilities())),
        "tasks/get" | "tasks/update" | "tasks/cancel" => manage_task(call),
        _ if call.is_tool(&["count"]) && has_tasks(call) => Ok(start_task(call)),
        _ if call.is_tool(&["reset", "erase"]) => ask_first(call),
        _ => tallies::answer(call.user, call.request),
    }
}

// Streams: stages 4 and 7.

fn start_stream(exchange: &Exchange) {
    exchange.start(&[
        ("Content-Type", "text/event-stream"),
        ("Cache-Control", "no-cache"),
        ("X-Accel-Buffering", "no"),
    ]);
}

/// Returns false if the client has closed the stream.
fn send_event(exchange: &Exchange, message: Value) -> bool {
    exchange.write(&format!("data: {message}\n\n"))
}

fn count_aloud(exchange: &Exchange, call: &Call) {
    let arguments = &call.params["arguments"];
    let token = &call.params["_meta"]["progressToken"];
    start_stream(exchange);
    let result = tallies::count(call.user, arguments, |reached| {
        let params = json!({"progressToken": token, "progress": reached, "total": arguments["to"]});
        let progress = rpc::notification("notifications/progress", params);
        send_event(exchange, progress)
    });
    send_event(exchange, rpc::reply(&call.request["id"], Ok(result)));
}

/// Watches the data folder, so that it also sees the changes that another copy makes.
fn listen(exchange: &Exchange, call: &Call) {
    let notify = |method: &str, mut params: Value| {
        params["_meta"]["io.modelcontextprotocol/subscriptionId"] = call.request["id"].clone();
        send_event(exchange, rpc::notification(method, params))
    };
    let names = || tallies::totals(call.user).into_keys().collect::<Vec<_>>();
    let is_wanted = call.params["notifications"]["resourcesListChanged"] == true;
    let mut agreed = json!({"notifications": {}});
    if is_wanted {
        agreed["notifications"]["resourcesListChanged"] = json!(true);
    }
    // The first look comes before the acknowledgement, or a change between them would be missed.
    let mut known = names();
    start_stream(exchange);
    let mut is_open = notify("notifications/subscriptions/acknowledged", agreed);
    let mut last_comment = Instant::now();
    while is_open {
        thread::sleep(Duration::from_millis(50));
        let present = names();
        if is_wanted && present != known {
            is_open = notify("notifications/resources/list_changed", json!({}));
        } else if last_comment.elapsed().as_secs() >= 2 {
            // Only a write can show that the client has gone.
            is_open = exchange.write(":\n\n");
            last_comment = Instant::now();
        }
        known = present;
    }
}

// Asking: stages 5 and 6.

fn ask_first(call: &Call) -> Answer {
    let modes = call.client_capabilities()["elicitation"].as_object();
    if !modes.is_some_and(|modes| modes.is_empty() || modes.contains_key("form")) {
        return Err(missing_capability(json!({"elicitation": {"form": {}}})));
    }
    let Some(state) = call.params.get("requestState") else {
        return Ok(question(call));
    };
    require_state(call, state)?;
    let response = &call.params["inputResponses"]["sure"];
    match response["action"].as_str() {
        Some("accept") if response["content"]["confirm"] == true => {
            tallies::answer(call.user, call.request)
        }
        Some("accept" | "decline" | "cancel") => Ok(rpc::text("The user chose to keep it.")),
        _ => Ok(question(call)),
    }
}

fn missing_capability(required: Value) -> Value {
    let data = json!({"requiredCapabilities": required});
    rpc::error_with(-32021, "the client lacks a capability", data)
}

fn question(call: &Call) -> Value {
    let tool = call.params["name"].as_str().unwrap_or_default();
    let form = json!({
        "mode": "form",
        "message": format!("Really {tool} the tally {}?", call.params["arguments"]["name"]),
        "requestedSchema": {
            "type": "object",
            "properties": {"confirm": {"type": "boolean"}},
            "required": ["confirm"],
        },
    });
    json!({
        "resultType": "input_required",
        "inputRequests": {"sure": {"method": "elicitation/create", "params": form}},
        "requestState": new_state(call),
    })
}

/// Says who is asked, and about what. A state is good only for a call with the same purpose.
fn purpose(call: &Call) -> Value {
    let params = call.params;
    json!([call.user, call.method, params["name"], params["arguments"]])
}

/// A JWT with the algorithm HS256 is some JSON and its HMAC, which is all that a state needs.
fn new_state(call: &Call) -> String {
    let expiry = jsonwebtoken::get_current_timestamp() + SETTINGS.state_seconds;
    let claims = json!({"purpose": purpose(call), "exp": expiry});
    let key = EncodingKey::from_secret(SETTINGS.secret.as_bytes());
    jsonwebtoken::encode(&Header::new(Algorithm::HS256), &claims, &key).expect("JSON can be signed")
}

fn require_state(call: &Call, state: &Value) -> Result<(), Value> {
    let key = DecodingKey::from_secret(SETTINGS.secret.as_bytes());
    let mut rules = Validation::new(Algorithm::HS256);
    // By default a token is good for a minute after its `exp`, and during that very second.
    rules.leeway = 0;
    rules.reject_tokens_expiring_in_less_than = 1;
    let state = state.as_str().unwrap_or_default();
    match jsonwebtoken::decode::<Value>(state, &key, &rules) {
        Ok(opened) if opened.claims["purpose"] == purpose(call) => Ok(()),
        _ => Err(error(-32602, "this requestState is not valid. Call again")),
    }
}

// Tokens: stages 8 to 10.

/// Whom a token stands for, and what it allows.
struct Grant {
    user: String,
    scope: String,
}

impl Grant {
    fn has(&self, scope: &str) -> bool {
        self.scope.split(' ').any(|granted| granted == scope)
    }
}

fn scopes_for(call: &Call) -> &'static [&'static str] {
    if call.is_tool(&["add", "count", "reset", "erase"]) {
        &[READ, WRITE]
    } else {
        &[READ]
    }
}

fn metadata() -> Value {
    json!({
        "resource": SETTINGS.url,
        "authorization_servers": [SETTINGS.issuer],
        "scopes_supported": [READ],
    })
}

fn challenge(exchange: &Exchange, status: u16, problem: Option<&str>, scopes: &[&str]) {
    let metadata_url = format!("{}{METADATA_PATH}", SETTINGS.origin);
    let scope = scopes.join(" ");
    let mut value = format!(r#"Bearer resource_metadata="{metadata_url}", scope="{scope}""#);
    if let Some(problem) = problem {
        value += &format!(r#", error="{problem}""#);
    }
    exchange.reply(status, None, &[("WWW-Authenticate", &value)]);
}

/// The error is the challenge's `error`. A request that has no token at all gets none.
fn authenticate(exchange: &Exchange) -> Result<Grant, Option<&'static str>> {
    let Some(issuer) = &SETTINGS.issuer else {
        return Ok(Grant {
            user: "local".into(),
            scope: format!("{READ} {WRITE}"),
        });
    };
    let authorization = exchange.header("Authorization").unwrap_or_default();
    match authorization.split_once(' ') {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("Bearer") => {
            verify(token.trim(), issuer).ok_or(Some("invalid_token"))
        }
        _ => Err(None),
    }
}

fn verify(token: &str, issuer: &str) -> Option<Grant> {
    let key = issuer_key(issuer, &jsonwebtoken::decode_header(token).ok()?.kid?)?;
    let mut rules = Validation::new(Algorithm::ES256);
    rules.set_issuer(&[issuer]);
    rules.set_audience(&[&SETTINGS.url]);
    rules.set_required_spec_claims(&["iss", "aud", "exp", "sub"]);
    rules.validate_nbf = true;
    let opened = jsonwebtoken::decode::<Value>(token, &key, &rules).ok()?;
    Some(Grant {
        user: opened.claims["sub"].as_str()?.into(),
        scope: opened.claims["scope"].as_str().unwrap_or_default().into(),
    })
}

/// Finds a key of the issuer's. The keys are kept for a minute, since an issuer may replace them.
fn issuer_key(issuer: &str, kid: &str) -> Option<DecodingKey> {
    static KEPT: Mutex<Option<(Instant, Value)>> = Mutex::new(None);
    let mut kept = KEPT.lock().unwrap();
    kept.take_if(|(fetched, _)| fetched.elapsed().as_secs() >= 60);
    if kept.is_none() {
        let base = issuer.trim_end_matches('/');
        let about = fetch(&format!("{base}/.well-known/openid-configuration"))?;
        *kept = Some((Instant::now(), fetch(about["jwks_uri"].as_str()?)?));
    }
    let keys = kept.as_ref()?.1["keys"].as_array()?;
    let key = keys.iter().find(|key| key["kid"] == kid)?;
    DecodingKey::from_ec_components(key["x"].as_str()?, key["y"].as_str()?).ok()
}

fn fetch(url: &str) -> Option<Value> {
    let patience = Some(Duration::from_secs(30));
    let response = ureq::get(url)
        .config()
        .timeout_global(patience)
        .build()
        .call();
    let text = response.and_then(|mut response| response.body_mut().read_to_string());
    let text = text.inspect_err(|error| eprintln!("cannot fetch {url}: {error}"));
    serde_json::from_str(&text.ok()?).ok()
}

// The stretch task.

fn has_tasks(call: &Call) -> bool {
    call.client_capabilities()["extensions"][TASKS_EXTENSION].is_object()
}

fn start_task(call: &Call) -> Value {
    let id = settings::random_text();
    let user = call.user.to_string();
    let arguments = call.params["arguments"].clone();
    note_task(&user, &id, json!({"status": "working"}));
    let mut task = find_task(&user, &id).expect("the task has just been stored");
    thread::spawn(move || {
        let is_working = |_| find_task(&user, &id).is_some_and(|task| task["status"] == "working");
        let result = tallies::count(&user, &arguments, is_working);
        note_task(&user, &id, json!({"status": "completed", "result": result}));
    });
    task["resultType"] = json!("task");
    task
}

fn manage_task(call: &Call) -> Answer {
    if !has_tasks(call) {
        let required = json!({"extensions": {TASKS_EXTENSION: {}}});
        return Err(missing_capability(required));
    }
    let id = call.params["taskId"].as_str().unwrap_or_default();
    let task = find_task(call.user, id).ok_or(error(-32602, "no such task"))?;
    if call.method == "tasks/get" {
        return Ok(rpc::complete(task));
    }
    if call.method == "tasks/cancel" {
        note_task(call.user, id, json!({"status": "cancelled"}));
    }
    Ok(rpc::complete(json!({})))
}

fn note_task(user: &str, id: &str, mut state: Value) {
    let now = humantime::format_rfc3339_millis(SystemTime::now());
    state["lastUpdatedAt"] = json!(now.to_string());
    tallies::append(TASKS_FILE, json!({"owner": user, "id": id, "state": state}));
}

/// A task's first record starts it, and its second ends it. Any later record came too late.
fn find_task(user: &str, id: &str) -> Option<Value> {
    let mut records = tallies::records(TASKS_FILE);
    records.retain(|record| record["owner"] == user && record["id"] == id);
    let first = records.first()?;
    let mut task = records.get(1).unwrap_or(first)["state"].clone();
    task["taskId"] = json!(id);
    task["createdAt"] = first["state"]["lastUpdatedAt"].clone();
    task["ttlMs"] = Value::Null;
    task["pollIntervalMs"] = json!(100);
    Some(task)
}
// STARTER
// use rpc::Answer;
// use serde_json::{Value, json};
// use settings::SETTINGS;
// use web::Exchange;
//
// fn main() {
//     web::serve(SETTINGS.port, handle);
// }
//
// /// Answers one HTTP request. Each runs on a thread of its own.
// fn handle(exchange: &Exchange) {
//     todo!("answer {} {}", exchange.method, exchange.path)
// }
//
// /// Gives the result of one JSON-RPC request, or its error. Until stage 10, `user` is "local".
// pub fn answer(user: &str, request: &Value) -> Answer {
//     rpc::require_meta(request)?;
//     rpc::require_version(request)?;
//     if request["method"] == "server/discover" {
//         return Ok(rpc::discovery(json!({"tools": {}, "resources": {}})));
//     }
//     tallies::answer(user, request)
// }
// END
