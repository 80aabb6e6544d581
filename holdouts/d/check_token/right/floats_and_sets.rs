// Style: times as floats, and scopes as sets.

use mcp_lab::prelude::*;

use std::collections::BTreeSet;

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
    let (status, error) = match &claims {
        None => (401, None),
        Some(token) => {
            let audiences = token["aud"]
                .as_array()
                .cloned()
                .unwrap_or(vec![token["aud"].clone()]);
            let from = match &token["nbf"] {
                Value::Null => 0.0,
                time => time.as_f64().unwrap_or(f64::INFINITY),
            };
            let until = token["exp"].as_f64().unwrap_or(0.0);
            let has: BTreeSet<&str> = token["scope"]
                .as_str()
                .unwrap_or_default()
                .split_whitespace()
                .collect();
            if token["iss"].as_str() != Some(issuer)
                || !audiences.contains(&json!(resource))
                || !(from..until).contains(&(now as f64))
            {
                (401, Some("invalid_token".to_owned()))
            } else if has.is_superset(&needs.iter().copied().collect()) {
                return Ok(());
            } else {
                (403, Some("insufficient_scope".to_owned()))
            }
        }
    };
    Err(Challenge {
        status,
        error,
        scope: needs.join(" "),
    })
}
