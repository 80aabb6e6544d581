// Mistake: refuses an `exp` that has a fraction.
// Earns: `exp` may be any number: one with a fraction, a negative one, or a very large one

use mcp_lab::prelude::*;

#[derive(Debug)]
pub struct Challenge {
    pub status: u16,
    pub error: Option<String>,
    pub scope: String,
}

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
    let is_for_us = match &claims["aud"] {
        Value::Array(audiences) => audiences.iter().any(|one| one == resource),
        one => one == resource,
    };
    let now = now as f64;
    let is_current = claims["exp"].as_u64().is_some_and(|e| now < e as f64);
    let has_begun = claims["nbf"].is_null() || claims["nbf"].as_f64().is_some_and(|nbf| nbf <= now);
    if claims["iss"] != issuer || !is_for_us || !is_current || !has_begun {
        return Err(challenge(401, Some("invalid_token")));
    }
    let granted: Vec<&str> = claims["scope"].as_str().unwrap_or("").split(' ').collect();
    if !needs.iter().all(|scope| granted.contains(scope)) {
        return Err(challenge(403, Some("insufficient_scope")));
    }
    Ok(())
}
