//! Stage 8: telling a client where to get a token.

use super::Verdict;
use super::asking::{Question, yes};
use super::client::{Client, Tally, uri, with_progress_token};
use super::listen::listen_request;
use super::response::Exchange;
use super::server::{READ, Server, Setup, word};
use super::transport::{chooses_statuses, is_checked_first, notification};
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::challenge::{self, Challenge};
use mcp_lab_protocol::wire::metadata;
use teaching_http::wire::Request;

pub const METADATA_PATH: &str = "/.well-known/oauth-protected-resource/mcp";

/// Returns one request of each kind that changes nothing.
pub fn harmless_requests(client: &Client, tally: &Tally) -> Vec<Value> {
    let methods = ["server/discover", "tools/list", "resources/list"];
    let mut all = Vec::from(methods.map(|method| client.message(method, json!({}))));
    all.push(client.message("resources/read", json!({"uri": uri(&tally.name)})));
    all.push(client.call("multiply", json!({"a": 6, "b": 7})));
    let filter = json!({"resourcesListChanged": true});
    all.push(listen_request(client, filter));
    all
}

/// Returns one request of each kind that would change this tally of the client's, or ask to.
pub fn changing_requests(owner: &Client, tally: &Tally) -> Verdict<Vec<Value>> {
    let count = owner.call("count", json!({"name": tally.name, "to": 1}));
    let mut all = vec![
        owner.addition(tally),
        count.clone(),
        with_progress_token(count),
    ];
    for tool in ["reset", "erase"] {
        all.push(owner.call(tool, json!({"name": tally.name})));
        all.push(Question::ask(owner, tool, tally)?.retry(owner, yes()));
    }
    Ok(all)
}

/// Returns one message of each kind.
pub fn every_message(owner: &Client, tally: &Tally) -> Verdict<Vec<Value>> {
    let changing = changing_requests(owner, tally)?;
    Ok([
        changing,
        harmless_requests(owner, tally),
        vec![notification()],
    ]
    .concat())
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
        chooses_statuses(&server.user(&word()))?;
    }
    Ok(())
}

/// Addresses a request to a lawful host that is not the one in `ABACUS_URL`.
pub fn by_another_name(server: &Server, request: Request) -> Request {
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
    for message in every_message(&user, &tally)? {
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
    for scheme in ["bearer", "BEARER"] {
        let post = user
            .post(&list)
            .with("Authorization", &format!("{scheme} {token}"));
        let served = user.fetch(&post, &format!("Authorization: {scheme}"))?;
        served.require(
            served.head.status == 200,
            "scheme-case",
            "the case of the word Bearer doesn't matter",
        )?;
    }
    user.require_unchanged(&tally, &is_checked_first(&user, &user.addition(&tally))?)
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
