//! The stdio transport of the kit's real servers, in which each message is one line of JSON.
//!
//! The SDK, `rmcp`, has such a transport, but it silently drops a line that isn't JSON. A learner
//! who types a bad line would then wait for ever with no clue. This transport answers every bad
//! request with an error that says what is wrong, and passes only valid messages to the SDK.
//!
//! A server calls [`stdio`] and then [`serve`]. Lesson 20's playground uses [`LineTransport::new`]
//! instead, to send the same lines through a channel.

use mcp_lab::message::without_lone_surrogates;
use rmcp::model::{ClientJsonRpcMessage, ErrorData, RequestId, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use std::io::{self, BufRead, Read, Write};
use tokio::sync::mpsc;

/// The longest line that `rmcp`'s own transport accepts.
pub const DEFAULT_MAX_LINE_BYTES: usize = 16 << 20;

type WriteLine = Box<dyn FnMut(String) -> io::Result<()> + Send>;

/// A transport that takes the client's lines from a channel, and writes ours with a function.
pub struct LineTransport {
    /// The channel has no limit. With one, a client that wrote all its requests before it read any
    /// reply could block both sides for ever.
    incoming: mpsc::UnboundedReceiver<Vec<u8>>,
    write_line: WriteLine,
    max_line_bytes: usize,
    /// Whether the server has sent a request of its own. Until then we drop any reply from the
    /// client, because `rmcp` may close the connection when it gets an unexpected one.
    has_sent_request: bool,
}

impl LineTransport {
    /// Returns the transport, and the channel into which to send the client's lines.
    pub fn new(
        max_line_bytes: usize,
        write_line: WriteLine,
    ) -> (LineTransport, mpsc::UnboundedSender<Vec<u8>>) {
        let (sender, incoming) = mpsc::unbounded_channel();
        let transport = LineTransport {
            incoming,
            write_line,
            max_line_bytes,
            has_sent_request: false,
        };
        (transport, sender)
    }

    fn write(&mut self, message: &ServerJsonRpcMessage) -> io::Result<()> {
        self.has_sent_request |= matches!(message, ServerJsonRpcMessage::Request(_));
        (self.write_line)(serde_json::to_string(message)?)
    }
}

/// Runs `server` until the client closes the connection.
pub async fn serve(server: impl ServerHandler, transport: LineTransport) -> io::Result<()> {
    match server.serve(transport).await {
        Ok(running) => {
            running.waiting().await?;
            Ok(())
        }
        // A client may leave before it has finished the handshake, and that is not an error.
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(format!(
            "the client did not begin as MCP requires: {error}"
        ))),
    }
}

/// Makes a transport on this process's stdin and stdout. A `println!` in the server writes to the
/// same stdout. That is left so on purpose, because Lesson 20 shows the harm that it does.
pub fn stdio(max_line_bytes: usize) -> LineTransport {
    let write_line = Box::new(|line| writeln!(io::stdout(), "{line}"));
    let (transport, sender) = LineTransport::new(max_line_bytes, write_line);
    std::thread::spawn(move || {
        while let Ok(Some(line)) = read_line(&mut io::stdin().lock(), max_line_bytes) {
            if sender.send(line).is_err() {
                break;
            }
        }
    });
    transport
}

/// Reads one line, or returns `None` at the end of the input. If the line is too long, only its
/// first `limit + 1` bytes are kept, so that it cannot fill the memory.
fn read_line(input: &mut impl BufRead, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let mut bounded = input.by_ref().take(limit as u64 + 1);
    if bounded.read_until(b'\n', &mut line)? > limit && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}

/// Finds the id of a request that was too long to keep. This works if the id comes before the
/// `params`.
fn id_of_truncated_request(line: &[u8]) -> Option<RequestId> {
    let line = String::from_utf8_lossy(line);
    let (start, _) = line.split_once("\"params\"")?;
    let request: Value = format!("{start}\"params\":null}}").parse().ok()?;
    serde_json::from_value(request["id"].clone()).ok()
}

enum Incoming {
    /// A valid request or notification.
    Message(ClientJsonRpcMessage),
    /// The client's reply to a request of the server's.
    Reply(ClientJsonRpcMessage),
    /// A bad line, with the error to send back.
    Invalid(ServerJsonRpcMessage),
    /// A line that gets no answer, such as a blank line or a bad notification.
    Ignored,
}

fn parse(line: &[u8], limit: usize) -> Incoming {
    let invalid = |error, id| Incoming::Invalid(ServerJsonRpcMessage::error(error, id));
    if line.len() > limit {
        let message = format!("a message may be at most {limit} bytes long");
        return invalid(
            ErrorData::invalid_request(message, None),
            id_of_truncated_request(line),
        );
    }
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let mut value: Value = match serde_json::from_slice(&without_lone_surrogates(line)) {
        Ok(value) => value,
        Err(_) if line.trim_ascii().is_empty() => return Incoming::Ignored,
        Err(error) => {
            let message = format!("that line is not JSON: {error}. Send one whole message a line");
            return invalid(ErrorData::parse_error(message, None), None);
        }
    };
    // Some apps write "no arguments" as null, which `rmcp` would turn down.
    if let Some(arguments @ Value::Null) = value.pointer_mut("/params/arguments") {
        *arguments = serde_json::json!({});
    }
    let has = |key| value.get(key).is_some();
    // We never answer a reply, even a bad one, or the two sides could trade errors for ever.
    if !has("method") && (has("result") || has("error")) {
        return serde_json::from_value(value).map_or(Incoming::Ignored, Incoming::Reply);
    }
    match serde_json::from_value(value.clone()) {
        Ok(request @ ClientJsonRpcMessage::Request(_)) => Incoming::Message(request),
        Ok(notification) if !has("id") => Incoming::Message(notification),
        Err(_) if !has("id") && value["method"].is_string() => Incoming::Ignored,
        _ => {
            let message = "a request needs \"jsonrpc\": \"2.0\", an `id` that is text or a whole \
                           number, a `method`, and `params` that are an object";
            let id = serde_json::from_value(value["id"].clone()).ok();
            invalid(ErrorData::invalid_request(message, None), id)
        }
    }
}

impl Transport<RoleServer> for LineTransport {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(self.write(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            match parse(&self.incoming.recv().await?, self.max_line_bytes) {
                Incoming::Message(message) => return Some(message),
                Incoming::Invalid(reply) => self.write(&reply).ok()?,
                Incoming::Reply(reply) if self.has_sent_request => return Some(reply),
                Incoming::Reply(_) | Incoming::Ignored => {}
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
