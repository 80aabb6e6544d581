//! The MCP server, with one method for each kind of request. The SDK, `rmcp`, calls these methods,
//! and deals with JSON-RPC and with the differences between revisions.

use crate::answers::parse_returned;
use crate::confirm::{Confirmations, Consent};
use crate::failure::Failure;
use crate::listings::{self, REFLECT, SAVE, SEARCH};
use crate::memory::Memory;
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler};
use serde_json::Value;
use std::sync::Arc;

type Context = RequestContext<RoleServer>;

#[derive(Clone)]
pub struct Server {
    memory: Arc<Memory>,
    /// `None` when saves need no confirmation.
    confirmations: Option<Arc<Confirmations>>,
}

impl Server {
    pub fn new(memory: Memory, confirm: bool) -> Self {
        Server {
            memory: Arc::new(memory),
            confirmations: confirm.then(Arc::default),
        }
    }

    /// SQLite blocks, so it runs on a thread where it can't hold up the connection.
    async fn with_memory<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Memory) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let memory = self.memory.clone();
        let finished = tokio::task::spawn_blocking(move || work(&memory)).await;
        finished.map_err(anyhow::Error::from)?
    }

    async fn save(
        &self,
        arguments: Value,
        request: &CallToolRequestParams,
        context: &Context,
    ) -> Result<CallToolResponse, Failure> {
        let validate = move |memory: &Memory| memory.validate_save(&arguments);
        let validated = self.with_memory(validate).await?;
        if let Some(confirmations) = &self.confirmations
            && let Consent::Ask(question) = confirmations
                .get_consent(&validated, request, context)
                .await?
        {
            return Ok(question.into());
        }
        let saved = self.with_memory(move |memory| memory.save(&validated));
        Ok(saved.await?.into())
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_resources()
            .enable_prompts();
        let version = env!("CARGO_PKG_VERSION");
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("personal-memory", version))
            .with_instructions(listings::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(self.with_memory(Memory::tools).await?)
    }

    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(request.arguments.take().unwrap_or_default());
        let outcome = match &*request.name {
            SAVE => self.save(arguments, &request, &context).await,
            SEARCH => {
                let found = self.with_memory(move |memory| memory.search(&arguments));
                found.await.map(Into::into)
            }
            name if self.memory.has_own_tool(name) => {
                let called =
                    self.with_memory(move |memory| memory.run_own_tool(&request.name, &arguments));
                called.await.map(Into::into)
            }
            _ => return refuse(format!("no such tool. The tools are {SEARCH} and {SAVE}")),
        };
        match outcome {
            // A refusal is sent as a result and not as a protocol error, so that the model can read
            // the reason and try again.
            Err(refusal @ Failure::Refused(_)) => {
                Ok(CallToolResult::error(vec![ContentBlock::text(refusal.reason())]).into())
            }
            other => Ok(other?),
        }
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        let cursor = request.and_then(|request| request.cursor);
        let listed = self.with_memory(move |memory| memory.resources(cursor.as_deref()));
        Ok(listed.await?)
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(
            parse_returned("resource_templates", listings::resource_templates())
                .map_err(Failure::Internal)?,
        )
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let read = self.with_memory(move |memory| memory.read(&request.uri));
        Ok(read.await?.into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(parse_returned("prompts", listings::prompts()).map_err(Failure::Internal)?)
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        if request.name != REFLECT {
            return refuse(format!("no such prompt. The only one is {REFLECT}"));
        }
        let topic = request.arguments.and_then(|mut all| all.remove("topic"));
        let Some(Value::String(topic)) = topic else {
            return refuse(format!("{REFLECT} needs a topic, as a string"));
        };
        let prompt = self.with_memory(move |memory| memory.reflect_on(&topic));
        Ok(prompt.await?.into())
    }
}

fn refuse<T>(reason: String) -> Result<T, ErrorData> {
    Err(Failure::Refused(reason).into())
}
