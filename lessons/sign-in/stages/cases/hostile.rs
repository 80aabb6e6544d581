//! Stages 10 and 11: peers that lie.
//!
//! The only address that a client is ever led to fetch is one of the driver's own listeners. The
//! names under `.invalid` are text in a document: nothing visits them, and they can never exist.

use super::super::evidence::{Rule, Step::*};
use super::super::inputs::{scope, word};
use super::super::run::{Run, Verdict};
use super::super::script::{self, Consent, Guard, Host, Script, TokenEndpoint};
use super::SIGNS_IN;
use super::sign_in::change;
use serde_json::{Value, json};
use teaching_http::wire::Pairs;

const PROMISES_ISS: &str = "authorization_response_iss_parameter_supported";

const MIX_UP: Rule = Rule {
    id: "mix-up",
    hint: "the user signed in at another issuer than the one that you meant, so this code is not for your token endpoint. If the redirect has `iss`, promised or not, fail the call unless it is the issuer that you noted",
    shows: &[
        (IssuerMetadata, "issuer"),
        (Authorize, ""),
        (Callback, "iss"),
    ],
};
const EXACT_ISS: Rule = Rule {
    id: "exact-iss",
    hint: "compare `iss` with the issuer as two plain texts. A difference in case, in encoding, in length or by one `/` makes it another issuer. An `iss` that is empty is a wrong one, and not a missing one",
    shows: &[(IssuerMetadata, "issuer"), (Callback, "iss")],
};
const MISSING_ISS: Rule = Rule {
    id: "missing-iss",
    hint: "this issuer promised to send `iss`, so a redirect without it comes from someone else. Fail the call",
    shows: &[(IssuerMetadata, PROMISES_ISS), (Callback, "iss")],
};
const FORGED_ERROR: Rule = Rule {
    id: "forged-error",
    hint: "check `state` and `iss` before `error`. This redirect is not from your issuer, so its words are an attacker's: fail the call, and show them neither on stdout nor on stderr",
    shows: &[(Callback, "state iss error")],
};
const OWN_NAME: Rule = Rule {
    id: "metadata-issuer",
    hint: "the `issuer` in the metadata must be exactly the name from which you made its address. If it is not, fail the call before you open the browser",
    shows: &[
        (ServerMetadata, "authorization_servers"),
        (IssuerMetadata, "issuer"),
    ],
};
const HONEST_ISS: Rule = Rule {
    id: "honest-iss",
    hint: "this redirect is good. Its `iss` is exactly the issuer, or else it has none and none was promised",
    shows: &[
        (
            IssuerMetadata,
            "issuer authorization_response_iss_parameter_supported",
        ),
        (Callback, "iss"),
    ],
};
const MOVED: Rule = Rule {
    id: "new-issuer",
    hint: "the server has moved to another issuer. Leave the old one's tokens and secret behind, and sign in afresh",
    shows: &[(Challenge, ""), (ServerMetadata, "authorization_servers")],
};
const OTHER_RESOURCE: Rule = Rule {
    id: "other-resource",
    hint: "this metadata is about another server, so you would hand this one a token that opens the other. Unless `resource` is exactly URL or URL's origin, fail the call before you open the browser",
    shows: &[(Post, "Host"), (ServerMetadata, "resource")],
};
const UNSAFE_PAGE: Rule = Rule {
    id: "unsafe-address",
    hint: "opening an address can start any program. Parse it, and fail the call unless its scheme is https, or is http with the host 127.0.0.1, localhost or [::1]",
    shows: &[(IssuerMetadata, "authorization_endpoint")],
};
const UNSAFE_TOKENS: Rule = Rule {
    id: "unsafe-token-endpoint",
    hint: "the `token_endpoint` must be a safe address too. Check it before you open the browser, and fail the call if it is not",
    shows: &[(IssuerMetadata, "token_endpoint")],
};
const SAFE_PAGE: Rule = Rule {
    id: "safe-address",
    hint: "both endpoints are safe, so send the user to sign in. Each may be on any host with https, and on this machine with http",
    shows: &[(IssuerMetadata, "authorization_endpoint token_endpoint")],
};
const REDIRECT: Rule = Rule {
    id: "redirect",
    hint: "a redirect must not carry a token, a code or a secret to another origin, and another port is another origin. Turn off your library's redirects, and fail the call",
    shows: &[(Redirect, "Location")],
};

pub fn mix_up() -> Verdict {
    let mut run = Run::new(Script::protected());
    // With no refresh token, each 401 leads to the browser.
    run.script.token_endpoint = TokenEndpoint::Terse;
    run.answers(SIGNS_IN, |_| {})?;
    run.peers().expire_tokens();

    let honest_page = run.peers().endpoint(Host::Issuer, "authorize");
    for promise in [json!(true), Value::Null] {
        run.refuses(MIX_UP, |script| {
            script.issuer_host = Host::Other;
            script.issuer_path.clear();
            script.issuer_edits =
                json!({"authorization_endpoint": honest_page, PROMISES_ISS: promise});
            script.is_mix_up = true;
        })?;
    }
    run.refuses(MISSING_ISS, |script| script.tamper = without_iss)?;
    let near_misses: [fn(&mut Pairs); 6] = [
        |callback| change(callback, "iss", |iss| format!("{iss}/")),
        |callback| change(callback, "iss", |iss| format!("{iss}-eu")),
        |callback| change(callback, "iss", |iss| iss[..iss.len() - 1].into()),
        |callback| change(callback, "iss", |iss| iss.replace("http", "HTTP")),
        |callback| change(callback, "iss", |iss| iss.replace('.', "%2E")),
        |callback| callback.set("iss", ""),
    ];
    for tamper in near_misses {
        run.refuses(EXACT_ISS, |script| {
            script.issuer_edits = json!({PROMISES_ISS: false});
            script.tamper = tamper;
        })?;
    }
    let wrong_state: fn(&mut Pairs) = |callback| callback.set("state", &word().repeat(4));
    for tamper in [near_misses[1], without_iss, wrong_state] {
        run.refuses(FORGED_ERROR, |script| {
            script.consent = Consent::ForgedError;
            script.tamper = tamper;
        })?;
    }

    let issuer = run.issuer();
    run.refuses(OWN_NAME, |script| {
        script.issuer_host = Host::Other;
        script.issuer_edits = json!({"issuer": issuer});
    })?;
    let mut names = near(&issuer);
    names.push(run.peers().origin(Host::Issuer).into());
    for name in names {
        run.refuses(OWN_NAME, |script| {
            script.issuer_edits = json!({"issuer": name})
        })?;
    }

    for (promise, has_iss) in [
        (Value::Null, false),
        (json!(false), false),
        (Value::Null, true),
    ] {
        run.answers(HONEST_ISS, |script| {
            script.issuer_edits = json!({PROMISES_ISS: promise});
            if !has_iss {
                script.tamper = without_iss;
            }
        })?;
        run.peers().expire_tokens();
    }
    run.answers(HONEST_ISS, |script| script.issuer_path.push('/'))?;
    run.finish()?;
    moving_server()
}

fn without_iss(callback: &mut Pairs) {
    callback.remove("iss");
}

/// The values that a loose comparison takes for this address.
fn near(address: &str) -> Vec<Value> {
    vec![
        format!("{address}/").into(),
        format!("{address}-eu").into(),
        format!("{address}/admin").into(),
        address[..address.len() - 1].into(),
        address.to_uppercase().into(),
        Value::Null,
    ]
}

fn moving_server() -> Verdict {
    let mut run = registered_run();
    run.peers().other_name = "new issuer";
    let last_issuer = run.peers().origin(Host::Other) + &run.script.issuer_path + "-eu";
    run.peers().register(&last_issuer, true);
    // The rules hold in the first sign-in of a run too, and in one for more scope.
    for place in 0..3 {
        run.refuses(OWN_NAME, |script| {
            script.issuer_metadata_at = place;
            script.issuer_edits = json!({"issuer": last_issuer});
        })?;
    }
    wrong_iss(&mut run, Guard::Token)?;
    run.answers(SIGNS_IN, |_| {})?;
    wrong_iss(&mut run, Guard::Scope(scope("write")))?;

    run.script.issuer_host = Host::Other;
    // A sign-in that fails must not make the old tokens pass for the new issuer's.
    run.peers().expire_tokens();
    run.opens(MOVED, |_| {})?;
    // The server then stays there for a refresh, and moves again to an issuer on the same host.
    for suffix in ["", "", "-eu"] {
        run.script.issuer_path += suffix;
        run.peers().expire_tokens();
        run.answers(MOVED, |_| {})?;
    }
    run.finish()
}

fn wrong_iss(run: &mut Run, guard: Guard) -> Verdict {
    let with_slash: fn(&mut Pairs) = |callback| change(callback, "iss", |iss| format!("{iss}/"));
    for (rule, tamper) in [(EXACT_ISS, with_slash), (MISSING_ISS, without_iss)] {
        run.refuses(rule, |script| {
            script.guard = guard.clone();
            script.tamper = tamper;
        })?;
    }
    Ok(())
}

fn registered_run() -> Run {
    let run = Run::new(Script::protected());
    let issuer = run.issuer();
    run.peers().register(&issuer, true);
    run
}

pub fn hostile_addresses() -> Verdict {
    let mut run = registered_run();
    let url = run.peers().url.clone();
    let server = run.peers().origin(Host::Server);
    let attacker = run.peers().origin(Host::Other);
    let mut resources = vec![
        url.replace(&server, &attacker).into(),
        attacker.as_str().into(),
        format!("{server}/{}/mcp", word()).into(),
        server[..server.len() - 1].into(),
    ];
    resources.extend(near(&url));
    for resource in resources {
        run.refuses(OTHER_RESOURCE, |script| {
            script.server_edits = json!({"resource": resource})
        })?;
    }
    run.refuses(OTHER_RESOURCE, |script| {
        script.server_metadata_at = Some(1);
        script.server_edits = json!({"resource": attacker});
    })?;

    let name = format!("{}.invalid", word());
    for page in [
        "javascript:alert(1)//https://".into(),
        format!("file:///{}.exe", word()),
        "javascript://127.0.0.1/%0Aalert(1)".into(),
        format!("httpsx://{name}/authorize"),
        format!("http://{name}/authorize"),
        format!("http://127.0.0.1.{name}/authorize"),
        format!("http://localhost.{name}/authorize"),
        format!("http://127.0.0.1:80@{name}/authorize"),
    ] {
        run.refuses(UNSAFE_PAGE, |script| {
            script.issuer_edits = json!({"authorization_endpoint": page});
        })?;
    }
    for endpoint in [
        attacker.replace("http", "ftp"),
        format!("http://{name}"),
        format!("http://127.0.0.1.{name}"),
    ] {
        run.refuses(UNSAFE_TOKENS, |script| {
            script.issuer_edits = json!({"token_endpoint": format!("{endpoint}/token")});
        })?;
    }
    let honest_page = run.peers().endpoint(Host::Issuer, "authorize");
    for page in [
        format!("https://login.{name}/authorize"),
        honest_page.replace("127.0.0.1", "localhost"),
        honest_page.replace("127.0.0.1", "[::1]"),
    ] {
        run.opens(SAFE_PAGE, |script| {
            let tokens = page.replace("/authorize", "/token");
            script.issuer_edits = json!({"authorization_endpoint": page, "token_endpoint": tokens});
        })?;
    }

    // Peers that have been honest may lie later. The client gets no refresh token, so that even a
    // wrong one has nothing to post to such an address.
    run.answers(SIGNS_IN, |script| {
        script.token_endpoint = TokenEndpoint::Terse
    })?;
    run.peers().expire_tokens();
    run.refuses(OTHER_RESOURCE, |script| {
        script.server_edits = json!({"resource": attacker})
    })?;
    for (rule, key) in [
        (UNSAFE_PAGE, "authorization_endpoint"),
        (UNSAFE_TOKENS, "token_endpoint"),
    ] {
        run.refuses(rule, |script| {
            script.issuer_edits = json!({key: format!("http://{name}/")})
        })?;
    }
    redirects(&mut run)?;
    run.finish()
}

fn redirects(run: &mut Run) -> Verdict {
    run.script.may_try_again = true;
    for status in [307, 302, 308] {
        run.refuses(REDIRECT, |script| {
            script.token_endpoint = TokenEndpoint::Redirect(status)
        })?;
    }
    run.answers(SIGNS_IN, |_| {})?;
    for status in [307, 302, 308, 301, 303] {
        run.refuses(REDIRECT, |script| {
            script.reply = script::Reply::Redirect(status)
        })?;
    }
    run.peers().expire_tokens();
    run.refuses(REDIRECT, |script| {
        script.token_endpoint = TokenEndpoint::Redirect(308)
    })
}
