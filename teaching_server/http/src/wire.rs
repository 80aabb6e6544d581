//! HTTP/1.1 requests and responses.
//!
//! `httparse` reads them. They are written by hand, because the lessons show their exact bytes.

use httparse::{ParserConfig, Status};
use protocol::wire::http::Head;
use serde_json::Value;

const MAX_HEADERS: usize = 100;
pub(crate) const LAST_CHUNK: &[u8] = b"0\r\n\r\n";

/// Headers, or the parameters of a query or a form, in the order in which they came.
#[derive(Clone, Debug, Default)]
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

    /// Every value whose name is exactly this, for a query or a form in which case and repeats matter.
    pub fn all(&self, name: &str) -> Vec<&str> {
        let found = self.0.iter().filter(|(k, _)| k == name);
        found.map(|(_, value)| value.as_str()).collect()
    }

    /// Whether `item` is one of the items, between commas, of the header `name`.
    pub fn lists(&self, name: &str, item: &str) -> bool {
        let mut items = self.get(name).unwrap_or_default().split(',');
        items.any(|own| own.trim().eq_ignore_ascii_case(item))
    }

    pub(crate) fn is_chunked(&self) -> bool {
        let coding = self.get("Transfer-Encoding");
        coding.is_some_and(|coding| coding.eq_ignore_ascii_case("chunked"))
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
            // An old server may fold a long value onto further lines.
            let value = String::from_utf8_lossy(header.value).replace(['\r', '\n'], " ");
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

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub method: String,
    /// The path, and any query.
    pub target: String,
    pub headers: Pairs,
    pub body: String,
}

impl Request {
    pub fn new(method: &str, target: &str) -> Request {
        Request {
            method: method.into(),
            target: target.into(),
            ..Request::default()
        }
    }

    pub fn get() -> Request {
        Request::new("GET", "/")
    }

    pub fn post(content_type: &str, body: String) -> Request {
        Request {
            method: "POST".into(),
            target: "/".into(),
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

    pub fn at(mut self, target: &str) -> Request {
        self.target = target.into();
        self
    }

    pub fn with_token(self, token: &str) -> Request {
        self.with("Authorization", &format!("Bearer {token}"))
    }

    /// Has the body sent in two chunks, with no `Content-Length`.
    pub fn chunked(self) -> Request {
        self.with("Transfer-Encoding", "chunked")
    }

    /// The bearer token in its `Authorization` header.
    pub fn token(&self) -> Option<&str> {
        let (scheme, token) = self.headers.get("Authorization")?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("Bearer").then(|| token.trim())
    }

    pub fn query(&self) -> Pairs {
        Pairs::decode(self.target.split_once('?').unwrap_or_default().1)
    }

    /// The body as JSON, or null if it is not JSON.
    pub fn value(&self) -> Value {
        self.body.parse().unwrap_or_default()
    }

    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap_or_default()
    }

    /// The sender's name for itself. It is used only in the log, and no check relies on it.
    pub fn sender(&self) -> &str {
        self.headers.get("User-Agent").unwrap_or_default()
    }

    /// Parses a request's head, and says whether it is in HTTP/1.0.
    pub(crate) fn parse_head(bytes: &[u8]) -> httparse::Result<(usize, (Request, bool))> {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut parsed = httparse::Request::new(&mut headers);
        let Status::Complete(length) = parsed.parse(bytes)? else {
            return Ok(Status::Partial);
        };
        let mut target = parsed.path.unwrap_or_default();
        // A server must also accept a whole URL, which is what a client would send to a proxy.
        if let Some(rest) = target.strip_prefix("http://") {
            target = rest.find('/').map_or("/", |start| &rest[start..]);
        }
        let request = Request {
            headers: Pairs::of_headers(parsed.headers),
            ..Request::new(parsed.method.unwrap_or_default(), target)
        };
        let is_http_1_0 = parsed.version == Some(0);
        Ok(Status::Complete((length, (request, is_http_1_0))))
    }

    /// The first line and the headers, with the blank line after them.
    pub fn raw_head(&self) -> String {
        let method = &self.method;
        let target = &self.target;
        let headers = self.headers.as_headers();
        format!("{method} {target} HTTP/1.1\r\n{headers}\r\n")
    }

    /// The head and the body, as a person would read them: the body is never in chunks.
    pub fn raw(&self) -> String {
        self.raw_head() + &self.body
    }
}

/// What a server does when it has sent a response's body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// It ends the body as its headers promise.
    Whole,
    /// It leaves the body open, and waits for the client to hang up.
    Held,
    /// It closes the connection, with no last chunk.
    CutShort,
    /// It sends filler until the client hangs up.
    Endless,
}

#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    pub headers: Pairs,
    pub body: String,
    pub ending: Ending,
    pub is_http_1_0: bool,
    /// How many bytes of the body are sent at a time.
    pub piece_bytes: usize,
}

impl Response {
    pub fn empty(status: u16) -> Response {
        Response {
            status,
            headers: Pairs::of(&[("Connection", "close"), ("Content-Length", "0")]),
            body: String::new(),
            ending: Ending::Whole,
            is_http_1_0: false,
            piece_bytes: usize::MAX,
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

    pub fn of(status: u16, content_type: &str, body: String) -> Response {
        let response = Response::empty(status)
            .with("Content-Type", content_type)
            .with("Content-Length", &body.len().to_string());
        Response { body, ..response }
    }

    pub fn with(mut self, name: &str, value: &str) -> Response {
        self.headers.set(name, value);
        self
    }

    /// Has the body sent in chunks, with no `Content-Length`.
    pub fn chunked(mut self) -> Response {
        self.headers.remove("Content-Length");
        self.with("Transfer-Encoding", "chunked")
    }

    /// Leaves the connection open for another request, if the body has a length or is in chunks.
    pub fn keep_alive(mut self) -> Response {
        self.headers.remove("Connection");
        self
    }

    /// Answers as an old server does, whose body ends when the connection closes.
    pub fn in_http_1_0(mut self) -> Response {
        for name in ["Connection", "Content-Length", "Transfer-Encoding"] {
            self.headers.remove(name);
        }
        self.is_http_1_0 = true;
        self
    }

    /// Has the body sent so many bytes at a time, with a millisecond between the pieces.
    pub fn in_pieces(mut self, bytes: usize) -> Response {
        self.piece_bytes = bytes.max(1);
        self
    }

    pub fn ending(self, ending: Ending) -> Response {
        Response { ending, ..self }
    }

    pub fn is_stream(&self) -> bool {
        self.head().is_stream()
    }

    /// What the rules in `mcp_lab_protocol::wire` take.
    pub fn head(&self) -> Head {
        Head {
            status: self.status,
            headers: self.headers.0.clone(),
        }
    }

    /// The body as JSON, or null if it is not JSON.
    pub fn value(&self) -> Value {
        self.body.parse().unwrap_or_default()
    }

    pub(crate) fn parse_head(bytes: &[u8]) -> httparse::Result<(usize, Response)> {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut parsed = httparse::Response::new(&mut headers);
        let progress = ParserConfig::default()
            .allow_obsolete_multiline_headers_in_responses(true)
            .parse_response(&mut parsed, bytes)?;
        let Status::Complete(length) = progress else {
            return Ok(Status::Partial);
        };
        let response = Response {
            headers: Pairs::of_headers(parsed.headers),
            is_http_1_0: parsed.version == Some(0),
            ..Response::empty(parsed.code.unwrap_or_default())
        };
        Ok(Status::Complete((length, response)))
    }

    /// The first line and the headers, with the blank line after them.
    pub fn raw_head(&self) -> String {
        let known = http::StatusCode::from_u16(self.status).ok();
        let reason = known.and_then(|status| status.canonical_reason());
        let version = if self.is_http_1_0 { "1.0" } else { "1.1" };
        let status = self.status;
        let reason = reason.unwrap_or("");
        let headers = self.headers.as_headers();
        format!("HTTP/{version} {status} {reason}\r\n{headers}\r\n")
    }

    /// The head and the body, as a person would read them: the body is never in chunks.
    pub fn raw(&self) -> String {
        self.raw_head() + &self.body
    }
}

/// Some bytes of a body, as one chunk.
pub fn chunk(piece: &[u8]) -> Vec<u8> {
    let size = format!("{:x}\r\n", piece.len());
    [size.as_bytes(), piece, b"\r\n"].concat()
}
