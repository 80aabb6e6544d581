//! The two eras of MCP, and what a probe shows of a server's.

use serde_json::Value;

const UNSUPPORTED_VERSION: i64 = -32022;
/// The other errors that only a modern server sends.
const MODERN_ERRORS: [i64; 2] = [-32020, -32021];

/// A JSON-RPC error, whole.
#[derive(Clone, Debug, PartialEq)]
pub struct RpcError {
    /// JSON-RPC's number for this kind of error.
    pub code: i64,
    /// The server's own words.
    pub message: String,
    /// Null if the error has none.
    pub data: Value,
}

/// What came of sending `server/discover`.
#[derive(Clone, Debug, PartialEq)]
pub enum Probe {
    /// With the reply's `result`.
    Answered(Value),
    /// With the reply's `error`.
    Failed(RpcError),
    /// No reply came in time.
    Silent,
    /// The server exited.
    Died,
}

/// How to speak to a server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Era {
    /// No handshake, and this revision named in every request.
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
    /// `None` if nothing shows that the server is modern.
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
