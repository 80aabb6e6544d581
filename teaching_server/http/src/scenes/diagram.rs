//! The log as a sequence diagram: a lifeline for each party, and the words to the right of them all.

use crate::journal::{Entry, Event};
use crate::wire::{Pairs, Request, Response};
use mcp_lab::ipc::scene::Block;

const WIDTH: usize = 104;
/// From one lifeline to the next.
const GAP: usize = 9;
/// The browser is the user's, and shares the client's lifeline.
const ORDER: [&str; 5] = ["client", "recipes", "rogue", "shop", "sign-in"];

pub fn draw(entries: &[Entry]) -> Block {
    let takes_part = |name: &&str| *name == "client" || entries.iter().any(|e| e.party == *name);
    let parties: Vec<_> = ORDER.into_iter().filter(takes_part).collect();
    let place = |name: &str| GAP * parties.iter().position(|p| *p == name).unwrap_or(0);
    let names: String = parties.iter().map(|name| format!("{name:<GAP$}")).collect();
    let mut rows = vec![(false, fit(&names))];
    let mut number = 0;
    for entry in entries {
        let lifeline = |column| if column % GAP == 0 { '│' } else { ' ' };
        let mut lines: Vec<_> = (0..=GAP * (parties.len() - 1)).map(lifeline).collect();
        let party = place(entry.party);
        let peer = place(&entry.peer);
        let words = match &entry.event {
            Event::Request(request) => {
                number += 1;
                arrow(&mut lines, peer, party);
                format!("{number:>2} {}", asked(request))
            }
            Event::Response(response) => {
                arrow(&mut lines, party, peer);
                format!("   {}", answered(response))
            }
            Event::Call { name, arguments } => {
                lines[party] = '■';
                format!("   runs {} {arguments}", name.as_str().unwrap_or_default())
            }
            Event::Decision(text) => {
                lines[party] = '●';
                format!("   your {text}")
            }
        };
        let is_theft = matches!(entry.event, Event::Call { .. }) && entry.peer != "client";
        let row = format!("{} {words}", lines.into_iter().collect::<String>());
        rows.push((is_theft, fit(&row)));
    }
    Block::Drawing(rows)
}

fn arrow(lines: &mut [char], from: usize, to: usize) {
    for line in lines.iter_mut().take(from.max(to)).skip(from.min(to) + 1) {
        *line = if *line == '│' { '┼' } else { '─' };
    }
    if from < to {
        (lines[from], lines[to - 1]) = ('├', '►');
    } else {
        (lines[from], lines[to + 1]) = ('┤', '◄');
    }
}

fn asked(request: &Request) -> String {
    let detail = match (request.path(), request.headers.get("Mcp-Name")) {
        (_, Some(tool)) if request.headers.get("Authorization").is_some() => {
            format!("  {tool}, with a token")
        }
        (_, Some(tool)) => format!("  {tool}"),
        ("/authorize", _) => "  in the browser, with code_challenge and resource".into(),
        ("/token", _) => "  with the code, code_verifier and resource".into(),
        _ => String::new(),
    };
    format!("{} {}{detail}", request.method, request.path())
}

fn answered(response: &Response) -> String {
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
    format!("{} {detail}", response.status)
}

/// One line of exactly [`WIDTH`] characters.
fn fit(row: &str) -> String {
    match row.chars().count() > WIDTH {
        true => row.chars().take(WIDTH - 1).chain(['…']).collect(),
        false => format!("{row:<WIDTH$}"),
    }
}
