//! The only way to reach a server. Each request is permitted, validated and logged before it is
//! sent.

use crate::connection::{Connection, Failure};
use crate::rules::{Listing, Rules};
use crate::secrets::Secrets;
use crate::{Audit, Launch, Outcome, Policy, check_arguments};
use anyhow::Result;
use serde_json::{Value, json};

/// A policy, the servers that it applies to, and the audit log.
pub struct Host {
    pub policy: Policy,
    servers: Vec<Server>,
    rules: Box<dyn Rules>,
    audit: Audit,
    secrets: Secrets,
}

/// One server that has been attached to a [`Host`].
pub struct Server {
    pub name: String,
    /// Its connection and the tools that it listed, or why it has none.
    pub state: Result<(Connection, Vec<Value>), String>,
    command: String,
}

impl Host {
    pub fn new(policy: Policy, rules: impl Rules + 'static, audit: Audit) -> Host {
        Host {
            policy,
            servers: Vec::new(),
            rules: Box::new(rules),
            audit,
            secrets: Secrets::default(),
        }
    }

    /// Connects to a server and lists its tools. If that fails, the server is kept with the reason.
    pub fn attach(
        &mut self,
        name: &str,
        launch: &Launch,
        connect: impl FnOnce(&Launch) -> Result<Connection>,
    ) -> Result<&Server> {
        launch.check(name)?;
        self.secrets.learn(launch);
        let listed = connect(launch)
            .map_err(|error| format!("{error:#}"))
            .and_then(|connection| match connection.tools() {
                Ok(tools) => Ok((connection, tools)),
                Err(Failure::Refused(why) | Failure::Lost(why)) => {
                    Err(format!("it did not list its tools: {why}"))
                }
            });
        let command = launch.shown();
        let state = listed.map_err(|why| {
            self.secrets
                .redact_text(&server_failure(name, &command, &why))
        });
        self.servers.push(Server {
            name: name.into(),
            state,
            command,
        });
        Ok(&self.servers[self.servers.len() - 1])
    }

    pub fn servers(&self) -> &[Server] {
        &self.servers
    }

    /// Every tool that a server lists, allowed or not, with `server.tool` as its name.
    pub fn listed(&self) -> Vec<Value> {
        let mut all = Vec::new();
        for server in &self.servers {
            for tool in server.state.iter().flat_map(|(_, tools)| tools) {
                let mut tool = tool.clone();
                tool["name"] = json!(format!("{}.{}", server.name, name_of(&tool)));
                all.push(tool);
            }
        }
        all
    }

    /// The names of the tools that a model may be shown.
    pub fn visible(&mut self) -> Result<Vec<String>> {
        let names =
            |(_, tools): &(_, Vec<Value>)| tools.iter().map(|tool| name_of(tool).into()).collect();
        let listings = self.servers.iter().map(|server| {
            (
                server.name.as_str(),
                server.state.as_ref().map(names).map_err(String::clone),
            )
        });
        self.rules
            .visible_tools(&self.policy, &listings.collect::<Vec<Listing>>())
    }

    /// Calls the tool named `server.tool`.
    pub fn call(&mut self, name: &str, arguments: Value) -> Result<Outcome> {
        let (server, tool) = name.split_once('.').unwrap_or(("", name));
        self.request(
            server,
            "tools/call",
            json!({"name": tool, "arguments": arguments}),
        )
    }

    /// Sends a request, if the policy permits it and it could work. An `Err` is the host's own
    /// failure: its rules gave no decision, or its log cannot be written.
    pub fn request(&mut self, server: &str, method: &str, params: Value) -> Result<Outcome> {
        let request = json!({"method": method, "params": params});
        if let Err(why) = self.rules.permit(&self.policy, server, &request)? {
            return self.record(server, method, &params, Outcome::Denied(why));
        }
        let (connection, command) = match route(&self.servers, server, method, &params) {
            Ok(found) => found,
            Err(why) => return self.record(server, method, &params, Outcome::Invalid(why)),
        };
        let unanswered = self.entry(server, method, &params, &Outcome::Lost(String::new()));
        let entry = self.audit.begin(unanswered)?;
        let outcome = match connection.request(method, &params) {
            Ok(result) => Outcome::of_result(&result),
            Err(Failure::Refused(why)) => Outcome::Failed(why),
            Err(Failure::Lost(why)) => Outcome::Lost(server_failure(server, command, &why)),
        };
        self.audit
            .finish(entry, outcome.parts().0, outcome.result_bytes())?;
        Ok(self.without_secrets(outcome))
    }

    /// Logs a request that went to no server, and redacts any secret in its outcome. An agent logs
    /// the calls of its own tools in this way too.
    pub fn record(
        &mut self,
        server: &str,
        method: &str,
        params: &Value,
        outcome: Outcome,
    ) -> Result<Outcome> {
        self.audit
            .write(self.entry(server, method, params, &outcome))?;
        Ok(self.without_secrets(outcome))
    }

    fn entry(&self, server: &str, method: &str, params: &Value, outcome: &Outcome) -> Value {
        json!({
            "server": server,
            "method": method,
            "tool": params.get("name").or(params.get("uri")),
            "arguments": self.secrets.redact(&params["arguments"]),
            "policy_version": self.policy.policy_version,
            "outcome": outcome.parts().0,
            "result_bytes": outcome.result_bytes(),
        })
    }

    fn without_secrets(&self, mut outcome: Outcome) -> Outcome {
        let (Outcome::Answered(text)
        | Outcome::Failed(text)
        | Outcome::Denied(text)
        | Outcome::Invalid(text)
        | Outcome::Lost(text)) = &mut outcome;
        *text = self.secrets.redact_text(text);
        outcome
    }
}

/// Returns the connection that can take a request, with its command line. The error says why the
/// request could never work.
fn route<'a>(
    servers: &'a [Server],
    name: &str,
    method: &str,
    params: &Value,
) -> Result<(&'a Connection, &'a str), String> {
    let Some(Server {
        state: Ok((connection, tools)),
        command,
        ..
    }) = servers.iter().find(|server| server.name == name)
    else {
        return Err(format!("no server called `{name}` is running"));
    };
    if method == "tools/call" {
        let tool = tools.iter().find(|tool| tool["name"] == params["name"]);
        let tool =
            tool.ok_or_else(|| format!("`{name}` lists no tool called {}", params["name"]))?;
        check_arguments(tool, &params["arguments"])?;
    }
    Ok((connection, command))
}

fn server_failure(name: &str, command: &str, why: &str) -> String {
    format!("the server `{name}` ({command}) failed: {why}")
}

fn name_of(tool: &Value) -> &str {
    tool["name"].as_str().unwrap_or("")
}
