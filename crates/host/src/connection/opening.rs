//! Finds a server's era, and opens the conversation in it.
//!
//! The SDK's own opening gives up where the official Python and TypeScript clients carry on: at a
//! slow start, and at a reply to the probe that names no modern revision.

use super::{PROBE_PATIENCE, STOPPED, describe, unreached};
use anyhow::{Result, anyhow, bail, ensure};
use mcp_lab::client::MODERN_VERSION;
use mcp_lab::message;
use rmcp::RoleClient;
use rmcp::model::{Implementation, ProtocolVersion, ServerCapabilities, ServerPeerInfo};
use rmcp::transport::Transport;
use serde_json::{Value, from_value, json};
use std::time::Duration;

const LEGACY_VERSION: &str = "2025-11-25";

/// Far from the ids of later requests, which the SDK counts up from 0.
const PROBE: u64 = 1_000_000_001;
const HANDSHAKE: u64 = 1_000_000_002;
const SECOND_PROBE: u64 = 1_000_000_003;

/// For the answer to `initialize`, from a server that has just shown itself awake and modern.
const A_MOMENT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub enum Plan {
    /// Send `server/discover`, and `initialize` too after this much silence.
    Probe(Duration),
    Handshake,
}

/// What is known so far. It outlasts a failure, which it helps to explain.
#[derive(Default)]
pub struct Opening {
    is_probe_open: bool,
    is_probe_answered: bool,
    is_handshake_sent: bool,
    /// A modern answer that came after `initialize` had gone out.
    late_answer: Option<ServerPeerInfo>,
    /// The server has named terms that we can't meet, so a second start would be no use.
    is_hopeless: bool,
}

pub fn identity() -> Implementation {
    Implementation::new("mcp-lab-host", env!("CARGO_PKG_VERSION"))
}

impl Opening {
    pub async fn run(
        &mut self,
        server: &mut impl Transport<RoleClient>,
        plan: Plan,
    ) -> Result<ServerPeerInfo> {
        let mut patience = Duration::MAX;
        match plan {
            Plan::Probe(allowed) => {
                (patience, self.is_probe_open) = (allowed, true);
                send(server, probe(PROBE)).await?;
            }
            Plan::Handshake => self.shake_hands(server).await?,
        }
        let mut refusal = None;
        loop {
            let reply = match (
                tokio::time::timeout(patience, server.receive()).await,
                &refusal,
            ) {
                (Ok(Some(reply)), _) => json!(reply),
                (_, Some(refusal)) => bail!("it refused to connect ({refusal})"),
                (Ok(None), None) => bail!(STOPPED),
                (Err(_), None) => {
                    if let Some(modern) = self.late_answer.take() {
                        return Ok(modern);
                    }
                    patience = Duration::MAX;
                    self.shake_hands(server).await?;
                    continue;
                }
            };
            if let Some(owed) = message::reply_to_server(&reply) {
                send(server, owed).await?;
                continue;
            }
            let result = &reply["result"];
            let error = &reply["error"];
            match self.request_answered_by(&reply) {
                Some(id @ (PROBE | SECOND_PROBE)) => {
                    (self.is_probe_open, self.is_probe_answered) = (false, true);
                    let is_modern = is_modern(&reply).inspect_err(|_| self.is_hopeless = true)?;
                    match (is_modern, error.is_null(), &refusal) {
                        (true, true, None) if self.is_handshake_sent => {
                            self.late_answer = Some(peer(MODERN_VERSION, result)?);
                            patience = A_MOMENT;
                        }
                        (true, true, _) => return peer(MODERN_VERSION, result),
                        // It refuses the revision that it lists, which the SDKs answer by asking again.
                        (true, false, None) if id == PROBE => {
                            send(server, probe(SECOND_PROBE)).await?
                        }
                        (_, _, Some(refusal)) => bail!("it refused to connect ({refusal})"),
                        _ => self.shake_hands(server).await?,
                    }
                }
                Some(HANDSHAKE) if error.is_null() => return agree(server, result).await,
                Some(HANDSHAKE) => {
                    if let Some(modern) = self.late_answer.take() {
                        return Ok(modern);
                    }
                    ensure!(
                        !self.is_probe_answered,
                        "it refused to connect ({})",
                        describe(error)
                    );
                    // The silence may have been a modern server's slow start. It is awake now.
                    (refusal, patience) = (Some(describe(error)), PROBE_PATIENCE);
                    send(server, probe(SECOND_PROBE)).await?;
                }
                _ => {}
            }
        }
    }

    /// How to open a second start of the server, if it may have been our messages that broke it.
    pub fn second_plan(&self) -> Option<Plan> {
        match self.late_answer {
            _ if self.is_hopeless => None,
            Some(_) => Some(Plan::Probe(Duration::MAX)),
            None => Some(Plan::Handshake),
        }
    }

    /// A server that can't read a request can't name it in its error. Some turn an id into text.
    fn request_answered_by(&self, reply: &Value) -> Option<u64> {
        match &reply["id"] {
            Value::Null if reply["error"].is_null() => None,
            Value::Null if self.is_probe_open => Some(PROBE),
            Value::Null => Some(HANDSHAKE),
            Value::String(id) => id.parse().ok(),
            id => id.as_u64(),
        }
    }

    async fn shake_hands(&mut self, server: &mut impl Transport<RoleClient>) -> Result<()> {
        if std::mem::replace(&mut self.is_handshake_sent, true) {
            return Ok(());
        }
        let hello = json!({"protocolVersion": LEGACY_VERSION, "capabilities": {}, "clientInfo": identity()});
        send(server, message::request(HANDSHAKE, "initialize", hello)).await
    }
}

fn probe(id: u64) -> Value {
    let params = json!({"_meta": {
        "io.modelcontextprotocol/protocolVersion": MODERN_VERSION,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": identity(),
    }});
    message::request(id, "server/discover", params)
}

/// Whether a reply to the probe lists our modern revision. An `Err` if `initialize` is no use either.
fn is_modern(reply: &Value) -> Result<bool> {
    let error = &reply["error"];
    let listed = match error["code"].as_i64() {
        None => &reply["result"]["supportedVersions"],
        Some(-32022) => &error["data"]["supported"],
        Some(-32021 | -32020) => bail!("it refused to connect ({})", describe(error)),
        Some(_) => return Ok(false),
    };
    let versions: Vec<_> = listed
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .collect();
    // Revisions are dates, so they sort as text.
    ensure!(
        versions.is_empty() || versions.iter().any(|version| *version <= MODERN_VERSION),
        "it speaks only {listed}, and this host nothing after {MODERN_VERSION}. Update the kit"
    );
    Ok(versions.contains(&MODERN_VERSION))
}

/// The server names the revision that it will speak, and we may walk away.
async fn agree(server: &mut impl Transport<RoleClient>, result: &Value) -> Result<ServerPeerInfo> {
    let named = &result["protocolVersion"];
    let mut known = ProtocolVersion::KNOWN_VERSIONS
        .iter()
        .map(ProtocolVersion::as_str);
    let Some(version) = known.find(|version| named == version) else {
        bail!("it answered `initialize` with the revision {named}, which this host doesn't speak");
    };
    send(server, message::notification("notifications/initialized")).await?;
    peer(version, result)
}

fn peer(version: &str, result: &Value) -> Result<ServerPeerInfo> {
    let mut capabilities = ServerCapabilities::default();
    capabilities.tools = (!result["capabilities"]["tools"].is_null()).then(Default::default);
    Ok(ServerPeerInfo::new(
        from_value(json!(version))?,
        capabilities,
    ))
}

async fn send<T: Transport<RoleClient>>(server: &mut T, message: Value) -> Result<()> {
    let sent = server.send(from_value(message)?).await;
    sent.map_err(|error| anyhow!(unreached(&error)))
}
