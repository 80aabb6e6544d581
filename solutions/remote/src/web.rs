//! A small HTTP server that knows nothing of MCP. Each request has a connection and a thread.

use serde_json::Value;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

const MAX_REQUEST_BYTES: u64 = 1 << 20;
const PATIENCE: Duration = Duration::from_secs(30);

/// One request, and the means to answer it. Call either `reply`, or `start` and then `write`.
pub struct Exchange {
    /// HTTP's method, such as `POST`.
    pub method: String,
    /// The path, such as `/mcp`, without any query.
    pub path: String,
    pub body: Vec<u8>,
    headers: Vec<(String, String)>,
    socket: TcpStream,
}

impl Exchange {
    /// Returns the value of a header. The case of its name doesn't matter.
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.headers.iter();
        let (_, value) = headers.find(|(own, _)| own.eq_ignore_ascii_case(name))?;
        Some(value)
    }

    /// Sends a whole response, with a body of JSON or with none.
    pub fn reply(&self, status: u16, body: Option<&Value>, headers: &[(&str, &str)]) {
        let text = body.map(Value::to_string).unwrap_or_default();
        let length = text.len().to_string();
        let mut headers = headers.to_vec();
        headers.push(("Content-Length", &length));
        headers.extend(body.map(|_| ("Content-Type", "application/json")));
        self.write(&(head(status, &headers) + &text));
    }

    /// Starts a response with the status 200. Its body ends when your handler returns.
    pub fn start(&self, headers: &[(&str, &str)]) {
        self.write(&head(200, headers));
    }

    /// Sends more of the body at once. Returns false if the client has gone.
    pub fn write(&self, text: &str) -> bool {
        (&self.socket).write_all(text.as_bytes()).is_ok()
    }
}

fn head(status: u16, headers: &[(&str, &str)]) -> String {
    let mut head = format!("HTTP/1.1 {status} \r\nConnection: close\r\n");
    for (name, value) in headers {
        head += &format!("{name}: {value}\r\n");
    }
    head + "\r\n"
}

/// Listens on this machine alone, and calls `handle` for each request.
pub fn serve(port: u16, handle: fn(&Exchange)) {
    let listener = TcpListener::bind(("127.0.0.1", port))
        .unwrap_or_else(|error| panic!("cannot listen on port {port}: {error}. Set PORT"));
    println!("Listening on http://127.0.0.1:{port}");
    for socket in listener.incoming().flatten() {
        thread::spawn(move || match read_request(&socket) {
            Some(exchange) => handle(&exchange),
            None => _ = (&socket).write_all(head(400, &[]).as_bytes()),
        });
    }
}

/// Reads a request whose body, if it has one, comes with a `Content-Length`.
fn read_request(socket: &TcpStream) -> Option<Exchange> {
    socket.set_nodelay(true).ok()?;
    socket.set_read_timeout(Some(PATIENCE)).ok()?;
    socket.set_write_timeout(Some(PATIENCE)).ok()?;
    let mut reader = BufReader::new(socket.take(MAX_REQUEST_BYTES));
    let mut bytes = Vec::new();
    // The headers end at a line that has only "\r\n".
    while reader.read_until(b'\n', &mut bytes).ok()? > 2 {}
    let mut headers = [httparse::EMPTY_HEADER; 100];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(&bytes).ok().filter(|end| end.is_complete())?;
    let as_texts = |header: &httparse::Header| {
        let value = String::from_utf8_lossy(header.value);
        (header.name.to_string(), value.into_owned())
    };
    let mut exchange = Exchange {
        method: request.method?.into(),
        path: request.path?.split('?').next()?.into(),
        body: Vec::new(),
        headers: request.headers.iter().map(as_texts).collect(),
        socket: socket.try_clone().ok()?,
    };
    let length = exchange.header("Content-Length").unwrap_or("0");
    let mut body = reader.take(length.parse().ok()?);
    body.read_to_end(&mut exchange.body).ok()?;
    (body.limit() == 0).then_some(exchange)
}
