//! An issuer of access tokens, for a driver that tests how a learner's server checks them.

use crate::oauth::{self, METADATA_PATH};
use crate::server::Server;
use crate::token::{self, Key, now, random_text};
use crate::wire::Response;
use serde_json::{Value, json};

pub const OPENID_PATH: &str = "/.well-known/openid-configuration";
/// This is not a usual path, so that a server must read it from the metadata.
pub const KEYS_PATH: &str = "/keys/in-use";

/// Publishes its metadata and its keys, until it is dropped.
pub struct Issuer {
    /// What its tokens have as `iss`.
    pub url: String,
    /// Both are published, so a server has to choose one by the token's `kid`.
    pub keys: [Key; 2],
    server: Server,
}

impl Issuer {
    pub fn start() -> Issuer {
        let server = Server::bind();
        let url = server.origin();
        let keys = [Key::es256(), Key::es256()];
        let key_set = json!({"keys": keys.each_ref().map(Key::jwk)});
        let mut metadata = oauth::metadata(&url);
        metadata["jwks_uri"] = json!(format!("{url}{KEYS_PATH}"));
        metadata["subject_types_supported"] = json!(["public"]);
        metadata["id_token_signing_alg_values_supported"] = json!(["ES256"]);
        server.answer(move |request| match request.path() {
            METADATA_PATH | OPENID_PATH => Response::json(200, &metadata),
            KEYS_PATH => Response::json(200, &key_set),
            _ => Response::text(404, &format!("for teaching only. See {METADATA_PATH}")),
        });
        Issuer { url, keys, server }
    }

    pub fn port(&self) -> u16 {
        self.server.port
    }

    /// The claims of a good token, with all that RFC 9068 requires.
    pub fn claims(&self, user: &str, resource: &str, scope: &str) -> Value {
        let mut claims = token::claims(&self.url, resource, scope);
        claims["sub"] = json!(user);
        claims["client_id"] = json!("driver");
        claims["iat"] = json!(now());
        claims["jti"] = json!(random_text());
        claims
    }

    /// A good token, which the first key has signed.
    pub fn token(&self, user: &str, resource: &str, scope: &str) -> String {
        self.keys[0].sign(&self.claims(user, resource, scope))
    }
}
