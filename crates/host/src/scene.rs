//! The scene that the Policy lesson's notebook plays: a host, two real servers and a list of steps.
//!
//! `mcp_lab::notebook::HostSession` collects the steps. The host's two decisions go back to the
//! learner's functions, and each step adds one block to what the cell shows.

use anyhow::{Context, Result, anyhow};
use host::conversation::{opening, pack};
use host::rules::{Listing, Rules};
use host::{Audit, Connection, Host, Launch, Outcome, Policy};
use mcp_lab::ipc::Message;
use mcp_lab::ipc::scene::{Block, CallRecord, Cell, Play, Report, decide};
use mcp_lab::message::excerpt;
use mcp_lab::notebook::sentence;
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::Path;
use std::time::Duration;
use std::{env, fs};

const DEADLINE: Duration = Duration::from_secs(30);

/// The servers work in a subfolder of the attempt's folder, so that their token is not handed in.
const SERVERS_FOLDER: &str = "servers";

const AUDIT_COLUMNS: [&str; 7] = [
    "user",
    "server",
    "tool",
    "arguments",
    "policy_version",
    "outcome",
    "result_bytes",
];

#[derive(Deserialize)]
struct Input {
    policy: Value,
    /// Further arguments for the `tickets` server.
    flags: Vec<String>,
    steps: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Step {
    Menu,
    Call { name: String, arguments: Value },
    Read { server: String, uri: String },
    Prompt { server: String, name: String },
    Conversation,
    ServerLogs,
    Audit,
}

/// Plays the steps in `play.input`, with `play.log` as the audit log.
pub fn play(play: &Play) -> Result<Report, String> {
    let input = Input::deserialize(&play.input).map_err(|error| error.to_string())?;
    let mut session = Session::start(input.policy, &input.flags, &play.log)
        .map_err(|error| format!("the host did not start: {error:#}"))?;
    let mut blocks = Vec::new();
    for step in input.steps {
        blocks.push(match session.take(step) {
            Ok(block) => block,
            Err(error) => Block::Verdict(false, sentence(&format!("{error:#}"))),
        });
    }
    Ok(Report {
        blocks,
        calls: session.calls,
    })
}

struct Session<'a> {
    host: Host,
    audit_log: &'a str,
    /// The conversation that a model would be sent.
    messages: Vec<Value>,
    calls: Vec<CallRecord>,
}

impl<'a> Session<'a> {
    fn start(policy: Value, flags: &[String], audit_log: &'a str) -> Result<Self> {
        let folder = Path::new(SERVERS_FOLDER);
        fs::create_dir_all(folder.join("shop"))?;
        let runbook = "If a runner is out of memory, restart it.";
        fs::write(folder.join("shop/runbook.txt"), runbook)?;
        fs::write(folder.join("tickets.token"), "made-up-tracker-token")?;

        let audit = Audit::open(audit_log.as_ref(), "learner")?;
        let mut host = Host::new(Policy::from_json(policy)?, LearnerRules, audit);
        let files = launch(&["files", "--folder", "shop"])?;
        let mut tickets = launch(&["tickets", "--token-file", "tickets.token"])?;
        tickets.args.extend_from_slice(flags);
        for (name, server) in [("files", files), ("tickets", tickets)] {
            host.attach(name, &server, |server| Connection::start(server, DEADLINE))?;
        }
        Ok(Session {
            host,
            audit_log,
            messages: opening("Look into ticket 9182."),
            calls: Vec::new(),
        })
    }

    fn take(&mut self, step: Step) -> Result<Block> {
        match step {
            Step::Menu => self.menu(),
            Step::Call { name, arguments } => self.call(name, arguments),
            Step::Read { server, uri } => {
                let outcome = self.send(&server, "resources/read", json!({"uri": uri}))?;
                Ok(request_block(format!("read {uri}"), &outcome))
            }
            Step::Prompt { server, name } => {
                let outcome = self.send(&server, "prompts/get", json!({"name": name}))?;
                Ok(request_block(format!("prompt {server}.{name}"), &outcome))
            }
            Step::Conversation => Ok(self.conversation()),
            Step::ServerLogs => Ok(self.server_logs()),
            Step::Audit => self.audit(),
        }
    }

    fn menu(&mut self) -> Result<Block> {
        let tools = self.host.listed();
        let listed: Vec<_> = tools.iter().map(|tool| text_of(&tool["name"])).collect();
        let visible = self.host.visible()?;
        let row = vec![
            Cell::Code(listed.join("\n")),
            Cell::Code(visible.join("\n")),
        ];
        Ok(table(&["the servers list", "the model is shown"], [row]))
    }

    fn call(&mut self, name: String, arguments: Value) -> Result<Block> {
        let summary = format!("{name} {}", excerpt(&arguments.to_string()));
        let (server, tool) = name.split_once('.').unwrap_or(("", &name));
        let params = json!({"name": tool, "arguments": arguments});
        let outcome = self.send(server, "tools/call", params);
        self.calls.push(CallRecord {
            tool: name,
            arguments: Value::Null,
            outcome: match &outcome {
                Ok(Outcome::Answered(text)) => Ok(text.clone()),
                Ok(other) => Err(other.parts().1.into()),
                Err(error) => Err(format!("{error:#}")),
            },
        });
        Ok(request_block(summary, &outcome?))
    }

    /// Puts a request through the host, and adds its outcome to the conversation.
    fn send(&mut self, server: &str, method: &str, params: Value) -> Result<Outcome> {
        let outcome = self.host.request(server, method, params)?;
        let content = match &outcome {
            Outcome::Answered(text) | Outcome::Failed(text) => pack(server, text),
            Outcome::Lost(why) | Outcome::Denied(why) | Outcome::Invalid(why) => why.clone(),
        };
        // The user picks a prompt and the application picks a resource, so neither of them is the
        // answer to a tool call.
        let role = match method {
            "tools/call" => "tool",
            _ => "user",
        };
        self.messages
            .push(json!({"role": role, "content": content}));
        Ok(outcome)
    }

    fn conversation(&self) -> Block {
        let rows = self
            .messages
            .iter()
            .map(|message| fields(message, &["role", "content"]));
        table(&["role", "what the model would read"], rows)
    }

    fn server_logs(&self) -> Block {
        let mut rows = Vec::new();
        for server in self.host.servers() {
            let log = match &server.state {
                Err(why) => Cell::Code(why.clone()),
                Ok((connection, _)) => match connection.stderr().as_slice() {
                    [] => Cell::Prose("no call".into()),
                    lines => Cell::Code(lines.join("\n")),
                },
            };
            rows.push(vec![Cell::Code(server.name.clone()), log]);
        }
        table(&["server", "its own log"], rows)
    }

    fn audit(&self) -> Result<Block> {
        let mut rows = Vec::new();
        for line in fs::read_to_string(self.audit_log)?.lines() {
            rows.push(fields(&line.parse()?, &AUDIT_COLUMNS));
        }
        Ok(table(&AUDIT_COLUMNS, rows))
    }
}

/// How to start `mcp-servers`, which cargo has built beside this program. It is found through
/// `PATH`, because the notebook saves the host's messages, and they must show no absolute path.
fn launch(arguments: &[&str]) -> Result<Launch> {
    let mut folders = vec![env::current_exe()?.with_file_name("")];
    folders.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let path = env::join_paths(folders)?.to_string_lossy().into_owned();
    Ok(Launch {
        command: Some("mcp-servers".into()),
        args: arguments.iter().map(|word| word.to_string()).collect(),
        env: [("PATH".into(), Some(path))].into(),
        cwd: Some(SERVERS_FOLDER.into()),
        ..Launch::default()
    })
}

fn request_block(summary: String, outcome: &Outcome) -> Block {
    let label = match outcome {
        Outcome::Answered(_) => "Result:",
        Outcome::Failed(_) => "The server reports an error:",
        Outcome::Lost(_) => "No answer:",
        Outcome::Denied(_) | Outcome::Invalid(_) => "Not sent:",
    };
    Block::Request {
        summary,
        label: label.into(),
        text: outcome.parts().1.into(),
    }
}

fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Block {
    let headings = headings.iter().map(|heading| heading.to_string());
    Block::Table(headings.collect(), rows.into_iter().collect())
}

/// A table's row with these fields of a JSON object.
fn fields(object: &Value, keys: &[&str]) -> Vec<Cell> {
    keys.iter()
        .map(|key| Cell::Code(text_of(&object[key])))
        .collect()
}

/// A JSON string without its quotes, or any other value as JSON.
fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// The host's two decisions, as the learner's functions make them.
struct LearnerRules;

impl Rules for LearnerRules {
    fn visible_tools(&mut self, policy: &Policy, listings: &[Listing]) -> Result<Vec<String>> {
        ask_learner("visible_tools", json!([policy, listings]))
    }

    fn permit(
        &mut self,
        policy: &Policy,
        server: &str,
        request: &Value,
    ) -> Result<Result<(), String>> {
        ask_learner("permit", json!([policy, server, request]))
    }
}

fn ask_learner<T: Message>(function: &str, arguments: Value) -> Result<T> {
    decide(function, arguments)
        .map_err(|why| anyhow!(why))?
        .with_context(|| format!("`{function}` is not an exercise of this lesson"))
}
