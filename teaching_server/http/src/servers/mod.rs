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
use crate::token::Key;
use crate::wire::Request;
use sign_in::SignIn;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

/// How long a client may pause while it sends a request, or while it reads a response.
const IO_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_DISCARDED_BYTES: u64 = 16 << 20;

/// Starts the servers, which run until the process ends.
pub fn start(setup: Setup) -> Result<Arc<Network>, String> {
    let journal = Journal::open(&setup.log, setup.learner_functions.is_some())?;
    let mut listeners = Vec::new();
    let mut ports = Vec::new();
    for party in Party::ALL {
        let port = if party == Party::Shop { setup.port } else { 0 };
        let problem = |error| format!("can't listen on port {port}: {error}. Try another --port");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(problem)?;
        ports.push(listener.local_addr().map_err(problem)?.port());
        listeners.push((party, listener));
    }
    let network = Arc::new(Network {
        setup,
        ports,
        journal,
        key: Key::generate(),
    });
    let sign_in = Arc::new(SignIn::default());
    for (party, listener) in listeners {
        let network = network.clone();
        let sign_in = sign_in.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let network = network.clone();
                let sign_in = sign_in.clone();
                // A client that hangs up has ended its own exchange, and nobody else's.
                thread::spawn(move || serve_connection(&network, &sign_in, party, &stream).ok());
            }
        });
    }
    Ok(network)
}

fn serve_connection(
    network: &Network,
    sign_in: &SignIn,
    party: Party,
    mut stream: &TcpStream,
) -> io::Result<()> {
    stream.set_read_timeout(Some(IO_TIMEOUT))?;
    stream.set_write_timeout(Some(IO_TIMEOUT))?;
    let mut reader = BufReader::new(stream);
    if reader.fill_buf()?.is_empty() {
        return Ok(());
    }
    let request = Request::read(&mut reader);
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
    stream.write_all(response.raw().as_bytes())?;
    if response.is_endless {
        io::copy(&mut io::repeat(b'x'), &mut stream)?;
    }
    // Closing on a client that is still sending would show it a broken pipe, not our refusal.
    stream.shutdown(Shutdown::Write)?;
    io::copy(&mut reader.take(MAX_DISCARDED_BYTES), &mut io::sink()).map(drop)
}
