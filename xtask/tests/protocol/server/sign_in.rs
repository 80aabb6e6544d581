//! A server that wants a token, with its metadata. It is its own issuer too, under `/issuer`.
//!
//! It prints each GET that is for metadata, with the `Authorization` that came with it.

use crate::is;
use serde_json::{Value, json};

type Response = (u16, String, String);

const METADATA: &str = "/.well-known/oauth-protected-resource/mcp";
const NAMES: &str = "
oauth oauth-no-pointer oauth-for-calls oauth-behind-proxy forbids-strangers
token-refused challenge-syntax bearer-challenge challenge-scope invalid-token scope-challenge offline-access
metadata-published metadata-found resource-metadata resource-matches
issuer-metadata issuer-matches issuer-pkce issuer-https";

/// Returns the response to a request that does not reach the MCP server behind the check for a token.
pub fn guard(
    path: &str,
    host: &str,
    authorization: Option<&str>,
    message: &Value,
) -> Option<Response> {
    if !NAMES.split_whitespace().any(is) {
        return None;
    }
    // With a port of its own, this stands for the public address of a proxy. Nothing listens there.
    let origin = match is("oauth-behind-proxy") {
        true => "http://127.0.0.1:9".into(),
        false => format!("http://{host}"),
    };
    if path != "/mcp" {
        println!("GET {path} {authorization:?}");
        return Some(match document(path, &origin) {
            Some(document) => (
                200,
                "Content-Type: application/json\r\n".into(),
                document.to_string(),
            ),
            None => (404, String::new(), String::new()),
        });
    }
    let pointer = format!("resource_metadata=\"{origin}{METADATA}\"");
    let (status, challenge) = match authorization {
        _ if is("oauth-for-calls") && message["method"] != "tools/call" => return None,
        Some("Bearer good-token")
            if is("scope-challenge") && message["params"]["name"] == "echo" =>
        {
            (
                403,
                format!("Bearer error=\"insufficient_scope\", {pointer}"),
            )
        }
        Some("Bearer good-token") => return None,
        Some(_) if is("token-refused") => return None,
        _ if is("bearer-challenge") => return Some((401, String::new(), String::new())),
        _ if is("metadata-published") => (401, "Bearer".into()),
        _ if is("challenge-syntax") => (401, format!("Bearer {}", pointer.replace('"', ""))),
        given => {
            let parameters = [
                (!is("oauth-no-pointer")).then_some(pointer.as_str()),
                (!is("challenge-scope")).then_some("SCOPE = read"),
                (given.is_some() && !is("invalid-token")).then_some("error=\"invalid_token\""),
            ];
            let parameters: Vec<_> = parameters.into_iter().flatten().collect();
            let status = if is("forbids-strangers") { 403 } else { 401 };
            (
                status,
                format!("Basic realm=\"a, b\", bearer {}", parameters.join(",")),
            )
        }
    };
    Some((
        status,
        format!("WWW-Authenticate: {challenge}\r\n"),
        String::new(),
    ))
}

fn document(path: &str, origin: &str) -> Option<Value> {
    let issuer = format!("{origin}/issuer");
    match path {
        METADATA if !is("metadata-found") && !is("metadata-published") => Some(json!({
            "resource": format!("{origin}/{}", if is("resource-matches") { "other" } else { "mcp" }),
            "authorization_servers": if is("resource-metadata") { json!(issuer) } else { json!([issuer]) },
            "scopes_supported": ["read", if is("offline-access") { "offline_access" } else { "write" }],
        })),
        // This is the last of the three addresses that a client must try.
        "/issuer/.well-known/openid-configuration" if !is("issuer-metadata") => Some(json!({
            "issuer": format!("{issuer}{}", if is("issuer-matches") { "/" } else { "" }),
            "authorization_endpoint": format!("{issuer}/authorize"),
            "token_endpoint": if is("issuer-https") { "http://auth.example/token".into() } else { format!("{issuer}/token") },
            "response_types_supported": ["code"],
            "code_challenge_methods_supported": [if is("issuer-pkce") { "plain" } else { "S256" }],
        })),
        _ => None,
    }
}
