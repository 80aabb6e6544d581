// Style: matches on the slice, and finds the path by its index.

use mcp_lab::prelude::*;

fn insert(url: &str, name: &str) -> String {
    let host = url.find("//").unwrap() + 2;
    let path = url[host..].find('/').map_or(url.len(), |at| host + at);
    format!(
        "{}/.well-known/{name}{}",
        &url[..path],
        url[path..].trim_end_matches('/')
    )
}

fn is_secure(url: &str) -> bool {
    match url.split([':', '/', '?', '#']).collect::<Vec<_>>()[..] {
        ["https", "", "", ..] => true,
        ["http", ..] if url.contains('@') => false,
        ["http", "", "", "127.0.0.1" | "localhost", ..] => true,
        ["http", "", "", host, ..] => host.ends_with(".localhost"),
        _ => false,
    }
}

pub fn next_metadata(
    server: &str,
    challenge: &[(&str, &str)],
    fetched: &[Value],
) -> Result<Option<String>, String> {
    match fetched {
        [] => {
            for (name, value) in challenge {
                if *name == "resource_metadata" {
                    return match is_secure(value) {
                        true => Ok(Some(value.to_string())),
                        false => Err("bad pointer".into()),
                    };
                }
            }
            Ok(Some(insert(server, "oauth-protected-resource")))
        }
        [first] => match (
            first["resource"].as_str(),
            first
                .pointer("/authorization_servers")
                .and_then(Value::as_array)
                .map(Vec::as_slice),
        ) {
            (Some(resource), Some([Value::String(issuer), ..]))
                if resource == server && is_secure(issuer) =>
            {
                Ok(Some(insert(issuer, "oauth-authorization-server")))
            }
            _ => Err("bad resource metadata".into()),
        },
        [first, second, ..] => {
            let mut methods = second["code_challenge_methods_supported"]
                .as_array()
                .into_iter()
                .flatten();
            if second["issuer"] == first["authorization_servers"][0]
                && is_secure(second["authorization_endpoint"].as_str().unwrap_or(""))
                && is_secure(second["token_endpoint"].as_str().unwrap_or(""))
                && methods.any(|method| method == "S256")
            {
                Ok(None)
            } else {
                Err("bad issuer metadata".into())
            }
        }
    }
}
