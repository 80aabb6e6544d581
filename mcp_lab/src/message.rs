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

/// `json`, with `\ufffd` for each half of a surrogate pair that lacks its other half.
///
/// JavaScript writes such a half when it cuts a text inside an emoji. JSON allows it, and a Rust
/// string can't hold it.
pub fn without_lone_surrogates(json: &[u8]) -> Vec<u8> {
    let unit_at = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut mended = json.to_vec();
    let mut at = 0;
    while let Some(ahead) = (json.iter().skip(at)).position(|&byte| byte == b'\\') {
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

/// What the server wants, in a sentence, if `result` is a question and not yet an answer.
pub fn input_wanted(result: &Value) -> Option<String> {
    let describe = |request: &Value| {
        let quoted = |text: &Value| format!("{:?}", excerpt(text.as_str().unwrap_or_default()));
        let method = &request["method"];
        let params = &request["params"];
        let fields = params["requestedSchema"]["properties"].as_object();
        let fields: Vec<_> = fields
            .into_iter()
            .flat_map(|fields| fields.keys())
            .collect();
        let question = quoted(&params["message"]);
        match method.as_str().unwrap_or_default() {
            method @ "elicitation/create" if params["url"].is_string() => {
                let page = quoted(&params["url"]);
                format!("the user's visit to {page}, because {question} ({method})")
            }
            method @ "elicitation/create" => {
                let fields = excerpt(&format!("{fields:?}"));
                format!("the user's answer to {question} ({method}, with the fields {fields})")
            }
            method @ "sampling/createMessage" => {
                let prompt = excerpt(&params["messages"].to_string());
                format!("a model's reply to {prompt} ({method})")
            }
            method @ "roots/list" => format!("the folders that it may use ({method})"),
            _ => excerpt(&request.to_string()),
        }
    };
    (result["resultType"] == "input_required").then(|| {
        let requests = result["inputRequests"].as_object().into_iter().flatten();
        match requests
            .map(|(_, request)| describe(request))
            .collect::<Vec<_>>()
            .as_slice()
        {
            [] => "the server has not finished (input_required), and asks only to be called again"
                .into(),
            wanted => format!(
                "the server has not finished (input_required), and asks for {}",
                wanted.join(", and for ")
            ),
        }
    })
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
