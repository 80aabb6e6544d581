//! The real `rover`, against a mock endpoint on a port of its own.

mod attaching;
mod configuration;
mod endpoint;
mod odd_servers;
mod other_servers;
mod tasks;

use serde_json::{Value, json};
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use tiny_http::{Header, Response, Server};

const ROVER: &str = env!("CARGO_BIN_EXE_rover-solution");
const KEY: &str = "key-for-the-mock";
const KILLED: i32 = -1;

struct Desk(tempfile::TempDir);

struct Run {
    code: i32,
    /// Its stdout, and then its stderr.
    shown: String,
    /// What the endpoint was sent.
    requests: Vec<Value>,
}

impl Desk {
    fn new() -> Desk {
        Desk(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl ToString) {
        fs::write(self.path(name), contents.to_string()).unwrap();
    }

    /// Writes a configuration and a policy for one server, and returns the flags that name them.
    fn attach(&self, server: &str, launch: Value, tools: &[&str]) -> [&'static str; 4] {
        self.write("servers.json", json!({"mcpServers": {server: launch}}));
        self.write(
            "policy.json",
            json!({"version": 1, "policy_version": "test", "servers": {server: {"tools": tools}}}),
        );
        ["--config", "servers.json", "--policy", "policy.json"]
    }

    fn notes(&self) -> Value {
        fs::read_to_string(self.path("notes.json")).map_or(json!([]), |text| text.parse().unwrap())
    }

    fn audited(&self, key: &str) -> Value {
        let log = fs::read_to_string(self.path("audit.jsonl")).unwrap();
        log.lines()
            .map(|line| line.parse::<Value>().unwrap()[key].take())
            .collect()
    }

    fn rover(&self, endpoint: &str, flags: &[&str]) -> Run {
        let mut rover = Command::new(ROVER);
        rover
            .args(["a task", "--desk", ".", "--endpoint", endpoint])
            .args(flags);
        Run::of(rover.current_dir(&self.0).env("ROVER_API_KEY", KEY))
    }

    /// The endpoint gives these statuses and bodies in order. After those it never answers.
    fn against(&self, replies: Vec<(u16, Value)>, flags: &[&str]) -> Run {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let endpoint = format!("http://{}/v1/", server.server_addr());
        let listening = server.clone();
        let mock = std::thread::spawn(move || {
            let mut requests = Vec::new();
            let mut replies = replies.into_iter();
            let mut unanswered = Vec::new();
            for mut request in listening.incoming_requests() {
                assert_eq!(request.url(), "/v1/chat/completions");
                assert!(
                    request
                        .headers()
                        .iter()
                        .any(|header| header.value == format!("Bearer {KEY}"))
                );
                requests.push(serde_json::from_reader(request.as_reader()).unwrap());
                match replies.next() {
                    Some((status, body)) => {
                        let wait: Header = "Retry-After: 7".parse().unwrap();
                        request
                            .respond(
                                Response::from_string(body.to_string())
                                    .with_status_code(status)
                                    .with_header(wait),
                            )
                            .unwrap();
                    }
                    None => unanswered.push(request),
                }
            }
            requests
        });
        let run = self.rover(&endpoint, flags);
        server.unblock();
        Run {
            requests: mock.join().unwrap(),
            ..run
        }
    }
}

impl Run {
    fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let shown = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        Run {
            code: output.status.code().unwrap_or(KILLED),
            shown,
            requests: Vec::new(),
        }
    }

    #[track_caller]
    fn ended(&self, code: i32, phrases: &[&str]) {
        let complete = phrases.iter().all(|phrase| self.shown.contains(phrase));
        assert!(
            self.code == code && complete,
            "exit {}:\n{}",
            self.code,
            self.shown
        );
    }

    /// What the model was told of each call.
    fn results(&self) -> Vec<&str> {
        let messages = self.requests.last().unwrap()["messages"]
            .as_array()
            .unwrap()
            .iter();
        messages
            .filter(|message| message["role"] == "tool")
            .map(|message| message["content"].as_str().unwrap())
            .collect()
    }
}

/// A server of the handshake's era, which lists `tools` and runs `on_call` for each call.
/// `ON_PROBE` and `ON_HELLO`, in its `env`, change how it opens.
fn shell_server(tools: &[&str], on_call: &str) -> Value {
    let tools: Value = tools
        .iter()
        .map(|name| json!({"name": name, "inputSchema": {"type": "object"}}))
        .collect();
    let script = r#"
        reply() { printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"; }
        refuse() { reply '"error":{"code":'$1',"message":"no"}'; }
        : "${ON_PROBE=refuse -32601}"
        echo >> starts
        while read -r line; do
            id=${line#*\"id\":}; id=${id%%,*}
            case $line in
                *server/discover*) eval "$ON_PROBE" ;;
                *'"initialize"'*) eval "$ON_HELLO"; reply '"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"sh","version":"1"}}' ;;
                *tools/list*) reply "\"result\":{\"tools\":$TOOLS}" ;;
                *tools/call*) eval "$ON_CALL" ;;
            esac
        done"#;
    json!({"command": "sh", "args": ["-c", script], "env": {"TOOLS": tools.to_string(), "ON_CALL": on_call, "ITS_TOKEN": "its-own-token"}})
}

fn asks(calls: &[(&str, &str)]) -> (u16, Value) {
    let calls = calls.iter().map(|(name, arguments)| json!({"type": "function", "function": {"name": name, "arguments": arguments}}));
    (
        200,
        json!({"choices": [{"message": {"role": "assistant", "tool_calls": calls.collect::<Value>()}}]}),
    )
}

fn says(words: &str) -> (u16, Value) {
    (
        200,
        json!({"choices": [{"message": {"role": "assistant", "content": words}}]}),
    )
}
