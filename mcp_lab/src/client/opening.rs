//! From a started server to a list of tools: the probe, any handshake, and the pages.

use serde_json::{Value, json};

use super::error::{ClientError, decided};
use super::requests::Requests;
use super::results;
use super::settings::Settings;
use crate::decisions::{Era, Probe};
use crate::message::{self, excerpt};
use crate::transport::Transport;

/// Starts the server once more.
pub(super) type Restart = Box<dyn FnMut() -> Result<Box<dyn Transport>, ClientError> + Send>;

pub(super) struct Opening<'a> {
    pub requests: &'a mut Requests,
    pub settings: &'a Settings,
}

impl Opening<'_> {
    /// The era, and its revision.
    pub fn agree(&mut self, restart: Option<&mut Restart>) -> Result<(Era, String), ClientError> {
        let Some(restart) = restart.filter(|_| !self.settings.modern_versions.is_empty()) else {
            return self.shake_hands();
        };
        let (probe, era) = self.probe()?;
        if let Era::Modern(version) = &era {
            return Ok((era.clone(), version.clone()));
        }
        match (probe != Probe::Died).then(|| self.shake_hands()) {
            // A server can also answer the probe, or still be starting, and die of it afterwards.
            None | Some(Err(ClientError::Disconnected(_))) => {
                self.requests.connection.server.close();
                self.requests.switch_to(restart()?);
                self.shake_hands()
            }
            // The silence may have been a modern server's slow start. It is awake now.
            Some(Err(refusal @ ClientError::Server { .. })) if probe == Probe::Silent => {
                match self.probe()?.1 {
                    Era::Modern(version) => Ok((Era::Modern(version.clone()), version)),
                    Era::Legacy => Err(refusal),
                }
            }
            Some(outcome) => outcome,
        }
    }

    fn probe(&mut self) -> Result<(Probe, Era), ClientError> {
        let ours: Vec<_> = self
            .settings
            .modern_versions
            .iter()
            .map(String::as_str)
            .collect();
        let params = in_era(&Era::Modern(ours[0].into()), json!({}));
        let probe = match self
            .requests
            .ask("server/discover", params, self.settings.probe_deadline)
        {
            Ok(Ok(result)) => Probe::Answered(result),
            Ok(Err(error)) => Probe::Failed(error),
            Err(ClientError::Deadline(_)) => Probe::Silent,
            Err(ClientError::Disconnected(_)) => Probe::Died,
            Err(error) => return Err(error),
        };
        let era = decided(
            "choose_era",
            self.requests.decisions.choose_era(&probe, &ours),
        )?;
        Ok((probe, era))
    }

    /// The server names the revision that it will speak, and we may walk away.
    fn shake_hands(&mut self) -> Result<(Era, String), ClientError> {
        let ours = self.requests.connection.limits.legacy_versions;
        let hello =
            json!({"protocolVersion": ours[0], "capabilities": {}, "clientInfo": identity()});
        let result = self
            .requests
            .ask("initialize", hello, self.settings.start_deadline)??;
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
        Ok((Era::Legacy, version.into()))
    }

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

/// With no handshake, each request's `params` say what `initialize` would have said.
pub(super) fn in_era(era: &Era, mut params: Value) -> Value {
    if let (Era::Modern(version), true) = (era, params.is_object()) {
        let meta = &mut params["_meta"];
        meta["io.modelcontextprotocol/protocolVersion"] = json!(version);
        meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
        meta["io.modelcontextprotocol/clientInfo"] = identity();
    }
    params
}

fn identity() -> Value {
    json!({"name": "mcp_lab", "version": env!("CARGO_PKG_VERSION")})
}
