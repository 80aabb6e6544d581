//! HTTP/1.1 requests and responses. Each connection carries one of each.
//!
//! `httparse` reads them. They are written by hand, because the lesson shows their exact bytes.

use serde_json::Value;
use std::io::{self, BufRead, Read};

const MAX_HEAD_BYTES: u64 = 64 * 1024;
const MAX_HEADERS: usize = 100;
pub const MAX_BODY_BYTES: u64 = 1 << 20;

/// Headers, or the parameters of a query or a form, in the order in which they came.
#[derive(Clone, Default)]
pub struct Pairs(pub Vec<(String, String)>);

impl Pairs {
    pub fn of(pairs: &[(&str, &str)]) -> Pairs {
        Pairs(pairs.iter().map(|&(k, v)| (k.into(), v.into())).collect())
    }

    pub fn decode(form: &str) -> Pairs {
        Pairs(
            form_urlencoded::parse(form.as_bytes())
                .into_owned()
                .collect(),
        )
    }

    pub fn encode(&self) -> String {
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.extend_pairs(&self.0).finish()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let found = self.0.iter().find(|(k, _)| k.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(k, _)| !k.eq_ignore_ascii_case(name));
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.remove(name);
        self.0.push((name.into(), value.into()));
    }

    /// A header that comes twice is one header, with a comma between its values.
    fn of_headers(headers: &[httparse::Header]) -> Pairs {
        let mut pairs = Pairs::default();
        for header in headers {
            let value = String::from_utf8_lossy(header.value);
            let joined = pairs.get(header.name).map(|old| format!("{old}, {value}"));
            pairs.set(header.name, joined.as_deref().unwrap_or(&value));
        }
        pairs
    }

    fn as_headers(&self) -> String {
        self.0
            .iter()
            .map(|(k, v)| format!("{k}: {v}\r\n"))
            .collect()
    }
}

#[derive(Clone, Default)]
pub struct Request {
    pub method: String,
    /// The path, and any query.
    pub target: String,
    pub headers: Pairs,
    pub body: String,
}

impl Request {
    pub fn get() -> Request {
        Request {
            method: "GET".into(),
            ..Request::default()
        }
    }

    pub fn post(content_type: &str, body: String) -> Request {
        Request {
            method: "POST".into(),
            target: String::new(),
            headers: Pairs::of(&[("Content-Type", content_type)]),
            body,
        }
    }

    pub fn form(form: &Pairs) -> Request {
        Request::post("application/x-www-form-urlencoded", form.encode())
    }

    pub fn with(mut self, name: &str, value: &str) -> Request {
        self.headers.set(name, value);
        self
    }

    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap_or_default()
    }

    /// The sender's name for itself. It is used only in the log, and no check relies on it.
    pub fn sender(&self) -> &str {
        self.headers.get("User-Agent").unwrap_or_default()
    }

    /// Reads a request. If it cannot be read, the error is the response to send.
    pub fn read(stream: &mut impl BufRead) -> Result<Request, Response> {
        let bad = |why: &dyn ToString| Response::text(400, &why.to_string());
        let head = read_head(stream).map_err(|error| bad(&error))?;
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut parsed = httparse::Request::new(&mut headers);
        parsed.parse(&head).map_err(|error| bad(&error))?;
        let headers = Pairs::of_headers(parsed.headers);
        if headers.get("Transfer-Encoding").is_some() {
            return Err(Response::text(411, "send the body with a Content-Length"));
        }
        let length = headers.get("Content-Length").unwrap_or("0").parse();
        let length: u64 = length.map_err(|_| bad(&"Content-Length is not a number"))?;
        if length > MAX_BODY_BYTES {
            let limit = format!("a body may have at most {MAX_BODY_BYTES} bytes");
            return Err(Response::text(413, &limit));
        }
        Ok(Request {
            method: parsed.method.unwrap_or_default().into(),
            target: parsed.path.unwrap_or_default().into(),
            body: io::read_to_string(stream.take(length)).map_err(|error| bad(&error))?,
            headers,
        })
    }

    pub fn raw(&self) -> String {
        let method = &self.method;
        let target = &self.target;
        let headers = self.headers.as_headers();
        format!("{method} {target} HTTP/1.1\r\n{headers}\r\n{}", self.body)
    }
}

#[derive(Clone)]
pub struct Response {
    pub status: u16,
    pub headers: Pairs,
    pub body: String,
    /// Whether filler follows the body until the client hangs up.
    pub is_endless: bool,
}

impl Response {
    pub fn empty(status: u16) -> Response {
        Response {
            status,
            headers: Pairs::of(&[("Connection", "close"), ("Content-Length", "0")]),
            body: String::new(),
            is_endless: false,
        }
    }

    pub fn text(status: u16, text: &str) -> Response {
        Response::of(status, "text/plain; charset=utf-8", format!("{text}\n"))
    }

    pub fn json(status: u16, value: &Value) -> Response {
        Response::of(status, "application/json", value.to_string())
    }

    /// An event stream. It has no length, and ends when the connection does.
    pub fn events(body: String) -> Response {
        let mut response = Response::of(200, "text/event-stream", body);
        response.headers.remove("Content-Length");
        response.with("X-Accel-Buffering", "no")
    }

    pub fn redirect(to: &str, query: &Pairs) -> Response {
        let mark = if to.contains('?') { '&' } else { '?' };
        Response::empty(302).with("Location", &format!("{to}{mark}{}", query.encode()))
    }

    fn of(status: u16, content_type: &str, body: String) -> Response {
        let response = Response::empty(status)
            .with("Content-Type", content_type)
            .with("Content-Length", &body.len().to_string());
        Response { body, ..response }
    }

    pub fn with(mut self, name: &str, value: &str) -> Response {
        self.headers.set(name, value);
        self
    }

    pub fn is_stream(&self) -> bool {
        self.headers.get("Content-Type") == Some("text/event-stream")
    }

    /// The body as JSON, or null if it is not JSON.
    pub fn value(&self) -> Value {
        self.body.parse().unwrap_or_default()
    }

    /// Reads the status and the headers, and leaves the body in `stream`.
    pub fn read_head(stream: &mut impl BufRead) -> io::Result<Response> {
        let head = read_head(stream)?;
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut parsed = httparse::Response::new(&mut headers);
        parsed.parse(&head).map_err(io::Error::other)?;
        Ok(Response {
            headers: Pairs::of_headers(parsed.headers),
            ..Response::empty(parsed.code.unwrap_or_default())
        })
    }

    pub fn raw(&self) -> String {
        let known = http::StatusCode::from_u16(self.status).ok();
        let reason = known.and_then(|status| status.canonical_reason());
        let status = self.status;
        let reason = reason.unwrap_or("");
        let headers = self.headers.as_headers();
        format!("HTTP/1.1 {status} {reason}\r\n{headers}\r\n{}", self.body)
    }
}

fn read_head(stream: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut stream = stream.take(MAX_HEAD_BYTES);
    let mut head = Vec::new();
    while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
        if stream.read_until(b'\n', &mut head)? == 0 {
            let problem = format!("the headers are cut short, or over {MAX_HEAD_BYTES} bytes");
            return Err(io::Error::other(problem));
        }
    }
    Ok(head)
}
