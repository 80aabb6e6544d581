#[derive(Debug)]
pub enum Redirect {
    Redeem(String),
    Denied(String),
    Discard,
}

/// Judges the decoded `params` of a redirect. `state` and `issuer` are what the client wrote down
/// before it opened the browser, and are never empty. The first of these that fits applies:
///
/// 1. Any name comes twice; or `state` is missing or differs; or `iss` is there and is not
///    `issuer`; or `iss` is missing and `iss_promised`: `Discard`.
/// 2. There is an `error`, with or without a `code`: `Denied`, with the error's value.
/// 3. There is a `code`: `Redeem`, with its value.
/// 4. There is no `error` and no `code`: `Discard`.
///
/// Names and values match only exactly. A parameter whose value is empty is still there.
pub fn trust_redirect(
    params: &[(&str, &str)],
    state: &str,
    issuer: &str,
    iss_promised: bool,
) -> Redirect {
    // ANSWER
    let named: std::collections::HashMap<&str, &str> = params.iter().copied().collect();
    let is_from_issuer = match named.get("iss") {
        Some(iss) => *iss == issuer,
        None => !iss_promised,
    };
    if named.len() != params.len() || named.get("state") != Some(&state) || !is_from_issuer {
        return Redirect::Discard;
    }
    match (named.get("error"), named.get("code")) {
        (Some(error), _) => Redirect::Denied(error.to_string()),
        (None, Some(code)) => Redirect::Redeem(code.to_string()),
        (None, None) => Redirect::Discard,
    }
    // STARTER
    // todo!()
    // END
}
