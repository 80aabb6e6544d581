//! The line to `policy-host`, which comes back to the learner's functions for each decision.

use crate::cargo::Build;
use crate::notebook::{Lab, text};
use crate::prelude::{Value, json};
use crate::process::ChildProcess;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{env, fs};

/// Longer than the host waits for a server, so that its own message gets through.
const PATIENCE: Duration = Duration::from_secs(150);

pub(super) struct HostProcess(ChildProcess);

impl HostProcess {
    pub fn start(lab: &Lab, policy: &Value, flags: &[&str]) -> Result<HostProcess, String> {
        // One folder down, so that the token is not handed in with the evidence.
        let folder = &Path::new(text(&lab.attempt["folder"])).join("servers");
        let start = || {
            let host = build()?;
            fs::create_dir_all(folder.join("shop"))?;
            fs::write(
                folder.join("shop/runbook.txt"),
                "If a runner is out of memory, restart it.",
            )?;
            fs::write(folder.join("tickets.token"), "made-up-tracker-token")?;
            // The notebook saves what it shows, so the host is given no absolute path to repeat.
            let usual = env::var_os("PATH").unwrap_or_default();
            let path = env::join_paths(
                host.parent()
                    .map(PathBuf::from)
                    .into_iter()
                    .chain(env::split_paths(&usual)),
            )?;
            let mut command = Command::new(&host);
            command.current_dir(folder).env("PATH", path);
            Ok::<_, Box<dyn std::error::Error>>(ChildProcess::spawn(command)?)
        };
        let mut host =
            HostProcess(start().map_err(|error| format!("the host did not start: {error}"))?);
        let tickets = [&["tickets", "--token-file", "tickets.token"], flags].concat();
        let config = json!({"mcpServers": {
            "files": {"command": "mcp-servers", "args": ["files", "--folder", "shop"]},
            "tickets": {"command": "mcp-servers", "args": tickets},
        }});
        let audit = format!(
            "../audit-{:02}.jsonl",
            lab.servers_started.fetch_add(1, Ordering::Relaxed) + 1
        );
        host.ask(lab, json!({"config": config, "policy": policy, "audit": audit, "user": "learner", "task": "Look into ticket 9182."}))?;
        Ok(host)
    }

    pub fn ask(&mut self, lab: &Lab, mut message: Value) -> Result<Value, String> {
        loop {
            let mut reply = self.exchange(&message)?;
            let arguments = reply["arguments"].take();
            message = match (reply["function"].as_str(), reply["error"].as_str()) {
                (Some(function), _) => lab
                    .companion
                    .call(function, arguments)
                    .unwrap_or_else(|none| json!({"no_answer": none.detail})),
                (_, Some(error)) => return Err(error.into()),
                _ => return Ok(reply["ok"].take()),
            };
        }
    }

    fn exchange(&mut self, message: &Value) -> Result<Value, String> {
        let deadline = Instant::now() + PATIENCE;
        let mut line = Vec::new();
        let mut progress = self
            .0
            .write_all(format!("{message}\n").as_bytes(), deadline);
        while progress.is_ok() && !line.ends_with(b"\n") {
            progress = self.0.read(deadline).map(|bytes| line.extend(bytes));
        }
        serde_json::from_slice(&line).map_err(|_| {
            self.0.close();
            format!("the host stopped: {}", self.0.stderr().trim())
        })
    }
}

/// Has cargo bring the host and its servers up to date, and returns the host's path.
fn build() -> Result<PathBuf, Box<dyn std::error::Error>> {
    let kit = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    let build = Build::run(kit, &["--bin", "mcp-servers", "--bin", "policy-host"])?;
    Ok(build.program("policy-host")?)
}
