//! `--confirm`: asks the user before a save. Anything but a clear yes saves nothing.
//!
//! Up to revision 2025-11-25 the server sends the client a request, and waits. From 2026-07-28 it
//! answers `input_required`, and the client calls again with the user's reply.

use crate::failure::Failure;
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
/// The key of our one question in an `input_required` result, and of the client's answer to it.
const QUESTION: &str = "confirm";

pub enum Consent {
    Given,
    /// The user has not been asked yet. Send this result, and the client will call again.
    Ask(InputRequiredResult),
}

/// The questions that have been sent in an `input_required` result and not yet answered.
#[derive(Default)]
pub struct Confirmations(Mutex<VecDeque<OpenQuestion>>);

/// The client gets only the random `handle`, and we keep the memory that the question was about. So
/// a yes cannot be used for another memory, or used twice.
struct OpenQuestion {
    handle: String,
    about: Value,
    asked: Instant,
}

impl Confirmations {
    /// Gets the user's consent to save `memory`. An `Err` means that it must not be saved.
    pub async fn get_consent(
        &self,
        memory: &Value,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<Consent, Failure> {
        let is_modern = context
            .protocol_version()
            .is_some_and(|version| version >= ProtocolVersion::V_2026_07_28);
        if !can_show_forms(context) {
            let refusal = not_saved(
                "this app can't ask for confirmation (it declares no form elicitation). Use one \
                 that can, or start the server without --confirm",
            );
            // Revision 2026-07-28 requires a special error for a missing capability. Earlier
            // revisions have no such error.
            if is_modern {
                return Err(Failure::ClientCannotAsk(refusal.reason()));
            }
            return Err(refusal);
        }
        let reply = if !is_modern {
            ask_and_wait(question(memory)?, context).await
        } else if let Some(handle) = &request.request_state {
            self.take_question(handle, memory)?;
            let replies = request.input_responses.as_ref();
            replies.and_then(|replies| replies.get(QUESTION)).cloned()
        } else {
            let asked = [(
                QUESTION.into(),
                InputRequest::Elicitation(question(memory)?),
            )];
            let result =
                InputRequiredResult::new(Some(asked.into()), Some(self.add_question(memory)));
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

    /// Remembers that we have asked about `memory`, and returns the question's handle.
    fn add_question(&self, memory: &Value) -> String {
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

    /// Removes the question with this handle. Fails unless it was about `memory` and is recent.
    fn take_question(&self, handle: &str, memory: &Value) -> Result<(), Failure> {
        let mut open = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let place = open.iter().position(|question| question.handle == handle);
        match place.and_then(|place| open.remove(place)) {
            Some(question)
                if question.about == *memory && question.asked.elapsed() < TIME_TO_ANSWER =>
            {
                Ok(())
            }
            _ => Err(not_saved(
                "that confirmation is used, expired or for another memory. Call again without it",
            )),
        }
    }
}

/// Whether the client can show the user a form. By the specification, a client that declares
/// `elicitation` without naming a mode can.
fn can_show_forms(context: &RequestContext<RoleServer>) -> bool {
    let declared = context.client_capabilities();
    let elicitation = declared.and_then(|capabilities| capabilities.elicitation);
    elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

fn question(memory: &Value) -> anyhow::Result<ElicitRequest> {
    let kind = memory["kind"].as_str().unwrap_or_default();
    let text = memory["text"].as_str().unwrap_or_default();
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
        params.context("cannot build the confirmation request")?,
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
