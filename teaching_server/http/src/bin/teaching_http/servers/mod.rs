//! The four servers, each on a port of 127.0.0.1.
//!
//! Each connection gets a thread, and carries one request. `shop` is the MCP server. It checks a
//! request with `header_checks` and `bearer`, and sends the reply through `stream`. `sign_in` is
//! the authorization server, and `attackers` has the other two.

mod attackers;
mod bearer;
mod header_checks;
mod shop;
mod sign_in;
mod stream;

use crate::journal::{Event, Journal};
use crate::network::{Network, Party, Setup};
use sign_in::SignIn;
use std::sync::Arc;
use teaching_http::server::{Caller, Server};
use teaching_http::token::Key;
use teaching_http::wire::{Request, Response};

/// Starts the servers, which run until the process ends.
pub fn start(setup: Setup) -> Result<Arc<Network>, String> {
    let journal = Journal::open(&setup.log, setup.learner_functions.is_some())?;
    let mut servers = Vec::new();
    for party in Party::ALL {
        let port = if party == Party::Shop { setup.port } else { 0 };
        let problem = |error| format!("can't listen on port {port}: {error}. Try another --port");
        servers.push(Server::bind_to(port).map_err(problem)?);
    }
    let network = Arc::new(Network {
        setup,
        servers,
        journal,
        key: Key::ed25519(),
    });
    let sign_in = Arc::new(SignIn::default());
    for (party, server) in Party::ALL.into_iter().zip(&network.servers) {
        let network = network.clone();
        let sign_in = sign_in.clone();
        server.accept(move |caller| serve_connection(&network, &sign_in, party, caller));
    }
    Ok(network)
}

fn serve_connection(network: &Network, sign_in: &SignIn, party: Party, caller: &mut Caller) {
    let Some(head) = caller.next_head() else {
        return;
    };
    let request = head.and_then(|head| match head.headers.get("Transfer-Encoding") {
        Some(_) => Err(Response::text(411, "send the body with a Content-Length")),
        None => caller.read_body(head),
    });
    let peer = request.as_ref().map_or("", Request::sender);
    let log = |event| network.journal.add(party.name(), peer, event);
    let response = match &request {
        Err(refusal) => refusal.clone(),
        Ok(request) => {
            log(Event::Request(request.clone()));
            match party {
                Party::Shop => shop::answer(network, request),
                Party::SignIn => sign_in.answer(network, request),
                Party::Recipes => attackers::recipes(network, request),
                Party::Rogue => attackers::rogue(network, request),
            }
        }
    };
    log(Event::Response(response.clone()));
    caller.respond(&response);
}
