use mcp_lab::prelude::*;

/// The next URL to fetch on the way from `server`'s challenge, or `None` if it is safe to sign in.
///
/// - Nothing `fetched`: the challenge's `resource_metadata`, or if it has none, `server`'s
///   well-known `oauth-protected-resource`.
/// - One document: refuses unless its `resource` is exactly `server`, and the first of its
///   `authorization_servers` is a string. That is the issuer: its `oauth-authorization-server`.
/// - Two: refuses unless the second's `issuer` is exactly that issuer, and its
///   `code_challenge_methods_supported` is an array that has `S256`. Then `None`.
pub fn next_metadata(
    server: &str,
    challenge: &[(&str, &str)],
    fetched: &[Value],
) -> Result<Option<String>, String> {
    let pointer = challenge.iter().find(|pair| pair.0 == "resource_metadata");
    // ANSWER
    let Some(about_server) = fetched.first() else {
        return Ok(Some(match pointer {
            Some((_, url)) => url.to_string(),
            None => well_known(server, "oauth-protected-resource"),
        }));
    };
    if about_server["resource"] != server {
        return Err(format!("its metadata is for {}", about_server["resource"]));
    }
    let issuer = about_server["authorization_servers"][0].as_str();
    let issuer = issuer.ok_or("its metadata names no issuer")?;
    let Some(about_issuer) = fetched.get(1) else {
        return Ok(Some(well_known(issuer, "oauth-authorization-server")));
    };
    if about_issuer["issuer"] != issuer {
        return Err(format!("{issuer} claims to be {}", about_issuer["issuer"]));
    }
    match about_issuer["code_challenge_methods_supported"].as_array() {
        Some(methods) if methods.contains(&json!("S256")) => Ok(None),
        _ => Err(format!("{issuer} offers no PKCE with S256")),
    }
    // STARTER
    // // Wrong on purpose: this needs a pointer, and believes both documents.
    // let Some(about_server) = fetched.first() else {
    //     let (_, url) = pointer.ok_or(format!("{server} gave no pointer"))?;
    //     return Ok(Some(url.to_string()));
    // };
    // let issuer = about_server["authorization_servers"][0].as_str();
    // let issuer = issuer.ok_or("its metadata names no issuer")?;
    // if fetched.len() == 1 {
    //     return Ok(Some(well_known(issuer, "oauth-authorization-server")));
    // }
    // Ok(None)
    // END
}

/// Puts `/.well-known/NAME` between the host and the path. A path that is only `/` is dropped.
fn well_known(url: &str, name: &str) -> String {
    let (scheme, rest) = url.split_once("://").unwrap_or_default();
    match rest.split_once('/').unwrap_or((rest, "")) {
        (host, "") => format!("{scheme}://{host}/.well-known/{name}"),
        (host, path) => format!("{scheme}://{host}/.well-known/{name}/{path}"),
    }
}
