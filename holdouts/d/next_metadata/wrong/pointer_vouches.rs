// Mistake: trusts whatever the pointer led to, though the server wrote both.
// Earns: refuse a document whose `resource` is absent, or is not exactly `server`

use mcp_lab::prelude::*;

pub fn next_metadata(
    server: &str,
    challenge: &[(&str, &str)],
    fetched: &[Value],
) -> Result<Option<String>, String> {
    let pointer = challenge.iter().find(|pair| pair.0 == "resource_metadata");
    let Some(about_server) = fetched.first() else {
        return Ok(Some(match pointer {
            Some((_, url)) => secure(Some(url))?.to_string(),
            None => well_known(server, "oauth-protected-resource"),
        }));
    };
    if pointer.is_none() && about_server["resource"] != server {
        return Err(format!("its metadata is for {}", about_server["resource"]));
    }
    let issuer = secure(about_server["authorization_servers"][0].as_str())?;
    let Some(about_issuer) = fetched.get(1) else {
        return Ok(Some(well_known(issuer, "oauth-authorization-server")));
    };
    if about_issuer["issuer"] != issuer {
        return Err(format!("{issuer} claims to be {}", about_issuer["issuer"]));
    }
    secure(about_issuer["authorization_endpoint"].as_str())?;
    secure(about_issuer["token_endpoint"].as_str())?;
    match about_issuer["code_challenge_methods_supported"].as_array() {
        Some(methods) if methods.contains(&json!("S256")) => Ok(None),
        _ => Err(format!("{issuer} offers no PKCE with S256")),
    }
}

fn well_known(url: &str, name: &str) -> String {
    let (scheme, rest) = url.split_once("://").unwrap_or_default();
    let rest = rest.trim_end_matches('/');
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    format!("{scheme}://{host}/.well-known/{name}{path}")
}

fn secure(url: Option<&str>) -> Result<&str, String> {
    let url = url.ok_or("the metadata lacks a URL")?;
    let (scheme, rest) = url.split_once("://").unwrap_or_default();
    let host = rest.split([':', '/', '\\', '?', '#']).next().unwrap_or("");
    let is_loopback = host == "127.0.0.1" || host == "localhost" || host.ends_with(".localhost");
    if scheme == "https" || (scheme == "http" && is_loopback && !rest.contains('@')) {
        Ok(url)
    } else {
        Err(format!("{url} is not a secure address"))
    }
}
