//! Opens a connection over one of the SDK's transports.
//!
//! `mcp_lab::negotiation` decides what to send, and this module sends it and reads the answers. The
//! SDK has an opening of its own, but that gives up where the official Python and TypeScript clients
//! carry on: at a slow start, and at a reply to the probe that names no modern revision.

use super::{STOPPED, describe, describe_send_error};
use anyhow::{Error, Result, anyhow, bail, ensure};
use mcp_lab::message;
use mcp_lab::negotiation::{
    self, Failure, LEGACY_VERSIONS, MODERN_VERSION, ProbeResult, handshake_params, modern_params,
};
use rmcp::RoleClient;
use rmcp::model::{Implementation, ProtocolVersion, ServerCapabilities, ServerPeerInfo};
use rmcp::transport::Transport;
use serde_json::{Value, from_value, json};
use std::time::{Duration, Instant};
use tokio::runtime::Runtime;

/// The id of `initialize`. The probes take the ids that follow it. All of them are far from the ids
/// of later requests, which the SDK counts up from 0.
const HANDSHAKE_ID: u64 = 1_000_000_000;

/// How long a child process may leave the probe unanswered before it is sent `initialize` as well.
const PROBE_WAIT: Duration = Duration::from_secs(5);

/// How long to wait for the answer to `initialize` once the server has answered the probe late.
const WAIT_AFTER_LATE_ANSWER: Duration = Duration::from_secs(1);

/// The name and version that this host gives to servers.
pub fn identity() -> Implementation {
    Implementation::new("mcp-lab-host", env!("CARGO_PKG_VERSION"))
}

/// Agrees on a revision, and returns the transport and what the SDK needs to know about the server.
///
/// `restart` starts a child process again. It is `None` over HTTP, where every request is answered,
/// so that silence says nothing about the era. Each start may take as long as `deadline`.
pub fn open<T: Transport<RoleClient>>(
    runtime: &Runtime,
    transport: T,
    restart: Option<&mut dyn FnMut() -> Result<T>>,
    deadline: Duration,
) -> Result<(T, ServerPeerInfo)> {
    let mut opening = Opening {
        runtime,
        transport,
        probe_wait: match restart {
            Some(_) => PROBE_WAIT.min(deadline / 2),
            None => Duration::MAX,
        },
        restart,
        deadline,
        started: Instant::now(),
        last_probe_id: HANDSHAKE_ID,
        is_probe_open: false,
        late_answer: None,
        has_tools: false,
    };
    let (_, version) = negotiation::negotiate(&mut opening)?;
    let mut capabilities = ServerCapabilities::default();
    capabilities.tools = opening.has_tools.then(Default::default);
    let server = ServerPeerInfo::new(from_value(json!(version))?, capabilities);
    Ok((opening.transport, server))
}

struct Opening<'a, 'b, T> {
    runtime: &'a Runtime,
    transport: T,
    restart: Option<&'b mut dyn FnMut() -> Result<T>>,
    deadline: Duration,
    /// When the server was last started.
    started: Instant,
    probe_wait: Duration,
    last_probe_id: u64,
    /// Whether a probe has been sent and not answered.
    is_probe_open: bool,
    /// The answer to the probe, if it came only after `initialize` had been sent.
    late_answer: Option<ProbeResult>,
    /// Whether the server's capabilities include tools.
    has_tools: bool,
}

/// How a wait for the server ended.
enum Answer {
    ToProbe(Value),
    ToHandshake(Value),
    Silence,
}

impl<T: Transport<RoleClient>> negotiation::Server for Opening<'_, '_, T> {
    type Error = Error;

    fn probe(&mut self) -> Result<ProbeResult, Failure<Error>> {
        if let Some(answer) = self.late_answer.take() {
            return Ok(answer);
        }
        // A server may refuse the very revision that it lists. The official SDKs then ask once more.
        for _ in 0..2 {
            self.last_probe_id += 1;
            self.is_probe_open = true;
            let params = modern_params(json!({}), MODERN_VERSION, json!(identity()));
            let request = message::request(self.last_probe_id, "server/discover", params);
            self.send(request)?;
            let reply = loop {
                match self.next_answer(self.probe_wait)? {
                    Answer::ToProbe(reply) => break reply,
                    Answer::ToHandshake(_) => {}
                    Answer::Silence => return Ok(ProbeResult::Silent),
                }
            };
            if let Some(result) = self.read_probe_reply(&reply)? {
                return Ok(result);
            }
        }
        Ok(ProbeResult::Legacy)
    }

    fn handshake(&mut self) -> Result<String, Failure<Error>> {
        let params = handshake_params(LEGACY_VERSIONS[0], json!(identity()));
        self.send(message::request(HANDSHAKE_ID, "initialize", params))?;
        let reply = loop {
            let wait = if self.answered_late_as_modern() {
                WAIT_AFTER_LATE_ANSWER
            } else {
                Duration::MAX
            };
            match self.next_answer(wait)? {
                Answer::ToHandshake(reply) => break reply,
                Answer::ToProbe(reply) => self.late_answer = self.read_probe_reply(&reply)?,
                Answer::Silence => {
                    return Err(Failure::Refused(anyhow!("it did not answer `initialize`")));
                }
            }
        };
        if !reply["error"].is_null() {
            return Err(Failure::Refused(refusal(&reply["error"])));
        }
        let version = chosen_version(&reply["result"]).map_err(Failure::Fatal)?;
        self.has_tools = has_tools(&reply["result"]);
        self.send(message::notification("notifications/initialized"))?;
        Ok(version.into())
    }

    fn restart(&mut self, failure: Failure<Error>) -> Result<()> {
        let Some(restart) = &mut self.restart else {
            return Err(failure.into_error());
        };
        self.transport = restart()?;
        self.started = Instant::now();
        // A server is probed after a restart only if it is known to be modern and slow.
        self.probe_wait = Duration::MAX;
        self.is_probe_open = false;
        self.late_answer = None;
        Ok(())
    }

    fn answered_late_as_modern(&self) -> bool {
        matches!(self.late_answer, Some(ProbeResult::Modern(_)))
    }
}

impl<T: Transport<RoleClient>> Opening<'_, '_, T> {
    fn send(&mut self, message: Value) -> Result<(), Failure<Error>> {
        let message = from_value(message).map_err(|error| Failure::Fatal(error.into()))?;
        let allowed = self.time_left();
        let sending = async { tokio::time::timeout(allowed, self.transport.send(message)).await };
        match self.runtime.block_on(sending) {
            Ok(sent) => sent.map_err(|error| Failure::Lost(anyhow!(describe_send_error(&error)))),
            Err(_) => Err(self.timed_out()),
        }
    }

    /// Waits for an answer to one of our requests, and meanwhile replies to the server's requests.
    fn next_answer(&mut self, wait: Duration) -> Result<Answer, Failure<Error>> {
        loop {
            let left = self.time_left();
            if left.is_zero() {
                return Err(self.timed_out());
            }
            let receiving =
                async { tokio::time::timeout(wait.min(left), self.transport.receive()).await };
            let message = match self.runtime.block_on(receiving) {
                Ok(Some(message)) => json!(message),
                Ok(None) => return Err(Failure::Lost(anyhow!(STOPPED))),
                Err(_) if wait < left => return Ok(Answer::Silence),
                Err(_) => return Err(self.timed_out()),
            };
            if let Some(reply) = message::reply_to_server(&message) {
                self.send(reply)?;
                continue;
            }
            match self.request_answered_by(&message) {
                Some(HANDSHAKE_ID) => return Ok(Answer::ToHandshake(message)),
                Some(id) if (HANDSHAKE_ID..=self.last_probe_id).contains(&id) => {
                    self.is_probe_open = false;
                    return Ok(Answer::ToProbe(message));
                }
                _ => {}
            }
        }
    }

    /// The id of the request that `reply` answers. A server that cannot read a request sends an
    /// error with no id, and some servers turn an id into text.
    fn request_answered_by(&self, reply: &Value) -> Option<u64> {
        match &reply["id"] {
            Value::Null if reply["error"].is_null() => None,
            Value::Null if self.is_probe_open => Some(self.last_probe_id),
            Value::Null => Some(HANDSHAKE_ID),
            Value::String(id) => id.parse().ok(),
            id => id.as_u64(),
        }
    }

    /// Returns `None` if the server lists our modern revision, but refused the probe all the same.
    fn read_probe_reply(&mut self, reply: &Value) -> Result<Option<ProbeResult>, Failure<Error>> {
        if !lists_our_modern_version(reply).map_err(Failure::Fatal)? {
            return Ok(Some(ProbeResult::Legacy));
        }
        if !reply["error"].is_null() {
            return Ok(None);
        }
        self.has_tools = has_tools(&reply["result"]);
        Ok(Some(ProbeResult::Modern(MODERN_VERSION.into())))
    }

    fn time_left(&self) -> Duration {
        self.deadline.saturating_sub(self.started.elapsed())
    }

    fn timed_out(&self) -> Failure<Error> {
        Failure::Lost(anyhow!("it did not connect within {:?}", self.deadline))
    }
}

/// Reads a reply to the probe. It returns an error if a handshake would be of no use either.
///
/// This is more lenient than Unit C's `choose_era`, which refuses a server that lists only older
/// revisions. The host sends such a server `initialize`.
fn lists_our_modern_version(reply: &Value) -> Result<bool> {
    let error = &reply["error"];
    let listed = match error["code"].as_i64() {
        None => &reply["result"]["supportedVersions"],
        Some(negotiation::UNSUPPORTED_VERSION) => &error["data"]["supported"],
        Some(code) if negotiation::MODERN_ERRORS.contains(&code) => return Err(refusal(error)),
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
        "it speaks only {listed}, and this host speaks nothing after {MODERN_VERSION}. Update the kit"
    );
    Ok(versions.contains(&MODERN_VERSION))
}

/// The revision that the server names in its answer to `initialize`, if the SDK speaks it.
fn chosen_version(result: &Value) -> Result<&'static str> {
    let named = &result["protocolVersion"];
    for version in ProtocolVersion::KNOWN_VERSIONS {
        if named == version.as_str() {
            return Ok(version.as_str());
        }
    }
    bail!("it answered `initialize` with the revision {named}, which this host doesn't speak")
}

fn has_tools(result: &Value) -> bool {
    !result["capabilities"]["tools"].is_null()
}

fn refusal(error: &Value) -> Error {
    anyhow!("it refused to connect ({})", describe(error))
}
