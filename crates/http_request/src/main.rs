//! Reads one request, and passes on its response: the head as a line, then the body as it comes.
//!
//! It is a program of its own so that `check` need not be built with HTTP and TLS. The request
//! comes on stdin, where no list of processes shows its headers.

use mcp_lab::ipc::{self, http::Head, http::Request};
use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;
use std::time::Duration;
use ureq::http::Response;
use ureq::tls::TlsConfig;
use ureq::{Agent, Body, Error};

fn main() -> io::Result<()> {
    let Some(request) = ipc::receive()? else {
        return Ok(());
    };
    // The end of our input means that the response is no longer wanted.
    std::thread::spawn(|| {
        let _ = io::stdin().read(&mut [0]);
        std::process::exit(0)
    });
    let response = match send(request) {
        Ok(response) => response,
        Err(error) if was_connected(&error) => return ipc::send(&Head::Dropped(error.to_string())),
        Err(error) => return ipc::send(&Head::Unreachable(error.to_string())),
    };
    let headers = response.headers().iter();
    ipc::send(&Head::Arrived {
        status: response.status().as_u16(),
        headers: headers
            .map(|(name, value)| {
                (
                    name.to_string(),
                    String::from_utf8_lossy(value.as_bytes()).into(),
                )
            })
            .collect(),
    })?;
    let mut body = response.into_body().into_reader();
    let mut bytes = [0; 1 << 16];
    while let count @ 1.. = body.read(&mut bytes)? {
        io::stdout().write_all(&bytes[..count])?;
        io::stdout().flush()?;
    }
    Ok(())
}

fn send(request: Request) -> Result<Response<Body>, Error> {
    #[allow(
        deprecated,
        reason = "ring has no post-quantum ciphers, and the provider that has takes minutes to build"
    )]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    // A redirect or a proxy would be another address than the one that was given.
    let agent: Agent = Agent::config_builder()
        .max_redirects(0)
        .proxy(None)
        .http_status_as_error(false)
        .timeout_resolve(Some(Duration::from_secs(5)))
        .timeout_connect(Some(Duration::from_secs(5)))
        .tls_config(
            TlsConfig::builder()
                .unversioned_rustls_crypto_provider(crypto)
                .build(),
        )
        .build()
        .into();
    let mut builder = ureq::http::Request::builder()
        .method(&*request.method)
        .uri(request.url);
    for (name, value) in request.headers {
        builder = builder.header(name, value);
    }
    match request.method.as_str() {
        "POST" => agent.run(builder.body(request.body)?),
        _ => agent.run(builder.body(())?),
    }
}

fn was_connected(error: &Error) -> bool {
    use ErrorKind::*;
    match error {
        Error::Io(error) => matches!(
            error.kind(),
            UnexpectedEof | ConnectionReset | ConnectionAborted | BrokenPipe
        ),
        error => matches!(error, Error::Protocol(_) | Error::LargeResponseHeader(..)),
    }
}
