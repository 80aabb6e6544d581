//! Uses a worked server through the official Rust client, as `sdk_client.py` does in Python.

use futures::channel::mpsc;
use futures::stream::{BoxStream, StreamExt};
use rmcp::model::*;
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, NotificationContext, RequestContext};
use rmcp::transport::streamable_http_client::*;
use rmcp::{ClientHandler, RoleClient};
use serde_json::{Value, from_value, json};
use sse_stream::{Sse, SseStream};
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Cursor};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use ureq::http::{HeaderName, HeaderValue};

type Headers = HashMap<HeaderName, HeaderValue>;
type Reply<T> = Result<T, StreamableHttpError<ureq::Error>>;

#[derive(Default)]
struct User {
    progress: Mutex<Vec<u64>>,
    questions: AtomicUsize,
}

impl ClientHandler for User {
    fn get_info(&self) -> ClientConfig {
        let mut config = ClientConfig::default();
        config.capabilities = from_value(json!({"elicitation": {"form": {}}})).unwrap();
        config
    }

    async fn create_elicitation(
        &self,
        _: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        self.questions.fetch_add(1, Ordering::Relaxed);
        Ok(ElicitResult::new(ElicitationAction::Accept).with_content(json!({"confirm": true})))
    }

    async fn on_progress(
        &self,
        note: ProgressNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        self.progress.lock().unwrap().push(note.progress as u64);
    }
}

pub fn visit(url: &str, token: &str) -> Value {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_time().build().unwrap();
    let patience = Duration::from_secs(120);
    runtime.block_on(async {
        let seen = tokio::time::timeout(patience, converse(url, token)).await;
        seen.unwrap().unwrap()
    })
}

async fn converse(url: &str, token: &str) -> anyhow::Result<Value> {
    let config = StreamableHttpClientTransportConfig::with_uri(url).auth_header(token);
    let transport = StreamableHttpClientTransport::with_client(Http, config);
    let era = ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::V_2026_07_28],
        legacy_version: None,
    };
    let client = User::default().serve_with_lifecycle(transport, era).await?;
    let filter = from_value(json!({"resourcesListChanged": true}))?;
    let mut changes = client.listen(filter).await?;
    let call = async |name: &str, arguments: Value| {
        let params = from_value(json!({"name": name, "arguments": arguments}))?;
        anyhow::Ok(json!(client.call_tool(params).await?))
    };
    let product = call("multiply", json!({"a": 6, "b": 7})).await?;
    call("count", json!({"name": "sheep", "to": 3})).await?;
    let change = json!(changes.next().await?);
    call("reset", json!({"name": "sheep"})).await?;
    let sheep = from_value(json!({"uri": "abacus://tallies/sheep"}))?;
    let tally = json!(client.read_resource(sheep).await?);
    Ok(json!({
        "product": product["content"][0]["text"],
        "progress": client.service().progress,
        "list_changed": change["method"] == "notifications/resources/list_changed",
        "questions": client.service().questions,
        "after_reset": tally["contents"][0]["text"],
    }))
}

/// Carries the SDK's requests. Its own choice is `reqwest`, which cargo would then build for every
/// crate in the kit that uses the SDK.
#[derive(Clone)]
struct Http;

impl StreamableHttpClient for Http {
    type Error = ureq::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        _: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> Reply<StreamableHttpPostResponse> {
        let mut request = ureq::post(&*uri)
            .content_type("application/json")
            .header("accept", "application/json, text/event-stream")
            .header("authorization", format!("Bearer {}", token.unwrap()));
        for (name, value) in headers {
            request = request.header(name, value);
        }
        let response = request.send(serde_json::to_vec(&message)?);
        let body = response.map_err(StreamableHttpError::Client)?.into_body();
        Ok(match body.mime_type() {
            None => StreamableHttpPostResponse::Accepted,
            Some("text/event-stream") => {
                let (sender, lines) = mpsc::unbounded();
                std::thread::spawn(move || {
                    let mut lines = BufReader::new(body.into_reader()).lines();
                    lines.try_for_each(|line| {
                        sender.unbounded_send(line.map(|line| Cursor::new(line + "\n")))
                    })
                });
                StreamableHttpPostResponse::Sse(SseStream::from_bytes_stream(lines).boxed(), None)
            }
            _ => {
                StreamableHttpPostResponse::Json(serde_json::from_reader(body.into_reader())?, None)
            }
        })
    }

    async fn delete_session(
        &self,
        _: Arc<str>,
        _: Arc<str>,
        _: Option<String>,
        _: Headers,
    ) -> Reply<()> {
        unreachable!("this revision has no sessions")
    }

    async fn get_stream(
        &self,
        _: Arc<str>,
        _: Option<Arc<str>>,
        _: Option<String>,
        _: Option<String>,
        _: Headers,
    ) -> Reply<BoxStream<'static, Result<Sse, SseError>>> {
        unreachable!("this revision has no GET")
    }
}
