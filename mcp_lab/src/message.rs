//! Lines into JSON-RPC messages, and back.
//!
//! A *request* has a `method` and an `id`. Its *reply* has the same `id`, and a `result` or an
//! `error`. A *notification* has a `method` and no `id`, so nobody answers it.

use std::fmt;

use serde_json::{Value, json};

/// JSON-RPC's error code for a method that the receiver doesn't have.
pub const METHOD_NOT_FOUND: i64 = -32601;

/// Why a message gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReplyError {
    /// The message breaks the protocol, or answers some other request.
    Refused(String),
    /// A well-formed reply to our request, in which the server reports an error.
    Server {
        /// JSON-RPC's number for this kind of error.
        code: i64,
        /// The server's own words.
        message: String,
    },
}

impl fmt::Display for ReplyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(reason) => write!(f, "refused: {reason}"),
            Self::Server { code, message } => write!(f, "server error {code}: {message}"),
        }
    }
}

impl std::error::Error for ReplyError {}

crate::json_enum!(ReplyError { Refused(reason), Server { code, message } });

/// A message from the server that is not a request of its own.
pub(crate) enum Incoming<'a> {
    Notification,
    Reply { id: &'a Value, body: Body<'a> },
}

/// The `result` and the `error` of a reply, of which a sound one has exactly one.
pub(crate) struct Body<'a>(Option<&'a Value>, Option<&'a Value>);

impl<'a> Incoming<'a> {
    pub(crate) fn classify(message: &'a Value) -> Result<Self, ReplyError> {
        if message["jsonrpc"] != "2.0" {
            return Err(ReplyError::Refused("not a JSON-RPC 2.0 message".into()));
        }
        match ["method", "id", "result", "error"].map(|key| message.get(key)) {
            [Some(Value::String(_)), None, None, None] => Ok(Self::Notification),
            [None, Some(id), result, error] => Ok(Self::Reply {
                id,
                body: Body(result, error),
            }),
            _ => Err(malformed()),
        }
    }
}

impl Body<'_> {
    pub(crate) fn into_result(self) -> Result<Value, ReplyError> {
        match self {
            Body(Some(result), None) if result.is_object() => Ok(result.clone()),
            Body(None, Some(error)) => {
                Err(match (error["code"].as_i64(), error["message"].as_str()) {
                    (Some(code), Some(text)) => ReplyError::Server {
                        code,
                        message: text.into(),
                    },
                    _ => {
                        ReplyError::Refused("an error without an integer code and a message".into())
                    }
                })
            }
            _ => Err(malformed()),
        }
    }
}

fn malformed() -> ReplyError {
    ReplyError::Refused("neither a notification nor a well-formed reply".into())
}

/// A request, to which the other side owes a reply with the same `id`.
pub fn request(id: u64, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

/// A notification with no `params`.
pub fn notification(method: &str) -> Value {
    json!({"jsonrpc": "2.0", "method": method})
}

/// The message as one line. JSON escapes the newlines inside strings, so the last is the only one.
pub fn encode(message: &Value) -> Vec<u8> {
    format!("{message}\n").into_bytes()
}

/// The JSON in a line. The error is how the line begins, to show to a person.
pub fn decode(frame: &[u8]) -> Result<Value, String> {
    serde_json::from_slice(frame).map_err(|_| excerpt(&String::from_utf8_lossy(frame)))
}

/// The reply that we owe, if `message` is a request of the server's own.
///
/// Each side numbers its own requests, so such a message may well carry the id that we await.
pub fn reply_to_server(message: &Value) -> Option<Value> {
    let method = message["method"].as_str()?;
    let id = &message["id"];
    let is_request = message["jsonrpc"] == "2.0"
        && (id.is_string() || id.is_i64() || id.is_u64())
        && message.get("result").is_none()
        && message.get("error").is_none();
    is_request.then(|| match method {
        "ping" => json!({"jsonrpc": "2.0", "id": id, "result": {}}),
        _ => json!({"jsonrpc": "2.0", "id": id, "error": {
            "code": METHOD_NOT_FOUND,
            "message": "this client answers only ping",
        }}),
    })
}

/// Enough of the server's text for an error message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
