//! Sends a request that makes the server do real work: a call, a resource, a prompt or a
//! completion. These get a longer time limit, and may take several rounds.

use super::expect::MADE_UP_ARGUMENT;
use crate::Answer;
use crate::outcome::{NoReply, ProbeResult};
use crate::session::{Session, Transport};
use crate::wire::reply::result_of;
use crate::wire::request::CAPABILITIES_KEY;
use crate::wire::results::ShapeRule;
use crate::wire::{RuleResult, http, input, shape};
use serde_json::{Map, Value, json};
use std::time::Instant;

/// A server may ask to be called again for ever, so we stop after this many rounds.
pub const MAX_ROUNDS: usize = 20;

#[derive(Clone)]
pub struct ContentRequest<'a> {
    pub method: &'a str,
    pub params: Value,
    /// The `Mcp-Param-…` headers that go with it.
    pub headers: Vec<(String, String)>,
    /// The shape that the final result must have.
    pub shape: &'a ShapeRule,
}

pub enum ContentReply {
    /// The final result, whose shape has been judged.
    Result(Value),
    /// The whole reply, which is a well-formed error.
    Error(Value),
    /// Why no final reply could be had from a server that may be in the right.
    Unjudged(String),
    /// The reply broke a rule, and that is on the record.
    Faulty,
}

/// The user's side of one request: the answers that are left, and what the server has said so far.
#[derive(Default)]
pub struct Dialogue {
    pub unused_answers: Vec<Answer>,
    /// The message of each question.
    pub questions: Vec<String>,
    pub final_reply: Option<Value>,
}

impl Dialogue {
    pub fn with(answers: &[Answer]) -> Dialogue {
        Dialogue {
            unused_answers: answers.into(),
            ..Dialogue::default()
        }
    }

    /// A client that has no answers declares no capability.
    pub fn capabilities(&self) -> Value {
        match self.unused_answers.is_empty() {
            true => json!({}),
            false => json!({"elicitation": {"form": {}, "url": {}}}),
        }
    }

    /// Returns the `inputResponses` for this result, or says which question has no answer.
    pub fn answer(&mut self, result: &Value) -> Result<Value, String> {
        let mut responses = Map::new();
        for (key, question) in input::questions(result) {
            let message = question["params"]["message"].as_str().unwrap_or_default();
            self.questions.push(message.into());
            let fits = |answer: &Answer| message.contains(&answer.question);
            let Some(place) = self.unused_answers.iter().position(fits) else {
                return Err(format!(
                    "it asks {message:?}, and no answer is left that fits"
                ));
            };
            responses.insert(key.clone(), self.unused_answers.remove(place).response);
        }
        Ok(match responses.is_empty() {
            true => Value::Null,
            false => responses.into(),
        })
    }
}

pub fn fetch(session: &mut Session, work: ContentRequest) -> ProbeResult<ContentReply> {
    fetch_with_answers(session, work, &mut Dialogue::default())
}

pub fn fetch_with_answers(
    session: &mut Session,
    mut work: ContentRequest,
    dialogue: &mut Dialogue,
) -> ProbeResult<ContentReply> {
    let capabilities = dialogue.capabilities();
    for _ in 0..MAX_ROUNDS {
        session.start_evidence();
        let reply = match send_round(session, &work, &capabilities)? {
            Ok(reply) => reply,
            Err(why) => return Ok(ContentReply::Unjudged(why)),
        };
        let result = &reply["result"];
        let record = session.record();
        if !input::is_required(result) || !record.applies("input-required") {
            dialogue.final_reply = Some(reply.clone());
            let Some(result) = result_of(&reply) else {
                return Ok(error_outcome(reply));
            };
            let judged = work.shape.judge(result, record.revision);
            if is_made_up_uri(&work, &judged) {
                session.run.note(format!(
                    "the prompt {} took a made-up argument for a URI. Give a real one with --prompt",
                    work.params["name"]
                ));
            } else {
                record.add(judged);
            }
            return Ok(ContentReply::Result(result.clone()));
        }
        if !record.add_all(input::judge(result, &capabilities)) {
            return Ok(ContentReply::Faulty);
        }
        match dialogue.answer(result) {
            Ok(responses) => work.params = input::retry_params(&work.params, result, responses),
            Err(why) => return Ok(ContentReply::Unjudged(why)),
        }
    }
    Ok(ContentReply::Unjudged(format!(
        "{} still gave input_required after {MAX_ROUNDS} rounds",
        work.method
    )))
}

/// Whether a prompt's result is malformed only because we gave it a value that is no URI.
fn is_made_up_uri(work: &ContentRequest, judged: &RuleResult) -> bool {
    let mut arguments = work.params["arguments"].as_object().into_iter().flatten();
    let ending = format!("a URI with a scheme, but it is \"{MADE_UP_ARGUMENT}\"");
    work.method == "prompts/get"
        && arguments.any(|(_, value)| value == MADE_UP_ARGUMENT)
        && judged
            .fault
            .as_ref()
            .is_some_and(|fault| fault.ends_with(&ending))
}

/// Sends the request once. Returns its reply, or why none came from a server that may be correct.
pub fn send_round(
    session: &mut Session,
    work: &ContentRequest,
    capabilities: &Value,
) -> ProbeResult<Result<Value, String>> {
    let mut request = session.request(work.method, work.params.clone());
    if session.is_modern() {
        request["params"]["_meta"][CAPABILITIES_KEY] = capabilities.clone();
    }
    if work.method == "tools/call" {
        let token = format!("progress-{}", request["id"]);
        request["params"]["_meta"]["progressToken"] = token.into();
    }
    if let Transport::Http(http) = &mut session.transport {
        http.parameters = work.headers.clone();
    }
    let time = session.run.time_to_work();
    match session.attempt(&request, Instant::now() + time) {
        Err(NoReply::Unjudged(why)) => Ok(Err(why)),
        // The specification gives work no time limit, so slow can't be told from stuck.
        Err(NoReply::Silence) if session.unmatched_reply.is_none() => Ok(Err(format!(
            "{} got no reply in {time:?}. If the server is only slow, give a longer --timeout",
            work.method
        ))),
        received => session.require_reply("answered", received).map(Ok),
    }
}

/// Whether an error says that the server failed, and not that it declines a well-formed request.
pub fn is_server_failure(reply: &Value) -> bool {
    matches!(
        reply["error"]["code"].as_i64(),
        Some(-32603 | -32601 | -32600 | -32700)
    )
}

fn error_outcome(reply: Value) -> ContentReply {
    let error = &reply["error"];
    match error["code"].as_i64() {
        None | Some(http::HEADER_MISMATCH) => ContentReply::Faulty,
        Some(input::MISSING_CAPABILITY) => ContentReply::Unjudged(format!(
            "the server needs a client that has {} (error -32021), and check protocol declares only elicitation, for a call that has answers in --expect",
            error["data"]["requiredCapabilities"]
        )),
        Some(_) => ContentReply::Error(reply),
    }
}

/// Judges whether these pieces of content are of kinds that the revision has.
pub fn judge_kinds<'a>(session: &mut Session, pieces: impl Iterator<Item = &'a Value>) {
    let record = session.record();
    record.judge(
        "content-kinds",
        shape::newer_content(pieces, record.revision),
    );
}
