//! Sends a request that makes the server do real work: a call, a resource, a prompt or a
//! completion. These get a longer time limit, and may take several rounds.

use crate::outcome::{NoReply, ProbeResult};
use crate::session::{Session, Transport};
use crate::wire::reply::result_of;
use crate::wire::results::ShapeRule;
use crate::wire::shape;
use serde_json::Value;
use std::time::Instant;

/// A server may ask to be called again with its `requestState`, and with nothing else.
const MAX_ROUNDS: usize = 20;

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

pub fn fetch(session: &mut Session, mut work: ContentRequest) -> ProbeResult<ContentReply> {
    for _ in 0..MAX_ROUNDS {
        let mut request = session.request(work.method, work.params.clone());
        if work.method == "tools/call" {
            let token = format!("progress-{}", request["id"]);
            request["params"]["_meta"]["progressToken"] = token.into();
        }
        if let Transport::Http(http) = &mut session.transport {
            http.parameters = work.headers.clone();
        }
        session.start_evidence();
        let time = session.run.time_to_work();
        let mut reply = match session.attempt(&request, Instant::now() + time) {
            Err(NoReply::Unjudged(why)) => return Ok(ContentReply::Unjudged(why)),
            // The specification gives work no time limit, so slow can't be told from stuck.
            Err(NoReply::Silence) if session.unmatched_reply.is_none() => {
                return Ok(ContentReply::Unjudged(format!(
                    "{} got no reply in {time:?}. If the server is only slow, give a longer --timeout",
                    work.method
                )));
            }
            received => session.require_reply("answered", received)?,
        };
        let Some(result) = result_of(&reply) else {
            return Ok(error_outcome(reply));
        };
        let record = session.record();
        if result["resultType"] != "input_required" || !record.applies("input-required") {
            record.judge_shape(work.shape, result);
            return Ok(ContentReply::Result(reply["result"].take()));
        }
        let requests = result["inputRequests"].as_object();
        let asks = requests.is_some_and(|requests| !requests.is_empty());
        let has_state = result["requestState"].is_string();
        record.require(
            "input-required",
            requests.is_some() || has_state,
            "it has neither",
        );
        let detail = "it asked for input, where error -32021 was due";
        record.require("client-capabilities", !asks, detail);
        if asks || requests.is_none() && !has_state {
            return Ok(ContentReply::Faulty);
        } else if has_state {
            work.params["requestState"] = result["requestState"].clone();
        }
    }
    Ok(ContentReply::Unjudged(format!(
        "{} still gave input_required after {MAX_ROUNDS} rounds",
        work.method
    )))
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
        None | Some(-32020) => ContentReply::Faulty,
        Some(-32021) => ContentReply::Unjudged(format!(
            "the server needs a client that has {} (error -32021), and check protocol declares no capability",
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
