// Each function leaves out what its contract says that a learner can assume.

use mcp_lab::prelude::*;

pub fn read_events_is_defined(buffer: &[u8], _limit: usize) -> bool {
    !buffer.starts_with("\u{feff}".as_bytes())
}

pub fn admit_is_defined(headers: &[(&str, &str)], body: &Value, _origins: &[&str]) -> bool {
    let is_header = |&(name, _): &(&str, &str)| {
        let namesakes = headers.iter().filter(|h| h.0.eq_ignore_ascii_case(name));
        name.is_ascii() && namesakes.count() == 1
    };
    let params = &body["params"];
    let has_name = match body["method"].as_str() {
        Some("tools/call" | "prompts/get") => params["name"].is_string(),
        Some("resources/read") => params["uri"].is_string(),
        _ => true,
    };
    headers.iter().all(is_header)
        && body["method"].is_string()
        && params["_meta"]["io.modelcontextprotocol/protocolVersion"].is_string()
        && has_name
}

pub fn check_token_is_defined(
    claims: Option<Value>,
    issuer: &str,
    resource: &str,
    needs: &[&str],
    now: u64,
) -> bool {
    let is_word = |text: &str| !text.is_empty() && !text.contains(char::is_whitespace);
    let claims = claims.unwrap_or(json!({}));
    let scope = claims["scope"].as_str().unwrap_or("");
    claims.is_object()
        && now < 1 << 53
        && is_word(issuer)
        && is_word(resource)
        && needs.iter().all(|need| is_word(need))
        && !scope.contains(|c: char| c.is_whitespace() && c != ' ')
}

pub fn next_metadata_is_defined(
    server: &str,
    challenge: &[(&str, &str)],
    fetched: &[Value],
) -> bool {
    let is_parameter = |&(name, _): &(&str, &str)| {
        let namesakes = challenge.iter().filter(|pair| pair.0 == name);
        name == name.to_lowercase() && namesakes.count() == 1
    };
    let pointer = challenge.iter().find(|pair| pair.0 == "resource_metadata");
    let pointer = pointer.map(|pair| pair.1);
    let about_server = fetched.first().unwrap_or(&Value::Null);
    let about_issuer = fetched.get(1).unwrap_or(&Value::Null);
    let issuer = about_server["authorization_servers"][0].as_str();

    let pointer_passed = pointer.is_none_or(|url| is_secure(url) == Some(true));
    let first_passed =
        about_server["resource"] == server && issuer.and_then(is_secure) == Some(true);
    let earlier_steps_passed = match fetched.len() {
        0 => true,
        1 => pointer_passed,
        2 => pointer_passed && first_passed,
        _ => false,
    };
    let urls = [
        pointer,
        issuer,
        about_issuer["authorization_endpoint"].as_str(),
        about_issuer["token_endpoint"].as_str(),
    ];
    earlier_steps_passed
        && challenge.iter().all(is_parameter)
        && is_secure(server) == Some(true)
        && !server.contains(['?', '#'])
        && !issuer.is_some_and(|issuer| issuer.contains(['?', '#']))
        && urls
            .into_iter()
            .flatten()
            .all(|url| is_secure(url).is_some())
}

pub fn trust_redirect_is_defined(
    _params: &[(&str, &str)],
    state: &str,
    issuer: &str,
    _iss_promised: bool,
) -> bool {
    !state.is_empty() && !issuer.is_empty()
}

/// What every fair version of the lesson's `secure` says of `url`. It is `None` where they differ:
/// for a web address that is malformed, and for other spellings of a scheme or of loopback.
fn is_secure(url: &str) -> Option<bool> {
    let folded = url.trim().to_lowercase();
    if !folded.starts_with("https:") && !folded.starts_with("http:") {
        return Some(false);
    }
    let (scheme, rest) = url.split_once("://")?;
    let authority = rest.split(['/', '?', '#']).next()?;
    let after_user = authority.rsplit('@').next()?;
    let (host, port) = after_user.split_once(':').unwrap_or((after_user, "80"));
    let is_label = |label: &str| {
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        !label.is_empty() && label.chars().all(is_allowed)
    };
    let is_well_formed = url.chars().all(|c| c.is_ascii_graphic() && c != '\\')
        && !rest.contains("//")
        && host.split('.').all(is_label)
        && port.parse::<u16>().is_ok();
    let is_loopback = host == "127.0.0.1" || host == "localhost" || host.ends_with(".localhost");
    match scheme {
        "https" if is_well_formed => Some(true),
        "http" if is_well_formed && !is_loopback => Some(false),
        "http" if is_well_formed && !rest.contains('@') => Some(true),
        _ => None,
    }
}
