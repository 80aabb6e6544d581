//! The smoke test's connection: `rmcp`'s client, on a child process's stdin and stdout.

use anyhow::{Context, Result};
use rmcp::model::ErrorCode;
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceError, ServiceExt};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use tokio::process::{Child, Command};
use tokio::time::timeout;

const DEADLINE: Duration = Duration::from_secs(20);

pub struct Client {
    service: RunningService<RoleClient, ()>,
    server: Child,
}

pub enum Reply {
    Result(Value),
    Refused(String),
    /// The server failed. This is kept apart from `Refused`, so that a crash can't pass a step that
    /// expects a refusal.
    Broken(String),
}

impl Client {
    pub async fn start(store: &Path) -> Result<Client> {
        let mut server = Command::new(std::env::current_exe()?)
            .arg("--store")
            .arg(store)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            // The server reports each panic in its reply, so its stderr would only repeat that.
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .context("cannot start the server")?;
        let pipes = server.stdout.take().zip(server.stdin.take());
        let handshake = timeout(DEADLINE, ().serve(pipes.context("no pipes to the server")?));
        let service = handshake.await.context("the server did not answer")?;
        let service = service.context("the server did not complete the handshake")?;
        Ok(Client { service, server })
    }

    pub async fn send(&self, method: &str, params: Value) -> Reply {
        let reply = self.request(method, params).await;
        reply.unwrap_or_else(|error| Reply::Broken(format!("{error:#}")))
    }

    async fn request(&self, method: &str, params: Value) -> Result<Reply> {
        let request = serde_json::from_value(json!({"method": method, "params": params}))?;
        let reply = timeout(DEADLINE, self.service.send_request(request)).await;
        let reply = reply.context("no reply. Look for a print! to stdout")?;
        Ok(match reply.map(|result| json!(result)) {
            Ok(result) if result["isError"] != true => Reply::Result(result),
            Ok(result) => Reply::Refused(text_of(&result)),
            Err(ServiceError::McpError(error)) => match error.code {
                ErrorCode::INVALID_PARAMS => Reply::Refused(error.message.into()),
                _ => Reply::Broken(error.message.into()),
            },
            Err(error) => return Err(error.into()),
        })
    }

    pub async fn close(mut self) {
        self.service.cancel().await.ok();
        self.server.kill().await.ok();
    }
}

pub fn text_of(result: &Value) -> String {
    let text = result["content"][0]["text"].as_str();
    text.unwrap_or_default().into()
}
