//! Tells whether a server's address is local. A local server must check `Origin`, because a web
//! page in the user's own browser could otherwise reach it.

use crate::wire::url::Url;
use std::net::{IpAddr, ToSocketAddrs};

/// True for this machine and for a private network, however the address is spelt.
pub fn is_local(url: &str) -> bool {
    is_local_by(url, |name| {
        let found = (name, 0).to_socket_addrs().into_iter().flatten();
        found.map(|address| address.ip()).collect()
    })
}

fn is_local_by(url: &str, resolve: fn(&str) -> Vec<IpAddr>) -> bool {
    let Some(url) = Url::parse(url) else {
        return false;
    };
    if url.is_loopback() {
        return true;
    }
    // An IPv6 address may name its interface after a `%`.
    let host = url.host.split('%').next().unwrap_or_default();
    match host.parse() {
        Ok(ip) => is_local_ip(ip),
        Err(_) => resolve(host).into_iter().any(is_local_ip),
    }
}

/// A connection to the unspecified address, `0.0.0.0`, goes to this machine.
fn is_local_ip(ip: IpAddr) -> bool {
    let is_private = match ip.to_canonical() {
        IpAddr::V4(ip) => ip.is_private() || ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unique_local() || ip.is_unicast_link_local(),
    };
    is_private || ip.to_canonical().is_loopback() || ip.to_canonical().is_unspecified()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stands in for the system's resolver, so that the test looks nothing up.
    fn hosts_file(name: &str) -> Vec<IpAddr> {
        match name {
            "my-laptop" => vec![[127, 0, 1, 1].into()],
            "mcp.example" => vec![[203, 0, 113, 7].into()],
            _ => Vec::new(),
        }
    }

    #[test]
    fn every_spelling_of_this_machine_or_its_network_is_local() {
        for host in [
            "localhost",
            "LOCALHOST.:80",
            "app.localhost:8000",
            "a.b.localhost",
            "127.0.0.1:8000",
            "127.8.9.10",
            "0.0.0.0:8000",
            "[::]:8000",
            "[::1]",
            "[0:0:0:0:0:0:0:1]:80",
            "[::ffff:127.0.0.1]",
            "192.168.1.20",
            "10.0.0.5",
            "[fd00::1]",
            "user:key@localhost",
            "my-laptop:8000",
        ] {
            let url = format!("http://{host}/mcp");
            assert!(is_local_by(&url, hosts_file), "{url}");
        }
    }

    #[test]
    fn a_public_address_is_not_local_whatever_it_resembles() {
        for url in [
            "https://mcp.example/mcp",
            "https://localhost.example/mcp",
            "https://notlocalhost/mcp",
            "https://localhost@mcp.example/mcp",
            "https://mcp.example#@localhost",
            "https://203.0.113.7/localhost",
            "https://[2001:db8::1]/mcp",
        ] {
            assert!(!is_local_by(url, hosts_file), "{url}");
        }
    }
}
