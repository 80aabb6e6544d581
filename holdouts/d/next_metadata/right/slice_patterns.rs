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

pub fn next_metadata(
    server: &str,
    challenge: &[(&str, &str)],
    fetched: &[Value],
) -> Result<Option<String>, String> {
    match fetched {
        [] => {
            for (name, value) in challenge {
                if *name == "resource_metadata" {
                    return Ok(Some(value.to_string()));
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
            (Some(resource), Some([Value::String(issuer), ..])) if resource == server => {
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
                && methods.any(|method| method == "S256")
            {
                Ok(None)
            } else {
                Err("bad issuer metadata".into())
            }
        }
    }
}
