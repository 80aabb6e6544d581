#[derive(Debug)]
pub enum Redirect {
    Redeem(String),
    Denied(String),
    Discard,
}

/// Judges the decoded `params` of a redirect. `state` and `issuer` are what the client wrote down
/// before it opened the browser. Names and values match only exactly.
///
/// `Discard` if any name comes twice; if `state` is missing or differs; if `iss` is there and is
/// not `issuer`; or if `iss` is missing and `iss_promised`. Otherwise an `error` is `Denied` with
/// its value, even beside a `code`; a `code` is `Redeem` with its value; and neither is `Discard`.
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
