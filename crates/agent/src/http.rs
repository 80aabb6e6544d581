//! The one HTTP client, for models and for remote servers.

use anyhow::{Context, Result};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;
use ureq::http::{Response, Uri};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body};

pub const MAX_BODY_BYTES: u64 = 16 * 1024 * 1024;

/// Makes a client for `url`. It follows no redirects, because they could send the API key to
/// another host. It never uses a proxy for an address on this machine.
pub fn client(url: &str, timeout: Duration) -> Result<Agent> {
    let uri = url
        .parse::<Uri>()
        .ok()
        .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
    let host = uri.as_ref().and_then(Uri::host).with_context(|| {
        format!(
            "`{}` is not an address. Begin it with http:// or https://",
            without_secrets(url)
        )
    })?;
    let is_local = host == "localhost"
        || host
            .trim_matches(['[', ']'])
            .parse()
            .is_ok_and(|ip: IpAddr| ip.is_loopback());
    #[allow(
        deprecated,
        reason = "ring has no post-quantum ciphers, and the provider that has takes minutes to build"
    )]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let mut config = Agent::config_builder()
        .timeout_global(Some(timeout))
        .http_status_as_error(false)
        .max_redirects(0)
        .tls_config(
            TlsConfig::builder()
                .unversioned_rustls_crypto_provider(crypto)
                .build(),
        );
    if is_local {
        config = config.proxy(None);
    }
    Ok(config.build().into())
}

pub fn body(response: &mut Response<Body>) -> Result<Vec<u8>, ureq::Error> {
    response
        .body_mut()
        .with_config()
        .limit(MAX_BODY_BYTES)
        .read_to_vec()
}

pub fn header(response: &Response<Body>, name: &str) -> Option<String> {
    Some(response.headers().get(name)?.to_str().ok()?.into())
}

/// Returns the part of `url` that is safe to show. The query is left out, as it may hold a key.
pub fn without_secrets(url: &str) -> &str {
    url.split('?').next().unwrap_or(url)
}
