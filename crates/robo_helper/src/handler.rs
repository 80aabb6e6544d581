//! Makes a `Session` an MCP server. The SDK, `rmcp`, calls one of these methods for each request,
//! and deals with the differences between revisions.

use crate::crash;
use crate::session::Session;
use anyhow::Result;
use mcp_lab::attempt::TIME_LIMIT;
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler};
use serde_json::Value;
use stdio_transport::LineTransport;

pub const MAX_LINE_BYTES: usize = 1 << 20;

type Request = RequestContext<RoleServer>;

/// Serves one app, until it has no more lines to send.
pub fn serve(session: Session, transport: LineTransport) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    Ok(runtime.block_on(stdio_transport::serve(session, transport))?)
}

impl ServerHandler for Session {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder().enable_tools().build();
        capabilities.resources = (!self.parts.resources.is_empty()).then(Default::default);
        let me = Implementation::new("robo-helper", env!("CARGO_PKG_VERSION"));
        ServerConfig::new(capabilities)
            .with_server_info(me)
            .with_instructions(self.parts.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Request,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.parts.tools.iter().map(|tool| {
            let mut schema = tool.input.as_object().cloned().unwrap_or_default();
            // Apps reject the whole list if one schema leaves this out.
            schema.entry("type").or_insert("object".into());
            Tool::new(tool.name, tool.description, schema)
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: Request,
    ) -> Result<CallToolResponse, ErrorData> {
        let args = Value::Object(request.arguments.unwrap_or_default());
        let reply = self.call(&request.name, &args).map_err(internal)?;
        let content = vec![ContentBlock::text(reply.text)];
        Ok(CallToolResponse::Complete(match reply.refused_by {
            Some(_) => CallToolResult::error(content),
            None => CallToolResult::success(content),
        }))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Request,
    ) -> Result<ListResourcesResult, ErrorData> {
        let resources = self.parts.resources.iter();
        let listed = resources.map(|r| Resource::new(r.uri, r.name).with_mime_type("text/plain"));
        Ok(ListResourcesResult::with_all_items(listed.collect()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Request,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let Some(resource) = self.parts.resources.iter().find(|r| r.uri == request.uri) else {
            let message = "no such resource: resources/list names them all";
            return Err(ErrorData::resource_not_found(message, None));
        };
        let read = resource.read;
        let robot = self.state().robot.clone();
        let text = crash::run_learner_code("the resource", TIME_LIMIT, move || read(&robot));
        let text = text.map_err(internal)?;
        let contents = vec![ResourceContents::text(text, resource.uri)];
        Ok(ReadResourceResult::new(contents).into())
    }
}

fn internal(crash: String) -> ErrorData {
    ErrorData::internal_error(crash, None)
}
