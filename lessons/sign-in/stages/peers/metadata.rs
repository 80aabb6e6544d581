//! The two metadata documents, and the places where a client must look for them.

use super::super::evidence::{Judged, Rule, Step::*};
use super::super::script::{ChallengeStyle, Host};
use super::Peers;
use mcp_lab_protocol::wire::metadata::{issuer_locations, resource_locations};
use serde_json::{Value, json};
use teaching_http::wire::Response;

pub const READ_AGAIN: Rule = Rule {
    id: "read-again",
    hint: "after a 401, read the server's metadata and then its issuer's before you open the browser. Read them afresh each time, because they may have changed",
    shows: &[(Challenge, "")],
};
const NAMED_PLACE: Rule = Rule {
    id: "named-place",
    hint: "this challenge has a `resource_metadata`, so fetch that address. The well-known places are only for a challenge that has none",
    shows: &[(Challenge, "")],
};
const SERVER_ORDER: Rule = Rule {
    id: "server-places",
    hint: "look for the server's metadata at the well-known place with URL's path first, then at the root, and nowhere else. The root's document may be about another server on the same host",
    shows: &[(Challenge, "")],
};
const ISSUER_ORDER: Rule = Rule {
    id: "issuer-places",
    hint: "look for the issuer's metadata only at the places in stage 3's table, and in that order. An issuer's path is part of each place, without any `/` at its end",
    shows: &[(ServerMetadata, "authorization_servers")],
};

impl Peers {
    pub(super) fn issuer(&self) -> String {
        self.origin(self.script.issuer_host) + &self.script.issuer_path
    }

    /// The address that the challenge gives for the server's metadata, if it gives one.
    pub(super) fn named_server_metadata(&self) -> Option<String> {
        let is_named = self.script.server_metadata_at.is_none();
        is_named.then(|| self.endpoint(Host::Server, "about"))
    }

    pub(super) fn server_metadata(&self) -> Value {
        let honest = json!({"resource": self.url, "authorization_servers": [self.issuer()]});
        edited(honest, &self.script.server_edits)
    }

    pub(super) fn issuer_metadata(&self) -> Value {
        let host = self.script.issuer_host;
        let honest = json!({
            "issuer": self.issuer(),
            "authorization_endpoint": self.endpoint(host, "authorize"),
            "token_endpoint": self.token_endpoint(&self.issuer()),
            "response_types_supported": ["code"],
            // A document at `openid-configuration` must have these three. No client here uses them.
            "jwks_uri": self.endpoint(host, "keys"),
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["RS256"],
            "grant_types_supported": ["authorization_code", "refresh_token"],
            "token_endpoint_auth_methods_supported": ["none", "client_secret_basic"],
            "code_challenge_methods_supported": ["plain", "S256"],
            "client_id_metadata_document_supported": true,
            "authorization_response_iss_parameter_supported": true,
        });
        edited(honest, &self.script.issuer_edits)
    }

    pub(super) fn knows_both_documents(&self) -> bool {
        self.known_server == self.server_metadata() && self.known_issuer == self.issuer_metadata()
    }

    pub(super) fn serve_server_metadata(&mut self, address: String) -> Judged<Response> {
        let is_here = match self.script.server_metadata_at {
            Some(place) => {
                let locations = resource_locations(&self.url);
                SERVER_ORDER.require(self.is_in_order(&locations, &address))?;
                locations.get(place) == Some(&address)
            }
            None => {
                let is_well_known = address.contains("oauth-protected-resource");
                let was_told =
                    self.log.has(Challenge) && self.script.challenge != ChallengeStyle::Absent;
                NAMED_PLACE.require(!is_well_known || !was_told)?;
                Some(address) == self.named_server_metadata()
            }
        };
        if !is_here {
            return Ok(self.not_found(Host::Server));
        }
        self.known_server = self.server_metadata();
        let response = Response::json(200, &self.known_server);
        Ok(self.send(ServerMetadata, Host::Server, response))
    }

    pub(super) fn serve_issuer_metadata(
        &mut self,
        host: Host,
        address: String,
    ) -> Judged<Response> {
        if host != self.script.issuer_host {
            return Ok(self.not_found(host));
        }
        let locations = issuer_locations(&self.issuer());
        if !locations.contains(&address) {
            READ_AGAIN.require(self.known_server == self.server_metadata())?;
            return Err(ISSUER_ORDER);
        }
        ISSUER_ORDER.require(self.is_in_order(&locations, &address))?;
        if locations.get(self.script.issuer_metadata_at) != Some(&address) {
            return Ok(self.not_found(host));
        }
        self.known_issuer = self.issuer_metadata();
        let response = Response::json(200, &self.known_issuer);
        Ok(self.send(IssuerMetadata, host, response))
    }

    /// Notes a look at `address`, and says whether it is a place, and every place before it has had one.
    fn is_in_order(&mut self, locations: &[String], address: &str) -> bool {
        self.call.fetched.push(address.into());
        let place = locations.iter().position(|own| own == address);
        let was_tried = |location| self.call.fetched.contains(location);
        place.is_some_and(|place| locations[..place].iter().all(was_tried))
    }

    /// Real servers say this in several ways, and all that they share is a status other than 200.
    pub(super) fn not_found(&mut self, host: Host) -> Response {
        let response = match self.script.missing_status {
            404 => Response::json(404, &json!({"error": "not_found"})),
            status => Response::of(status, "text/html", "<h1>Not here</h1>".into()),
        };
        self.send(NotFound, host, response)
    }
}

fn edited(mut document: Value, edits: &Value) -> Value {
    let keys = document.as_object_mut().expect("a document is an object");
    keys.extend(edits.as_object().cloned().unwrap_or_default());
    keys.retain(|_, value| !value.is_null());
    document
}
