//! The rules of the early stages, tried again on a later occasion, such as a refresh. A client may
//! have other code for each occasion, and a rule that it keeps in one can be missing from the next.

use super::super::evidence::{Rule, Step::*};
use super::super::inputs::word;
use super::super::run::{DENIED, Run, Verdict};
use super::super::script::{self, Consent, Script, Stream, TokenEndpoint};
use super::sign_in::{NO_TOKEN, WRONG_STATE};
use super::transport::NO_RESULT;

type Change = fn(&mut Script);

const LATER_STREAM: Rule = Rule {
    id: "later-stream",
    hint: "a request that you send again, with a new token or with answers, may get a stream too. Read it as in stage 2, and print each `progress` line as its event arrives",
    shows: &[(Post, "name"), (Progress, "")],
};

/// Tries stages 1 and 2 on a request that the `occasion` makes the client send again.
pub fn replies(run: &mut Run, occasion: Change) -> Verdict {
    run.answers(LATER_STREAM, |script| {
        occasion(script);
        script.stream = Some(Stream {
            waits_for_progress: true,
            ..Stream::PLAIN
        });
    })?;
    for reply in [script::Reply::ToolError, script::Reply::Error(200)] {
        run.refuses(NO_RESULT, |script| {
            occasion(script);
            script.reply = reply;
        })?;
    }
    Ok(())
}

/// Tries stage 5 on a sign-in that the `occasion` calls for.
pub fn sign_ins(run: &mut Run, occasion: Change) -> Verdict {
    let faults: [(Rule, Change); 3] = [
        (DENIED, |script| script.consent = Consent::Denied),
        (WRONG_STATE, |script| {
            script.tamper = |callback| callback.set("state", &word().repeat(4))
        }),
        (NO_TOKEN, |script| {
            script.token_endpoint = TokenEndpoint::RefusesCode
        }),
    ];
    for (rule, fault) in faults {
        run.refuses(rule, |script| {
            occasion(script);
            fault(script);
        })?;
    }
    Ok(())
}
