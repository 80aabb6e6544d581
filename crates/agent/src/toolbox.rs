//! Joins Rover's own tools and the servers' tools into one menu, and sends each call to its tool.

use crate::functions::{Functions, call_learner};
use crate::model::ToolCall;
use anyhow::{Result, anyhow, bail, ensure};
use host::conversation::pack;
use host::{Host, Outcome, check_arguments};
use serde_json::{Value, json};
use servers::Tool;

/// The server name that the audit log gives for Rover's own tools. No real server can have it.
const LOCAL: &str = "(rover)";

/// The longest tool name that OpenAI's API accepts.
const MAX_NAME_CHARS: usize = 64;

pub struct Toolbox {
    /// The tools that the model is shown, each in the shape that `to_our_shape` gives it.
    pub menu: Vec<Value>,
    functions: Functions,
    local: Vec<Tool>,
    /// The names of the servers' tools, each as `server.tool`. Tools that the policy hides are
    /// included, so that a call to one reaches the host, which denies it and logs the denial.
    remote: Vec<String>,
    host: Host,
}

impl Toolbox {
    pub fn new(functions: Functions, local: Vec<Tool>, mut host: Host) -> Result<Toolbox> {
        let visible = host.visible()?;
        let is_visible = |tool: &Value| visible.iter().any(|name| tool["name"] == *name);
        let (shown, hidden): (Vec<Value>, Vec<Value>) =
            host.listed().into_iter().partition(is_visible);
        let reshape = |tools: Vec<Value>| {
            call_learner("to_our_shape", move || {
                tools.iter().map(functions.to_our_shape).collect::<Vec<_>>()
            })
        };
        let ours = reshape(local.iter().map(Tool::listing).collect())?;
        let theirs = reshape(shown)?;
        let menu = call_learner("merge_menus", move || {
            (functions.merge_menus)(&ours, &theirs)
        })?;
        let menu = menu.map_err(|why| {
            anyhow!("{why}. Rename a server, or take one of the two tools off the policy")
        })?;
        menu.iter().try_for_each(check_entry)?;

        // `route` may assume that no two tools share a name on the menu, so a hidden tool is left
        // out if its name would clash.
        let mut remote = visible;
        for name in hidden.iter().filter_map(|tool| tool["name"].as_str()) {
            if !remote
                .iter()
                .any(|taken| taken.replace('.', "__") == name.replace('.', "__"))
            {
                remote.push(name.into());
            }
        }
        Ok(Toolbox {
            menu,
            functions,
            local,
            remote,
            host,
        })
    }

    /// Carries out a call. Returns how it ended, and the message that tells the model.
    pub fn call(&mut self, call: &ToolCall) -> Result<(Outcome, Value)> {
        let (outcome, text) = self.text_for_model(call)?;
        let result = json!({"content": [{"type": "text", "text": text}], "isError": !matches!(outcome, Outcome::Answered(_))});
        let tool_message = self.functions.tool_message;
        let id = call.id.clone();
        Ok((
            outcome,
            call_learner("tool_message", move || tool_message(&id, &result))?,
        ))
    }

    /// Carries out a call. Returns how it ended, and the text that the model should read.
    pub fn text_for_model(&mut self, call: &ToolCall) -> Result<(Outcome, String)> {
        let outcome = self.carry_out(call)?;
        let text = match &outcome {
            Outcome::Answered(text) | Outcome::Failed(text) => pack(&call.name, text),
            Outcome::Denied(why) | Outcome::Invalid(why) => why.clone(),
            // If we reported this as an error, the model would try again, and the tool could run
            // twice.
            Outcome::Lost(why) => bail!(
                "{why}\n`{}` may have been carried out, so Rover stops and does not send it again",
                call.name
            ),
        };
        Ok((outcome, text))
    }

    fn carry_out(&mut self, call: &ToolCall) -> Result<Outcome> {
        let local: Vec<&str> = self.local.iter().map(|tool| tool.name).collect();
        let route_function = self.functions.route;
        let name = call.name.clone();
        let remote = self.remote.clone();
        let route = call_learner("route", move || {
            let remote: Vec<&str> = remote.iter().map(String::as_str).collect();
            route_function(&name, &local, &remote)
        })?;
        let arguments = call.arguments.clone().unwrap_or_default();
        let route = match route {
            Ok(route) => route,
            Err(why) => return self.record(LOCAL, &call.name, arguments, Outcome::Invalid(why)),
        };
        let name = route["tool"].as_str().unwrap_or("");
        let own = self.local.iter().find(|tool| tool.name == name);
        match (route["to"].as_str(), own, &call.arguments) {
            (Some("local" | "host"), _, Err(why)) => {
                let (server, tool) = name.split_once('.').unwrap_or((LOCAL, name));
                self.record(server, tool, arguments, Outcome::Invalid(why.clone()))
            }
            (Some("host"), ..) => self.host.call(name, arguments),
            (Some("local"), Some(tool), _) => {
                let outcome = match check_arguments(&tool.listing(), &arguments) {
                    Ok(()) => Outcome::of_result(&tool.call(arguments.clone())),
                    Err(why) => Outcome::Invalid(why),
                };
                self.record(LOCAL, name, arguments, outcome)
            }
            _ => bail!(
                "`route` gave {route}, which leads to no tool. Run `cargo run --bin check rover`"
            ),
        }
    }

    /// Writes a call that was not sent to any server in the audit log, and returns its outcome.
    fn record(
        &mut self,
        server: &str,
        tool: &str,
        arguments: Value,
        outcome: Outcome,
    ) -> Result<Outcome> {
        self.host.record(
            server,
            "tools/call",
            &json!({"name": tool, "arguments": arguments}),
            outcome,
        )
    }
}

/// Checks one tool on the menu. An endpoint would refuse the whole menu because of one bad entry,
/// and would seldom say which.
fn check_entry(tool: &Value) -> Result<()> {
    let has_other_keys = tool["description"].is_string() && tool["input_schema"].is_object();
    let Some(name) = tool["name"].as_str().filter(|_| has_other_keys) else {
        bail!(
            "the menu holds {tool}, which is not in our shape. Run `cargo run --bin check rover`"
        );
    };
    ensure!(
        !name.contains('.'),
        "`{name}` is on the menu with a dot in its name. Run `cargo run --bin check rover`"
    );
    let fits = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    ensure!(
        name.len() <= MAX_NAME_CHARS && name.chars().all(fits),
        "a model can't be offered `{name}`: a name is up to {MAX_NAME_CHARS} letters, digits, `_` and `-`. \
         Shorten the server's name, or take the tool off the policy"
    );
    Ok(())
}
