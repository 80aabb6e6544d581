//! Starts the learner's program, and draws the words and numbers that it is sent.

use super::Verdict;
use super::client::Client;
use fastrand::Rng;
use mcp_lab::driver;
use std::cell::RefCell;
use std::rc::Rc;
use teaching_http::issuer::Issuer;
use teaching_http::listening::Listening;
use teaching_http::token::random_text;

pub const READ: &str = "abacus:read";
pub const WRITE: &str = "abacus:write";
pub const BOTH_SCOPES: &str = "abacus:read abacus:write";

thread_local! {
    static RNG: RefCell<Rng> = RefCell::new(Rng::with_seed(driver::seed()));
}

/// Returns eight letters, which can be the name of a tally.
pub fn word() -> String {
    RNG.with_borrow_mut(|rng| (0..8).map(|_| rng.lowercase()).collect())
}

/// Returns a number that is small enough to be an argument, and is neither 0 nor 1.
pub fn number() -> u64 {
    RNG.with_borrow_mut(|rng| rng.u64(2..=999))
}

/// What the environment tells a server. Copies of one server are started from one `Setup`.
#[derive(Clone)]
pub struct Setup {
    /// The host of a public URL. Nothing ever contacts it.
    pub public_host: Option<String>,
    pub secret: Option<String>,
    pub state_seconds: Option<u64>,
    pub issuer: Option<Rc<Issuer>>,
    /// The ports of other servers of ours, which a right program has no reason to visit.
    pub other_ports: Vec<u16>,
    data: String,
}

impl Setup {
    /// A server with an empty data folder, a secret of its own and no issuer.
    pub fn new() -> Setup {
        let data = driver::folder().join(format!("data-{}", random_text()));
        std::fs::create_dir(&data).expect("the scratch folder can be written");
        Setup {
            public_host: None,
            secret: Some(random_text()),
            state_seconds: None,
            issuer: None,
            other_ports: Vec::new(),
            data: data.display().to_string(),
        }
    }

    pub fn with_public_url(mut self) -> Setup {
        self.public_host = Some(format!("{}.example", word()));
        self
    }

    pub fn with_issuer(mut self) -> Setup {
        self.issuer = Some(Rc::new(Issuer::start()));
        self
    }

    pub fn start(&self) -> Verdict<Server> {
        self.start_as("server")
    }

    /// Starts a server that has this name in a failure's diagram.
    pub fn start_as(&self, name: &'static str) -> Verdict<Server> {
        let issuer = self.issuer.as_ref();
        let mut connects = self.other_ports.clone();
        connects.extend(issuer.map(|issuer| issuer.port()));
        let listening = Listening::start(&connects, |port| {
            let host = self.public_host.as_ref();
            let seconds = self.state_seconds.map(|seconds| seconds.to_string());
            let variables = [
                ("PORT", Some(port.to_string())),
                ("ABACUS_URL", host.map(|host| format!("https://{host}/mcp"))),
                ("ABACUS_DATA", Some(self.data.clone())),
                ("ABACUS_SECRET", self.secret.clone()),
                ("ABACUS_STATE_SECONDS", seconds),
                ("ABACUS_ISSUER", issuer.map(|issuer| issuer.url.clone())),
            ];
            // A learner's program inherits the variables that they set to try it by hand. Those are
            // overridden with an empty text, which counts as not set.
            let is_needed = |name: &str| std::env::var_os(name).is_some();
            let given = variables.into_iter().filter_map(|(name, value)| {
                let value = value.or_else(|| is_needed(name).then(String::new))?;
                Some((name.to_string(), value))
            });
            (Vec::new(), given.collect())
        })?;
        Ok(Server {
            name,
            listening,
            setup: self.clone(),
        })
    }
}

/// The learner's program, running. Dropping it kills it.
pub struct Server {
    pub name: &'static str,
    pub listening: Listening,
    pub setup: Setup,
}

impl Server {
    pub fn port(&self) -> u16 {
        self.listening.port
    }

    /// The start of `ABACUS_URL`, or of its default.
    pub fn origin(&self) -> String {
        match &self.setup.public_host {
            Some(host) => format!("https://{host}"),
            None => format!("http://127.0.0.1:{}", self.port()),
        }
    }

    pub fn url(&self) -> String {
        format!("{}/mcp", self.origin())
    }

    pub fn issuer(&self) -> &Issuer {
        self.setup.issuer.as_ref().expect("it has an issuer")
    }

    /// A client that has no token.
    pub fn client(&self) -> Client<'_> {
        Client::new(self)
    }

    /// A client that has a new token for this user, with both scopes.
    pub fn user(&self, user: &str) -> Client<'_> {
        let token = self.issuer().token(user, &self.url(), BOTH_SCOPES);
        self.client().with_token(token, &format!("as {user}"))
    }
}
