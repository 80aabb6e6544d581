//! Reads the server's bytes as JSON. This sets the limits on a message's size, and explains why a
//! text is not valid JSON.

use crate::outcome::NoReply;
use serde_json::Value;

/// This is far above real messages, where one megabyte is large.
pub const MAX_MESSAGE_BYTES: usize = 16 << 20;
/// Even the smallest object takes about 700 bytes once it is parsed, so their number is limited
/// too.
const MAX_OBJECTS_AND_LISTS: usize = 300_000;
const MAX_VALUES: usize = 2_000_000;
/// `serde_json` refuses anything that is nested deeper than this.
const MAX_DEPTH: usize = 127;

const BATCH_REVISION: &str = "2025-03-26";

/// What the brackets and commas of a JSON text show, without parsing it.
#[derive(Default)]
struct Outline {
    objects_and_lists: usize,
    commas: usize,
    deepest: usize,
    has_whole_value: bool,
}

impl Outline {
    fn of(json: &[u8]) -> Outline {
        let mut outline = Outline::default();
        let mut depth = 0_usize;
        let mut is_in_text = false;
        let mut is_escaped = false;
        for byte in json {
            match byte {
                _ if is_escaped => is_escaped = false,
                b'\\' => is_escaped = is_in_text,
                b'"' => is_in_text = !is_in_text,
                _ if is_in_text => {}
                b'{' | b'[' => {
                    depth += 1;
                    outline.objects_and_lists += 1;
                    outline.deepest = outline.deepest.max(depth);
                }
                b'}' | b']' => {
                    depth = depth.saturating_sub(1);
                    outline.has_whole_value |= depth == 0;
                }
                b',' => outline.commas += 1,
                _ => {}
            }
        }
        outline
    }
}

fn beyond_limit(what: &str) -> NoReply {
    NoReply::Unjudged(format!(
        "a message has {what}, which is more than check protocol reads"
    ))
}

pub fn too_long() -> NoReply {
    beyond_limit(&format!("over {} MB", MAX_MESSAGE_BYTES >> 20))
}

/// Whether these bytes may be the start of one long message.
pub fn is_unfinished_message(bytes: &[u8]) -> bool {
    matches!(bytes.trim_ascii_start(), [b'{', ..] | [b'[', b'{', ..])
        && !Outline::of(bytes).has_whole_value
}

/// The bytes as a text that is safe to parse. The specification sets no limits, so a message
/// beyond ours is left unjudged.
pub fn text_to_parse(bytes: &[u8]) -> Result<String, NoReply> {
    let outline = Outline::of(bytes);
    if outline.objects_and_lists > MAX_OBJECTS_AND_LISTS {
        return Err(beyond_limit(&format!(
            "over {MAX_OBJECTS_AND_LISTS} objects and lists"
        )));
    } else if outline.commas > MAX_VALUES {
        return Err(beyond_limit(&format!("over {MAX_VALUES} values")));
    } else if outline.deepest > MAX_DEPTH {
        return Err(beyond_limit(&format!("over {MAX_DEPTH} levels")));
    }
    let repaired = mcp_lab::message::without_lone_surrogates(bytes);
    Ok(String::from_utf8_lossy(&repaired).into_owned())
}

/// A text that was meant as a message, and is not JSON.
pub struct Invalid {
    /// What is wrong, and where.
    pub detail: String,
    /// Whether it was meant as a reply. If it was, there is no point in waiting for another.
    pub is_reply: bool,
}

/// Explains why a text that looks like one message cannot be parsed. Returns an error if the text
/// is valid JSON that is beyond our parser's limits.
pub fn invalid_message(text: &str) -> Result<Option<Invalid>, NoReply> {
    let starts_as_message = text
        .trim_start_matches([' ', '\t', '\r', '\n', '['])
        .starts_with('{');
    let is_reply = text.contains("result") || text.contains("error");
    // A request that is printed as a dict is only a debug line.
    let is_meant = text.contains("\"jsonrpc\"") || is_reply && text.contains("jsonrpc");
    if !starts_as_message || !is_meant {
        return Ok(None);
    }
    let Err(error) = text.parse::<Value>() else {
        return Ok(None);
    };
    // The parser tells its errors apart only by their words.
    let said = error.to_string();
    let reason = said.split(" at line ").next().unwrap_or_default();
    match reason {
        "number out of range" => return Err(beyond_limit("a number of over 308 digits")),
        "trailing characters" => return Ok(None),
        _ => {}
    }
    // The parser counts bytes, and a reader counts characters.
    let line = text
        .split('\n')
        .nth(error.line().saturating_sub(1))
        .unwrap_or_default();
    let (before, rest) = line.split_at(line.floor_char_boundary(error.column().saturating_sub(1)));
    let column = before.chars().count() + 1;
    let place = match error.line() {
        1 => format!("column {column}"),
        number => format!("line {number}, column {column}"),
    };
    let foreign = ["NaN", "Infinity", "None", "True", "False", "undefined"];
    let reason = match foreign.iter().find(|word| rest.starts_with(**word)) {
        Some(word) => format!("JSON has no {word}"),
        None if rest.starts_with('\'') => "JSON has no single quotes, as a printed dict has".into(),
        None => reason.into(),
    };
    Ok(Some(Invalid {
        detail: format!("this is invalid JSON at {place}: {reason}"),
        is_reply,
    }))
}

/// Whether a JSON value is meant as a message. A log line may be JSON too.
pub fn is_message(value: &Value) -> bool {
    let parts = ["id", "method", "result", "error"];
    value.get("jsonrpc").is_some()
        || parts.iter().filter(|key| value.get(key).is_some()).count() > 1
}

/// The messages of a batch, if `text` is one.
pub fn batch(text: &str) -> Option<Vec<Value>> {
    let messages: Vec<Value> = serde_json::from_str(text).ok()?;
    (!messages.is_empty() && messages.iter().all(is_message)).then_some(messages)
}

/// Describes the fault if this revision allows no batches. The reply to `initialize` counts as part
/// of the revision that it agrees to.
pub fn batch_fault(messages: &[Value], revision: &str) -> Option<String> {
    let agrees = |message: &Value| message["result"]["protocolVersion"] == BATCH_REVISION;
    let is_allowed = revision == BATCH_REVISION || messages.iter().any(agrees);
    (!is_allowed).then(|| format!("this is a batch, which only {BATCH_REVISION} allows"))
}
