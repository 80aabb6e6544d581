//! `--confirm`: asks the user before a save. Anything but a clear yes saves nothing.
//!
//! Up to revision 2025-11-25 the server sends the client a request, and waits. From 2026-07-28 it
//! answers `input_required`, and the client calls again with the user's reply.

use crate::answers::Failure;
use anyhow::Context;
use rmcp::RoleServer;
use rmcp::model::*;
use rmcp::service::{PeerRequestOptions, RequestContext};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const TIME_TO_ANSWER: Duration = Duration::from_secs(10 * 60);
const MAX_OPEN_QUESTIONS: usize = 1_000;
const QUESTION: &str = "confirm";

pub enum Consent {
    Given,
    Ask(InputRequiredResult),
}

#[derive(Default)]
pub struct Confirmations(Mutex<VecDeque<OpenQuestion>>);

/// Kept here and named by a random handle, so that a yes covers one memory, once.
struct OpenQuestion {
    handle: String,
    about: Value,
    asked: Instant,
}

impl Confirmations {
    pub async fn seek(
        &self,
        memory: &Value,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<Consent, Failure> {
        let by_result = |version: ProtocolVersion| version >= ProtocolVersion::V_2026_07_28;
        let is_modern = context.protocol_version().is_some_and(by_result);
        if !shows_forms(context) {
            let refusal = not_saved(
                "this app can't ask for confirmation (it declares no form elicitation). Use one \
                 that can, or start the server without --confirm",
            );
            // Only the newer era has an error for a missing capability, and there it is a MUST.
            return Err(match is_modern {
                true => Failure::NoForms(refusal.reason()),
                false => refusal,
            });
        }
        let reply = if !is_modern {
            ask_and_wait(question(memory)?, context).await
        } else if let Some(handle) = &request.request_state {
            self.close(handle, memory)?;
            let replies = request.input_responses.as_ref();
            replies.and_then(|replies| replies.get(QUESTION)).cloned()
        } else {
            let asked = [(
                QUESTION.into(),
                InputRequest::Elicitation(question(memory)?),
            )];
            let result = InputRequiredResult::new(Some(asked.into()), Some(self.open(memory)));
            return Ok(Consent::Ask(result));
        };
        match reply {
            Some(reply) if reply["action"] == "accept" && reply["content"]["save"] == true => {
                Ok(Consent::Given)
            }
            Some(_) => Err(not_saved("the user did not agree")),
            None => Err(not_saved("the app gave no answer to the confirmation")),
        }
    }

    fn open(&self, memory: &Value) -> String {
        let handle = uuid::Uuid::new_v4().to_string();
        let mut open = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if open.len() == MAX_OPEN_QUESTIONS {
            open.pop_front();
        }
        open.push_back(OpenQuestion {
            handle: handle.clone(),
            about: memory.clone(),
            asked: Instant::now(),
        });
        handle
    }

    fn close(&self, handle: &str, memory: &Value) -> Result<(), Failure> {
        let mut open = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let place = open.iter().position(|question| question.handle == handle);
        match place.and_then(|place| open.remove(place)) {
            Some(it) if it.about == *memory && it.asked.elapsed() < TIME_TO_ANSWER => Ok(()),
            _ => Err(not_saved(
                "that confirmation is used, expired or for another memory. Call again without it",
            )),
        }
    }
}

/// An `elicitation` capability that names no mode means forms.
fn shows_forms(context: &RequestContext<RoleServer>) -> bool {
    let declared = context.client_capabilities();
    let elicitation = declared.and_then(|capabilities| capabilities.elicitation);
    elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

fn question(memory: &Value) -> anyhow::Result<ElicitRequest> {
    let [kind, text] = ["kind", "text"].map(|key| memory[key].as_str().unwrap_or_default());
    let importance = &memory["importance"];
    let params = serde_json::from_value(json!({
        "mode": "form",
        "message": format!("Save this {kind} memory, with importance {importance}?\n\n{text}"),
        "requestedSchema": {
            "type": "object",
            "properties": {"save": {"type": "boolean", "title": "Save it"}},
            "required": ["save"],
        },
    }));
    Ok(ElicitRequest::new(
        params.context("cannot word the question")?,
    ))
}

async fn ask_and_wait(
    question: ElicitRequest,
    context: &RequestContext<RoleServer>,
) -> Option<Value> {
    let options = PeerRequestOptions::with_timeout(TIME_TO_ANSWER);
    let request = ServerRequest::ElicitRequest(question);
    let sent = context
        .peer
        .send_cancellable_request(request, options)
        .await;
    tokio::select! {
        // A yes that comes after the call was cancelled must not save.
        biased;
        () = context.ct.cancelled() => None,
        reply = sent.ok()?.await_response() => Some(json!(reply.ok()?)),
    }
}

fn not_saved(why: &str) -> Failure {
    Failure::Refused(format!("Not saved: {why}."))
}
