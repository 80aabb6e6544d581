//! A client of Abacus. It builds sound requests, which a stage can spoil before they are sent.

use super::Verdict;
use super::response::{Exchange, Stream, TIME_TO_ANSWER};
use super::server::{Server, number, word};
use mcp_lab::driver::Line;
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::headers;
use mcp_lab_protocol::wire::request::{self, CAPABILITIES_KEY, MODERN, VERSION_KEY};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use teaching_http::wire::{Pairs, Request};

const UNCHANGED: &str = "a request that is refused must change nothing, and this one changed the tally. Return as soon as you have refused it";

static REQUESTS: AtomicU64 = AtomicU64::new(1);

pub fn uri(name: &str) -> String {
    format!("abacus://tallies/{name}")
}

/// Returns a request three times, since a path that loses the id 0 or "" may keep any other.
pub fn with_each_id(message: &Value) -> [Value; 3] {
    [json!(0), json!(""), json!(number())].map(|id| {
        let mut message = message.clone();
        message["id"] = id;
        message
    })
}

pub fn with_progress_token(mut message: Value) -> Value {
    message["params"]["_meta"]["progressToken"] = json!(word());
    message
}

pub fn as_notification(mut message: Value) -> Value {
    if let Some(fields) = message.as_object_mut() {
        fields.remove("id");
    }
    message
}

/// A tally that a stage has made, and the total that it was given.
#[derive(Clone)]
pub struct Tally {
    pub name: String,
    pub total: u64,
}

#[derive(Clone)]
pub struct Client<'a> {
    pub server: &'a Server,
    pub capabilities: Value,
    token: Option<String>,
    /// What a failure's diagram says about this client's requests, such as `as ada`.
    label: String,
}

impl<'a> Client<'a> {
    pub fn new(server: &'a Server) -> Client<'a> {
        Client {
            server,
            capabilities: json!({"elicitation": {"form": {}}}),
            token: None,
            label: String::new(),
        }
    }

    pub fn with_token(mut self, token: String, label: &str) -> Client<'a> {
        self.token = Some(token);
        self.label = label.into();
        self
    }

    pub fn with_capabilities(&self, capabilities: Value) -> Client<'a> {
        Client {
            capabilities,
            ..self.clone()
        }
    }

    /// Builds a JSON-RPC request whose id is not that of the request before it.
    pub fn message(&self, method: &str, mut params: Value) -> Value {
        request::add_required_meta(&mut params);
        params["_meta"][CAPABILITIES_KEY] = self.capabilities.clone();
        // Every part of a server must cope with both types of id, and with those that count as false.
        let count = REQUESTS.fetch_add(1, Relaxed);
        let id = match count % 5 {
            0 => json!(0),
            2 => json!(""),
            3 => json!(count.to_string()),
            _ => json!(count),
        };
        json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        self.message("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// Builds a call that would change this tally.
    pub fn addition(&self, tally: &Tally) -> Value {
        self.call("add", json!({"name": tally.name, "amount": 1}))
    }

    /// Builds the POST that carries a message, with all of its headers.
    pub fn post(&self, message: &Value) -> Request {
        let mut post = Request::new("POST", "/mcp");
        post.body = message.to_string();
        post.headers = Pairs(headers::for_request(message));
        if let Some(task) = message["params"]["taskId"].as_str() {
            post.headers.set("Mcp-Name", &headers::encode(task));
        }
        if let Some(host) = &self.server.setup.public_host {
            post.headers.set("Host", host);
        }
        match &self.token {
            Some(token) => post.with_token(token),
            None => post,
        }
    }

    /// Sends a request, and reads nothing yet. `remark` tells the learner what is special about it.
    pub fn open(&self, request: &Request, remark: &str) -> Verdict<Stream<'a>> {
        let start = format!("{} {}", request.method, request.path());
        let mut head = vec![start.as_str(), &self.label, remark];
        head.retain(|part| !part.is_empty());
        let text = without_usual_meta(request);
        let line = Line::between("client", self.server.name, &head.join(", "), text);
        Stream::open(self.server, request, line)
    }

    pub fn fetch(&self, request: &Request, remark: &str) -> Verdict<Exchange> {
        self.open(request, remark)?.finish()
    }

    /// Sends a request and reads one message at most, since the response may be a stream with no end.
    pub fn knock(&self, request: &Request, remark: &str) -> Verdict<Exchange> {
        let mut stream = self.open(request, remark)?;
        let mut deadline = stream.deadline(TIME_TO_ANSWER);
        stream.next(&mut deadline)?;
        Ok(stream.exchange)
    }

    pub fn send(&self, message: &Value) -> Verdict<Exchange> {
        self.fetch(&self.post(message), "")
    }

    /// Sends a message with one header set to this value, or left out.
    pub fn send_with(&self, message: &Value, name: &str, value: Option<&str>) -> Verdict<Exchange> {
        let mut post = self.post(message);
        post.headers.remove(name);
        match value {
            Some(value) => self.fetch(&post.with(name, value), &format!("{name}: {value}")),
            None => self.fetch(&post, &format!("no {name}")),
        }
    }

    /// Sends a request that must succeed.
    pub fn ask(&self, method: &str, params: Value) -> Verdict<Exchange> {
        self.send(&self.message(method, params))?.succeeded()
    }

    pub fn add(&self, name: &str, amount: u64) -> Verdict<Exchange> {
        let call = self.call("add", json!({"name": name, "amount": amount}));
        self.send(&call)?.succeeded()
    }

    pub fn new_tally(&self) -> Verdict<Tally> {
        self.new_tally_called(&word())
    }

    pub fn new_tally_called(&self, name: &str) -> Verdict<Tally> {
        let total = number();
        self.add(name, total)?;
        let name = name.into();
        Ok(Tally { name, total })
    }

    /// Reads a tally. Its total is `None` if there is no such tally.
    pub fn read(&self, name: &str) -> Verdict<(Option<u64>, Exchange)> {
        let read = self.send(&self.message("resources/read", json!({"uri": uri(name)})))?;
        if read.reply["error"]["code"] == -32602 {
            return Ok((None, read));
        }
        let read = read.succeeded()?;
        let text = read.result()["contents"][0]["text"].as_str();
        let total = text.and_then(|text| text.parse().ok());
        read.require(
            total.is_some(),
            "tallies",
            "a tally's text is its total, in digits",
        )?;
        Ok((total, read))
    }

    pub fn total(&self, name: &str) -> Verdict<Option<u64>> {
        Ok(self.read(name)?.0)
    }

    /// Requires that a tally has this total now. `cause` is the exchange that should have left it so.
    pub fn require_total(
        &self,
        name: &str,
        wanted: Option<u64>,
        cause: &Exchange,
        (rule, hint): (&str, &str),
    ) -> Verdict {
        let (total, read) = self.read(name)?;
        read.after(cause).require(total == wanted, rule, hint)
    }

    pub fn require_unchanged(&self, tally: &Tally, refusal: &Exchange) -> Verdict {
        let unchanged = ("refused-but-done", UNCHANGED);
        self.require_total(&tally.name, Some(tally.total), refusal, unchanged)
    }

    /// Returns the URIs of the user's tallies, in alphabetical order.
    pub fn list(&self) -> Verdict<(Vec<String>, Exchange)> {
        let listed = self.ask("resources/list", json!({}))?;
        let resources = listed.result()["resources"].as_array();
        let uris = resources.into_iter().flatten();
        let mut uris: Vec<String> = uris
            .map(|resource| resource["uri"].as_str().unwrap_or_default().into())
            .collect();
        uris.sort();
        Ok((uris, listed))
    }
}

/// Returns a body as a failure shows it. As on the page, `META` stands for the keys that every request has.
fn without_usual_meta(request: &Request) -> String {
    let mut message = request.value();
    let meta = &message["params"]["_meta"];
    if meta[VERSION_KEY] != MODERN || !meta[CAPABILITIES_KEY].is_object() {
        return request.body.clone();
    }
    request::remove_meta(&mut message, VERSION_KEY);
    request::remove_meta(&mut message, CAPABILITIES_KEY);
    match &mut message["params"]["_meta"] {
        meta if *meta == json!({}) => *meta = json!("META"),
        meta => meta["…"] = json!("META"),
    }
    message.to_string()
}
