//! The server's check of a token, and its challenges.

use super::super::evidence::{Judged, Rule, Step::*};
use super::super::inputs;
use super::super::script::{ChallengeStyle, Guard};
use super::{Peers, Scopes};
use teaching_http::wire::{Request, Response};

const BEARER: Rule = Rule {
    id: "bearer",
    hint: "once you have an access token, keep it, and send it unchanged in every request to the server, as `Authorization: Bearer TOKEN`. Until then, send no such header, and never one from an earlier run",
    shows: &[(Tokens, "access_token"), (Post, "Authorization")],
};
const NEWEST_TOKEN: Rule = Rule {
    id: "newest-token",
    hint: "the server has refused this access token already, and the issuer has given you a newer one. Send that",
    shows: &[(Tokens, "access_token"), (Post, "Authorization")],
};

pub struct AccessToken {
    text: String,
    scopes: Scopes,
    is_live: bool,
    was_refused: bool,
}

pub fn scopes_in(scope: &str) -> Scopes {
    scope.split_whitespace().map(String::from).collect()
}

impl Peers {
    /// The server stops taking the tokens that exist now, long before their `expires_in`.
    pub fn expire_tokens(&mut self) {
        for token in &mut self.access_tokens {
            token.is_live = false;
        }
    }

    pub(super) fn add_access_token(&mut self, text: &str, scopes: Scopes) {
        self.access_tokens.push(AccessToken {
            text: text.into(),
            scopes,
            is_live: self.script.guard != Guard::NoToken,
            was_refused: false,
        });
    }

    pub(super) fn has_live_token(&self) -> bool {
        self.access_tokens.last().is_some_and(|token| token.is_live)
    }

    /// Returns the 401 or the 403, unless the request may come in.
    pub(super) fn guard(&mut self, request: &Request, method: &str) -> Judged<Option<Response>> {
        if request.headers.get("Authorization").is_none() {
            BEARER.require(!self.has_live_token())?;
            let is_open = self.script.guard == Guard::Anyone;
            return Ok((!is_open).then(|| self.unauthorized(None)));
        }
        let mut tokens = self.access_tokens.iter();
        let index = tokens.position(|token| request.token() == Some(&token.text));
        let index = index.ok_or(BEARER)?;
        let is_newest = index + 1 == self.access_tokens.len();
        let token = &mut self.access_tokens[index];
        if !token.is_live {
            NEWEST_TOKEN.require(is_newest || !token.was_refused)?;
            token.was_refused = true;
            return Ok(Some(self.unauthorized(Some("invalid_token"))));
        }
        let is_call = method == "tools/call";
        Ok(match self.script.guard.clone() {
            Guard::Scope(scope) if is_call && !scopes_in(&scope).is_subset(&token.scopes) => {
                Some(self.insufficient_scope(&scope))
            }
            Guard::NeverEnough(scope) => {
                Some(self.insufficient_scope(&scope.unwrap_or_else(|| inputs::scope("admin"))))
            }
            Guard::TakesTurns if is_call && self.call.is_step_up => {
                self.expire_tokens();
                Some(self.unauthorized(Some("invalid_token")))
            }
            Guard::TakesTurns if is_call => Some(self.insufficient_scope(&inputs::scope("admin"))),
            Guard::Forbidden(error) => Some(self.challenge(403, error, Some("all"))),
            _ => None,
        })
    }

    /// Notes the scopes that a sign-in needs after a 401.
    pub(super) fn expect_first_scopes(&mut self) {
        let metadata = self.server_metadata();
        let supported = metadata["scopes_supported"]
            .as_array()
            .into_iter()
            .flatten();
        let needed = match &self.script.challenge_scope {
            Some(scope) => scopes_in(scope),
            None => supported
                .filter_map(|own| Some(own.as_str()?.into()))
                .collect(),
        };
        self.expect_scopes(needed, false);
    }

    fn expect_scopes(&mut self, needed: Scopes, is_step_up: bool) {
        self.named_scopes.extend(needed.iter().cloned());
        self.call.needed_scopes = needed;
        self.call.is_step_up = is_step_up;
    }

    fn unauthorized(&mut self, error: Option<&str>) -> Response {
        self.expect_first_scopes();
        self.challenge(401, error, self.script.challenge_scope.as_deref())
    }

    fn insufficient_scope(&mut self, scope: &str) -> Response {
        self.expect_scopes(scopes_in(scope), true);
        self.challenge(403, Some("insufficient_scope"), Some(scope))
    }

    fn challenge(&self, status: u16, error: Option<&str>, scope: Option<&str>) -> Response {
        let named = self.named_server_metadata();
        let parameters = [
            ("error", error),
            ("scope", scope),
            ("resource_metadata", named.as_deref()),
        ];
        let mut items: Vec<String> = parameters
            .iter()
            .filter_map(|(name, value)| Some(format!("{name}=\"{}\"", (*value)?)))
            .collect();
        let response = Response::text(status, "sign in");
        let start = match self.script.challenge {
            ChallengeStyle::Absent => return response,
            ChallengeStyle::Plain => "Bearer",
            ChallengeStyle::WithRealm => {
                items.reverse();
                items.insert(0, r#"realm="notes, \"scope=none\"""#.into());
                "Bearer"
            }
            ChallengeStyle::AfterAnotherScheme => "Basic realm=staff, bearer",
        };
        let header = format!("{start} {}", items.join(", "));
        response.with("WWW-Authenticate", header.trim())
    }
}
