//! One server, through the official SDK's client, with a deadline on every wait.

mod child;
mod opening;
pub mod reply;
mod stderr;

use crate::Launch;
use anyhow::{Result, anyhow};
use child::Child;
use mcp_lab::message::{excerpt, input_wanted};
use opening::{Opening, Plan};
use rmcp::model::ClientConfig;
use rmcp::service::{PeerRequestOptions, RunningService, serve_directly};
use rmcp::transport::Transport;
use rmcp::{RoleClient, ServiceError};
use serde_json::{Value, from_value, json};
use std::time::Duration;
use stderr::StderrTail;
use tokio::runtime::Runtime;

const MAX_LIST_PAGES: usize = 100;
/// How long a child may leave the probe unanswered before it is sent `initialize` as well.
const PROBE_PATIENCE: Duration = Duration::from_secs(5);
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
    /// Starts a server as a child process. Some older ones exit or hang when they are probed, so
    /// one that doesn't connect is started once more.
    pub fn start(launch: &Launch, deadline: Duration) -> Result<Connection> {
        let start = |opening: &mut Opening, plan| {
            let (stderr, its_stderr) = StderrTail::new()?;
            let child = || Child::spawn(launch, its_stderr);
            let mut connection = Connection::open(child, opening, plan, deadline)
                .map_err(|error| anyhow!("{error:#}{}", stderr.as_remark()))?;
            connection.stderr = Some(stderr);
            Ok(connection)
        };
        let mut first = Opening::default();
        start(&mut first, Plan::Probe(PROBE_PATIENCE.min(deadline / 2))).or_else(|error| {
            let plan = first.second_plan().ok_or(error)?;
            start(&mut Opening::default(), plan)
        })
    }

    /// Connects over HTTP, where every request is answered and silence says nothing of the era.
    pub fn over<T: Transport<RoleClient> + 'static>(
        transport: impl FnOnce() -> Result<T>,
        deadline: Duration,
    ) -> Result<Connection> {
        let plan = Plan::Probe(Duration::MAX);
        Connection::open(transport, &mut Opening::default(), plan, deadline)
    }

    fn open<T: Transport<RoleClient> + 'static>(
        transport: impl FnOnce() -> Result<T>,
        opening: &mut Opening,
        plan: Plan,
        deadline: Duration,
    ) -> Result<Connection> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let mut identity = ClientConfig::default();
        identity.client_info = opening::identity();
        let client = runtime.block_on(async {
            let mut transport = transport()?;
            let server = tokio::time::timeout(deadline, opening.run(&mut transport, plan)).await;
            let server =
                server.map_err(|_| anyhow!("it did not connect within {deadline:?}"))??;
            anyhow::Ok(serve_directly(identity, transport, Some(server)))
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
        let request = match method {
            "tools/call" | "resources/read" | "prompts/get" => {
                from_value(json!({"method": method, "params": params}))
                    .map_err(|error| Failure::Refused(error.to_string()))?
            }
            _ => return Err(Failure::Refused(format!("this host never sends {method}"))),
        };
        // Taken as JSON, so that one piece of a kind that the SDK doesn't know spoils no other.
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
                "{wanted}. This host answers no questions"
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
            Ok(Err(ServiceError::TransportSend(error))) => unreached(&*error.error),
            Err(_) | Ok(Err(ServiceError::Timeout { .. })) => {
                format!("it did not answer within {:?}", self.deadline)
            }
            Ok(Err(error)) => format!("it gave no usable answer ({error})"),
        };
        let remark = self.stderr.as_ref().map(StderrTail::as_remark);
        Err(Failure::Lost(why + &remark.unwrap_or_default()))
    }
}

/// A JSON-RPC error in words. Its `data` may be all that names a revision or a capability.
fn describe(error: &Value) -> String {
    let code = &error["code"];
    let said = error["message"].as_str().unwrap_or_default();
    match &error["data"] {
        _ if *code == reply::UNREADABLE.0 => said.into(),
        Value::Null => format!("error {code}: {said}"),
        data => format!("error {code}: {said} {}", excerpt(&data.to_string())),
    }
}

/// A child that has died shows as a closed pipe or a broken one, by chance.
fn unreached(error: &(dyn std::error::Error + 'static)) -> String {
    match error.is::<std::io::Error>() {
        true => STOPPED.into(),
        false => format!("it can't be reached ({error})"),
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
