//! The real programs, first on the raw wire and then behind the host.

mod behind_the_host;
mod files;
mod notes;
mod protocol;

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

const PROGRAM: &str = env!("CARGO_BIN_EXE_mcp-servers");
const HANDSHAKE_ERA: &str = "2025-06-18";
const DISCOVERY_ERA: &str = "2026-07-28";

struct Wire {
    child: Child,
    output: BufReader<ChildStdout>,
    era: &'static str,
}

impl Wire {
    fn open(folder: &Path, arguments: &[&str], era: &'static str) -> Wire {
        let mut command = Command::new(PROGRAM);
        command.args(arguments).current_dir(folder);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut wire = Wire { child, output, era };
        if era == HANDSHAKE_ERA {
            let hello = json!({"protocolVersion": era, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
            assert_eq!(
                wire.ask("initialize", hello)["result"]["protocolVersion"],
                era
            );
            wire.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        }
        wire
    }

    fn send(&mut self, message: impl std::fmt::Display) {
        self.child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(format!("{message}\n").as_bytes())
            .unwrap();
    }

    fn ask(&mut self, method: &str, mut params: Value) -> Value {
        if self.era == DISCOVERY_ERA {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": self.era,
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        self.send(json!({"jsonrpc": "2.0", "id": fresh_id(), "method": method, "params": params}));
        self.receive()
    }

    fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    /// The tool's text, as an `Err` if it has `isError`.
    fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let reply = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        let text = reply["result"]["content"][0]["text"]
            .as_str()
            .unwrap_or_else(|| panic!("{reply}"))
            .into();
        if reply["result"]["isError"] == true {
            Err(text)
        } else {
            Ok(text)
        }
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn fresh_id() -> u64 {
    static LAST: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
    LAST.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
}

#[track_caller]
fn fails_with(outcome: Result<String, String>, words: &str) {
    assert!(
        outcome.as_ref().is_err_and(|why| why.contains(words)),
        "{outcome:?}"
    );
}
