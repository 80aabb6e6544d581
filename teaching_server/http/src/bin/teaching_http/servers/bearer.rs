//! The shop's checks of an access token. In a scene, the learner's `check_token` may judge the
//! token's claims.

use crate::mode::Mode;
use crate::network::{Network, Party};
use mcp_lab::json_struct;
use serde_json::{Value, json};
use teaching_http::token;
use teaching_http::wire::{Request, Response};

pub const METADATA_PATH: &str = "/.well-known/oauth-protected-resource/mcp";

#[derive(Debug)]
pub struct Challenge {
    pub status: u16,
    pub error: Option<String>,
    pub scope: String,
}
json_struct!(Challenge {
    status,
    error,
    scope
});

impl Challenge {
    pub fn send(&self, network: &Network, from: Party) -> Response {
        let pointer = (!network.has(Mode::NoPointer)).then(|| network.origin(from) + METADATA_PATH);
        let parameters = [
            ("error", self.error.as_ref()),
            ("scope", Some(&self.scope)),
            ("resource_metadata", pointer.as_ref()),
        ];
        // RFC 6750 allows no other characters, and a learner's text must not end the header.
        let is_allowed = |c: &char| matches!(c, ' '..='~') && !matches!(c, '"' | '\\');
        let written = parameters.into_iter().filter_map(|(name, value)| {
            let value: String = value?.chars().filter(is_allowed).collect();
            Some(format!("{name}=\"{value}\""))
        });
        let header = format!("Bearer {}", written.collect::<Vec<_>>().join(", "));
        Response::empty(self.status).with("WWW-Authenticate", &header)
    }
}

/// The protected resource metadata of RFC 9728, which names a server's authorization server.
pub fn metadata(network: &Network, resource: Party, issuer: Party) -> Response {
    let document = json!({
        "resource": network.url(resource),
        "authorization_servers": [network.url(issuer)],
        "scopes_supported": ["read"],
    });
    Response::json(200, &document)
}

/// Returns the response that refuses the request, unless its token is good enough.
pub fn require(network: &Network, request: &Request, body: &Value) -> Result<(), Response> {
    if !network.has(Mode::Protected) {
        return Ok(());
    }
    let is_purchase = body["method"] == "tools/call" && body["params"]["name"] == "place_purchase";
    let needs: &[&str] = if is_purchase {
        &["read", "write"]
    } else {
        &["read"]
    };
    let challenge = |status, error: Option<&str>| {
        let error = error.map(String::from);
        let scope = needs.join(" ");
        let challenge = Challenge {
            status,
            error,
            scope,
        };
        challenge.send(network, Party::Shop)
    };
    let invalid = || challenge(401, Some("invalid_token"));
    let verified = request
        .token()
        .map(|token| network.key.verify(token).ok_or_else(invalid));
    let claims = verified.transpose()?;
    let issuer = network.url(Party::SignIn);
    let resource = network.url(Party::Shop);

    let given = claims.as_ref().map(|claims| json!({"Some": claims}));
    let arguments = json!([given, issuer, resource, needs, token::now()]);
    let decided = network.decide::<Result<(), Challenge>>("shop", "check_token", arguments);
    if let Some(verdict) = decided.map_err(|why| Response::text(500, &why))? {
        return verdict.map_err(|challenge| challenge.send(network, Party::Shop));
    }

    // The shop's own check follows. It knows only tokens of the one shape that `sign-in` writes.
    let claims = claims.ok_or_else(|| challenge(401, None))?;
    let mut expected = vec![("iss", issuer), ("aud", resource)];
    if network.has(Mode::AnyAudience) || network.asks_learner_for("check_token") {
        expected.pop();
    }
    let is_current = claims["exp"].as_u64() > Some(token::now());
    if !is_current || expected.iter().any(|(name, value)| claims[name] != *value) {
        return Err(invalid());
    }
    let granted: Vec<_> = claims["scope"]
        .as_str()
        .unwrap_or_default()
        .split(' ')
        .collect();
    if needs.iter().all(|scope| granted.contains(scope)) {
        Ok(())
    } else {
        Err(challenge(403, Some("insufficient_scope")))
    }
}
