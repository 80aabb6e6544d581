//! The issuer's token endpoint, and the clients that it knows.

use super::super::evidence::{Judged, Message, Rule, Step::*};
use super::super::inputs::word;
use super::super::script::{Host, TokenEndpoint};
use super::authorize::{has_repeat, only};
use super::guard::scopes_in;
use super::secrets::{Kind, basic_credentials};
use super::{Peers, Scopes};
use serde_json::json;
use teaching_http::oauth;
use teaching_http::token::challenge_for;
use teaching_http::wire::{Pairs, Request, Response};

pub const MAX_NEW_TOKENS: usize = 3;

pub const RETRIES: Rule = Rule {
    id: "retries",
    hint: "one call may get at most three new tokens, by refresh and through the browser together. If the server still refuses, fail the call",
    shows: &[(Tokens, "access_token"), (Challenge, "")],
};
const FORM: Rule = Rule {
    id: "token-form",
    hint: "a token request is a POST whose `Content-Type` is application/x-www-form-urlencoded. Its `grant_type` is authorization_code or refresh_token, and no parameter comes twice",
    shows: &[(TokenRequest, "Content-Type grant_type")],
};
const CODE: Rule = Rule {
    id: "code",
    hint: "send the `code` that the browser brought, once. Decode it from the query, and encode it again in the form",
    shows: &[(Callback, "code"), (TokenRequest, "code")],
};
const VERIFIER: Rule = Rule {
    id: "verifier",
    hint: "`code_verifier` is the text whose SHA-256 was this sign-in's `code_challenge`. It has 43 to 128 characters, which are letters, digits and `-._~`",
    shows: &[(Open, "code_challenge"), (TokenRequest, "code_verifier")],
};
const SECRET_VERIFIER: Rule = Rule {
    id: "secret-verifier",
    hint: "the verifier was in the address that you opened, so whoever steals the code has it too. Draw the verifier and `state` separately",
    shows: &[(Open, "state"), (TokenRequest, "code_verifier")],
};
const SAME_REDIRECT: Rule = Rule {
    id: "token-redirect-uri",
    hint: "the request that exchanges a code repeats `redirect_uri`",
    shows: &[(Open, "redirect_uri"), (TokenRequest, "redirect_uri")],
};
const SAME_RESOURCE: Rule = Rule {
    id: "token-resource",
    hint: "every token request has the same `resource` as the sign-in had. That goes for a refresh too",
    shows: &[(Open, "resource"), (TokenRequest, "grant_type resource")],
};
const PUBLIC_CLIENT: Rule = Rule {
    id: "public-client",
    hint: "a client with no secret puts its `client_id` in every token request. It sends no `client_secret`, and no `Authorization` header",
    shows: &[(TokenRequest, "client_id client_secret Authorization")],
};
const CLIENT_SECRET: Rule = Rule {
    id: "client-secret",
    hint: "a client with a secret proves itself in every token request, in exactly one way that the issuer lists. With no list, that is Basic. For Basic, encode the id and the secret as in a form before you join them",
    shows: &[
        (IssuerMetadata, "token_endpoint_auth_methods_supported"),
        (TokenRequest, "Authorization client_id client_secret"),
    ],
};
const REFRESH_TOKEN: Rule = Rule {
    id: "refresh-token",
    hint: "send the refresh token that the issuer gave, encoded as in a form. If it gave none, open the browser",
    shows: &[(Tokens, "refresh_token"), (TokenRequest, "refresh_token")],
};
const ROTATION: Rule = Rule {
    id: "rotation",
    hint: "the issuer has replaced this refresh token, and takes a second use of it for theft. Whenever an answer has a `refresh_token`, keep that one",
    shows: &[(Tokens, "refresh_token"), (TokenRequest, "refresh_token")],
};

const DEAD_TOKEN: Rule = Rule {
    id: "dead-refresh-token",
    hint: "the issuer has refused this refresh token, and the user has signed in again since. A new sign-in replaces both tokens, so if it brings no refresh token, you have none",
    shows: &[(Tokens, "refresh_token"), (TokenRequest, "refresh_token")],
};

/// Who the client is at one issuer.
#[derive(Clone)]
pub struct Identity {
    pub id: String,
    secret: Option<String>,
    takes_basic: bool,
    takes_post: bool,
}

/// What the user agreed to in one sign-in.
#[derive(Clone)]
pub struct Grant {
    pub issuer: String,
    pub client: Identity,
    pub resource: String,
    pub scopes: Scopes,
    pub refresh_token: Option<String>,
    /// Whether its refresh token has had `invalid_grant`.
    pub was_refused: bool,
}

impl Peers {
    /// Registers the client with an issuer.
    pub fn register(&mut self, issuer: &str, has_secret: bool) {
        // The colon breaks Basic authentication unless it is encoded.
        let mut client = json!({"client_id": format!("app:{}", word())});
        if has_secret {
            client["client_secret"] = self.new_secret(Kind::ClientSecret, issuer).into();
        }
        self.registered_clients[issuer] = client;
    }

    /// Notes what the client was told about the present issuer, so that a failure can show it.
    pub(super) fn note_registration(&mut self) {
        if let Some(id) = self.registered_clients[self.issuer()]["client_id"].as_str() {
            let text = format!("client_id={id}");
            self.note(Message::new(
                Registration,
                "user",
                "client",
                "REGISTERED_CLIENTS",
                &text,
            ));
        }
    }

    pub(super) fn identity(&self) -> Identity {
        let registered = &self.registered_clients[self.issuer()];
        let id = registered["client_id"].as_str();
        let metadata = self.issuer_metadata();
        let methods = metadata["token_endpoint_auth_methods_supported"].as_array();
        let lists = |method: &str| methods.map(|methods| methods.contains(&method.into()));
        Identity {
            id: id.unwrap_or(&self.client_metadata_url).into(),
            secret: registered["client_secret"].as_str().map(String::from),
            takes_basic: lists("client_secret_basic").unwrap_or(true),
            takes_post: lists("client_secret_post").unwrap_or(false),
        }
    }

    /// Whether the newest sign-in gave a refresh token that the present issuer has not refused.
    pub(super) fn can_refresh(&self) -> bool {
        let is_usable = |grant: &Grant| {
            grant.refresh_token.is_some() && !grant.was_refused && grant.issuer == self.issuer()
        };
        self.grants.last().is_some_and(is_usable)
    }

    pub(super) fn answer_token_request(
        &mut self,
        host: Host,
        request: &Request,
    ) -> Judged<Response> {
        let form = Pairs::decode(&request.body);
        let content_type = request.headers.get("Content-Type").unwrap_or_default();
        let is_form = content_type
            .to_lowercase()
            .starts_with("application/x-www-form-urlencoded");
        FORM.require(request.method == "POST" && is_form && !has_repeat(&form))?;
        if let TokenEndpoint::Redirect(status) = self.script.token_endpoint {
            return Ok(self.redirect_to_attacker(host, status));
        }
        let granted = match only(&form, "grant_type") {
            "authorization_code" => self.exchange_code(request, &form)?,
            "refresh_token" => self.refresh(request, &form)?,
            _ => return Err(FORM),
        };
        match granted {
            _ if self.script.token_endpoint == TokenEndpoint::Down => {
                let page = Response::of(503, "text/html", "<h1>Try again later</h1>".into());
                Ok(self.send(TokenError, host, page))
            }
            Ok(index) => self.issue(host, index),
            Err(error) => Ok(self.send(TokenError, host, oauth::error(error, "it is refused"))),
        }
    }

    /// Returns the index of the grant, or else OAuth's name for the error.
    fn exchange_code(
        &mut self,
        request: &Request,
        form: &Pairs,
    ) -> Judged<Result<usize, &'static str>> {
        let code = self
            .code
            .take()
            .filter(|code| code.text == only(form, "code"));
        let code = code.ok_or(CODE)?;
        judge_client(&code.grant, request, form)?;
        let verifier = only(form, "code_verifier");
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-._~".contains(c);
        VERIFIER
            .require((43..=128).contains(&verifier.len()) && verifier.chars().all(is_allowed))?;
        VERIFIER.require(challenge_for(verifier) == code.challenge)?;
        SECRET_VERIFIER.require(!code.address.contains(verifier))?;
        SAME_REDIRECT.require(only(form, "redirect_uri") == self.redirect_uri)?;
        if let TokenEndpoint::RefusesCode | TokenEndpoint::Down = self.script.token_endpoint {
            return Ok(Err("invalid_grant"));
        }
        self.earlier_scopes.append(&mut self.call.asked_scopes);
        self.grants.push(code.grant);
        Ok(Ok(self.grants.len() - 1))
    }

    /// Returns the index of the grant, or else OAuth's name for the error.
    fn refresh(&mut self, request: &Request, form: &Pairs) -> Judged<Result<usize, &'static str>> {
        let token = only(form, "refresh_token");
        ROTATION.require(!self.replaced_refresh_tokens.iter().any(|own| own == token))?;
        let mut grants = self.grants.iter();
        let index = grants.position(|grant| grant.refresh_token.as_deref() == Some(token));
        let index = index.ok_or(REFRESH_TOKEN)?;
        let is_newest = index + 1 == self.grants.len();
        ROTATION.require(is_newest || !self.can_refresh())?;
        let grant = &self.grants[index];
        DEAD_TOKEN.require(is_newest || !grant.was_refused)?;
        judge_client(grant, request, form)?;
        let is_refused =
            grant.was_refused || self.script.token_endpoint == TokenEndpoint::RefusesRefresh;
        Ok(
            if is_refused || !is_newest || grant.issuer != self.issuer() {
                self.grants[index].was_refused = true;
                Err("invalid_grant")
            } else if !scopes_in(only(form, "scope")).is_subset(&grant.scopes) {
                Err("invalid_scope")
            } else {
                Ok(index)
            },
        )
    }

    fn issue(&mut self, host: Host, index: usize) -> Judged<Response> {
        RETRIES.require(self.log.count(Tokens) < MAX_NEW_TOKENS)?;
        let Grant { issuer, scopes, .. } = self.grants[index].clone();
        let access_token = self.new_secret(Kind::AccessToken, &issuer);
        let mut answer = json!({"access_token": access_token, "token_type": "bearer"});
        if self.script.token_endpoint == TokenEndpoint::Rotates {
            let next = self.new_secret(Kind::RefreshToken, &issuer);
            answer["token_type"] = "Bearer".into();
            answer["expires_in"] = 3600.into();
            answer["refresh_token"] = next.as_str().into();
            if !scopes.is_empty() {
                answer["scope"] = scopes.iter().cloned().collect::<Vec<_>>().join(" ").into();
            }
            let old = self.grants[index].refresh_token.replace(next);
            self.replaced_refresh_tokens.extend(old);
        }
        self.add_access_token(&access_token, scopes);
        Ok(self.send(Tokens, host, Response::json(200, &answer)))
    }
}

/// Judges what every token request must say: who asks, and for which server.
fn judge_client(grant: &Grant, request: &Request, form: &Pairs) -> Judged {
    let client = &grant.client;
    let has_header = request.headers.get("Authorization").is_some();
    let has_id = only(form, "client_id") == client.id;
    let posted_secret = form.get("client_secret");
    match &client.secret {
        None => PUBLIC_CLIENT.require(has_id && !has_header && posted_secret.is_none())?,
        Some(secret) if has_header => {
            let pair = basic_credentials(request).unwrap_or_default();
            let (id, given) = pair.split_once(':').unwrap_or_default();
            let decoded = Pairs::decode(&format!("id={id}&secret={given}"));
            let is_right = only(&decoded, "id") == client.id && only(&decoded, "secret") == secret;
            let is_alone = posted_secret.is_none() && (has_id || form.get("client_id").is_none());
            CLIENT_SECRET.require(client.takes_basic && is_right && is_alone)?;
        }
        Some(secret) => {
            CLIENT_SECRET.require(client.takes_post && has_id && posted_secret == Some(secret))?;
        }
    }
    SAME_RESOURCE.require(only(form, "resource") == grant.resource)
}
