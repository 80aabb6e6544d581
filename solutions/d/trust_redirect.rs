#[derive(Debug)]
pub enum Redirect {
    Redeem(String),
    Denied(String),
    Discard,
}

/// Decides what to do with the decoded `params` of a redirect. The client noted `state` and
/// `issuer` before it opened the browser, and they are never empty. Use the first rule that
/// applies:
///
/// 1. Return `Discard` if any of these is true:
///    - a name comes twice;
///    - the parameter `state` is missing, or differs from `state`;
///    - the parameter `iss` is present, and differs from `issuer`;
///    - the parameter `iss` is missing, and `iss_promised` is true.
/// 2. If there is an `error`, return `Denied` with its value, even if there is a `code` too.
/// 3. If there is a `code`, return `Redeem` with its value.
/// 4. Otherwise return `Discard`.
///
/// Compare names and values exactly. A parameter whose value is empty still counts as present.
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
