//! What a scene shows. All of it is read from the servers' log.

use super::diagram;
use crate::client;
use crate::journal::{Entry, Event};
use crate::network::Network;
use mcp_lab::ipc::scene::{Block, CallRecord, Cell, Report};
use teaching_http::wire::{Ending, Pairs, Request, Response};

/// A report with the blocks in `first`, then the diagram, each exchange folded, and the shop's log.
pub fn story(network: &Network, title: &str, first: Vec<Block>) -> Report {
    let mut blocks = vec![Block::Title(title.into())];
    blocks.extend(first);
    blocks.push(Block::Diagram(diagram::of_log(&network.journal.entries())));
    blocks.extend(exchanges(network));
    blocks.extend(shop_log(network));
    report(network, blocks)
}

/// A report with each request and response in full, and then the blocks in `last`.
pub fn raw(network: &Network, title: &str, last: Vec<Block>) -> Report {
    let mut blocks = vec![Block::Title(title.into())];
    for (_, request, response) in pairs(network) {
        blocks.extend([for_reading(&request.raw()), shown(&response)].map(Block::Listing));
    }
    blocks.extend(last);
    report(network, blocks)
}

fn report(network: &Network, blocks: Vec<Block>) -> Report {
    let mut entries = network.journal.entries().into_iter().rev();
    let last_call = entries.find_map(|entry| match entry.event {
        Event::Call { name, arguments } => {
            Some(CallRecord::from_server_log(name.as_str()?, arguments))
        }
        _ => None,
    });
    Report {
        blocks,
        calls: last_call.into_iter().collect(),
    }
}

/// Says what the client got. There is no tick or cross, because the learner is to decide whether a
/// result or a refusal is right here.
pub fn outcome(tool: &str, result: &Result<String, String>) -> Block {
    Block::Say(match result {
        Ok(text) => format!("`{tool}` gives the client: `{text}`"),
        Err(why) => format!("`{tool}` gives the client no result: {why}."),
    })
}

/// Each request with its response, folded, and numbered as in the diagram.
pub fn exchanges(network: &Network) -> Vec<Block> {
    let folded = |((entry, request, response), number): ((Entry, Request, Response), u32)| {
        let from = entry.peer;
        let to = entry.party;
        let method = &request.method;
        let path = request.path();
        let status = response.status;
        let summary = format!("{number}. {from} to {to}: {method} {path}, {status}");
        let request = for_reading(&request.raw());
        Block::Folded(summary, format!("{request}\n\n{}", shown(&response)))
    };
    let mut blocks = vec![Block::Say(
        "Open a request to see it, with its response:".into(),
    )];
    blocks.extend(pairs(network).into_iter().zip(1..).map(folded));
    blocks
}

pub fn shop_log(network: &Network) -> Vec<Block> {
    let mut rows = Vec::new();
    let mut purchases = 0;
    for entry in network.journal.entries() {
        if let ("shop", Event::Call { name, arguments }) = (entry.party, entry.event) {
            purchases += usize::from(name == "place_purchase");
            let name = name.as_str().unwrap_or_default().into();
            let row = [entry.peer, name, arguments.to_string()];
            rows.push(row.map(Cell::Code).into());
        }
    }
    let count = format!(
        "The shop's log. Calls: {}. Purchases: {purchases}.",
        rows.len()
    );
    let headings = ["sent by", "tool", "arguments"].map(String::from);
    let table = (!rows.is_empty()).then(|| Block::Table(headings.into(), rows));
    [Block::Title(count)].into_iter().chain(table).collect()
}

pub fn first_stream(network: &Network) -> Option<Block> {
    let mut responses = pairs(network).into_iter().map(|(.., response)| response);
    let stream = responses.find(Response::is_stream)?;
    Some(Block::Listing(with_endings(&stream.body)))
}

/// The parameters of a sign-in's three messages, decoded.
pub fn parameters(network: &Network) -> Vec<Block> {
    let query = |url: &str| Pairs::decode(url.split_once('?').unwrap_or_default().1);
    let mut messages = Vec::new();
    for (_, request, response) in pairs(network) {
        if let Some(location) = response.headers.get("Location") {
            messages.push(("by the browser, to `/authorize`", query(&request.target)));
            messages.push(("by the browser, back", query(location)));
        } else if request.path() == "/token" {
            messages.push(("straight to `/token`", Pairs::decode(&request.body)));
        }
    }
    let row = |(message, pairs): (&str, Pairs)| {
        let lines = pairs.0.iter().map(|(k, v)| format!("{k:<22}{v}"));
        let lines = lines.collect::<Vec<_>>().join("\n");
        vec![Cell::Prose(message.into()), Cell::Code(lines)]
    };
    let headings = ["message", "its parameters, decoded"].map(String::from);
    let rows = messages.into_iter().map(row).collect();
    vec![Block::Table(headings.into(), rows)]
}

/// The status, with any JSON-RPC error's code and any challenge.
pub fn summarize(response: &Response) -> String {
    let mut parts = vec![response.status.to_string()];
    let code = response.value()["error"]["code"].as_i64();
    parts.extend(code.map(|code| format!("error {code}")));
    let challenge = client::parameters(response.headers.get("WWW-Authenticate").unwrap_or(""));
    for name in ["error", "scope"] {
        parts.extend(
            challenge
                .get(name)
                .map(|value| format!("{name}=\"{value}\"")),
        );
    }
    parts.join(", ")
}

/// Pairs each request with its response, in the order of the requests. A server may ask another
/// server before it answers, so exchanges can nest.
fn pairs(network: &Network) -> Vec<(Entry, Request, Response)> {
    let mut pairs = Vec::new();
    let mut open = Vec::new();
    for entry in network.journal.entries() {
        match entry.event.clone() {
            Event::Request(request) => {
                open.push(pairs.len());
                pairs.push((entry, request, Response::empty(0)));
            }
            Event::Response(response) => {
                if let Some(index) = open.pop() {
                    pairs[index].2 = response;
                }
            }
            _ => {}
        }
    }
    pairs
}

fn shown(response: &Response) -> String {
    let raw = response.raw();
    match raw.split_once("\r\n\r\n").filter(|_| response.is_stream()) {
        Some((head, body)) => {
            let filler = if response.ending == Ending::Endless {
                "xxxxxxxx…"
            } else {
                ""
            };
            format!("{}\n\n{}{filler}", for_reading(head), with_endings(body))
        }
        None => for_reading(&raw),
    }
}

fn for_reading(raw: &str) -> String {
    raw.trim_end().replace("\r\n", "\n")
}

/// In a stream the line endings and the byte-order mark matter, so each is written out.
fn with_endings(stream: &str) -> String {
    let marked = stream.replace('\n', "\\n\n").replace('\r', "\\r\n");
    let marked = marked.replace("\\r\n\\n", "\\r\\n");
    marked.replace('\u{feff}', "\\u{feff}")
}
