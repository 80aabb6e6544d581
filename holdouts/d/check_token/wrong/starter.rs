// Mistake: takes any signed token.
// Earns: an `iss` that is absent, or is not exactly `issuer`, gets 401 and `invalid_token`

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
    let _ = (claims, issuer, resource, now); // Wrong on purpose: any signed token will do.
    Ok(())
}
