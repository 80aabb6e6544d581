//! Stage 9: a server that needs the user's answer before it can go on.

use super::super::evidence::{Rule, Step::*};
use super::super::inputs::{scope, word};
use super::super::run::{Run, Verdict};
use super::super::script::{self, Guard, Question, Round, Script, Stream, TokenEndpoint};
use super::{SIGNS_IN, later};
use serde_json::json;

/// The lesson's page promises that a call which ends has at most this many rounds.
const MOST_ROUNDS: usize = 5;
/// The page tells a client to give up before it sends one call more often than this.
const MOST_TRIES: usize = 20;

const RETRIES: Rule = Rule {
    id: "input-required",
    hint: "a result whose `resultType` is input_required is not the end. Put each of its `inputRequests` to the user, and send the call again with their answers, whatever they answered. There may be five such rounds",
    shows: &[(Reply, "resultType inputRequests"), (Answer, "")],
};
const STATE_ONLY: Rule = Rule {
    id: "no-questions",
    hint: "an input_required result may have a `requestState` and no `inputRequests`. Send the call again at once",
    shows: &[(Reply, "resultType inputRequests")],
};
const MID_CALL: Rule = Rule {
    id: "token-mid-call",
    hint: "the server took the token for the question, and refuses it for the answer. Get a new one, and send the same retry again, without asking them twice",
    shows: &[(Answer, ""), (Challenge, "")],
};
const COMPLETE: Rule = Rule {
    id: "complete",
    hint: "a result with no `resultType` is complete",
    shows: &[(Reply, "resultType")],
};
const ROUNDS: Rule = Rule {
    id: "rounds",
    hint: "this server answers input_required for ever. Send one call 20 times at most, and then end it with an `error` line",
    shows: &[(Reply, "resultType requestState")],
};

pub fn server_questions() -> Verdict {
    let mut run = Run::new(Script::protected());
    // This client has an id and no secret, and is never told to ask for the server's scopes.
    let issuer = run.issuer();
    run.peers().register(&issuer, false);
    run.script.issuer_edits =
        json!({"token_endpoint_auth_methods_supported": ["client_secret_post", "none"]});
    run.script.server_edits = json!({"scopes_supported": [scope("admin")]});
    run.answers(SIGNS_IN, |_| {})?;
    // This state is changed by trimming it, and by parsing it and writing it again.
    let json_state = format!(" {{\"z\": 1.0,  \"a\": \"é {}\"}}\n", word());
    for rounds in [
        vec![round(&["accept"], Some(&json_state))],
        vec![round(&["accept"], None)],
        vec![round(&["decline"], Some(&word()))],
        vec![round(&["cancel"], Some(&word()))],
        vec![round(&["accept", "decline", "accept"], Some(""))],
        vec![round(&["accept"], Some(&word())), round(&["accept"], None)],
        (0..MOST_ROUNDS)
            .map(|_| round(&["accept"], Some(&word())))
            .collect(),
    ] {
        run.answers(RETRIES, |script| script.rounds = rounds)?;
    }
    run.answers(RETRIES, |script| {
        // The same key in a later round is a new question.
        script.rounds = vec![round(&["accept"], Some(&word())), round(&["accept"], None)];
        script.rounds[1].questions[0].key = script.rounds[0].questions[0].key.clone();
        script.stream = Some(Stream::PLAIN);
    })?;
    run.answers(STATE_ONLY, |script| {
        script.rounds = vec![round(&["accept"], Some(&word())), round(&[], Some(&word()))];
    })?;
    for endpoint in [TokenEndpoint::Rotates, TokenEndpoint::RefusesRefresh] {
        run.answers(MID_CALL, |script| {
            ask_once(script);
            script.expires_token_during_question = true;
            script.token_endpoint = endpoint;
        })?;
    }
    let step_up = |script: &mut Script| {
        ask_once(script);
        script.guard_after_question = Some(Guard::Scope(scope("send")));
    };
    run.answers(MID_CALL, step_up)?;
    for actions in [&[][..], &["accept"]] {
        run.refuses(ROUNDS, |script| {
            let rounds = (0..MOST_TRIES).map(|_| round(actions, Some(&word())));
            script.rounds = rounds.collect();
            script.reply = script::Reply::AsksForEver;
        })?;
    }
    run.script.reply = script::Reply::UntypedResult;
    run.answers(COMPLETE, |_| {})?;
    run.answers(COMPLETE, ask_once)?;
    run.script.reply = script::Reply::Result;
    later::sign_ins(&mut run, step_up)?;
    later::replies(&mut run, ask_once)?;
    run.finish()
}

pub fn ask_once(script: &mut Script) {
    script.rounds = vec![round(&["accept"], Some(&word()))];
}

/// A round with one question for each of the user's actions.
fn round(actions: &[&str], state: Option<&str>) -> Round {
    Round {
        questions: actions.iter().map(|action| question(action)).collect(),
        state: state.map(String::from),
    }
}

fn question(action: &str) -> Question {
    let fields = json!({"name": {"type": "string"}, "sure": {"type": "boolean"}});
    let mut answer = json!({"action": action});
    if action == "accept" {
        answer["content"] = json!({"name": format!("{} é", word()), "sure": false});
    }
    Question {
        key: word(),
        params: json!({
            "mode": "form",
            "message": format!("Send the {} report?", word()),
            "requestedSchema": {"type": "object", "properties": fields, "required": ["name"]},
        }),
        answer,
    }
}
