//! Stages 7 and 8: a token that is too old, or that allows too little.

use super::super::evidence::{Rule, Step::*};
use super::super::inputs::scope;
use super::super::run::{Run, Verdict};
use super::super::script::{Consent, Guard, Host, Script, TokenEndpoint};
use super::SIGNS_IN;
use serde_json::json;

const REFRESHES: Rule = Rule {
    id: "refreshes",
    hint: "the server no longer takes this access token. Exchange the refresh token for a new one, and send the request again",
    shows: &[(Tokens, "refresh_token"), (Challenge, "")],
};
const SIGNS_IN_AGAIN: Rule = Rule {
    id: "signs-in-again",
    hint: "if the issuer refuses the refresh token, or never gave one, send the user to the browser again",
    shows: &[(Challenge, ""), (TokenError, "error")],
};
const STEPS_UP: Rule = Rule {
    id: "steps-up",
    hint: "a 403 with `insufficient_scope` asks for more scope. A refresh cannot add any, so send the user to the browser, and then send the request again. Each call has its own count of new tokens",
    shows: &[(Challenge, "")],
};
const STILL_WORKS: Rule = Rule {
    id: "still-works",
    hint: "the client's token allows this call. If the user refuses to give more scope, keep the token that you have",
    shows: &[(Tokens, "scope"), (Input, "")],
};
const FORBIDDEN: Rule = Rule {
    id: "forbidden",
    hint: "this 403 does not say `insufficient_scope`, so no new token will help. Fail the call",
    shows: &[(Challenge, "")],
};
const GIVES_UP: Rule = Rule {
    id: "retries",
    hint: "this server refuses every token, so the call ends with an `error` line after three new tokens at most",
    shows: &[(Challenge, "")],
};

pub fn refresh() -> Verdict {
    let mut run = Run::new(Script::protected());
    run.answers(SIGNS_IN, |_| {})?;
    for (rule, endpoint) in [
        (REFRESHES, TokenEndpoint::Rotates),
        (REFRESHES, TokenEndpoint::Rotates),
        (REFRESHES, TokenEndpoint::Terse),
        (REFRESHES, TokenEndpoint::Rotates),
        (SIGNS_IN_AGAIN, TokenEndpoint::RefusesRefresh),
        (SIGNS_IN_AGAIN, TokenEndpoint::Rotates),
        (REFRESHES, TokenEndpoint::Rotates),
    ] {
        run.peers().expire_tokens();
        run.answers(rule, |script| script.token_endpoint = endpoint)?;
    }
    run.finish()?;

    let mut run = Run::new(Script::protected());
    let issuer = run.issuer();
    run.peers().register(&issuer, true);
    let origin = run.peers().origin(Host::Server);
    run.script.server_edits = json!({"resource": origin});
    run.script.server_metadata_at = Some(1);
    run.answers(SIGNS_IN, |script| {
        script.token_endpoint = TokenEndpoint::Terse
    })?;
    for rule in [SIGNS_IN_AGAIN, REFRESHES] {
        run.peers().expire_tokens();
        run.answers(rule, |_| {})?;
    }
    run.finish()
}

pub fn more_scope() -> Verdict {
    let read = scope("read");
    // A search in the text of the earlier scopes would find `read` there already.
    let read_all = format!("{read}_all");
    let list = scope("list");
    let write = format!("{} {}", scope("write"), scope("send"));
    let mut run = Run::new(Script::protected());
    run.script.challenge_scope = None;
    run.script.server_edits = json!({"scopes_supported": [read_all, list]});
    run.answers(SIGNS_IN, |script| script.consent = Consent::Only(read_all))?;
    run.answers(STEPS_UP, |script| {
        script.guard = Guard::Scope(write.clone())
    })?;
    run.peers().expire_tokens();
    run.answers(SIGNS_IN_AGAIN, |script| {
        script.token_endpoint = TokenEndpoint::RefusesRefresh
    })?;
    run.answers(STEPS_UP, |script| script.guard = Guard::Scope(read.clone()))?;
    run.peers().expire_tokens();
    run.answers(REFRESHES, |_| {})?;
    run.peers().expire_tokens();
    run.answers(STEPS_UP, |script| {
        script.guard = Guard::Scope(scope("erase"))
    })?;
    run.opens(STEPS_UP, |script| {
        script.guard = Guard::Scope(scope("admin"))
    })?;
    run.answers(STILL_WORKS, |script| script.guard = Guard::Scope(write))?;
    for error in [Some("invalid_request"), None] {
        run.refuses(FORBIDDEN, |script| script.guard = Guard::Forbidden(error))?;
    }
    run.script.may_try_again = true;
    for guard in [Guard::NeverEnough(None), Guard::NeverEnough(Some(read))] {
        run.refuses(GIVES_UP, |script| script.guard = guard)?;
    }
    run.peers().expire_tokens();
    run.answers(REFRESHES, |_| {})?;
    run.peers().expire_tokens();
    run.refuses(GIVES_UP, |script| script.guard = Guard::NoToken)?;
    run.finish()
}
