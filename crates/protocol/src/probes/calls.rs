//! Calls the tools that the user named, and one that doesn't exist.

use super::content::{
    ContentReply, ContentRequest, Dialogue, fetch_with_answers, is_server_failure, judge_kinds,
};
use super::expect::{NO_SUCH_NAME, require_code};
use super::subscriptions::Watch;
use super::{headers, round_trip, tools};
use crate::outcome::ProbeResult;
use crate::run::Run;
use crate::session::Session;
use crate::wire::reply::{describe, is_tool_error, result_of};
use crate::wire::request::MODERN;
use crate::wire::{self, errors, input, results, shape};
use crate::{Call, CallRecord, NEEDS_CALL};
use mcp_lab::ipc;
use mcp_lab::process::ChildProcess;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashSet};
use std::process::Command;
use std::time::Instant;

const CALL_RULES: [&str; 11] = [
    "call-works",
    "call-shape",
    "structured-content",
    "structured-text",
    "input-required",
    "input-requests",
    "capability-error",
    "param-header",
    "progress-token",
    "progress-rises",
    "progress-stops",
];

enum CallOutcome {
    Worked,
    /// The tool declined, as it may. This says how.
    Declined(String),
    /// A broken rule, or the reason why none could be judged, is on the record.
    Recorded,
}

pub fn tools(session: &mut Session) -> ProbeResult {
    let catalogue = tools::list(session)?;
    let why = match (&catalogue, session.run.options.calls.is_empty()) {
        (None, _) => "it has no tools",
        (_, true) => NEEDS_CALL,
        (_, false) => "no call gave the occasion",
    };
    session.record().skip(&CALL_RULES, why);
    if session.is_modern() {
        let why = "no call had its questions answered, which takes --expect";
        session.record().skip(&round_trip::RULES, why);
    }
    let rules = ["unknown-tool", "unknown-tool-code"];
    let Some(catalogue) = catalogue else {
        session.record().skip(&rules, "it has no tools");
        return Ok(());
    };
    let watch = Watch::start(session)?;
    named_calls(session, &catalogue.wanted)?;
    if let Some(watch) = watch.filter(|_| !session.run.is_over()) {
        watch.finish(session)?;
    }
    if !catalogue.is_whole || catalogue.wanted.contains_key(NO_SUCH_NAME) {
        session.record().skip(&rules, "its tools are not all known");
    } else if !session.record().is_broken("unknown-tool") && !session.run.is_over() {
        let params = json!({"name": NO_SUCH_NAME, "arguments": {}});
        let reply = session.ask("unknown-tool", "tools/call", params)?;
        let has_failed = result_of(&reply).is_none() || is_tool_error(&reply);
        session.record().require(
            "unknown-tool",
            has_failed,
            "it gave a result, as if the call had worked",
        );
        if has_failed {
            require_code(session, &errors::UNKNOWN_TOOL, &reply);
        }
    }
    Ok(())
}

/// Makes the calls that the user asked for. A tool may decline a call, but if it declines all of
/// them, it has not been seen to work and the run gets no verdict.
fn named_calls(session: &mut Session, listed: &BTreeMap<String, Value>) -> ProbeResult {
    let revision = session.record().revision;
    let mut declined = Vec::new();
    let mut settled = HashSet::new();
    for (index, named) in session.run.options.calls.iter().enumerate() {
        let is_used_up = session.run.calls_not_to_repeat.contains(&index);
        let cannot_be_answered = !named.answers.is_empty() && !session.is_modern();
        if is_used_up || cannot_be_answered || session.run.is_over() {
            continue;
        }
        let Some(tool) = listed.get(&named.tool) else {
            let note = format!("`{}` is not listed in {revision}", named.tool);
            session.run.note(note);
            continue;
        };
        let named = &Call {
            is_once: named.is_once || is_unsafe_to_repeat(tool),
            ..named.clone()
        };
        if named.is_once {
            session.run.calls_not_to_repeat.insert(index);
        }
        if is_unsafe_to_repeat(tool) {
            session.run.note(format!(
                "`{}` says that it changes things, so it is called only once, in {revision}",
                named.tool
            ));
        }
        let began = Instant::now();
        let ending = call(session, tool, named, index);
        session.run.time_in_user_calls += began.elapsed();
        match ending? {
            CallOutcome::Declined(_) if named.is_expected => {}
            CallOutcome::Declined(how) => declined.push((named.tool.clone(), how)),
            CallOutcome::Worked | CallOutcome::Recorded => _ = settled.insert(named.tool.clone()),
        }
    }
    for (name, how) in declined {
        let run = &mut *session.run;
        if settled.contains(&name) {
            run.note(format!("a call to `{name}` gave {how}"));
        } else if run.tools_that_worked.contains(&name) {
            run.leave_unjudged(format!(
                "`{name}` worked at first, and in {revision} it gave {how}. If the call can't be repeated, give it with --call-once"
            ));
        } else {
            run.leave_unjudged(format!(
                "`{name}` was not seen to work: it gave {how}. Give it a --call with arguments that it takes"
            ));
        }
    }
    Ok(())
}

/// Whether the tool's annotations say that a second call would change nothing more.
fn is_safe_to_repeat(tool: &Value) -> bool {
    let hints = &tool["annotations"];
    hints["readOnlyHint"] == true || hints["idempotentHint"] == true
}

/// Whether the tool may be run whatever the user answered. Being idempotent is not enough, because
/// the user may have refused the first call.
fn can_do_no_harm(tool: &Value) -> bool {
    let hints = &tool["annotations"];
    hints["readOnlyHint"] == true || is_safe_to_repeat(tool) && hints["destructiveHint"] == false
}

/// Whether the tool's annotations say that a second call would change something more.
fn is_unsafe_to_repeat(tool: &Value) -> bool {
    let hints = &tool["annotations"];
    let changes_things = hints["readOnlyHint"] == false
        || hints["destructiveHint"] == true
        || hints["idempotentHint"] == false;
    changes_things && !is_safe_to_repeat(tool)
}

pub fn report_calls_not_made(run: &mut Run) {
    for (index, Call { tool, answers, .. }) in run.options.calls.iter().enumerate() {
        if run.calls.iter().any(|made| made.call == index) {
            continue;
        } else if !answers.is_empty() && !run.revisions.contains(&MODERN) {
            run.leave_unjudged(format!(
                "a call to `{tool}` has answers, which are given only in {MODERN}, and that revision was not judged"
            ));
            continue;
        }
        run.notes
            .retain(|note| !note.starts_with(&format!("`{tool}` is not listed")));
        run.leave_unjudged(format!(
            "a call names `{tool}`, which the server doesn't list. Its tools are {:?}",
            run.tool_names
        ));
    }
}

fn request_for(session: &Session, tool: &Value, named: &Call) -> ContentRequest<'static> {
    ContentRequest {
        method: "tools/call",
        params: json!({"name": named.tool, "arguments": named.arguments}),
        headers: match session.is_modern() {
            true => wire::headers::for_arguments(&tool["inputSchema"], &named.arguments),
            false => Vec::new(),
        },
        shape: &results::TOOLS_CALL,
    }
}

fn call(
    session: &mut Session,
    tool: &Value,
    named: &Call,
    index: usize,
) -> ProbeResult<CallOutcome> {
    let work = request_for(session, tool, named);
    let mut dialogue = Dialogue::with(&named.answers);
    let fetched = fetch_with_answers(session, work.clone(), &mut dialogue);
    let question_count = dialogue.questions.len();
    let final_reply = dialogue.final_reply.as_ref();
    let lacks_capability =
        final_reply.is_some_and(|reply| reply["error"]["code"] == input::MISSING_CAPABILITY);
    let run = &mut *session.run;
    run.calls.push(CallRecord {
        call: index,
        revision: run.record.revision,
        reply: dialogue.final_reply,
        questions: dialogue.questions,
        answers_used: named.answers.len() - dialogue.unused_answers.len(),
        lines: run.record.evidence.clone(),
    });
    let ending = match fetched? {
        ContentReply::Result(result) => judge_result(session, tool, result),
        ContentReply::Error(reply) if is_server_failure(&reply) => {
            let detail = format!("`{}` gave {}", named.tool, describe(&reply));
            session.record().fail("call-works", &detail);
            CallOutcome::Recorded
        }
        ContentReply::Error(reply) => CallOutcome::Declined(describe(&reply)),
        ContentReply::Unjudged(why) if lacks_capability && named.is_expected => {
            CallOutcome::Declined(why)
        }
        ContentReply::Unjudged(why) => {
            let why = format!("for `{}`, {why}", named.tool);
            session.run.cannot_judge("call-works", &why);
            CallOutcome::Recorded
        }
        ContentReply::Faulty => CallOutcome::Recorded,
    };
    if let CallOutcome::Worked = ending {
        session.record().judge("call-works", None);
        session.run.tools_that_worked.insert(named.tool.clone());
        if question_count > 0 && can_do_no_harm(tool) {
            round_trip::vary(session, &work, &named.answers, question_count)?;
        } else if question_count > 0 {
            let why = "it would repeat a call, which is done only for a tool whose annotations say that it can do no harm";
            session.record().skip(&round_trip::RULES, why);
        }
        headers::parameters(session, named, &work.headers)?;
    }
    Ok(ending)
}

fn judge_result(session: &mut Session, tool: &Value, result: Value) -> CallOutcome {
    let pieces = result["content"].as_array();
    judge_kinds(session, pieces.into_iter().flatten());
    if !session.is_modern() {
        let record = session.record();
        let fault = shape::STRUCTURED.fault(&result, "the result", record.revision);
        record.judge("call-shape", fault);
    }
    let structured = result.get("structuredContent");
    if structured.is_some() {
        let has_text =
            pieces.is_none_or(|pieces| pieces.iter().any(|piece| piece["type"] == "text"));
        session
            .record()
            .require("structured-text", has_text, "`content` has no text");
    }
    if result["isError"] == true {
        return CallOutcome::Declined(format!(
            "a result with isError: {}",
            result["content"][0]["text"]
        ));
    }
    if let Some(schema) = tool.get("outputSchema")
        && session.record().applies("structured-content")
    {
        let verdict = match structured {
            Some(value) => validate(session.run, schema, value),
            None => Ok(Some("the result has none".into())),
        };
        match verdict {
            Ok(fault) => session.record().judge("structured-content", fault),
            Err(why) => session.run.cannot_judge("structured-content", &why),
        }
    }
    CallOutcome::Worked
}

/// Checks a value against a schema. This runs in a process of its own, so that a schema which loops
/// or uses up memory cannot crash `check`.
fn validate(run: &mut Run, schema: &Value, value: &Value) -> Result<Option<String>, String> {
    let program = run
        .schema_check
        .get_or_insert_with(run.options.schema_check)
        .clone()?;
    let mut process = ChildProcess::spawn(Command::new(program))
        .map_err(|error| format!("cannot start schema-check: {error}"))?;
    let deadline = Instant::now() + run.options.timeout;
    let _ = process.write_all(format!("[{schema},{value}]\n").as_bytes(), deadline);
    let mut printed = Vec::new();
    while let Ok(bytes) = process.read(deadline) {
        printed.extend(bytes);
    }
    ipc::decode(&printed).unwrap_or(Err("the schema is too hard to apply".into()))
}
