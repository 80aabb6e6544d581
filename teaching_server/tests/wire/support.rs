use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use mcp_lab::client::{Client, ClientError, Settings};
use mcp_lab::prelude::*;
use mcp_lab::process::is_running;
use mcp_lab::rules::{Rules, Supplied};
use tempfile::TempDir;

/// A deadline that even a heavily loaded machine never reaches.
pub const AMPLE: Duration = Duration::from_secs(60);

/// A deadline for waits that are meant to run out.
pub const BRIEF: Duration = Duration::from_millis(100);

/// A folder for one server's logs.
pub struct Lab(TempDir);

impl Lab {
    pub fn new() -> Self {
        Self(TempDir::with_prefix("crème glacée ").unwrap())
    }

    pub fn path(&self, suffix: &str) -> std::path::PathBuf {
        self.0.path().join(format!("calls.jsonl{suffix}"))
    }

    pub fn server(&self, mode: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_teaching_server"));
        command.args(["--mode", mode, "--log"]).arg(self.path(""));
        command
    }

    /// A launched client, which has sent nothing yet.
    pub fn launch(&self, modes: &str, settings: Settings) -> Client {
        launch(self.server(modes), settings)
    }

    pub fn calls(&self) -> Vec<Value> {
        json_lines(&fs::read(self.path("")).unwrap())
    }

    pub fn wire(&self) -> Vec<Value> {
        json_lines(&fs::read(self.path(".wire")).unwrap())
    }

    pub fn grandchild(&self) -> u32 {
        fs::read_to_string(self.path(".grandchild"))
            .unwrap()
            .parse()
            .unwrap()
    }
}

pub fn json_lines(bytes: &[u8]) -> Vec<Value> {
    let lines = str::from_utf8(bytes).unwrap().lines();
    lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

pub fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

pub fn start(command: Command, rules: impl Rules + 'static) -> Client {
    let client = Client::start(command, Box::new(rules), &["word_count"]);
    client.unwrap().with_deadline(AMPLE)
}

/// Both tools are allowed, a purchase needs approval, and no deadline is in reach.
pub fn patient() -> Settings {
    Settings {
        needs_approval: vec!["place_purchase".into()],
        probe_deadline: AMPLE,
        deadline: AMPLE,
        ..Settings::allowing(&["word_count", "place_purchase"])
    }
}

pub fn launch(command: Command, settings: Settings) -> Client {
    let again = move || {
        let mut copy = Command::new(command.get_program());
        copy.args(command.get_args());
        copy
    };
    Client::launch(again, Box::new(Supplied), Box::new(Supplied), settings).unwrap()
}

pub fn connect(command: Command, rules: impl Rules + 'static) -> Client {
    let mut client = start(command, rules);
    client.initialize().unwrap();
    client
}

/// Asks for a count that should be 3.
pub fn count(client: &mut Client) -> Result<String, ClientError> {
    client.call_tool("word_count", json!({"text": "one two three"}))
}

pub fn assert_closes(client: &mut Client) {
    client.close();
    assert!(!is_running(client.server_id()));
}

pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + AMPLE;
    while !holds() {
        assert!(Instant::now() < deadline, "it never happened that {what}");
        thread::sleep(Duration::from_millis(10));
    }
}
