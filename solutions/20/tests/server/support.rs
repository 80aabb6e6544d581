use grader::{Exam, Grader, Kit, Options};
use mcp_lab::prelude::*;
use mcp_lab::process::ChildProcess;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use tempfile::TempDir;

pub const SOLUTION: &str = env!("CARGO_BIN_EXE_robo-helper-solution");
pub const STRETCH_SOLUTION: &str = env!("CARGO_BIN_EXE_robo-helper-stretch-solution");
pub const KNOWN: &str = env!("CARGO_BIN_EXE_robo-helper-known");

pub static GRADER: LazyLock<Grader> =
    LazyLock::new(|| Grader::new(Kit::at(&in_kit("")).unwrap()).unwrap());

pub fn in_kit(path: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    root.unwrap().join(path)
}

pub fn read(path: &str) -> String {
    std::fs::read_to_string(in_kit(path)).unwrap()
}

pub fn known(version: &str) -> Command {
    let mut command = Command::new(KNOWN);
    command.env("KNOWN", version);
    command
}

pub fn solution(args: &[&str]) -> Command {
    let mut command = Command::new(SOLUTION);
    command.args(args);
    command
}

/// Its stdout, once it has succeeded.
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{command:?}\n{stdout}\n{stderr}");
    stdout
}

/// A program with a folder of its own, so that no test touches the kit's live view.
pub struct Running {
    pub child: ChildProcess,
    pub folder: TempDir,
    unread: Vec<u8>,
}

fn deadline() -> Instant {
    Instant::now() + Duration::from_secs(120)
}

impl Running {
    pub fn start(mut command: Command) -> Running {
        let folder = TempDir::new().unwrap();
        command.env("MCP_LAB_DESK", folder.path()).current_dir("/");
        let child = ChildProcess::spawn(command).unwrap();
        let unread = Vec::new();
        Running {
            child,
            folder,
            unread,
        }
    }

    pub fn connected(command: Command) -> Running {
        let mut server = Running::start(command);
        server.request("initialize", hello("2025-11-25"));
        server.send(br#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        server
    }

    pub fn send(&mut self, line: &[u8]) {
        let line = [line, b"\n"].concat();
        self.child.write_all(&line, deadline()).unwrap();
    }

    pub fn line(&mut self) -> String {
        loop {
            if let Some(end) = self.unread.iter().position(|&byte| byte == b'\n') {
                let line = String::from_utf8(self.unread.drain(..=end).collect()).unwrap();
                return line.trim_end().into();
            }
            self.unread.extend(self.child.read(deadline()).unwrap());
        }
    }

    pub fn reply(&mut self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(message(1, method, params).as_bytes());
        self.reply()
    }

    /// The result's text: `Err` when it has `isError`.
    pub fn call(&mut self, name: &str, args: Value) -> Result<String, String> {
        outcome(&self.request("tools/call", json!({"name": name, "arguments": args})))
    }
}

pub fn hello(version: &str) -> Value {
    let me = json!({"name": "test", "version": "1"});
    json!({"protocolVersion": version, "capabilities": {}, "clientInfo": me})
}

pub fn message(id: usize, method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string()
}

pub fn outcome(reply: &Value) -> Result<String, String> {
    let text = reply["result"]["content"][0]["text"].as_str();
    let text = text.unwrap_or_else(|| panic!("not a tool's result: {reply}"));
    if reply["result"]["isError"] == true {
        Err(text.into())
    } else {
        Ok(text.into())
    }
}

pub fn stretch_exam() -> Exam<'static> {
    let lesson = GRADER.kit.course.lesson("20-stretch").unwrap();
    GRADER.exam(lesson, &Options::default()).unwrap()
}
