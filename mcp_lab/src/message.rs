//! The second layer: it turns lines into JSON-RPC messages, and back.
//!
//! JSON-RPC has three kinds of message. A *request* has a `method` and an `id`. Its *reply* has the
//! same `id`, and either a `result` or an `error`. A *notification* has a `method` and no `id`, so
//! nobody answers it.
//!
//! This module builds each kind as a [`Value`], and has the helpers that read them.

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

/// The `result` and the `error` of a reply. A valid reply has exactly one of the two.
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

/// Builds a request. The other side owes it a reply with the same `id`.
pub fn request(id: u64, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

/// Builds a notification that has no `params`.
pub fn notification(method: &str) -> Value {
    json!({"jsonrpc": "2.0", "method": method})
}

/// Turns a message into one line. JSON escapes the newlines inside strings, so the newline at the
/// end is the only one.
pub fn encode(message: &Value) -> Vec<u8> {
    format!("{message}\n").into_bytes()
}

/// Parses the JSON in a line. The error is the start of the line, to show to a person.
pub fn decode(frame: &[u8]) -> Result<Value, String> {
    serde_json::from_slice(frame).map_err(|_| excerpt(&String::from_utf8_lossy(frame)))
}

/// Returns `json`, with `\ufffd` in place of each half of a surrogate pair that lacks its other
/// half.
///
/// JSON writes a character such as an emoji as two escapes, which are called a surrogate pair.
/// JavaScript leaves only one of them when it cuts a text inside that character. JSON allows this,
/// but a Rust string cannot hold it.
pub fn without_lone_surrogates(json: &[u8]) -> Vec<u8> {
    let unit_at = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut mended = json.to_vec();
    let mut at = 0;
    while let Some(ahead) = json.iter().skip(at).position(|&byte| byte == b'\\') {
        at += ahead;
        at += match (unit_at(at), unit_at(at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
            (Some(0xD800..=0xDFFF), _) => {
                mended[at..at + 6].copy_from_slice(br"\ufffd");
                6
            }
            _ => 2,
        };
    }
    mended
}

/// Describes what the server asks for, if `result` is a question and not yet an answer.
///
/// A modern server that needs more input before it can finish says so with the `resultType`
/// `input_required`.
pub fn input_wanted(result: &Value) -> Option<String> {
    if result["resultType"] != "input_required" {
        return None;
    }
    let requests = result["inputRequests"].as_object().into_iter().flatten();
    let wanted: Vec<_> = requests
        .map(|(_, request)| describe_input_request(request))
        .collect();
    let what = if wanted.is_empty() {
        "only to be called again".into()
    } else {
        format!("for {}", wanted.join(", and for "))
    };
    Some(format!(
        "the server has not finished (input_required), and asks {what}"
    ))
}

fn describe_input_request(request: &Value) -> String {
    let quoted = |text: &Value| format!("{:?}", excerpt(text.as_str().unwrap_or_default()));
    let method = request["method"].as_str().unwrap_or_default();
    let params = &request["params"];
    let question = quoted(&params["message"]);
    match method {
        "elicitation/create" if params["url"].is_string() => {
            let page = quoted(&params["url"]);
            format!("the user's visit to {page}, because {question} ({method})")
        }
        "elicitation/create" => {
            let properties = params["requestedSchema"]["properties"].as_object();
            let names: Vec<_> = properties
                .into_iter()
                .flat_map(|fields| fields.keys())
                .collect();
            let fields = excerpt(&format!("{names:?}"));
            format!("the user's answer to {question} ({method}, with the fields {fields})")
        }
        "sampling/createMessage" => {
            let prompt = excerpt(&params["messages"].to_string());
            format!("a model's reply to {prompt} ({method})")
        }
        "roots/list" => format!("the folders that it may use ({method})"),
        _ => excerpt(&request.to_string()),
    }
}

/// Returns the reply that the client owes, if `message` is a request from the server.
///
/// Each side numbers its own requests. So such a message may have the very id that the client is
/// waiting for, and still not be the reply.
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

/// Cuts a text to its first 200 characters, which is enough for an error message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lone_half_of_a_pair_is_replaced() {
        for (json, text) in [
            (r#""a\ud83d""#, "a\u{fffd}"),
            (r#""\uDC26\uD83D\ud83d\udc26\u00e9""#, "\u{fffd}\u{fffd}🐦é"),
            (r#""\\ud83d\\\ud83d\n""#, "\\ud83d\\\u{fffd}\n"),
        ] {
            let mended = without_lone_surrogates(json.as_bytes());
            assert_eq!(decode(&mended), Ok(json!(text)));
        }
        assert_eq!(without_lone_surrogates(br"\ud8\"), br"\ud8\");
    }
}
