// Style: a closure in which `?` means discard.

use std::collections::BTreeMap;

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
    let judge = || {
        let mut map = BTreeMap::new();
        for &(name, value) in params {
            if map.insert(name, value.to_owned()).is_some() {
                return None;
            }
        }
        map.remove("state").filter(|given| given == state)?;
        let assumed = (!iss_promised).then(|| issuer.to_owned());
        map.remove("iss")
            .or(assumed)
            .filter(|given| given == issuer)?;
        map.remove("error")
            .map(Redirect::Denied)
            .or(map.remove("code").map(Redirect::Redeem))
    };
    judge().unwrap_or(Redirect::Discard)
}
