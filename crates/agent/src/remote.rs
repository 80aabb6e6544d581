//! Connects to a server that has a `url`, by Streamable HTTP.
//!
//! The SDK, `rmcp`, implements the transport, and this file gives it our HTTP client to send with.
//! The SDK would otherwise use `reqwest`, and cargo would then build that large crate for every
//! server in the kit.

use crate::{excerpt, http};
use anyhow::{Context, Result};
use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt};
use host::Connection;
use host::connection::reply;
use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, RequestId, ServerJsonRpcMessage};
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpClientTransport,
    StreamableHttpClientTransportConfig, StreamableHttpError, StreamableHttpPostResponse as Posted,
};
use sse_stream::{Sse, SseStream};
use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufRead, BufReader, Cursor};
use std::sync::Arc;
use std::time::Duration;
use ureq::http::{HeaderName, HeaderValue, Response};
use ureq::{Body, RequestBuilder};

type Headers = HashMap<HeaderName, HeaderValue>;
type Reply<T> = Result<T, StreamableHttpError<ureq::Error>>;

const SESSION: &str = "mcp-session-id";

pub fn connect(
    url: &str,
    headers: &BTreeMap<String, String>,
    timeout: Duration,
) -> Result<Connection> {
    let client = Client(http::client(url, timeout)?);
    let header = |(name, value): (&String, &String)| {
        let header = name.parse().ok().zip(value.parse().ok());
        header.with_context(|| format!("its header `{name}` can't be sent over HTTP"))
    };
    let config = StreamableHttpClientTransportConfig::with_uri(url)
        .custom_headers(headers.iter().map(header).collect::<Result<_>>()?)
        // To recover an expired session, the SDK would send the last request again, and a tool
        // could then run twice.
        .reinit_on_expired_session(false);
    Connection::over(
        || Ok(StreamableHttpClientTransport::with_client(client, config)),
        timeout,
    )
}

#[derive(Clone)]
struct Client(ureq::Agent);

fn with_headers<B>(
    mut request: RequestBuilder<B>,
    session: Option<Arc<str>>,
    headers: Headers,
) -> RequestBuilder<B> {
    if let Some(session) = session {
        request = request.header(SESSION, &*session);
    }
    for (name, value) in headers {
        request = request.header(name, value);
    }
    request
}

/// Reads the HTTP response to `message`, and finds the JSON-RPC reply in it.
fn read_response(message: &ClientJsonRpcMessage, mut response: Response<Body>) -> Reply<Posted> {
    let status = response.status();
    let session = http::header(&response, SESSION);
    let unexpected = |what: String| StreamableHttpError::UnexpectedServerResponse(what.into());
    let request = match message {
        ClientJsonRpcMessage::Request(request) => Some(request),
        _ if status.is_success() => return Ok(Posted::Accepted),
        _ => None,
    };
    let (answer, said) = match request {
        Some(request)
            if status.is_success() && response.body().mime_type() == Some("text/event-stream") =>
        {
            let answer = reply_among_events(&mut response, &request.id)
                .map_err(|error| unexpected(error.to_string()))?;
            (answer, "its stream of events ended with no reply".into())
        }
        _ => {
            let bytes = http::body(&mut response).map_err(StreamableHttpError::Client)?;
            let answer = request.and_then(|request| reply_to(&request.id, &bytes));
            (answer, excerpt(&String::from_utf8_lossy(&bytes)))
        }
    };
    let said = format!("HTTP {status}: {said}");
    match (request, answer) {
        _ if [401, 403].contains(&status.as_u16()) => Err(unexpected(said)),
        (_, Some(answer)) => Ok(Posted::Json(answer, session)),
        // A legacy server may refuse `server/discover` with any status and a body that is not
        // JSON-RPC. We report that as a JSON-RPC error, so that the host falls back to
        // `initialize`.
        (Some(probe), None) if matches!(probe.request, ClientRequest::DiscoverRequest(_)) => {
            let refusal = ErrorData::invalid_request(said, None);
            Ok(Posted::Json(
                ServerJsonRpcMessage::error(refusal, Some(probe.id.clone())),
                None,
            ))
        }
        _ => Err(unexpected(said)),
    }
}

/// Parses `bytes` as the reply to request `id`. An error counts as that reply even if it has
/// another id, because over HTTP a response can only be about the request that it answers.
fn reply_to(id: &RequestId, bytes: &[u8]) -> Option<ServerJsonRpcMessage> {
    match reply::read(bytes, Some(id))? {
        ServerJsonRpcMessage::Error(refusal) => {
            Some(ServerJsonRpcMessage::error(refusal.error, Some(id.clone())))
        }
        answer @ ServerJsonRpcMessage::Response(_) => Some(answer),
        _ => None,
    }
}

/// Reads no further than the reply, since a server may leave the stream open after it.
fn reply_among_events(
    response: &mut Response<Body>,
    id: &RequestId,
) -> Result<Option<ServerJsonRpcMessage>, SseError> {
    let body = response
        .body_mut()
        .with_config()
        .limit(http::MAX_BODY_BYTES)
        .reader();
    // The empty line ends a last event that the server left unfinished.
    let lines = BufReader::new(body).split(b'\n').chain([Ok(Vec::new())]);
    let lines = lines.map(|line| {
        io::Result::Ok(Cursor::new(format!(
            "{}\n",
            String::from_utf8_lossy(&line?)
        )))
    });
    let mut events = std::pin::pin!(SseStream::from_bytes_stream(stream::iter(lines)));
    // The reads block, so the stream is always ready.
    while let Some(event) = events.next().now_or_never().flatten() {
        if let Some(answer) = event?.data.and_then(|data| reply_to(id, data.as_bytes())) {
            return Ok(Some(answer));
        }
    }
    Ok(None)
}

impl StreamableHttpClient for Client {
    type Error = ureq::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Reply<Posted> {
        let request = self
            .0
            .post(&*uri)
            .content_type("application/json")
            .header("accept", "application/json, text/event-stream");
        let request = with_headers(request, session, headers);
        let body = serde_json::to_vec(&message)?;
        let exchange = move || {
            read_response(
                &message,
                request.send(body).map_err(StreamableHttpError::Client)?,
            )
        };
        tokio::task::spawn_blocking(exchange).await?
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> Reply<()> {
        let request = with_headers(self.0.delete(&*uri), Some(session), headers);
        let ended = tokio::task::spawn_blocking(move || request.call().map(drop));
        ended.await?.map_err(StreamableHttpError::Client)
    }

    /// Declines to open the optional stream on which a server sends messages between calls. Rover
    /// has no use for them.
    async fn get_stream(
        &self,
        _: Arc<str>,
        _: Option<Arc<str>>,
        _: Option<String>,
        _: Option<String>,
        _: Headers,
    ) -> Reply<BoxStream<'static, Result<Sse, SseError>>> {
        Err(StreamableHttpError::ServerDoesNotSupportSse)
    }
}
