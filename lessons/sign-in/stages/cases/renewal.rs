//! Stages 7 and 8: a token that is too old, or that allows too little.

use super::super::evidence::{Rule, Step::*};
use super::super::inputs::{scope, word};
use super::super::run::{Run, Verdict};
use super::super::script::{ChallengeStyle, Consent, Guard, Host, Script, TokenEndpoint};
use super::sign_in::{NO_METADATA, OFFERS_PKCE, UNKNOWN_CLIENT};
use super::{SIGNS_IN, later};
use serde_json::{Value, json};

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
const ISSUER_DOWN: Rule = Rule {
    id: "no-token",
    hint: "this issuer answers every token request with a page of HTML. You may try the browser, but the call ends with an `error` line",
    shows: &[(TokenError, "")],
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
    let expiry = |script: &mut Script| script.expires_token_before_call = true;
    later::replies(&mut run, expiry)?;
    // From here on the client has no refresh token, so each 401 leads to the browser.
    run.script.token_endpoint = TokenEndpoint::RefusesRefresh;
    later::replies(&mut run, expiry)?;
    later::sign_ins(&mut run, expiry)?;
    run.refuses(NO_METADATA, |script| {
        script.server_edits = json!({"authorization_servers": []})
    })?;
    for (rule, key) in [
        (OFFERS_PKCE, "code_challenge_methods_supported"),
        (UNKNOWN_CLIENT, "client_id_metadata_document_supported"),
    ] {
        run.refuses(rule, |script| script.issuer_edits = json!({key: null}))?;
    }
    run.finish()?;
    refresh_with_secret()
}

fn refresh_with_secret() -> Verdict {
    let mut run = Run::new(Script::protected());
    let issuer = run.issuer();
    run.peers().register(&issuer, true);
    let origin = run.peers().origin(Host::Server);
    run.script.server_edits = json!({"resource": origin});
    run.script.server_metadata_at = Some(1);
    run.answers(SIGNS_IN, |script| {
        script.token_endpoint = TokenEndpoint::Terse
    })?;
    run.script.expires_token_before_call = true;
    for methods in [
        Value::Null,
        json!(["client_secret_post"]),
        json!(["client_secret_post", "client_secret_basic"]),
    ] {
        run.script.issuer_edits = json!({"token_endpoint_auth_methods_supported": methods});
        run.answers(SIGNS_IN_AGAIN, |_| {})?;
        run.answers(REFRESHES, |_| {})?;
        // No refresh token outlives these methods, since a client may refresh by those it remembers.
        run.answers(SIGNS_IN_AGAIN, |script| {
            script.token_endpoint = TokenEndpoint::RefusesRefresh
        })?;
    }
    run.answers(SIGNS_IN_AGAIN, |_| {})?;
    run.refuses(ISSUER_DOWN, |script| {
        script.token_endpoint = TokenEndpoint::Down;
        script.may_try_again = true;
    })?;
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
    // Nothing here is the default, so a second sign-in must take as much care as the first.
    let issuer = run.issuer();
    run.peers().register(&issuer, true);
    let origin = run.peers().origin(Host::Server);
    let page = run.peers().endpoint(Host::Issuer, "authorize");
    run.script.server_edits = json!({"resource": origin, "scopes_supported": [read_all, list]});
    run.script.issuer_edits = json!({
        "authorization_endpoint": format!("{page}?tenant={}", word()),
        "token_endpoint_auth_methods_supported": ["client_secret_post"],
    });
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
    for (error, style) in [
        (Some("invalid_token"), ChallengeStyle::Plain),
        (None, ChallengeStyle::Plain),
        (None, ChallengeStyle::Absent),
    ] {
        run.refuses(FORBIDDEN, |script| {
            script.guard = Guard::Forbidden(error);
            script.challenge = style;
        })?;
    }
    let step_up = |script: &mut Script| script.guard = Guard::Scope(scope("share"));
    later::sign_ins(&mut run, step_up)?;
    // A sign-in that fails costs the client neither its refresh token nor its earlier scopes.
    run.peers().expire_tokens();
    run.answers(REFRESHES, |_| {})?;
    run.peers().expire_tokens();
    run.opens(SIGNS_IN_AGAIN, |script| {
        script.token_endpoint = TokenEndpoint::RefusesRefresh
    })?;
    run.answers(SIGNS_IN_AGAIN, |_| {})?;
    later::replies(&mut run, step_up)?;

    run.script.may_try_again = true;
    for guard in [Guard::NeverEnough(None), Guard::NeverEnough(Some(read))] {
        run.refuses(GIVES_UP, |script| script.guard = guard)?;
    }
    run.peers().expire_tokens();
    run.answers(REFRESHES, |_| {})?;
    run.peers().expire_tokens();
    run.refuses(GIVES_UP, |script| script.guard = Guard::TakesTurns)?;
    run.peers().expire_tokens();
    run.refuses(GIVES_UP, |script| script.guard = Guard::NoToken)?;
    run.finish()
}
