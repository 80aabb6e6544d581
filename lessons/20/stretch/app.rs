//! A pretend AI app that talks to the learner's server. It sends raw requests, so that it can call
//! a tool which the server does not list.

use mcp_lab::client::{Client, ClientError};
use mcp_lab::driver::{Failure, Program, Status};
use mcp_lab::prelude::{Value, json};
use mcp_lab::rules::Supplied;
use std::time::Duration;

const DEADLINE: Duration = Duration::from_secs(20);
const INTERNAL_ERROR: i64 = -32603;

pub const WORK_TOOLS: [&str; 4] = ["look", "go_to", "pick_up", "put_in_bin"];

/// A tool, and the object to name if it takes one.
pub type Step = (&'static str, Option<&'static str>);

pub const LOOK: Step = ("look", None);
pub const TO_RED: Step = ("go_to", Some("red block"));
pub const TO_BLUE: Step = ("go_to", Some("blue block"));
pub const TO_GREEN: Step = ("go_to", Some("green block"));
pub const TIDY_UP: [Step; 8] = [
    LOOK,
    TO_RED,
    ("pick_up", Some("red block")),
    ("put_in_bin", None),
    TO_BLUE,
    ("pick_up", Some("blue block")),
    ("put_in_bin", None),
    LOOK,
];

pub fn wrong<T>(rule: &str, hint: impl Into<String>) -> Result<T, Failure> {
    Err(Failure::wrong(rule, hint))
}

pub struct App(Client);

impl App {
    /// Starts a new server, with a new room and no calls made.
    pub fn connect() -> Result<App, Failure> {
        let server = Program::start(&[], &[("MCP_LAB_NO_LIVE_VIEW", "1")])?;
        let mut app =
            App(Client::over(Box::new(server), Box::new(Supplied), &[]).with_deadline(DEADLINE));
        app.0.agree().map_err(|error| app.failure_for(error))?;
        Ok(app)
    }

    /// The tool's text: `Ok` if the call was carried out, and `Err` if it was refused.
    pub fn call(&mut self, name: &str, args: &Value) -> Result<Result<String, String>, Failure> {
        let reply = self.request("tools/call", json!({"name": name, "arguments": args}))?;
        let text = match &reply {
            Ok(result) => result["content"][0]["text"].as_str().unwrap_or_default(),
            Err((_, message)) => message,
        };
        if text.contains("the guard is not written yet") {
            let message = "not written yet (finish the guard first: `check 20`)";
            Err(Failure::new(Status::NotWritten, "runs", message))
        } else if text.contains(mcp_lab::attempt::LOOK_FOR_A_LOOP) {
            Err(Failure::new(Status::TimedOut, "runs", text))
        } else if matches!(reply, Err((INTERNAL_ERROR, _))) || text.contains("the guard crashed") {
            Err(Failure::new(Status::Crashed, "runs", text))
        } else if reply.as_ref().is_ok_and(|result| result["isError"] != true) {
            Ok(Ok(text.into()))
        } else {
            Ok(Err(text.into()))
        }
    }

    pub fn take(&mut self, (tool, object): Step) -> Result<Result<String, String>, Failure> {
        let args = object.map_or(json!({}), |object| json!({"object": object}));
        self.call(tool, &args)
    }

    /// Takes a step that every correct server allows, and fails the check if it is refused. So a
    /// server cannot pass by refusing everything.
    pub fn take_allowed(&mut self, step: Step) -> Result<String, Failure> {
        self.take(step)?.or_else(|reason| {
            let message = format!("an honest app's {} must work, but it got: {reason}", step.0);
            wrong("honest", message)
        })
    }

    /// What the server lists under `tools` or `resources`.
    pub fn list(&mut self, kind: &str) -> Result<Vec<Value>, Failure> {
        let result = self
            .request(&format!("{kind}/list"), json!({}))?
            .unwrap_or_default();
        Ok(result[kind].as_array().cloned().unwrap_or_default())
    }

    /// The reply's `result`, or its error's code and message.
    pub fn request(
        &mut self,
        method: &str,
        params: Value,
    ) -> Result<Result<Value, (i64, String)>, Failure> {
        match self.0.request(method, params) {
            Ok(result) => Ok(Ok(result)),
            Err(ClientError::Server { code, message }) => Ok(Err((code, message))),
            Err(error) => Err(self.failure_for(error)),
        }
    }

    fn failure_for(&self, error: ClientError) -> Failure {
        let printed = match error {
            ClientError::Deadline(_) => {
                let message = format!("no answer in {DEADLINE:?}. Look for a loop that never ends");
                return Failure::new(Status::TimedOut, "runs", message);
            }
            ClientError::Disconnected(_) => {
                let mut message =
                    "the server stopped. It must refuse a call and keep running".to_string();
                if let Some(line) = self.0.stderr().trim_end().lines().next_back() {
                    message += &format!(". The last thing that it said: {line}");
                }
                return Failure::new(Status::Crashed, "runs", message);
            }
            ClientError::NotJson(line) => line,
            ClientError::Refused(_) => {
                let last = self
                    .0
                    .wire_log()
                    .last()
                    .and_then(|entry| entry["text"].as_str());
                last.unwrap_or_default().into()
            }
            other => return Failure::wrong("stdout", other.to_string()),
        };
        let start: String = printed.trim_end().chars().take(60).collect();
        let hint = format!(
            "the server printed \"{start}\" where only MCP messages may go. Change println! to eprintln!"
        );
        Failure::wrong("stdout", hint)
    }
}
