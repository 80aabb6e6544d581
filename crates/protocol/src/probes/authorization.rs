//! Judges how a server asks for a token: its challenge, its metadata, and that of its issuers.
//!
//! Authorization is optional, and a server may want a plain API key. So only a server that shows
//! that it uses OAuth, by naming or publishing its metadata, can break a MUST here.

use crate::http::{Endpoint, Http, record_head};
use crate::outcome::NoReply;
use crate::response::Response;
use crate::rules::RULES;
use crate::run::Run;
use crate::wire::challenge::{self, Challenge};
use crate::wire::http::{BAD_TOKEN, Head, header};
use crate::wire::request::{self, MODERN};
use crate::wire::url::Url;
use crate::wire::{RuleResult, metadata};
use crate::{Server, address, json};
use mcp_lab::ipc::http::Request;
use serde_json::Value;
use std::time::Instant;

const GROUP: &str = "Authorization over HTTP";
const MADE_UP_TOKEN: &str = "Bearer mcp-lab-made-up-token";
const MAX_ISSUERS: usize = 5;

/// Returns whether any rule of authorization has been put to the test.
pub fn was_judged(run: &Run) -> bool {
    let mut rules = RULES.iter().filter(|rule| rule.group == GROUP);
    rules.any(|rule| run.record.has_been_tested(rule.id))
}

/// Gives this reason to each rule of authorization whose id starts in this way.
fn skip(run: &mut Run, start: &str, why: &str) {
    for rule in RULES
        .iter()
        .filter(|rule| rule.group == GROUP && rule.id.starts_with(start))
    {
        run.record.skip(&[rule.id], why);
    }
}

pub fn judge(run: &mut Run) {
    let Server::Url(endpoint) = &run.options.server else {
        return;
    };
    let newest = run.revisions.iter().max().copied();
    run.record.revision = newest.or(run.options.revision).unwrap_or(MODERN);
    skip(run, "", "it asked for no token");
    let met_refusal = run.record.first_refusal.take();
    let is_let_in = newest.is_some() || run.record.has_been_tested("scope-challenge");
    let may_want_token = met_refusal.is_some() || is_let_in && !endpoint.headers.is_empty();
    if !may_want_token || run.is_down || !run.record.applies("metadata-found") {
        return;
    }
    // A server may let anyone list its tools, and want a token only for a call.
    let refusal = list_tools(run, endpoint, None).filter(|head| matches!(head.status, 401 | 403));
    let guards_list = refusal.is_some();
    let Some(head) = refusal.or_else(|| {
        let (head, evidence) = met_refusal?;
        run.record.evidence = evidence;
        Some(head)
    }) else {
        return;
    };
    skip(run, "", "");
    let refusal_evidence = run.record.evidence.clone();
    let bearer = Challenge::bearer(&head);
    let names_metadata =
        challenge::lines(&head).any(|line| line.to_lowercase().contains("resource_metadata"));
    let pointer = bearer.as_ref().and_then(|own| own.get("resource_metadata"));
    let document = find_metadata(run, endpoint, pointer).filter(|document| {
        // Another server on the same host may be the one that uses OAuth.
        names_metadata
            || bearer.is_some()
            || metadata::resource_matches(document, &endpoint.url).holds()
    });
    let metadata_evidence = std::mem::replace(&mut run.record.evidence, refusal_evidence);
    if !names_metadata && document.is_none() {
        skip(run, "", "it wants a key, and shows no sign of using OAuth");
        if bearer.is_some() {
            let detail = "its challenge has no `resource_metadata`, and no well-known address has the document";
            run.record.fail("metadata-published", detail);
        }
        return;
    }
    run.record.judge("metadata-published", None);
    judge_challenge(run, &head, document.as_ref());
    if guards_list && head.status == BAD_TOKEN.status {
        judge_made_up_token(run, endpoint);
    }
    if let Some(document) = document {
        run.record.evidence = metadata_evidence;
        judge_metadata(run, endpoint, &document, pointer);
    }
}

fn judge_challenge(run: &mut Run, head: &Head, document: Option<&Value>) {
    let record = &mut run.record;
    if !record.add_all(vec![BAD_TOKEN.judge(head.status), challenge::syntax(head)]) {
        return;
    }
    record.add(challenge::unauthorized(head));
    let Some(bearer) = Challenge::bearer(head) else {
        return;
    };
    let scopes = bearer.scopes();
    record.add(metadata::no_offline_access(&Value::Null, &scopes));
    if document.is_some_and(|own| own["scopes_supported"].get(0).is_some()) {
        let detail = "its metadata lists scopes, and the challenge has none";
        record.require("challenge-scope", !scopes.is_empty(), detail);
    }
}

fn judge_made_up_token(run: &mut Run, endpoint: &Endpoint) {
    let Some(head) = list_tools(run, endpoint, Some(MADE_UP_TOKEN)) else {
        let why = "a request with a made-up token got no response that could be judged";
        return run.cannot_judge(BAD_TOKEN.rule, why);
    };
    let record = &mut run.record;
    if record.add_all(vec![BAD_TOKEN.judge(head.status)]) && record.has_held("bearer-challenge") {
        record.add(challenge::invalid_token(&head));
    }
}

/// Sends `tools/list` without the user's credentials, and with this `Authorization` if there is one.
fn list_tools(run: &mut Run, endpoint: &Endpoint, authorization: Option<&str>) -> Option<Head> {
    let revision = run.record.revision;
    let mut params = serde_json::json!({});
    if revision == MODERN {
        request::add_required_meta(&mut params);
    }
    let body = mcp_lab::message::request(0, "tools/list", params).to_string();
    let mut headers =
        Http::new(endpoint, run.time_to_work()).usual_headers(revision, "POST", &body);
    // Beside a token, the other headers may be needed to reach the server. Without one, they are the key.
    if header(&endpoint.headers, "Authorization").is_some() {
        let others = endpoint.headers.iter().cloned();
        headers.extend(others.filter(|(name, _)| !name.eq_ignore_ascii_case("Authorization")));
    }
    headers.extend(authorization.map(|value| ("Authorization".into(), value.into())));
    let shown = match authorization {
        Some(_) => "POST, with a made-up token",
        None => "POST, with no token",
    };
    let request = Request {
        method: "POST".into(),
        url: endpoint.url.clone(),
        headers,
        body,
    };
    let (head, _) = exchange(run, endpoint, shown, &request).ok()?;
    (!is_unavailable(&head)).then_some(head)
}

fn is_unavailable(head: &Head) -> bool {
    matches!(head.status, 429 | 502..=504)
}

/// Makes one request, which becomes the evidence. Returns the head and the body of its response.
fn exchange(
    run: &mut Run,
    endpoint: &Endpoint,
    shown: &str,
    request: &Request,
) -> Result<(Head, Value), NoReply> {
    let deadline = Instant::now() + run.time_to_answer();
    run.record.drop_excluded_message();
    run.record.evidence.clear();
    run.record.sent(shown, request.body.as_bytes());
    let mut response = Response::to(&endpoint.program, request, deadline)?;
    let body = match response.head.is_stream() {
        true => Vec::new(),
        false => response.next(deadline)?.unwrap_or_default().data,
    };
    record_head(&mut run.record, &response.head, &body);
    let text = json::text_to_parse(&body)?;
    let document = text
        .trim_start_matches('\u{feff}')
        .parse()
        .unwrap_or_default();
    Ok((response.head, document))
}

enum Search {
    Found(Value),
    /// No address has the document. This holds the last response.
    Missing(Head),
    Redirected,
    /// An address gave no response, or one which says that the server is unavailable.
    Unavailable,
}

/// Gets the first of these addresses that has a JSON object with one of these keys. None of the
/// user's headers is sent, because the documents are public.
fn search(run: &mut Run, endpoint: &Endpoint, locations: &[String], keys: [&str; 2]) -> Search {
    let mut outcome = Search::Missing(Head::default());
    for url in locations {
        let request = Request {
            method: "GET".into(),
            url: url.clone(),
            headers: vec![("Accept".into(), "application/json".into())],
            body: String::new(),
        };
        // A query may repeat a key that was in the server's own address.
        let shown = format!("GET {}", url.split('?').next().unwrap_or_default());
        let is_it = |document: &Value| keys.iter().any(|key| document.get(key).is_some());
        outcome = match exchange(run, endpoint, &shown, &request) {
            Ok((head, document)) if head.status == 200 && is_it(&document) => {
                return Search::Found(document);
            }
            Ok((head, _)) if (300..400).contains(&head.status) => Search::Redirected,
            Ok((head, _)) if !is_unavailable(&head) => match outcome {
                Search::Missing(_) => Search::Missing(head),
                earlier => earlier,
            },
            _ => Search::Unavailable,
        };
    }
    outcome
}

/// Judges whether a document is where it must be, and returns it if it is.
fn require_found(run: &mut Run, rule: &'static str, outcome: Search) -> Option<Value> {
    match outcome {
        Search::Found(document) => {
            run.record.judge(rule, None);
            return Some(document);
        }
        Search::Missing(head) => {
            let detail = format!(
                "the response was {}, with no such document in it",
                head.summary()
            );
            run.record.fail(rule, &detail);
        }
        Search::Redirected => {
            run.skip_with_note(rule, "its address redirects, and no redirect is followed")
        }
        Search::Unavailable => run.cannot_judge(
            rule,
            "its address could not be reached, or is unavailable. Try again",
        ),
    }
    None
}

fn origin(url: &str) -> Option<String> {
    Url::parse(url).map(|url| url.origin())
}

/// Looks for the server's metadata, on the origin of the address that the user gave and nowhere else.
fn find_metadata(run: &mut Run, endpoint: &Endpoint, pointer: Option<&str>) -> Option<Value> {
    const RULE: &str = "metadata-found";
    const KEYS: [&str; 2] = ["resource", "authorization_servers"];
    match pointer.map(|pointer| (pointer, origin(pointer))) {
        Some((pointer, None)) => {
            let detail = format!("\"{pointer}\" is not a whole http or https address");
            run.record.fail(RULE, &detail);
            return None;
        }
        Some((pointer, own)) if own == origin(&endpoint.url) => {
            let outcome = search(run, endpoint, &[pointer.into()], KEYS);
            let is_refused =
                matches!(&outcome, Search::Missing(head) if matches!(head.status, 401 | 403));
            let is_token =
                |(name, _): &(String, String)| name.eq_ignore_ascii_case("Authorization");
            if is_refused && !endpoint.headers.iter().all(is_token) {
                run.skip_with_note(
                    RULE,
                    "it was refused, perhaps because no --header is sent for it",
                );
                return None;
            }
            return require_found(run, RULE, outcome);
        }
        Some((_, Some(other))) => {
            let why = format!(
                "the challenge points to {other}, and only the address that you give is contacted"
            );
            run.skip_with_note(RULE, &why);
        }
        None => {}
    }
    match search(
        run,
        endpoint,
        &metadata::resource_locations(&endpoint.url),
        KEYS,
    ) {
        Search::Found(document) => Some(document),
        _ => None,
    }
}

fn judge_metadata(run: &mut Run, endpoint: &Endpoint, document: &Value, pointer: Option<&str>) {
    run.record.add(metadata::no_offline_access(document, &[]));
    if !run.record.add_all(vec![metadata::resource_shape(document)]) {
        return;
    }
    let given = origin(&endpoint.url);
    // Behind a proxy, a server names its public address, and may be tested at its private one.
    let may_have_another_address = match pointer {
        Some(pointer) => origin(pointer) != given,
        None => address::is_local(&endpoint.url),
    };
    let resource = document["resource"].as_str().unwrap_or_default();
    if may_have_another_address && origin(resource) != given {
        let why =
            format!("the server calls itself {resource}. To have that judged, give that address");
        run.skip_with_note("resource-matches", &why);
    } else {
        run.record
            .add(metadata::resource_matches(document, &endpoint.url));
    }
    if !run.options.may_contact_authorization_server {
        return skip(
            run,
            "issuer-",
            "no authorization server is contacted without --contact-auth-server",
        );
    }
    let issuers = document["authorization_servers"]
        .as_array()
        .into_iter()
        .flatten();
    for issuer in issuers.filter_map(Value::as_str).take(MAX_ISSUERS) {
        let locations = metadata::issuer_locations(issuer);
        let outcome = search(run, endpoint, &locations, ["issuer", "token_endpoint"]);
        if let Some(document) = require_found(run, "issuer-metadata", outcome) {
            run.record.add_all(judge_issuer(&document, issuer));
        }
    }
}

fn judge_issuer(document: &Value, issuer: &str) -> Vec<RuleResult> {
    let mut results = vec![
        metadata::issuer_shape(document),
        metadata::issuer_https(document),
    ];
    if document["issuer"].is_string() {
        results.push(metadata::issuer_matches(document, issuer));
    }
    if metadata::has_code_grant(document) {
        results.push(metadata::issuer_pkce(document));
    }
    results
}
