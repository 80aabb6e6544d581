//! Sends a reply as plain JSON or as an event stream. Every form but the endless stream is legal.

use crate::mode::Mode;
use crate::network::Network;
use serde_json::Value;
use teaching_http::wire::{Ending, Response};

pub fn deliver(network: &Network, reply: &Value) -> Response {
    if network.has(Mode::EndlessStream) {
        Response::events("data: ".into()).ending(Ending::Endless)
    } else if network.has(Mode::UntidyStream) {
        Response::events(untidy(reply))
    } else if network.has(Mode::Stream) {
        Response::events(format!("event: message\ndata: {reply}\n\n"))
    } else {
        Response::json(200, reply)
    }
}

/// A byte-order mark, a comment, a priming event, and an event that is not MCP's.
const PREAMBLE: &str = "\u{feff}: still here\r\n\r\n\
    id: 1\nretry: 3000\ndata:\n\n\
    event: ping\ndata: hello\n\n";

/// Writes the reply with one key on each line, and uses every legal way to start and to end a line.
fn untidy(reply: &Value) -> String {
    let fields = reply.as_object().into_iter().flatten();
    let fields: Vec<_> = fields
        .map(|(key, value)| format!("{key:?}:{value}"))
        .collect();
    let mut stream = format!("{PREAMBLE}event: message\r\ndata: {{\r\n");
    for (index, field) in fields.iter().enumerate() {
        let comma = if index + 1 < fields.len() { "," } else { "" };
        let (space, ending) = [("", "\r"), (" ", "\n: still here\n"), (" ", "\r\n")][index % 3];
        stream += &format!("data:{space}{field}{comma}{ending}");
    }
    stream + "data: }\r\n\r\n"
}
