// Style: makes every refusal first, and builds the URL once.

use mcp_lab::prelude::*;

fn is_secure(url: &str) -> bool {
    let Some(rest) = url.strip_prefix("http://") else {
        return url.starts_with("https://");
    };
    let authority = rest.split(['/', '?', '#']).next().unwrap();
    let address = authority.rsplit('@').next().unwrap();
    let host = address.split(':').next().unwrap();
    host == "127.0.0.1" || host.rsplit('.').next() == Some("localhost")
}

pub fn next_metadata(
    server: &str,
    challenge: &[(&str, &str)],
    fetched: &[Value],
) -> Result<Option<String>, String> {
    let issuer = fetched
        .first()
        .and_then(|doc| doc["authorization_servers"].get(0)?.as_str());
    if !fetched.is_empty()
        && (!issuer.is_some_and(is_secure) || fetched[0]["resource"] != json!(server))
    {
        return Err("no".to_string());
    }
    if fetched.len() == 2 {
        let methods = fetched[1]["code_challenge_methods_supported"]
            .as_array()
            .ok_or("no")?;
        let is_safe = methods.contains(&"S256".into()) && fetched[1]["issuer"].as_str() == issuer;
        let has_endpoints = ["authorization_endpoint", "token_endpoint"]
            .iter()
            .all(|key| fetched[1][key].as_str().is_some_and(is_secure));
        return if is_safe && has_endpoints {
            Ok(None)
        } else {
            Err("no".to_string())
        };
    }
    let told = challenge
        .iter()
        .position(|(name, _)| *name == "resource_metadata");
    let (url, name) = match (issuer, told) {
        (Some(issuer), _) => (issuer, "oauth-authorization-server"),
        (None, Some(at)) if !is_secure(challenge[at].1) => return Err("no".to_string()),
        (None, Some(at)) => return Ok(Some(challenge[at].1.into())),
        (None, None) => (server, "oauth-protected-resource"),
    };
    let mut parts: Vec<&str> = url.split_terminator('/').collect();
    parts.splice(3..3, [".well-known", name]);
    Ok(Some(parts.join("/")))
}
