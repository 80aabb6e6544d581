//! The cells of the Policy lesson: a real host, with the real `files` and `tickets` servers.
//!
//! The host is the program `policy-host`, and a session with it is one scene. A cell lists the
//! steps of the scene by calling the methods of a [`HostSession`], and `close` plays them.

use super::panel::{Panel, Tone, sentence};
use super::scenes::{Scenes, draw_blocks, outcome_json};
use super::{Lab, build_programs};
use crate::ipc::scene::Play;
use serde_json::{Value, json};

/// The learner's functions that the host asks for.
const FUNCTIONS: [&str; 2] = ["visible_tools", "permit"];

/// The steps that a host is to take. Nothing runs until [`HostSession::close`] is called.
#[must_use = "end a session with `.close()`, which runs its steps"]
pub struct HostSession {
    scenes: Scenes,
    play: Play,
    steps: Vec<Value>,
}

impl Lab {
    /// Prepares a host that enforces `policy` on two servers, `files` and `tickets`. The `flags`
    /// are added to the command line of `tickets`.
    pub fn host(&self, policy: &Value, flags: &[&str]) -> HostSession {
        self.companion.ran("lab.host");
        let program = build_programs(["policy-host", "mcp-servers"]).map(|[host, _]| host);
        HostSession {
            scenes: self.scenes_of(program),
            play: Play {
                scene: "session".into(),
                input: json!({"policy": policy, "flags": flags}),
                log: format!("audit-{:02}.jsonl", self.next_server_number()),
            },
            steps: Vec::new(),
        }
    }
}

impl HostSession {
    /// Shows the tools that the servers list, beside those that the model is shown.
    pub fn menu(&mut self) {
        self.steps.push(json!("menu"));
    }

    /// Calls a tool. Its `name` has the form `server.tool`.
    pub fn call(&mut self, name: &str, arguments: Value) {
        let step = json!({"call": {"name": name, "arguments": arguments}});
        self.steps.push(step);
    }

    /// Reads one of a server's resources.
    pub fn read(&mut self, server: &str, uri: &str) {
        let step = json!({"read": {"server": server, "uri": uri}});
        self.steps.push(step);
    }

    /// Fetches one of a server's prompts.
    pub fn prompt(&mut self, server: &str, name: &str) {
        let step = json!({"prompt": {"server": server, "name": name}});
        self.steps.push(step);
    }

    /// Shows the messages that a model would be sent.
    pub fn conversation(&mut self) {
        self.steps.push(json!("conversation"));
    }

    /// Shows each server's own log of the requests that reached it.
    pub fn server_logs(&mut self) {
        self.steps.push(json!("server_logs"));
    }

    /// Shows the host's audit log, as it is on disk.
    pub fn audit(&mut self) {
        self.steps.push(json!("audit"));
    }

    /// Starts the host and its servers, takes the steps, ends them all, and shows what happened.
    pub fn close(mut self) -> Panel {
        self.play.input["steps"] = self.steps.into();
        let functions = &self.scenes.functions;
        let played = functions
            .authors(&FUNCTIONS)
            .and_then(|authors| Ok((authors, self.scenes.run(&self.play).report?)));
        let (authors, report) = match played {
            Ok(played) => played,
            Err(why) => return Panel::default().verdict(Tone::Bad, &sentence(&why)),
        };
        for call in &report.calls {
            // The arguments are left to the audit log, where their secrets are redacted.
            functions.companion.record(json!({
                "kind": "call",
                "tool": call.tool,
                "outcome": outcome_json(&call.outcome),
                "functions_pass": authors.failing.is_empty(),
            }));
        }
        draw_blocks(&report.blocks).caution(&authors)
    }
}
