//! The host as a notebook drives it, on stdin and stdout. `mcp_lab::ipc::host` has the messages.

use crate::conversation::{opening, pack};
use crate::rules::{Listing, Rules};
use crate::{Audit, Config, Connection, Host, Outcome, Policy};
use anyhow::{Context, Result, anyhow};
use mcp_lab::ipc::host::{self, Reply, Request, Start};
use mcp_lab::ipc::{Message, receive, send};
use serde_json::{Value, json};
use std::time::Duration;

const DEADLINE: Duration = Duration::from_secs(30);

/// An error in the first message ends the program, and any later one is a reply.
pub fn serve() -> Result<()> {
    let start: Start = receive()?.context("nothing came on stdin")?;
    let audit = Audit::open(start.audit.as_ref(), &start.user)?;
    let mut host = Host::new(Policy::from_json(start.policy)?, Notebook, audit);
    for (name, launch) in &Config::from_json(&start.config)?.servers {
        host.attach(name, launch, |launch| Connection::start(launch, DEADLINE))?;
    }
    let mut messages = opening(&start.task);
    send(&Reply::Started)?;
    while let Some(request) = receive()? {
        let reply = answer(&mut host, &mut messages, &start.audit, request);
        send(&reply.unwrap_or_else(|error| Reply::Error(format!("{error:#}"))))?;
    }
    Ok(())
}

fn answer(
    host: &mut Host,
    messages: &mut Vec<Value>,
    audit: &str,
    request: Request,
) -> Result<Reply> {
    let field = |object: &Value, key: &str| object[key].as_str().unwrap_or_default().to_string();
    Ok(match request {
        Request::Menu => Reply::Menu {
            listed: host
                .listed()
                .iter()
                .map(|tool| field(tool, "name"))
                .collect(),
            visible: host.visible()?,
        },
        Request::Conversation => {
            let parts = |message| (field(message, "role"), field(message, "content"));
            Reply::Conversation(messages.iter().map(parts).collect())
        }
        Request::Audit => {
            let log = std::fs::read_to_string(audit)?;
            Reply::Audit(log.lines().map(str::parse).collect::<Result<_, _>>()?)
        }
        Request::Servers => {
            let servers = host.servers().iter().map(|server| {
                let log = server
                    .state
                    .as_ref()
                    .map(|(connection, _)| connection.stderr());
                (server.name.clone(), log.map_err(String::clone))
            });
            Reply::Servers(servers.collect())
        }
        Request::Send {
            server,
            method,
            params,
        } => {
            let outcome = host.request(&server, &method, params)?;
            let text = outcome.parts().1.to_string();
            let (kind, content) = match outcome {
                Outcome::Answered(_) => (host::Outcome::Answered, pack(&server, &text)),
                Outcome::Failed(_) => (host::Outcome::Failed, pack(&server, &text)),
                Outcome::Lost(why) => (host::Outcome::Lost, why),
                Outcome::Denied(why) | Outcome::Invalid(why) => (host::Outcome::NotSent, why),
            };
            // The user picks a prompt and the application a resource, so neither answers a tool call.
            let role = if method == "tools/call" {
                "tool"
            } else {
                "user"
            };
            messages.push(json!({"role": role, "content": content}));
            Reply::Sent(kind, text)
        }
    })
}

struct Notebook;

impl Rules for Notebook {
    fn visible_tools(&mut self, policy: &Policy, listings: &[Listing]) -> Result<Vec<String>> {
        decide("visible_tools", vec![json!(policy), json!(listings)])
    }

    fn permit(
        &mut self,
        policy: &Policy,
        server: &str,
        request: &Value,
    ) -> Result<Result<(), String>> {
        decide(
            "permit",
            vec![json!(policy), json!(server), request.clone()],
        )
    }
}

fn decide<T: Message>(function: &str, arguments: Vec<Value>) -> Result<T> {
    send(&Reply::Decide {
        function: function.into(),
        arguments,
    })?;
    let returned: Result<T, String> = receive()?.context("the notebook has gone")?;
    returned.map_err(|why| anyhow!(why))
}
