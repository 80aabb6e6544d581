//! The authorization server. For teaching only: its one user is always signed in, and always agrees.

use crate::mode::Mode;
use crate::network::{CALLBACK, CLIENT_ID, Network, Party};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::Mutex;
use teaching_http::oauth::{self, Codes, METADATA_PATH};
use teaching_http::token::{self, LIFETIME_SECONDS, random_text};
use teaching_http::wire::{Pairs, Request, Response};

const SCOPES: [&str; 2] = ["read", "write"];

#[derive(Default)]
pub struct SignIn {
    /// Each registered client's redirect URIs.
    clients: Mutex<HashMap<String, Vec<String>>>,
    codes: Codes,
}

impl SignIn {
    pub fn answer(&self, network: &Network, request: &Request) -> Response {
        match (request.method.as_str(), request.path()) {
            ("GET", METADATA_PATH) => Response::json(200, &own_metadata(network)),
            ("POST", "/register") => self.register(request.body.parse().unwrap_or_default()),
            ("GET", "/authorize") => self.authorize(network, request.query()),
            ("POST", "/token") => self.redeem(network, &Pairs::decode(&request.body)),
            _ => Response::text(404, &format!("for teaching only. See {METADATA_PATH}")),
        }
    }

    /// Registers a client as in RFC 7591. MCP has deprecated this, but the newer way needs a client
    /// with a public HTTPS address.
    fn register(&self, client: Value) -> Response {
        let uris = serde_json::from_value::<Vec<String>>(client["redirect_uris"].clone());
        let uris = uris.unwrap_or_default();
        if uris.is_empty() || !uris.iter().all(|uri| is_loopback(uri)) {
            let why = "redirect_uris must list http addresses on localhost or 127.0.0.1";
            return oauth::error("invalid_redirect_uri", why);
        }
        let id = random_text();
        let registered = json!({
            "client_id": id,
            "redirect_uris": uris,
            "grant_types": ["authorization_code"],
            "token_endpoint_auth_method": "none",
        });
        self.clients.lock().unwrap().insert(id, uris);
        Response::json(201, &registered)
    }

    fn authorize(&self, network: &Network, query: Pairs) -> Response {
        let field = |name| query.get(name).unwrap_or_default();
        let client = field("client_id");
        let callback = field("redirect_uri");
        let registered = self.clients.lock().unwrap().get(client).cloned();
        let is_listed = registered.is_some_and(|uris| uris.iter().any(|uri| uri == callback));
        if !is_listed && (client, callback) != (CLIENT_ID, CALLBACK) {
            // A redirect would hand the error, and the user, to an address that nobody vouched for.
            let why = "that client has not registered that redirect_uri";
            return oauth::error("invalid_request", why);
        }
        let resources = [Party::Shop, Party::Recipes].map(|party| network.url(party));
        let mut scopes = field("scope").split_whitespace();
        let error = if field("response_type") != "code" {
            Some("unsupported_response_type")
        } else if field("code_challenge_method") != "S256" || field("code_challenge").is_empty() {
            Some("invalid_request")
        } else if !resources.iter().any(|known| known == field("resource")) {
            Some("invalid_target")
        } else if !scopes.all(|scope| SCOPES.contains(&scope)) {
            Some("invalid_scope")
        } else {
            network.has(Mode::Deny).then_some("access_denied")
        };
        let mut answer = Pairs::default();
        if let Some(error) = error {
            answer.set("error", error);
        } else {
            answer.set("code", &self.codes.issue(&query));
        }
        if network.has(Mode::WrongState) {
            answer.set("state", &random_text());
        } else if let Some(state) = query.get("state") {
            answer.set("state", state);
        }
        if !network.has(Mode::NoIss) {
            answer.set("iss", &network.url(Party::SignIn));
        }
        Response::redirect(callback, &answer)
    }

    fn redeem(&self, network: &Network, form: &Pairs) -> Response {
        let field = |name| form.get(name).unwrap_or_default();
        if field("grant_type") != "authorization_code" {
            return oauth::error("unsupported_grant_type", "use authorization_code");
        }
        let asked = match self.codes.redeem(form) {
            Ok(asked) => asked,
            Err(refusal) => return oauth::error(refusal.error, &refusal.why),
        };
        let scope = asked.get("scope").unwrap_or(SCOPES[0]);
        let claims = token::claims(&network.url(Party::SignIn), field("resource"), scope);
        let issued = json!({
            "access_token": network.key.sign(&claims),
            "token_type": "Bearer",
            "expires_in": LIFETIME_SECONDS,
            "scope": scope,
        });
        Response::json(200, &issued).with("Cache-Control", "no-store")
    }
}

fn own_metadata(network: &Network) -> Value {
    let issuer = network.url(Party::SignIn);
    let mut document = oauth::metadata(&issuer);
    document["registration_endpoint"] = json!(format!("{issuer}/register"));
    document["scopes_supported"] = json!(SCOPES);
    document["authorization_response_iss_parameter_supported"] = json!(true);
    if network.has(Mode::FalseIssuer) {
        document["issuer"] = json!(network.url(Party::Rogue));
    }
    if network.has(Mode::ScriptEndpoint) {
        document["authorization_endpoint"] = json!("javascript:alert(1)");
    }
    if let Some(fields) = document.as_object_mut()
        && network.has(Mode::NoPkce)
    {
        fields.remove("code_challenge_methods_supported");
    }
    document
}

fn is_loopback(uri: &str) -> bool {
    // The parser drops a fragment unread, and a redirect URI may have none.
    let parsed = uri.parse::<http::Uri>().ok().filter(|_| !uri.contains('#'));
    parsed.is_some_and(|uri| {
        uri.scheme_str() == Some("http") && matches!(uri.host(), Some("localhost" | "127.0.0.1"))
    })
}
