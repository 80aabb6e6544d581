// Mistake: folds the case of `iss`.
// Earns: discard a redirect whose `iss` is not exactly `issuer`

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
    let is_from_issuer = match named.get("iss") {
        Some(iss) => iss.eq_ignore_ascii_case(issuer),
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
