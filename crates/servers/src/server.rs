//! An MCP server that is a table of tools, resources and prompts. It answers both the lists and the
//! calls from that one table, so it can never list a tool that it cannot run.

use anyhow::Result;
use mcp_lab::log;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, GetPromptRequestParams,
    GetPromptResponse, GetPromptResult, ListPromptsResult, ListResourcesResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
    ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

type Handler = Box<dyn Fn(Value) -> Result<String> + Send + Sync>;
type Reply<T> = Result<T, ErrorData>;
type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;

/// A tool's description and schema, with the function that runs it.
pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    properties: Value,
    handler: Handler,
}

impl Tool {
    /// `properties` is the JSON Schema of each argument, and all of them are required. A call's
    /// arguments are parsed into an `A`, which is then passed to `run`.
    pub fn new<A: DeserializeOwned>(
        name: &'static str,
        description: &'static str,
        properties: Value,
        run: impl Fn(A) -> Result<String> + Send + Sync + 'static,
    ) -> Tool {
        let handler = Box::new(move |arguments| match serde_json::from_value(arguments) {
            Ok(arguments) => run(arguments),
            Err(error) => anyhow::bail!("the arguments don't fit {name}'s schema: {error}"),
        });
        Tool {
            name,
            description,
            properties,
            handler,
        }
    }

    /// Returns the tool's entry in `tools/list`.
    pub fn listing(&self) -> Value {
        let required: Vec<_> = self
            .properties
            .as_object()
            .into_iter()
            .flat_map(|all| all.keys())
            .collect();
        json!({"name": self.name, "description": self.description, "inputSchema": {
            "type": "object",
            "properties": self.properties,
            "required": required,
            "additionalProperties": false,
        }})
    }

    /// Runs the tool, and returns the result of `tools/call`. A failure is a result too, so that a
    /// model can read it.
    pub fn call(&self, arguments: Value) -> Value {
        let outcome = (self.handler)(arguments);
        let failed = outcome.is_err();
        let text = outcome.unwrap_or_else(|error| format!("{error:#}"));
        json!({"content": [{"type": "text", "text": text}], "isError": failed})
    }
}

/// The arguments of a tool that takes none.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NoArguments {}

pub(crate) struct Resource {
    pub uri: &'static str,
    pub name: &'static str,
    pub read: Box<dyn Fn() -> Result<String> + Send + Sync>,
}

#[derive(Default)]
pub struct Server {
    pub(crate) name: &'static str,
    pub(crate) tools: Vec<Tool>,
    pub(crate) resources: Vec<Resource>,
    /// Each prompt's name and text.
    pub(crate) prompts: Vec<(&'static str, &'static str)>,
}

impl Server {
    /// Answers on stdin and stdout until the client leaves, and logs each use on stderr.
    pub fn serve(self) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let transport = stdio_transport::stdio(stdio_transport::DEFAULT_MAX_LINE_BYTES);
        Ok(runtime.block_on(stdio_transport::serve(self, transport))?)
    }
}

/// Converts JSON to the SDK's type for it. We write each result as JSON, so that you can compare it
/// with the specification.
fn from_json<T: DeserializeOwned>(result: Value) -> Reply<T> {
    serde_json::from_value(result)
        .map_err(|error| ErrorData::internal_error(error.to_string(), None))
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let mut info = ServerConfig::default();
        info.server_info.name = self.name.into();
        info.server_info.version = env!("CARGO_PKG_VERSION").into();
        info.capabilities.tools = Some(Default::default());
        info.capabilities.resources = (!self.resources.is_empty()).then(Default::default);
        info.capabilities.prompts = (!self.prompts.is_empty()).then(Default::default);
        info
    }

    async fn list_tools(&self, _: Page, _: Context) -> Reply<ListToolsResult> {
        from_json(json!({"tools": self.tools.iter().map(Tool::listing).collect::<Value>()}))
    }

    async fn call_tool(&self, call: CallToolRequestParams, _: Context) -> Reply<CallToolResponse> {
        log!("tools/call {}", call.name.escape_debug());
        let tool = self.tools.iter().find(|tool| tool.name == call.name);
        let tool = tool.ok_or_else(|| {
            ErrorData::invalid_params(format!("unknown tool {}", call.name), None)
        })?;
        from_json::<CallToolResult>(tool.call(call.arguments.unwrap_or_default().into()))
            .map(Into::into)
    }

    async fn list_resources(&self, _: Page, _: Context) -> Reply<ListResourcesResult> {
        let entry = |resource: &Resource| json!({"uri": resource.uri, "name": resource.name, "mimeType": "text/plain"});
        from_json(json!({"resources": self.resources.iter().map(entry).collect::<Value>()}))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Reply<ReadResourceResponse> {
        let uri = request.uri;
        log!("resources/read {}", uri.escape_debug());
        let resource = self.resources.iter().find(|resource| resource.uri == uri);
        let resource = resource.ok_or_else(|| {
            ErrorData::resource_not_found(format!("unknown resource {uri}"), None)
        })?;
        let text = (resource.read)()
            .map_err(|error| ErrorData::internal_error(format!("{error:#}"), None))?;
        let contents = json!([{"uri": uri, "mimeType": "text/plain", "text": text}]);
        from_json::<ReadResourceResult>(json!({"contents": contents})).map(Into::into)
    }

    async fn list_prompts(&self, _: Page, _: Context) -> Reply<ListPromptsResult> {
        let entries = self.prompts.iter().map(|(name, _)| json!({"name": name}));
        from_json(json!({"prompts": entries.collect::<Value>()}))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Reply<GetPromptResponse> {
        let name = request.name;
        log!("prompts/get {}", name.escape_debug());
        let prompt = self.prompts.iter().find(|(known, _)| *known == name);
        let (_, text) = prompt
            .ok_or_else(|| ErrorData::invalid_params(format!("unknown prompt {name}"), None))?;
        let messages = json!([{"role": "user", "content": {"type": "text", "text": text}}]);
        from_json::<GetPromptResult>(json!({"messages": messages})).map(Into::into)
    }
}
