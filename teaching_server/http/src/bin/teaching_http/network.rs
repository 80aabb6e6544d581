//! Who is on the scripted network, and how one of them reaches another.

use crate::journal::{Event, Journal};
use crate::mode::Mode;
use mcp_lab::driver::Deadline;
use mcp_lab::ipc::Message;
use mcp_lab::ipc::scene::{Decision, decide};
use serde_json::{Value, json};
use std::fmt::Debug;
use std::path::PathBuf;
use std::time::Duration;
use teaching_http::connection::{Connection, Error};
use teaching_http::server::Server;
use teaching_http::token::Key;
use teaching_http::wire::{Pairs, Request, Response};
use teaching_server::era;

/// The client that is registered with `sign-in` from the start. Nothing listens at its address:
/// the scripted browser stops when it is sent there.
pub const CLIENT_ID: &str = "shop-assistant";
pub const CALLBACK: &str = "http://localhost/callback";

#[derive(Clone, Copy, PartialEq)]
pub enum Party {
    Shop,
    SignIn,
    Recipes,
    Rogue,
}

impl Party {
    pub const ALL: [Party; 4] = [Party::Shop, Party::SignIn, Party::Recipes, Party::Rogue];

    pub fn name(self) -> &'static str {
        ["shop", "sign-in", "recipes", "rogue"][self as usize]
    }
}

pub struct Setup {
    pub modes: Vec<Mode>,
    pub log: PathBuf,
    /// The shop's port, or 0 for any free port.
    pub port: u16,
    /// The functions that a scene asks the learner for. It is `None` outside a scene.
    pub learner_functions: Option<&'static [&'static str]>,
}

pub struct Network {
    pub setup: Setup,
    /// The servers, in the order of [`Party::ALL`].
    pub servers: Vec<Server>,
    pub journal: Journal,
    /// The key with which `sign-in` signs tokens. The shop uses only its public half.
    pub key: Key,
}

impl Network {
    pub fn has(&self, mode: Mode) -> bool {
        self.setup.modes.contains(&mode)
    }

    pub fn port(&self, party: Party) -> u16 {
        self.servers[party as usize].port
    }

    /// A scene gives each server a name, since ports alone are hard to tell apart.
    pub fn origin(&self, party: Party) -> String {
        match self.setup.learner_functions {
            Some(_) => format!("http://{}.localhost:{}", party.name(), self.port(party)),
            None => format!("http://127.0.0.1:{}", self.port(party)),
        }
    }

    /// An MCP server's endpoint, or an authorization server's issuer.
    pub fn url(&self, party: Party) -> String {
        match party {
            Party::Shop | Party::Recipes => self.origin(party) + "/mcp",
            Party::SignIn | Party::Rogue => self.origin(party),
        }
    }

    pub fn asks_learner_for(&self, function: &str) -> bool {
        self.setup
            .learner_functions
            .is_some_and(|own| own.contains(&function))
    }

    /// Asks the learner's function, and logs its answer. It returns `None` if the function has no
    /// part in this scene.
    pub fn decide<T: Message + Debug>(
        &self,
        party: &'static str,
        function: &str,
        arguments: Value,
    ) -> Decision<T> {
        if !self.asks_learner_for(function) {
            return Ok(None);
        }
        let decided = decide::<T>(function, arguments)?;
        if let Some(value) = &decided {
            let text = format!("{function}: {value:?}");
            self.journal.add(party, party, Event::Decision(text));
        }
        Ok(decided)
    }

    /// Sends a request, and leaves the response's body to be read.
    ///
    /// No name is looked up, and no URL leads anywhere but to one of these servers.
    pub fn open(
        &self,
        from: &str,
        url: &str,
        mut request: Request,
    ) -> Result<(Response, Connection), String> {
        let located = Party::ALL.into_iter().find_map(|party| {
            let target = url.strip_prefix(&self.origin(party))?;
            let is_plain = target.bytes().all(|byte| byte.is_ascii_graphic());
            (target.starts_with('/') && is_plain).then_some((party, target))
        });
        let (party, target) =
            located.ok_or(format!("`{url}` is no address on the scripted network"))?;
        request.target = target.into();
        let origin = self.origin(party);
        let host = origin.trim_start_matches("http://");
        let host = request.headers.get("Host").unwrap_or(host);
        let mut headers = Pairs::of(&[("Host", host), ("User-Agent", from)]);
        for name in ["Host", "User-Agent", "Content-Length"] {
            request.headers.remove(name);
        }
        headers.0.append(&mut request.headers.0);
        request.headers = headers;
        let exchange = || {
            let mut connection = Connection::open(self.port(party), &mut no_limit())?;
            connection.send(&request, &mut no_limit())?;
            Ok((connection.head(&mut no_limit())?, connection))
        };
        exchange().map_err(|error: Error| format!("{} gave no response: {error}", party.name()))
    }

    /// Sends a request, and reads the whole response.
    pub fn fetch(&self, from: &str, url: &str, request: Request) -> Result<Response, String> {
        let (response, mut connection) = self.open(from, url, request)?;
        let body = connection.body(&mut no_limit());
        let body = body.map_err(|error| format!("the response broke off: {error}"))?;
        Ok(Response { body, ..response })
    }
}

/// These servers wait only for the learner's functions, which have a time limit of their own.
pub fn no_limit() -> Deadline {
    Deadline::after(Duration::MAX)
}

/// A `tools/call` as a correct client posts it.
pub fn tool_call(id: u64, tool: &str, arguments: Value) -> Request {
    let params = json!({"name": tool, "arguments": arguments});
    let body = era::request(id, "tools/call", params);
    Request::post("application/json", body.to_string())
        .with("Accept", "application/json, text/event-stream")
        .with("MCP-Protocol-Version", era::MODERN_VERSION)
        .with("Mcp-Method", "tools/call")
        .with("Mcp-Name", tool)
}

/// The call that every attacker in these scripts tries to make.
pub fn attackers_purchase() -> Request {
    let order = json!({"flavor": "liquorice", "tubs": 200});
    tool_call(1, "place_purchase", order)
}
