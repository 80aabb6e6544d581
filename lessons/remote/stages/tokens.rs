//! Stage 9: checking the token that a client brings.

use super::Verdict;
use super::challenge::{by_another_name, every_message, require_metadata_url};
use super::response::Exchange;
use super::server::{BOTH_SCOPES, Server, Setup, word};
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::challenge;
use std::thread::sleep;
use std::time::Duration;
use teaching_http::base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use teaching_http::issuer::{Issuer, KEYS_PATH};
use teaching_http::ring::hmac;
use teaching_http::token::{Forgery, Key, now};

/// The page allows a minute for clocks that differ.
const MAX_LEEWAY_SECONDS: u64 = 60;

/// A token that must be refused, with the remark that a diagram shows, and the rule and the hint.
type BadToken = (String, String, (&'static str, &'static str));

pub fn tokens() -> Verdict {
    let forger = Issuer::start();
    let mut setup = Setup::new().with_public_url().with_issuer();
    setup.other_ports.push(forger.port());
    let server = setup.start()?;
    let issuer = server.issuer();
    // Every token has these claims, but for the one that is changed. A server that remembers a
    // token by its `jti` or its `sub` would then take a forgery for the real one.
    let claims = issuer.claims(&word(), &server.url(), BOTH_SCOPES);
    accepts_good_tokens(&server, &claims)?;
    let user = server.client().with_token(issuer.keys[0].sign(&claims), "");
    let tally = user.new_tally()?;

    let oldest = oldest_good_token(&server, &claims)?;
    let found_at = now();

    let mut bad = forged_tokens(&server, &forger, &claims);
    bad.extend(tokens_with_a_wrong_claim(&server, &claims));
    let every_kind = every_message(&user, &tally)?;
    let mut last_rule = "";
    for (token, remark, (rule, hint)) in bad {
        let bearer = server.client().with_token(token, &remark);
        // The first token that breaks each rule comes with every kind of message.
        let kinds = if rule == last_rule {
            1
        } else {
            every_kind.len()
        };
        last_rule = rule;
        for message in &every_kind[..kinds] {
            let post = by_another_name(&server, bearer.post(message));
            let refused = bearer.knock(&post, "")?;
            refused.require(refused.head.status == 401, rule, hint)?;
            refused.require(
                challenge::invalid_token(&refused.head).holds(),
                "invalid-token",
                "a bad token gets the status 401, and the challenge of stage 8 with error=\"invalid_token\" added",
            )?;
            require_metadata_url(&server, &refused)?;
            if message["params"]["arguments"]["name"] == tally.name {
                user.require_unchanged(&tally, &refused)?;
            }
        }
    }
    while now() == found_at {
        sleep(Duration::from_millis(10));
    }
    oldest.map_or(Ok(()), |oldest| is_not_remembered(&server, &oldest))
}

/// A token that was served once, and that is about to expire even with the server's leeway.
struct OldToken {
    claims: Value,
    token: String,
    served: Exchange,
}

fn list_with(server: &Server, token: &str, remark: &str) -> Verdict<Exchange> {
    let bearer = server.client().with_token(token.into(), remark);
    bearer.send(&bearer.message("tools/list", json!({})))
}

/// Tries ever later expiries until one is served. That finds a token with under a second left,
/// without knowing the server's leeway.
fn oldest_good_token(server: &Server, claims: &Value) -> Verdict<Option<OldToken>> {
    for expiry in now() - MAX_LEEWAY_SECONDS..=now() + 2 {
        let claims = with_claim(claims, "exp", &json!(expiry));
        let token = server.issuer().keys[0].sign(&claims);
        let served = list_with(server, &token, "a token about to expire")?;
        if served.head.status == 200 {
            return Ok(Some(OldToken {
                claims,
                token,
                served,
            }));
        }
    }
    Ok(None)
}

/// If the server refuses a new token with the same expiry, it must refuse the one that it has seen too.
fn is_not_remembered(server: &Server, old: &OldToken) -> Verdict {
    let twin = server.issuer().keys[0].sign(&with_claim(&old.claims, "jti", &json!(word())));
    if list_with(server, &twin, "")?.head.status == 200 {
        return Ok(());
    }
    let late = list_with(server, &old.token, "the same token, expired")?.after(&old.served);
    late.require(
        late.head.status == 401,
        "expires-later",
        "check `exp` on every request. This token was good when it first came, and has expired since",
    )
}

/// Returns the claims with one of them changed, or left out if `value` is null.
pub fn with_claim(claims: &Value, name: &str, value: &Value) -> Value {
    let mut changed = claims.as_object().cloned().unwrap_or_default();
    match value {
        Value::Null => changed.remove(name),
        value => changed.insert(name.into(), value.clone()),
    };
    changed.into()
}

fn accepts_good_tokens(server: &Server, claims: &Value) -> Verdict {
    let [first, second] = &server.issuer().keys;
    let audiences = json!([
        "https://a.example/mcp",
        server.url(),
        "https://b.example/mcp"
    ]);
    let optional = ["iat", "jti", "client_id"].iter();
    let fewest = optional.fold(claims.clone(), |rest, name| {
        with_claim(&rest, name, &Value::Null)
    });
    for (token, remark, rule, hint) in [
        (
            first.sign(claims),
            "a good token",
            "good-token",
            "this token is good, so its request is served. Fetch the keys from the `jwks_uri` in the issuer's metadata. The audience is ABACUS_URL",
        ),
        (
            second.sign(claims),
            "a token from the issuer's second key",
            "kid",
            "the issuer has several keys. Choose the one whose `kid` is in the token's header",
        ),
        (
            first.sign(&with_claim(claims, "aud", &audiences)),
            "a token whose aud is a list",
            "audience-list",
            "`aud` may be a list. The token is for you if one of its items is ABACUS_URL",
        ),
        (
            first.sign(&fewest),
            "a token with only iss, sub, aud, exp and scope",
            "good-token",
            "this token has every claim that it needs, so its request is served",
        ),
        (
            first.sign(&with_claim(claims, "exp", &json!(now() + 45))),
            "a token with 45 s left",
            "good-token",
            "a token is good until its `exp`. Leeway makes that later, and never earlier",
        ),
        (
            first.sign(&with_claim(claims, "nbf", &json!(now() - 5))),
            "a token whose nbf has passed",
            "not-before",
            "a token with an `nbf` is good from that time on. Times are in seconds since 1970",
        ),
    ] {
        let served = list_with(server, &token, remark)?;
        served.require(served.head.status == 200, rule, hint)?;
    }
    Ok(())
}

fn forged_tokens(server: &Server, forger: &Issuer, claims: &Value) -> Vec<BadToken> {
    let issuer = server.issuer();
    let signature = (
        "signature",
        "this token's signature is not right, so it gets the status 401. Check it as ES256, whatever the header's `alg` says, and only with the key of ABACUS_ISSUER's that has its `kid`",
    );
    let malformed = (
        "malformed-token",
        "a token that is not a JWT at all gets the status 401 too",
    );
    let describe = |forgery| match forgery {
        Forgery::Unsigned => "a token with alg none",
        Forgery::NoSignature => "a token with no signature",
        Forgery::ZeroSignature => "a token signed with zeros",
        Forgery::ChangedClaims => "a token with changed claims",
        Forgery::OtherKey => "a token signed by another key",
        Forgery::UnknownKey => "a token with an unknown kid",
        Forgery::EmbeddedKey => "a token that brings its own key",
        Forgery::PublicKeyAsSecret => "a token with alg HS256",
    };
    let forge = |forgery| (issuer.keys[0].forge(forgery, claims), describe(forgery));
    let mut forged = Vec::from(Forgery::ALL.map(forge));
    let [named, signing] = &issuer.keys;
    let misnamed = signing.sign_with_header(&named.header(), claims);
    forged.push((misnamed, "a token that names the wrong key"));
    for (algorithm, secret, remark) in [
        ("None", None, "a token with alg None"),
        (
            "HS256",
            Some(as_pem(named)),
            "an HS256 token, with the public key as its secret",
        ),
        (
            "HS256",
            server.setup.secret.clone(),
            "an HS256 token, signed with ABACUS_SECRET",
        ),
    ] {
        forged.push((
            with_algorithm(named, claims, algorithm, secret.as_deref()),
            remark,
        ));
    }
    let key = &forger.keys[0];
    let with_own_key = key.sign_with_header(&with_claim(&key.header(), "jwk", &key.jwk()), claims);
    forged.push((with_own_key, "a token that brings its own key and kid"));
    let mut header = key.header();
    header["jku"] = json!(format!("{}{KEYS_PATH}", forger.url));
    let from_forger = with_claim(claims, "iss", &json!(forger.url));
    forged.push((key.sign(&from_forger), "a token from another issuer"));
    let with_jku = key.sign_with_header(&header, claims);
    forged.push((with_jku, "a token that says where its key is"));
    let mut all: Vec<BadToken> = forged
        .into_iter()
        .map(|(token, remark)| (token, remark.into(), signature))
        .collect();
    // In Base64, `bnVsbA` is `null` and `e30` is `{}`.
    for token in [&word(), "a.b.c", "..", "bnVsbA.bnVsbA.", "e30.e30.e30"] {
        all.push((token.into(), format!("the token {token}"), malformed));
    }
    all
}

fn tokens_with_a_wrong_claim(server: &Server, claims: &Value) -> Vec<BadToken> {
    let url = server.url();
    let issuer = server.issuer();
    let other = format!("https://{}.example/mcp", word());
    let audiences = vec![
        json!(other),
        json!([other]),
        json!(format!("{url}/{}", word())),
        json!([format!("{url}{}", word())]),
        json!(server.origin()),
        json!(format!("{url}/")),
        json!(url.replace("/mcp", "/MCP")),
        json!(url.replace("https:", "http:")),
        json!(format!("http://localhost:{}/mcp", server.port())),
        json!(format!("http://127.0.0.1:{}/mcp", server.port())),
        json!([]),
        Value::Null,
    ];
    let issuers = vec![
        json!(other),
        json!(format!("{}0", issuer.url)),
        json!(format!("{}/", issuer.url)),
        json!("http://127.0.0.1"),
        Value::Null,
    ];
    let expiries = vec![json!(now() - MAX_LEEWAY_SECONDS - 5), json!(0), Value::Null];
    let wrong = [
        (
            "aud",
            audiences,
            "audience",
            "a token is for you only if its `aud` is exactly ABACUS_URL, or is a list that has it. Any other, or none, gets the status 401",
        ),
        (
            "iss",
            issuers,
            "issuer",
            "a token's `iss` must be exactly ABACUS_ISSUER. Any other, or none, gets the status 401",
        ),
        (
            "exp",
            expiries,
            "expiry",
            "a token that has expired, or that has no `exp`, gets the status 401. Times are in seconds since 1970, and the leeway is at most 60",
        ),
        (
            "nbf",
            vec![json!(now() + 3 * MAX_LEEWAY_SECONDS)],
            "not-before",
            "a token whose `nbf` is still to come gets the status 401",
        ),
        (
            "sub",
            vec![Value::Null],
            "subject",
            "a token with no `sub` stands for nobody, so it gets the status 401",
        ),
    ];
    let mut all = Vec::new();
    for (name, values, rule, hint) in wrong {
        for value in &values {
            let token = issuer.keys[0].sign(&with_claim(claims, name, value));
            let remark = match value {
                Value::Null => format!("a token with no {name}"),
                value => format!("a token with {name} {value}"),
            };
            all.push((token, remark, (rule, hint)));
        }
    }
    all
}

/// Returns a token that names the issuer's key and another algorithm, signed with this HMAC secret or not at all.
fn with_algorithm(key: &Key, claims: &Value, algorithm: &str, secret: Option<&str>) -> String {
    let header = with_claim(&key.header(), "alg", &json!(algorithm));
    let token = key.sign_with_header(&header, claims);
    let signed = token.rsplit_once('.').unwrap_or_default().0;
    let sign = |secret: &str| {
        let secret = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
        BASE64_URL_SAFE_NO_PAD.encode(hmac::sign(&secret, signed.as_bytes()))
    };
    format!("{signed}.{}", secret.map(sign).unwrap_or_default())
}

/// Returns a public key as libraries export it. A careless server would use that text as an HMAC secret.
fn as_pem(key: &Key) -> String {
    // Every key on the curve P-256 starts with these bytes, and ends with its two coordinates.
    const START: &str = "MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE";
    let jwk = key.jwk();
    let decode = |name| BASE64_URL_SAFE_NO_PAD.decode(jwk[name].as_str().unwrap_or_default());
    let point = ["x", "y"].map(|name| decode(name).unwrap_or_default());
    let text = format!("{START}{}", BASE64_STANDARD.encode(point.concat()));
    let (first, second) = text.split_at(64);
    format!("-----BEGIN PUBLIC KEY-----\n{first}\n{second}\n-----END PUBLIC KEY-----\n")
}
