//! The HTTP client of the scenes.
//!
//! It has no security checks of its own, and asks the learner's functions instead. Where a function
//! is switched off, the client does the simplest thing that works against a friendly server.

mod events;
mod sign_in;

use crate::network::{Network, Party, no_limit, tool_call};
use serde_json::Value;
use std::collections::BTreeSet;
use teaching_http::wire::Pairs;

/// One call may need a first sign-in, and one more for a wider scope.
const MAX_SIGN_INS: usize = 2;

pub struct Client<'a> {
    network: &'a Network,
    server: String,
    pub token: Option<String>,
    /// Every scope that it has asked for, so that a new token loses nothing that the old one had.
    scopes: BTreeSet<String>,
    last_id: u64,
}

impl<'a> Client<'a> {
    pub fn of(network: &'a Network, server: Party) -> Self {
        Client {
            network,
            server: network.url(server),
            token: None,
            scopes: BTreeSet::new(),
            last_id: 0,
        }
    }

    /// Calls a tool, and returns the text of its result. It signs in if the server asks for a
    /// token.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<String, String> {
        let mut sign_ins = 0;
        loop {
            self.last_id += 1;
            let mut request = tool_call(self.last_id, tool, arguments.clone());
            if let Some(token) = &self.token {
                request = request.with_token(token);
            }
            let (response, mut connection) = self.network.open("client", &self.server, request)?;
            let challenge = parameters(response.headers.get("WWW-Authenticate").unwrap_or(""));
            let reply: Value = match (response.status, challenge.get("error")) {
                (200, _) if response.is_stream() => events::reply(self.network, connection)?,
                (200, _) => {
                    let body = connection.body(&mut no_limit()).unwrap_or_default();
                    body.parse().unwrap_or_default()
                }
                (401, _) | (403, Some("insufficient_scope")) if sign_ins < MAX_SIGN_INS => {
                    sign_ins += 1;
                    let wanted = challenge.get("scope").unwrap_or("").split_whitespace();
                    self.scopes.extend(wanted.map(String::from));
                    let scope = self.scopes.iter().cloned().collect::<Vec<_>>().join(" ");
                    let token = sign_in::token(self.network, &self.server, &challenge, &scope)?;
                    self.token = Some(token);
                    continue;
                }
                (status, _) => return Err(format!("the server answered {status}")),
            };
            return match reply["result"]["content"][0]["text"].as_str() {
                Some(text) if reply["id"] == self.last_id => Ok(text.into()),
                _ => Err(format!("`{reply}` is not the result")),
            };
        }
    }
}

/// Reads the parameters of a `WWW-Authenticate` header. It reads only what these servers write: one
/// scheme, every value quoted, and no escapes.
pub fn parameters(challenge: &str) -> Pairs {
    let parts: Vec<_> = challenge.trim_start_matches("Bearer").split('"').collect();
    let (pairs, _) = parts.as_chunks();
    let pair =
        |&[name, value]: &[&str; 2]| (name.trim_matches([' ', ',', '=']).into(), value.into());
    Pairs(pairs.iter().map(pair).collect())
}
