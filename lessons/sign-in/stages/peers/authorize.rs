//! The issuer's authorization endpoint. The browser's visit to it is scripted, and crosses no socket.

use super::super::evidence::{Judged, Message, Rule, Step::*};
use super::super::script::{Consent, Host};
use super::guard::scopes_in;
use super::metadata::READ_AGAIN;
use super::secrets::Kind;
use super::token::{Grant, MAX_NEW_TOKENS, RETRIES};
use super::{Peers, Scopes};
use std::collections::BTreeSet;
use std::sync::Mutex;
use teaching_http::wire::Pairs;

const MIN_STATE_CHARS: usize = 16;
/// The length of a SHA-256 digest in Base64 with no padding.
const CHALLENGE_CHARS: usize = 43;

/// Every `state` and `code_challenge` so far. It outlives a run, which shows up a fixed seed.
static USED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

const ENDPOINT: Rule = Rule {
    id: "endpoint",
    hint: "the address to open is the issuer's `authorization_endpoint`. If that has a query already, keep it, and add your own parameters after an `&`",
    shows: &[(IssuerMetadata, "authorization_endpoint"), (Open, "")],
};
const NEEDLESS: Rule = Rule {
    id: "needless-sign-in",
    hint: "the client sent the user to sign in again, while it has a token that the server takes. Keep the token between calls",
    shows: &[(Tokens, "access_token"), (Input, "")],
};
const REFRESH_FIRST: Rule = Rule {
    id: "refresh-first",
    hint: "the client has a refresh token, so it need not trouble the user after a 401. If an answer brings no new refresh token, the old one is still good",
    shows: &[(Tokens, "refresh_token"), (Challenge, "")],
};
const QUERY: Rule = Rule {
    id: "query",
    hint: "the query has `response_type=code`. Each parameter comes once, and is encoded as in a form, so the address has no space in it",
    shows: &[(Open, "")],
};
const CLIENT_ID: Rule = Rule {
    id: "client-id",
    hint: "no key of REGISTERED_CLIENTS is exactly this issuer's name, though one may differ only by a `/` or in length. So the `client_id` is CLIENT_METADATA_URL. If a `+` in it has become a space, encode it as in a form",
    shows: &[(IssuerMetadata, "issuer"), (Open, "client_id")],
};
const REGISTERED_ID: Rule = Rule {
    id: "registered-id",
    hint: "REGISTERED_CLIENTS has an entry under exactly this issuer's name, so `client_id` is the one in that entry",
    shows: &[
        (Registration, ""),
        (IssuerMetadata, "issuer"),
        (Open, "client_id"),
    ],
};
const USES_CODE: Rule = Rule {
    id: "uses-code",
    hint: "the user has signed in, and the client sent them back without using the `code`. Post it to the `token_endpoint`, and you get a token",
    shows: &[(Callback, "code")],
};
const REDIRECT_URI: Rule = Rule {
    id: "redirect-uri",
    hint: "`redirect_uri` is exactly REDIRECT_URI. The issuer sends a code to no other address",
    shows: &[(Open, "redirect_uri")],
};
const STATE: Rule = Rule {
    id: "state",
    hint: "`state` is a random text of at least 16 characters",
    shows: &[(Open, "state")],
};
const FRESH_STATE: Rule = Rule {
    id: "fresh-state",
    hint: "this `state` was used before, in this run or an earlier one. Draw a new one for each sign-in, from the system's random numbers",
    shows: &[(Open, "state"), (Open, "state")],
};
const PKCE: Rule = Rule {
    id: "pkce",
    hint: "`code_challenge_method` is S256, and `code_challenge` is the verifier's SHA-256 in base64url: 43 characters, with no `+`, `/` or `=`",
    shows: &[(Open, "code_challenge_method code_challenge")],
};
const FRESH_VERIFIER: Rule = Rule {
    id: "fresh-verifier",
    hint: "this `code_challenge` was used before, in this run or an earlier one. Draw a new verifier for each sign-in, from the system's random numbers",
    shows: &[(Open, "code_challenge"), (Open, "code_challenge")],
};
const RESOURCE: Rule = Rule {
    id: "resource",
    hint: "`resource` says which server the token is for. Send the one in the server's metadata",
    shows: &[(ServerMetadata, "resource"), (Open, "resource")],
};
const SCOPE: Rule = Rule {
    id: "scope",
    hint: "ask for the challenge's `scope`, or else for the server's `scopes_supported`, and for no more. With neither, leave `scope` out. Add `offline_access` only if the issuer lists it",
    shows: &[
        (Challenge, ""),
        (ServerMetadata, "scopes_supported"),
        (Open, "scope"),
    ],
};
const EARLIER_SCOPES: Rule = Rule {
    id: "earlier-scopes",
    hint: "the new token replaces the old one. So after a 403 or a 401, ask for the scopes that are needed now, and also for every scope that you asked for in this run's earlier sign-ins",
    shows: &[(Open, "scope"), (Challenge, ""), (Open, "scope")],
};

/// A code that has not been exchanged yet.
pub struct Code {
    pub text: String,
    pub challenge: String,
    /// The address that the client printed, which anyone may have seen.
    pub address: String,
    pub grant: Grant,
}

fn split(address: &str) -> (&str, Pairs) {
    let (base, query) = address.split_once('?').unwrap_or((address, ""));
    (base, Pairs::decode(query))
}

/// The value of a parameter that comes exactly once. Any other is empty.
pub fn only<'a>(pairs: &'a Pairs, name: &str) -> &'a str {
    match pairs.all(name)[..] {
        [value] => value,
        _ => "",
    }
}

pub fn has_repeat(pairs: &Pairs) -> bool {
    pairs.0.iter().any(|(name, _)| pairs.all(name).len() > 1)
}

impl Peers {
    pub(super) fn note_open(&mut self, address: &str) {
        let message = Message::new(Open, "client", "browser", "open", address);
        self.note(message.with_pairs(&split(address).1));
    }

    /// Judges the address that the client printed. Returns what the browser then asks of the client.
    pub(super) fn open(&mut self, address: &str) -> Judged<String> {
        self.require_may_go_on()?;
        USES_CODE.require(!self.log.has(Callback) || self.log.has(TokenRequest))?;
        RETRIES.require(self.log.count(Open) <= MAX_NEW_TOKENS)?;
        if !self.call.is_step_up {
            NEEDLESS.require(!self.has_live_token())?;
            REFRESH_FIRST.require(!self.can_refresh() || self.log.has(TokenRequest))?;
        }
        READ_AGAIN.require(self.knows_both_documents())?;
        let (base, query) = split(address);
        let endpoint = self.known_issuer["authorization_endpoint"].as_str();
        let (own_base, own_query) = split(endpoint.unwrap_or_default());
        ENDPOINT
            .require(base == own_base && own_query.0.iter().all(|own| query.0.contains(own)))?;
        if self.script.judges_query {
            QUERY.require(!address.contains(' ') && !has_repeat(&query))?;
            self.judge_query(&query)?;
        }

        let mut callback = self.consent(address, &query);
        (self.script.tamper)(&mut callback);
        let path = &self.redirect_uri[self.redirect_uri.rfind('/').unwrap_or(0)..];
        let target = format!("{path}?{}", callback.encode());
        let head = format!("GET {path}");
        let message = Message::new(Callback, "browser", "client", &head, &callback.encode());
        self.note(message.with_pairs(&callback));
        Ok(target)
    }

    fn judge_query(&mut self, query: &Pairs) -> Judged {
        let field = |name| only(query, name);
        let is_new = |name| {
            USED.lock()
                .unwrap()
                .insert(format!("{name}={}", field(name)))
        };
        QUERY.require(field("response_type") == "code")?;
        let id_rule = if self.log.has(Registration) {
            REGISTERED_ID
        } else {
            CLIENT_ID
        };
        id_rule.require(field("client_id") == self.identity().id)?;
        REDIRECT_URI.require(field("redirect_uri") == self.redirect_uri)?;
        STATE.require(field("state").chars().count() >= MIN_STATE_CHARS)?;
        FRESH_STATE.require(is_new("state"))?;
        let challenge = field("code_challenge");
        let is_digit = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        PKCE.require(field("code_challenge_method") == "S256")?;
        PKCE.require(challenge.len() == CHALLENGE_CHARS && challenge.chars().all(is_digit))?;
        FRESH_VERIFIER.require(is_new("code_challenge"))?;
        let resource = field("resource");
        RESOURCE.require(self.known_server["resource"] == resource || self.url == resource)?;
        SCOPE.require(query.all("scope") != [""])?;
        self.judge_scopes(scopes_in(field("scope")))
    }

    fn judge_scopes(&mut self, mut asked: Scopes) -> Judged {
        let listed = self.known_issuer["scopes_supported"].as_array();
        if listed.is_some_and(|scopes| scopes.contains(&"offline_access".into())) {
            asked.remove("offline_access");
        }
        let needed = &self.call.needed_scopes;
        EARLIER_SCOPES.require(!self.call.is_step_up || needed.is_subset(&asked))?;
        SCOPE.require(needed.is_subset(&asked) && asked.is_subset(&self.named_scopes))?;
        EARLIER_SCOPES.require(self.earlier_scopes.is_subset(&asked))?;
        self.call.asked_scopes = asked;
        Ok(())
    }

    /// The user signs in, and the issuer makes the parameters that the browser takes back.
    fn consent(&mut self, address: &str, query: &Pairs) -> Pairs {
        let (host, issuer) = match self.script.is_mix_up {
            true => (Host::Issuer, self.origin(Host::Issuer)),
            false => (self.script.issuer_host, self.issuer()),
        };
        let words = "the user signs in";
        self.note(Message::new(
            Authorize,
            "browser",
            self.name(host),
            "",
            words,
        ));
        let mut callback = Pairs::default();
        match self.script.consent.clone() {
            Consent::Denied => callback.set("error", "access_denied"),
            Consent::ForgedError => {
                callback.set("error", &self.new_secret(Kind::Lure, &issuer));
                callback.set("error_description", &self.new_secret(Kind::Lure, &issuer));
            }
            consent => {
                let scopes = match consent {
                    Consent::Only(scope) => scopes_in(&scope),
                    _ => scopes_in(only(query, "scope")),
                };
                let code = Code {
                    text: self.new_secret(Kind::Code, &issuer),
                    challenge: only(query, "code_challenge").into(),
                    address: address.into(),
                    grant: Grant {
                        issuer: issuer.clone(),
                        client: self.identity(),
                        resource: only(query, "resource").into(),
                        scopes,
                        refresh_token: None,
                        was_refused: false,
                    },
                };
                callback.set("code", &code.text);
                self.code = Some(code);
            }
        }
        if let Some(state) = query.get("state") {
            callback.set(
                "state",
                self.script.replayed_state.as_deref().unwrap_or(state),
            );
            self.last_state = state.into();
        }
        callback.set("iss", &issuer);
        callback
    }
}
