use mcp_lab::prelude::*;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use teaching_server::era;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_teaching_http");

pub struct Servers {
    child: Child,
    pub folder: TempDir,
    /// Those of shop, sign-in, recipes and rogue.
    pub urls: Vec<String>,
}

impl Servers {
    pub fn start(modes: &str) -> Servers {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(PROGRAM);
        command.args(["--mode", modes, "--log", "log"]);
        command.current_dir(&folder).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let url = |line: String| line.split_once(' ').unwrap().1.to_string();
        let urls = lines.take(4).map(|line| url(line.unwrap())).collect();
        Servers {
            child,
            folder,
            urls,
        }
    }

    pub fn shop(&self) -> &str {
        &self.urls[0]
    }

    pub fn issuer(&self) -> &str {
        &self.urls[1]
    }

    fn entries(&self, file: &str) -> Vec<Value> {
        let log = std::fs::read_to_string(self.folder.path().join(file)).unwrap();
        let entries = log.lines().map(|line| line.parse::<Value>().unwrap());
        entries.filter(|entry| entry["version"] == 1).collect()
    }

    /// The name of each tool that ran.
    pub fn ran(&self) -> Vec<String> {
        let name = |call: &Value| call["name"].as_str().unwrap().into();
        self.entries("log").iter().map(name).collect()
    }

    /// Each message that went `in` to a server, or `out` of one.
    pub fn messages(&self, direction: &str) -> Vec<String> {
        let mut entries = self.entries("log.wire");
        entries.retain(|entry| entry["direction"] == direction);
        let whole = |entry: &Value| format!("{} {}", entry["head"], entry["text"]);
        entries.iter().map(whole).collect()
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

pub struct Answer(pub String);

impl Answer {
    pub fn status(&self) -> u16 {
        self.0[9..12].parse().unwrap()
    }

    pub fn header(&self, name: &str) -> &str {
        let start = format!("{name}: ");
        let mut lines = self.0.lines();
        lines
            .find_map(|line| line.strip_prefix(&start))
            .unwrap_or("")
    }

    pub fn json(&self) -> Value {
        let (_, body) = self.0.split_once("\r\n\r\n").unwrap();
        body.parse().unwrap_or_default()
    }
}

pub fn address(url: &str) -> &str {
    url.split('/').nth(2).unwrap()
}

pub fn send_raw(url: &str, bytes: &[u8]) -> Answer {
    let mut stream = TcpStream::connect(address(url)).unwrap();
    let mut text = String::new();
    stream.write_all(bytes).unwrap();
    stream.read_to_string(&mut text).unwrap();
    Answer(text)
}

/// `headers` has a line for each.
pub fn send(method: &str, url: &str, headers: &str, body: &str) -> Answer {
    let host = address(url);
    let length = body.len();
    let path = url.split_once(host).unwrap().1;
    let headers: String = headers.lines().map(|line| format!("{line}\r\n")).collect();
    let head = format!("{method} {path} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {length}");
    send_raw(url, format!("{head}\r\n{headers}\r\n{body}").as_bytes())
}

pub fn call_body(tool: &str) -> String {
    let arguments = match tool {
        "word_count" => json!({"text": "one two"}),
        _ => json!({"flavor": "mint", "tubs": 2}),
    };
    era::request(
        1,
        "tools/call",
        json!({"name": tool, "arguments": arguments}),
    )
    .to_string()
}

pub const MIRRORS: &str = "MCP-Protocol-Version: 2026-07-28\nMcp-Method: tools/call";

pub fn call(url: &str, tool: &str, more_headers: &str) -> Answer {
    let headers = format!("{MIRRORS}\nMcp-Name: {tool}\n{more_headers}");
    send("POST", url, &headers, &call_body(tool))
}
