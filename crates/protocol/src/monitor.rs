//! The rules that every message from the server must keep, whatever was asked.

use crate::record::{Line, Record};
use crate::session::SUBSCRIPTION_KEY;
use crate::shape;
use serde_json::{Value, json};
use std::collections::HashSet;

const CACHED: [&str; 6] = [
    "server/discover",
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
    "resources/read",
];
/// A server may send its own for as long as we wait.
const MAX_SERVER_REQUESTS: usize = 1_000;

pub struct Request {
    pub id: Value,
    pub method: String,
    pub token: Value,
    pub progress: Option<f64>,
    /// What a subscription asks to hear of.
    pub filter: Value,
    /// Whether its `_meta` names 2026-07-28, which the server has said that it speaks.
    pub is_in_our_version: bool,
    pub is_answered: bool,
}

pub enum Kind {
    /// To the request with this index.
    Reply(usize),
    /// A reply to no request that we know of.
    Stray,
    /// The server's own request, and the reply that we owe.
    Request(Value),
    Notification,
    /// It broke a rule, and means nothing more.
    Noise,
}

#[derive(Default)]
pub struct Monitor {
    pub requests: Vec<Request>,
    /// Whether a notification of ours may be what a reply with no id is about.
    pub has_notified: bool,
    /// Once we have sent something unreadable, the server may complain as it likes.
    pub has_sent_garbage: bool,
    server_ids: HashSet<String>,
    /// The first notification of each kind that needs a capability, with its pointer and rule.
    undeclared: Vec<(String, &'static str, Vec<Line>)>,
}

impl Monitor {
    pub fn inspect(&mut self, record: &mut Record, message: &Value) -> Kind {
        record.require(
            "jsonrpc",
            message["jsonrpc"] == "2.0",
            "this message lacks it",
        );
        match (message["method"].as_str(), message.get("id")) {
            (Some(method), Some(_)) if method.starts_with("notifications/") => {
                record.broke("notification-no-id", &format!("{method} has one"));
                Kind::Noise
            }
            (Some(method), Some(id)) => self.request(record, method, id),
            (Some(_), None) if self.has_sent_garbage => Kind::Noise,
            (Some(method), None) => self.notification(record, method, &message["params"]),
            (None, _) => self.reply(record, message),
        }
    }

    fn reply(&mut self, record: &mut Record, message: &Value) -> Kind {
        let id = &message["id"];
        let result = message.get("result");
        let error = message.get("error");
        let both = if result.is_some() {
            "this has both"
        } else {
            "this has neither"
        };
        record.require("result-or-error", result.is_some() != error.is_some(), both);
        if let (None, Some(error)) = (result, error) {
            let code = error["code"]
                .as_i64()
                .filter(|_| error["message"].is_string());
            record.require(
                "error-shape",
                code.is_some(),
                &format!("the error is {error}"),
            );
            let is_reserved = matches!(code, Some(-32002 | -32099..=-32023));
            record.require(
                "reserved-codes",
                !is_reserved,
                &format!("the code is {}", error["code"]),
            );
            if code == Some(-32021) {
                let fault = shape::MISSING_CAPABILITY.fault(error, "the error", record.revision);
                record.judge("capability-error", fault);
            }
        }
        // 7.0 is the same number as 7.
        let is_same = |own: &Value| own == id || own.is_number() && own.as_f64() == id.as_f64();
        let Some(index) = self
            .requests
            .iter()
            .rposition(|request| is_same(&request.id))
        else {
            if id.is_null() && self.has_notified && !self.has_sent_garbage {
                record.broke("notification-silence", "the server replied to one");
                return Kind::Noise;
            }
            return Kind::Stray;
        };
        let request = &mut self.requests[index];
        let is_first = !std::mem::replace(&mut request.is_answered, true);
        record.require(
            "one-reply",
            is_first,
            &format!("{} had been answered already", request.method),
        );
        record.judge("reply-id", None);
        if let (Some(result), None) = (result, error) {
            let fault = (!result.is_object()).then(|| format!("the result is {result}"));
            record.judge("result-object", fault);
        }
        if request.is_in_our_version && message["error"]["code"] == -32022 {
            let detail = "-32022 is for a version that the server doesn't speak";
            record.broke("reserved-codes", detail);
        }
        if let Some(result) = result.filter(|result| result.is_object()) {
            let kind = &result["resultType"];
            let may_ask =
                ["tools/call", "resources/read", "prompts/get"].contains(&request.method.as_str());
            let is_known = kind == "complete" || kind == "input_required" && may_ask;
            record.require(
                "result-type",
                is_known,
                &format!("that of {} is {kind}", request.method).replace("is null", "is missing"),
            );
            if record.applies("meta-keys") {
                record.judge("meta-keys", meta_key_fault(result));
            }
            if CACHED.contains(&request.method.as_str()) && kind != "input_required" {
                record.judge(
                    "cache-hints",
                    shape::CACHEABLE.fault(result, "the result", record.revision),
                );
            }
        }
        if is_first {
            Kind::Reply(index)
        } else {
            Kind::Noise
        }
    }

    fn request(&mut self, record: &mut Record, method: &str, id: &Value) -> Kind {
        if record.applies("no-server-requests") {
            record.broke("no-server-requests", &format!("it sent {method}"));
            return Kind::Noise;
        } else if self.server_ids.len() == MAX_SERVER_REQUESTS {
            return Kind::Noise;
        }
        let shown = id.to_string();
        let is_new = (id.is_string() || id.is_i64() || id.is_u64())
            && (shown.len() > 1_000 || self.server_ids.insert(shown));
        record.require(
            "server-request-id",
            is_new,
            &format!("the id {id} is not one"),
        );
        // We declare no capability.
        if ["sampling/", "roots/", "elicitation/"]
            .iter()
            .any(|start| method.starts_with(start))
        {
            record.broke("client-capabilities", &format!("it sent {method}"));
        }
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method});
        mcp_lab::message::reply_to_server(&request).map_or(Kind::Noise, Kind::Request)
    }

    fn notification(&mut self, record: &mut Record, method: &str, params: &Value) -> Kind {
        record.judge("notification-no-id", None);
        let mut needs = |pointer: String, rule| {
            if self.undeclared.iter().all(|(known, ..)| *known != pointer) {
                self.undeclared.push((
                    pointer,
                    rule,
                    record.step.last().cloned().into_iter().collect::<Vec<_>>(),
                ));
            }
        };
        match method.split('/').collect::<Vec<_>>()[..] {
            ["notifications", "message"] => {
                needs("/logging".into(), "logging-declared");
                record.broke("logging-asked", "no request of ours gave one");
                record.judge(
                    "notification-shape",
                    shape::LOG.fault(params, "params", record.revision),
                );
            }
            [
                "notifications",
                list @ ("tools" | "prompts" | "resources"),
                "list_changed",
            ] => {
                needs(format!("/{list}/listChanged"), "changes-declared");
                let wish = format!("{list}ListChanged");
                self.judge_asked_for(record, method, params, |filter| filter[&wish] == true);
            }
            ["notifications", "resources", "updated"] => {
                let fault = shape::UPDATED.fault(params, "params", record.revision);
                record.judge("notification-shape", fault);
                // We subscribe to no resource.
                self.judge_asked_for(record, method, params, |_| false);
            }
            ["notifications", "subscriptions", "acknowledged"] => {
                let fault = shape::ACKNOWLEDGED.fault(params, "params", record.revision);
                record.judge("notification-shape", fault);
            }
            ["notifications", "cancelled"] => {
                let id = &params["requestId"];
                let detail = format!("it cancelled {id}, which is no subscription");
                record.require("server-cancels", self.subscription(id).is_some(), &detail);
            }
            ["notifications", "progress"] => self.progress(record, params),
            _ => {}
        }
        Kind::Notification
    }

    fn subscription(&self, id: &Value) -> Option<&Request> {
        let is_it = |own: &&Request| own.method == "subscriptions/listen" && own.id == *id;
        self.requests.iter().find(is_it)
    }

    /// From 2026-07-28, news of a change goes only to a subscription that asked for it.
    fn judge_asked_for(
        &self,
        record: &mut Record,
        method: &str,
        params: &Value,
        is_wanted: impl Fn(&Value) -> bool,
    ) {
        let fault = match self.subscription(&params["_meta"][SUBSCRIPTION_KEY]) {
            None => Some(format!("{method} has the id of no subscription")),
            Some(own) if !is_wanted(&own.filter) => {
                Some(format!("the subscription did not ask for {method}"))
            }
            Some(_) => None,
        };
        record.judge("notifications-asked", fault);
    }

    fn progress(&mut self, record: &mut Record, params: &Value) {
        let fault = shape::PROGRESS.fault(params, "params", record.revision);
        let is_sound = fault.is_none();
        record.judge("notification-shape", fault);
        let token = &params["progressToken"];
        let now = params["progress"].as_f64();
        let owner = self
            .requests
            .iter_mut()
            .find(|request| !token.is_null() && request.token == *token);
        if is_sound {
            record.require(
                "progress-token",
                owner.is_some(),
                &format!("no request gave the token {token}"),
            );
        }
        if let Some(request) = owner.filter(|_| is_sound) {
            record.require(
                "progress-stops",
                !request.is_answered,
                "this came after the reply",
            );
            if let Some(before) = std::mem::replace(&mut request.progress, now) {
                let detail = format!("it went from {before} to {}", params["progress"]);
                record.require("progress-rises", now > Some(before), &detail);
            }
        }
    }

    /// At the end, since a notification may come before the capabilities do.
    pub fn judge_session(&mut self, record: &mut Record, capabilities: &Value) {
        for (pointer, rule, lines) in self.undeclared.drain(..) {
            record.step = lines;
            let is_declared = capabilities
                .pointer(&pointer)
                .is_some_and(|value| value != false);
            record.require(
                rule,
                is_declared,
                &format!("the capabilities are {capabilities}"),
            );
        }
        for rule in [
            "no-server-requests",
            "logging-asked",
            "client-capabilities",
            "notifications-asked",
            "server-cancels",
        ] {
            record.judge(rule, None);
        }
    }
}

/// Looks at the `_meta` of a result and of each item that it lists, and at the names of extensions.
fn meta_key_fault(result: &Value) -> Option<String> {
    fn keys(object: &Value) -> impl Iterator<Item = &String> {
        object.as_object().into_iter().flat_map(|own| own.keys())
    }
    let lists = result
        .as_object()?
        .iter()
        .filter(|(key, _)| *key != "structuredContent");
    let items = lists.filter_map(|(_, list)| list.as_array()).flatten();
    let mut meta_keys = items
        .chain([result])
        .flat_map(|owner| keys(&owner["_meta"]));
    let mut extensions = keys(&result["capabilities"]["extensions"]);
    let key = meta_keys
        .find(|key| !shape::is_meta_key(key))
        .or_else(|| extensions.find(|name| !shape::is_meta_key(name) || !name.contains('/')))?;
    Some(format!("{key:?} is not of the form com.example/name"))
}
