//! The diagram of a wire log, in which each message that broke a rule is marked.
//!
//! Only the log is consulted, so the marks are the same whatever the client made of the messages.

use crate::client::{MAX_NOTIFICATIONS, PROTOCOL_VERSION};
use crate::frame::MAX_FRAME_BYTES;
use crate::ipc::scene::{Diagram, DiagramRow};
use crate::notebook::panel::{Panel, Tone, text};
use crate::prelude::{Value, json};
use std::collections::HashMap;

/// In a log with more messages than this, the unmarked ones in the middle are left out.
const MAX_ARROWS: usize = 40;

/// The limits that a client sets for itself. The protocol does not require them.
#[derive(Clone, Copy)]
pub struct ClientLimits {
    pub line_bytes: usize,
    pub notifications: usize,
    pub only_version: Option<&'static str>,
}

impl ClientLimits {
    pub const STRICT: ClientLimits = ClientLimits {
        line_bytes: MAX_FRAME_BYTES,
        notifications: MAX_NOTIFICATIONS,
        only_version: Some(PROTOCOL_VERSION),
    };
}

/// Draws `log`, which holds the entries of a `.wire` file.
pub fn wire_log_diagram(title: &str, log: &[Value], limits: ClientLimits) -> Panel {
    let panel = Panel::titled(title);
    if log.iter().any(|entry| entry["version"].as_u64() > Some(1)) {
        let problem = "This log is in a newer format. Update the kit to draw it.";
        return panel.verdict(Tone::Bad, problem);
    }
    let arrows = arrows(log, limits);
    let Some(last) = arrows.len().checked_sub(1) else {
        return panel.say("No message has crossed the wire.");
    };
    let mut diagram = client_and_server();
    let mut left_out = 0;
    let mut marked = 0;
    for (index, arrow) in arrows.into_iter().enumerate() {
        let near_an_end = index.min(last - index) < MAX_ARROWS / 2;
        marked += usize::from(arrow.note.is_some());
        if !near_an_end && (arrow.note.is_none() || marked > MAX_ARROWS) {
            left_out += 1;
            continue;
        }
        if left_out > 0 {
            diagram.rows.push((None, DiagramRow::Gap(left_out)));
            left_out = 0;
        }
        let tone = arrow.note.as_ref().map(|(tone, _)| *tone);
        let row = message_row(arrow.to_server, arrow.label);
        diagram.rows.push((tone, row));
        if let Some((tone, note)) = arrow.note {
            let mark = if tone == Tone::Bad { '✗' } else { '…' };
            let row = DiagramRow::Note(format!("{mark} {note}"));
            diagram.rows.push((Some(tone), row));
        }
    }
    panel.diagram(&diagram)
}

/// A diagram with these two parties and no rows yet.
fn client_and_server() -> Diagram {
    Diagram {
        parties: vec!["client".into(), "server".into()],
        rows: Vec::new(),
    }
}

/// An arrow for a diagram that was made by [`client_and_server`].
fn message_row(to_server: bool, label: String) -> DiagramRow {
    DiagramRow::Arrow {
        from: if to_server { 0 } else { 1 },
        to: if to_server { 1 } else { 0 },
        label,
    }
}

/// One message of the log, with a note if it broke a rule, came late or got no reply.
struct Arrow {
    to_server: bool,
    label: String,
    note: Option<(Tone, String)>,
}

enum Request {
    /// It has had no reply yet. The number is the index of its arrow.
    Open(usize),
    Cancelled,
    Answered,
}

fn arrows(log: &[Value], limits: ClientLimits) -> Vec<Arrow> {
    let mut arrows: Vec<Arrow> = Vec::new();
    // Each side numbers its own requests, so the key says who asked.
    let mut requests: HashMap<(bool, String), Request> = HashMap::new();
    let mut notifications = 0;
    for entry in log {
        let to_server = entry["direction"] == "in";
        let line = text(&entry["text"]);
        let bytes = entry["bytes"].as_u64().unwrap_or(0) as usize;
        let message = parse(line, bytes);
        let id = message.get("id").map(Value::to_string);
        let mut note = None;
        let broke = |rule: String| Some((Tone::Bad, rule));
        match (message["method"].as_str(), id) {
            _ if !message.is_object() => note = broke("this line is not a JSON message".into()),
            (Some(_), Some(id)) => {
                requests.insert((to_server, id), Request::Open(arrows.len()));
            }
            (Some("notifications/cancelled"), None) => {
                let key = (to_server, message["params"]["requestId"].to_string());
                if let Some(request @ Request::Open(_)) = requests.get_mut(&key) {
                    *request = Request::Cancelled;
                }
            }
            (Some(_), None) if to_server => {}
            (Some(_), None) => {
                notifications += 1;
                if notifications == limits.notifications + 1 {
                    note = broke(format!(
                        "over the limit of {} notifications before a reply",
                        limits.notifications
                    ));
                }
            }
            (None, Some(id)) => {
                notifications = 0;
                let request = requests.get_mut(&(!to_server, id.clone()));
                note = match request.map(|request| std::mem::replace(request, Request::Answered)) {
                    Some(Request::Open(_)) => match (
                        message["result"]["protocolVersion"].as_str(),
                        limits.only_version,
                    ) {
                        (Some(theirs), Some(ours)) if theirs != ours => {
                            broke(format!("this client speaks only {ours}"))
                        }
                        _ => None,
                    },
                    Some(Request::Cancelled) => Some((
                        Tone::Waiting,
                        format!("late: #{id} was cancelled. That breaks no rule"),
                    )),
                    Some(Request::Answered) => broke(format!("#{id} has been answered already")),
                    None => broke(format!("no request had the id {id}")),
                };
            }
            (None, None) if bytes > line.len() => {}
            (None, None) => note = broke("this has neither a method nor an id".into()),
        }
        if bytes >= limits.line_bytes {
            note = broke(format!(
                "no newline within the limit of {} bytes",
                limits.line_bytes
            ));
        }
        arrows.push(Arrow {
            to_server,
            label: label(&message, line, bytes),
            note,
        });
    }
    for request in requests.values() {
        if let Request::Open(index) = request {
            arrows[*index]
                .note
                .get_or_insert((Tone::Waiting, "no reply in this log".into()));
        }
    }
    arrows
}

/// Parses a line of the log, which was `bytes` long before the log cut it. The id and the method of
/// a cut line are recovered if they come before its long part. A line that is not JSON gives null.
pub fn parse(line: &str, bytes: usize) -> Value {
    serde_json::from_str(line).unwrap_or_else(|_| {
        if bytes <= line.len() || !line.starts_with('{') {
            return Value::Null;
        }
        let bulk = ["\"result\":", "\"params\":", "\"error\":"];
        let start = bulk.iter().filter_map(|key| line.find(key)).min();
        let head = start.and_then(|start| {
            serde_json::from_str(&format!("{}\"cut\":true}}", &line[..start])).ok()
        });
        head.unwrap_or(json!({}))
    })
}

/// A message in short, for its arrow.
pub fn label(message: &Value, line: &str, bytes: usize) -> String {
    let id = message
        .get("id")
        .map_or(String::new(), |id| format!("#{id} "));
    let params = &message["params"];
    let error = &message["error"];
    let said = match message["method"].as_str() {
        Some(method) if message["params"].is_null() => method.into(),
        Some("tools/call") => format!(
            "tools/call {} {}",
            text(&params["name"]),
            params["arguments"]
        ),
        Some("tools/list") if params.get("cursor").is_some() => {
            format!("tools/list, cursor {}", params["cursor"])
        }
        Some("server/discover") => format!(
            "server/discover {}",
            text(&params["_meta"]["io.modelcontextprotocol/protocolVersion"])
        ),
        Some("notifications/cancelled") => {
            format!("notifications/cancelled #{}", params["requestId"])
        }
        Some(method) => method.into(),
        None if error["data"]["supported"].is_array() => format!(
            "error {}, supported: {}",
            error["code"], error["data"]["supported"]
        ),
        None if error.is_object() => {
            format!("error {}: {}", error["code"], text(&error["message"]))
        }
        None if bytes > line.len() => format!("a line of {bytes} bytes"),
        None => message.get("result").map_or(line.into(), summary),
    };
    format!("{id}{}", said.trim_end())
}

fn summary(result: &Value) -> String {
    if let Some(tools) = result["tools"].as_array() {
        let cursor = result
            .get("nextCursor")
            .map_or(String::new(), |next| format!(", nextCursor {next}"));
        return format!("tools: {}{cursor}", tools.len());
    }
    if let Some(versions) = result["supportedVersions"]
        .as_array()
        .filter(|list| list.len() > 3)
    {
        let newest = versions.iter().map(text).max().unwrap_or_default();
        return format!("result: {} revisions, the newest {newest}", versions.len());
    }
    let first = &result["content"][0];
    let known = [
        &result["protocolVersion"],
        &result["supportedVersions"],
        &first["text"],
        &first["type"],
    ];
    let shown = known
        .into_iter()
        .find(|part| !part.is_null())
        .unwrap_or(result);
    let kind = if result["isError"] == true {
        "isError"
    } else {
        "result"
    };
    format!("{kind} {shown}")
}
