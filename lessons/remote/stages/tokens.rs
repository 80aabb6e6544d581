//! Stages 8 and 9: telling a client where to get a token, and checking the one that it brings.

use super::Verdict;
use super::client::Client;
use super::listen::listen_request;
use super::response::{Exchange, TIME_TO_ANSWER};
use super::server::{BOTH_SCOPES, READ, Server, Setup, word};
use super::transport::notification;
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::challenge::{self, Challenge};
use mcp_lab_protocol::wire::metadata;
use teaching_http::issuer::{Issuer, KEYS_PATH};
use teaching_http::token::{Forgery, now};
use teaching_http::wire::Request;

const METADATA_PATH: &str = "/.well-known/oauth-protected-resource/mcp";
/// The page allows a minute for clocks that differ.
const PAST_ANY_LEEWAY_SECONDS: u64 = 65;

/// Sends a request that should be refused. If it opens a stream instead, this does not wait for its end.
pub fn knock(client: &Client, request: &Request, remark: &str) -> Verdict<Exchange> {
    let mut stream = client.open(request, remark)?;
    let mut deadline = stream.deadline(TIME_TO_ANSWER);
    stream.next(&mut deadline)?;
    Ok(stream.exchange)
}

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
        let refused = knock(&stranger, request, remark)?;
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
    for (request, remark) in [
        (add(), "no token"),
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
    let foreign = format!("https://{}.example", word());
    let refused = user.send_with(&user.addition(&tally), "Origin", Some(&foreign))?;
    refused.require(
        refused.head.status == 403,
        "origin",
        "a token does not excuse a request from the rules for Origin and Host",
    )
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
            let refused = knock(&bearer, &post, "")?;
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
    Ok(())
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
        let bearer = server.client().with_token(token, remark);
        let served = bearer.send(&bearer.message("tools/list", json!({})))?;
        served.require(served.head.status == 200, rule, hint)?;
    }
    Ok(())
}

fn forged_tokens(issuer: &Issuer, forger: &Issuer, claims: &Value) -> Vec<BadToken> {
    let signature = (
        "signature",
        "the issuer did not sign this token, so it gets the status 401. Check the signature as ES256, whatever the header's `alg` says, and only with a key of ABACUS_ISSUER's",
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
        json!(format!("http://localhost:{}/mcp", server.port())),
        json!(format!("http://127.0.0.1:{}/mcp", server.port())),
        json!([]),
        Value::Null,
    ];
    let issuers = vec![json!(other), json!(format!("{}0", issuer.url)), Value::Null];
    let expiries = vec![json!(now() - PAST_ANY_LEEWAY_SECONDS), Value::Null];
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
            vec![json!(now() + 500)],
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
