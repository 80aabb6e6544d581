//! The playground's side of a real MCP connection, and the record of what crossed it.

use crate::session::{Refuser, Session};
use crate::{ServerParts, handler};
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::sync::{Arc, mpsc};
use std::{io, thread};
use stdio_transport::LineTransport;

pub const KEPT_EXCHANGES: usize = 100;

pub struct Exchange {
    pub sent: Value,
    /// A notification gets no reply.
    pub received: Option<Value>,
    /// Who refused the call. The reply says only `isError`, so this comes from the session itself.
    pub refused_by: Option<Refuser>,
    pub scripted: bool,
}

pub struct App {
    pub session: Session,
    /// The newest first.
    pub exchanges: VecDeque<Exchange>,
    /// Whether a script is choosing the messages.
    pub scripted: bool,
    to_server: tokio::sync::mpsc::UnboundedSender<Vec<u8>>,
    from_server: mpsc::Receiver<String>,
    last_id: u64,
}

impl App {
    /// Starts a server, which ends when the app is dropped, and does the handshake with it.
    pub fn connect(parts: Arc<ServerParts>) -> Result<App> {
        let (replies, from_server) = mpsc::channel();
        let write_line = move |line| replies.send(line).map_err(io::Error::other);
        let (transport, to_server) =
            LineTransport::new(handler::MAX_LINE_BYTES, Box::new(write_line));
        let session = Session::start(parts);
        let served = session.clone();
        thread::spawn(move || handler::serve(served, transport));
        let mut app = App {
            session,
            exchanges: VecDeque::new(),
            scripted: false,
            to_server,
            from_server,
            last_id: 0,
        };
        let me = json!({"name": "playground", "version": env!("CARGO_PKG_VERSION")});
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": me});
        app.request("initialize", hello)?;
        app.exchange(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        app.request("tools/list", json!({}))?;
        Ok(app)
    }

    pub fn call(&mut self, name: &str, object: Option<&str>) -> Result<()> {
        let args = object.map_or(json!({}), |object| json!({"object": object}));
        self.request("tools/call", json!({"name": name, "arguments": args}))
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<()> {
        self.last_id += 1;
        let id = self.last_id;
        self.exchange(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
    }

    fn exchange(&mut self, sent: Value) -> Result<()> {
        let stopped = "The server has stopped. Start the playground again from the terminal";
        let line = sent.to_string().into_bytes();
        self.to_server.send(line).context(stopped)?;
        let mut received = None;
        if sent.get("id").is_some() {
            let line = self.from_server.recv().context(stopped)?;
            received = Some(serde_json::from_str(&line)?);
        }
        self.exchanges.push_front(Exchange {
            sent,
            received,
            refused_by: self.session.state().refuser.take(),
            scripted: self.scripted,
        });
        self.exchanges.truncate(KEPT_EXCHANGES);
        Ok(())
    }
}
