// Style: a constructor, and one early return for each claim.

use mcp_lab::prelude::*;

#[derive(Debug)]
pub struct Challenge {
    pub status: u16,
    pub error: Option<String>,
    pub scope: String,
}

impl Challenge {
    fn new(status: u16, error: &str, needs: &[&str]) -> Self {
        let error = (!error.is_empty()).then(|| error.to_string());
        Self {
            status,
            error,
            scope: needs.join(" "),
        }
    }
}

pub fn check_token(
    claims: Option<Value>,
    issuer: &str,
    resource: &str,
    needs: &[&str],
    now: u64,
) -> Result<(), Challenge> {
    let claims = claims.ok_or(Challenge::new(401, "", needs))?;
    let invalid = Err(Challenge::new(401, "invalid_token", needs));
    if claims.get("iss") != Some(&json!(issuer)) {
        return invalid;
    }
    // `now` is whole, so rounding a time up does not change which side of `now` it is on.
    let second = |name: &str| claims[name].as_f64().map(|time| time.ceil() as i128);
    if second("exp").unwrap_or(0) <= now.into() {
        return invalid;
    }
    if !claims["nbf"].is_null() && second("nbf").is_none_or(|start| start > now.into()) {
        return invalid;
    }
    match claims.get("aud") {
        Some(Value::String(one)) if one == resource => {}
        Some(Value::Array(many))
            if many
                .iter()
                .filter_map(Value::as_str)
                .any(|one| one == resource) => {}
        _ => return invalid,
    }
    let padded = format!(" {} ", claims["scope"].as_str().unwrap_or(""));
    for scope in needs {
        if !padded.contains(&format!(" {scope} ")) {
            return Err(Challenge::new(403, "insufficient_scope", needs));
        }
    }
    Ok(())
}
