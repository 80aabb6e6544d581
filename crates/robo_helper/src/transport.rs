//! Lines in and lines out. `rmcp`'s own transport drops a line that isn't JSON without a word,
//! which leaves a learner who types one with nothing to go on. This one answers it.

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ErrorData, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::Value;
use std::io::{self, BufRead, Read, Write};
use tokio::sync::mpsc;

pub const MAX_LINE_BYTES: usize = 1 << 20;

type WriteLine = Box<dyn FnMut(String) -> io::Result<()> + Send>;

pub struct Lines {
    incoming: mpsc::Receiver<Vec<u8>>,
    write_line: WriteLine,
}

impl Lines {
    /// The transport, and the place to put the app's lines.
    pub fn new(write_line: WriteLine) -> (Lines, mpsc::Sender<Vec<u8>>) {
        let (sender, incoming) = mpsc::channel(1);
        let lines = Lines {
            incoming,
            write_line,
        };
        (lines, sender)
    }

    fn write(&mut self, message: &ServerJsonRpcMessage) -> io::Result<()> {
        (self.write_line)(serde_json::to_string(message)?)
    }
}

/// Replies share stdout with `println!`, as in any server: the lesson shows what that does.
pub fn stdio() -> Lines {
    let (lines, sender) = Lines::new(Box::new(|line| writeln!(io::stdout(), "{line}")));
    std::thread::spawn(move || {
        while let Ok(Some(line)) = read_line(&mut io::stdin().lock()) {
            if sender.blocking_send(line).is_err() {
                break;
            }
        }
    });
    lines
}

/// Keeps just enough of an overlong line to show that it is one.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let mut bounded = input.by_ref().take(MAX_LINE_BYTES as u64 + 1);
    if bounded.read_until(b'\n', &mut line)? > MAX_LINE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}

enum Incoming {
    Message(ClientJsonRpcMessage),
    Mistake(ServerJsonRpcMessage),
    Nothing,
}

fn parse(line: &[u8]) -> Incoming {
    let mistake = |error, id| Incoming::Mistake(ServerJsonRpcMessage::error(error, id));
    if line.len() > MAX_LINE_BYTES {
        let message = format!("a message may be at most {MAX_LINE_BYTES} bytes long");
        return mistake(ErrorData::invalid_request(message, None), None);
    }
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let mut value: Value = match serde_json::from_slice(line) {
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
    // We ask the app nothing, and answering an answer could go on for ever.
    if !has("method") && (has("result") || has("error")) {
        return Incoming::Nothing;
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
            match parse(&self.incoming.recv().await?) {
                Incoming::Message(message) => return Some(message),
                Incoming::Mistake(reply) => self.write(&reply).ok()?,
                Incoming::Nothing => {}
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
