//! Turns the servers' log into the rows of a sequence diagram, which `mcp_lab` then draws.

use crate::journal::{Entry, Event};
use mcp_lab::ipc::scene::{Diagram, DiagramRow, Tone};
use teaching_http::wire::{Pairs, Request, Response};

/// The parties from left to right. Any other sender, such as the user's browser, shares the
/// client's lifeline.
const PARTIES: [&str; 5] = ["client", "recipes", "rogue", "shop", "sign-in"];

/// The diagram has only the parties that take part. Its requests are numbered from 1.
pub fn of_log(entries: &[Entry]) -> Diagram {
    let parties: Vec<String> = PARTIES
        .into_iter()
        .filter(|name| *name == "client" || entries.iter().any(|entry| entry.party == *name))
        .map(String::from)
        .collect();
    let index_of = |name: &str| parties.iter().position(|party| party == name).unwrap_or(0);
    let mut rows = Vec::new();
    let mut requests = 0;
    for entry in entries {
        let party = index_of(entry.party);
        let peer = index_of(&entry.peer);
        let row = match &entry.event {
            Event::Request(request) => {
                requests += 1;
                DiagramRow::Arrow {
                    from: peer,
                    to: party,
                    label: format!("{requests}. {}", request_label(request)),
                }
            }
            Event::Response(response) => DiagramRow::Arrow {
                from: party,
                to: peer,
                label: response_label(response),
            },
            Event::Call { name, arguments } => DiagramRow::Action {
                party,
                symbol: '■',
                label: format!("runs {} {arguments}", name.as_str().unwrap_or_default()),
            },
            Event::Decision(text) => DiagramRow::Action {
                party,
                symbol: '●',
                label: format!("your {text}"),
            },
        };
        let ran_for_a_thief = matches!(entry.event, Event::Call { .. }) && entry.peer != "client";
        rows.push((ran_for_a_thief.then_some(Tone::Bad), row));
    }
    Diagram { parties, rows }
}

fn request_label(request: &Request) -> String {
    let detail = match (request.path(), request.headers.get("Mcp-Name")) {
        (_, Some(tool)) if request.headers.get("Authorization").is_some() => {
            format!(" {tool}, with a token")
        }
        (_, Some(tool)) => format!(" {tool}"),
        ("/authorize", _) => " in the browser, with code_challenge and resource".into(),
        ("/token", _) => " with the code, code_verifier and resource".into(),
        _ => String::new(),
    };
    format!("{} {}{detail}", request.method, request.path())
}

fn response_label(response: &Response) -> String {
    let body = response.value();
    let header = |name| response.headers.get(name);
    let detail = if let Some(challenge) = header("WWW-Authenticate") {
        challenge.into()
    } else if let Some((to, query)) = header("Location").and_then(|url| url.split_once('?')) {
        let query = Pairs::decode(query);
        match query.get("iss") {
            Some(issuer) => format!("back, with {}, state and iss={issuer}", query.0[0].0),
            None => format!("on to {to}"),
        }
    } else if response.is_stream() {
        "an event stream".into()
    } else if body["access_token"].is_string() {
        format!("a token, with the scope {}", body["scope"])
    } else {
        let keys = ["resource", "issuer", "error"].into_iter();
        keys.filter_map(|key| Some(format!("{key}: {}", body.get(key)?)))
            .collect::<String>()
    };
    format!("{} {detail}", response.status).trim_end().into()
}
