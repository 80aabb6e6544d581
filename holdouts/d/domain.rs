use mcp_lab::prelude::*;

/// Only a stream's first bytes may be a byte order mark, and a buffer doesn't say where it starts.
pub fn read_events_is_defined(buffer: &[u8], _limit: usize) -> bool {
    !buffer.windows(3).any(|bytes| bytes == b"\xef\xbb\xbf")
}

/// HTTP has trimmed and joined the headers, and supplied code has seen that the body is a request.
pub fn admit_is_defined(headers: &[(&str, &str)], body: &Value, origins: &[&str]) -> bool {
    let is_header = |&(name, value): &(&str, &str)| {
        let namesakes = headers.iter().filter(|h| h.0.eq_ignore_ascii_case(name));
        namesakes.count() == 1 && is_word(name) && is_word(value) && !value.starts_with("=?base64?")
    };
    let params = &body["params"];
    let named = match body["method"].as_str() {
        Some("tools/call" | "prompts/get") => &params["name"],
        Some("resources/read") => &params["uri"],
        _ => &body["method"],
    };
    let version = &params["_meta"]["io.modelcontextprotocol/protocolVersion"];
    let is_text = |value: &Value| value.as_str().is_some_and(|text| !text.is_empty());
    headers.iter().all(is_header)
        && origins.iter().all(|origin| is_word(origin))
        && [&body["method"], named, version].into_iter().all(is_text)
}

/// Times are whole seconds that a float can hold. A fuller check would honour `nbf`, and may.
pub fn check_token_is_defined(
    claims: Option<Value>,
    issuer: &str,
    resource: &str,
    needs: &[&str],
    now: u64,
) -> bool {
    let claims = claims.unwrap_or(json!({}));
    let is_time = |time: u64| time < 1 << 53;
    let scope = claims["scope"].as_str().unwrap_or("");
    claims.is_object()
        && claims.get("nbf").is_none()
        && is_time(now)
        && (!claims["exp"].is_number() || claims["exp"].as_u64().is_some_and(is_time))
        && !scope.contains(|c: char| c.is_whitespace() && c != ' ')
        && needs.iter().chain([&issuer, &resource]).all(|w| is_word(w))
}

/// Each document is an object, and a second is fetched only once the first has passed.
pub fn next_metadata_is_defined(
    server: &str,
    challenge: &[(&str, &str)],
    fetched: &[Value],
) -> bool {
    let is_parameter = |&(name, value): &(&str, &str)| {
        challenge.iter().filter(|pair| pair.0 == name).count() == 1
            && is_word(name)
            && name == name.to_lowercase()
            && (name != "resource_metadata" || is_url(value))
    };
    let first = fetched.first().unwrap_or(&Value::Null);
    let issuer = first["authorization_servers"][0].as_str();
    let has_passed = first["resource"] == server && issuer.is_some();
    is_url(server)
        && challenge.iter().all(is_parameter)
        && fetched.iter().all(Value::is_object)
        && issuer.is_none_or(is_url)
        && (fetched.len() < 2 || (fetched.len() == 2 && has_passed))
}

/// OAuth takes a parameter with no value for one that is absent, and the contract doesn't say.
pub fn trust_redirect_is_defined(
    params: &[(&str, &str)],
    state: &str,
    issuer: &str,
    _iss_promised: bool,
) -> bool {
    let mut values = params.iter().map(|pair| pair.1).chain([state, issuer]);
    values.all(|value| !value.is_empty())
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic())
}

/// With no query or fragment, and no empty part in its path unless that is only `/`.
fn is_url(text: &str) -> bool {
    let rest = (text.strip_prefix("https://")).or(text.strip_prefix("http://"));
    let parts = Vec::from_iter(rest.unwrap_or("").split('/'));
    let is_full = |parts: &[&str]| parts.iter().all(|part| is_word(part));
    !text.contains(['?', '#']) && (is_full(&parts) || (is_full(&parts[..1]) && parts[1..] == [""]))
}
