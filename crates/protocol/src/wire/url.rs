//! The parts of an `http` or `https` address.

use std::net::IpAddr;

#[derive(Clone, Debug, PartialEq)]
pub struct Url {
    pub is_https: bool,
    /// In lower case, and without the brackets of an IPv6 address.
    pub host: String,
    pub port: u16,
    /// Empty, or starting with a slash. It has no query and no fragment.
    pub path: String,
}

impl Url {
    /// Returns `None` for another scheme, and for a text that two programs could read differently.
    pub fn parse(text: &str) -> Option<Url> {
        let (scheme, rest) = text.split_once("://")?;
        let is_https = scheme.eq_ignore_ascii_case("https");
        let is_ambiguous = text.contains(|c: char| c <= ' ' || c == '\\');
        if is_ambiguous || !is_https && !scheme.eq_ignore_ascii_case("http") {
            return None;
        }
        let rest = rest.split(['?', '#']).next()?;
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let host_and_port = authority.rsplit('@').next()?;
        let (host, port) = match host_and_port.strip_prefix('[') {
            Some(rest) => rest.split_once(']')?,
            None => host_and_port.split_at(host_and_port.find(':').unwrap_or(host_and_port.len())),
        };
        let port = match port {
            "" | ":" => default_port(is_https),
            port => port.strip_prefix(':')?.parse().ok()?,
        };
        (!host.is_empty()).then(|| Url {
            is_https,
            host: host.to_lowercase(),
            port,
            path: path.into(),
        })
    }

    /// Returns the scheme, the host and the port, in one spelling, as in `https://example.com`.
    pub fn origin(&self) -> String {
        let scheme = if self.is_https { "https" } else { "http" };
        let host = match self.host.contains(':') {
            true => format!("[{}]", self.host),
            false => self.host.clone(),
        };
        match self.port == default_port(self.is_https) {
            true => format!("{scheme}://{host}"),
            false => format!("{scheme}://{host}:{}", self.port),
        }
    }

    /// Whether the host is this machine by its very spelling, with no name to look up.
    pub fn is_loopback(&self) -> bool {
        let last_label = self.host.trim_end_matches('.').rsplit('.').next();
        let is_loopback = |ip: IpAddr| ip.to_canonical().is_loopback();
        last_label == Some("localhost") || self.host.parse().is_ok_and(is_loopback)
    }
}

fn default_port(is_https: bool) -> u16 {
    if is_https { 443 } else { 80 }
}
