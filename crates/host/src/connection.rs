//! One server, through the official SDK's client, with a deadline on every wait.

mod child;

use crate::Launch;
use anyhow::{Result, anyhow, bail};
use child::StderrTail;
use rmcp::model::{ClientConfig, ProtocolVersion};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::{DynamicTransportError, Transport};
use rmcp::{RoleClient, ServiceError};
use serde_json::{Value, from_value, json};
use std::time::Duration;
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

pub struct Connection {
    client: RunningService<RoleClient, ClientConfig>,
    runtime: Runtime,
    deadline: Duration,
    stderr: Option<StderrTail>,
}

impl Connection {
    /// Starts a server as a child process.
    pub fn start(launch: &Launch, deadline: Duration) -> Result<Connection> {
        let (stderr, its_stderr) = StderrTail::new()?;
        let mut connection = Connection::over(|| child::spawn(launch, its_stderr), deadline)
            .map_err(|error| anyhow!("{error:#}{}", stderr.as_remark()))?;
        connection.stderr = Some(stderr);
        Ok(connection)
    }

    /// Connects in the newest era that the server speaks.
    pub fn over<T: Transport<RoleClient> + 'static>(
        transport: impl FnOnce() -> Result<T>,
        deadline: Duration,
    ) -> Result<Connection> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let lifecycle = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            legacy_version: Some(ProtocolVersion::V_2025_11_25),
        };
        let mut identity = ClientConfig::default();
        identity.client_info.name = "mcp-lab-host".into();
        identity.client_info.version = env!("CARGO_PKG_VERSION").into();
        let client = runtime.block_on(async {
            let connecting = identity.serve_with_lifecycle(transport()?, lifecycle);
            match tokio::time::timeout(deadline, connecting).await {
                Ok(client) => client.map_err(|error| anyhow!(unconnected(&error))),
                Err(_) => bail!("it did not connect within {deadline:?}"),
            }
        })?;
        Ok(Connection {
            client,
            runtime,
            deadline,
            stderr: None,
        })
    }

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
        let unsent = |error: serde_json::Error| Failure::Refused(error.to_string());
        let (peer, params) = (self.client.peer(), params.clone());
        Ok(match method {
            "tools/call" => json!(self.wait(peer.call_tool(from_value(params).map_err(unsent)?))?),
            "resources/read" => {
                json!(self.wait(peer.read_resource(from_value(params).map_err(unsent)?))?)
            }
            "prompts/get" => {
                json!(self.wait(peer.get_prompt(from_value(params).map_err(unsent)?))?)
            }
            _ => return Err(Failure::Refused(format!("this host never sends {method}"))),
        })
    }

    /// The last lines that the server wrote to stderr.
    pub fn stderr(&self) -> Vec<String> {
        self.stderr.as_ref().map_or(Vec::new(), StderrTail::lines)
    }

    fn wait<T>(&self, reply: impl Future<Output = Result<T, ServiceError>>) -> Result<T, Failure> {
        let why = match self
            .runtime
            .block_on(async { tokio::time::timeout(self.deadline, reply).await })
        {
            Ok(Ok(result)) => return Ok(result),
            Ok(Err(ServiceError::McpError(error))) => {
                return Err(Failure::Refused(format!(
                    "error {}: {}",
                    error.code.0, error.message
                )));
            }
            Ok(Err(ServiceError::UnexpectedResponse)) => return Err(Failure::Refused(
                "the server wants an exchange that this host doesn't offer, such as a confirmation"
                    .into(),
            )),
            Ok(Err(ServiceError::TransportClosed)) => STOPPED.into(),
            Ok(Err(ServiceError::TransportSend(error))) => unreached(&error),
            Ok(Err(error)) => format!("it gave no usable answer ({error})"),
            Err(_) => format!("it did not answer within {:?}", self.deadline),
        };
        let remark = self.stderr.as_ref().map(StderrTail::as_remark);
        Err(Failure::Lost(why + &remark.unwrap_or_default()))
    }
}

fn unconnected(error: &ClientInitializeError) -> String {
    match error {
        ClientInitializeError::ConnectionClosed(_) => STOPPED.into(),
        ClientInitializeError::TransportError { error, .. } => unreached(error),
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => unconnected(fallback),
        other => format!("it did not connect ({other})"),
    }
}

/// A child that has died shows as a closed pipe or a broken one, by chance.
fn unreached(error: &DynamicTransportError) -> String {
    match error.error.is::<std::io::Error>() {
        true => STOPPED.into(),
        false => format!("it can't be reached ({})", error.error),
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
