//! The library's client and server, against bytes as other programs spell them.

use mcp_lab::driver::Deadline;
use std::collections::HashSet;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::Duration;
use teaching_http::connection::{Connection, Error, MAX_RESPONSE_BYTES, fetch};
use teaching_http::port::Port;
use teaching_http::server::Server;
use teaching_http::wire::{Ending, Request, Response};

fn ample() -> Deadline {
    Deadline::after(Duration::from_secs(60))
}

fn brief() -> Deadline {
    Deadline::after(Duration::from_millis(30))
}

/// Fetches from a server that sends these bytes, so many at a time, and then closes.
fn fetch_from(bytes: &[u8], at_a_time: usize) -> Result<Response, Error> {
    let server = Server::bind();
    let bytes = bytes.to_vec();
    server.accept(move |caller| {
        caller.next_head();
        for piece in bytes.chunks(at_a_time) {
            caller.write(piece);
            thread::sleep(Duration::from_micros(100));
        }
    });
    fetch(server.port, &Request::get(), &mut ample())
}

const CHUNKED: &str = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";

#[test]
fn every_lawful_spelling_of_a_response_is_read() {
    for raw in [
        "HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nthé",
        "HTTP/1.1 200 \r\ncontent-length:4 \r\n\r\nthé and the next response",
        "HTTP/1.1 200\nContent-Length: 4\nContent-Length: 004\n\nthé",
        "HTTP/1.0 200 OK\r\nX-Folded: a\r\n b\r\n\r\nthé",
        "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\n\r\nthé",
        &format!("{CHUNKED}1\r\nt\r\n03;a=\"b\"\r\nhé\r\n000\r\nX-Trailer: 1\r\n\r\n"),
        "HTTP/1.1 200 OK\r\nContent-Length: 1\r\ntransfer-encoding: Chunked\r\n\r\n4\r\nthé\r\n0\r\n\r\n",
    ] {
        for at_a_time in [1, 1000] {
            let response = fetch_from(raw.as_bytes(), at_a_time).expect(raw);
            assert_eq!((response.status, response.body.as_str()), (200, "thé"));
        }
    }
    let no_body = fetch_from(b"HTTP/1.1 204 No Content\r\nContent-Length: 9\r\n\r\n", 99);
    assert_eq!(no_body.unwrap().body, "");
}

#[test]
fn each_broken_response_is_named() {
    let with_length =
        |length: &str| format!("HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\n{{}}");
    for (raw, words) in [
        (String::new(), "before the headers"),
        ("HTTP/1.1 200 OK\r\nA: b\r\n".into(), "before the headers"),
        ("{\"jsonrpc\"".into(), "not HTTP/1.1"),
        (
            format!("HTTP/1.1 200 OK\r\nA: {}", "b".repeat(70_000)),
            "over 65536",
        ),
        (with_length("3"), "middle of the body"),
        (with_length("-2"), "not one number"),
        (with_length("2, 3"), "not one number"),
        (with_length(&u64::MAX.to_string()), "at most"),
        (format!("{CHUNKED}{{}}"), "not in chunks"),
        (format!("{CHUNKED}data: {{}}\n\n"), "not in chunks"),
        (format!("{CHUNKED}{}\r\n", "f".repeat(17)), "not in chunks"),
        (
            format!("{CHUNKED}3\r\nthé\r\n0\r\n\r\n"),
            "longer than its size",
        ),
        (format!("{CHUNKED}2\r\n{{}}\r\n"), "middle of the body"),
    ] {
        let error = fetch_from(raw.as_bytes(), usize::MAX).unwrap_err();
        assert!(error.to_string().contains(words), "{raw:.99}: {error}");
    }
}

#[test]
fn no_damage_to_a_response_makes_the_client_panic_or_wait() {
    let whole = format!("{CHUNKED}2;a\r\n{{}}\r\n0\r\nA: b\r\n\r\n").into_bytes();
    for place in 0..whole.len() {
        let cut = fetch_from(&whole[..place], usize::MAX).unwrap_err();
        assert!(
            matches!(cut, Error::HungUp | Error::CutShort),
            "{place}: {cut}"
        );
        for byte in [0, b'\n', b'f', 0xff] {
            let mut damaged = whole.clone();
            damaged[place] = byte;
            assert_ne!(
                fetch_from(&damaged, usize::MAX).err(),
                Some(Error::TimedOut)
            );
        }
    }
}

#[test]
fn a_stream_is_read_as_it_comes_and_has_limits() {
    let server = Server::bind();
    server.answer(|request| {
        let stream = Response::events("data: é\n\n".into()).chunked();
        match request.path() {
            "/held" => stream.in_pieces(1).ending(Ending::Held),
            "/endless" => stream.ending(Ending::Endless),
            _ => stream.ending(Ending::CutShort),
        }
    });
    let get = |path| fetch(server.port, &Request::get().at(path), &mut ample()).unwrap_err();
    assert_eq!(get("/endless"), Error::TooLarge(MAX_RESPONSE_BYTES));
    assert_eq!(get("/cut"), Error::CutShort);

    let mut held = Connection::open(server.port, &mut ample()).unwrap();
    held.send(&Request::get().at("/held"), &mut ample())
        .unwrap();
    assert!(held.head(&mut ample()).unwrap().is_stream());
    let mut came = Vec::new();
    while !came.ends_with(b"\n\n") {
        came.extend(held.next_piece(&mut ample()).unwrap().unwrap());
    }
    assert_eq!(came, "data: é\n\n".as_bytes());
    assert_eq!(held.next_piece(&mut brief()), Err(Error::TimedOut));
}

#[test]
fn a_read_that_times_out_loses_nothing() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let mut connection = Connection::open(port, &mut ample()).unwrap();
    let (mut server, _) = listener.accept().unwrap();
    server.write_all(&CHUNKED.as_bytes()[..20]).unwrap();
    assert_eq!(connection.head(&mut brief()).err(), Some(Error::TimedOut));
    server.write_all(&CHUNKED.as_bytes()[20..]).unwrap();
    connection.head(&mut ample()).unwrap();
    for piece in ["2\r\nab\r", "\n1", "\r\nc\r\n0\r\n"] {
        server.write_all(piece.as_bytes()).unwrap();
        assert_eq!(connection.body(&mut brief()), Err(Error::TimedOut));
    }
    server.write_all(b"\r\n").unwrap();
    assert_eq!(connection.body(&mut ample()).unwrap(), "abc");
}

fn echo() -> Server {
    let server = Server::bind();
    server.answer(|request| {
        let said = format!("<{} {}>", request.target, request.body);
        Response::text(200, &said).keep_alive()
    });
    server
}

#[test]
fn one_connection_carries_requests_in_every_lawful_spelling() {
    let server = echo();
    let mut stream = TcpStream::connect(("127.0.0.1", server.port)).unwrap();
    let waits = "POST /a HTTP/1.1\r\nExpect: 100-Continue\r\nContent-Length: 1\r\n\r\n";
    stream.write_all(waits.as_bytes()).unwrap();
    let mut interim = [0; 25];
    stream.read_exact(&mut interim).unwrap();
    assert_eq!(&interim, b"HTTP/1.1 100 Continue\r\n\r\n");
    let rest = [
        "1\r\n",
        "POST /b HTTP/1.1\r\ntransfer-encoding: chunked\r\n\r\n1;x\r\n2\r\n1\r\n3\r\n0\r\nT: 1\r\n\r\n",
        "HEAD /unseen HTTP/1.1\n\n",
        "GET http://127.0.0.1:1/c?d HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n",
        "GET /e HTTP/1.0\r\n\r\n",
    ];
    stream.write_all(rest.concat().as_bytes()).unwrap();
    let all = std::io::read_to_string(stream).unwrap();
    let bodies: Vec<_> = all.lines().filter(|line| line.starts_with('<')).collect();
    assert_eq!(bodies, ["</a 1>", "</b 23>", "</c?d >", "</e >"]);
    assert_eq!(all.matches("200 OK").count(), 5);
}

#[test]
fn the_client_and_the_server_understand_each_other() {
    let server = echo();
    let mut connection = Connection::open(server.port, &mut ample()).unwrap();
    let post = |body: &str| Request::post("text/plain", body.into());
    let large = "é".repeat(500_000);
    for request in [post("é"), post("é").chunked(), post(""), post(&large)] {
        connection.send(&request, &mut ample()).unwrap();
        let response = connection.response(&mut ample()).unwrap();
        assert_eq!(response.body, format!("</ {}>\n", request.body));
    }
    for request in [post(&large.repeat(2)), post(&large.repeat(2)).chunked()] {
        assert_eq!(
            fetch(server.port, &request, &mut ample()).unwrap().status,
            413
        );
    }
}

#[test]
fn a_port_is_given_once_and_never_while_it_is_in_use() {
    let ports: Vec<Port> = (0..100).map(|_| Port::reserve()).collect();
    let numbers: HashSet<u16> = ports.iter().map(|port| port.number).collect();
    assert_eq!(numbers.len(), 100);
    let number = ports[0].number;
    assert!(Port::try_reserve(number).is_none());
    let refused = Connection::open(number, &mut brief());
    assert_eq!(refused.err(), Some(Error::NotListening));

    let listener = TcpListener::bind(("127.0.0.1", number)).unwrap();
    drop(ports);
    assert!(Port::try_reserve(number).is_none());
    if cfg!(target_os = "linux") {
        // The end that closes first keeps its port for a minute, from any server but a lenient one.
        let mut client = TcpStream::connect(("127.0.0.1", number)).unwrap();
        drop(listener.accept().unwrap());
        assert_eq!(client.read(&mut [0]).unwrap(), 0);
        drop((client, listener));
        assert!(Port::try_reserve(number).is_none());
    }
}
