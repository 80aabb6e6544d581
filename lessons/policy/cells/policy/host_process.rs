//! The line to `policy-host`, which comes back to the learner's functions for each decision.

use crate::ipc::host::{Reply, Start};
use crate::ipc::{Message, Peer};
use crate::notebook::{Lab, programs};
use crate::prelude::{Value, json};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

/// Longer than the host waits for a server, so that its own message gets through.
const TIMEOUT: Duration = Duration::from_secs(150);

pub(super) struct HostProcess(Peer);

impl HostProcess {
    pub fn start(lab: &Lab, policy: &Value, flags: &[&str]) -> Result<HostProcess, String> {
        // One folder down, so that the token is not handed in with the evidence.
        let folder = &lab.folder().join("servers");
        let start = || {
            let [host, _] = programs(["policy-host", "mcp-servers"])?;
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
            Ok::<_, Box<dyn std::error::Error>>(Peer::start(command, TIMEOUT)?)
        };
        let mut host =
            HostProcess(start().map_err(|error| format!("the host did not start: {error}"))?);
        let tickets = [&["tickets", "--token-file", "tickets.token"], flags].concat();
        let config = json!({"mcpServers": {
            "files": {"command": "mcp-servers", "args": ["files", "--folder", "shop"]},
            "tickets": {"command": "mcp-servers", "args": tickets},
        }});
        let start = Start {
            config,
            policy: policy.clone(),
            audit: format!("../audit-{:02}.jsonl", lab.next_server_number()),
            user: "learner".into(),
            task: "Look into ticket 9182.".into(),
        };
        host.ask(lab, &start)?;
        Ok(host)
    }

    pub fn ask(&mut self, lab: &Lab, message: &impl Message) -> Result<Reply, String> {
        let mut reply = self.0.ask(message);
        loop {
            match reply.map_err(|why| format!("the host stopped: {why}"))? {
                Reply::Decide {
                    function,
                    arguments,
                } => {
                    let returned = lab.run_own(&function, arguments.into());
                    reply = self.0.ask(&returned.map_err(|none| none.detail));
                }
                Reply::Error(why) => return Err(why),
                answer => return Ok(answer),
            }
        }
    }
}
