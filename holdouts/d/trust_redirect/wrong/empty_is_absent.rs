// Mistake: takes an empty `iss` for an absent one.
// Earns: a parameter whose value is empty is still there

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
    let params: Vec<_> = params.iter().copied().filter(|p| !p.1.is_empty()).collect();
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
}
