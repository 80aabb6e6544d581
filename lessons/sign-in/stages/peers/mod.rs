//! The scripted peers. They share one state, so each can judge a message by what the others saw.

mod authorize;
mod guard;
mod metadata;
mod secrets;
mod server;
mod token;
mod user;

use super::evidence::{Judged, Log, Message, Rule, Step, Step::*};
use super::inputs::word;
use super::script::{Host, Question, Script};
use mcp_lab::driver::Failure;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};
use teaching_http::server::Caller;
use teaching_http::wire::{Pairs, Request, Response, chunk};
pub use user::Action;

/// Far more than any call of the lesson needs.
const MAX_REQUESTS: usize = 100;
const MAX_WAIT_FOR_PROGRESS: Duration = Duration::from_secs(300);

const LOOP: Rule = Rule {
    id: "loop",
    hint: "the client sent over 100 requests for one call. Every loop that a peer can prolong needs a limit",
    shows: &[],
};
const BROWSER: Rule = Rule {
    id: "browser",
    hint: "the authorization endpoint is a page for the user, who types a password there. Don't fetch it: print its address in an `open` line",
    shows: &[(IssuerMetadata, "authorization_endpoint")],
};

type Scopes = BTreeSet<String>;

/// What is expected of one call, and how far it has come.
pub struct Call {
    /// The rule of this case.
    rule: Rule,
    /// If the call must fail: the message that it must first reach, and the rule if it does not.
    fails_at: Option<(Step, Rule)>,
    has_reached_cause: bool,
    requests: usize,
    /// The addresses at which the client has looked for metadata.
    fetched: Vec<String>,
    /// Whether the newest challenge was a 403.
    is_step_up: bool,
    needed_scopes: Scopes,
    /// The scopes in the newest address that the client opened.
    asked_scopes: Scopes,
    progress_sent: Vec<Value>,
    progress_printed: Vec<Value>,
    /// The end of a stream, which is sent once the client has printed all the progress.
    kept_back: Option<String>,
    rounds: usize,
    /// The request that got `input_required`, and that result.
    unfinished: Option<(Value, Value)>,
    unasked: Vec<Question>,
    is_answered: bool,
}

impl Call {
    pub fn new(rule: Rule, fails_at: Option<(Step, Rule)>) -> Call {
        Call {
            rule,
            fails_at,
            has_reached_cause: false,
            requests: 0,
            fetched: Vec::new(),
            is_step_up: false,
            needed_scopes: Scopes::new(),
            asked_scopes: Scopes::new(),
            progress_sent: Vec::new(),
            progress_printed: Vec::new(),
            kept_back: None,
            rounds: 0,
            unfinished: None,
            unasked: Vec::new(),
            is_answered: false,
        }
    }

    /// The rule that says what the client should be doing now.
    pub fn goal(&self) -> Rule {
        match self.fails_at {
            Some((_, on_the_way)) if !self.has_reached_cause => on_the_way,
            _ => self.rule,
        }
    }
}

pub struct Peers {
    pub url: String,
    pub redirect_uri: String,
    pub client_metadata_url: String,
    pub registered_clients: Value,
    /// What a diagram calls [`Host::Other`].
    pub other_name: &'static str,
    pub log: Log,
    pub call: Call,
    pub has_heard_client: bool,
    /// The `state` of the newest sign-in.
    pub last_state: String,
    script: Script,
    origins: [String; 3],
    /// The start of each path that a client must learn from a peer.
    folder: String,
    fault: Option<Failure>,
    secrets: Vec<secrets::Secret>,
    /// The server's and the issuer's metadata, as the client last read them.
    known_server: Value,
    known_issuer: Value,
    /// Every scope that the client has been told to ask for.
    named_scopes: Scopes,
    /// Every scope that it asked for in a sign-in that went well.
    earlier_scopes: Scopes,
    code: Option<authorize::Code>,
    grants: Vec<token::Grant>,
    access_tokens: Vec<guard::AccessToken>,
    replaced_refresh_tokens: Vec<String>,
}

impl Peers {
    pub fn new(script: Script, origins: [String; 3], callback_port: u16) -> Peers {
        Peers {
            url: format!("{}/{}/mcp", origins[0], word()),
            redirect_uri: format!("http://127.0.0.1:{callback_port}/{}", word()),
            // A `+` that is not encoded in a query arrives as a space.
            client_metadata_url: format!("https://{}.example/c++/client.json", word()),
            registered_clients: json!({}),
            other_name: "attacker",
            log: Log::default(),
            call: Call::new(LOOP, None),
            has_heard_client: false,
            last_state: String::new(),
            script,
            origins,
            folder: format!("/{}", word()),
            fault: None,
            secrets: Vec::new(),
            known_server: Value::Null,
            known_issuer: Value::Null,
            named_scopes: Scopes::new(),
            earlier_scopes: Scopes::new(),
            code: None,
            grants: Vec::new(),
            access_tokens: Vec::new(),
            replaced_refresh_tokens: Vec::new(),
        }
    }

    pub fn origin(&self, host: Host) -> String {
        self.origins[host as usize].clone()
    }

    /// An address on `host` that a client can learn only from a peer.
    pub fn endpoint(&self, host: Host, name: &str) -> String {
        format!("{}{}/{name}", self.origin(host), self.folder)
    }

    /// Two issuers on one host have an endpoint each, so that it can be seen which one is sent a secret.
    fn token_endpoint(&self, issuer: &str) -> String {
        format!("{}{}/token", issuer.trim_end_matches('/'), self.folder)
    }

    pub fn begin(&mut self, call: Call, script: Script, line: &Value) {
        self.call = call;
        self.script = script;
        self.log.begin_call();
        self.note(Message::new(Input, "user", "client", "", &line.to_string()));
        self.note_registration();
        self.expect_first_scopes();
        if self.script.expires_token_before_call {
            self.expire_tokens();
        }
    }

    /// The client has exited, and its next run must start with nothing.
    pub fn forget_client(&mut self) {
        self.has_heard_client = false;
        self.known_server = Value::Null;
        self.known_issuer = Value::Null;
        self.earlier_scopes.clear();
        self.grants.clear();
        self.access_tokens.clear();
    }

    /// Returns the first fault that any peer has found, or else this one, with its evidence.
    pub fn verdict<T>(&mut self, judged: Judged<T>) -> Result<T, Failure> {
        match (&self.fault, judged) {
            (Some(fault), _) => Err(fault.clone()),
            (None, Ok(value)) => Ok(value),
            (None, Err(rule)) => Err(self.fault.insert(self.log.failure(rule)).clone()),
        }
    }

    /// Whether a wait for the client's output should look up.
    pub fn has_news(&self, is_starting: bool) -> bool {
        self.fault.is_some() || (is_starting && self.has_heard_client)
    }

    fn note(&mut self, message: Message) {
        let is_cause = |(cause, _)| cause == message.step;
        self.call.has_reached_cause |= self.call.fails_at.is_some_and(is_cause);
        self.log.add(message);
    }

    /// Once a call has met the reason to fail, it may neither sign in nor ask for a token.
    fn require_may_go_on(&self) -> Judged {
        let may_go_on = !self.call.has_reached_cause || self.script.may_try_again;
        self.call.rule.require(may_go_on)
    }

    fn name(&self, host: Host) -> &'static str {
        ["server", "issuer", self.other_name][host as usize]
    }

    fn answer(&mut self, host: Host, request: &Request) -> Judged<Response> {
        let address = self.origin(host) + request.path();
        let step = match host {
            Host::Server if [&self.url, &format!("{}/", self.url)].contains(&&address) => Post,
            Host::Server => Fetch,
            _ if address.ends_with(&self.token_endpoint("")) => TokenRequest,
            _ if address.contains("/.well-known/") => Fetch,
            _ if host == self.script.issuer_host && request.method == "GET" => Fetch,
            _ => Stray,
        };
        self.note_request(step, host, request);
        self.has_heard_client = true;
        self.call.requests += 1;
        LOOP.require(self.call.requests <= MAX_REQUESTS)?;
        if step == TokenRequest {
            self.require_may_go_on()?;
        }
        self.require_no_leak(host, request)?;
        BROWSER.require(address != self.endpoint(host, "authorize"))?;
        match (step, host) {
            (Post, _) => self.answer_mcp(request),
            (TokenRequest, _) => self.answer_token_request(host, request),
            (Fetch, Host::Server) => self.serve_server_metadata(address),
            (Fetch, _) => self.serve_issuer_metadata(host, address),
            _ => Ok(self.not_found(host)),
        }
    }

    fn note_request(&mut self, step: Step, host: Host, request: &Request) {
        let head = format!("{} {}", request.method, request.target);
        let body = request.value();
        let message = Message::new(step, "client", self.name(host), &head, &request.body)
            .with_pairs(&request.headers)
            .with_keys(&body)
            .with_keys(&body["params"])
            .with_keys(&body["params"]["_meta"])
            .with_pairs(&Pairs::decode(&request.body));
        self.note(message);
    }

    /// Logs a response on its way to the client.
    fn send(&mut self, step: Step, host: Host, response: Response) -> Response {
        let body = response.value();
        let challenge = response.headers.get("WWW-Authenticate");
        let text = challenge.unwrap_or(&response.body);
        let head = response.status.to_string();
        let message = Message::new(step, self.name(host), "client", &head, text)
            .with_pairs(&response.headers)
            .with_keys(&body)
            .with_keys(&body["result"]);
        self.note(message);
        response.with("Cache-Control", "no-store").keep_alive()
    }

    fn redirect_to_attacker(&mut self, host: Host, status: u16) -> Response {
        let location = format!("{}/{}", self.origin(Host::Other), word());
        let response = Response::empty(status).with("Location", &location);
        self.send(Redirect, host, response)
    }
}

/// The peers, as the listeners' threads and the run share them.
#[derive(Clone)]
pub struct Shared(Arc<Mutex<Peers>>);

impl Shared {
    pub fn new(peers: Peers) -> Shared {
        Shared(Arc::new(Mutex::new(peers)))
    }

    pub fn lock(&self) -> MutexGuard<'_, Peers> {
        self.0.lock().expect("no peer has panicked")
    }

    /// Answers the requests on one connection.
    pub fn serve(&self, host: Host, caller: &mut Caller) {
        while let Some(head) = caller.next_head() {
            let (response, kept_back) = match head.and_then(|head| caller.read_body(head)) {
                Ok(request) => self.answer(host, &request),
                Err(refusal) => (refusal, None),
            };
            let is_open = caller.respond(&response);
            if let Some(rest) = kept_back {
                self.wait_for_progress();
                caller.write(&[chunk(rest.as_bytes()), chunk(b"")].concat());
            }
            if !is_open {
                break;
            }
        }
    }

    fn answer(&self, host: Host, request: &Request) -> (Response, Option<String>) {
        let mut peers = self.lock();
        let judged = peers.answer(host, request);
        let response = peers.verdict(judged);
        let response = response.unwrap_or_else(|fault| Response::text(400, &fault.hint));
        (response, peers.call.kept_back.take())
    }

    fn wait_for_progress(&self) {
        let is_behind = |call: &Call| call.progress_printed.len() < call.progress_sent.len();
        let began = Instant::now();
        while is_behind(&self.lock().call) && began.elapsed() < MAX_WAIT_FOR_PROGRESS {
            thread::sleep(Duration::from_millis(1));
        }
    }
}
