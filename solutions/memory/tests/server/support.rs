use mcp_lab::prelude::*;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};

pub const SOLUTION: &str = env!("CARGO_BIN_EXE_personal-memory-solution");
pub const HANDSHAKE: &str = "2025-11-25";
pub const NO_HANDSHAKE: &str = "2026-07-28";
pub const ERAS: [&str; 2] = [HANDSHAKE, NO_HANDSHAKE];

/// A store that does not exist yet, in a folder that goes when this does.
pub struct Scratch {
    pub store: PathBuf,
    pub folder: tempfile::TempDir,
}

impl Scratch {
    pub fn new() -> Scratch {
        let folder = tempfile::tempdir().unwrap();
        let store = folder.path().join("my mémoire/memory.db");
        Scratch { store, folder }
    }

    pub fn command(&self, flags: &[&str]) -> Command {
        command(SOLUTION, &self.store, flags)
    }

    pub fn host(&self) -> Host {
        Host::start(self.command(&[]), HANDSHAKE, json!({}))
    }

    pub fn sql(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(&self.store).unwrap()
    }

    pub fn count(&self) -> i64 {
        let count = "SELECT count(*) FROM entries";
        self.sql().query_row(count, [], |row| row.get(0)).unwrap()
    }
}

pub fn command(program: &str, store: &Path, flags: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.arg("--store").arg(store).args(flags);
    command
}

/// The message of a program that must refuse to start.
pub fn complaint(mut command: Command) -> String {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().unwrap();
    let stderr = String::from_utf8(stderr).unwrap();
    assert_eq!((status.code(), stdout.len()), (Some(2), 0), "{stderr}");
    stderr
}

/// Killed with SIGKILL when dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// A server on a free port, and its URL.
pub fn listen(mut command: Command) -> (Process, String) {
    let command = command.args(["--http", "0"]).stderr(Stdio::piped());
    let mut server = Process(command.spawn().unwrap());
    let mut line = String::new();
    let mut stderr = BufReader::new(server.0.stderr.as_mut().unwrap());
    stderr.read_line(&mut line).unwrap();
    let (_, url) = line.trim().split_once("listening on ").expect(&line);
    (server, url.into())
}

/// Raw JSON on stdio.
pub struct Host {
    server: Process,
    replies: BufReader<ChildStdout>,
    meta: Option<Value>,
    next_id: u64,
    /// The result of `initialize` or `server/discover`.
    pub hello: Value,
}

impl Host {
    pub fn start(mut command: Command, version: &str, capabilities: Value) -> Host {
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = Process(command.stderr(Stdio::null()).spawn().unwrap());
        let replies = BufReader::new(server.0.stdout.take().unwrap());
        let mut host = Host {
            server,
            replies,
            meta: None,
            next_id: 0,
            hello: Value::Null,
        };
        let info = json!({"name": "test", "version": "1"});
        if version == NO_HANDSHAKE {
            host.meta = Some(json!({
                "io.modelcontextprotocol/protocolVersion": version,
                "io.modelcontextprotocol/clientCapabilities": capabilities,
                "io.modelcontextprotocol/clientInfo": info,
            }));
            host.hello = host.request("server/discover", json!({}))["result"].take();
        } else {
            let hello = json!({"protocolVersion": version, "capabilities": capabilities, "clientInfo": info});
            host.hello = host.request("initialize", hello)["result"].take();
            host.send(json!({"method": "notifications/initialized"}));
        }
        host
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.send_line(&message.to_string());
    }

    pub fn send_line(&mut self, message: &str) {
        let stdin = self.server.0.stdin.as_mut().unwrap();
        stdin.write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect("the server is alive, and writes only JSON")
    }

    /// Gives the next message, which may be a request of the server's own.
    pub fn request(&mut self, method: &str, mut params: Value) -> Value {
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        self.next_id += 1;
        self.send(json!({"id": self.next_id, "method": method, "params": params}));
        self.receive()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    pub fn read(&mut self, uri: &str) -> Value {
        self.request("resources/read", json!({"uri": uri}))
    }

    pub fn save(&mut self, text: &str) -> String {
        text_of(&self.call("memory_save", json!({"text": text, "kind": "semantic"}))).into()
    }

    /// The texts of the matches, best first.
    pub fn search(&mut self, query: &str) -> Vec<String> {
        let reply = self.call("memory_search", json!({"query": query}));
        let matches = reply["result"]["structuredContent"]["matches"].as_array();
        let matches = matches.unwrap_or_else(|| panic!("{reply}")).iter();
        matches
            .map(|entry| entry["text"].as_str().unwrap().into())
            .collect()
    }
}

pub fn text_of(reply: &Value) -> &str {
    let text = reply["result"]["content"][0]["text"].as_str();
    text.unwrap_or_else(|| panic!("{reply}"))
}

pub fn refusal_of(reply: &Value) -> &str {
    assert_eq!(reply["result"]["isError"], true, "{reply}");
    text_of(reply)
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in: {text}");
}
