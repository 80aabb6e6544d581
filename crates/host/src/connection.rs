//! The connection to one server.
//!
//! It uses the official SDK's client, which is asynchronous. Each connection has a runtime of its
//! own, so the rest of the host is ordinary blocking code. Every wait has a deadline.

mod child;
mod opening;
pub mod reply;
mod stderr;

use crate::Launch;
use anyhow::{Result, anyhow};
use child::Child;
use mcp_lab::message::{excerpt, input_wanted};
use rmcp::model::{ClientConfig, ServerPeerInfo};
use rmcp::service::{PeerRequestOptions, RunningService, serve_directly};
use rmcp::transport::Transport;
use rmcp::{RoleClient, ServiceError};
use serde_json::{Value, from_value, json};
use std::time::Duration;
use stderr::StderrTail;
use tokio::runtime::Runtime;

const MAX_LIST_PAGES: usize = 100;
const STOPPED: &str = "it stopped before it answered";

/// Why a request has no result.
pub enum Failure {
    /// The server answered, with an error.
    Refused(String),
    /// No usable answer came, so nobody knows whether the server acted.
    Lost(String),
}

/// An open connection. Dropping it closes the connection, and ends a server that is a child
/// process.
pub struct Connection {
    client: RunningService<RoleClient, ClientConfig>,
    runtime: Runtime,
    deadline: Duration,
    stderr: Option<StderrTail>,
}

impl Connection {
    /// Starts a server as a child process. Some older ones exit or hang when they are probed, so
    /// one that doesn't connect is started once more.
    pub fn start(launch: &Launch, deadline: Duration) -> Result<Connection> {
        let runtime = new_runtime()?;
        let mut stderr = None;
        let mut spawn = || {
            let (tail, writer) = StderrTail::new()?;
            stderr = Some(tail);
            let _context = runtime.enter();
            Child::spawn(launch, writer)
        };
        let opened =
            spawn().and_then(|child| opening::open(&runtime, child, Some(&mut spawn), deadline));
        let (child, server) = opened.map_err(|error| {
            let remark = stderr.as_ref().map(StderrTail::for_error_message);
            anyhow!("{error:#}{}", remark.unwrap_or_default())
        })?;
        Ok(Connection::new(runtime, child, server, deadline, stderr))
    }

    /// Connects to a server that is running already, over a transport such as HTTP.
    pub fn over<T: Transport<RoleClient> + 'static>(
        transport: impl FnOnce() -> Result<T>,
        deadline: Duration,
    ) -> Result<Connection> {
        let runtime = new_runtime()?;
        let transport = runtime.block_on(async { transport() })?;
        let (transport, server) = opening::open(&runtime, transport, None, deadline)?;
        Ok(Connection::new(runtime, transport, server, deadline, None))
    }

    /// Hands an opened transport over to the SDK's client.
    fn new(
        runtime: Runtime,
        transport: impl Transport<RoleClient> + 'static,
        server: ServerPeerInfo,
        deadline: Duration,
        stderr: Option<StderrTail>,
    ) -> Connection {
        let mut config = ClientConfig::default();
        config.client_info = opening::identity();
        let client = runtime.block_on(async { serve_directly(config, transport, Some(server)) });
        Connection {
            client,
            runtime,
            deadline,
            stderr,
        }
    }

    /// Lists the server's tools. A server whose capabilities include none is not asked.
    pub fn tools(&self) -> Result<Vec<Value>, Failure> {
        if self
            .client
            .peer_info()
            .is_some_and(|info| info.capabilities.tools.is_none())
        {
            return Ok(Vec::new());
        }
        let tools = self.wait(self.client.list_all_tools_with_max_pages(MAX_LIST_PAGES))?;
        Ok(tools.items.iter().map(|tool| json!(tool)).collect())
    }

    /// Sends a request once. Nothing here ever sends it again.
    pub fn request(&self, method: &str, params: &Value) -> Result<Value, Failure> {
        let request = match method {
            "tools/call" | "resources/read" | "prompts/get" => {
                from_value(json!({"method": method, "params": params}))
                    .map_err(|error| Failure::Refused(error.to_string()))?
            }
            _ => return Err(Failure::Refused(format!("this host never sends {method}"))),
        };
        // The result is read as JSON, so that a piece of a kind that the SDK does not know spoils
        // no other piece.
        let result = json!(self.wait(async {
            let options = PeerRequestOptions::with_timeout(self.deadline);
            let sent = self
                .client
                .send_cancellable_request(request, options)
                .await?;
            sent.await_response().await
        })?);
        if let Some(wanted) = input_wanted(&result) {
            return Err(Failure::Refused(format!(
                "{wanted}. This host cannot answer a server's questions"
            )));
        }
        let kind = &result["resultType"];
        let has_content = result["content"].is_null() || result["content"].is_array();
        if !(result.is_object() && has_content && (kind.is_null() || kind == "complete")) {
            let result = excerpt(&result.to_string());
            return Err(Failure::Lost(format!(
                "it gave no usable answer ({result})"
            )));
        }
        Ok(result)
    }

    /// The last lines that the server wrote to stderr.
    pub fn stderr(&self) -> Vec<String> {
        self.stderr.as_ref().map_or(Vec::new(), StderrTail::lines)
    }

    /// Waits for a reply, and puts any error into words for the user.
    fn wait<T>(&self, reply: impl Future<Output = Result<T, ServiceError>>) -> Result<T, Failure> {
        // The SDK's own deadline, where it has one, comes first, since that cancels the request.
        let allowed = self.deadline + Duration::from_millis(200);
        let why = match self
            .runtime
            .block_on(async { tokio::time::timeout(allowed, reply).await })
        {
            Ok(Ok(result)) => return Ok(result),
            Ok(Err(ServiceError::McpError(error))) if error.code == reply::UNREADABLE => {
                error.message.into()
            }
            Ok(Err(ServiceError::McpError(error))) => {
                return Err(Failure::Refused(describe(&json!(error))));
            }
            Ok(Err(ServiceError::TransportClosed)) => STOPPED.into(),
            Ok(Err(ServiceError::TransportSend(error))) => describe_send_error(&*error.error),
            Err(_) | Ok(Err(ServiceError::Timeout { .. })) => {
                format!("it did not answer within {:?}", self.deadline)
            }
            Ok(Err(error)) => format!("it gave no usable answer ({error})"),
        };
        let remark = self.stderr.as_ref().map(StderrTail::for_error_message);
        Err(Failure::Lost(why + &remark.unwrap_or_default()))
    }
}

fn new_runtime() -> std::io::Result<Runtime> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
}

/// Puts a JSON-RPC error into words. Its `data` is included, since only that may name a revision or
/// a capability.
fn describe(error: &Value) -> String {
    let code = &error["code"];
    let said = error["message"].as_str().unwrap_or_default();
    match &error["data"] {
        _ if *code == reply::UNREADABLE.0 => said.into(),
        Value::Null => format!("error {code}: {said}"),
        data => format!("error {code}: {said} {}", excerpt(&data.to_string())),
    }
}

/// Explains why a message could not be sent. It is a matter of timing whether a child that has died
/// shows as a closed pipe or as a broken one, so both get the same words.
fn describe_send_error(error: &(dyn std::error::Error + 'static)) -> String {
    if error.is::<std::io::Error>() {
        STOPPED.into()
    } else {
        format!("it can't be reached ({error})")
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Closes the server's input, and ends it if that is not enough.
        let _ = self
            .runtime
            .block_on(self.client.close_with_timeout(Duration::from_secs(10)));
    }
}
