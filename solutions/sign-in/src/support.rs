//! The parts of the client that are not the lesson. You may change any of them.

// Each stage starts to use a few more of these.
#![allow(dead_code)]

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use ring::rand::{SecureRandom, SystemRandom};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::error::Error;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use ureq::http::{self, HeaderMap, Uri};
use ureq::tls::TlsConfig;
use ureq::{Agent, BodyReader};

const MAX_SILENCE: Duration = Duration::from_secs(60);
const MAX_BODY_BYTES: u64 = 16 << 20;

/// An error ends the call, and becomes its `error` line. Make one with `Err("why".into())`.
pub type Outcome<T> = Result<T, Box<dyn Error>>;

/// The parameters of a query or of a challenge, by name.
pub type Parameters = HashMap<String, String>;

/// The program's argument and its environment.
pub struct Settings {
    pub url: String,
    pub redirect_uri: String,
    pub client_metadata_url: Option<String>,
    pub registered_clients: Value,
}

impl Settings {
    pub fn read() -> Outcome<Settings> {
        let variable = |name| std::env::var(name).ok();
        let clients = variable("REGISTERED_CLIENTS").unwrap_or("{}".into());
        Ok(Settings {
            url: std::env::args().nth(1).ok_or("give URL, or `document`")?,
            redirect_uri: variable("REDIRECT_URI")
                .unwrap_or("http://127.0.0.1:8765/callback".into()),
            client_metadata_url: variable("CLIENT_METADATA_URL"),
            registered_clients: serde_json::from_str(&clients)
                .map_err(|error| format!("REGISTERED_CLIENTS is not JSON: {error}"))?,
        })
    }
}

/// Gives each call on stdin to `call`, and prints the text of its result, or else its error.
pub fn run_calls(mut call: impl FnMut(&str, &Value) -> Outcome<Value>) -> Outcome<()> {
    while let Some(line) = read_line()? {
        let line: Value = line.parse().unwrap_or_default();
        let Some(name) = line["name"].as_str() else {
            say(
                "error",
                json!("type a call as JSON, with a `name` and `arguments`"),
            );
            continue;
        };
        let arguments = line.get("arguments").cloned().unwrap_or(json!({}));
        match call(name, &arguments).and_then(|result| text_of(&result)) {
            Ok(text) => say("result", json!(text)),
            Err(error) => say("error", json!(error.to_string())),
        }
    }
    Ok(())
}

fn text_of(result: &Value) -> Outcome<String> {
    let pieces = result["content"].as_array();
    let pieces = pieces.ok_or("the result has no content")?.iter();
    let texts: Vec<&str> = pieces.filter_map(|piece| piece["text"].as_str()).collect();
    if result["isError"] == true {
        return Err(format!("the tool failed: {}", texts.join("\n")).into());
    }
    Ok(texts.join("\n"))
}

/// Prints one line for the user, such as `{"progress":2}`.
pub fn say(key: &str, value: Value) {
    println!("{}", json!({key: value}));
}

/// Puts a server's question to the user, and returns their answer.
pub fn ask(params: &Value) -> Outcome<Value> {
    say("ask", params.clone());
    let answer = read_line()?.ok_or("the user gave no answer")?;
    Ok(answer
        .parse()
        .map_err(|_| "the user's answer is not JSON")?)
}

fn read_line() -> Outcome<Option<String>> {
    for line in io::stdin().lines() {
        let line = line?;
        if !line.trim().is_empty() {
            // PowerShell may begin with a byte-order mark.
            return Ok(Some(line.trim_start_matches('\u{feff}').into()));
        }
    }
    Ok(None)
}

/// An HTTP response of any status. Its body is read as it arrives.
pub struct Response {
    pub status: u16,
    pub body: BufReader<BodyReader<'static>>,
    headers: HeaderMap,
}

impl Response {
    /// A header's value, which is empty if there is no such header.
    pub fn header(&self, name: &str) -> String {
        let values = self.headers.get_all(name).iter();
        let values: Vec<&str> = values.filter_map(|value| value.to_str().ok()).collect();
        values.join(", ")
    }

    /// Reads the whole body as JSON.
    pub fn json(self) -> Outcome<Value> {
        serde_json::from_reader(self.body)
            .map_err(|_| format!("the answer, with the status {}, is not JSON", self.status).into())
    }
}

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    #[allow(deprecated, reason = "the newer provider takes minutes to build")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(crypto);
    Agent::config_builder()
        .http_status_as_error(false)
        // ANSWER
        .max_redirects(0)
        // STARTER
        // // Redirects are left to the library for now. Stage 11 comes back to them.
        // END
        // A server may close an idle connection just as it is used again.
        .max_idle_connections(0)
        .timeout_per_read(Some(MAX_SILENCE))
        .tls_config(tls.build())
        .build()
        .into()
});

pub fn get(url: &str) -> Outcome<Response> {
    send(http::Request::get(url).body(())?)
}

pub fn post(url: &str, headers: &[(String, String)], body: &str) -> Outcome<Response> {
    let mut request = http::Request::post(url);
    for (name, value) in headers {
        request = request.header(name, value);
    }
    send(request.body(body)?)
}

/// One of the headers that [`post`] takes.
pub fn header(name: &str, value: &str) -> (String, String) {
    (name.into(), value.into())
}

fn send(request: http::Request<impl ureq::AsSendBody>) -> Outcome<Response> {
    let (head, body) = AGENT.run(request)?.into_parts();
    Ok(Response {
        status: head.status.as_u16(),
        body: BufReader::new(body.into_with_config().limit(MAX_BODY_BYTES).reader()),
        headers: head.headers,
    })
}

/// The parts of an address. For `http://127.0.0.1:4100/mcp` they are `http`, `127.0.0.1`,
/// `http://127.0.0.1:4100` and `/mcp`.
pub struct Url {
    pub scheme: String,
    pub host: String,
    pub origin: String,
    pub path: String,
}

impl Url {
    pub fn parse(address: &str) -> Outcome<Url> {
        let uri = address.parse::<Uri>().unwrap_or_default();
        let (Some(scheme), Some(authority)) = (uri.scheme(), uri.authority()) else {
            return Err(format!("{address:?} is not a web address").into());
        };
        Ok(Url {
            scheme: scheme.to_string(),
            host: authority.host().into(),
            origin: format!("{scheme}://{authority}"),
            path: uri.path().into(),
        })
    }
}

/// Encodes a query or a form, as in `a=1&b=x+y`.
pub fn encode_form(pairs: &[(&str, &str)]) -> String {
    let mut form = form_urlencoded::Serializer::new(String::new());
    form.extend_pairs(pairs).finish()
}

/// Encodes one value as a form would.
pub fn encode_value(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// The parameters of the `Bearer` challenge in a `WWW-Authenticate` header, by lower-case name.
pub fn bearer_challenge(header: &str) -> Parameters {
    let mut parameters = Parameters::new();
    let mut is_bearer = false;
    for item in split_at_commas(header) {
        let (before, value) = item.split_once('=').unwrap_or((&item, ""));
        let mut words: Vec<&str> = before.split_whitespace().collect();
        let name = words.pop_if(|_| item.contains('='));
        if let Some(scheme) = words.first() {
            is_bearer = scheme.eq_ignore_ascii_case("Bearer");
        }
        if let Some(name) = name.filter(|_| is_bearer) {
            parameters.insert(name.to_lowercase(), value.trim().into());
        }
    }
    parameters
}

/// Splits at each comma that is not in quotes, and removes the quotes.
fn split_at_commas(header: &str) -> Vec<String> {
    let mut items = Vec::new();
    let mut item = String::new();
    let mut is_quoted = false;
    let mut letters = header.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '"' => is_quoted = !is_quoted,
            '\\' if is_quoted => item.extend(letters.next()),
            ',' if !is_quoted => items.push(std::mem::take(&mut item)),
            _ => item.push(letter),
        }
    }
    items.push(item);
    items
}

/// Asks the user to open `address`, and waits until their browser comes to `redirect_uri`. Returns
/// the parameters that it brings, none of which has been checked.
pub fn open_in_browser(address: &str, redirect_uri: &str) -> Outcome<Parameters> {
    let own: Uri = redirect_uri.parse()?;
    let listener = TcpListener::bind(("127.0.0.1", own.port_u16().unwrap_or(80)))
        .map_err(|error| format!("cannot listen at {redirect_uri}: {error}"))?;
    say("open", json!(address));
    loop {
        let (mut browser, _) = listener.accept()?;
        // A browser also opens connections that it never uses, and asks for an icon.
        let Ok(target) = read_target(&browser) else {
            continue;
        };
        let (path, query) = target.split_once('?').unwrap_or((&target, ""));
        if path == own.path() {
            answer(&mut browser, "200 OK", "You can close this tab.");
            let pairs = form_urlencoded::parse(query.as_bytes());
            return Ok(pairs.into_owned().collect());
        }
        answer(&mut browser, "404 Not Found", "");
    }
}

/// Reads a request's head, and returns its path and query.
fn read_target(browser: &TcpStream) -> Outcome<String> {
    browser.set_read_timeout(Some(Duration::from_secs(2)))?;
    let mut lines = BufReader::new(browser.take(MAX_BODY_BYTES)).lines();
    let first = lines.next().ok_or("no request came")??;
    while !lines.next().ok_or("the request is cut short")??.is_empty() {}
    Ok(first.split(' ').nth(1).unwrap_or_default().into())
}

fn answer(browser: &mut TcpStream, status: &str, text: &str) {
    let headers = format!("Connection: close\r\nContent-Length: {}", text.len());
    // If the tab is closed already, the sign-in can still go on.
    let _ = browser.write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\n{text}").as_bytes());
}

/// 43 characters that nobody can guess.
pub fn random_text() -> String {
    let mut bytes = [0; 32];
    let filled = SystemRandom::new().fill(&mut bytes);
    filled.expect("the system has random numbers");
    base64url(&bytes)
}

pub fn sha256(text: &str) -> Vec<u8> {
    let digest = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
    digest.as_ref().into()
}

pub fn base64(bytes: &[u8]) -> String {
    STANDARD.encode(bytes)
}

/// Base64 with `-` and `_` in place of `+` and `/`, and with no `=` at the end.
pub fn base64url(bytes: &[u8]) -> String {
    URL_SAFE_NO_PAD.encode(bytes)
}
