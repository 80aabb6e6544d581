use mcp_lab::prelude::*;

/// Returns the next URL to fetch after `server`'s challenge, or `None` if the sign-in may begin.
/// What to do depends on how many documents are in `fetched`:
///
/// - None yet: return the challenge's `resource_metadata`, but refuse it if it is not `secure`. If
///   the challenge has none, return `server`'s well-known `oauth-protected-resource` address.
/// - One, which is the server's: refuse unless its `resource` is exactly `server`, and the first of
///   its `authorization_servers` is `secure`. That first entry is the issuer. Return the issuer's
///   well-known `oauth-authorization-server` address.
/// - Two, of which the second is the issuer's: refuse unless its `issuer` is exactly that issuer,
///   its `authorization_endpoint` and `token_endpoint` are `secure`, and its
///   `code_challenge_methods_supported` is an array that contains `S256`. Then return `None`.
///
/// You can assume that the earlier steps passed, and that `server` is secure. Any `http` or `https`
/// URL is well-formed, with its scheme and host in lower case, and neither `server` nor the issuer
/// has a `?` or a `#`. The challenge's names are in lower case, and none comes twice.
pub fn next_metadata(
    server: &str,
    challenge: &[(&str, &str)],
    fetched: &[Value],
) -> Result<Option<String>, String> {
    let pointer = challenge.iter().find(|pair| pair.0 == "resource_metadata");
    // ANSWER
    let Some(about_server) = fetched.first() else {
        return Ok(Some(match pointer {
            Some((_, url)) => secure(Some(url))?.to_string(),
            None => well_known(server, "oauth-protected-resource"),
        }));
    };
    if about_server["resource"] != server {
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
    // STARTER
    // // Wrong on purpose: this needs a pointer, and believes what both documents say.
    // let Some(about_server) = fetched.first() else {
    //     let (_, url) = pointer.ok_or(format!("{server} gave no pointer"))?;
    //     return Ok(Some(secure(Some(url))?.to_string()));
    // };
    // let issuer = secure(about_server["authorization_servers"][0].as_str())?;
    // if fetched.len() == 1 {
    //     return Ok(Some(well_known(issuer, "oauth-authorization-server")));
    // }
    // Ok(None)
    // END
}

/// Puts `/.well-known/NAME` between the host and the path, and removes any `/` at the end.
fn well_known(url: &str, name: &str) -> String {
    let (scheme, rest) = url.split_once("://").unwrap_or_default();
    let rest = rest.trim_end_matches('/');
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    format!("{scheme}://{host}/.well-known/{name}{path}")
}

/// Gives back a URL that starts with `https://`, or with `http://` if its host is `127.0.0.1`,
/// `localhost` or a name under `.localhost`. Refuses any other, and `None`.
fn secure(url: Option<&str>) -> Result<&str, String> {
    let url = url.ok_or("the metadata lacks a URL")?;
    let (scheme, rest) = url.split_once("://").unwrap_or_default();
    let host = rest.split([':', '/', '\\', '?', '#']).next().unwrap_or("");
    let is_loopback = host == "127.0.0.1" || host == "localhost" || host.ends_with(".localhost");
    // In `http://localhost:80@thief.example`, the real host comes after the `@`.
    if scheme == "https" || (scheme == "http" && is_loopback && !rest.contains('@')) {
        Ok(url)
    } else {
        Err(format!("{url} is not a secure address"))
    }
}
