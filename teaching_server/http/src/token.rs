//! Access tokens: JSON Web Tokens, signed with a key that lasts as long as the process.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use ring::digest::{SHA256, digest};
use ring::rand::{SystemRandom, generate};
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use serde_json::{Value, json};
use std::time::{SystemTime, UNIX_EPOCH};

pub const LIFETIME_SECONDS: u64 = 600;

pub struct Key(Ed25519KeyPair);

impl Key {
    pub fn generate() -> Key {
        Key(Ed25519KeyPair::from_seed_unchecked(&random_bytes()).expect("any 32 bytes are a seed"))
    }

    pub fn sign(&self, claims: &Value) -> String {
        let header = json!({"alg": "EdDSA", "typ": "at+jwt"});
        let signed = [&header, claims].map(|part| BASE64.encode(part.to_string()));
        let signed = signed.join(".");
        format!("{signed}.{}", BASE64.encode(self.0.sign(signed.as_bytes())))
    }

    /// Returns the claims, if this key signed them. The token's own `alg` is ignored, because a
    /// forger could choose it.
    pub fn verify(&self, token: &str) -> Option<Value> {
        let (signed, signature) = token.rsplit_once('.')?;
        let public = UnparsedPublicKey::new(&ED25519, self.0.public_key());
        public
            .verify(signed.as_bytes(), &BASE64.decode(signature).ok()?)
            .ok()?;
        serde_json::from_slice(&BASE64.decode(signed.split_once('.')?.1).ok()?).ok()
    }
}

/// What the scripted user's token says.
pub fn claims(issuer: &str, resource: &str, scope: &str) -> Value {
    let expiry = now() + LIFETIME_SECONDS;
    json!({"iss": issuer, "sub": "manager", "aud": resource, "scope": scope, "exp": expiry})
}

/// The PKCE challenge for a verifier, by the method `S256`.
pub fn challenge_for(verifier: &str) -> String {
    BASE64.encode(digest(&SHA256, verifier.as_bytes()))
}

/// 43 characters that nobody can guess.
pub fn random_text() -> String {
    BASE64.encode(random_bytes())
}

pub fn now() -> u64 {
    let since = SystemTime::now().duration_since(UNIX_EPOCH);
    since.unwrap_or_default().as_secs()
}

fn random_bytes() -> [u8; 32] {
    let bytes = generate(&SystemRandom::new()).expect("the system has random numbers");
    bytes.expose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_challenge_is_that_of_rfc_7636_appendix_b() {
        let challenge = challenge_for("dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk");
        assert_eq!(challenge, "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM");
    }

    #[test]
    fn only_what_the_key_signed_is_believed() {
        let key = Key::generate();
        let claims = json!({"scope": "read"});
        let token = key.sign(&claims);
        assert_eq!(key.verify(&token), Some(claims.clone()));
        let parts: Vec<_> = token.split('.').collect();
        let [greedy, unsigned] = [r#"{"scope":"write"}"#, r#"{"alg":"none"}"#];
        for forged in [
            [parts[0], &BASE64.encode(greedy), parts[2]].join("."),
            [&BASE64.encode(unsigned), parts[1], ""].join("."),
            Key::generate().sign(&claims),
        ] {
            assert_eq!(key.verify(&forged), None);
        }
    }
}
