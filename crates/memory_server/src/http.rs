//! Serves MCP by Streamable HTTP, to programs on this machine only.
//!
//! `rmcp` implements the transport. This file accepts the connections, and checks the path and the
//! token before it passes a request on.

use crate::server::Server;
use anyhow::{Context, Result, ensure};
use http_body_util::{BodyExt, Full, combinators::BoxBody};
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, HeaderValue, WWW_AUTHENTICATE};
use hyper::server::conn::http1;
use hyper::{Request, Response, StatusCode, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use subtle::ConstantTimeEq;
use tokio::io::{copy, sink};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};

/// The longest valid save takes 48 kB, with every character escaped.
const MAX_BODY_BYTES: usize = 1024 * 1024;
const TIME_TO_FINISH_SENDING: Duration = Duration::from_secs(30);

type Reply = Response<BoxBody<Bytes, Infallible>>;

pub fn read_token(file: &Path) -> Result<String> {
    let bytes = std::fs::read(file)
        .with_context(|| format!("cannot read the token in {}", file.display()))?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let token = text.trim();
    ensure!(
        !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()),
        "{0} must hold one token, in ASCII with no spaces. Try `openssl rand -hex 32 > {0}`",
        file.display()
    );
    Ok(token.into())
}

pub async fn serve(server: Server, port: u16, token: Option<String>) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .await
        .with_context(|| format!("cannot listen on port {port}. Choose another with --http"))?;
    let port = listener.local_addr()?.port();
    // Any web page can make a browser call 127.0.0.1, but it can't hide its Origin. `rmcp` checks
    // Host by default, but it checks Origin only if we give it a list of allowed ones.
    let own_origins = ["127.0.0.1", "localhost"].map(|host| format!("http://{host}:{port}"));
    let config = StreamableHttpServerConfig::default()
        .with_allowed_origins(own_origins)
        .with_max_request_body_bytes(MAX_BODY_BYTES);
    let mcp = StreamableHttpService::new(move || Ok(server.clone()), Arc::default(), config);
    let endpoint = Arc::new(Endpoint { mcp, token });
    mcp_lab::log!("personal-memory: listening on http://127.0.0.1:{port}/mcp");
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // We have probably run out of file descriptors, so wait for some connections to close.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        tokio::spawn(endpoint.clone().serve_connection(stream));
    }
}

struct Endpoint {
    mcp: StreamableHttpService<Server, LocalSessionManager>,
    token: Option<String>,
}

impl Endpoint {
    async fn serve_connection(self: Arc<Self>, mut stream: TcpStream) {
        // A reply is several small writes, and each would otherwise wait for an acknowledgement.
        stream.set_nodelay(true).ok();
        let service = service_fn(move |request| self.clone().answer(request));
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .serve_connection(TokioIo::new(&mut stream), service);
        connection.await.ok();
        // Read and discard whatever the client is still sending. If we closed now, it would see a
        // broken pipe and never read our refusal.
        timeout(TIME_TO_FINISH_SENDING, copy(&mut stream, &mut sink()))
            .await
            .ok();
    }

    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Result<Reply, Infallible> {
        if request.uri().path() != "/mcp" {
            return Ok(plain(StatusCode::NOT_FOUND, "The MCP endpoint is /mcp\n"));
        }
        if let Some(token) = &self.token
            && !has_token(&request, token)
        {
            let advice = "Send `Authorization: Bearer TOKEN`, with the token in --token-file\n";
            let mut reply = plain(StatusCode::UNAUTHORIZED, advice);
            let scheme = HeaderValue::from_static("Bearer");
            reply.headers_mut().insert(WWW_AUTHENTICATE, scheme);
            return Ok(reply);
        }
        Ok(self.mcp.handle(request).await)
    }
}

/// The comparison takes the same time wherever the tokens differ, so that a caller cannot guess the
/// token by timing our answers.
fn has_token(request: &Request<Incoming>, token: &str) -> bool {
    let header = request.headers().get(AUTHORIZATION);
    let parts = header.and_then(|header| header.to_str().ok()?.split_once(' '));
    parts.is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case("bearer")
            && bool::from(given.trim().as_bytes().ct_eq(token.as_bytes()))
    })
}

fn plain(status: StatusCode, text: &'static str) -> Reply {
    let mut reply = Response::new(Full::new(Bytes::from(text)).boxed());
    *reply.status_mut() = status;
    reply
}
