// Style: one `match` on all four values.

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
    for (index, (name, _)) in params.iter().enumerate() {
        if params[..index].iter().any(|(earlier, _)| earlier == name) {
            return Redirect::Discard;
        }
    }
    let get = |name: &str| params.iter().find(|pair| pair.0 == name).map(|pair| pair.1);
    match (get("state"), get("iss"), get("error"), get("code")) {
        (given, ..) if given != Some(state) => Redirect::Discard,
        (_, Some(iss), ..) if iss != issuer => Redirect::Discard,
        (_, None, ..) if iss_promised => Redirect::Discard,
        (_, _, Some(error), _) => Redirect::Denied(error.into()),
        (.., Some(code)) => Redirect::Redeem(code.into()),
        _ => Redirect::Discard,
    }
}
