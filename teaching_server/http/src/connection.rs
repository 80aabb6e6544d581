//! The client's end of a connection to a port of 127.0.0.1.

pub use crate::socket::Error;
use crate::socket::{Body, RETRY_AFTER, Socket};
use crate::wire::{LAST_CHUNK, Request, Response, chunk};
use mcp_lab::driver::Deadline;
use std::net::{Ipv4Addr, TcpStream};
use std::thread;

/// The most that a response's body may hold, even if it is an event stream.
pub const MAX_RESPONSE_BYTES: u64 = 16 << 20;

/// Sends one request on a new connection, and reads the whole response.
pub fn fetch(port: u16, request: &Request, deadline: &mut Deadline) -> Result<Response, Error> {
    let mut connection = Connection::open(port, deadline)?;
    connection.send(request, deadline)?;
    connection.response(deadline)
}

/// A connection that can carry one request after another. Dropping it hangs up.
pub struct Connection {
    socket: Socket,
    port: u16,
    /// The response to `HEAD` announces a body, and does not have it.
    has_sent_head: bool,
}

impl Connection {
    /// Keeps trying until the deadline, since the server may not be listening yet.
    pub fn open(port: u16, deadline: &mut Deadline) -> Result<Connection, Error> {
        let address = (Ipv4Addr::LOCALHOST, port).into();
        let stream = deadline.wait_for(|pause| {
            // Without a timeout, Windows takes two seconds to report that a port is closed.
            let stream = TcpStream::connect_timeout(&address, pause);
            stream.inspect_err(|_| thread::sleep(RETRY_AFTER)).ok()
        });
        match stream.map_err(Error::from) {
            Ok(stream) => Ok(Connection {
                socket: Socket::new(stream, MAX_RESPONSE_BYTES),
                port,
                has_sent_head: false,
            }),
            Err(Error::TimedOut) => Err(Error::NotListening),
            Err(error) => Err(error),
        }
    }

    /// Sends a request. It adds `Host` and `Content-Length`, unless the request has its own.
    pub fn send(&mut self, request: &Request, deadline: &mut Deadline) -> Result<(), Error> {
        let mut request = request.clone();
        let headers = &mut request.headers;
        if headers.get("Host").is_none() {
            let host = format!("127.0.0.1:{}", self.port);
            headers.0.insert(0, ("Host".into(), host));
        }
        let has_body = !request.body.is_empty() || request.method == "POST";
        if has_body && !headers.is_chunked() && headers.get("Content-Length").is_none() {
            headers.set("Content-Length", &request.body.len().to_string());
        }
        let mut bytes = request.raw_head().into_bytes();
        let body = request.body.as_bytes();
        if request.headers.is_chunked() {
            bytes.extend(body.chunks(body.len() / 2 + 1).flat_map(chunk));
            bytes.extend(LAST_CHUNK);
        } else {
            bytes.extend(body);
        }
        self.has_sent_head = request.method == "HEAD";
        self.send_bytes(&bytes, deadline)
    }

    /// Sends exactly these bytes.
    pub fn send_bytes(&mut self, bytes: &[u8], deadline: &mut Deadline) -> Result<(), Error> {
        match self.socket.write(bytes, deadline) {
            // A server may refuse a request and close before reading it all. Its refusal still counts.
            Err(Error::HungUp) => Ok(()),
            outcome => outcome,
        }
    }

    /// Reads a response's status and headers, and leaves its body to be read. It skips any interim
    /// response, such as `100 Continue`.
    pub fn head(&mut self, deadline: &mut Deadline) -> Result<Response, Error> {
        loop {
            let response = self.socket.head(deadline, Response::parse_head)?;
            let body = match response.status {
                100 | 102..200 => continue,
                101 | 204 | 304 => Body::Ended,
                _ if self.has_sent_head => Body::Ended,
                _ => Body::announced_by(&response.headers)?.unwrap_or(Body::UntilClosed),
            };
            return self.socket.expect(body).map(|()| response);
        }
    }

    /// The next bytes of the body, as soon as there are any. It is `None` once the body has ended.
    pub fn next_piece(&mut self, deadline: &mut Deadline) -> Result<Option<Vec<u8>>, Error> {
        self.socket.next_piece(deadline)
    }

    /// The rest of the body. Bytes that are not UTF-8 become U+FFFD.
    pub fn body(&mut self, deadline: &mut Deadline) -> Result<String, Error> {
        let bytes = self.socket.whole_body(deadline)?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    /// Reads a whole response.
    pub fn response(&mut self, deadline: &mut Deadline) -> Result<Response, Error> {
        let head = self.head(deadline)?;
        let body = self.body(deadline)?;
        Ok(Response { body, ..head })
    }
}
