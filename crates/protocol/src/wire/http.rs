//! The statuses and the headers of a response on Streamable HTTP.

use super::RuleResult;
use serde_json::Value;

/// The error code for a header that is missing, or that disagrees with the body.
pub const HEADER_MISMATCH: i64 = -32020;

/// The start of a response.
#[derive(Clone, Debug, Default)]
pub struct Head {
    pub status: u16,
    pub headers: Vec<(String, String)>,
}

/// Finds a header's value. The case of its name does not matter.
pub fn header<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    let mut all = headers.iter();
    let (_, value) = all.find(|(own, _)| own.eq_ignore_ascii_case(name))?;
    Some(value.trim())
}

impl Head {
    pub fn header(&self, name: &str) -> Option<&str> {
        header(&self.headers, name)
    }

    /// Returns the `Content-Type` in lower case, without parameters such as `charset`.
    pub fn media_type(&self) -> String {
        let given = self.header("content-type").unwrap_or_default();
        let media_type = given.split(';').next().unwrap_or_default();
        media_type.trim().to_lowercase()
    }

    pub fn is_stream(&self) -> bool {
        self.media_type() == "text/event-stream"
    }

    /// Returns the status and the media type, as in `200 application/json`.
    pub fn summary(&self) -> String {
        let summary = format!("{} {}", self.status, self.media_type());
        summary.trim_end().into()
    }
}

/// A rule that says which status a certain request gets.
pub struct StatusRule {
    /// The rule's id in `rules.md`.
    pub rule: &'static str,
    pub status: u16,
}

pub const RESULT: StatusRule = status("result-status", 200);
pub const UNKNOWN_METHOD: StatusRule = status("unknown-method-status", 404);
/// For an unknown version, or for a `_meta` that lacks a required field.
pub const BAD_REQUEST: StatusRule = status("bad-request-status", 400);
pub const MISSING_CAPABILITY: StatusRule = status("capability-error", 400);
pub const REFUSED_ORIGIN: StatusRule = status("origin-status", 403);
/// For GET and DELETE, in a server that speaks only the modern revision.
pub const METHOD_NOT_ALLOWED: StatusRule = status("only-post", 405);
/// For a token that is missing, invalid or expired.
pub const BAD_TOKEN: StatusRule = status("token-refused", 401);
/// For an unknown `MCP-Protocol-Version`, in a legacy revision.
pub const UNKNOWN_VERSION_HEADER: StatusRule = status("version-header", 400);
pub const ENDED_SESSION: StatusRule = status("session-ended", 404);

const fn status(rule: &'static str, status: u16) -> StatusRule {
    StatusRule { rule, status }
}

impl StatusRule {
    pub fn judge(&self, status: u16) -> RuleResult {
        RuleResult::new(self.rule, status == self.status, || {
            format!("the status was {status}")
        })
    }
}

/// A rule that says that a wrong or missing header gets status 400 and error -32020.
pub struct MismatchRule {
    /// The rule's id in `rules.md`.
    pub rule: &'static str,
}

pub const VERSION_MISMATCH: MismatchRule = mismatch("version-mismatch");
pub const VERSION_MISSING: MismatchRule = mismatch("version-header-required");
pub const METHOD_HEADER: MismatchRule = mismatch("method-header");
pub const NAME_HEADER: MismatchRule = mismatch("name-header");
pub const PARAM_HEADER: MismatchRule = mismatch("param-header");
pub const MALFORMED_BASE64: MismatchRule = mismatch("base64-strict");

const fn mismatch(rule: &'static str) -> MismatchRule {
    MismatchRule { rule }
}

impl MismatchRule {
    /// `reply` is the message in the response, or null if it had none.
    pub fn judge(&self, status: u16, reply: &Value) -> RuleResult {
        let code = &reply["error"]["code"];
        let holds = status == 400 && *code == HEADER_MISMATCH;
        RuleResult::new(self.rule, holds, || match code {
            Value::Null if status < 300 => "the request was served".into(),
            Value::Null => format!("the status was {status}, and there was no error"),
            code => format!("the status was {status}, and the error's code {code}"),
        })
    }
}

/// A request whose headers agree with its body does not get error -32020.
pub fn headers_accepted(reply: &Value) -> RuleResult {
    let holds = reply["error"]["code"] != HEADER_MISMATCH;
    RuleResult::new("headers-accepted", holds, || "it gave error -32020".into())
}

/// A reply comes as JSON, or on an event stream.
pub fn content_type(head: &Head) -> RuleResult {
    let holds = head.is_stream() || head.media_type() == "application/json";
    RuleResult::new("content-type", holds, || {
        format!("the response was {}", head.summary())
    })
}

/// An event stream tells proxies not to hold its events back.
pub fn stream_unbuffered(head: &Head) -> RuleResult {
    let holds = head.header("x-accel-buffering") == Some("no");
    RuleResult::new("stream-unbuffered", holds, || {
        "the stream came without it".into()
    })
}

/// A notification gets 202 and no body. If the server may refuse it, an error's status is right too.
pub fn notification_status(head: &Head, body: &[u8], may_refuse: bool) -> RuleResult {
    let fault = match head.status {
        202 if body.is_empty() => None,
        202 => Some("it has a body".into()),
        400.. if may_refuse => None,
        _ => Some(format!("the response was {}", head.summary())),
    };
    RuleResult::of("notification-status", fault)
}

/// In a legacy revision, GET opens a stream or gets 405.
pub fn get_stream(head: &Head) -> RuleResult {
    let holds = head.status == 405 || head.status == 200 && head.is_stream();
    RuleResult::new("get-stream", holds, || {
        format!("the status was {}, with no stream", head.status)
    })
}

/// A session's id is visible ASCII.
pub fn session_id(id: &str) -> RuleResult {
    let holds = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_graphic());
    RuleResult::new("session-id", holds, || {
        "the Mcp-Session-Id header has other characters".into()
    })
}

/// A request that lacks its session's id is served, or gets 400.
pub fn session_missing(status: u16) -> RuleResult {
    RuleResult::new("session-missing", matches!(status, 200..300 | 400), || {
        format!("the status was {status}")
    })
}
