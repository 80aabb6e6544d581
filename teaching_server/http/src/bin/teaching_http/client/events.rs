//! Feeds an event stream to the learner's `read_events`, a few bytes at a time.

use crate::journal::Event;
use crate::network::{Network, no_limit};
use mcp_lab::ipc::scene::decide;
use mcp_lab::values::ToJson;
use serde_json::{Value, json};
use teaching_http::connection::Connection;

const LIMIT: usize = 4_096;
/// Where the client gives up on a reader that never refuses.
const BACKSTOP: usize = 16 * LIMIT;
/// A network may cut a stream anywhere, and loopback seldom does. So the first reads are small.
const SMALL_READ: usize = 24;
const BYTES_IN_SMALL_READS: usize = 16 * SMALL_READ;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

type Events = (Vec<String>, Vec<u8>);

/// Reads the stream until it finds a message with an id, and returns that message.
pub fn reply(network: &Network, mut connection: Connection) -> Result<Value, String> {
    let pieces = std::iter::from_fn(|| connection.next_piece(&mut no_limit()).ok()?);
    let mut stream = pieces.flatten();
    let mut buffer = Vec::new();
    let mut total = 0;
    let mut reads = 0;
    while total < BACKSTOP {
        let is_early = total < BYTES_IN_SMALL_READS;
        let length = if is_early { SMALL_READ } else { LIMIT };
        let piece: Vec<u8> = stream.by_ref().take(length).collect();
        if piece.is_empty() {
            return Err("the stream ended with no reply".into());
        }
        total += piece.len();
        buffer.extend(piece);
        reads += 1;
        if reads == 1 && buffer.starts_with(BYTE_ORDER_MARK) {
            buffer.drain(..BYTE_ORDER_MARK.len());
        }
        let arguments = json!([buffer.to_json(), LIMIT]);
        let own = decide::<Result<Events, String>>("read_events", arguments)?;
        let is_own = own.is_some();
        let (events, rest) = own
            .unwrap_or_else(|| Ok(line_by_line(&buffer)))
            .map_err(|why| format!("`read_events` refused, {total} bytes in: {why}"))?;
        buffer = rest;
        // A priming event has empty data, which is no message.
        for data in events.iter().filter(|data| !data.is_empty()) {
            let message: Value = data
                .parse()
                .map_err(|_| format!("an event is not JSON: `{data:?}`"))?;
            if message.get("id").is_some() {
                if is_own {
                    let text = format!("read_events: the reply, after {reads} reads");
                    network
                        .journal
                        .add("client", "client", Event::Decision(text));
                }
                return Ok(message);
            }
        }
    }
    Err(format!(
        "nothing refused the event at its limit of {LIMIT} bytes, so the client hung up at {BACKSTOP}"
    ))
}

/// A naive reader, for when `read_events` is switched off. It takes each `data: ` line for a
/// message.
fn line_by_line(buffer: &[u8]) -> Events {
    let last = buffer.iter().rposition(|&byte| byte == b'\n');
    let (whole, rest) = buffer.split_at(last.map_or(0, |index| index + 1));
    let text = String::from_utf8_lossy(whole);
    let data = text.lines().filter_map(|line| line.strip_prefix("data: "));
    (data.map(String::from).collect(), rest.into())
}
