use mcp_lab::prelude::*;

#[derive(Debug)]
pub struct Challenge {
    pub status: u16,
    pub error: Option<String>,
    pub scope: String,
}

/// Judges the `claims` of a token whose signature is good. The first of these that fits applies:
///
/// 1. There is no token: 401, with no `error`.
/// 2. `iss` is not exactly `issuer`; or `aud` is neither `resource` nor an array that has it; or
///    `exp` is not a number above `now`; or there is an `nbf`, and it is not a number at or below
///    `now`: 401, `invalid_token`. These numbers may be negative, or have a fraction.
/// 3. One of `needs` is not a word of `scope`, a string with spaces between its words: 403,
///    `insufficient_scope`. A `scope` that is absent or not a string has no words.
///
/// A claim that is `null` counts as absent, and no scope implies another. Every challenge's `scope`
/// is all of `needs`, in order, joined by spaces.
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
    // let _ = (claims, issuer, resource, now); // Wrong on purpose: any signed token will do.
    // END
    Ok(())
}
