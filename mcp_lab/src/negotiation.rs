//! How a client finds out which revision of MCP a server speaks.
//!
//! MCP has two *eras*. In the *legacy* era, up to revision `2025-11-25`, a connection starts with a
//! *handshake*: the request `initialize`, and then the notification `notifications/initialized`.
//! The *modern* era has no handshake, and every request names its revision instead. A client that
//! speaks both starts with a *probe*, which is the request `server/discover`.
//!
//! [`negotiate`] decides what to send, and in what order. It does no input or output itself, and
//! leaves that to a [`Server`]. So this crate's client and the `host` crate's asynchronous client
//! follow the same steps.

use serde_json::{Value, json};

use crate::decisions::Era;

/// The one revision of the modern era that the kit speaks.
pub const MODERN_VERSION: &str = "2026-07-28";

/// The revisions of the legacy era, newest first. They agree on everything that the kit uses.
pub const LEGACY_VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/// The error code with which a modern server refuses a revision. Its `data` lists the server's own.
pub const UNSUPPORTED_VERSION: i64 = -32022;

/// The other error codes that only a modern server sends.
pub const MODERN_ERRORS: [i64; 2] = [-32020, -32021];

/// What the probe showed.
#[derive(Clone, Debug, PartialEq)]
pub enum ProbeResult {
    /// The server speaks this modern revision, and so do we.
    Modern(String),
    /// The server answered, and the answer calls for a handshake.
    Legacy,
    /// No answer came in time. The server may be a legacy one, or it may still be starting.
    Silent,
}

/// Why a step failed. `E` is the client's own type of error.
#[derive(Debug)]
pub enum Failure<E> {
    /// The server is still there, but it did not accept the handshake.
    Refused(E),
    /// The server has exited, or it hangs.
    Lost(E),
    /// Nothing else that we could send would help.
    Fatal(E),
}

impl<E> Failure<E> {
    /// The error, whatever kind of failure this is.
    pub fn into_error(self) -> E {
        let (Self::Refused(error) | Self::Lost(error) | Self::Fatal(error)) = self;
        error
    }
}

/// The steps that a client can take with a server that it has just started.
pub trait Server {
    /// The client's own type of error.
    type Error;

    /// Sends `server/discover`, and reads the answer.
    fn probe(&mut self) -> Result<ProbeResult, Failure<Self::Error>>;

    /// Makes the handshake, and returns the revision that the server has chosen.
    fn handshake(&mut self) -> Result<String, Failure<Self::Error>>;

    /// Ends the server and starts it again. A client that will not do so after this kind of
    /// failure returns the failure's error.
    fn restart(&mut self, failure: Failure<Self::Error>) -> Result<(), Self::Error>;

    /// Whether a modern answer to the probe came after we had stopped waiting for it. A client that
    /// drops late replies never finds out.
    fn answered_late_as_modern(&self) -> bool {
        false
    }
}

/// Returns the era and the revision that the client and the server will speak.
pub fn negotiate<S: Server>(server: &mut S) -> Result<(Era, String), S::Error> {
    let failure = match probe_then_handshake(server) {
        Ok(agreed) => return Ok(agreed),
        Err(Failure::Fatal(error)) => return Err(error),
        Err(failure) => failure,
    };
    // Some servers exit or hang when they get a message from the other era. So the server is
    // started once more, and is sent only the message that belongs to its own era.
    let is_modern = server.answered_late_as_modern();
    server.restart(failure)?;
    let agreed = if is_modern {
        probe_then_handshake(server)
    } else {
        server.handshake().map(legacy)
    };
    agreed.map_err(Failure::into_error)
}

fn probe_then_handshake<S: Server>(server: &mut S) -> Result<(Era, String), Failure<S::Error>> {
    let was_silent = match server.probe()? {
        ProbeResult::Modern(version) => return Ok(modern(version)),
        ProbeResult::Legacy => false,
        ProbeResult::Silent => true,
    };
    match server.handshake() {
        // The silence may have been a modern server's slow start. It is awake now, so ask again.
        Err(Failure::Refused(refusal)) if was_silent => match server.probe() {
            Ok(ProbeResult::Modern(version)) => Ok(modern(version)),
            Err(Failure::Fatal(error)) => Err(Failure::Fatal(error)),
            _ => Err(Failure::Refused(refusal)),
        },
        outcome => outcome.map(legacy),
    }
}

fn modern(version: String) -> (Era, String) {
    (Era::Modern(version.clone()), version)
}

fn legacy(version: String) -> (Era, String) {
    (Era::Legacy, version)
}

/// The `params` of `initialize`, which offer `version`. `client` has the client's name and version.
pub fn handshake_params(version: &str, client: Value) -> Value {
    json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client})
}

/// Adds to a modern request's `params` what the handshake would have said in the legacy era.
pub fn modern_params(mut params: Value, version: &str, client: Value) -> Value {
    if params.is_object() {
        let meta = &mut params["_meta"];
        meta["io.modelcontextprotocol/protocolVersion"] = json!(version);
        meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
        meta["io.modelcontextprotocol/clientInfo"] = client;
    }
    params
}
