//! Applies the rules that every message from a server must keep, whatever was asked.

use super::errors::{UNKNOWN_RESOURCE_IN_LEGACY, UNSUPPORTED_VERSION};
use super::request::{MODERN, SUBSCRIPTION_KEY, VERSION_KEY, is_progress_of};
use super::shape::{self, Shape};
use super::{RuleResult, envelope, input, is_same, results, subscriptions};
use crate::rules;
use serde_json::{Value, json};
use std::collections::HashSet;

/// A server may send requests for as long as we wait, so we stop answering after this many.
const MAX_SERVER_REQUESTS: usize = 1_000;

/// Follows one connection to a server. Give it each request before you send it, and each message
/// that arrives.
#[derive(Default)]
pub struct Monitor {
    /// Set this after you send a notification, so that a reply with no id is taken to answer it.
    pub has_notified: bool,
    /// Set this after you send something unreadable. The server may then complain as it likes.
    pub has_sent_garbage: bool,
    /// The lists, such as `tools`, for which the server has announced a change.
    pub changed_lists: HashSet<String>,
    requests: Vec<SentRequest>,
    server_ids: HashSet<String>,
}

struct SentRequest {
    message: Value,
    last_progress: Option<f64>,
    is_answered: bool,
}

/// What the monitor found in one message.
pub struct Inspection {
    pub kind: MessageKind,
    /// The rules of the revision that this message put to the test.
    pub results: Vec<RuleResult>,
    pub needed_capability: Option<NeededCapability>,
    revision: &'static str,
}

pub enum MessageKind {
    /// The reply to the request for which [`Monitor::expect`] returned this index.
    Reply(usize),
    /// A reply whose id is that of no request. It breaks `reply-id`, unless the caller has sent
    /// something unreadable, so the caller decides.
    UnmatchedReply,
    /// A request of the server's own. This holds the reply that the caller should send.
    Request(Value),
    Notification,
    /// The message has been judged, and needs nothing more.
    Ignored,
}

/// A capability that a server must have declared before it sends a certain notification. The
/// notification may arrive before the capabilities do, so the caller judges this later.
#[derive(PartialEq)]
pub struct NeededCapability {
    rule: &'static str,
    /// A JSON pointer into the server's capabilities.
    pointer: String,
}

impl NeededCapability {
    pub fn judge(&self, capabilities: &Value) -> RuleResult {
        let declared = capabilities.pointer(&self.pointer);
        let holds = declared.is_some_and(|value| value != false);
        RuleResult::new(self.rule, holds, || {
            format!("the capabilities are {capabilities}")
        })
    }
}

impl Inspection {
    /// Returns the rules that the message broke.
    pub fn broken(&self) -> impl Iterator<Item = &RuleResult> {
        self.results.iter().filter(|judged| !judged.holds())
    }

    fn add(&mut self, judged: RuleResult) {
        if rules::find(judged.rule).is_in(self.revision) {
            self.results.push(judged);
        }
    }

    fn require(
        &mut self,
        rule: &'static str,
        holds: bool,
        describe_fault: impl FnOnce() -> String,
    ) {
        self.add(RuleResult::new(rule, holds, describe_fault));
    }

    fn fail(&mut self, rule: &'static str, fault: String) {
        self.require(rule, false, || fault);
    }

    /// Returns whether the notification's `params` have this shape.
    fn require_params(&mut self, shape: &Shape, params: &Value) -> bool {
        let fault = shape.fault(params, "params", self.revision);
        let holds = fault.is_none();
        self.add(RuleResult {
            rule: "notification-shape",
            fault,
        });
        holds
    }
}

impl Monitor {
    /// These rules forbid a kind of message, so they have held if a whole connection never broke them.
    pub const PROHIBITIONS: [&str; 5] = [
        "no-server-requests",
        "logging-asked",
        "client-capabilities",
        "notifications-asked",
        "server-cancels",
    ];

    /// Notes a request that is about to be sent, and returns its index.
    pub fn expect(&mut self, request: &Value) -> usize {
        self.requests.push(SentRequest {
            message: request.clone(),
            last_progress: None,
            is_answered: false,
        });
        self.requests.len() - 1
    }

    /// Returns the method of the request with this index.
    pub fn method(&self, index: usize) -> &str {
        self.requests[index].message["method"]
            .as_str()
            .unwrap_or_default()
    }

    pub fn is_answered(&self, index: usize) -> bool {
        self.requests[index].is_answered
    }

    /// Judges a message from the server, for a client that has asked for no logs, and that
    /// declared no capability in `initialize`.
    pub fn inspect(&mut self, message: &Value, revision: &'static str) -> Inspection {
        let mut found = Inspection {
            kind: MessageKind::Ignored,
            results: Vec::new(),
            needed_capability: None,
            revision,
        };
        found.add(envelope::jsonrpc(message));
        match (message["method"].as_str(), message.get("id")) {
            (Some(method), Some(_)) if envelope::is_notification_method(method) => {
                found.add(envelope::notification_no_id(message));
            }
            (Some(method), Some(id)) => self.inspect_request(&mut found, method, id),
            (Some(_), None) if self.has_sent_garbage => {}
            (Some(method), None) => {
                found.add(envelope::notification_no_id(message));
                self.inspect_notification(&mut found, method, message);
            }
            (None, _) => self.inspect_reply(&mut found, message),
        }
        found
    }

    fn inspect_reply(&mut self, found: &mut Inspection, reply: &Value) {
        let result = reply.get("result");
        let error = reply.get("error");
        found.add(envelope::result_or_error(reply));
        if let (None, Some(error)) = (result, error) {
            inspect_error(found, error);
        }
        let has_this_id = |request: &SentRequest| is_same(&request.message["id"], &reply["id"]);
        let Some(index) = self.requests.iter().rposition(has_this_id) else {
            let silence = envelope::notification_silence(reply);
            if self.has_notified && !self.has_sent_garbage && !silence.holds() {
                found.add(silence);
            } else {
                found.kind = MessageKind::UnmatchedReply;
            }
            return;
        };
        let is_first = !std::mem::replace(&mut self.requests[index].is_answered, true);
        if is_first {
            found.kind = MessageKind::Reply(index);
        }
        let method = self.method(index);
        found.require("one-reply", is_first, || {
            format!("{method} had been answered already")
        });
        found.add(RuleResult {
            rule: "reply-id",
            fault: None,
        });
        if let (Some(result), None) = (result, error) {
            found.add(envelope::result_object(result));
        }
        let version = &self.requests[index].message["params"]["_meta"][VERSION_KEY];
        if version == MODERN && UNSUPPORTED_VERSION.matches(reply) {
            let fault = "-32022 is for a version that the server doesn't speak";
            found.fail("reserved-codes", fault.into());
        }
        if let Some(result) = result.filter(|result| result.is_object())
            && found.revision == MODERN
        {
            found.add(results::result_type(method, result));
            found.add(results::meta_keys(result));
            found.results.extend(results::cache_hints(method, result));
            if method == "subscriptions/listen" {
                found.add(subscriptions::closing(&self.requests[index].message, reply));
            }
        }
    }

    fn inspect_request(&mut self, found: &mut Inspection, method: &str, id: &Value) {
        if found.revision == MODERN {
            return found.fail("no-server-requests", format!("it sent {method}"));
        } else if self.server_ids.len() == MAX_SERVER_REQUESTS {
            return;
        }
        // A very long id is not remembered, so that a server cannot fill our memory with them.
        let text = id.to_string();
        let is_new =
            envelope::is_valid_id(id) && (text.len() > 1_000 || self.server_ids.insert(text));
        found.require("server-request-id", is_new, || {
            format!("the id {id} is not one")
        });
        let need_a_capability = ["sampling/", "roots/", "elicitation/"];
        if need_a_capability
            .iter()
            .any(|start| method.starts_with(start))
        {
            found.fail("client-capabilities", format!("it sent {method}"));
        }
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method});
        if let Some(reply) = mcp_lab::message::reply_to_server(&request) {
            found.kind = MessageKind::Request(reply);
        }
    }

    fn inspect_notification(&mut self, found: &mut Inspection, method: &str, message: &Value) {
        found.kind = MessageKind::Notification;
        let params = &message["params"];
        let listen = self.subscription(&params["_meta"][SUBSCRIPTION_KEY]);
        let listen = listen.unwrap_or(&Value::Null);
        let Some(name) = method.strip_prefix("notifications/") else {
            return;
        };
        match name {
            "message" => {
                found.needed_capability = Some(NeededCapability {
                    rule: "logging-declared",
                    pointer: "/logging".into(),
                });
                found.fail("logging-asked", "no request of ours gave one".into());
                found.require_params(&shape::LOG, params);
            }
            "tools/list_changed" | "prompts/list_changed" | "resources/list_changed" => {
                let list = name.trim_end_matches("/list_changed");
                found.needed_capability = Some(NeededCapability {
                    rule: "changes-declared",
                    pointer: format!("/{list}/listChanged"),
                });
                found.add(subscriptions::notification(listen, message));
                self.changed_lists.insert(list.into());
            }
            "resources/updated" => {
                found.require_params(&shape::UPDATED, params);
                found.add(subscriptions::notification(listen, message));
            }
            "subscriptions/acknowledged" => {
                let is_well_formed = found.require_params(&shape::ACKNOWLEDGED, params);
                if is_well_formed && !listen.is_null() {
                    found.add(subscriptions::acknowledged_filter(listen, message));
                }
            }
            "cancelled" => {
                let id = &params["requestId"];
                found.require("server-cancels", self.subscription(id).is_some(), || {
                    format!("it cancelled {id}, which is no subscription")
                });
            }
            "progress" => self.inspect_progress(found, params),
            _ => {}
        }
    }

    /// Finds the `subscriptions/listen` request that has this id.
    pub fn subscription(&self, id: &Value) -> Option<&Value> {
        let mut requests = self.requests.iter().map(|request| &request.message);
        requests.find(|request| request["method"] == "subscriptions/listen" && request["id"] == *id)
    }

    fn inspect_progress(&mut self, found: &mut Inspection, params: &Value) {
        if !found.require_params(&shape::PROGRESS, params) {
            return;
        }
        let mut requests = self.requests.iter_mut();
        let owner = requests.find(|request| is_progress_of(&request.message, params));
        found.require("progress-token", owner.is_some(), || {
            format!("no request gave the token {}", params["progressToken"])
        });
        let Some(request) = owner else {
            return;
        };
        found.require("progress-stops", !request.is_answered, || {
            "this came after the reply".into()
        });
        let now = params["progress"].as_f64();
        if let Some(before) = std::mem::replace(&mut request.last_progress, now) {
            found.require("progress-rises", now > Some(before), || {
                format!("it went from {before} to {}", params["progress"])
            });
        }
    }
}

fn inspect_error(found: &mut Inspection, error: &Value) {
    let error_shape = envelope::error_shape(error);
    let code = error["code"].as_i64().filter(|_| error_shape.holds());
    found.add(error_shape);
    let is_retired = code == Some(UNKNOWN_RESOURCE_IN_LEGACY.code);
    let is_reserved = matches!(code, Some(-32099..=-32023));
    found.require("reserved-codes", !is_retired && !is_reserved, || {
        format!("the code is {}", error["code"])
    });
    if code == Some(input::MISSING_CAPABILITY) {
        let fault = shape::MISSING_CAPABILITY.fault(error, "the error", found.revision);
        found.add(RuleResult {
            rule: "capability-error",
            fault,
        });
    }
}
