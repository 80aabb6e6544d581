//! stdio, for the host that started this process.

use crate::server::Server;
use anyhow::{Context, Result};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use std::io::IsTerminal;

pub async fn serve(server: Server) -> Result<()> {
    if std::io::stdin().is_terminal() {
        mcp_lab::log!(
            "personal-memory: waiting for JSON-RPC on stdin. To see it work: --smoke-test"
        );
    }
    match server
        .serve(stdio_transport::stdio(stdio_transport::USUAL_LINE_BYTES))
        .await
    {
        Ok(running) => running.waiting().await.map(drop).map_err(Into::into),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error).context("the client did not begin as MCP requires"),
    }
}
