//! Servers with a `url`: the SDK's Streamable HTTP transport, on our HTTP client.
//!
//! The SDK's own choice is `reqwest`, which cargo would then build for every server in the kit.

use crate::{excerpt, http};
use anyhow::{Context, Result};
use futures::stream::{self, BoxStream};
use host::Connection;
use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, ServerJsonRpcMessage};
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpClientTransport,
    StreamableHttpClientTransportConfig, StreamableHttpError, StreamableHttpPostResponse as Posted,
};
use sse_stream::{Sse, SseStream};
use std::collections::{BTreeMap, HashMap};
use std::io::Cursor;
use std::sync::Arc;
use std::time::Duration;
use ureq::RequestBuilder;
use ureq::http::{HeaderName, HeaderValue};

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
        // Recovering a session would send the last request again.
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
    headers.into_iter().fold(request, |request, (name, value)| {
        request.header(name, value)
    })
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
        let (request, body) = (
            with_headers(request, session, headers),
            serde_json::to_vec(&message)?,
        );
        let exchange = tokio::task::spawn_blocking(move || {
            let mut response = request.send(body)?;
            Ok((http::body(&mut response)?, response))
        });
        let (bytes, response) = exchange.await?.map_err(StreamableHttpError::Client)?;
        let (status, session) = (response.status(), http::header(&response, SESSION));
        let said = || {
            format!(
                "HTTP {status}: {}",
                excerpt(&String::from_utf8_lossy(&bytes))
            )
        };
        match message {
            // A server of the older era turns the probe away in words of its own.
            ClientJsonRpcMessage::Request(probe)
                if matches!(probe.request, ClientRequest::DiscoverRequest(_)) && status == 400 =>
            {
                let refusal = ServerJsonRpcMessage::error(
                    ErrorData::invalid_request(said(), None),
                    Some(probe.id),
                );
                Ok(Posted::Json(refusal, None))
            }
            ClientJsonRpcMessage::Request(_)
                if status.is_success()
                    && response.body().mime_type() == Some("text/event-stream") =>
            {
                let whole = stream::iter([Ok::<_, std::io::Error>(Cursor::new(bytes))]);
                Ok(Posted::Sse(
                    Box::pin(SseStream::from_bytes_stream(whole)),
                    session,
                ))
            }
            ClientJsonRpcMessage::Request(_) if ![401, 403].contains(&status.as_u16()) => {
                match serde_json::from_slice(&bytes) {
                    Ok(answer) => Ok(Posted::Json(answer, session)),
                    Err(_) => Err(StreamableHttpError::UnexpectedServerResponse(said().into())),
                }
            }
            _ if status.is_success() => Ok(Posted::Accepted),
            _ => Err(StreamableHttpError::UnexpectedServerResponse(said().into())),
        }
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

    /// Rover listens for nothing between calls, and the protocol lets a client do without.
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
