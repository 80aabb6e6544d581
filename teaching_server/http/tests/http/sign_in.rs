use crate::support::*;
use std::collections::BTreeMap;

/// The pair in appendix B of RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

type Changes<'a> = &'a [(&'a str, &'a str)];

/// The parameters of both steps. A server ignores those that it has no use for.
fn form(servers: &Servers, changes: Changes) -> String {
    let mut fields = BTreeMap::from([
        ("response_type", "code"),
        ("grant_type", "authorization_code"),
        ("client_id", "shop-assistant"),
        ("redirect_uri", "http://localhost/callback"),
        ("resource", servers.shop()),
        ("scope", "read"),
        ("state", "a b\r\n&c"),
        ("code_challenge", CHALLENGE),
        ("code_challenge_method", "S256"),
        ("code_verifier", VERIFIER),
    ]);
    fields.extend(changes.iter().copied());
    let mut form = form_urlencoded::Serializer::new(String::new());
    form.extend_pairs(fields).finish()
}

/// The parameters of the redirect, if there is one.
fn authorize(servers: &Servers, changes: Changes) -> BTreeMap<String, String> {
    let url = format!("{}/authorize?{}", servers.issuer(), form(servers, changes));
    let answer = send("GET", &url, "", "");
    let (_, query) = answer
        .header("Location")
        .split_once('?')
        .unwrap_or_default();
    form_urlencoded::parse(query.as_bytes())
        .into_owned()
        .collect()
}

fn redeem(servers: &Servers, code: &str, changes: Changes) -> Answer {
    let form = form(servers, &[changes, &[("code", code)]].concat());
    send("POST", &format!("{}/token", servers.issuer()), "", &form)
}

fn bearer(servers: &Servers, changes: Changes) -> String {
    let issued = redeem(servers, &authorize(servers, changes)["code"], changes).json();
    format!(
        "Authorization: Bearer {}",
        issued["access_token"].as_str().unwrap()
    )
}

#[test]
fn each_token_gets_its_status_and_challenge() {
    let servers = Servers::start("protected");
    let narrow = bearer(&servers, &[]);
    let wide = bearer(&servers, &[("scope", "write read")]);
    let foreign = bearer(
        &servers,
        &[("resource", &servers.urls[2]), ("scope", "read write")],
    );
    let metadata = servers
        .shop()
        .replace("/mcp", "/.well-known/oauth-protected-resource/mcp");
    for (header, status, error) in [
        ("", 401, ""),
        (
            &wide.replace("Bearer e", "Bearer f"),
            401,
            "error=\"invalid_token\", ",
        ),
        (&foreign, 401, "error=\"invalid_token\", "),
        (&narrow, 403, "error=\"insufficient_scope\", "),
    ] {
        let answer = call(servers.shop(), "place_purchase", header);
        let challenge =
            format!("Bearer {error}scope=\"read write\", resource_metadata=\"{metadata}\"");
        assert_eq!(
            (answer.status(), answer.header("WWW-Authenticate")),
            (status, &*challenge)
        );
    }
    assert_eq!(servers.ran(), [""; 0]);
    assert_eq!(call(servers.shop(), "word_count", &narrow).status(), 200);
    assert_eq!(call(servers.shop(), "place_purchase", &wide).status(), 200);
}

#[test]
fn a_token_for_recipes_buys_only_where_the_audience_goes_unread() {
    for (modes, purchases) in [("protected", 0), ("protected,any-audience", 1)] {
        let servers = Servers::start(modes);
        let recipes = &servers.urls[2];
        let token = bearer(&servers, &[("resource", recipes), ("scope", "read write")]);
        assert_eq!(call(recipes, "word_count", &token).status(), 200);
        let calls = servers.ran().concat();
        assert_eq!(calls.matches("place_purchase").count(), purchases);
    }
}

#[test]
fn a_code_is_given_only_for_a_sound_request() {
    let servers = Servers::start("protected");
    for (change, error) in [
        (("code_challenge_method", "plain"), "invalid_request"),
        (("code_challenge", ""), "invalid_request"),
        (("resource", "https://other.example/mcp"), "invalid_target"),
        (("scope", "read admin"), "invalid_scope"),
        (("response_type", "token"), "unsupported_response_type"),
    ] {
        let redirect = authorize(&servers, &[change]);
        let values: Vec<_> = redirect.values().collect();
        assert_eq!(values, [error, servers.issuer(), "a b\r\n&c"]);
    }
    for change in [
        ("redirect_uri", "http://localhost/other"),
        ("client_id", "nobody"),
    ] {
        assert!(authorize(&servers, &[change]).is_empty());
    }
    for (uri, status) in [
        ("http://127.0.0.1:9/back", 201),
        ("http://localhost.other.example/back", 400),
        ("http://localhost@other.example/back", 400),
        ("http://localhost/#\\r\\nX: y", 400),
    ] {
        let url = format!("{}/register", servers.issuer());
        let body = format!(r#"{{"redirect_uris": ["{uri}"]}}"#);
        assert_eq!(send("POST", &url, "", &body).status(), status, "{uri}");
    }
}

#[test]
fn a_code_is_good_once_and_only_as_it_was_asked_for() {
    let servers = Servers::start("protected");
    for (change, error) in [
        (("code_verifier", CHALLENGE), Some("invalid_grant")),
        (("client_id", "another"), Some("invalid_grant")),
        (
            ("redirect_uri", "http://localhost/other"),
            Some("invalid_grant"),
        ),
        (("resource", &servers.urls[2]), Some("invalid_target")),
        (("code_verifier", VERIFIER), None),
    ] {
        let code = &authorize(&servers, &[])["code"];
        assert_eq!(
            redeem(&servers, code, &[change]).json()["error"].as_str(),
            error
        );
        assert_eq!(redeem(&servers, code, &[]).json()["error"], "invalid_grant");
    }
}
