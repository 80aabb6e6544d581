// Mistake: shows an error from anybody.
// Earns: an `error` is believed only after `state` and `iss` have passed

#[derive(Debug)]
pub enum Redirect {
    Redeem(String),
    Denied(String),
    Discard,
}

pub fn trust_redirect(
    params: &[(&str, &str)],
    state: &str,
    issuer: &str,
    iss_promised: bool,
) -> Redirect {
    let named: std::collections::HashMap<&str, &str> = params.iter().copied().collect();
    if let Some(error) = named.get("error") {
        return Redirect::Denied(error.to_string());
    }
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
}
