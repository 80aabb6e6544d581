//! A server's lines in and out. `rmcp`'s own transport drops a line that isn't JSON without a
//! word, which leaves its sender waiting with nothing to go on. This one answers it.

use mcp_lab::message::without_lone_surrogates;
use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ErrorData, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::Value;
use std::io::{self, BufRead, Read, Write};
use tokio::sync::mpsc;

/// The limit of `rmcp`'s own transport.
pub const USUAL_LINE_BYTES: usize = 16 << 20;

type WriteLine = Box<dyn FnMut(String) -> io::Result<()> + Send>;

pub struct Lines {
    /// Unbounded, or a client that writes all its requests before it reads would block both sides.
    incoming: mpsc::UnboundedReceiver<Vec<u8>>,
    write_line: WriteLine,
    max_line_bytes: usize,
    /// Until the server has asked something, `rmcp` may end the connection over a reply.
    has_asked: bool,
}

impl Lines {
    /// The transport, and the place to put the client's lines.
    pub fn new(
        max_line_bytes: usize,
        write_line: WriteLine,
    ) -> (Lines, mpsc::UnboundedSender<Vec<u8>>) {
        let (sender, incoming) = mpsc::unbounded_channel();
        let lines = Lines {
            incoming,
            write_line,
            max_line_bytes,
            has_asked: false,
        };
        (lines, sender)
    }

    fn write(&mut self, message: &ServerJsonRpcMessage) -> io::Result<()> {
        self.has_asked |= matches!(message, ServerJsonRpcMessage::Request(_));
        (self.write_line)(serde_json::to_string(message)?)
    }
}

/// Replies share stdout with `println!`, as in any server: Lesson 20 shows what that does.
pub fn stdio(max_line_bytes: usize) -> Lines {
    let write_line = Box::new(|line| writeln!(io::stdout(), "{line}"));
    let (lines, sender) = Lines::new(max_line_bytes, write_line);
    std::thread::spawn(move || {
        while let Ok(Some(line)) = read_line(&mut io::stdin().lock(), max_line_bytes) {
            if sender.send(line).is_err() {
                break;
            }
        }
    });
    lines
}

/// Keeps just enough of an overlong line to show that it is one.
fn read_line(input: &mut impl BufRead, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let mut bounded = input.by_ref().take(limit as u64 + 1);
    if bounded.read_until(b'\n', &mut line)? > limit && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}

/// The id of a request that was cut short, if it comes before the `params`.
fn early_id(line: &[u8]) -> Option<RequestId> {
    let line = String::from_utf8_lossy(line);
    let (start, _) = line.split_once("\"params\"")?;
    let request: Value = format!("{start}\"params\":null}}").parse().ok()?;
    serde_json::from_value(request["id"].clone()).ok()
}

enum Incoming {
    Message(ClientJsonRpcMessage),
    Reply(ClientJsonRpcMessage),
    Mistake(ServerJsonRpcMessage),
    Nothing,
}

fn parse(line: &[u8], limit: usize) -> Incoming {
    let mistake = |error, id| Incoming::Mistake(ServerJsonRpcMessage::error(error, id));
    if line.len() > limit {
        let message = format!("a message may be at most {limit} bytes long");
        return mistake(ErrorData::invalid_request(message, None), early_id(line));
    }
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let mut value: Value = match serde_json::from_slice(&without_lone_surrogates(line)) {
        Ok(value) => value,
        Err(_) if line.trim_ascii().is_empty() => return Incoming::Nothing,
        Err(error) => {
            let message = format!("that line is not JSON: {error}. Send one whole message a line");
            return mistake(ErrorData::parse_error(message, None), None);
        }
    };
    // Some apps write "no arguments" as null, which `rmcp` would turn down.
    if let Some(arguments @ Value::Null) = value.pointer_mut("/params/arguments") {
        *arguments = serde_json::json!({});
    }
    let has = |key| value.get(key).is_some();
    // Even a bad reply gets no answer, since that could go on for ever.
    if !has("method") && (has("result") || has("error")) {
        return serde_json::from_value(value).map_or(Incoming::Nothing, Incoming::Reply);
    }
    match serde_json::from_value(value.clone()) {
        Ok(request @ ClientJsonRpcMessage::Request(_)) => Incoming::Message(request),
        Ok(notification) if !has("id") => Incoming::Message(notification),
        Err(_) if !has("id") && value["method"].is_string() => Incoming::Nothing,
        _ => {
            let message = "a request needs \"jsonrpc\": \"2.0\", an `id` that is text or a whole \
                           number, a `method`, and `params` that are an object";
            let id = serde_json::from_value(value["id"].clone()).ok();
            mistake(ErrorData::invalid_request(message, None), id)
        }
    }
}

impl Transport<RoleServer> for Lines {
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
                Incoming::Mistake(reply) => self.write(&reply).ok()?,
                Incoming::Reply(reply) if self.has_asked => return Some(reply),
                Incoming::Reply(_) | Incoming::Nothing => {}
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
