use mcp_lab::prelude::*;

#[derive(Debug)]
pub struct Challenge {
    pub status: u16,
    pub error: Option<String>,
    pub scope: String,
}

/// Checks the `claims` of a token whose signature is good. Returns the challenge of the first rule
/// that applies, or `Ok` if none does:
///
/// 1. If there is no token, return 401 with no `error`.
/// 2. If the token is not valid here, return 401 with `invalid_token`. It is valid only if all of
///    these are true:
///    - `iss` is exactly `issuer`;
///    - `aud` is `resource`, or is an array that contains `resource`;
///    - `exp` is a number greater than `now`;
///    - `nbf` is absent, or is a number less than or equal to `now`.
/// 3. If one of `needs` is not a word of `scope`, return 403 with `insufficient_scope`. `scope` is
///    a string with spaces between its words. If it is absent or not a string, it has no words.
///
/// `exp` and `nbf` may be negative, or have a fraction. A claim that is `null` counts as absent. No
/// scope includes another. In every challenge, `scope` is all of `needs`, in order, joined by
/// spaces.
///
/// You can assume that the claims are an object, that `now` fits an `f64`, that `issuer`, `resource`
/// and each of `needs` is one word, and that the only white space in `scope` is the space.
pub fn check_token(
    claims: Option<Value>,
    issuer: &str,
    resource: &str,
    needs: &[&str],
    now: u64,
) -> Result<(), Challenge> {
    let challenge = |status: u16, error: Option<&str>| Challenge {
        status,
        error: error.map(String::from),
        scope: needs.join(" "),
    };
    let Some(claims) = claims else {
        return Err(challenge(401, None));
    };
    // ANSWER
    let is_for_us = match &claims["aud"] {
        Value::Array(audiences) => audiences.iter().any(|one| one == resource),
        one => one == resource,
    };
    let now = now as f64;
    let is_current = claims["exp"].as_f64().is_some_and(|expiry| now < expiry);
    let has_begun = claims["nbf"].is_null() || claims["nbf"].as_f64().is_some_and(|nbf| nbf <= now);
    if claims["iss"] != issuer || !is_for_us || !is_current || !has_begun {
        return Err(challenge(401, Some("invalid_token")));
    }
    let granted: Vec<&str> = claims["scope"].as_str().unwrap_or("").split(' ').collect();
    if !needs.iter().all(|scope| granted.contains(scope)) {
        return Err(challenge(403, Some("insufficient_scope")));
    }
    // STARTER
    // let _ = (claims, issuer, resource, now); // Wrong on purpose: this accepts any token.
    // END
    Ok(())
}
