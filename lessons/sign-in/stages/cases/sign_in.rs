//! Stages 3 to 6: from a 401 to a token.

use super::super::evidence::{Rule, Step::*};
use super::super::inputs::{scope, word};
use super::super::run::{DENIED, Run, Verdict};
use super::super::script::{ChallengeStyle, Host, Script, TokenEndpoint};
use super::SIGNS_IN;
use mcp_lab::driver::{Failure, Line};
use serde_json::{Value, json};
use teaching_http::wire::Pairs;

const FOLLOWS: Rule = Rule {
    id: "follows-challenge",
    hint: "after a 401, fetch the challenge's `resource_metadata`, and then the metadata of the first of its `authorization_servers`. Send the user to that issuer's `authorization_endpoint`",
    shows: &[(Challenge, ""), (ServerMetadata, "authorization_servers")],
};
const SERVER_PLACES: Rule = Rule {
    id: "server-places",
    hint: "if a 401 names no `resource_metadata`, try the server's well-known places in order, and take the first that gives a 200. Go on after any other status",
    shows: &[(Challenge, ""), (Fetch, ""), (NotFound, "")],
};
const ISSUER_PLACES: Rule = Rule {
    id: "issuer-places",
    hint: "try each of the issuer's well-known places in order, and take the first that gives a 200. Go on after any other status",
    shows: &[
        (ServerMetadata, "authorization_servers"),
        (Fetch, ""),
        (NotFound, ""),
    ],
};
pub const NO_METADATA: Rule = Rule {
    id: "no-metadata",
    hint: "this metadata names no issuer, so the call ends with an `error` line",
    shows: &[(ServerMetadata, "authorization_servers")],
};
const NOWHERE: Rule = Rule {
    id: "no-metadata",
    hint: "no place has this metadata, so the call ends with an `error` line. Don't guess an endpoint, and don't use a copy from an earlier call",
    shows: &[(Fetch, ""), (NotFound, "")],
};
const ASKS_USER: Rule = Rule {
    id: "asks-user",
    hint: "these peers are honest, so send the user to the `authorization_endpoint`, with the query that stage 4 describes",
    shows: &[(Challenge, ""), (IssuerMetadata, "authorization_endpoint")],
};
pub const OFFERS_PKCE: Rule = Rule {
    id: "offers-pkce",
    hint: "an issuer that does not list S256 would ignore your challenge without a word. Fail the call before you open the browser",
    shows: &[(IssuerMetadata, "code_challenge_methods_supported")],
};
pub const WRONG_STATE: Rule = Rule {
    id: "wrong-state",
    hint: "any web page can send the browser to your listener. Unless `state` is there and is exactly the one that you drew for this sign-in, fail the call, and don't use the code",
    shows: &[(Open, "state"), (Callback, "state")],
};
pub const NO_TOKEN: Rule = Rule {
    id: "no-token",
    hint: "the issuer gave no token for the code, so the call ends with an `error` line. Never send a code again, and don't start another sign-in",
    shows: &[(TokenError, "")],
};
const ICON: Rule = Rule {
    id: "icon",
    hint: "a browser also asks your listener for /favicon.ico. Wait for the request to REDIRECT_URI's path",
    shows: &[(Callback, "code")],
};
const KEEPS_TOKEN: Rule = Rule {
    id: "keeps-token",
    hint: "the token from the earlier call is still good, so this call must succeed with it",
    shows: &[(Tokens, "access_token"), (Input, "")],
};
const REGISTERED: Rule = Rule {
    id: "registered",
    hint: "REGISTERED_CLIENTS has an entry for this issuer, so sign in with that `client_id`, and prove it at the token endpoint with any `client_secret`",
    shows: &[(IssuerMetadata, "issuer"), (TokenRequest, "client_id")],
};
pub const UNKNOWN_CLIENT: Rule = Rule {
    id: "unknown-client",
    hint: "no key of REGISTERED_CLIENTS is exactly this issuer's name, though one may differ only by a `/` or in length. And the issuer does not take metadata documents. Fail the call before you open the browser",
    shows: &[(
        IssuerMetadata,
        "issuer client_id_metadata_document_supported",
    )],
};

pub fn discovery() -> Verdict {
    let script = Script {
        judges_query: false,
        ..Script::protected()
    };
    let mut run = Run::new(script.clone());
    run.opens(FOLLOWS, |script| script.issuer_path.clear())?;
    for (path, place, status) in [
        ("/A", 0, 404),
        ("", 1, 404),
        ("/A", 1, 500),
        ("/A/b", 2, 403),
        ("/A/", 0, 404),
        ("/A/", 2, 404),
        ("/", 1, 401),
    ] {
        run.opens(ISSUER_PLACES, |script| {
            script.issuer_path = path.replace('A', &word());
            script.issuer_metadata_at = place;
            script.missing_status = status;
        })?;
    }
    for style in [
        ChallengeStyle::WithRealm,
        ChallengeStyle::AfterAnotherScheme,
    ] {
        run.opens(FOLLOWS, |script| {
            script.issuer_path = format!("/{}", word());
            script.challenge = style;
        })?;
    }
    let issuers = json!([run.issuer(), run.peers().origin(Host::Other)]);
    run.opens(FOLLOWS, |script| {
        script.server_edits = json!({"authorization_servers": issuers})
    })?;
    run.opens(SERVER_PLACES, |script| script.server_metadata_at = Some(0))?;
    let origin = run.peers().origin(Host::Server);
    for (style, status) in [(ChallengeStyle::Absent, 404), (ChallengeStyle::Plain, 401)] {
        run.opens(SERVER_PLACES, |script| {
            script.challenge = style;
            script.challenge_scope = None;
            script.server_metadata_at = Some(1);
            script.missing_status = status;
            script.server_edits = json!({"resource": origin});
        })?;
    }
    for issuers in [json!([]), Value::Null] {
        run.refuses(NO_METADATA, |script| {
            script.server_edits = json!({"authorization_servers": issuers})
        })?;
    }
    run.refuses(NOWHERE, |script| script.issuer_metadata_at = usize::MAX)?;
    run.refuses(NOWHERE, |script| {
        script.server_metadata_at = Some(usize::MAX)
    })?;
    run.finish()?;

    let mut run = Run::new(script);
    let origin = run.peers().origin(Host::Server);
    run.peers().url = origin;
    run.opens(SERVER_PLACES, |script| script.server_metadata_at = Some(0))?;
    run.finish()
}

pub fn authorization_request() -> Verdict {
    client_document()?;
    let mut run = Run::new(Script::protected());
    // An issuer lists the scopes of all its servers, so a client must not ask for those.
    run.script.issuer_edits = json!({"scopes_supported": ["openid", scope("admin")]});
    run.opens(ASKS_USER, |script| script.challenge_scope = None)?;
    run.opens(ASKS_USER, |script| {
        script.challenge_scope = None;
        script.server_edits = json!({"scopes_supported": [scope("read"), scope("a&b")]});
    })?;
    run.opens(ASKS_USER, |script| {
        script.challenge = ChallengeStyle::WithRealm;
        script.challenge_scope = Some(format!("{} {}", scope("read"), scope("list")));
        script.server_edits = json!({"scopes_supported": [scope("write")]});
    })?;
    let endpoint = run.peers().endpoint(Host::Issuer, "authorize");
    let endpoint = format!("{endpoint}?tenant={}", word());
    run.opens(ASKS_USER, |script| {
        script.issuer_edits = json!({"authorization_endpoint": endpoint});
    })?;
    for methods in [Value::Null, json!(["plain"]), json!([])] {
        run.refuses(OFFERS_PKCE, |script| {
            script.issuer_edits = json!({"code_challenge_methods_supported": methods});
        })?;
    }
    run.finish()?;

    // A second run shows whether the client's random numbers start from a fixed seed.
    let mut run = Run::new(Script::protected());
    run.script.issuer_edits = json!({"scopes_supported": ["offline_access"]});
    run.opens(ASKS_USER, |_| {})?;
    run.finish()
}

/// Judges the document as an issuer would after fetching it.
fn client_document() -> Verdict {
    let mut run = Run::new(Script::protected());
    let printed = run.document()?;
    let document: Value = printed.parse().unwrap_or_default();
    let lists = |key: &str, item: &str| {
        let items = document[key].as_array();
        items.is_some_and(|items| items.contains(&item.into()))
    };
    let peers = run.peers();
    let hint = if !document.is_object() {
        "with the argument `document`, print the client ID metadata document, which is one JSON object"
    } else if document["client_id"] != peers.client_metadata_url {
        "the document's `client_id` is exactly its own address, which is CLIENT_METADATA_URL"
    } else if document["client_name"].as_str().is_none_or(str::is_empty) {
        "the document has a `client_name`, which the issuer shows to the user"
    } else if !lists("redirect_uris", &peers.redirect_uri) {
        "the document's `redirect_uris` is a list that has REDIRECT_URI in it"
    } else if !lists("grant_types", "authorization_code") || !lists("grant_types", "refresh_token")
    {
        "the document's `grant_types` lists authorization_code and refresh_token"
    } else if document["token_endpoint_auth_method"] != "none"
        || document.get("client_secret").is_some()
    {
        "anyone can read the document, so it has no `client_secret`, and its `token_endpoint_auth_method` is \"none\""
    } else {
        return Ok(());
    };
    let line = Line::between("client", "issuer", "document", printed.trim());
    Err(Failure::wrong("document", hint).shown_by(&[line]))
}

pub fn code_for_token() -> Verdict {
    let mut run = Run::new(Script::protected());
    run.answers(SIGNS_IN, |_| {})?;
    run.answers(KEEPS_TOKEN, |_| {})?;
    run.finish()?;

    // The second run has the same URL, which shows whether the client has saved its token.
    let origin = run.peers().origin(Host::Server);
    run.script.server_edits = json!({"resource": origin});
    run.script.server_metadata_at = Some(1);
    run.opens(ASKS_USER, |_| {})?;
    run.refuses(DENIED, |script| {
        script.tamper = |callback| callback.set("error", "server_error")
    })?;
    let tamperings: [fn(&mut Pairs); 6] = [
        |callback| callback.set("state", &word().repeat(4)),
        |callback| callback.remove("state"),
        |callback| callback.set("state", ""),
        |callback| change(callback, "state", |state| format!("{state}x")),
        |callback| change(callback, "state", |state| state.chars().take(15).collect()),
        |callback| change(callback, "state", in_another_case),
    ];
    for tamper in tamperings {
        run.refuses(WRONG_STATE, |script| script.tamper = tamper)?;
    }
    let earlier = run.peers().last_state.clone();
    run.refuses(WRONG_STATE, |script| script.replayed_state = Some(earlier))?;
    for endpoint in [TokenEndpoint::RefusesCode, TokenEndpoint::Down] {
        run.refuses(NO_TOKEN, |script| script.token_endpoint = endpoint)?;
    }
    run.answers(ICON, |script| {
        script.asks_for_icon = true;
        script.token_endpoint = TokenEndpoint::Terse;
    })?;
    run.answers(KEEPS_TOKEN, |_| {})?;
    run.finish()
}

/// Replaces a parameter by something that is made from its true value.
pub fn change(callback: &mut Pairs, name: &str, make: fn(&str) -> String) {
    let changed = make(callback.get(name).unwrap_or_default());
    callback.set(name, &changed);
}

/// Returns a text that differs from this one, and only by case if it has any letter.
fn in_another_case(text: &str) -> String {
    let others = [text.to_uppercase(), text.to_lowercase()];
    let other = others.into_iter().find(|other| other != text);
    other.unwrap_or_else(word)
}

pub fn registered_client() -> Verdict {
    for (has_secret, methods, takes_documents) in [
        (false, json!(["client_secret_basic", "none"]), false),
        (
            true,
            json!(["private_key_jwt", "client_secret_basic"]),
            true,
        ),
        (true, json!(["none", "client_secret_post"]), false),
        (true, Value::Null, false),
    ] {
        let mut run = among_other_registrations();
        let issuer = run.issuer();
        run.peers().register(&issuer, has_secret);
        run.answers(REGISTERED, |script| {
            script.issuer_edits = json!({
                "token_endpoint_auth_methods_supported": methods,
                "client_id_metadata_document_supported": takes_documents,
            });
        })?;
        run.finish()?;
    }
    let mut run = among_other_registrations();
    for support in [Value::Null, json!(false)] {
        run.refuses(UNKNOWN_CLIENT, |script| {
            script.issuer_edits = json!({"client_id_metadata_document_supported": support});
        })?;
    }
    run.answers(SIGNS_IN, |script| {
        script.issuer_edits = json!({"token_endpoint_auth_methods_supported": null});
    })?;
    run.finish()
}

/// A run whose client is registered with issuers that a loose comparison takes for this one.
fn among_other_registrations() -> Run {
    let run = Run::new(Script::protected());
    let issuer = run.issuer();
    let origin = run.peers().origin(Host::Issuer);
    for other in [origin, format!("{issuer}/"), format!("{issuer}-eu")] {
        run.peers().register(&other, true);
    }
    run
}
