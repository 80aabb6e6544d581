//! Stages 8 and 9: telling a client where to get a token, and checking the one that it brings.

use super::Verdict;
use super::client::Client;
use super::listen::listen_request;
use super::response::Exchange;
use super::server::{BOTH_SCOPES, READ, Server, Setup, word};
use super::transport::{is_checked_first, notification};
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::challenge::{self, Challenge};
use mcp_lab_protocol::wire::metadata;
use std::thread::sleep;
use std::time::Duration;
use teaching_http::issuer::{Issuer, KEYS_PATH};
use teaching_http::token::{Forgery, now};
use teaching_http::wire::Request;

const METADATA_PATH: &str = "/.well-known/oauth-protected-resource/mcp";
/// The page allows a minute for clocks that differ.
const MAX_LEEWAY_SECONDS: u64 = 60;

/// Returns one request of each kind that changes nothing.
pub fn harmless_requests(client: &Client) -> Vec<Value> {
    let methods = ["server/discover", "tools/list", "resources/list"];
    let mut all = Vec::from(methods.map(|method| client.message(method, json!({}))));
    all.push(client.call("multiply", json!({"a": 6, "b": 7})));
    let filter = json!({"resourcesListChanged": true});
    all.push(listen_request(client, filter));
    all
}

pub fn require_metadata_url(server: &Server, refused: &Exchange) -> Verdict {
    let wanted = format!("{}{METADATA_PATH}", server.origin());
    let challenge = Challenge::bearer(&refused.head);
    refused.require(
        challenge.is_some_and(|own| own.get("resource_metadata") == Some(&wanted)),
        "metadata-url",
        "the challenge's `resource_metadata` is the origin of ABACUS_URL, and then /.well-known/oauth-protected-resource/mcp. It never comes from the request's headers",
    )
}

pub fn challenge() -> Verdict {
    for setup in [Setup::new(), Setup::new().with_public_url()] {
        let server = setup.with_issuer().start()?;
        asks_for_a_token(&server)?;
        describes_itself(&server)?;
    }
    Ok(())
}

/// Addresses a request to a lawful host that is not the one in `ABACUS_URL`.
fn by_another_name(server: &Server, request: Request) -> Request {
    let request = request.with("Host", &format!("localhost:{}", server.port()));
    request.with("X-Forwarded-Host", &format!("{}.example", word()))
}

fn asks_for_a_token(server: &Server) -> Verdict {
    let user = server.user(&word());
    let stranger = server.client();
    let require_challenge = |request: &Request, remark: &str| {
        let refused = stranger.knock(request, remark)?;
        refused.require(
            challenge::unauthorized(&refused.head).holds(),
            "challenge",
            "with ABACUS_ISSUER set, every POST needs `Authorization: Bearer TOKEN`, and a token anywhere else doesn't count. Without it, send the status 401 and a WWW-Authenticate header that starts with Bearer",
        )?;
        require_metadata_url(server, &refused).map(|()| refused)
    };
    let list = stranger.message("tools/list", json!({}));
    require_challenge(&by_another_name(server, stranger.post(&list)), "no token")?;

    // A token counts for its own request alone, so these come after one that had a token.
    let tally = user.new_tally()?;
    for message in [harmless_requests(&stranger), vec![notification()]].concat() {
        require_challenge(&stranger.post(&message), "no token")?;
    }
    let token = user.post(&list).token().unwrap_or_default().to_string();
    let add = || stranger.post(&stranger.addition(&tally));
    let mut not_json = add();
    not_json.body = word();
    for (request, remark) in [
        (add(), "no token"),
        (not_json, "no token"),
        (
            add().at(&format!("/mcp?access_token={token}")),
            "a token in the query",
        ),
        (
            add().with("Authorization", &format!("Basic {token}")),
            "Authorization: Basic",
        ),
        (
            add().with("Authorization", &token),
            "a token without `Bearer`",
        ),
        (
            add().with("Authorization", "Bearer"),
            "`Bearer` and no token",
        ),
    ] {
        user.require_unchanged(&tally, &require_challenge(&request, remark)?)?;
    }
    let lower_case = user
        .post(&list)
        .with("Authorization", &format!("bearer {token}"));
    let served = user.fetch(&lower_case, "Authorization: bearer")?;
    served.require(
        served.head.status == 200,
        "scheme-case",
        "the case of the word Bearer doesn't matter",
    )?;
    let foreign = format!("{}.example", word());
    for (header, value) in [("Origin", format!("https://{foreign}")), ("Host", foreign)] {
        let refused = user.send_with(&user.addition(&tally), header, Some(&value))?;
        refused.require(
            [403, 421].contains(&refused.head.status),
            "checked-first",
            "a token does not excuse a request from the rules for Origin and Host",
        )?;
    }
    is_checked_first(&user, &user.addition(&tally))
}

fn describes_itself(server: &Server) -> Verdict {
    let request = by_another_name(server, Request::new("GET", METADATA_PATH));
    let served = server.client().fetch(&request, "no token")?;
    let document: Value = served.body.parse().unwrap_or_default();
    served.require(
        served.head.status == 200
            && served.head.media_type() == "application/json"
            && document.is_object(),
        "metadata",
        "a GET of the metadata needs no token, and gets the status 200 and a JSON object",
    )?;
    served.require(
        document["resource"] == server.url(),
        "resource",
        "the metadata's `resource` is exactly ABACUS_URL, whatever the request's Host says",
    )?;
    let scopes = document["scopes_supported"].as_array();
    served.require(
        metadata::resource_shape(&document).holds()
            && document["authorization_servers"] == json!([server.issuer().url])
            && scopes.is_some_and(|scopes| scopes.contains(&json!(READ))),
        "metadata-fields",
        "`authorization_servers` is a list of exactly ABACUS_ISSUER, and `scopes_supported` is a list that has abacus:read",
    )
}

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

    let mut bad = forged_tokens(issuer, &forger, &claims);
    bad.extend(tokens_with_a_wrong_claim(&server, &claims));
    for (index, (token, remark, (rule, hint))) in bad.into_iter().enumerate() {
        let bearer = server.client().with_token(token, &remark);
        let mut messages = vec![bearer.addition(&tally)];
        if index == 0 {
            messages.extend(harmless_requests(&bearer));
            messages.push(notification());
        }
        for message in &messages {
            let post = by_another_name(&server, bearer.post(message));
            let refused = bearer.knock(&post, "")?;
            refused.require(refused.head.status == 401, rule, hint)?;
            refused.require(
                challenge::invalid_token(&refused.head).holds(),
                "invalid-token",
                "a bad token gets the status 401, and the challenge of stage 8 with error=\"invalid_token\" added",
            )?;
            require_metadata_url(&server, &refused)?;
            user.require_unchanged(&tally, &refused)?;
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
    let audiences = json!([format!("https://{}.example/mcp", word()), server.url()]);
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

fn forged_tokens(issuer: &Issuer, forger: &Issuer, claims: &Value) -> Vec<BadToken> {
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
    let key = &forger.keys[0];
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
    let expiries = vec![json!(now() - MAX_LEEWAY_SECONDS - 5), Value::Null];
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
