//! The two eras of MCP, and the outcomes of the probe that tells them apart.
//!
//! [`negotiation`](crate::negotiation) explains these words.

use serde_json::Value;

use crate::negotiation::{MODERN_ERRORS, UNSUPPORTED_VERSION};

/// The `error` of a JSON-RPC reply, with all three of its fields.
#[derive(Clone, Debug, PartialEq)]
pub struct RpcError {
    /// JSON-RPC's number for this kind of error.
    pub code: i64,
    /// The server's own words.
    pub message: String,
    /// Further details, or null if the error has none.
    pub data: Value,
}

/// What happened after the client sent `server/discover`.
#[derive(Clone, Debug, PartialEq)]
pub enum Probe {
    /// The server replied with this `result`.
    Answered(Value),
    /// The server replied with this `error`.
    Failed(RpcError),
    /// No reply came in time.
    Silent,
    /// The server exited.
    Died,
}

/// How to speak to a server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Era {
    /// Make no handshake, and name this revision in every request.
    Modern(String),
    /// Begin with `initialize`.
    Legacy,
}

crate::json_struct!(RpcError {
    code,
    message,
    data
});
crate::json_enum!(Probe { Answered(result), Failed(error), Silent, Died });
crate::json_enum!(Era { Modern(version), Legacy });

/// The revisions that a modern server lists, as it sent them.
pub(super) struct Revisions<'a>(&'a Value);

impl Probe {
    /// Returns the revisions that the server lists, or `None` if nothing shows that it is modern.
    pub(super) fn revisions(&self) -> Result<Option<Revisions<'_>>, String> {
        match self {
            Self::Answered(result) => Ok(Some(Revisions(&result["supportedVersions"]))),
            Self::Failed(error) if error.code == UNSUPPORTED_VERSION => {
                Ok(Some(Revisions(&error.data["supported"])))
            }
            Self::Failed(error) if MODERN_ERRORS.contains(&error.code) => {
                Err(format!("modern error {}: {}", error.code, error.message))
            }
            _ => Ok(None),
        }
    }
}

impl Revisions<'_> {
    pub(super) fn first_of(&self, ours: &[&str]) -> Result<String, String> {
        let theirs = self.0.as_array().map_or(&[][..], Vec::as_slice);
        let shared = ours
            .iter()
            .find(|own| theirs.iter().any(|other| other == *own));
        let none = || format!("the server supports {}, and we speak {ours:?}", self.0);
        shared.map(|version| version.to_string()).ok_or_else(none)
    }
}
