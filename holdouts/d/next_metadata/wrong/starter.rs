// Mistake: needs a pointer, and believes both documents.
// Earns: with no `resource_metadata`, return the server's well-known `oauth-protected-resource`, which goes before its path

use mcp_lab::prelude::*;

pub fn next_metadata(
    server: &str,
    challenge: &[(&str, &str)],
    fetched: &[Value],
) -> Result<Option<String>, String> {
    let pointer = challenge.iter().find(|pair| pair.0 == "resource_metadata");
    // Wrong on purpose: this needs a pointer, and believes both documents.
    let Some(about_server) = fetched.first() else {
        let (_, url) = pointer.ok_or(format!("{server} gave no pointer"))?;
        return Ok(Some(secure(Some(url))?.to_string()));
    };
    let issuer = secure(about_server["authorization_servers"][0].as_str())?;
    if fetched.len() == 1 {
        return Ok(Some(well_known(issuer, "oauth-authorization-server")));
    }
    Ok(None)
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
