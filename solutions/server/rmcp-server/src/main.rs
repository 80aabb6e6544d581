//! Abacus again, on the official SDK. It passes the same ten stages.

use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::time::Duration;

const MAX_NUMBER: u64 = 1000;
const TABLES: u64 = 99;
const PAGE_SIZE: u64 = 20;

type Context = RequestContext<RoleServer>;

#[derive(Deserialize, JsonSchema)]
struct Pair {
    #[schemars(range(max = MAX_NUMBER))]
    a: u64,
    #[schemars(range(max = MAX_NUMBER))]
    b: u64,
}

#[derive(Serialize, JsonSchema)]
struct Parts {
    quotient: u64,
    remainder: u64,
}

#[derive(Deserialize, JsonSchema)]
struct Count {
    #[schemars(range(max = MAX_NUMBER))]
    to: u64,
}

/// The SDK puts the range in the schema, and does not enforce it.
fn in_range(number: u64) -> Result<u64, String> {
    if number > MAX_NUMBER {
        return Err(format!("each number must be from 0 to {MAX_NUMBER}"));
    }
    Ok(number)
}

fn uri(table: u64) -> String {
    format!("abacus://tables/{table}")
}

#[derive(Clone)]
struct Abacus;

#[tool_router]
impl Abacus {
    #[tool(description = "Multiply two whole numbers, exactly.")]
    fn multiply(&self, Parameters(pair): Parameters<Pair>) -> Result<String, String> {
        Ok((in_range(pair.a)? * in_range(pair.b)?).to_string())
    }

    #[tool(
        description = "Divide a by b, and give the quotient and the remainder.",
        annotations(read_only_hint = true)
    )]
    fn divide(&self, Parameters(pair): Parameters<Pair>) -> Result<Json<Parts>, String> {
        let a = in_range(pair.a)?;
        let b = in_range(pair.b)?;
        let quotient = a.checked_div(b).ok_or("nothing can be divided by 0")?;
        Ok(Json(Parts {
            quotient,
            remainder: a % b,
        }))
    }

    #[tool(description = "Count up to a number, ten numbers a second.")]
    async fn count(
        &self,
        Parameters(Count { to }): Parameters<Count>,
        context: Context,
    ) -> Result<String, String> {
        for reached in 1..=in_range(to)? {
            tokio::time::sleep(Duration::from_millis(100)).await;
            if context.ct.is_cancelled() {
                return Err("cancelled".into());
            }
            if let Some(token) = context.meta.get_progress_token() {
                let progress = ProgressNotificationParam::new(token, reached as f64);
                let _ = context
                    .peer
                    .notify_progress(progress.with_total(to as f64))
                    .await;
            }
        }
        Ok(to.to_string())
    }
}

#[tool_handler]
impl ServerHandler for Abacus {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_resources()
            .enable_prompts();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("abacus", env!("CARGO_PKG_VERSION")))
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        let first = match request.and_then(|request| request.cursor) {
            None => Some(1),
            Some(cursor) => (1..=TABLES).find(|table| cursor == table.to_string()),
        };
        let first = first.ok_or(ErrorData::invalid_params(
            "that cursor is not from this server",
            None,
        ))?;
        let last = TABLES.min(first + PAGE_SIZE - 1);
        let entry = |table| Resource::new(uri(table), format!("The {table} times table"));
        let mut page = ListResourcesResult::with_all_items((first..=last).map(entry).collect());
        page.next_cursor = (last < TABLES).then(|| (last + 1).to_string());
        Ok(page)
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let table = (1..=TABLES).find(|table| request.uri == uri(*table));
        let table = table.ok_or(ErrorData::resource_not_found("no such resource", None))?;
        let multiples: Vec<String> = (1..=10).map(|times| (times * table).to_string()).collect();
        let contents = ResourceContents::text(multiples.join(" "), request.uri);
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        let topic = PromptArgument::new("topic").with_required(true);
        let quiz = Prompt::new("quiz", Some("Be quizzed on a topic."), Some(vec![topic]));
        Ok(ListPromptsResult::with_all_items(vec![quiz]))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let arguments = request.arguments.filter(|_| request.name == "quiz");
        let topic = arguments
            .as_ref()
            .and_then(|all| all.get("topic")?.as_str());
        let topic = topic.ok_or(ErrorData::invalid_params(
            "the one prompt is quiz, which needs a topic",
            None,
        ))?;
        let words = format!(
            "Ask me five questions on {topic}, one at a time. Check my answers with the abacus."
        );
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, words)]).into())
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    Abacus
        .serve(rmcp::transport::stdio())
        .await?
        .waiting()
        .await?;
    Ok(())
}
