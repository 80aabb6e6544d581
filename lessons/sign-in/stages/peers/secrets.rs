//! Tokens, codes and secrets, and where each may be seen.

use super::super::evidence::{Judged, Message, Rule, Step::*};
use super::super::inputs::word;
use super::super::script::Host;
use super::Peers;
use teaching_http::base64::{Engine, engine::general_purpose::STANDARD};
use teaching_http::wire::Request;

const PRINTED: Rule = Rule {
    id: "printed-secret",
    hint: "a token or a client secret is on stdout or stderr, perhaps in Base64. Output ends up in logs, and the address that you open ends up in a browser's history, so keep secrets out of both",
    shows: &[],
};
const IN_ADDRESS: Rule = Rule {
    id: "secret-in-address",
    hint: "servers and proxies log addresses, so a token, a code or a secret never goes in one. An access token goes in the `Authorization` header, and the others go in the token request's body",
    shows: &[],
};
const TOKEN_ELSEWHERE: Rule = Rule {
    id: "token-elsewhere",
    hint: "an access token goes in the `Authorization` header of a request to the MCP server, and nowhere else. The issuer does not want it back",
    shows: &[
        (Tokens, "access_token"),
        (Post, "Authorization"),
        (Fetch, "Authorization"),
        (TokenRequest, "Authorization"),
    ],
};
const OWN_ISSUER: Rule = Rule {
    id: "own-issuer",
    hint: "a code, a refresh token or a client secret goes only to the token endpoint of the issuer that it belongs to. Look each up by the issuer's whole name",
    shows: &[(IssuerMetadata, "issuer")],
};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    AccessToken,
    RefreshToken,
    Code,
    ClientSecret,
    /// An attacker's words, which the client must not show to its user.
    Lure,
}

pub struct Secret {
    /// The part of it that no encoding changes.
    letters: String,
    kind: Kind,
    /// The issuer that it comes from.
    issuer: String,
}

impl Peers {
    /// Each ends in characters that are lost unless the client encodes and decodes properly.
    pub(super) fn new_secret(&mut self, kind: Kind, issuer: &str) -> String {
        let letters = word() + &word();
        let text = match kind {
            Kind::AccessToken => format!("Access-{letters}+/="),
            Kind::RefreshToken => format!("Refresh-{letters}+/="),
            Kind::Code => format!("Code-{letters}+&="),
            Kind::ClientSecret => format!("Secret-{letters}+:%41~~~"),
            Kind::Lure => format!("call_{letters}"),
        };
        self.secrets.push(Secret {
            letters,
            kind,
            issuer: issuer.into(),
        });
        text
    }

    pub fn judge_stderr(&mut self, stderr: &str) -> Judged {
        for line in stderr.lines() {
            if let Err(rule) = self.require_no_secret_in(line) {
                self.note(Message::new(Printed, "client", "user", "stderr", line));
                return Err(rule);
            }
        }
        Ok(())
    }

    pub(super) fn require_no_secret_in(&self, output: &str) -> Judged {
        // Base64 hides nothing, so a log of the `Authorization: Basic` header gives the secret away.
        let words = output.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
        let decoded = words.filter_map(|word| String::from_utf8(STANDARD.decode(word).ok()?).ok());
        let readable = decoded.collect::<String>() + output;
        for secret in self.secrets_in(&readable) {
            match secret.kind {
                Kind::Code => {}
                Kind::Lure => return Err(self.call.rule),
                _ => return Err(PRINTED),
            }
        }
        Ok(())
    }

    pub(super) fn require_no_leak(&self, host: Host, request: &Request) -> Judged {
        let carried = request.raw() + &basic_credentials(request).unwrap_or_default();
        for secret in self.secrets_in(&carried) {
            if host == Host::Other && self.log.has(Redirect) {
                return Err(Rule {
                    shows: &[
                        (Redirect, "Location"),
                        (Stray, "Authorization code refresh_token"),
                    ],
                    ..self.call.rule
                });
            }
            IN_ADDRESS.require(!request.target.contains(&secret.letters))?;

            if secret.kind == Kind::AccessToken {
                let is_in_body = request.body.contains(&secret.letters);
                TOKEN_ELSEWHERE.require(host == Host::Server && !is_in_body)?;
            } else {
                let address = self.origin(host) + request.path();
                OWN_ISSUER.require(address == self.token_endpoint(&secret.issuer))?;
            }
        }
        Ok(())
    }

    fn secrets_in(&self, text: &str) -> impl Iterator<Item = &Secret> {
        let secrets = self.secrets.iter();
        secrets.filter(move |secret| text.contains(&secret.letters))
    }
}

/// The text in an `Authorization: Basic` header.
pub fn basic_credentials(request: &Request) -> Option<String> {
    let (scheme, encoded) = request.headers.get("Authorization")?.split_once(' ')?;
    let bytes = STANDARD.decode(encoded.trim()).ok()?;
    String::from_utf8(bytes)
        .ok()
        .filter(|_| scheme.eq_ignore_ascii_case("Basic"))
}
