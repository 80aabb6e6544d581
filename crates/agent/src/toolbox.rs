//! Two menus as one, and each call on its way to the right one.

use crate::functions::{Functions, ask};
use crate::model::ToolCall;
use anyhow::{Result, anyhow, bail, ensure};
use host::conversation::pack;
use host::{Host, Outcome, check_arguments};
use serde_json::{Value, json};
use servers::Tool;

/// In the audit log, for Rover's own tools. No server can have this name.
const LOCAL: &str = "(rover)";

/// What OpenAI's API takes as a tool's name.
const MAX_NAME_CHARS: usize = 64;

pub struct Toolbox {
    /// What the model is shown, in our shape.
    pub menu: Vec<Value>,
    functions: Functions,
    local: Vec<Tool>,
    /// As `server.tool`. Hidden tools are here too, so that it is the host that denies them.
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
            ask("to_our_shape", move || {
                tools.iter().map(functions.to_our_shape).collect::<Vec<_>>()
            })
        };
        let ours = reshape(local.iter().map(Tool::listing).collect::<Vec<_>>())?;
        let theirs = reshape(shown)?;
        let menu = ask("merge_menus", move || {
            (functions.merge_menus)(&ours, &theirs)
        })?;
        let menu = menu.map_err(|why| {
            anyhow!("{why}. Rename a server, or take one of the two tools off the policy")
        })?;
        menu.iter().try_for_each(check_entry)?;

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
            ask("tool_message", move || tool_message(&id, &result))?,
        ))
    }

    /// The same, with only the text of that message.
    pub fn text_for_model(&mut self, call: &ToolCall) -> Result<(Outcome, String)> {
        let outcome = self.carry_out(call)?;
        let text = match &outcome {
            Outcome::Answered(text) | Outcome::Failed(text) => pack(&call.name, text),
            Outcome::Denied(why) | Outcome::Invalid(why) => why.clone(),
            // Told of an error, a model would try again, and a write could happen twice.
            Outcome::Lost(why) => bail!(
                "{why}\n`{}` may have been carried out, so Rover stops and does not send it again",
                call.name
            ),
        };
        Ok((outcome, text))
    }

    fn carry_out(&mut self, call: &ToolCall) -> Result<Outcome> {
        let local: Vec<&str> = self.local.iter().map(|tool| tool.name).collect();
        let route = self.functions.route;
        let name = call.name.clone();
        let remote = self.remote.clone();
        let route = move || {
            route(
                &name,
                &local,
                &remote.iter().map(String::as_str).collect::<Vec<_>>(),
            )
        };
        let arguments = call.arguments.clone().unwrap_or_default();
        let route = match ask("route", route)? {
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

/// An endpoint would refuse the whole menu for one bad entry, and seldom says which.
fn check_entry(tool: &Value) -> Result<()> {
    let (Some(name), true) = (
        tool["name"].as_str(),
        tool["description"].is_string() && tool["input_schema"].is_object(),
    ) else {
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
