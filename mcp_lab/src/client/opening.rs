//! Opens a connection: it agrees on a revision with the server, and then fetches the list of tools.
//!
//! [`negotiation`] decides the order of the probe and the handshake, and this module sends them.

use serde_json::{Value, json};

use super::error::{ClientError, decided};
use super::requests::Requests;
use super::results;
use super::settings::Settings;
use crate::decisions::{Era, Probe};
use crate::message::{self, excerpt};
use crate::negotiation::{self, Failure, ProbeResult, handshake_params, modern_params};
use crate::transport::Transport;

/// A function that starts the server again.
pub(super) type Restart = Box<dyn FnMut() -> Result<Box<dyn Transport>, ClientError> + Send>;

/// The parts of a client that opening a connection needs.
pub(super) struct Opening<'a> {
    pub requests: &'a mut Requests,
    pub settings: &'a Settings,
    /// It is `None` for a strict client, which sends no probe and never restarts a server.
    pub restart: Option<&'a mut Restart>,
}

impl negotiation::Server for Opening<'_> {
    type Error = ClientError;

    /// `choose_era` is asked about every outcome of the probe, even the server's exit.
    fn probe(&mut self) -> Result<ProbeResult, Failure<ClientError>> {
        let settings = self.settings;
        let ours: Vec<_> = settings
            .modern_versions
            .iter()
            .map(String::as_str)
            .collect();
        let params = modern_params(json!({}), ours[0], identity());
        let reply = self
            .requests
            .ask("server/discover", params, settings.probe_deadline);
        let probe = match reply.clone() {
            Ok(Ok(result)) => Probe::Answered(result),
            Ok(Err(error)) => Probe::Failed(error),
            Err(ClientError::Deadline(_)) => Probe::Silent,
            Err(ClientError::Disconnected(_)) => Probe::Died,
            Err(error) => return Err(Failure::Fatal(error)),
        };
        let choice = self.requests.decisions.choose_era(&probe, &ours);
        let era = decided("choose_era", choice).map_err(Failure::Fatal)?;
        match (era, reply) {
            (Era::Modern(version), _) => Ok(ProbeResult::Modern(version)),
            (Era::Legacy, Ok(_)) => Ok(ProbeResult::Legacy),
            (Era::Legacy, Err(ClientError::Deadline(_))) => Ok(ProbeResult::Silent),
            (Era::Legacy, Err(error)) => Err(Failure::Lost(error)),
        }
    }

    fn handshake(&mut self) -> Result<String, Failure<ClientError>> {
        self.initialize().map_err(|error| match error {
            ClientError::Server { .. } => Failure::Refused(error),
            ClientError::Disconnected(_) => Failure::Lost(error),
            _ => Failure::Fatal(error),
        })
    }

    /// Only a server that has exited is started again. A refusal is shown to the learner as it is,
    /// because it may come from a mistake in their `choose_era`.
    fn restart(&mut self, failure: Failure<ClientError>) -> Result<(), ClientError> {
        let (Failure::Lost(_), Some(restart)) = (&failure, &mut self.restart) else {
            return Err(failure.into_error());
        };
        self.requests.connection.server.close();
        self.requests.switch_to(restart()?);
        Ok(())
    }
}

impl Opening<'_> {
    /// Returns the era and the revision that both sides will speak.
    pub fn agree(&mut self) -> Result<(Era, String), ClientError> {
        if self.restart.is_none() || self.settings.modern_versions.is_empty() {
            return Ok((Era::Legacy, self.initialize()?));
        }
        negotiation::negotiate(self)
    }

    /// Makes the handshake. The server names the revision that it will speak, and the client gives
    /// up if it does not speak that one.
    fn initialize(&mut self) -> Result<String, ClientError> {
        let ours = self.requests.connection.limits.legacy_versions;
        let params = handshake_params(ours[0], identity());
        let result = self
            .requests
            .ask("initialize", params, self.settings.start_deadline)??;
        let version = match result["protocolVersion"].as_str() {
            Some(theirs) if ours.contains(&theirs) => theirs,
            Some(theirs) if ours.len() == 1 => return Err(ClientError::Version(excerpt(theirs))),
            _ => {
                let problem =
                    "the result of initialize has no protocolVersion that this client speaks";
                return Err(results::malformed(problem, &result));
            }
        };
        let initialized = message::notification("notifications/initialized");
        self.requests.notify(initialized, self.settings.deadline)?;
        Ok(version.into())
    }

    /// Fetches the server's tools. A strict client reads only the first page. A tolerant client
    /// asks `next_cursor` whether to read on, and stops a `next_cursor` that ignores its limit.
    pub fn list_tools(&mut self, era: &Era) -> Result<Vec<Value>, ClientError> {
        let limits = self.requests.connection.limits;
        let max_pages = self.settings.max_pages;
        let backstop = max_pages.max(1).saturating_mul(2);
        let mut tools = Vec::new();
        let mut params = json!({});
        for pages_read in 1..=backstop {
            let allowed = self.settings.start_deadline;
            let page = self
                .requests
                .ask("tools/list", in_era(era, params), allowed)??;
            tools.extend(results::tools(&page, limits.tools)?);
            if limits.is_strict {
                return Ok(tools);
            }
            let next = self
                .requests
                .decisions
                .next_cursor(&page, pages_read, max_pages);
            match decided("next_cursor", next)? {
                Some(cursor) if tools.len() <= limits.tools => params = json!({"cursor": cursor}),
                // The pages together must keep the limit and the distinct names of a single one.
                _ => return results::tools(&json!({"tools": tools}), limits.tools),
            }
        }
        Err(ClientError::Backstop(format!(
            "next_cursor went on after {backstop} pages, though its limit is {max_pages}"
        )))
    }
}

/// Returns `params` as a request of this era must have them.
pub(super) fn in_era(era: &Era, params: Value) -> Value {
    match era {
        Era::Modern(version) => modern_params(params, version, identity()),
        Era::Legacy => params,
    }
}

fn identity() -> Value {
    json!({"name": "mcp_lab", "version": env!("CARGO_PKG_VERSION")})
}
