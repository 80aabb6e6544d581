//! Access tokens: JSON Web Tokens, signed with a key that lasts as long as the process.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use ring::digest::{SHA256, digest};
use ring::hmac;
use ring::rand::{SystemRandom, generate};
use ring::signature::{
    ECDSA_P256_SHA256_FIXED, ECDSA_P256_SHA256_FIXED_SIGNING, ED25519, EcdsaKeyPair,
    Ed25519KeyPair, KeyPair, UnparsedPublicKey, VerificationAlgorithm,
};
use serde_json::{Value, json};
use std::time::{SystemTime, UNIX_EPOCH};

pub const LIFETIME_SECONDS: u64 = 600;
const HAS_RANDOM_NUMBERS: &str = "the system has random numbers";

pub struct Key {
    /// Its `kid`, by which a token names it.
    pub id: String,
    pair: Pair,
}

enum Pair {
    Ed25519(Ed25519KeyPair),
    Es256(EcdsaKeyPair),
}

/// The ways to make a token without the key. A server must refuse them all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Forgery {
    /// Its `alg` is `none`, and it has no signature.
    Unsigned,
    /// It has the usual header, and no signature.
    NoSignature,
    /// Its signature is all zeros, which a careless check of ECDSA accepts for any message.
    ZeroSignature,
    /// It has the signature of a real token with other claims.
    ChangedClaims,
    /// It names the real key, and another key signed it.
    OtherKey,
    /// It names the key that signed it, which the issuer does not have.
    UnknownKey,
    /// Its header holds the forger's own public key.
    EmbeddedKey,
    /// Its `alg` is `HS256`, and the secret is the text of the public key.
    PublicKeyAsSecret,
}

impl Forgery {
    pub const ALL: [Forgery; 8] = [
        Forgery::Unsigned,
        Forgery::NoSignature,
        Forgery::ZeroSignature,
        Forgery::ChangedClaims,
        Forgery::OtherKey,
        Forgery::UnknownKey,
        Forgery::EmbeddedKey,
        Forgery::PublicKeyAsSecret,
    ];
}

impl Key {
    pub fn ed25519() -> Key {
        let pair = Ed25519KeyPair::from_seed_unchecked(&random_bytes());
        Key::of(Pair::Ed25519(pair.expect("any 32 bytes are a seed")))
    }

    /// A key for ES256, which every library for tokens can check.
    pub fn es256() -> Key {
        let algorithm = &ECDSA_P256_SHA256_FIXED_SIGNING;
        let random = SystemRandom::new();
        let secret = EcdsaKeyPair::generate_pkcs8(algorithm, &random).expect(HAS_RANDOM_NUMBERS);
        let pair = EcdsaKeyPair::from_pkcs8(algorithm, secret.as_ref(), &random);
        Key::of(Pair::Es256(pair.expect("it has just been made")))
    }

    fn of(pair: Pair) -> Key {
        let id = random_text()[..12].into();
        Key { id, pair }
    }

    /// Its public half, as a JSON Web Key.
    pub fn jwk(&self) -> Value {
        let mut jwk = match &self.pair {
            Pair::Ed25519(pair) => {
                let x = BASE64.encode(pair.public_key());
                json!({"kty": "OKP", "crv": "Ed25519", "x": x})
            }
            Pair::Es256(pair) => {
                // The first byte says only that both coordinates follow.
                let (x, y) = pair.public_key().as_ref()[1..].split_at(32);
                json!({"kty": "EC", "crv": "P-256", "x": BASE64.encode(x), "y": BASE64.encode(y)})
            }
        };
        jwk["alg"] = self.header()["alg"].take();
        jwk["kid"] = json!(self.id);
        jwk["use"] = json!("sig");
        jwk
    }

    /// The header of the tokens that it signs.
    pub fn header(&self) -> Value {
        match self.pair {
            // Unit D has one key, so its tokens need not name it.
            Pair::Ed25519(_) => json!({"alg": "EdDSA", "typ": "at+jwt"}),
            Pair::Es256(_) => json!({"alg": "ES256", "typ": "at+jwt", "kid": self.id}),
        }
    }

    pub fn sign(&self, claims: &Value) -> String {
        self.sign_with_header(&self.header(), claims)
    }

    /// Signs by this key's algorithm, whatever the header says.
    pub fn sign_with_header(&self, header: &Value, claims: &Value) -> String {
        assemble(header, claims, |signed| self.signature(signed))
    }

    fn signature(&self, signed: &[u8]) -> Vec<u8> {
        let signature = match &self.pair {
            Pair::Ed25519(pair) => Ok(pair.sign(signed)),
            Pair::Es256(pair) => pair.sign(&SystemRandom::new(), signed),
        };
        signature.expect(HAS_RANDOM_NUMBERS).as_ref().into()
    }

    /// A token with these claims that pretends to be from this key.
    pub fn forge(&self, forgery: Forgery, claims: &Value) -> String {
        let header = self.header();
        let header_with = |name: &str, value: Value| {
            let mut changed = header.clone();
            changed[name] = value;
            changed
        };
        match forgery {
            Forgery::Unsigned => assemble(&header_with("alg", json!("none")), claims, |_| vec![]),
            Forgery::NoSignature => assemble(&header, claims, |_| vec![]),
            Forgery::ZeroSignature => assemble(&header, claims, |_| vec![0; 64]),
            Forgery::ChangedClaims => {
                let mut real = claims.clone();
                real["sub"] = json!(random_text());
                let signature = self.signature(signed_part(&header, &real).as_bytes());
                assemble(&header, claims, |_| signature)
            }
            Forgery::OtherKey => Key::es256().sign_with_header(&header, claims),
            Forgery::UnknownKey => Key::es256().sign(claims),
            Forgery::EmbeddedKey => {
                let own = Key::es256();
                own.sign_with_header(&header_with("jwk", own.jwk()), claims)
            }
            Forgery::PublicKeyAsSecret => {
                let secret = hmac::Key::new(hmac::HMAC_SHA256, self.jwk().to_string().as_bytes());
                let sign = |signed: &[u8]| hmac::sign(&secret, signed).as_ref().into();
                assemble(&header_with("alg", json!("HS256")), claims, sign)
            }
        }
    }

    /// Returns the claims, if this key signed them. The token's own `alg` is ignored, because a
    /// forger could choose it.
    pub fn verify(&self, token: &str) -> Option<Value> {
        let (signed, signature) = token.rsplit_once('.')?;
        let (algorithm, public): (&dyn VerificationAlgorithm, &[u8]) = match &self.pair {
            Pair::Ed25519(pair) => (&ED25519, pair.public_key().as_ref()),
            Pair::Es256(pair) => (&ECDSA_P256_SHA256_FIXED, pair.public_key().as_ref()),
        };
        UnparsedPublicKey::new(algorithm, public)
            .verify(signed.as_bytes(), &BASE64.decode(signature).ok()?)
            .ok()?;
        serde_json::from_slice(&BASE64.decode(signed.split_once('.')?.1).ok()?).ok()
    }
}

fn signed_part(header: &Value, claims: &Value) -> String {
    let parts = [header, claims].map(|part| BASE64.encode(part.to_string()));
    parts.join(".")
}

fn assemble(header: &Value, claims: &Value, sign: impl FnOnce(&[u8]) -> Vec<u8>) -> String {
    let signed = signed_part(header, claims);
    format!("{signed}.{}", BASE64.encode(sign(signed.as_bytes())))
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

pub(crate) fn random_bytes() -> [u8; 32] {
    let bytes = generate(&SystemRandom::new()).expect(HAS_RANDOM_NUMBERS);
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
        for key in [Key::ed25519(), Key::es256()] {
            let claims = json!({"sub": "ada", "scope": "read"});
            assert_eq!(key.verify(&key.sign(&claims)), Some(claims.clone()));
            assert_eq!(key.verify(&Key::ed25519().sign(&claims)), None);
            for forgery in Forgery::ALL {
                let forged = key.forge(forgery, &claims);
                assert_eq!(key.verify(&forged), None, "{forgery:?}");
                let said = BASE64.decode(forged.split('.').nth(1).unwrap()).unwrap();
                assert_eq!(said, claims.to_string().as_bytes(), "{forgery:?}");
            }
        }
    }
}
