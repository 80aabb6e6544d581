//! The client again, on the official SDK and in the newer era. It passes the same ten stages.

use anyhow::{Result, bail, ensure};
use rmcp::RoleClient;
use rmcp::model::{CallToolRequestParams, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::TokioChildProcess;
use std::time::Duration;
use tokio::process::Command;
use tokio::time::{Instant, timeout_at};

const MAX_TOTAL_TIME: Duration = Duration::from_secs(6);
const MAX_PAGES: usize = 100;

#[tokio::main]
async fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [program, tool, arguments] = &args[..] else {
        bail!("give SERVER, TOOL and ARGUMENTS");
    };
    let deadline = Instant::now() + MAX_TOTAL_TIME;
    let era = ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::V_2026_07_28],
        legacy_version: None,
    };
    let mut server = Command::new(program);
    server.kill_on_drop(true);
    let opening = ().serve_with_lifecycle(TokioChildProcess::new(server)?, era);
    let client = timeout_at(deadline, opening).await??;
    let text = timeout_at(deadline, call(&client, tool, arguments)).await;
    client.cancel().await?;
    println!("{}", text??);
    Ok(())
}

async fn call(
    client: &RunningService<RoleClient, ()>,
    tool: &str,
    arguments: &str,
) -> Result<String> {
    let tools = client.list_all_tools_with_max_pages(MAX_PAGES).await?;
    ensure!(
        tools.items.iter().any(|listed| listed.name == tool),
        "the server has no such tool"
    );
    let request = CallToolRequestParams::new(tool.to_string())
        .with_arguments(serde_json::from_str(arguments)?);
    // With one round, a question from the server is an error, and the call is never sent again.
    let result = client.call_tool_with_mrtr_max_rounds(request, 1).await?;
    let texts: Vec<&str> = result
        .content
        .iter()
        .filter_map(|piece| piece.as_text())
        .map(|piece| piece.text.as_str())
        .collect();
    let text = texts.join("\n");
    ensure!(result.is_error != Some(true), "the tool failed: {text}");
    Ok(text)
}
