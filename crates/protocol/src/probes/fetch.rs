//! A request that makes the server do real work: a call, a resource, a prompt or a completion.

use crate::link::{Lost, Step};
use crate::reply::result_of;
use crate::session::{Link, Session};
use crate::shape::{self, Shape};
use serde_json::Value;
use std::time::Instant;

/// A server may ask to be called again with its `requestState`, and with nothing else.
const MAX_ROUNDS: usize = 20;

pub struct Work<'a> {
    pub method: &'a str,
    pub params: Value,
    /// The `Mcp-Param-…` headers that go with it.
    pub headers: Vec<(String, String)>,
    /// The rule that holds the result to `shape`.
    pub rule: &'a str,
    pub shape: &'a Shape,
}

pub enum Outcome {
    /// The final result, whose shape has been judged.
    Result(Value),
    /// The whole reply, which is a well-formed error.
    Error(Value),
    /// Why no final reply could be had from a server that may be in the right.
    Unjudged(String),
    /// The reply broke a rule, and that is on the record.
    Faulty,
}

pub fn fetch(session: &mut Session, mut work: Work) -> Step<Outcome> {
    for _ in 0..MAX_ROUNDS {
        let mut request = session.request(work.method, work.params.clone());
        if work.method == "tools/call" {
            let token = format!("progress-{}", request["id"]);
            request["params"]["_meta"]["progressToken"] = token.into();
        }
        if let Link::Http(http) = &mut session.link {
            http.parameters = work.headers.clone();
        }
        session.begin();
        let time = session.run.time_to_work();
        let mut reply = match session.attempt(&request, Instant::now() + time) {
            Err(Lost::Unjudged(why)) => return Ok(Outcome::Unjudged(why)),
            // The specification gives work no time limit, so slow can't be told from stuck.
            Err(Lost::Silence) if session.stray.is_none() => {
                return Ok(Outcome::Unjudged(format!(
                    "{} got no reply in {time:?}. If the server is only slow, give a longer --timeout",
                    work.method
                )));
            }
            heard => session.settle("answered", heard)?,
        };
        let Some(result) = result_of(&reply) else {
            return Ok(error_outcome(reply));
        };
        let record = session.record();
        if result["resultType"] != "input_required" || !record.applies("input-required") {
            let fault = work.shape.fault(result, "the result", record.revision);
            record.judge(work.rule, fault);
            return Ok(Outcome::Result(reply["result"].take()));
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
            return Ok(Outcome::Faulty);
        } else if has_state {
            work.params["requestState"] = result["requestState"].clone();
        }
    }
    Ok(Outcome::Unjudged(format!(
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

fn error_outcome(reply: Value) -> Outcome {
    let error = &reply["error"];
    match error["code"].as_i64() {
        None | Some(-32020) => Outcome::Faulty,
        Some(-32021) => Outcome::Unjudged(format!(
            "the server needs a client that has {} (error -32021), and check protocol declares no capability",
            error["data"]["requiredCapabilities"]
        )),
        Some(_) => Outcome::Error(reply),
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
