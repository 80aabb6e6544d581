//! Repeats a call whose questions the user has answered, each time with one thing changed.
//!
//! Any of these repeats may run the tool. So they are made only for a tool which says that it can do
//! no harm, and each starts from the first request, in case a state is single-use.

use super::content::{ContentRequest, Dialogue, MAX_ROUNDS, send_round};
use crate::Answer;
use crate::outcome::ProbeResult;
use crate::session::Session;
use crate::wire::reply::{describe, is_complete, is_tool_error};
use crate::wire::{RuleResult, input};
use serde_json::{Value, json};

pub const RULES: [&str; 4] = [
    "state-checked",
    "asks-again",
    "answers-checked",
    "extra-answers",
];

/// A change to the `params` of the last retry, and the rule that judges the reply. Either function
/// returns `None` if the rule has no occasion.
struct Variation {
    change: fn(&mut Value) -> Option<()>,
    judge: fn(&Value) -> Option<RuleResult>,
}

const VARIATIONS: [Variation; 4] = [
    Variation {
        change: alter_state,
        judge: |reply| Some(require_refusal("state-checked", reply)),
    },
    Variation {
        change: |params| {
            params["inputResponses"] = json!({});
            Some(())
        },
        // A server that goes on without the answer may not have needed it.
        judge: |reply| {
            let holds = input::is_required(&reply["result"]);
            (!has_worked(reply)).then(|| require("asks-again", holds, reply))
        },
    },
    Variation {
        change: |params| {
            let answers = params["inputResponses"].as_object_mut()?;
            answers
                .values_mut()
                .for_each(|answer| *answer = 12345.into());
            Some(())
        },
        judge: |reply| Some(require_refusal("answers-checked", reply)),
    },
    Variation {
        change: |params| {
            params["inputResponses"]["mcp_lab_never_asked"] = json!({"action": "decline"});
            Some(())
        },
        judge: |reply| Some(require("extra-answers", has_worked(reply), reply)),
    },
];

fn has_worked(reply: &Value) -> bool {
    is_complete(&reply["result"]) && !is_tool_error(reply)
}

fn require(rule: &'static str, holds: bool, reply: &Value) -> RuleResult {
    RuleResult::new(rule, holds, || format!("it gave {}", describe(reply)))
}

fn require_refusal(rule: &'static str, reply: &Value) -> RuleResult {
    RuleResult::new(rule, !has_worked(reply), || "the call was completed".into())
}

/// Changes one character in the middle of the state. A server need not look at the state when the
/// user has declined, so this is done only if every answer accepts.
fn alter_state(params: &mut Value) -> Option<()> {
    let mut answers = params["inputResponses"].as_object()?.values();
    if answers.any(|answer| answer["action"] != "accept") {
        return None;
    }
    let mut letters: Vec<char> = params["requestState"].as_str()?.chars().collect();
    let middle = letters.len() / 2;
    let letter = letters.get_mut(middle)?;
    *letter = if letter.eq_ignore_ascii_case(&'a') {
        'b'
    } else {
        'a'
    };
    params["requestState"] = letters.into_iter().collect::<String>().into();
    Some(())
}

/// `work` is the call's first request, and it was completed after `question_count` questions.
pub fn vary(
    session: &mut Session,
    work: &ContentRequest,
    answers: &[Answer],
    question_count: usize,
) -> ProbeResult {
    let no_capabilities = json!({});
    session.start_evidence();
    if let Ok(reply) = send_round(session, work, &no_capabilities)?
        && input::is_required(&reply["result"])
    {
        session
            .record()
            .add_all(input::judge(&reply["result"], &no_capabilities));
    }
    for Variation { change, judge } in VARIATIONS {
        let dialogue = Dialogue::with(answers);
        let capabilities = dialogue.capabilities();
        let Some(mut retry) = last_retry(session, work, dialogue, question_count)? else {
            return Ok(());
        };
        if change(&mut retry.params).is_some()
            && let Ok(reply) = send_round(session, &retry, &capabilities)?
            && let Some(judged) = judge(&reply)
        {
            session.record().add(judged);
        }
    }
    Ok(())
}

/// Goes through the call's rounds again, and returns the request that would complete it. Returns
/// `None` if the server no longer asks the same questions.
fn last_retry<'a>(
    session: &mut Session,
    first: &ContentRequest<'a>,
    mut dialogue: Dialogue,
    question_count: usize,
) -> ProbeResult<Option<ContentRequest<'a>>> {
    let capabilities = dialogue.capabilities();
    let mut work = first.clone();
    for _ in 0..MAX_ROUNDS {
        session.start_evidence();
        let reply = send_round(session, &work, &capabilities)?.unwrap_or_default();
        let result = &reply["result"];
        let Some(responses) = dialogue
            .answer(result)
            .ok()
            .filter(|_| input::is_required(result))
        else {
            break;
        };
        work.params = input::retry_params(&work.params, result, responses);
        if dialogue.questions.len() == question_count {
            return Ok(Some(work));
        }
    }
    Ok(None)
}
