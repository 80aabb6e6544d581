//! The two documents that lead a client to a token: the server's protected resource metadata
//! (RFC 9728), and the metadata of its authorization server, the issuer (RFC 8414).

use super::request::MODERN;
use super::url::Url;
use super::{RuleResult, shape};
use serde_json::Value;

const ENDPOINTS: [&str; 5] = [
    "issuer",
    "authorization_endpoint",
    "token_endpoint",
    "registration_endpoint",
    "jwks_uri",
];

/// Returns where a client looks for a server's metadata, in order, if the challenge does not say.
pub fn resource_locations(server_url: &str) -> Vec<String> {
    let Some(url) = Url::parse(server_url) else {
        return Vec::new();
    };
    let root = format!("{}/.well-known/oauth-protected-resource", url.origin());
    let path = url.path.trim_end_matches('/');
    let mut locations = vec![format!("{root}{path}"), root];
    locations.dedup();
    locations
}

/// Returns where a client looks for an issuer's metadata, in order.
pub fn issuer_locations(issuer: &str) -> Vec<String> {
    let Some(url) = Url::parse(issuer) else {
        return Vec::new();
    };
    let origin = url.origin();
    let path = url.path.trim_end_matches('/');
    let mut locations = vec![
        format!("{origin}/.well-known/oauth-authorization-server{path}"),
        format!("{origin}/.well-known/openid-configuration{path}"),
        format!("{origin}{path}/.well-known/openid-configuration"),
    ];
    locations.dedup();
    locations
}

/// A server's metadata names its resource, and at least one issuer.
pub fn resource_shape(document: &Value) -> RuleResult {
    let fault = shape::RESOURCE_METADATA.fault(document, "the document", MODERN);
    let fault = fault.or_else(|| {
        let is_empty = document["authorization_servers"].get(0).is_none();
        is_empty.then(|| "its `authorization_servers` is empty".into())
    });
    RuleResult::of("resource-metadata", fault)
}

/// The metadata's `resource` is the server's address. A parent of that address will do, such as its
/// origin, because the specification has both forms and the official clients take both.
pub fn resource_matches(document: &Value, server_url: &str) -> RuleResult {
    let resource = document["resource"].as_str().unwrap_or_default();
    let as_folder = |url: Url| format!("{}{}/", url.origin(), url.path.trim_end_matches('/'));
    let [parent, own] = [resource, server_url].map(|text| Url::parse(text).map(as_folder));
    let is_within = parent
        .zip(own)
        .is_some_and(|(parent, own)| own.starts_with(&parent));
    RuleResult::new(
        "resource-matches",
        is_within && !resource.contains('#'),
        || format!("its `resource` is {}", document["resource"]),
    )
}

/// `offline_access` is between a client and its issuer, so a server does not ask for it.
pub fn no_offline_access(document: &Value, challenged_scopes: &[&str]) -> RuleResult {
    const SCOPE: &str = "offline_access";
    let mut listed = document["scopes_supported"]
        .as_array()
        .into_iter()
        .flatten();
    let place = match listed.any(|scope| scope == SCOPE) {
        true => Some("`scopes_supported`"),
        false => challenged_scopes
            .contains(&SCOPE)
            .then_some("the challenge"),
    };
    RuleResult::of(
        "offline-access",
        place.map(|place| format!("{place} has it")),
    )
}

/// An issuer's metadata has the fields that a client needs.
pub fn issuer_shape(document: &Value) -> RuleResult {
    let fault = shape::ISSUER_METADATA.fault(document, "the document", MODERN);
    let fault = fault.or_else(|| {
        let lacks_it = has_code_grant(document) && document["authorization_endpoint"].is_null();
        lacks_it.then(|| "the document has no `authorization_endpoint`".into())
    });
    RuleResult::of("issuer-metadata", fault)
}

/// Whether an issuer signs users in. One that serves only programs needs no login page and no PKCE.
pub fn has_code_grant(document: &Value) -> bool {
    let grants = document["grant_types_supported"].as_array();
    grants.is_none_or(|all| all.contains(&"authorization_code".into()))
}

/// The metadata's `issuer` is, letter for letter, the one that was used to find it.
pub fn issuer_matches(document: &Value, issuer: &str) -> RuleResult {
    RuleResult::new("issuer-matches", document["issuer"] == issuer, || {
        let own = &document["issuer"];
        format!("the server names \"{issuer}\", and the document's `issuer` is {own}")
    })
}

/// An issuer says that it takes PKCE with `S256`, or no client may go on.
pub fn issuer_pkce(document: &Value) -> RuleResult {
    let methods = &document["code_challenge_methods_supported"];
    let holds = methods
        .as_array()
        .is_some_and(|all| all.contains(&"S256".into()));
    RuleResult::new("issuer-pkce", holds, || {
        format!("`code_challenge_methods_supported` is {methods}").replace("is null", "is missing")
    })
}

/// An issuer's endpoints use HTTPS. Plain HTTP is accepted on loopback, where tests and lessons run.
pub fn issuer_https(document: &Value) -> RuleResult {
    let fault = ENDPOINTS.iter().find_map(|name| {
        let text = document[name].as_str()?;
        let is_safe = Url::parse(text).is_some_and(|url| url.is_https || url.is_loopback());
        (!is_safe).then(|| format!("its `{name}` is \"{text}\""))
    });
    RuleResult::of("issuer-https", fault)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn the_locations_are_those_of_the_specification() {
        let resource = "https://example.com/.well-known/oauth-protected-resource";
        assert_eq!(
            resource_locations("https://me@Example.com:443/public/mcp?key=1"),
            [format!("{resource}/public/mcp"), resource.into()]
        );
        assert_eq!(resource_locations("https://example.com/"), [resource]);
        assert_eq!(
            issuer_locations("https://auth.example.com/tenant1"),
            [
                "https://auth.example.com/.well-known/oauth-authorization-server/tenant1",
                "https://auth.example.com/.well-known/openid-configuration/tenant1",
                "https://auth.example.com/tenant1/.well-known/openid-configuration",
            ]
        );
        assert_eq!(issuer_locations("http://[::1]:9/").len(), 2);
        assert_eq!(issuer_locations("file:///etc"), [""; 0]);
    }

    #[test]
    fn a_resource_is_the_servers_address_or_a_parent_of_it() {
        for (resource, holds) in [
            ("https://a.example/team/mcp", true),
            ("HTTPS://A.example:443/team/mcp/", true),
            ("https://a.example", true),
            ("https://a.example/te", false),
            ("https://a.example/team/mcp/more", false),
            ("https://a.example/team/mcp#top", false),
            ("http://a.example/team/mcp", false),
            ("https://a.example:8443", false),
            ("https://a.example@b.example", false),
            ("a.example", false),
        ] {
            let judged =
                resource_matches(&json!({"resource": resource}), "https://a.example/team/mcp");
            assert_eq!(judged.holds(), holds, "{resource}");
        }
    }
}
