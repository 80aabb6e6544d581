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
        return Ok(Some(url.to_string()));
    };
    let issuer = about_server["authorization_servers"][0].as_str();
    let issuer = issuer.ok_or("its metadata names no issuer")?;
    if fetched.len() == 1 {
        return Ok(Some(well_known(issuer, "oauth-authorization-server")));
    }
    Ok(None)
}

fn well_known(url: &str, name: &str) -> String {
    let (scheme, rest) = url.split_once("://").unwrap_or_default();
    match rest.split_once('/').unwrap_or((rest, "")) {
        (host, "") => format!("{scheme}://{host}/.well-known/{name}"),
        (host, path) => format!("{scheme}://{host}/.well-known/{name}/{path}"),
    }
}
