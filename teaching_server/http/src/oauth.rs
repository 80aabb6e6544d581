//! What every scripted authorization server needs: its metadata, its errors and its codes.

use crate::token::{LIFETIME_SECONDS, challenge_for, now, random_text};
use crate::wire::{Pairs, Response};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::Mutex;

pub const METADATA_PATH: &str = "/.well-known/oauth-authorization-server";

/// The metadata of RFC 8414.
pub fn metadata(issuer: &str) -> Value {
    json!({
        "issuer": issuer,
        "authorization_endpoint": format!("{issuer}/authorize"),
        "token_endpoint": format!("{issuer}/token"),
        "response_types_supported": ["code"],
        "grant_types_supported": ["authorization_code"],
        "token_endpoint_auth_methods_supported": ["none"],
        "code_challenge_methods_supported": ["S256"],
    })
}

pub fn error(error: &str, why: &str) -> Response {
    Response::json(400, &json!({"error": error, "error_description": why}))
}

/// Why a code was not redeemed.
#[derive(Debug, PartialEq)]
pub struct Refusal {
    /// The parameter of the token request that is at fault.
    pub parameter: &'static str,
    /// OAuth's name for the error.
    pub error: &'static str,
    pub why: String,
}

/// Each unspent code, with the request that it answered and the time at which it lapses.
#[derive(Default)]
pub struct Codes(Mutex<HashMap<String, (Pairs, u64)>>);

impl Codes {
    /// Makes a code for the query of an authorization request.
    pub fn issue(&self, query: &Pairs) -> String {
        let code = random_text();
        let grant = (query.clone(), now() + LIFETIME_SECONDS);
        self.0.lock().unwrap().insert(code.clone(), grant);
        code
    }

    /// Checks the form of a token request, and returns the query that its code was made for.
    pub fn redeem(&self, form: &Pairs) -> Result<Pairs, Refusal> {
        let field = |name| form.get(name).unwrap_or_default();
        let refuse = |parameter, error, why: &str| {
            Err(Refusal {
                parameter,
                error,
                why: why.into(),
            })
        };
        // A code is spent by the first try, even one that fails.
        let grant = self.0.lock().unwrap().remove(field("code"));
        let Some((asked, _)) = grant.filter(|(_, lapses)| now() < *lapses) else {
            let why = "the code is unknown, spent or too old";
            return refuse("code", "invalid_grant", why);
        };
        if asked.get("code_challenge") != Some(&challenge_for(field("code_verifier"))) {
            let why = "code_verifier does not fit code_challenge";
            return refuse("code_verifier", "invalid_grant", why);
        }
        for (name, error) in [
            ("client_id", "invalid_grant"),
            ("redirect_uri", "invalid_grant"),
            ("resource", "invalid_target"),
        ] {
            if asked.get(name) != form.get(name) {
                let why = format!("{name} must be as it was in /authorize");
                return refuse(name, error, &why);
            }
        }
        Ok(asked)
    }
}
